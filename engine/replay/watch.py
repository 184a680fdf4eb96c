"""Watches the loop fill one match's orders, and finds what cut each."""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from overround.arrays import Floats, Records
from overround.replay.fills import fill
from overround.replay.ledger import PASSED_BY, Ledger, cash
from overround.replay.routing import SHORTFALLS, Routing

# Each limit in turn, with the terms that lift it. The cash is lifted apart from these.
_LIMITS: dict[str, dict[str, float]] = {
    "accounts": {},
    "max_stake": {"max_stake": np.inf, "stake_share": np.inf},
    "max_match_exposure": {"match_exposure": np.inf, "match_share": np.inf},
    "cash": {},
    "max_exposure": {"exposure": np.inf, "exposure_share": np.inf},
    "rounding": {"rounding": 0.0},
    "min_stake": {"min_stake": 0.0},
}
_SAME = 1 - 1e-9


class Filled(NamedTuple):
    """What became of one order."""

    part: int  # of the strategy
    offer: np.void
    passed_by: bool  # no plan was asked to size it
    bankroll: float
    cash: float
    planned: float  # by the staking plan, and weighted if it is a portfolio's
    asked: float  # less what a top-up already held
    cuts: list[tuple[str, float]]  # each limit that bound, and the stake that it left
    stake: float


class Watcher:
    """Stands in the loop in place of `fill`.

    To name what cut a stake, it fills copies of the slate with every limit lifted, and puts them
    back one by one. So the reasons come from the code that placed the bets.
    """

    def __init__(self, match: int) -> None:
        self._match = match
        self.orders: list[Filled] = []

    def __call__(
        self,
        ledger: Ledger,
        routing: Routing | None,
        offers: Records,
        settlements: Records,
        start: int,
        stop: int,
    ) -> None:
        own = start + np.flatnonzero(offers["match"][ledger.offer[start:stop]] == self._match)
        if not len(own):
            fill(ledger, routing, offers, settlements, start, stop)
            return
        slate = _Slate(*deepcopy((ledger, routing)), offers, settlements, start, stop)
        fill(ledger, routing, offers, settlements, start, stop)
        firsts = own if routing is None else own[~routing.routes["falls_back"][ledger.offer[own]]]
        before, stages = slate.ledger, list[Floats]()
        for first, end in zip(
            firsts.tolist(), [*firsts[1:].tolist(), int(own[-1]) + 1], strict=True
        ):
            part, asked, stake = (
                before.strategy[first],
                ledger.asked[first],
                ledger.stake[first:end],
            )
            if stake.sum() < asked * _SAME:
                stages = stages or list(slate.stages())
            self.orders.append(
                Filled(
                    int(part),
                    offers[ledger.offer[first]],
                    bool(before.plan[first] == PASSED_BY),
                    float(before.funds[0]["bankroll"]),
                    cash(before),
                    float(before.asked[first] * before.terms["weight"][part]),
                    float(asked),
                    list(slate.cuts(stages, first, end, asked, stake.sum())),
                    float(stake.sum()),
                )
            )


class _Slate(NamedTuple):
    """Some orders as they stood before they were filled."""

    ledger: Ledger
    routing: Routing | None
    offers: Records
    settlements: Records
    start: int
    stop: int

    def stages(self) -> Iterator[Floats]:
        """The stakes under the first of `_LIMITS`, under the first two, and so on."""
        for count in range(1, len(_LIMITS) + 1):
            yield self._refilled(list(_LIMITS)[count:])[0].stake

    def cuts(
        self, stages: list[Floats], first: int, end: int, asked: float, final: float
    ) -> Iterator[tuple[str, float]]:
        for limit, stakes in zip(_LIMITS, stages, strict=False):
            # A later limit can cut a rival order, and so leave this one more than an earlier did.
            if (left := max(float(stakes[first:end].sum()), float(final))) < asked * _SAME:
                yield (self._shortfall(first) if limit == "accounts" else limit), left
                asked = left

    def _shortfall(self, order: int) -> str:
        """Why the last price that an order tried did not take the rest."""
        ledger, routing = self._refilled(list(_LIMITS))
        assert routing is not None
        return SHORTFALLS[int(routing.shortfalls["reason"][ledger.offer[order]])]

    def _refilled(self, lifted: list[str]) -> tuple[Ledger, Routing | None]:
        ledger, routing = deepcopy(self[:2])
        for limit in lifted:
            for name, value in _LIMITS[limit].items():
                ledger.terms[name] = value
        if "cash" in lifted:
            ledger.funds["at_stake"] = -np.inf
        fill(ledger, routing, self.offers, self.settlements, self.start, self.stop)
        return ledger, routing
