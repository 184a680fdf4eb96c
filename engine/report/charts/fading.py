"""Whether an edge is fading: CLV and ROI in equal stretches of the weeks that had bets."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from overround.analysis import Figures
from overround.arrays import Floats
from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, View
from overround.report.summary_tables import series_places

_MOST_STRETCHES = 8
_FEWEST_WEEKS = 10  # in a stretch
_MONDAY = 4  # the first, in days since 1970 began
_READINGS = {
    "CLV": "CLV in equal stretches of weeks, with 95% whiskers. A market that catches up shows "
    "here first.",
    "ROI": "The same for ROI, which holds so much luck that only a great change shows.",
}


def fading_charts(strategies: Figures, bets: pl.DataFrame) -> Iterator[Chart]:
    """`bets` come from `amounts_of`."""
    weeks = (
        bets.group_by("strategy", week=(pl.col("day") - _MONDAY) // 7)
        .agg(
            pl.sum("staked", "realised", "by_close", "variance"),
            closed=(pl.col("staked") * pl.col("closing_edge").is_not_null()).sum(),
            certain=pl.lit(0.0),
        )
        .sort("week")
    )
    own, places = weeks.partition_by("strategy", as_dict=True), series_places(strategies)
    columns = {"CLV": ("by_close", "closed", "certain"), "ROI": ("realised", "staked", "variance")}
    for title, keys in columns.items():
        views = []
        for name in strategies:
            if (name,) not in own:
                continue
            rows = own[name,][("week", *keys)].to_numpy()
            rows = rows[rows[:, 2] > 0]
            if len(rows) >= 2 * _FEWEST_WEEKS:
                views.append(_view(name, title, c.colour(places[name]), rows))
        yield Chart(
            f"{title.lower()}_trend",
            f"Is {title} fading?",
            _READINGS[title],
            views,
            c.over_time(c.axis(spec="~%", hover="+.1%", rangemode="tozero"))
            | {"showlegend": False, "height": 220, "hovermode": "closest"},
        )


def _rate(weeks: Floats) -> tuple[float, float]:
    """A return and its standard error. That is never below what the odds imply."""
    _, gain, stake, variance = weeks.T
    rate = gain.sum() / stake.sum()
    seen = ((gain - rate * stake) ** 2).sum() * len(weeks) / (len(weeks) - 1)
    return rate, np.sqrt(max(seen, variance.sum())) / stake.sum()


def _view(name: str, title: str, colour: str, weeks: Floats) -> View:
    stretches = np.array_split(weeks, min(_MOST_STRETCHES, len(weeks) // _FEWEST_WEEKS))
    rate, error = np.transpose([_rate(each) for each in stretches])
    days = np.array([each[[0, len(each) // 2, -1], 0] for each in stretches]) * 7 + _MONDAY
    first, middle, last = np.add(days, (0, 3, 6)).astype(int).astype("M8[D]").astype(str).T.tolist()
    trace = c.line(title, colour, x=middle, y=c.numbers(rate), mode="lines+markers")
    trace["error_y"] = c.whiskers(c.Z95 * error, colour)
    trace["text"] = [f"{start} to {end}" for start, end in zip(first, last, strict=True)]
    trace["hovertemplate"] = "%{y}, %{text}<extra></extra>"
    (early, early_error), (late, late_error) = map(_rate, np.array_split(weeks, 2))
    finding = "Luck could explain the change."
    if abs(late - early) > max(c.Z95 * np.hypot(early_error, late_error), 1e-4):
        finding = f"It {'fell' if late < early else 'rose'} by more than luck explains."
    note = f"{early:+.1%} in the first half of the weeks, {late:+.1%} in the second. {finding}"
    return View({"strategy": name}, [trace], note=note)
