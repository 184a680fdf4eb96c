"""Replays many variants of one strategy through a run's own loop, and keeps only their totals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from overround.angles.masks import NO_WHERE, Masks, Passing, list_passing, mark_chosen
from overround.arrays import Floats, Ints, Records
from overround.compiled import jit, step
from overround.replay.compile import compile_loop, compile_rule, compile_size, runs_compiled
from overround.replay.ledger import Ledger
from overround.replay.offer_table import OfferTable
from overround.replay.orders import orders_for
from overround.replay.play import ledger_for, play, terms_of
from overround.replay.shown import shown_offers
from overround.replay.strategy import Strategy
from overround.scenario.settings import Settings

_OFFER_TERMS = np.dtype(
    [
        ("week", "i4"),  # in which an offer settles, or -1 with no result
        ("first", "i4"),  # the first offer of the same selection, where bets may be split
        ("variance", "f8"),  # of one unit, at a price that breaks even
        ("payout", "f8"),
        ("closing_edge", "f8"),
    ]
)
WEEK = np.dtype([(name, "f8") for name in ("bets", "staked", "profit")])
CLOSE = np.dtype([(name, "f8") for name in ("closed", "closing")])
WHOLE = np.dtype(
    [(name, "f8") for name in ("variance", "payout", "closed", "closing", "bankroll", "drawdown")]
)
_SELECTION = ("match", "market", "line", "side", "selection")

choose: Any = None  # the templates of `loop`, compiled around the strategy
stake: Any = None


class Tally(NamedTuple):
    terms: Records
    due_times: Ints
    due_week: Ints  # by settlement time
    weeks: Records  # by variant and week
    whole: Records  # by variant
    closes: Records  # by variant and week; it has no weeks unless the sweep chooses by CLV
    refills: Floats  # the fills after a bet's first, likewise; no weeks unless bets may be split
    held: Floats  # room for the standard deviation of each selection's fills so far


def add_variants(
    tables: Sequence[OfferTable],
    strategy: Strategy,
    numbers: Mapping[str, Floats],
    tally: Tally,
    masks: Masks | None,
) -> None:
    """Add each variant's totals to `tally`. `numbers` has a column for each key that varies.

    `masks` are those of the strategy's `where` on its table, if it has one.
    """
    done = (
        _add_compiled(tables[0], strategy, numbers, tally, masks)
        if is_quick(tables[0], strategy)
        else 0
    )
    # What the compiled loop left undone goes the way of a run, which also words any fault.
    for variant in range(done, len(tally.whole)):
        values = {key: column[variant].item() for key, column in numbers.items()}
        played = play(orders_for(tables, _with_numbers(strategy, values)), strategy.bankroll)
        week = tally.due_week[np.searchsorted(tally.due_times, played.table.settlement_times)]
        terms = tally_terms(played.table.take(played.offer), week, split=True)
        own = tally._replace(terms=terms, due_week=week, held=np.zeros(len(terms)))
        ends = played.final_bankroll, played.max_drawdown
        _add(own, variant, played.due, np.arange(len(played.offer)), played.stake, *ends)


def distinct_variants(
    numbers: Mapping[str, Floats], masks: Sequence[Masks], count: int
) -> tuple[Ints, Ints]:
    """The variants to replay, and which of those each one bets the same as.

    Prices move in steps and many facts are whole numbers, so near parameters often pass the same
    offers.
    """
    others = [each.tolist() for key, each in numbers.items() if not key.startswith("parameters.")]
    digests = [column for each in masks for column in each.digests(_parameters(numbers))]
    firsts: dict[tuple[Any, ...], int] = {}
    rows = zip(range(count), *others, *digests, strict=True)
    twins = [firsts.setdefault(tuple(row), variant) for variant, *row in rows]
    return np.unique(twins, return_inverse=True)


def is_quick(table: OfferTable, strategy: Strategy) -> bool:
    """Whether its variants run one after another in compiled code."""
    plain = table.depth is None and not strategy.is_portfolio and not strategy.bookmakers
    return plain and runs_compiled(strategy)


def tally_terms(table: OfferTable, due_week: Ints, split: bool) -> Records:
    terms, played = np.zeros(len(table.offers), _OFFER_TERMS), table.has_result
    terms["week"] = np.where(played, due_week[table.settlements["due"]], -1)
    terms["variance"] = table.offers["gain"] * table.offers["risk"]
    terms["payout"] = table.offers["gain"] + table.offers["risk"]
    terms["closing_edge"] = table.details["closing_edge"]
    if split:
        offers = pl.DataFrame({name: table.offers[name] for name in _SELECTION}).with_row_index()
        terms["first"] = offers.select(pl.first("index").over(_SELECTION))["index"].to_numpy()
    return terms


def numbers_of(strategy: Strategy) -> list[str]:
    """The keys that can vary with no change of code."""
    own = [key for part in _numbers(strategy) for key in part]
    parameters = strategy.where.parameters if strategy.where else ()
    return [*own, *(f"parameters.{name}" for name in parameters)]


def _parameters(values: Mapping[str, Any]) -> dict[str, Any]:
    keys = (key for key in values if key.startswith("parameters."))
    return {key.removeprefix("parameters."): values[key] for key in keys}


def _numbers(strategy: Strategy) -> tuple[dict[str, float], ...]:
    rule, staking = (
        {prefix + name: value for name, value in settings if type(value) in (bool, int, float)}
        for prefix, settings in (
            ("", strategy.rule_settings),
            ("stake.", strategy.staking_settings),
        )
    )
    return rule, {"min_odds": strategy.min_odds, "max_odds": strategy.max_odds}, staking


def _with_numbers(strategy: Strategy, values: Mapping[str, float]) -> Strategy:
    def changed(settings: Settings, prefix: str) -> Settings:
        own = {
            name: type(old)(values[prefix + name])
            for name, old in settings
            if prefix + name in values
        }
        return settings.model_copy(update=own)

    staking_settings = changed(strategy.staking_settings, "stake.")
    members = (
        replace(each, staking_settings=staking_settings) if each.sized_jointly else each
        for each in strategy.members
    )
    return replace(
        strategy,
        members=tuple(members),
        rule_settings=changed(strategy.rule_settings, ""),
        staking_settings=staking_settings,
        min_odds=values.get("min_odds", strategy.min_odds),
        max_odds=values.get("max_odds", strategy.max_odds),
        where=strategy.where and strategy.where.with_parameters(_parameters(values)),
    )


def _add_compiled(
    table: OfferTable,
    strategy: Strategy,
    numbers: Mapping[str, Floats],
    tally: Tally,
    masks: Masks | None,
) -> int:
    def rows(defaults: Mapping[str, float]) -> Floats:
        """A row a variant, laid out as `compile` lays out one."""
        found = np.empty((len(tally.whole), len(defaults)))
        for place, (key, value) in enumerate(defaults.items()):
            found[:, place] = numbers.get(key, value)
        return found

    chooser = compile_rule(strategy.rule, strategy.rule_settings).function
    player = compile_loop(compile_size(strategy.staking, strategy.staking_settings).function)
    settings, done = tuple(map(rows, _numbers(strategy))), np.zeros(1, np.int64)
    terms, again = terms_of(strategy, table.betting), table.betting.decides_again
    ledger = ledger_for(table, len(table.offers), strategy.bankroll, [terms], again)
    built_in = strategy.rule.is_built_in and strategy.staking.is_built_in
    shown, passing = shown_offers(table, strategy.rule), NO_WHERE
    if masks:
        # The loop is twice as quick on a table of just the offers that some variant passes.
        passing, wanted = masks.of(_parameters(numbers), len(tally.whole))
        table, tally = table.take(wanted), tally._replace(terms=tally.terms.take(wanted))
    offers = shown_offers(table, strategy.staking)
    try:
        looper = _looper(chooser, player, built_in)
        looper(shown, offers, table.settlements, settings, passing, ledger, tally, done)
    except Exception:
        if built_in:
            raise
    return int(done[0])


@lru_cache(64)
def _looper(chooser: Any, player: Any, built_in: bool) -> Any:
    return jit(_loop, allocates=False, keep=built_in, choose=chooser, stake=player)


def _loop(
    shown: Records,
    offers: Records,
    settlements: Records,
    settings: tuple[Floats, Floats, Floats],
    passing: Passing,
    ledger: Ledger,
    tally: Tally,
    done: Ints,
) -> None:
    rule, odds, staking = settings
    count: Any = np.int64(0)
    for variant in range(len(odds)):
        if not (_repeats(rule, variant) and _repeats(odds, variant)):
            count = choose(shown, rule[variant], odds[variant, 0], odds[variant, 1], ledger.offer)
            mark_chosen(passing, ledger.offer[:count])
        if len(passing.bits):
            count = list_passing(passing, variant, ledger.offer)
        stake(offers, settlements, count, staking[variant : variant + 1], ledger, None)
        funds = ledger.funds[0]
        if funds.fault >= 0:
            return
        bets = ledger.offer[:count], ledger.stake[:count]
        _add(tally, variant, ledger.due, bets[0], bets[1], funds.bankroll, funds.drawdown)
        done[0] = variant + 1


@step
def _repeats(settings: Floats, variant: int) -> bool:
    """Whether a variant's settings are those of the one before, whose choice it can then keep."""
    same = variant > 0
    for place in range(settings.shape[1]):
        same = same and settings[variant, place] == settings[variant - 1, place]
    return same


@step
def _add(
    tally: Tally,
    variant: int,
    due: Records,
    chosen: Ints,
    stakes: Floats,
    bankroll: float,
    drawdown: float,
) -> None:
    weeks, whole = tally.weeks[variant], tally.whole[variant]
    for time in range(len(due)):
        weeks[tally.due_week[time]].profit += due[time].profit
    variance = payout = closed = closing = 0.0
    for bet in range(len(chosen)):
        terms, amount = tally.terms[chosen[bet]], stakes[bet]
        if amount > 0 and terms.week >= 0:
            weeks[terms.week].bets += 1.0
            weeks[terms.week].staked += amount
            variance += amount * amount * terms.variance
            payout += amount * terms.payout
            if not np.isnan(terms.closing_edge):
                closed += amount
                closing += amount * terms.closing_edge
    closes = tally.closes[variant]
    for bet in range(len(chosen) if len(closes) else 0):
        terms, amount = tally.terms[chosen[bet]], stakes[bet]
        if amount > 0 and terms.week >= 0 and not np.isnan(terms.closing_edge):
            closes[terms.week].closed += amount
            closes[terms.week].closing += amount * terms.closing_edge
    if len(tally.refills[variant]):
        variance = _merge_fills(tally, variant, chosen, stakes)
    whole.variance += variance
    whole.payout += payout
    whole.closed += closed
    whole.closing += closing
    whole.bankroll += bankroll
    whole.drawdown += drawdown


@step
def _merge_fills(tally: Tally, variant: int, chosen: Ints, stakes: Floats) -> float:
    """Count the refills, and give the variance. Fills of one selection win or lose together."""
    for bet in range(len(chosen)):
        terms, amount = tally.terms[chosen[bet]], stakes[bet]
        if amount > 0 and terms.week >= 0:
            if tally.held[terms.first] > 0:
                tally.refills[variant, terms.week] += 1.0
            tally.held[terms.first] += amount * np.sqrt(terms.variance)
    variance = 0.0
    for bet in range(len(chosen)):
        first = tally.terms[chosen[bet]].first
        variance += tally.held[first] ** 2
        tally.held[first] = 0.0
    return variance
