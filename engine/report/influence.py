"""How much each of a sweep's settings matters."""

import math

import polars as pl

from overround.analysis import Figures
from overround.report.charts.sweep import SweptSetting, results_of, settings_of
from overround.report.figure_table import FigureColumn, FigureTable, Row
from overround.report.figures import MEASURES


def influence_table(summary: Figures, variants: pl.DataFrame) -> FigureTable:
    """The settings in order of the share of the variants' differences that each explains."""
    title, spec, sign = MEASURES[summary["choose"]]
    result = results_of(variants, [summary["choose"]]).to_series()
    settings = settings_of(summary, variants)
    is_sample = variants.height < math.prod(len(each.labels) for each in settings) / 2
    rows = [
        Row(each.name, figures)
        for each in settings
        if (figures := _influence(each, result, sign, is_sample))
    ]
    columns = (
        FigureColumn("Explains", "share", ".0%"),
        FigureColumn("Best on average", "best", str),
        FigureColumn("Its mean", "best_mean", spec),
        FigureColumn("Worst on average", "worst", str),
        FigureColumn("Its mean", "worst_mean", spec),
    )
    note = (
        f"The share of the variance in {title if title.isupper() else title.lower()} that each "
        "setting explains alone, over the values tried. A value that is best on average is "
        "hindsight, and need not be the winner's."
    )
    if untested := result.null_count():
        note += f" Variants with too few results to be chosen are left out ({untested:,})."
    return FigureTable("Setting", columns, sorted(rows, key=lambda r: -r.figures["share"]), note)


def _influence(setting: SweptSetting, result: pl.Series, sign: int, is_sample: bool) -> Figures:
    known = pl.DataFrame({"place": setting.place, "result": result}).drop_nulls()
    means = known.group_by("place").agg(pl.len(), pl.mean("result"))
    if means.height < 2:
        return {}
    values, every = known["result"].to_numpy(), result.drop_nulls().to_numpy()
    between = float((means["len"] * (means["result"] - values.mean()) ** 2).sum())
    if is_sample and len(values) > means.height:  # groups of a sample differ by chance too
        within = values.var() * len(values) - between
        between -= (means.height - 1) * within / (len(values) - means.height)
    total = every.var() * len(every)
    ranked = means.sort(pl.col("result") * sign, "place").select("place", "result").rows()
    (worst, worst_mean), (best, best_mean) = ranked[0], ranked[-1]
    return {
        "share": max(between, 0.0) / total if total > 1e-18 else 0.0,
        "best": setting.labels[best],
        "best_mean": best_mean,
        "worst": setting.labels[worst],
        "worst_mean": worst_mean,
    }
