"""Walks a model forward through the test period.

Forecasts never depend on bets, so they are made once and shared by every strategy. No refit depends
on another, so they run in parallel.

A model that reads others runs after them. They also forecast the matches that it trains on, each
out of sample. That warm-up is a walk of its own, so it changes none of their scored forecasts.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from overround.arrays import Flags, Floats, Ints, Records
from overround.data.books import Books, first_of
from overround.environment import Environment, Note
from overround.errors import InputError
from overround.forecast.cache import KeptForecasts
from overround.forecast.contract import Base, Model
from overround.forecast.folds import Fold
from overround.forecast.refit import Fitted, Job, Refit, import_libraries, run_refits
from overround.forecast.targets import Question, question_of
from overround.forecast.tuning_table import tuning_note
from overround.forecast.work import Work, plan_work
from overround.markets.catalogue import BY_RESULT, MARKETS
from overround.markets.distribution import ScoreDistribution, outcome_distribution
from overround.markets.grid import grid_distribution
from overround.markets.points import point_distribution
from overround.markets.scores import GOALS, classes_of
from overround.plugins.faults import errors_at
from overround.scenario.scenario import Scenario
from overround.timeline.timeline import Timeline
from overround.workers import Threads

_BATCHES = 48  # enough to share the work evenly and to show progress
_SIDE = "side "  # before a market's name, among the arrays that are stored
_MOST_VALUES = 500_000_000


@dataclass(frozen=True)
class Forecasts:
    """One model's forecasts, by repeat and row of the timeline. NaN where it made none."""

    question: Question
    probabilities: Floats
    grids: Floats | None  # only kept where the scenario's markets need them
    importance: Mapping[str, float]  # the mean over refits
    picked: Mapping[str, float]  # the share of refits whose selection kept each feature
    refits: int
    seconds: float  # of fitting and forecasting, for one repeat
    chosen: tuple[tuple[int, int, str], ...] = ()  # each tuned refit's repeat, cut-off and settings
    rates: Floats | None = None  # a goal model's two means and its rho
    # By market, the probabilities that it states at particular lines. A book's `moment` is the row.
    books: Mapping[str, Books] = field(default_factory=dict)
    # By each market that is not on goals alone, the chances of its classes of score.
    side: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def made(self) -> Flags:
        return np.asarray(~np.isnan(self.probabilities[:, :, 0]).any(axis=0))

    @property
    def made_any(self) -> Flags:
        """Whether it has a forecast on any market, and not only on its `question`."""
        made = self.made
        for books in self.books.values():
            made[books.moment] = True
        return made

    def prices_any(self, markets: Iterable[str]) -> bool:
        return any(name in self.books or self.distribution(name, 0) for name in markets)

    def followed_by(self, later: "Forecasts") -> "Forecasts":
        """With the further rows of a longer timeline. It takes over the arrays of `later`."""
        count, arrays = self.probabilities.shape[1], {}
        for name in ("probabilities", "grids", "rates"):
            first, both = getattr(self, name), getattr(later, name)
            if first is not None:
                if both is None:
                    both = np.full((*later.probabilities.shape[:2], *first.shape[2:]), np.nan)
                both[:, :count] = first
            arrays[name] = both
        books = {name: first_of([each, later.books[name]]) for name, each in self.books.items()}
        side = dict(later.side)
        for name, own in self.side.items():
            shape = (*later.probabilities.shape[:2], own.shape[2])
            side.setdefault(name, np.full(shape, np.nan))[:, :count] = own
        return replace(self, **arrays, books=books, side=side)

    def distribution(self, market: str, repeat: int) -> tuple[ScoreDistribution, float] | None:
        """What prices a market where `books` do not, and the one line at which it does, or NaN."""
        asked, line = self.question
        if market == asked or (asked == "1x2" and market in BY_RESULT):
            return outcome_distribution(asked, self.probabilities[repeat], line), line
        if self.grids is not None and MARKETS[market].statistics == ("goals",):
            return grid_distribution(self.grids[repeat]), np.nan
        if market in self.side and asked == "moneyline" and MARKETS[market].on_goals:
            return point_distribution(MARKETS[market], self.side[market][repeat]), np.nan
        if market in self.side:
            scores = classes_of(MARKETS[market]).scores
            return ScoreDistribution(scores, self.side[market][repeat]), np.nan
        return None


def forecast_all(
    timeline: Timeline,
    models: Mapping[str, Model],
    rows: Ints,
    scenario: Scenario,
    environment: Environment,
    work: Mapping[str, Work] | None = None,
) -> dict[str, Forecasts]:
    """Every model's inputs are built first, so that a mistake in the last shows at once.

    `work` is what `plan_work` gave, if it has been called already.
    """
    if work is None:
        work = plan_work(timeline, models, rows, scenario, environment)
    read = {base for each in work.values() for base in each.job.model.bases}
    found: dict[str, Forecasts] = {}
    bases: dict[str, Base] = {}
    for name, (job, test, warm_up) in work.items():
        own = {base: bases[base] for base in job.model.bases}
        job = job._replace(inputs=replace(job.inputs, bases=own))
        repeats = max([1, *(len(base.probabilities) for base in own.values())])
        repeats = scenario.repeats if job.model.is_random else repeats
        seeds = [zlib.crc32(f"{scenario.seed} {each}".encode()) >> 1 for each in range(repeats)]
        with errors_at(f"models.{name}"):
            books = job.model.build_books(timeline, environment.note)
            books = {key: each.only(np.isin(each.moment, rows)) for key, each in books.items()}
            made = _walk(timeline, name, job, test, seeds, environment)
            found[name] = replace(made, books=books)
            chances = made.probabilities
            if warm_up:
                job = job._replace(keep_grids=False)
                earlier = _walk(timeline, name, job, warm_up, seeds, environment)
                chances = np.fmax(chances, earlier.probabilities)
        if name in read:
            bases[name] = Base(chances, made.grids)
        if made.chosen:
            environment.note(tuning_note(name, made.chosen))
        if not timeline.has_later_decisions:
            check_coverage(name, found[name].made_any[rows], environment.note)
    return {name: found[name] for name in models}


def check_coverage(name: str, made: Flags, note: Note) -> None:
    """`made` says, for each match of the test period, whether any decision had a forecast."""
    if not made.any():
        raise InputError(f"models.{name}: it forecast none of the matches in the test period.")
    if missing := np.count_nonzero(~made):
        note(f"{name} has no forecast for {missing:,} of {len(made):,} matches.")


def _walk(
    timeline: Timeline,
    name: str,
    job: Job,
    folds: Sequence[Fold],
    seeds: Sequence[int],
    environment: Environment,
) -> Forecasts:
    refits = [Refit(fold, repeat, seed) for repeat, seed in enumerate(seeds) for fold in folds]
    rows = np.concatenate([fold.test for fold in folds])
    if (
        len(seeds) > 1
        and len(seeds) * len(timeline) * (GOALS**2 if job.keep_grids else 3) > _MOST_VALUES
    ):
        raise InputError(
            f"{len(seeds):,} repeats of {len(timeline):,} matches would not fit in memory: the "
            f"limit is {_MOST_VALUES:,} probabilities. Lower `repeats`."
        )

    def by_match(values: Floats) -> Floats:
        spread = np.full((len(seeds), len(timeline), *values.shape[1:]), np.nan)
        spread[:, rows] = values.reshape(len(seeds), len(rows), *values.shape[1:])
        return spread

    cached = environment.reuse and job.model.learns
    kept = KeptForecasts(environment.cache, job, refits) if cached else None
    stored = kept.read() if kept else None
    if stored is None:
        import_libraries(job.model)
        fitted = _fit(name, job, refits, environment)
        if any(each.drew_shared for each in fitted):
            fitted = _fit(name, job._replace(seeds_shared=True), refits, environment)
        stored = _gather(fitted)
        _check(by_match(stored["probabilities"]), timeline)
        if kept:
            kept.write(stored)
    chosen = zip(refits, stored["chosen"].tolist(), strict=True)
    return Forecasts(
        question=question_of(job.model.target, timeline.sport),
        probabilities=by_match(stored["probabilities"]),
        grids=by_match(stored["grids"]) if "grids" in stored else None,
        importance=dict(stored["importance"].tolist()),
        picked=dict(stored["picked"].tolist()),
        refits=len(folds) if job.model.learns else 0,
        seconds=float(stored["seconds"]) / len(seeds),
        chosen=tuple((refit.repeat, refit.fold.cutoff, text) for refit, text in chosen if text),
        rates=by_match(stored["rates"]) if "rates" in stored else None,
        side={
            n: by_match(stored[_SIDE + n]) for n in job.inputs.side_markets if _SIDE + n in stored
        },
    )


def _fit(name: str, job: Job, refits: Sequence[Refit], environment: Environment) -> list[Fitted]:
    size = -(-len(refits) // _BATCHES)
    batches = [refits[first : first + size] for first in range(0, len(refits), size)]
    fitted: list[Fitted] = []
    workers, largest = environment.workers, max(len(each.fold.train) for each in refits)
    if not job.model.gains_from_threads(largest, len(job.inputs.features.names)):
        workers = Threads(1) if isinstance(workers, Threads) else workers
    for batch in workers.map(run_refits, job, batches):
        fitted += batch
        environment.observer.progress(f"Fitting {name}", len(fitted), len(refits))
    return fitted


def _gather(fitted: Sequence[Fitted]) -> dict[str, np.ndarray]:
    """The refits' forecasts end to end, and the rest of what they gave, as arrays to store."""
    importance: defaultdict[str, float] = defaultdict(float)
    for each in fitted:
        for feature, weight in each.importance.items():
            importance[feature] += weight
    picked = Counter(feature for each in fitted for feature in each.picked)
    arrays = {
        "probabilities": np.concatenate([each.probabilities for each in fitted]),
        "importance": _shares(importance, len(fitted)),
        "picked": _shares(picked, len(fitted)),
        "chosen": np.array([each.chosen for each in fitted], dtype=str),
        "seconds": np.array(sum(each.seconds for each in fitted)),
    }
    for name, shape in (("grids", (GOALS, GOALS)), ("rates", (3,))):
        if any(getattr(each, name) is not None for each in fitted):
            arrays[name] = np.concatenate(
                [_or_blank(each, getattr(each, name), shape) for each in fitted]
            )
    shapes = {name: own.shape[1:] for each in fitted for name, own in each.side.items()}
    for name, width in shapes.items():
        parts = [_or_blank(each, each.side.get(name), width) for each in fitted]
        arrays[_SIDE + name] = np.concatenate(parts)
    return arrays


def _or_blank(fitted: Fitted, values: Floats | None, shape: tuple[int, ...]) -> Floats:
    return np.full((len(fitted.probabilities), *shape), np.nan) if values is None else values


def _shares(totals: Mapping[str, float], refits: int) -> Records:
    columns = np.array(list(totals), dtype=str), np.array(list(totals.values())) / refits
    return np.asarray(np.rec.fromarrays(columns))


def _check(probabilities: Floats, timeline: Timeline) -> None:
    chances = np.moveaxis(probabilities, 2, 0).copy()  # numpy is slow over a short last axis
    declined = np.isnan(chances).all(axis=0)
    sound = (chances >= 0).all(axis=0) & (abs(chances.sum(axis=0) - 1) < 1e-6)
    if len(wrong := np.argwhere(~sound & ~declined)):
        repeat, match = wrong[0].tolist()
        given = probabilities[repeat, match].round(6).tolist()
        raise InputError(
            f"for {timeline.describe(match)} it gave {given}, but probabilities must sum to 1."
        )
