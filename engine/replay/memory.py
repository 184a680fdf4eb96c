"""The loop for a strategy with memory: a class that hears of results, then sees new offers."""

from collections.abc import Iterable, Iterator, Mapping
from heapq import heappop, heappush
from itertools import chain, repeat
from typing import Any

import numpy as np

from overround.arrays import Ints, Records
from overround.plugins.lookup import plugin_errors
from overround.replay.compile import Compiled
from overround.replay.contract import Bet, NamedOffer, Offer
from overround.replay.interpret import bind, complaint, guarded, last_line, stake_fault
from overround.replay.ledger import Ledger, Limits, open_account, place, settle_until
from overround.replay.offers import OfferTable
from overround.replay.strategy import Strategy


def play_with_memory(
    offer_table: OfferTable,
    offers: Records,
    shown: Ints,
    strategy: Strategy,
    size: Compiled,
    limits: Limits,
    ledger: Ledger,
) -> int:
    """Show it the offers at `shown`, and count the bets that it asks for."""
    rule, settlements, account = strategy.rule, offer_table.settlements, ledger.account[0]
    with plugin_errors(rule.name):
        bettor = bind(rule, strategy.rule_settings)()
    listens, waiting, count = hasattr(bettor, "settled"), list[tuple[int, int, Bet]](), 0
    schedule = _schedule_rows(offer_table, offers["match"][shown])

    def settle(passed: int) -> None:
        settle_until(ledger, passed)
        while waiting and waiting[0][0] < passed:
            bet = heappop(waiting)[2]
            guarded(rule, offer_table, bet.offer.match, bettor.settled, bet)

    open_account(ledger, limits)
    for first, last in offer_table.slates(shown):
        rows = shown[first:last]
        settle(int(settlements[rows[0]]["passed"]))
        slate = [tuple.__new__(NamedOffer, fields) for fields in offers.take(rows).tolist()]
        for offer, row in zip(slate, schedule, strict=False):
            offer.__dict__ = row
        asked = _ask(bettor, slate, strategy, offer_table, ledger)
        taken = [
            each
            for each in sorted(asked)
            if strategy.min_odds <= slate[each].odds <= strategy.max_odds
        ]
        if not taken:
            continue
        start, count = count, count + len(taken)
        ledger.chosen[start:count] = rows[taken]
        if asked[taken[0]] is None:
            size.function(offers, settlements, start, count, size.settings, ledger)
        else:
            ledger.stakes[start:count] = [asked[each] for each in taken]
        place(ledger, offers, settlements, start, count, limits)
        if account["fault"] >= 0:
            break
        if listens:
            stakes, outcomes = (
                ledger.stakes[start:count].tolist(),
                settlements[rows[taken]].tolist(),
            )
            for index, each, stake, (payoff, due, _) in zip(
                range(start, count), taken, stakes, outcomes, strict=True
            ):
                offer = slate[each]
                if stake and offer_table.played[offer.match]:
                    profit = stake * payoff - float(ledger.fees[index])
                    bet = Bet(offer, stake, profit, int(offer_table.moments[due]))
                    heappush(waiting, (due, index, bet))
    settle(len(offer_table.moments))
    return count


def _schedule_rows(offer_table: OfferTable, matches: Ints) -> Iterator[dict[str, Any]]:
    """Made as they are needed: a million dicts at once would slow every garbage collection."""
    firsts = np.flatnonzero(np.diff(matches, prepend=-1))
    rows = offer_table.schedule[matches[firsts]].iter_rows(named=True)
    return chain.from_iterable(map(repeat, rows, np.diff(firsts, append=len(matches)).tolist()))


def _ask(
    bettor: Any,
    slate: list[NamedOffer],
    strategy: Strategy,
    offer_table: OfferTable,
    ledger: Ledger,
) -> dict[int, float | None]:
    """The place of each offer that it takes, with its stake if it names them."""
    rule, bankroll = strategy.rule, float(ledger.account[0]["bankroll"])

    def choose() -> Any:
        answer = bettor.choose(list(slate), bankroll)
        if answer is None or isinstance(answer, Offer) or not isinstance(answer, Iterable):
            return [] if answer is None else [answer]
        return answer if isinstance(answer, Mapping) else list(answer)

    answer = guarded(rule, offer_table, slate[0].match, choose)
    places, named = {id(offer): at for at, offer in enumerate(slate)}, isinstance(answer, Mapping)
    asked = {}
    for offer in answer:
        if id(offer) not in places:
            fault = "must return offers that it has just been given, or a dict of their stakes,"
            raise complaint(
                rule, offer_table, slate[0].match, fault, last_line(bettor.choose, choose)
            )
        stake = asked[places[id(offer)]] = answer[offer] if named else None
        if named and (wrong := stake_fault(rule, stake, offer.risk, ledger)):
            raise complaint(rule, offer_table, offer.match, wrong, last_line(bettor.choose, choose))
    return asked
