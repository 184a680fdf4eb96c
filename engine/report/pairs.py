"""Tables of the differences between each pair of strategies, or of models."""

from collections.abc import Iterator

from overround.analysis import Figures
from overround.analysis.verdict import LEVEL
from overround.report.figure_table import FigureColumn, FigureTable, Row
from overround.report.figures import p_value, percent

_MOST_PRINTED = 28  # the pairs of eight
_BEYOND, _ALONE, _LUCK = "beyond luck", "only alone", "could be luck"
_JUDGED = (
    FigureColumn("Corrected\np-value", "p_value", p_value),
    FigureColumn("Reading", "reading", str),
)
_STRATEGIES = (
    FigureColumn("ROI difference", "roi_difference", percent),
    FigureColumn("95% interval", "interval", "+.1%"),
    *_JUDGED,
)
_MODELS = (
    FigureColumn("Matches", "matches", ","),
    FigureColumn("RPS", "rps", ".4f"),
    FigureColumn("Lead", "rps_lead", "+.4f"),
    FigureColumn("95% interval", "interval", "+.4f"),
    *_JUDGED,
)


def pair_tables(summary: Figures, brief: bool = False) -> Iterator[FigureTable]:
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
