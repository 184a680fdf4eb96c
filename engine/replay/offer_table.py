"""The table of offers: every price that can be bet in the test period, in order of decision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints, Records
from overround.compiled import step
from overround.scenario.betting import Betting
from overround.sports import Sport
from overround.timeline.timeline import describe_match
from overround.workers import in_threads

_MANY = 20_000  # offers, below which threads do not pay
SCHEDULE = ("date", "league", "season", "home", "away")
# What the loop does not need of an offer.
DETAIL = np.dtype(
    [
        ("closing_edge", "f8"),
        ("closing_odds", "f4"),  # at which the close would give no edge
        ("closing_margin", "f4"),  # that was taken out of the close
        ("reference_age", "f4"),
        ("decision", "i4"),
        ("quote", "i4"),
        ("has_result", "?"),  # a match may have its goals, and yet lack its corners
    ]
)
# What an order on an offer meets. `limit` is NaN for one that can meet only its fall-backs.
ROUTE = np.dtype(
    [
        *((name, "f8") for name in ("limit", "size", "closing_edge")),
        ("quote", "i4"),
        *((name, "?") for name in ("falls_back", "has_result")),
    ],
    align=True,
)


class Depth(NamedTuple):
    """The prices that an order on each offer could meet, in a row for each source of them."""

    odds: Floats
    quote: Ints
    seller: Ints  # by row
    known_at: Ints  # by quote
    size: Floats  # empty if no quote has one
    limits: Floats  # as `accounts.stake_limits` gives them
    league: Ints  # by match
    delay: int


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
    threads: int
    sport: Sport
    # Where orders may not be filled in full. `losses` has each offer's chance of losing under the
    # reference's view and the close's. A table of orders has `routes` in place of the other two.
    depth: Depth | None = None
    losses: Floats = field(default_factory=lambda: np.empty((0, 2)))
    routes: Records | None = None
    # The columns that a strategy names, with a row an offer, and what finds them for other offers.
    facts: pl.DataFrame = field(default_factory=pl.DataFrame)
    find_facts: Callable[["OfferTable"], pl.DataFrame] | None = None

    @property
    def has_result(self) -> Flags:
        """By offer."""
        return self.details["has_result"]

    def describe(self, match: int) -> str:
        return describe_match(self.matches, match)

    def take(self, rows: Ints) -> Self:
        """A table of just these offers, to be ordered as they stand."""
        names = ("offers", "settlements", "details", *(() if self.routes is None else ("routes",)))
        taken = {name: getattr(self, name).take(rows) for name in names}
        facts = self.facts[rows] if self.facts.width else self.facts
        return replace(self, **taken, depth=None, losses=self.losses[:0], facts=facts)

    def with_facts(self) -> Self:
        return replace(self, facts=self.find_facts(self)) if self.find_facts else self


def facts_of(table: OfferTable) -> pl.DataFrame:
    """With a row for each offer, even if it has no column."""
    return table.facts if table.facts.width else pl.DataFrame(height=len(table.offers))


def merge_tables(parts: Sequence[tuple[OfferTable, Ints]]) -> tuple[OfferTable, Ints]:
    """One table of some rows of each, in order of decision, and the part that each came from.

    Tables of the same matches share them, and accounts with the same terms are one.
    """
    times = np.unique(np.concatenate([table.settlement_times for table, _ in parts]))
    schedules, first_matches = _distinct_matches([table.matches for table, _ in parts])
    places = _places(parts, first_matches)
    first, count = parts[0][0], sum(map(len, places))
    routed = any(table.routes is not None for table, _ in parts)
    merged = replace(
        first.take(np.arange(0)),
        offers=np.empty(count, first.offers.dtype),
        settlements=np.empty(count, first.settlements.dtype),
        details=np.empty(count, DETAIL),
        routes=np.empty(count, ROUTE) if routed else None,
    )
    accounts: dict[tuple[object, ...], int] = {}
    source = np.empty(count, np.int16)
    for part, ((table, rows), place) in enumerate(zip(parts, places, strict=True)):
        own = zip(table.bookmakers, table.accounts.tolist(), strict=True)
        numbers = np.array([accounts.setdefault(each, len(accounts)) for each in own], np.int64)
        names = ("offers", "settlements", "details")
        pairs = [(getattr(table, name), getattr(merged, name)) for name in names]
        if routed:
            pairs.append((_struck(table) if table.routes is None else table.routes, merged.routes))
        in_threads(partial(_scatter, rows, place), pairs, table.threads if len(rows) > _MANY else 1)
        dues = np.searchsorted(times, table.settlement_times)
        decided = table.offers["time"][rows] - table.betting.delay_seconds
        passed = np.searchsorted(times, decided, side="right")
        _renumber(
            merged.offers, merged.settlements, place, first_matches[part], numbers, dues, passed
        )
        source[place] = part
    if any(table.facts.width for table, _ in parts):
        # A part with no facts still needs a column, or it would lose its rows.
        kept = (facts_of(table).with_row_index(" ")[rows] for table, rows in parts)
        facts = pl.concat(kept, how="diagonal_relaxed").drop(" ")
        merged = replace(merged, facts=facts[np.argsort(np.concatenate(places))])
    return replace(
        merged,
        settlement_times=times,
        bookmakers=[str(name) for name, _ in accounts],
        accounts=np.array([row for _, row in accounts], first.accounts.dtype),
        matches=pl.concat(schedules),
    ), source


def _distinct_matches(tables: Sequence[pl.DataFrame]) -> tuple[list[pl.DataFrame], list[int]]:
    """The distinct tables, and the row at which each table starts among them, end to end."""
    distinct: list[pl.DataFrame] = []
    firsts = []
    for table in tables:
        same = [each is table or each.equals(table) for each in distinct]
        firsts.append(sum(each.height for each in distinct[: [*same, True].index(True)]))
        if not any(same):
            distinct.append(table)
    return distinct, firsts


def _places(parts: Sequence[tuple[OfferTable, Ints]], first_matches: Sequence[int]) -> list[Ints]:
    """Where each part's rows go, by decision and then by match. Ties keep the parts' order."""
    slates, matches = [], []
    for (table, rows), first in zip(parts, first_matches, strict=True):
        slates.append(2 * table.offers["time"][rows] + table.offers["at_close"][rows])
        matches.append(table.offers["match"][rows] + first)
    slate, match = np.concatenate(slates), np.concatenate(matches)
    slate -= slate.min(initial=0)
    shape = slate.max(initial=0) + 1, match.max(initial=0) + 1
    place = np.empty(len(slate), np.int64)
    place[np.argsort(np.ravel_multi_index((slate, match), shape), kind="stable")] = np.arange(
        len(slate)
    )
    return np.split(place, np.cumsum([len(each) for each in slates])[:-1])


def _struck(table: OfferTable) -> Records:
    """Routes for offers that no limit applies to, such as those of a log."""
    routes = np.zeros(len(table.offers), ROUTE)
    routes["limit"], routes["size"], routes["quote"] = np.inf, np.inf, -1
    routes["closing_edge"] = table.details["closing_edge"]
    routes["has_result"] = table.has_result
    return routes


@step
def _scatter(rows: Ints, places: Ints, pair: tuple[Any, Any]) -> None:
    source, target = pair
    for index in range(len(rows)):
        target[places[index]] = source[rows[index]]


@step
def _renumber(
    offers: Records,
    settlements: Records,
    places: Ints,
    first_match: int,
    accounts: Ints,
    dues: Ints,
    passed: Ints,
) -> None:
    for index in range(len(places)):
        offer, settlement = offers[places[index]], settlements[places[index]]
        offer.match, offer.bookmaker = offer.match + first_match, accounts[offer.bookmaker]
        settlement.due, settlement.passed = dues[settlement.due], passed[index]
