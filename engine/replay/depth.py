"""Every price that an order could meet, and the orders that fall back on them.

A rule sees only the best price. Where accounts have limits, quotes have sizes or orders are
delayed, each offer that it chooses becomes a chain: the order itself, and then a fall-back at each
other price, from the best down, that the strategy would still take.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from overround.arrays import Floats, Ints, Records
from overround.compiled import kernel, step
from overround.markets.catalogue import LAY
from overround.replay.accounts import stake_limits
from overround.replay.offer_table import ROUTE, Depth, OfferTable
from overround.replay.pricing import appraise, set_price
from overround.replay.shop import MarketPrices, all_prices
from overround.scenario.accounts import Account
from overround.timeline.timeline import Timeline


def needs_depth(timeline: Timeline, accounts: Mapping[str, Account]) -> bool:
    return bool(accounts or timeline.betting.delay or len(timeline.prices.history.index.sizes))


def find_depth(
    timeline: Timeline,
    table: OfferTable,
    found: Sequence[tuple[MarketPrices, Ints]],
    sellers: Sequence[int],
    accounts: Mapping[str, Account],
) -> Depth:
    """`found` are the prices behind the table, each with the place of its books' first offers."""
    history, delay = timeline.prices.history, timeline.betting.delay_seconds
    match, time, _ = decisions = timeline.decisions
    prices = (
        timeline.prices.at(decisions._replace(time=time + delay)) if delay else timeline.decided
    )
    in_time = time + delay <= np.minimum(
        timeline.clock.kickoff.take(match), timeline.expected_kickoffs
    )
    levels = int(history.index.levels.max(initial=0)) + 1
    odds = np.full((len(sellers) * levels, len(table.offers)), np.nan)
    quote = np.full(odds.shape, -1, np.int32)
    for (market, side, best, _), slots in found:
        quoted = (all_prices(prices, history.bookmakers[each], market, side) for each in sellers)
        for column, own in enumerate(chain.from_iterable(quoted)):
            rows = own.find(best.moment, best.line)
            rows[~in_time.take(best.moment) & (delay > 0)] = -1
            _copy_prices(
                best.values, slots, own.values, own.quote, rows, odds[column], quote[column]
            )
    leagues = timeline.matches["league"].unique(maintain_order=True).to_list()
    return Depth(
        odds,
        quote,
        np.repeat(sellers, levels),
        history.index.columns["known_at"],
        history.index.sizes,
        stake_limits(accounts, history.bookmakers, leagues),
        timeline.ids.league,
        delay,
    )


@kernel
def _copy_prices(
    best: Floats, slots: Ints, values: Floats, quotes: Ints, rows: Ints, odds: Floats, quote: Ints
) -> None:
    for book in range(len(best)):
        slot = slots[book]
        for place in range(best.shape[1] if rows[book] >= 0 else 0):
            if not np.isnan(best[book, place]):
                odds[slot], quote[slot] = values[rows[book], place], quotes[rows[book], place]
                slot += 1


class _Rows(NamedTuple):
    offers: Records
    settlements: Records
    details: Records
    routes: Records


def with_fallbacks(table: OfferTable, chosen: Ints) -> OfferTable:
    """A table of the chosen offers, each followed by all the other prices for its selection."""
    assert table.depth is not None
    most = len(chosen) * (len(table.depth.seller) + 1)  # the pages that stay unused cost nothing
    old = _Rows(table.offers, table.settlements, table.details, np.empty(0, ROUTE))
    new = _Rows._make(np.empty(most, each.dtype) for each in old)
    count = _write_chains(old, table.losses, table.depth, table.accounts, chosen, new)
    return replace(
        table, **{name: each[:count] for name, each in new._asdict().items()}, depth=None
    )


@kernel
def _write_chains(
    old: _Rows, losses: Floats, depth: Depth, accounts: Records, chosen: Ints, new: _Rows
) -> int:
    count, pays = 0, np.empty(len(depth.seller))
    for index in chosen:
        first = old.offers[index]
        for column in range(len(pays)):
            odds, rate = depth.odds[column, index], accounts[depth.seller[column]].commission
            pays[column] = (1 - rate) * (1 / (odds - 1) if first.side == LAY else odds - 1)
        if depth.delay:  # the order itself meets no price
            _copy_offer(old, index, depth, False, new, count)
            new.routes[count].quote, new.routes[count].limit = -1, np.nan
            count += 1
        for place in range(len(pays)):
            best = -1
            for column in range(len(pays)):
                if pays[column] > (pays[best] if best >= 0 else 0.0):
                    best = column
            if best < 0:
                break
            pays[best] = 0.0
            _copy_offer(old, index, depth, place > 0 or depth.delay > 0, new, count)
            if new.routes[count].falls_back:
                _reprice(new, count, losses[index], depth, best, index, accounts)
            _set_limits(new.routes[count], new.offers[count], depth, depth.quote[best, index])
            count += 1
    return count


@step
def _copy_offer(
    old: _Rows, index: int, depth: Depth, falls_back: bool, new: _Rows, at: int
) -> None:
    new.offers[at] = old.offers[index]
    new.settlements[at] = old.settlements[index]
    new.details[at] = old.details[index]
    offer, route = new.offers[at], new.routes[at]
    offer.time, offer.last = offer.time + depth.delay, True
    route.falls_back, route.has_result = falls_back, new.details[at].has_result
    route.closing_edge, route.size = new.details[at].closing_edge, np.inf


@step
def _reprice(
    rows: _Rows, at: int, losses: Floats, depth: Depth, column: int, index: int, accounts: Records
) -> None:
    """The chances stay, so every edge follows from the new gain and risk."""
    offer, settlement, detail = rows.offers[at], rows.settlements[at], rows.details[at]
    fair_wins = (offer.fair_edge + losses[0] * offer.risk) / offer.gain
    closing_wins = (detail.closing_edge + losses[1] * offer.risk) / offer.gain
    share = np.rint(
        2 * settlement.payoff / (_gross(offer) if settlement.payoff > 0 else offer.risk)
    )
    offer.bookmaker, quote = depth.seller[column], depth.quote[column, index]
    set_price(offer, depth.odds[column, index], accounts[offer.bookmaker].commission)
    appraise(offer, (offer.win, offer.half_win, offer.push, offer.half_loss, offer.loss))
    offer.fair_edge = fair_wins * offer.gain - losses[0] * offer.risk
    offer.price_age = offer.time - depth.known_at[quote] / 1e6
    offer.size = depth.size[quote] if len(depth.size) else np.nan
    detail.closing_edge, detail.quote = closing_wins * offer.gain - losses[1] * offer.risk, quote
    settlement.payoff = share / 2 * (_gross(offer) if share > 0 else offer.risk)
    rows.routes[at].closing_edge = detail.closing_edge


@step
def _set_limits(route: Any, offer: Any, depth: Depth, quote: int) -> None:
    limits = depth.limits[offer.bookmaker, depth.league[offer.match], offer.market]
    route.quote, route.limit = quote, min(limits[0], limits[1] / _gross(offer))
    if len(depth.size) and not np.isnan(depth.size[quote]):
        route.size = depth.size[quote]


@step
def _gross(offer: Any) -> float:
    """What a win pays on one unit, before commission."""
    return 1.0 if offer.side == LAY else float(offer.odds - 1.0)
