"""A sweep in the terminal: first what choosing as you went would have earned, then the winner."""

import json

import polars as pl
from rich.console import Group
from rich.table import Table

from overround.analysis import Figures
from overround.report.figure_table import Row
from overround.report.figures import MEASURES, number
from overround.report.influence import influence_table
from overround.report.summary_tables import choice_table
from overround.report.terminal.text import doubt_lines, heading, plain, table_view


def sweep_view(summary: Figures, variants: pl.DataFrame) -> Group:
    walk, best = summary["walk_forward"], summary["best"]
    rows = [Row("Walk-forward", walk), Row("Winner", best)]
    note = (
        f"Walk-forward follows the best so far, choosing again every {summary['period']}. "
        "The winner is picked in hindsight."
    )
    table = choice_table(summary, rows, note)

    facts = Table.grid(padding=(0, 2))
    facts.add_column(no_wrap=True)
    facts.add_column(overflow="fold")
    facts.add_row("Winner", plain(f"{best['name']}, variant {best['variant']}"))
    for key, value in best["settings"].items():
        facts.add_row("", plain(f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}"))
    p_value, overfit = number(summary["p_value"], ".3f"), summary["overfit_probability"]
    if (own := number(best["p_value_adjusted"], ".3f")) != p_value:
        p_value = f"{own} for the winner, {p_value} for the variant with the strongest evidence"
    meaning = "how often the best of these variants would look this good by luck alone"
    facts.add_row("p-value", f"{p_value}: {meaning}")
    facts.add_row(
        "Overfitting",
        f"{number(overfit, '.0%')}: how often the winner of half the weeks is below the median "
        "in the rest",
    )
    settings = influence_table(summary, variants)
    return Group(
        *heading(summary),
        plain(f"Variants: {summary['variants']:,}. Ranked by: {MEASURES[summary['choose']].title}"),
        "",
        *table_view(table),
        "",
        facts,
        "",
        *([*table_view(settings), ""] if len(settings.rows) > 1 else []),
        plain(summary["verdict"], "bold"),
        *doubt_lines(summary),
    )
