"""Orders from a strategy with memory: a class that hears of results, then sees new offers."""

import inspect
from collections.abc import Iterable, Mapping
from heapq import heappop, heappush
from typing import Any

import numpy as np

from overround.arrays import Flags, Floats, Ints, Records
from overround.plugins.faults import plugin_errors
from overround.replay.interpret import bind, complaint, guarded, last_line, stake_fault
from overround.replay.ledger import PASSED_BY, SIZED, Ledger, commissions
from overround.replay.offer import Bet, NamedOffer, Offer, OpenBet
from overround.replay.offer_table import SCHEDULE, OfferTable
from overround.replay.shown import matches_of
from overround.replay.strategy import Strategy


class Bettor:
    """Stands in the loop as a plan. Every offer that it may be shown is an order, until it passes.

    It hands the orders whose stakes it does not name to its strategy's staking plan, `plan`.
    """

    def __init__(self, table: OfferTable, strategy: Strategy, plan: int, ledger: Ledger) -> None:
        self._table, self._strategy, self._plan, self._ledger = table, strategy, plan, ledger
        with plugin_errors(strategy.rule.name):
            self._own = bind(strategy.rule, strategy.rule_settings)()
        self._delay = table.betting.delay_seconds
        self._listens = hasattr(self._own, "settled")
        parameters = list(inspect.signature(self._own.choose).parameters.values())
        self._sees_open = len(parameters) > 2 and parameters[2].default is parameters[2].empty
        self._ordered: list[tuple[int, NamedOffer]] = []  # at its last decision
        self._open: dict[int, OpenBet] = {}  # by order
        self._due: list[tuple[int, int]] = []

    def __call__(
        self,
        offers: Records,
        settlements: Records,
        start: int,
        stop: int,
        settings: Floats,
        ledger: Ledger,
        number: int,
    ) -> None:
        self.hear_results()
        orders = start + np.flatnonzero(ledger.plan[start:stop] == number)
        if not len(orders):
            return
        slate, strategy = self._named(ledger.offer[orders], self._delay), self._strategy
        asked = self._ask(slate)
        taken = [
            at for at in sorted(asked) if strategy.min_odds <= slate[at].odds <= strategy.max_odds
        ]
        ledger.plan[orders], ledger.asked[orders] = PASSED_BY, 0.0
        if not taken:
            return
        orders = orders[taken]
        if asked[taken[0]] is None:
            ledger.plan[orders] = self._plan
        else:
            ledger.plan[orders], ledger.asked[orders] = SIZED, [asked[at] for at in taken]
        if self._listens or self._sees_open:
            self._ordered = list(zip(orders.tolist(), (slate[at] for at in taken), strict=True))

    def hear_results(self) -> None:
        """Note what was filled of its last orders, and tell it of the bets that have settled."""
        table, ledger = self._table, self._ledger
        if self._ordered and table.routes is not None:
            self._ordered += self._fallbacks(table.routes["falls_back"])
        if self._ordered:
            orders = np.array([order for order, _ in self._ordered])
            dues = table.settlements["due"][ledger.offer[orders]].tolist()
            stakes = ledger.stake[orders].tolist()
            for (order, offer), stake, due in zip(self._ordered, stakes, dues, strict=True):
                if stake:
                    self._open[order] = OpenBet(offer, stake)
                    heappush(self._due, (due, order))
            self._ordered = []
        settled, passed = [], int(ledger.funds[0]["passed"])
        while self._due and self._due[0][0] < passed:
            settled.append(heappop(self._due))
        if not settled:
            return
        dues, orders = np.array(settled).T.copy()
        payoffs = table.settlements["payoff"][ledger.offer[orders]]
        fees = commissions(ledger, table.offers, table.settlements, orders)
        profits, times = ledger.stake[orders] * payoffs - fees, table.settlement_times[dues]
        for (_, order), profit, time in zip(settled, profits.tolist(), times.tolist(), strict=True):
            offer, stake = self._open.pop(order)
            if self._listens and table.has_result[ledger.offer[order]]:
                bet = Bet(offer, stake, profit, time)
                guarded(self._strategy.rule, table, offer.match, self._own.settled, bet)

    def _fallbacks(self, falls_back: Flags) -> list[tuple[int, NamedOffer]]:
        """The other prices at which its last orders were filled."""
        found, ledger = [], self._ledger
        for first, _ in self._ordered:
            order = first + 1
            while order < len(ledger.offer) and falls_back[ledger.offer[order]]:
                found += [order] if ledger.stake[order] else []
                order += 1
        return list(zip(found, self._named(ledger.offer[found]), strict=True))

    def _named(self, rows: Ints, sooner: int = 0) -> list[NamedOffer]:
        records = self._table.offers.take(rows)
        records["time"] -= sooner  # the table has the time at which an order is filled
        slate = [tuple.__new__(NamedOffer, fields) for fields in records.tolist()]
        matches, places = np.unique(records["match"], return_inverse=True)
        schedule = self._table.matches[matches, SCHEDULE].rows(named=True)
        for offer, place in zip(slate, places.tolist(), strict=True):
            offer.__dict__ = schedule[place]
        if self._strategy.rule.facts:
            for offer, facts in zip(
                slate, matches_of(self._table, self._strategy.rule, rows), strict=True
            ):
                offer.__dict__ = offer.__dict__ | {"facts": facts}
        return slate

    def _ask(self, slate: list[NamedOffer]) -> dict[int, float | None]:
        """The place of each offer that it takes, with its stake if it names them."""
        rule, table, ledger, own = self._strategy.rule, self._table, self._ledger, self._own
        bankroll = float(ledger.funds[0]["bankroll"])

        def choose() -> Any:
            filled = (bet for bet in self._open.values() if bet.offer.time <= slate[0].time)
            held = [list(filled)] if self._sees_open else []
            answer = own.choose(list(slate), bankroll, *held)
            if answer is None or isinstance(answer, Offer) or not isinstance(answer, Iterable):
                return [] if answer is None else [answer]
            return answer if isinstance(answer, Mapping) else list(answer)

        answer = guarded(rule, table, slate[0].match, choose)
        places = {id(offer): at for at, offer in enumerate(slate)}
        named, asked = isinstance(answer, Mapping), {}
        for offer in answer:
            if id(offer) not in places:
                fault = "must return offers that it has just been given, or a dict of their stakes,"
                raise complaint(rule, table, slate[0].match, fault, last_line(own.choose, choose))
            stake = asked[places[id(offer)]] = answer[offer] if named else None
            if named and (wrong := stake_fault(rule, stake, offer.risk, ledger)):
                raise complaint(rule, table, offer.match, wrong, last_line(own.choose, choose))
        return asked
