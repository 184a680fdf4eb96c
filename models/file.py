"""Forecasts made elsewhere."""

import re

import numpy as np
import polars as pl

from overround.data.joins.finding import find_own_matches
from overround.data.reading.cells import header_key, read_numbers, respelled, team_key, team_names
from overround.data.reading.dates import read_dates, read_instants
from overround.data.reading.layout import Spelling
from overround.data.reading.refusals import refuse_cell, refuse_clash
from overround.environment import Note
from overround.errors import InputError, listing, nearest
from overround.features.contract import Columns
from overround.models.market import Given
from overround.scenario.settings import UserPath
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

_KEYS = ("date", "home", "away")
_PROBABILITIES = ("p_home", "p_draw", "p_away")
# Headers that say when a forecast was made or changed, as in `created_at` or `prediction_time`.
_MADE = re.compile(
    r"(date|time|last)?(known|creat|generat|predict|forecast|publish|issue|made|updat|modifi|insert"
    r"|sav|record|comput|calculat|scrap|fetch|collect|captur|submit|post|run|model|snapshot)"
    r"(ed?|ion)?(at|on|date|time|datetime|timestamp|ts)(utc|gmt)?"
    r"|(date|time|last)(creat|generat|predict|publish|issu|updat|modifi)ed?"
    r"|(creat|generat|publish|issu|updat|modifi)ed|(asof(date|time)?|timestamp)(utc|gmt)?"
)
_MOST_NAMED = 8
_ROUNDING = 0.02  # how far from 1 probabilities written to two places can sum


class ForecastFile(Spelling, Given):
    """A table of date, home, away, p_home, p_draw, p_away and when each was made."""

    path: UserPath | None = None
    aliases: dict[str, str] = {}  # noqa: RUF012

    def build_inputs(self, timeline: Timeline, note: Note) -> Columns:
        rows = self._read()
        rows = rows.with_columns(find_own_matches(rows, timeline.data.matches, self.aliases, note))
        # From here on, `match` is a row of the timeline, of which a match may have several.
        places = pl.DataFrame({"match": timeline.match}).with_row_index("place")
        joined = rows.join(places, on="match", maintain_order="left").with_columns(match="place")
        if (strays := rows.filter(pl.col("match").is_null())).height:
            lost = f"{strays.height:,} forecasts, on lines {listing(strays['line'])}"
            note(f"{self.title}: no match in the data for {lost}.{_strangers(strays, timeline)}")
        if "known_at" in rows.columns:
            decided_at, late = as_datetimes(timeline.clock.decided_at), joined["match"].n_unique()
            joined = joined.filter(joined["known_at"] <= decided_at.gather(joined["match"]))
            if late and joined.is_empty():
                raise InputError(
                    f"every forecast in {self.title} was made after its match's decision, so "
                    "none can be used. If they were made by kick-off, set betting.prices = "
                    '"closing". If another column has their time, name it with columns = '
                    '{ known_at = "..." }.'
                )
            if late := late - joined["match"].n_unique():
                note(f"{self.title}: {late:,} forecasts came after their decision: not used.")
            joined = joined.filter(pl.col("known_at") == pl.col("known_at").max().over("match"))
        else:
            note(f"{self.title} has no known_at column, so its forecasts count as made in time.")
        refuse_clash(joined, ["match"], list(_PROBABILITIES), "its probabilities")
        values = np.full((len(timeline), 3), np.nan)
        values[joined["match"].to_numpy()] = joined.select(_PROBABILITIES).to_numpy()
        return Columns(_PROBABILITIES, values)

    def doubts(self) -> list[str]:
        if self._time_columns(self.read((*_KEYS, *_PROBABILITIES))):
            return []
        return [
            f"{self.title} does not say when its forecasts were made, so they may know later "
            "prices or news. Give it a `known_at` column."
        ]

    def _time_columns(self, rows: pl.DataFrame) -> list[str]:
        if "known_at" in rows:
            return ["known_at"]
        return [name for name in rows.columns if _MADE.fullmatch(header_key(name))]

    def _read(self) -> pl.DataFrame:
        rows = self.read((*_KEYS, *_PROBABILITIES))
        rows = rows.filter(
            pl.any_horizontal(pl.col(names).is_not_null()) for names in (_PROBABILITIES, _KEYS[1:])
        )
        values, _ = read_numbers(rows, list(_PROBABILITIES))
        for name, own in zip(_PROBABILITIES, values, strict=True):
            refuse_cell(rows, name, ~(own >= 0), "It must be a probability, like 0.45 or 45%.")
        total = values.sum(axis=0)
        whole = np.where(total > 2, 100.0, 1.0)  # percentages, with or without their sign
        sums = rows.with_columns(sum=pl.Series(total.round(4)))
        wrong = abs(total / whole - 1) > _ROUNDING
        refuse_cell(sums, "sum", wrong, "The three probabilities must sum to 1.")
        times = [read_dates(rows, "date", self.calendar)]
        if made := [read_instants(rows, n, self.calendar) for n in self._time_columns(rows)]:
            # A forecast that was changed later is as late as its change.
            times.append(pl.select(known_at=pl.max_horizontal(made)).to_series())
        for each in (*times, *rows["home", "away"]):
            refuse_cell(rows, each.name, each.is_null(), "Every forecast needs one.")
        return rows.select(
            "file", "line", "home", "away", *times, *map(pl.Series, _PROBABILITIES, values / total)
        )


def _strangers(strays: pl.DataFrame, timeline: Timeline) -> str:
    """The teams that the data does not know, from the commonest, with their likely spellings."""
    teams, names = team_names(timeline.matches), pl.concat([strays["home"], strays["away"]])
    names = names.filter(~respelled(names, team_key).is_in(respelled(teams, team_key).implode()))
    counts = names.alias("name").value_counts().sort("count", "name", descending=[True, False])
    found = [
        f"{name} ({likely}?)" if (likely := nearest(name, teams)) else name
        for name in counts["name"][:_MOST_NAMED]
    ]
    more = " and others" * (counts.height > _MOST_NAMED)
    advice = f" It has no team named {', '.join(found)}{more}: pair them with `aliases`."
    return advice if found else ""


KINDS = {"file": ForecastFile}
