"""Tables on how models learned: their repeats, their confusions and what they selected."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from overround.report.figures import money, number, percent

_MOST_PICKS = 30


class Sheet(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


def learning_sheets(summary: Mapping[str, Any]) -> Iterator[Sheet]:
    """Nothing for a run that neither repeats a model nor selects features."""
    models = summary["models"]
    if any(model["repeats"] > 1 for model in models.values()):
        yield _model_repeats(models)
    repeated = {name: each for name, each in summary["strategies"].items() if "roi_spread" in each}
    if any(each["roi_spread"] is not None for each in repeated.values()):
        yield _strategy_repeats(repeated)
    for name, model in models.items():
        if model["picked"]:
            yield _confusion(name, model)
            yield _picks(name, model["picked"])


def _model_repeats(models: Mapping[str, Any]) -> Sheet:
    rows = [
        (
            name,
            f"{model['repeats']:,}",
            number(model["accuracy"], ".2%"),
            number(model["accuracy_spread"], ".2%"),
            number(model["bias"], ".4f"),
            number(model["variance"], ".4f"),
            number(model["seconds"], ".2f"),
        )
        for name, model in models.items()
    ]
    return Sheet("Model", ("Repeats", "Accuracy", "± s.d.", "Bias", "Variance", "Seconds"), rows)


def _strategy_repeats(strategies: Mapping[str, Any]) -> Sheet:
    rows = [
        (
            name,
            number(each["hit_rate"], ".2%"),
            money(each["profit"]),
            number(each["profit_spread"], ",.1f"),
            percent(each["roi"]),
            number(each["roi_spread"], ".1%"),
        )
        for name, each in strategies.items()
    ]
    return Sheet("Strategy over repeats", ("Won", "Profit", "± s.d.", "ROI", "± s.d."), rows)


def _confusion(name: str, model: Mapping[str, Any]) -> Sheet:
    rows = [
        (
            selection,
            *(f"{count:,.0f}" for count in model["confusion"][place]),
            number(model["precision"][place], ".1%"),
            number(model["recall"][place], ".1%"),
        )
        for place, selection in enumerate(model["selections"])
    ]
    came = (f"Was {selection}" for selection in model["selections"])
    return Sheet(f"{name} forecast", (*came, "Precision", "Recall"), rows)


def _picks(name: str, picked: Mapping[str, float]) -> Sheet:
    ranked = sorted(picked.items(), key=lambda pick: -pick[1])
    rows = [(feature, f"{share:.0%}") for feature, share in ranked[:_MOST_PICKS]]
    if len(ranked) > _MOST_PICKS:
        rows.append((f"and {len(ranked) - _MOST_PICKS:,} more, in summary.json", ""))
    return Sheet(f"{name} selected", ("Refits",), rows)
