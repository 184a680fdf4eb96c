"""Tables on how models learned: their repeats, their confusions and what they selected."""

from collections.abc import Iterator, Mapping

from overround.analysis import Figures
from overround.report.figure_table import FigureColumn, FigureTable, Row
from overround.report.figures import money, percent
from overround.report.words import column_name, selection_name, sport_of
from overround.sports import Sport

_MOST_SELECTED = 30
_MODEL_REPEATS = (
    FigureColumn("Repeats", "repeats", ","),
    FigureColumn("Accuracy", "accuracy", ".2%"),
    FigureColumn("± s.d.", "accuracy_spread", ".2%"),
    FigureColumn("Bias", "bias", ".4f"),
    FigureColumn("Variance", "variance", ".4f"),
    FigureColumn("Seconds", "seconds", ".2f"),
)
_STRATEGY_REPEATS = (
    FigureColumn("Won", "hit_rate", ".2%"),
    FigureColumn("Profit", "profit", money),
    FigureColumn("± s.d.", "profit_spread", ",.1f"),
    FigureColumn("ROI", "roi", percent),
    FigureColumn("± s.d.", "roi_spread", ".1%"),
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
    columns = [FigureColumn(f"Was {each}", each, ",.0f") for each in selections]
    columns += [FigureColumn(key.capitalize(), key, ".1%") for key in ("precision", "recall")]
    rows = []
    for place, selection in enumerate(selections):
        counts = dict(zip(selections, model["confusion"][place], strict=True))
        rates = {"precision": model["precision"][place], "recall": model["recall"][place]}
        rows.append(Row(selection, counts | rates))
    return FigureTable(f"{name} forecast", columns, rows)


def _selected(name: str, shares: Mapping[str, float], sport: Sport) -> FigureTable:
    ranked = sorted(shares, key=lambda feature: -shares[feature])
    rows = [
        Row(column_name(each, sport), {"share": shares[each]}) for each in ranked[:_MOST_SELECTED]
    ]
    rest = len(ranked) - _MOST_SELECTED
    note = f"summary.json has {rest:,} more." if rest > 0 else ""
    return FigureTable(f"{name} selected", [FigureColumn("Refits", "share", ".0%")], rows, note)
