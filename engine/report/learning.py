"""Tables on how models learned: their repeats, their confusions and what they selected."""

from collections.abc import Iterator, Mapping

from overround.analysis import Figures
from overround.report.figure_table import FigureColumn, FigureTable, Row, written
from overround.report.figures import money, percent
from overround.report.words import column_name, selection_name, sport_of
from overround.sports import Sport

_MOST_SELECTED = 30
_MODEL_REPEATS = (
    FigureColumn("Repeats", "repeats", written(",")),
    FigureColumn("Accuracy", "accuracy", written(".2%")),
    FigureColumn("± s.d.", "accuracy_spread", written(".2%")),
    FigureColumn("Bias", "bias", written(".4f")),
    FigureColumn("Variance", "variance", written(".4f")),
    FigureColumn("Seconds", "seconds", written(".2f")),
)
_STRATEGY_REPEATS = (
    FigureColumn("Won", "hit_rate", written(".2%")),
    FigureColumn("Profit", "profit", money),
    FigureColumn("± s.d.", "profit_spread", written(",.1f")),
    FigureColumn("ROI", "roi", percent),
    FigureColumn("± s.d.", "roi_spread", written(".1%")),
)


def learning_tables(summary: Figures) -> Iterator[FigureTable]:
    """Nothing for a run that neither repeats a model nor selects features."""
    models, strategies = summary.get("models", {}), summary.get("strategies", {})
    if any(model["repeats"] > 1 for model in models.values()):
        yield FigureTable("Model", _MODEL_REPEATS, [Row(*each) for each in models.items()])
    if repeated := [Row(name, each) for name, each in strategies.items() if each["repeats"] > 1]:
        yield FigureTable("Strategy over repeats", _STRATEGY_REPEATS, repeated)
    for name, model in models.items():
        if model["picked"]:
            yield _confusion(name, model, sport_of(summary))
            yield _selected(name, model["picked"], sport_of(summary))


def _confusion(name: str, model: Figures, sport: Sport) -> FigureTable:
    selections = [selection_name(each, sport) for each in model["selections"]]
    scores = ("precision", "recall")
    columns = [FigureColumn(f"Was {each}", each, written(",.0f")) for each in selections]
    columns += [FigureColumn(score.capitalize(), score, written(".1%")) for score in scores]
    rows = [
        Row(selection, dict(zip([*selections, *scores], [*counts, *rates], strict=True)))
        for selection, counts, *rates in zip(
            selections, model["confusion"], *(model[score] for score in scores), strict=True
        )
    ]
    return FigureTable(f"{name} forecast", columns, rows)


def _selected(name: str, shares: Mapping[str, float], sport: Sport) -> FigureTable:
    ranked = sorted(shares, key=lambda feature: -shares[feature])
    rows = [
        Row(column_name(each, sport), {"share": shares[each]}) for each in ranked[:_MOST_SELECTED]
    ]
    rest = len(ranked) - _MOST_SELECTED
    note = f"summary.json has {rest:,} more." if rest > 0 else ""
    return FigureTable(
        f"{name} selected", [FigureColumn("Refits", "share", written(".0%"))], rows, note
    )
