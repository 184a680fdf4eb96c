"""Sets the strategies and models of stored runs side by side, on the period that they share."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from overround.analysis import Figures
from overround.analysis.difference import roi_differences, rps_differences
from overround.analysis.doubts import at_best_prices, too_good
from overround.analysis.money import strategy_figures
from overround.analysis.verdict import judge
from overround.errors import InputError, listing, require_known
from overround.forecast.contract import Target
from overround.replay.replay import Replay
from overround.runs.output import Report, summary_of
from overround.runs.result import Result, open_run
from overround.runs.tables import bet_table
from overround.scenario.settings import as_list

if TYPE_CHECKING:
    from overround.report.pages.page import Page

Owner = tuple[Result, str]  # a run, and a name in it
MOST_COMPARED = 60  # strategies, and models
_TERMS = {
    "prices": "the prices bet at",
    "decide": "when they decide",
    "bookmaker": "their bookmakers",
    "reference": "their reference",
    "margin": "how the margin is removed",
    "commission": "commission",
    "slippage": "slippage",
}
_UNTESTED = (
    "An earlier release stored this run, and did not test it for leaks. Repeat it with "
    "`backtest run FOLDER`."
)


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """What `compare` returns. It prints as the command's tables.

    Attributes
    ----------
    summary
        Each strategy's figures, with the `differences` and `model_differences` of each pair.
    bets
        The bets on the dates that the runs share.

    Examples
    --------
    >>> import overround
    >>> def clear_gaps(comparison: overround.Comparison):
    ...     return [pair for pair in comparison.summary["differences"] if pair["p_value"] < 0.05]
    """

    bets: pl.DataFrame

    def _page(self) -> "Page":
        from overround.report.pages.run import comparison_page

        return comparison_page(self.summary, self.bets)


def compare(
    *runs: str | Path | Result,
    strategies: Sequence[str] = (),
    out: str | Path | None = None,
    csv: bool = False,
) -> Comparison:
    """Set runs side by side on the dates that they share, and return a `Comparison`.

    Parameters
    ----------
    runs
        Run folders or results. With several, each strategy is named `RUN/STRATEGY`.
    strategies
        Keep only these strategies, and no models.
    out, csv
        As for `run`.

    Examples
    --------
    >>> import overround
    >>> both = overround.compare(overround.run("demo"), strategies=["favourite", "value-goals"])
    """
    runs = tuple(run for each in runs for run in as_list(each))
    stored = [Path(run).resolve() for run in runs if not isinstance(run, Result)]
    if out is not None and Path(out).resolve() in stored:
        raise InputError(f"{out} is one of the runs being compared. Name another folder.")
    results = _open(runs)
    periods = [result.summary["data"] for result in results.values()]
    start, end = max(each["start"] for each in periods), min(each["end"] for each in periods)
    if start > end:
        spans = "; ".join(f"{each['start']} to {each['end']}" for each in periods)
        raise InputError(f"the runs share no period. They cover {spans}.")

    # Where the runs agree nothing is cut, as a log may have bets beyond the data's dates.
    period = (
        dt.date.fromisoformat(start) if any(p["start"] < start for p in periods) else dt.date.min,
        dt.date.fromisoformat(end) if any(p["end"] > end for p in periods) else dt.date.max,
    )
    owners = _choose(_owners(results, "strategies"), as_list(strategies))
    models = {} if strategies else _owners(results, "models")
    if not owners and len(models) < 2:
        raise InputError("the runs have no strategy, and fewer than two models, to compare.")
    if (count := max(len(owners), len(models))) > MOST_COMPARED:
        raise InputError(
            f"the runs have {count} strategies or models, and a comparison takes up to "
            f"{MOST_COMPARED}. Name fewer runs, or choose with --strategy."
        )
    forecasts = {label: _forecasts(*owner, *period) for label, owner in models.items()}
    replays = {label: _replays(*owner, *period) for label, owner in owners.items()}
    bets = {label: pl.concat(each.bets for each in found) for label, found in replays.items()}
    seed = next(iter(results.values())).scenario["seed"]
    figures = {label: strategy_figures(each, seed) for label, each in replays.items()}
    doubts = {label: _doubts(*owners[label], bets[label], figures[label]) for label in owners}
    judged = judge(figures, doubts)
    labelled = [each.with_columns(strategy=pl.lit(label)) for label, each in bets.items()]
    table = pl.concat([bet_table({}), *labelled], how="diagonal_relaxed")
    sports = {each.get("sport", "football") for each in periods}
    summary = {
        **summary_of("compare", "Comparison of " + ", ".join(results)),
        "data": {
            "sport": sports.pop() if len(sports) == 1 else "points",
            "start": start,
            "end": end,
            "leagues": sorted({league for each in periods for league in each["leagues"]}),
            "simulated": any(each["simulated"] for each in periods),
        },
        "models": {},
        "strategies": {
            label: {"model": result.summary["strategies"][name]["model"], **judged[label]}
            for label, (result, name) in owners.items()
        },
        "differences": roi_differences(bets, seed),
        "model_differences": rps_differences(forecasts, seed),
        "notes": [*_notes_on_terms(results), *_own_notes(results)],
    }
    comparison = Comparison(summary, table)
    if out is not None:
        comparison.save(out, csv)
    return comparison


def _doubts(result: Result, name: str, bets: pl.DataFrame, figures: Figures) -> list[str]:
    """The doubts of the whole run, and any that the shared period adds."""
    stored = result.summary["strategies"][name].get("doubts")
    if stored is None:
        stored = [*at_best_prices(bets), _UNTESTED]
    return list(dict.fromkeys([*stored, *too_good(figures)]))


def _notes_on_terms(results: Mapping[str, Result]) -> Iterator[str]:
    """What sets the runs apart, other than their models and strategies."""
    if len({tuple(each.summary["data"]["leagues"]) for each in results.values()}) > 1:
        yield "The runs are on different leagues."
    for key, what in _TERMS.items():
        values = {run: as_list(each.summary["betting"].get(key)) for run, each in results.items()}
        if len({repr(list(each)) for each in values.values()}) > 1:
            each = "; ".join(f"{run}: {listing(map(str, own))}" for run, own in values.items())
            yield f"The runs differ in {what} ({each}), so they are not like for like."


def _own_notes(results: Mapping[str, Result]) -> Iterator[str]:
    """The runs' own notes, each once, with the runs that made it."""
    makers: dict[str, list[str]] = {}
    for run, result in results.items():
        for note in result.summary["notes"]:
            makers.setdefault(note, []).append(run)
    for note, runs in makers.items():
        yield note if len(runs) == len(results) else f"{listing(runs)}: {note}"


def _open(runs: Sequence[str | Path | Result]) -> dict[str, Result]:
    if not runs:
        raise InputError("name at least one run to compare.")
    labels = [r.summary["name"] if isinstance(r, Result) else Path(r).resolve().name for r in runs]
    if len(set(labels)) < len(labels):
        labels = [f"{label} {number}" for number, label in enumerate(labels, 1)]
    return {label: open_run(run, "compare") for label, run in zip(labels, runs, strict=True)}


def _owners(results: Mapping[str, Result], part: str) -> dict[str, Owner]:
    return {
        f"{run}/{name}" if len(results) > 1 else name: (result, name)
        for run, result in results.items()
        for name in result.summary[part]
    }


def _choose(owners: dict[str, Owner], wanted: Sequence[str]) -> dict[str, Owner]:
    require_known("strategy", wanted, {*owners, *(name for _, name in owners.values())})
    return {
        label: each for label, each in owners.items() if not wanted or {label, each[1]} & {*wanted}
    }


def _forecasts(
    result: Result, name: str, start: dt.date, end: dt.date
) -> tuple[Target, pl.DataFrame]:
    rows = result.forecasts.filter(pl.col("date").is_between(start, end), model=name)
    return result.summary["models"][name]["market"], rows


def _replays(result: Result, name: str, start: dt.date, end: dt.date) -> list[Replay]:
    """Each repeat's bets in the period, from the bankroll that it had when the period began."""
    found, figures = [], result.summary["strategies"][name]
    for repeat in range(figures["repeats"]):
        own = result.bets.filter(strategy=name, repeat=repeat)
        earlier = float(own.filter(pl.col("date") < start)["profit"].sum())
        bets = own.filter(pl.col("date").is_between(start, end))
        found.append(Replay.of(bets, figures["bankroll"] + earlier))
    return found
