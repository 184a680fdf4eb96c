"""A scenario's data, features and offers as polars frames, for a user's own analysis."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from overround.data import load as loading
from overround.data.gaps import refuse_undated_openings
from overround.data.tables import AWARDED_NAMES, MATCH_NAMES, Dataset
from overround.environment import Observer, make_environment
from overround.errors import require_known
from overround.features.contract import Category, Columns, Features, build_features
from overround.markets.catalogue import MARKETS
from overround.plugins.faults import errors_at
from overround.runs.plan import make_plan
from overround.runs.prepared import prepare_run
from overround.runs.tables import offer_frame
from overround.scenario.objects import as_written
from overround.scenario.scenario import ScenarioLike, load
from overround.scenario.settings import Settings, validate
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

_INTERNAL = (*AWARDED_NAMES, "extra_time_played", "early_at", "file", "line")


@dataclass(frozen=True, repr=False)
class Data:
    """A scenario's data, cleaned and joined as a run has it. Times are on the UK's clock.

    Attributes
    ----------
    matches
        A row for each match, in order of kick-off. It has `match`, its number; `league`, `season`,
        `date`, `time`, `home`, `away`, the goals and `neutral`; `result_at`, when the result became
        known; and then its statistics and joined columns.
    quotes
        A row for each price. It has the match; `known_at`; `timing`, which is "early", "closing" or
        "timed"; `bookmaker`, `market`, `selection` and `side`; the selection's own `line`; `odds`,
        which is null where a feed withdrew them; and `size`. A feed's books are judged when they
        are looked up, so it can hold prices that no decision would take.
    defects
        Every price or row that was left out, with its file, line and reason.
    notes
        What the reading warned of.

    Examples
    --------
    >>> import overround
    >>> def home_wins(data: overround.Data):
    ...     return (data.matches["home_goals"] > data.matches["away_goals"]).mean()
    """

    _dataset: Dataset
    notes: tuple[str, ...]

    @cached_property
    def matches(self) -> pl.DataFrame:
        """A row for each match, in order of kick-off, with its result and statistics."""
        matches = self._dataset.matches.drop(_INTERNAL)
        return matches if matches["goals_assumed"].any() else matches.drop("goals_assumed")

    @cached_property
    def quotes(self) -> pl.DataFrame:
        """A row for each price, in order of match and time. A null one withdraws the last."""
        quotes = self._dataset.quotes.sort("match", "known_at", maintain_order=True)
        mirrored = pl.any_horizontal(
            (pl.col("market") == name) & (pl.col("selection") == selection)
            for name, market in MARKETS.items()
            for selection, sign in zip(market.names, market.line_signs, strict=True)
            if sign < 0
        )
        line = pl.col("line").cast(pl.Float64)
        return quotes.select(
            "match",
            *self._dataset.matches[MATCH_NAMES][quotes["match"]],
            "known_at",
            pl.col("timing", "bookmaker", "market", "selection", "side").cast(pl.String),
            pl.when(pl.col("market").is_in([n for n, each in MARKETS.items() if each.has_line]))
            .then(pl.when(mirrored).then(0.0 - line).otherwise(line))
            .alias("line"),
            pl.col("odds", "size").fill_nan(None),
        )

    @property
    def defects(self) -> pl.DataFrame:
        """Every price or row that was left out, with its file, line and reason."""
        return self._dataset.defects

    def __repr__(self) -> str:
        counts = f"{self._dataset.matches.height:,} matches, {self._dataset.quotes.height:,} quotes"
        return "\n".join([f"Data({counts}, {self.defects.height:,} defects)", *self.notes])


class _Asked(Settings):
    features: Features


def load_data(
    scenario: ScenarioLike,
    *,
    data: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    cache: bool = True,
    observer: Observer | None = None,
) -> Data:
    """Read a scenario's matches and quotes, and return them as `Data`.

    Parameters
    ----------
    scenario
        As for `run`, but only its `[data]` table is needed.
    data, overrides, cache, observer
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> closing = overround.load_data("demo").quotes.filter(timing="closing")
    """
    settings, folder = load(scenario, overrides)
    source = loading.read_source(settings.data, folder)
    environment = make_environment(data, cache=cache, observer=observer)
    return Data(loading.load_data(source, environment, settings.seed), tuple(environment.notes))


def feature_table(
    scenario: ScenarioLike,
    features: Sequence[Any],
    *,
    data: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    cache: bool = True,
    observer: Observer | None = None,
) -> pl.DataFrame:
    """Make a frame with a row for each decision on every match, and the features as known then.

    Its first columns are `date`, `league`, `home`, `away` and `decided_at`. A name that comes twice
    gets `_2`.

    Parameters
    ----------
    features
        As a model takes them: names, tables of settings, objects or functions.
    scenario, data, overrides, cache, observer
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> table = overround.feature_table("demo", ["rest", {"kind": "elo", "k": 20}])
    """
    settings, folder = load(scenario, overrides)
    asked = validate(_Asked, {"features": as_written(features)}, "", folder).features
    source = loading.read_source(settings.data, folder)
    environment = make_environment(data, cache=cache, observer=observer)
    dataset = loading.load_data(source, environment, settings.seed)
    refuse_undated_openings(dataset, settings.betting.decisions)
    timeline = Timeline(
        dataset, loading.betting_on(source, settings.betting), threads=environment.threads
    )
    match, time, _ = timeline.decisions
    row = match
    if timeline.has_later_decisions:
        timeline, row = timeline.with_later_decisions(timeline.match, follows_prices=True)
    with errors_at("features"):
        columns = build_features(timeline, asked)
    keys = dataset.matches[MATCH_NAMES][match].with_columns(decided_at=as_datetimes(time))
    return keys.hstack(feature_columns(columns._replace(values=columns.values[row]), keys.columns))


def feature_columns(columns: Columns, taken: Sequence[str] = ()) -> list[pl.Series]:
    """Categories are text. A name that comes again, or is `taken`, gets a number, as in elo_2."""
    seen, found = Counter(taken), []
    for name, values in zip(columns.names, columns.values.T, strict=True):
        seen[name] += 1
        column = pl.Series(np.ascontiguousarray(values), nan_to_null=True)
        if isinstance(name, Category):
            column = pl.Series(name.levels, dtype=pl.String).gather(column.cast(pl.UInt32))
        found.append(column.alias(str(name) if seen[name] == 1 else f"{name}_{seen[name]}"))
    return found


def offer_table(
    scenario: ScenarioLike,
    model: str | None = None,
    *,
    data: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    cache: bool = True,
    observer: Observer | None = None,
) -> pl.DataFrame:
    """Make a frame with a row for each price that could be bet in the test period.

    It has the match, `decided_at` and the fields of an `Offer`. Then it has what came later:
    `closing_edge`, the goals, `outcome`, and `payoff`, which is the profit on a stake of 1 before
    commission.

    Parameters
    ----------
    model
        The scenario's model whose probabilities the offers carry, from its first repeat. By
        default, they are the market's.
    scenario, data, overrides, jobs, cache, observer
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> draws = overround.offer_table("demo").filter(selection="draw")
    """
    plan = make_plan(*load(scenario, overrides))
    wanted = [] if model is None else [model]
    require_known("model", wanted, plan.models)
    plan = replace(plan, strategies={}, lists_offers=True)
    plan = plan.with_only_models(wanted).without_repeats()
    environment = make_environment(data, jobs, cache, observer)
    prepared = prepare_run(plan, plan.read_data(environment), environment)
    table = prepared.offer_table
    if model is not None:
        with errors_at(f"models.{model}"):
            table = prepared.as_seen_by(model, table)
    return offer_frame(table)
