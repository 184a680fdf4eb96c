"""A run's summary as terminal tables, 100 columns wide."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from overround.errors import listing
from overround.report.figures import interval, money, number, percent

WIDTH = 100
SIMULATED = "Simulated data: the teams, results and prices are invented."
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def plain(text: object, style: str = "") -> Text:
    """Users' names stay text: no markup, and no control codes."""
    return Text(str(text).translate(_CONTROLS), style)


def table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A name, then figures, which are never cut short."""
    view = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    view.add_column(plain(title), overflow="fold")
    for header in headers:
        view.add_column(
            plain(header) if "\n" not in header else header, justify="right", no_wrap=True
        )
    for row in rows:
        view.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return view


def as_text(view: RenderableType) -> str:
    page = io.StringIO()
    Console(file=page, width=WIDTH, force_jupyter=False).print(view)
    return page.getvalue()


def summary_view(summary: Mapping[str, Any]) -> Group:
    parts = list(heading(summary))
    if summary["models"]:
        parts += ["", *_models(summary["models"])]
    if summary["strategies"]:
        parts += ["", *_strategies(summary["strategies"])]
    return Group(*parts)


def heading(summary: Mapping[str, Any]) -> Iterator[RenderableType]:
    data, betting = summary["data"], summary["betting"]
    yield plain(summary["name"], "bold")
    if data["simulated"]:
        yield plain(SIMULATED, "yellow")
    leagues = listing(data["leagues"], 6)
    yield plain(f"{leagues}: {data['tested']:,} matches from {data['start']} to {data['end']}")
    if summary["strategies"]:
        prices = f"{betting['prices']} prices of {listing(betting['bookmaker'])}"
        yield plain(f"Bankroll {betting['bankroll']:,.10g}, at the {prices}")


def _models(models: Mapping[str, Any]) -> Iterator[RenderableType]:
    headers = ("Forecasts", "Accuracy", "Log loss", "RPS", "Market RPS", "Gap", "95% interval")
    yield table(
        "Model",
        headers,
        (
            (
                name,
                f"{model['forecasts']:,}",
                number(model["accuracy"], ".1%"),
                number(model["log_loss"], ".4f"),
                number(model["priced_rps"] if model["priced"] else model["rps"], ".4f"),
                number(model["market_rps"], ".4f"),
                number(model["rps_gap"], "+.4f"),
                interval(model["rps_gap_interval"], "+.4f"),
            )
            for name, model in models.items()
        ),
    )
    yield plain("Lower RPS is better. Both are on the matches that the market priced.", "dim")


def _strategies(strategies: Mapping[str, Any]) -> Iterator[RenderableType]:
    headers = ("Bets", "Profit", "Model\nexpects", "Market\nexpects", "ROI", "95% interval", "CLV")
    yield table(
        "Strategy",
        (*headers, "Draw-\ndown"),
        (
            (
                name,
                f"{each['bets']:,.0f}",
                plain(money(each["profit"]), "bold"),
                money(each["expected_profit"]),
                money(each["market_expected_profit"]),
                percent(each["roi"]),
                interval(each["roi_interval"], "+.1%"),
                percent(each["clv"]),
                f"{each['max_drawdown']:.0%}",
            )
            for name, each in strategies.items()
        ),
    )
    yield plain("An interval that spans 0 could be luck. CLV is the edge at closing prices.", "dim")
