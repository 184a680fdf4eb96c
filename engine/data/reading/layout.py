"""The settings that say how a user's own files are written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

import numpy as np
import polars as pl
from pydantic import field_validator, model_validator

from overround.data.reading.cells import OddsFormat, clean, column_name, read_numbers
from overround.data.reading.clocks import UK
from overround.data.reading.dates import Calendar, DateOrder
from overround.data.reading.headers import NUMBERS
from overround.data.reading.origins import Origin, expand, name_of
from overround.data.reading.sheets import Dialect, read_table
from overround.data.tables import Known, list_defects
from overround.errors import InputError, listing, unknown
from overround.scenario.frames import UserTable
from overround.scenario.keys import dotted
from overround.scenario.settings import OneOrMore, Settings, as_list
from overround.scenario.spans import spelled
from overround.sports import SPORTS, Sport, SportName

Span = Annotated[str, spelled(r"[1-9]\d{0,3}(min|h|d|w)", '"30min", "6h" or "14d"')]

Ending = Literal["finished", "extra-time", "no-result", "awarded", "retired"]


class Spelling(Settings):
    """Where any table is, and how it writes its text, its headers and its dates.

    Parameters
    ----------
    table
        From Python, a polars, pandas or Arrow table in place of `path`.
    columns
        The header that holds each thing, where the reader does not know it, as in `{ date = "Tag"
        }`.
    encoding
        The encoding of the text, such as "windows-1250". By default, it is worked out from the
        file.
    separator
        The character between cells. By default, it is worked out from the file.
    date_order
        The order of day, month and year, for a file whose dates do not show it.
    timezone
        The clock of the times that name no zone, on which a bare date also ends. A header that ends
        in GMT or UTC names its own. All times are moved to the UK's clock.
    """

    table: UserTable | None = None
    columns: dict[str, str] = {}  # noqa: RUF012
    encoding: str | None = None
    separator: str | None = None
    date_order: DateOrder | None = None
    timezone: str = UK

    @model_validator(mode="after")
    def _from_one_place(self) -> Self:
        path = getattr(self, "path", True)
        if not path and not self.table:
            raise ValueError("path is missing. From Python, a `table` can stand in its place.")
        if path and self.table:
            raise ValueError("give a path or a table, not both.")
        return self

    @field_validator("encoding")
    @classmethod
    def _a_codec(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f'{encoding!r} is not an encoding like "windows-1250".') from None
        return encoding

    @field_validator("separator")
    @classmethod
    def _one_mark(cls, mark: str | None) -> str | None:
        if mark is not None and (len(mark.encode()) != 1 or mark.isalnum() or mark in '"\r\n'):
            raise ValueError(f'{mark!r} is not one plain mark, like ";" or "\\t".')
        return mark

    @field_validator("columns", mode="before")
    @classmethod
    def _as_typed(cls, columns: Any) -> Any:
        """Undo TOML's reading of `over_2.5_odds` as nested keys, and of a bare 1 as a number."""
        if not isinstance(columns, Mapping):
            return columns
        return {name: str(header) for name, header in dotted(columns).items()}

    @field_validator("timezone")
    @classmethod
    def _on_the_map(cls, zone: str) -> str:
        if zone != UK and zone not in available_timezones():
            raise ValueError(f'{zone!r} is not a time zone like "UTC" or "Europe/Berlin".')
        return zone

    @property
    def calendar(self) -> Calendar:
        return Calendar(self.date_order, self.timezone, "date_order")

    @property
    def dialect(self) -> Dialect:
        return Dialect(self.encoding, self.separator)

    def origins(self) -> Sequence[Origin]:
        """The `table`, or the files that `path` names."""
        return [self.table] if self.table else expand(as_list(getattr(self, "path", ())))

    @property
    def title(self) -> str:
        """What notes call the table."""
        return listing([name_of(each, short=True) for each in self.origins()], 2)

    def read(self, required: Sequence[str], optional: Sequence[str] = ()) -> pl.DataFrame:
        """The rows, as `read_table` gives them."""
        return read_table(self.origins(), required, self.columns, optional, self.dialect)


class Layout(Spelling):
    """When a table's prices and extra columns were known, and how its matches ended.

    Parameters
    ----------
    sport
        The sport, which says how scores are read and which markets there are.
    knockout
        Whether who plays next depends on who won, as in a cup. No match is then decided before both
        sides' earlier results are known. Tennis always is a knockout.
    prices
        What the prices are that have no time and are not marked as early or closing.
    odds_format
        How the prices are written. By default it is worked out from them, but Hong Kong, Malay and
        Indonesian odds are never guessed.
    handicap_line
        Whose line an away handicap's row has, where the file does not show it: its "own", or the
        "home" side's.
    max_age
        How long a timed price stands. The default is "1h", and no limit with `changes_only`.
    changes_only
        Whether the feed lists only changes, so that each line's price stands until it changes or is
        blank.
    opened
        How long before kick-off its opening prices stood, such as "14d". If it has none, this is
        for all its early prices. Where headers say open or opening, a run that decides before
        kick-off needs it.
    known_before
        The extra columns that are known before the match is decided, by name or pattern. Any other
        is known only with the result.
    known_at_kickoff
        The extra columns that are known at kick-off, such as line-ups.
    extra_time
        Set it to "draw" if the matches that are marked as going to extra time were level after 90
        minutes.
    statuses
        What the file's own words mean, as in `{ Slut = "finished" }`. The other meanings are
        "no-result", "awarded", "retired" and "extra-time".
    """

    sport: SportName = "football"
    knockout: bool | None = None
    prices: Literal["early", "closing"] = "early"
    odds_format: OddsFormat | None = None
    handicap_line: Literal["own", "home"] | None = None
    max_age: Span | None = None
    changes_only: bool = False
    opened: Span | None = None
    known_before: OneOrMore[str] = ()
    known_at_kickoff: OneOrMore[str] = ()
    extra_time: Literal["draw"] | None = None
    statuses: dict[str, Ending] = {}  # noqa: RUF012

    @property
    def sport_facts(self) -> Sport:
        """The sport that `sport` names, as a knockout if the table is one."""
        sport = SPORTS[self.sport]
        return replace(sport, knockout=True) if self.knockout else sport

    def declares(self, name: str) -> bool:
        """Whether a column is said to be known ahead of the result."""
        patterns = (*self.known_before, *self.known_at_kickoff)
        return any(fnmatchcase(name, column_name(each, "*?")) for each in patterns)

    def known(self, extras: Sequence[str]) -> dict[str, Known]:
        """Which of a file's own columns are declared to be known ahead of the result."""
        settings: dict[Known, str] = {"before": "known_before", "kickoff": "known_at_kickoff"}
        known: dict[str, Known] = {}
        for time, setting in settings.items():
            for written in getattr(self, setting):
                pattern = column_name(written, "*?")
                found = [name for name in extras if fnmatchcase(name, pattern)]
                if not found and any(fnmatchcase(name, pattern) for name in NUMBERS):
                    raise InputError(
                        f"{setting}: {written!r} is a match's own statistic, known only after it. "
                        "If it is really a forecast, give it another name with `columns`."
                    )
                if not found:
                    raise InputError(f"{setting}: {unknown('extra column', written, extras)}")
                known |= dict.fromkeys(found, time)
        return known


def type_columns(rows: pl.DataFrame, names: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Columns that are mostly numbers become numbers, with a defect for each cell that is not."""
    rows = rows.with_columns(clean(pl.col(name)) for name in names)
    defects = [_defects(rows.clear(), "file")]
    for name in names:
        (values,), (unreadable,) = read_numbers(rows, [name])
        if unreadable.sum() <= np.isfinite(values).sum():
            defects.append(_defects(rows.filter(unreadable), name))
            rows = rows.with_columns(pl.Series(name, values, nan_to_null=True))
    return rows, pl.concat(defects)


def _defects(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    return list_defects(rows, "value", "not a number", pl.lit(f"{name} ") + pl.col(name))
