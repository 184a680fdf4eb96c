"""The card: every price on offer in the test period, in the order of its decision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Flags, Floats, Ints, Records, as_floats
from overround.compiled import kernel
from overround.environment import Note
from overround.errors import InputError, listing
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import BY_RESULT, LAY, MARKETS, SIDES
from overround.markets.distribution import ScoreDistribution, outcome_distribution
from overround.markets.grid import grid_distribution, grid_rates
from overround.markets.settlement import net_return, own_line, settle
from overround.replay.contract import OFFER
from overround.replay.ledger import SETTLEMENT
from overround.replay.pricing import apply_distribution, appraise, edge_of, offer_chances
from overround.replay.shop import MarketPrices, shop
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline, describe_match
from overround.workers import in_threads, stretches


@dataclass(frozen=True)
class OfferTable:
    """Arrays with a row an offer. A plug-in is only ever shown copies of `offers`."""

    offers: Records  # under the market's own probabilities
    settlements: Records
    closing_edge: Floats
    bookmakers: Sequence[str]
    moments: Ints  # the times at which results become known
    priced: Ints  # the matches that have an offer
    betting: Betting
    schedule: pl.DataFrame  # a row for each match of the world, with nothing of its result
    played: Flags
    closing_margin: Floats  # by market and match

    def describe(self, match: int) -> str:
        return describe_match(self.schedule, match)

    def slates(self, offers: Ints) -> Iterator[tuple[int, int]]:
        """Where each run of these offers that is decided at one time starts and stops."""
        time = self.offers["time"][offers]
        return pairwise(np.flatnonzero(np.diff(time, prepend=-np.inf, append=np.inf)).tolist())


class _Matches(NamedTuple):
    time: Ints
    due: Ints
    passed: Ints
    home_goals: Floats
    away_goals: Floats
    first: Ints  # where its offers start
    slot: Ints  # where its next offer goes


class _Books(NamedTuple):
    """A shelf, with a row a book and a column a selection."""

    market: int
    side: int
    selections: Ints
    match: Ints
    line: Floats
    odds: Floats
    average: Floats
    seller: Ints
    commission: Floats  # by seller
    fair: ScoreDistribution
    closing: ScoreDistribution
    slot: Ints  # where its first offer went


def _refuse(fault: str) -> None:
    raise InputError(fault)


def list_offers(timeline: Timeline, rows: Ints, lacking: Note = _refuse) -> OfferTable:
    shelves = shop(timeline, rows, lacking) if len(rows) else []
    return lay_out(timeline, shelves, timeline.prices.bookmakers)[0]


def lay_out(
    timeline: Timeline, shelves: Sequence[MarketPrices], bookmakers: Sequence[str]
) -> tuple[OfferTable, list[Ints]]:
    """The card, and for each shelf, the place on it of each book's first offer."""
    prices, clock, timing = timeline.prices, timeline.clock, timeline.betting.prices
    counts = np.zeros(len(timeline), np.int64)
    for shelf in shelves:
        quoted = sum(~np.isnan(column) for column in shelf.books.values.T)
        counts += np.bincount(shelf.books.match, quoted, len(timeline)).astype(np.int64)
    priced = np.flatnonzero(counts > 0)
    priced = priced[np.argsort(clock.decided_at[priced], kind="stable")]
    due, passed, slot = np.zeros((3, len(timeline)), np.int64)
    moments, due[priced] = np.unique(clock.result_at[priced], return_inverse=True)
    passed[priced] = np.searchsorted(moments, clock.decided_at[priced], side="right")
    slot[priced] = np.cumsum(counts[priced]) - counts[priced]
    goals = timeline.home_goals, timeline.away_goals
    matches = _Matches(clock.decided_at, due, passed, *goals, slot, slot.copy())

    total, slots, margins = counts.sum(), [], np.zeros((len(MARKETS), len(timeline)))
    offers, settlements, closing_edge = (
        np.empty(total, OFFER),
        np.empty(total, SETTLEMENT),
        np.empty(total),
    )
    for market, side, books, seller in shelves:
        slots.append(np.empty(len(seller), np.int64))
        distribution = partial(prices.distribution, market, books=books)
        fair, closing = in_threads(distribution, (timing, "closing"), timeline.threads)
        margins[MARKETS[market].code] = prices.closing_margins(market)
        shelved = _Books(
            market=MARKETS[market].code,
            side=SIDES.index(side),
            selections=np.array(MARKETS[market].selections),
            match=books.match,
            line=books.line,
            odds=as_floats(books.values),
            average=as_floats(prices.average(market, timing).at(books.key)),
            seller=seller,
            commission=np.array(timeline.betting.commissions(bookmakers), float),
            fair=fair,
            closing=closing,
            slot=slots[-1],
        )
        fill = partial(_fill, shelved, matches, offers, settlements, closing_edge)
        in_threads(fill, stretches(shelved.match, timeline.threads), timeline.threads)
    schedule = timeline.matches["date", "league", "season", "home", "away"]
    facts = timeline.betting, schedule, timeline.played, margins
    return OfferTable(offers, settlements, closing_edge, bookmakers, moments, priced, *facts), slots


def modelled_offers(offer_table: OfferTable, forecasts: Forecasts, repeat: int) -> Records:
    """The card's offers under a model's probabilities, which are NaN where it has none."""
    (asked, line), markets = forecasts.question, offer_table.betting.markets
    own = BY_RESULT if asked == "1x2" else (asked,)
    if forecasts.grids is None and not set(own) & set(markets):
        raise InputError(cannot_price(markets))
    outcomes = outcome_distribution(asked, forecasts.probabilities[repeat], line)
    rates = np.full((len(outcomes.weights), 3), np.nan)
    others = outcomes._replace(weights=np.full_like(outcomes.weights, np.nan))
    if forecasts.grids is not None:
        others = grid_distribution(forecasts.grids[repeat])
        rates = grid_rates(forecasts.grids[repeat])
    offers = offer_table.offers.copy()
    for market in dict.fromkeys(markets):
        distribution, at = (outcomes, line) if market in own else (others, np.nan)
        apply_distribution(offers, MARKETS[market].code, at, distribution, rates)
    return offers


def cannot_price(markets: Sequence[str]) -> str:
    return (
        f"its model cannot price {listing(markets, 6)}. A goal model prices every market, and any "
        "other only its `target`: 1x2 (with draw-no-bet and double-chance), totals at 2.5, or "
        "btts. Change the model, or list the strategy's own `markets`."
    )


@kernel
def _fill(
    books: _Books,
    matches: _Matches,
    offers: Records,
    settlements: Records,
    closing_edge: Floats,
    stretch: tuple[int, int],
) -> None:
    market, lays = books.market, books.side == LAY
    for book in range(stretch[0], stretch[1]):
        match, line = books.match[book], books.line[book]
        home, away = matches.home_goals[match], matches.away_goals[match]
        slot = books.slot[book] = matches.slot[match]
        for place in range(len(books.selections)):
            odds, selection = books.odds[book, place], books.selections[place]
            if np.isnan(odds):
                continue
            offer, settlement = offers[slot], settlements[slot]
            offer.time, offer.match, offer.odds = matches.time[match], match, odds
            offer.market, offer.selection, offer.side = market, selection, books.side
            offer.line = own_line(market, selection, line)
            offer.bookmaker, offer.average = books.seller[book, place], books.average[book, place]
            commission = books.commission[offer.bookmaker]
            gross, offer.risk = (1.0, odds - 1.0) if lays else (odds - 1.0, 1.0)
            offer.gain, offer.charged = gross * (1.0 - commission), commission > 0
            offer.home_rate = offer.away_rate = offer.rho = np.nan
            offer.modelled, offer.last = False, True
            if slot > matches.first[match] and offers[slot - 1].market == market:
                offers[slot - 1].last = False
            appraise(offer, offer_chances(offer, books.fair, book))
            offer.fair, offer.fair_edge = offer.probability, offer.edge
            closing_edge[slot] = edge_of(offer, offer_chances(offer, books.closing, book))
            # With no result the stake comes back, as it does for a postponed match.
            share = 0.0 if np.isnan(home) else settle(market, selection, offer.line, home, away)
            settlement.payoff = net_return(0.0 - share if lays else share, gross, offer.risk)
            settlement.due, settlement.passed = matches.due[match], matches.passed[match]
            slot += 1
        matches.slot[match] = slot
