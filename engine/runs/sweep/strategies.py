"""Tries a strategy's variants in chunks, each of which is kept until the sweep is over."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from overround.analysis.search import ChunkSummary, SearchJudge, Totals
from overround.angles.masks import Masks
from overround.arrays import Floats, Ints, Records
from overround.errors import InputError
from overround.forecast.cache import read_cached, write_cached
from overround.plugins.faults import errors_at
from overround.plugins.fingerprint import code_digest
from overround.replay.offer_table import OfferTable, facts_of
from overround.replay.orders import check_offers
from overround.replay.strategy import Strategy
from overround.replay.variants import (
    CLOSE,
    WEEK,
    WHOLE,
    Tally,
    add_variants,
    distinct_variants,
    is_quick,
    tally_terms,
)
from overround.runs.sweep.follow import follow_leaders
from overround.runs.sweep.grid import Group
from overround.runs.sweep.trials import Followed, Trials

_CHUNK, _PYTHON_CHUNK = 1024, 16
_FEW = 16  # variants that are quicker to try again than to look up
_OFFERS_IN_CHUNK = 10**8  # about a quarter of a second


class _Shared(NamedTuple):
    repeats: Sequence[Sequence[OfferTable]]
    strategy: Strategy
    terms: Records
    due_times: Ints
    due_week: Ints
    judge: SearchJudge
    choose: str
    masks: Sequence[Masks]  # by repeat, if a `where` is swept in compiled code
    split: bool  # whether a bet may have several fills


class _Chunk(NamedTuple):
    first: int
    size: int
    numbers: Mapping[str, Floats]


@dataclass(frozen=True)
class StrategyTrials(Trials):
    subject = "strategy"
    measures = ("profit", "roi", "clv")
    figures = ("bets", "staked", "profit", "roi", "clv", "final_bankroll", "max_drawdown")

    _kept: list[Path] = field(default_factory=list)

    def run(self, group: Group) -> Iterator[ChunkSummary]:
        name, plan, prepared = self.prepared_variant(group.first)
        offer_table, strategy = prepared.offer_table, plan.strategies[name]
        environment = self.shared_runs.environment
        with errors_at(f"strategies.{name}"):
            repeats = list(prepared.tables(strategy))
            for table, part in zip(repeats[0], strategy.parts, strict=True):
                check_offers(table, part)
            due_times = offer_table.settlement_times
            due_week = self.periods.column(due_times)
            quick, again = is_quick(offer_table, strategy), offer_table.betting.decides_again
            terms = tally_terms(offer_table, due_week, quick and again)
            if self.choose == "clv" and np.isnan(terms["closing_edge"]).all():
                raise InputError('sweep.choose = "clv" needs closing prices, and there are none.')
            split = again or not quick
            where = strategy.where if quick else None
            masks = [Masks(where, facts_of(each[0])) for each in repeats] if where else []
            shared = _Shared(
                repeats, strategy, terms, due_times, due_week, self.judge, self.choose, masks, split
            )

            most = _CHUNK if quick else _PYTHON_CHUNK
            if not quick:
                environment.note(
                    f"Each of {name}'s variants is set up in Python, which takes longer."
                )
            size = int(np.clip(_OFFERS_IN_CHUNK // (len(terms) * len(repeats)), 1, most))
            chunks = list(_chunks(group, size))
            paths = {}
            if (group.size > _FEW or not quick) and (stem := self._stem(shared, group)):
                paths = {chunk.first: Path(f"{stem}-{chunk.first}.npz") for chunk in chunks}
            self._kept.extend(paths.values())
            kept = {first: read_cached(path) for first, path in paths.items()}
            if count := sum(chunk.size for chunk in chunks if kept.get(chunk.first)):
                environment.observer.say(f"Resuming: {count:,} variants are already done.")
            missing = [chunk for chunk in chunks if not kept.get(chunk.first)]
            fresh = environment.workers.map(_try_chunk, shared, missing)
            for chunk in chunks:
                if not (summary := kept.get(chunk.first)):
                    summary = next(fresh)
                    if paths:
                        write_cached(paths[chunk.first], summary)
                yield summary

    def follow(self, best: int, leaders: Sequence[int | None]) -> Followed:
        return follow_leaders(self, best, leaders)

    def finish(self) -> None:
        for path in self._kept:
            with suppress(OSError):
                path.unlink()

    def _stem(self, shared: _Shared, group: Group) -> Path | None:
        """Where to keep the chunks. It is named by all that they depend on, so none goes stale."""
        strategy, judge, environment = shared.strategy, shared.judge, self.shared_runs.environment
        if not environment.reuse:
            return None
        held: list[object] = []
        for part in strategy.parts:
            held += [part.rule.function, part.rule_settings]
            held += [part.staking.function, part.staking_settings]
        if not (code := code_digest(held)):
            return None
        market = shared.repeats[0][0]
        settings = (
            strategy.resolved,
            [(each.resolved, each.weight) for each in strategy.members],
            market.betting,
            shared.choose,
            judge.min_count,
        )
        digest = hashlib.sha256(repr((code, settings, group.first, list(group.varied))).encode())
        offers = (each.offers for tables in shared.repeats for each in tables)
        tables = (*offers, market.settlements, market.accounts, shared.terms)
        columns = [table[name] for table in tables for name in table.dtype.names or ()]
        facts = (each.facts for tables in shared.repeats for each in tables if each.facts.width)
        columns += [each.hash_rows().to_numpy() for each in facts]
        calendar = (shared.due_week, judge.known, judge.block_edges, judge.weights)
        depth = map(np.asarray, market.depth or ())
        for array in (*columns, *depth, *calendar, *group.varied.values()):
            digest.update(array.tobytes())
        return environment.cache / "sweeps" / digest.hexdigest()[:32]


def _chunks(group: Group, size: int) -> Iterator[_Chunk]:
    prefix = f"{group.subject.table}."
    for row in range(0, group.size, size):
        numbers = {k.removeprefix(prefix): v[row : row + size] for k, v in group.varied.items()}
        yield _Chunk(group.first + row, min(size, group.size - row), numbers)


def _try_chunk(shared: _Shared, chunk: _Chunk) -> ChunkSummary:
    numbers, size, twin = chunk.numbers, chunk.size, None
    if shared.masks:
        distinct, twin = distinct_variants(numbers, shared.masks, size)
        numbers, size = {key: each[distinct] for key, each in numbers.items()}, len(distinct)
    # The first week stays empty, so that running totals start from 0.
    weeks = np.zeros((size, shared.judge.block_edges[-1] + 1), WEEK)
    whole, repeats = np.zeros(size, WHOLE), len(shared.repeats)
    closes = np.zeros((size, weeks.shape[1] if shared.choose == "clv" else 0), CLOSE)
    refills = np.zeros((size, weeks.shape[1] - 1 if shared.split else 0))
    held = np.zeros(len(shared.terms) if shared.split else 0)
    sums = weeks[:, 1:], whole, closes[:, 1:], refills
    tally = Tally(shared.terms, shared.due_times, shared.due_week, *sums, held)
    for tables, masks in zip_longest(shared.repeats, shared.masks):
        add_variants(tables, shared.strategy, numbers, tally, masks)
    if twin is not None:
        weeks, whole, closes, refills = (
            each.take(twin, axis=0) for each in (weeks, whole, closes, refills)
        )
    bets, staked, profit = (weeks[name].cumsum(axis=1) / repeats for name in WEEK.names or ())
    closed, closing = (closes[name].cumsum(axis=1) for name in CLOSE.names or ())
    merits = {"profit": (profit, None), "roi": (profit, staked), "clv": (closing, closed)}
    top, bottom = merits[shared.choose]
    counted = bets
    if shared.split:
        counted = bets - np.pad(refills, ((0, 0), (1, 0))).cumsum(axis=1) / repeats
    with np.errstate(invalid="ignore"):
        step = whole["payout"] / repeats / counted[:, -1]
        ratios = profit[:, -1] / staked[:, -1], whole["closing"] / whole["closed"]
    totals = Totals(counted, top, bottom, profit, whole["variance"] / repeats, step)
    ends = whole["bankroll"] / repeats, whole["drawdown"] / repeats
    figures = np.stack([bets[:, -1], staked[:, -1], profit[:, -1], *ratios, *ends], axis=1)
    return shared.judge.summarise(totals, chunk.first) | {"figures": figures}
