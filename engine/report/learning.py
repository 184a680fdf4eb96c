"""Tables on how models learned: their repeats, their confusions and what they selected."""

from collections.abc import Iterator, Mapping

from overround.report.figures import money, percent
from overround.report.sheets import Figures, FigureTable, Row, SheetColumn, written
from overround.report.words import column_name, selection_name, sport_of
from overround.sports import Sport

_MOST_SELECTED = 30
_MODEL_REPEATS = (
    SheetColumn("Repeats", "repeats", written(",")),
    SheetColumn("Accuracy", "accuracy", written(".2%")),
    SheetColumn("± s.d.", "accuracy_spread", written(".2%")),
    SheetColumn("Bias", "bias", written(".4f")),
    SheetColumn("Variance", "variance", written(".4f")),
    SheetColumn("Seconds", "seconds", written(".2f")),
)
_STRATEGY_REPEATS = (
    SheetColumn("Won", "hit_rate", written(".2%")),
    SheetColumn("Profit", "profit", money),
    SheetColumn("± s.d.", "profit_spread", written(",.1f")),
    SheetColumn("ROI", "roi", percent),
    SheetColumn("± s.d.", "roi_spread", written(".1%")),
)


def learning_sheets(summary: Figures) -> Iterator[FigureTable]:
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
    columns = [SheetColumn(f"Was {each}", each, written(",.0f")) for each in selections]
    columns += [SheetColumn(score.capitalize(), score, written(".1%")) for score in scores]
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
        f"{name} selected", [SheetColumn("Refits", "share", written(".0%"))], rows, note
    )
