"""A sweep in the terminal: first what choosing as you went would have earned, then the winner."""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl
from rich.console import Group
from rich.table import Table

from overround.report.figures import MEASURES, number
from overround.report.influence import influence_sheet
from overround.report.sheets import Row, choice_sheet
from overround.report.terminal.tables import doubt_lines, heading, plain, sheet_view


def sweep_view(summary: Mapping[str, Any], variants: pl.DataFrame) -> Group:
    walk, best, bets = summary["walk_forward"], summary["best"], summary["subject"] == "strategy"
    rows = [Row("Walk-forward", walk), Row("Winner", best)]
    note = (
        f"Walk-forward follows the best so far, choosing again every {summary['period']}. "
        "The winner is picked in hindsight."
    )
    sheet = choice_sheet(summary, rows, note)

    facts = Table.grid(padding=(0, 2))
    facts.add_column(no_wrap=True)
    facts.add_column(overflow="fold")
    facts.add_row("Winner", plain(f"{best['name']}, variant {best['variant']}"))
    for key, value in best["settings"].items():
        facts.add_row("", plain(f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}"))
    claim = "has an edge" if bets else "beats the model as written"
    p_value, overfit = number(summary["p_value"], ".3f"), summary["overfit_probability"]
    if (own := number(best["p_value_adjusted"], ".3f")) != p_value:
        p_value = f"{own} for the winner, {p_value} for the surest variant"
    facts.add_row("p-value", f"{p_value}: the chance of so good a search if no variant {claim}")
    facts.add_row(
        "Overfitting",
        f"{number(overfit, '.0%')}: how often the winner of half the weeks is below the median "
        "in the rest",
    )
    settings = influence_sheet(summary, variants)
    return Group(
        *heading(summary),
        plain(f"Variants: {summary['variants']:,}. Ranked by: {MEASURES[summary['choose']].title}"),
        "",
        *sheet_view(sheet),
        "",
        facts,
        "",
        *([*sheet_view(settings), ""] if len(settings.rows) > 1 else []),
        plain(summary["verdict"], "bold"),
        *doubt_lines(summary),
    )
