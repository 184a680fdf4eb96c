"""Tables of the differences between each pair of strategies, or of models."""

from collections.abc import Iterator

from overround.analysis.verdict import LEVEL
from overround.report.figures import interval, p_value, percent
from overround.report.sheets import Figures, FigureTable, Row, SheetColumn, written

_MOST_PRINTED = 28  # the pairs of eight
_BEYOND, _ALONE, _LUCK = "beyond luck", "only alone", "could be luck"
_JUDGED = (
    SheetColumn("Corrected\np-value", "p_value", p_value),
    SheetColumn("Reading", "reading", str),
)
_STRATEGIES = (
    SheetColumn("ROI difference", "roi_difference", percent),
    SheetColumn("95% interval", "interval", interval),
    *_JUDGED,
)
_MODELS = (
    SheetColumn("Matches", "matches", written(",")),
    SheetColumn("RPS", "rps", written(".4f")),
    SheetColumn("Lead", "rps_lead", written("+.4f")),
    SheetColumn("95% interval", "interval", lambda bounds: interval(bounds, "+.4f")),
    *_JUDGED,
)


def pair_sheets(summary: Figures, brief: bool = False) -> Iterator[FigureTable]:
    """The clearest pairs come first. `brief` leaves out some of those whose interval spans 0."""
    for key, title, columns in (
        ("differences", "Strategies", _STRATEGIES),
        ("model_differences", "Models", _MODELS),
    ):
        rows = [
            Row("{first} over {second}".format(**pair), {**pair, "reading": _reading(pair)})
            for pair in sorted(summary.get(key, ()), key=_clearness)
        ]
        note = "An interval that spans 0 could be luck."
        if len(rows) > 1:
            note += (
                f" Each interval is for its pair alone, while the p-values allow for all "
                f'{len(rows):,} pairs. So "{_ALONE}" marks an interval that excludes 0, as about '
                "1 in 20 would by luck."
            )
        shown = max(_MOST_PRINTED, sum(row.figures["reading"] != _LUCK for row in rows))
        if brief and len(rows) > shown:
            note += f" The other {len(rows) - shown:,} could be luck, and report.html has them."
            rows = rows[:shown]
        if rows:
            yield FigureTable(title, columns, rows, note, pairs=key)


def _reading(pair: Figures) -> str:
    if pair["p_value"] <= LEVEL:
        return _BEYOND
    low, high = pair["interval"] or (0, 0)
    return _ALONE if low > 0 or high < 0 else _LUCK


def _clearness(pair: Figures) -> tuple[bool, float]:
    return _reading(pair) == _LUCK, pair["p_value"]
