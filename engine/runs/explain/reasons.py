"""Replays a strategy, and says what it made of each offer on one match."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from overround.angles.where import Condition
from overround.arrays import Ints
from overround.markets.catalogue import MARKETS, SELECTIONS, SIDES
from overround.replay.facts import LABELS
from overround.replay.offer_table import OfferTable, facts_of
from overround.replay.orders import chosen_by_rule, orders_for
from overround.replay.play import play
from overround.replay.replay import write_out
from overround.replay.strategy import Strategy
from overround.replay.watch import Filled, Watcher
from overround.report.figures import any_value
from overround.report.words import bet_name
from overround.runs.prepared import PreparedRun

_CUTS = {
    "price": "as no further price was on offer that it would take",
    "limit": "by the account's limit",
    "size": "by the size on offer",
    "balance": "by the account's balance",
    "closed": "as the account was closed",
    "cash": "by the cash in hand, which the orders of that moment shared",
}
_ALREADY = "It had already bet on this market of the match, and `rebet` is off."
_SELECTION = ("at_close", "market", "selection", "side", "line")


class Retraced(NamedTuple):
    bets: pl.DataFrame  # all of the first repeat's
    choices: dict[int, list[dict[str, Any]]]  # by decision, one for each offer on the match


def retrace(prepared: PreparedRun, strategy: Strategy, match: int) -> Retraced:
    tables, watcher = next(prepared.tables(strategy)), Watcher(match)
    played = play(orders_for(tables, strategy), strategy.bankroll, fill=watcher)
    delay = prepared.timeline.betting.delay_seconds
    choices: dict[int, list[dict[str, Any]]] = {}
    for number, (whole, part) in enumerate(zip(tables, strategy.parts, strict=True)):
        table = whole.take(np.flatnonzero(whole.offers["match"] == match))
        orders = {_key(each.offer, delay): each for each in watcher.orders if each.part == number}
        for row, refusal in enumerate(_refusals(table, part)):
            offer = table.offers[row]
            if refusal is None:
                choice = _of_order(orders.get(_key(offer)), part, _has_bet(orders, offer))
            else:
                choice = {"action": "passed", "reason": refusal}
            facts = table.facts.row(row, named=True) if table.facts.width else {}
            choices.setdefault(int(table.details["decision"][row]), []).append(
                {"member": part.name or None, "offer": offer_name(offer)}
                | {"bookmaker": table.bookmakers[offer["bookmaker"]], "odds": float(offer["odds"])}
                | {"asked": 0.0, "stake": 0.0, "cuts": [], "facts": facts}
                | choice
            )
    return Retraced(write_out(played, strategy.bankroll).bets, choices)


def offer_name(offer: np.void) -> str:
    name, market = list(MARKETS.items())[offer["market"]]
    line = float(offer["line"]) if market.has_line else None
    return bet_name(SIDES[offer["side"]], name, SELECTIONS[offer["selection"]], line)


def _key(offer: np.void, delay: int = 0) -> tuple[Any, ...]:
    return int(offer["time"]) - delay, *(offer[name].item() for name in _SELECTION)


def _has_bet(orders: dict[tuple[Any, ...], Filled], offer: np.void) -> bool:
    """Whether it bet on the offer's market at an earlier decision."""
    return any(
        each.stake and key[:2] < _key(offer)[:2] and each.offer["market"] == offer["market"]
        for key, each in orders.items()
    )


def _refusals(table: OfferTable, strategy: Strategy) -> Iterator[str | None]:
    """For each offer, why it was not ordered, or None if it was."""
    rule, offers = strategy.rule, table.offers
    chosen = chosen_by_rule(table, strategy)
    any_odds = replace(strategy, min_odds=1.0, max_odds=np.inf)
    preferred = chosen_by_rule(table, any_odds)
    apart = replace(table, offers=offers.copy())
    apart.offers["last"] = True  # so that a rule that scores takes each offer that it could
    acceptable = chosen_by_rule(apart, any_odds)
    passes = strategy.where.passes(facts_of(table)) if strategy.where else None
    for row, offer in enumerate(offers):
        if rule.markets and offer["market"] not in rule.markets:
            yield "It is not among the strategy's `markets`."
        elif rule.sides and offer["side"] not in rule.sides:
            yield "It is not among the strategy's `sides`."
        elif offer["modelled"] and np.isnan(offer["edge"]):
            yield f"The model {strategy.model} had no forecast of it."
        elif row not in acceptable:
            yield _by_rule(offer, strategy)
        elif row not in preferred:
            yield _preferred(table, row, preferred, strategy)
        elif row not in chosen:
            yield _by_odds(offer, strategy)
        elif passes is not None and not passes[row]:
            yield _by_where(facts_of(table.take(np.array([row]))), strategy)
        else:
            yield None


def _by_rule(offer: np.void, strategy: Strategy) -> str:
    least = getattr(strategy.rule_settings, "min_edge", None)
    if strategy.rule.is_built_in and least is not None and offer["edge"] <= least:
        return f"The edge is not above `min_edge`, which is {least:.1%}."
    return f"The rule {strategy.rule.name} did not take it."


def _preferred(table: OfferTable, row: int, preferred: Ints, strategy: Strategy) -> str:
    offers, decision = table.offers, table.details["decision"]
    alike = (decision == decision[row]) & (offers["market"] == offers["market"][row])
    rivals = [offer_name(offers[each]) for each in preferred if alike[each]]
    return f"The rule {strategy.rule.name} takes one bet a market, and preferred {rivals[0]}."


def _by_odds(offer: np.void, strategy: Strategy) -> str:
    if offer["odds"] < strategy.min_odds:
        return f"The rule chose it, but its odds are below `min_odds`, {strategy.min_odds:g}."
    return f"The rule chose it, but its odds are above `max_odds`, {strategy.max_odds:g}."


def _by_where(facts: pl.DataFrame, strategy: Strategy) -> str:
    where, failed = strategy.where, []
    assert where is not None

    def by_labels(each: Condition) -> pl.Series:
        about_labels = all(name in LABELS or name in where.parameters for name in each.names)
        return each.holds(facts, where.parameters) if about_labels else pl.Series([True])

    if where.combine(by_labels)[0] is False:
        return "Its `where` is about other markets, selections or sides."
    values = {**(facts.row(0, named=True) if facts.width else {}), **where.parameters}
    for each in where.comparisons:
        if not each.holds(facts, where.parameters)[0]:
            shown = ", ".join(f"{name} is {any_value(values[name])}" for name in each.names)
            text = f"not ({each.text})" if each.negated else each.text
            failed.append(f"{text} ({shown})" if shown else text)
    return f"Its `where` fails on {'; '.join(failed)}."


def _of_order(order: Filled | None, strategy: Strategy, has_bet: bool) -> dict[str, Any]:
    if order is None or order.passed_by:
        reason = f"The class {strategy.rule.name} did not take it, or not at those odds."
        already = has_bet and not strategy.rebet
        return {"action": "passed", "reason": _ALREADY if already else reason}
    sizer = "It" if strategy.rule.remembers else f"The plan {strategy.staking.name}"
    weighted = f", at its weight of {strategy.weight:g}," if strategy.weight != 1 else ""
    sentences = [
        f"{sizer}{weighted} asked for {order.planned:,.2f} of a bankroll of {order.bankroll:,.2f}."
    ]
    if not np.isnan(edge := order.offer["edge"]):
        sentences.insert(0, f"Its edge was {edge:+.1%}.")
    if order.asked < order.planned:
        sentences.append(f"With what it already held, that left {order.asked:,.2f} to add.")
    for limit, left in order.cuts:
        sentences.append(f"It was cut to {left:,.2f} {_CUTS.get(limit, f'by `{limit}`')}.")
    if order.stake:
        action = "cut" if any(limit != "rounding" for limit, _ in order.cuts) else "bet"
    else:
        action = "cut" if order.cuts else "passed"
    return {
        "action": action,
        "reason": " ".join(sentences),
        "asked": order.asked,
        "stake": order.stake,
        "cuts": [{"by": limit, "to": left} for limit, left in order.cuts],
        "bankroll": order.bankroll,
        "cash": order.cash,
    }
