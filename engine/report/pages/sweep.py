"""What a sweep's page holds: first what choosing as you went would have earned, then the winner."""

from collections.abc import Iterator

import polars as pl

from overround.analysis import Figures
from overround.report.charts.sweep import setting_charts, short_names
from overround.report.charts.walk import walk_charts
from overround.report.figure_table import FigureColumn, FigureTable, Row, shown_doubts
from overround.report.figures import MEASURES, number
from overround.report.influence import influence_table
from overround.report.pages.page import Page, PageSection, Panel, Tile
from overround.report.summary_tables import MODEL, STRATEGY, choice_table

_LEADERS = 10


def sweep_page(
    summary: Figures, variants: pl.DataFrame, periods: pl.DataFrame, bets: pl.DataFrame | None
) -> Page:
    best, walk = summary["best"], summary["walk_forward"]
    changes = f"Periods: {walk['periods']:,}. Changes of variant: {walk['switches']:,}."
    rows = [
        Row("Walk-forward", walk, 0, changes),
        Row("Winner, in hindsight", best, 1, _settings(best["name"], best["settings"])),
    ]
    note = "Only the first could have been had: the winner was chosen on the results that it shows."
    answer = choice_table(summary, rows, note)
    influence = influence_table(summary, variants)
    ranked = [row.name for row in influence.rows]
    charts = list(setting_charts(summary, variants, ranked))
    sections = [
        PageSection("Result", [answer], list(walk_charts(summary, variants, periods))),
        PageSection("Settings", [influence] if ranked else [], charts),
        PageSection("Leaders", [_leaders(summary, variants)]),
    ]
    panel = Panel(list(_tiles(summary)), doubts=shown_doubts(summary))
    chosen = {"setting": ranked[0]} if ranked else {}
    listed = [] if bets is None else [bets]
    return Page("Sweep", summary, summary["verdict"], [panel], sections, listed, chosen=chosen)


def _tiles(summary: Figures) -> Iterator[Tile]:
    key = summary["choose"]
    title, spec, _ = MEASURES[key]
    walk, best = (number(summary[each].get(key), spec) for each in ("walk_forward", "best"))
    yield Tile(f"{title}, walk-forward", walk, f"choosing again every {summary['period']}")
    yield Tile(f"{title} of the winner", best, f"the best of {summary['variants']:,}, in hindsight")
    yield Tile(
        "p-value of the search", number(summary["p_value"], ".3f"), "for all variants together"
    )
    overfit = number(summary["overfit_probability"], ".0%")
    yield Tile("Chance of overfitting", overfit, "that a winner is below the median elsewhere")


def _leaders(summary: Figures, variants: pl.DataFrame) -> FigureTable:
    key = summary["choose"]
    # One with too few bets or forecasts to be chosen has no `z`, and comes last.
    merit = pl.col("z").is_not_null(), pl.col(key) * MEASURES[key].sign
    ranked = variants.lazy().sort(merit, descending=True, nulls_last=True, maintain_order=True)
    top = ranked.head(_LEADERS).collect()
    rows = []
    for each in top.iter_rows(named=True):
        settings = _settings(each["name"], {name: each[name] for name in summary["keys"]})
        rows.append(Row(f"Variant {each['variant']}", each, remark=settings))
    columns = [column for column in (*STRATEGY, *MODEL) if column.key in variants]
    columns.append(FigureColumn("Corrected p-value", "p_value_adjusted", ".3f"))
    return FigureTable(
        "Variant", columns, rows, "In hindsight. variants.parquet has every variant."
    )


def _settings(name: str, values: Figures) -> str:
    names = short_names(list(values))
    told = (
        f"{names[key]} = {format(value, '.6g' if isinstance(value, float) else '')}"
        for key, value in values.items()
        if value is not None
    )
    return f"{name}: {', '.join(told)}"
