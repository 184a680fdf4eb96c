"""The table of offers: every price that can be bet in the test period, in order of decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from overround.arrays import Flags, Ints, Records
from overround.data.tables import GOAL_NAMES
from overround.scenario.betting import Betting
from overround.timeline.timeline import describe_match

SCHEDULE = ("date", "league", "season", "home", "away")
# What the loop does not need of an offer.
DETAIL = np.dtype(
    [
        ("closing_edge", "f8"),
        ("closing_margin", "f4"),  # that was taken out of the close
        ("reference_age", "f4"),
        ("decision", "i4"),
        ("quote", "i4"),
    ]
)


@dataclass(frozen=True)
class OfferTable:
    """The first three have a row an offer. A plug-in is only ever shown copies of `offers`."""

    offers: Records  # under the market's own probabilities, or a model's
    settlements: Records
    details: Records
    settlement_times: Ints  # at which results become known
    bookmakers: Sequence[str]
    accounts: Records
    matches: pl.DataFrame  # all of the timeline's: the `SCHEDULE` and the goals
    priced: Ints  # the matches that have an offer
    betting: Betting

    @cached_property
    def played(self) -> Flags:
        return self.matches[GOAL_NAMES[0]].is_not_null().to_numpy()

    def describe(self, match: int) -> str:
        return describe_match(self.matches, match)

    def take(self, rows: Ints) -> Self:
        offers, settlements, details = (
            each.take(rows) for each in (self.offers, self.settlements, self.details)
        )
        return replace(self, offers=offers, settlements=settlements, details=details)


def merge_tables(tables: Sequence[OfferTable]) -> tuple[OfferTable, Ints]:
    """One table of all their offers in order of decision, and the table that each came from.

    Tables of the same matches, or of the same accounts, share them.
    """
    times = np.unique(np.concatenate([each.settlement_times for each in tables]))
    schedules: list[pl.DataFrame] = []
    accounts: dict[tuple[object, ...], int] = {}
    parts = []
    for table in tables:
        known = [each is table.matches or each.equals(table.matches) for each in schedules]
        if not any(known):
            schedules.append(table.matches)
        own = zip(table.bookmakers, table.accounts.tolist(), strict=True)
        numbers = np.array([accounts.setdefault(each, len(accounts)) for each in own], np.int16)
        offers, settlements = table.offers.copy(), table.settlements.copy()
        offers["match"] += sum(each.height for each in schedules[: [*known, True].index(True)])
        offers["bookmaker"] = numbers[offers["bookmaker"]]
        settlements["due"] = np.searchsorted(times, table.settlement_times)[settlements["due"]]
        settlements["passed"] = np.searchsorted(times, offers["time"], side="right")
        parts.append((offers, settlements, table.details))
    offers, settlements, details = (
        np.concatenate(each, dtype=each[0].dtype) for each in zip(*parts, strict=True)
    )
    merged = replace(
        tables[0],
        offers=offers,
        settlements=settlements,
        details=details,
        settlement_times=times,
        bookmakers=[str(name) for name, _ in accounts],
        accounts=np.array([row for _, row in accounts], tables[0].accounts.dtype),
        matches=pl.concat(schedules),
    )
    order = np.lexsort((offers["match"], offers["at_close"], offers["time"]))
    source = np.repeat(np.arange(len(tables)), [len(each.offers) for each in tables])
    return merged.take(order), source[order]
