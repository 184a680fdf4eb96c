"""What the page of `backtest data explore` holds."""

import polars as pl

from overround.arrays import Ints
from overround.report.charts.data import result_charts, statistic_charts
from overround.report.charts.price import price_charts
from overround.report.figures import number
from overround.report.pages.page import Page, PageSection, Panel, Tile
from overround.report.sheets import Figures, league_sheet
from overround.timeline.timeline import Timeline


def data_page(summary: Figures, timeline: Timeline, played: pl.DataFrame, outcome: Ints) -> Page:
    leagues, overall = summary["leagues"], summary["overall"]
    sections = [
        PageSection("Results", [league_sheet(leagues)], list(result_charts(leagues, played))),
        PageSection("Statistics", charts=list(statistic_charts(played, timeline.data.statistics))),
        PageSection("Prices", charts=list(price_charts(timeline, outcome))),
    ]
    headline = "Home sides won {home:.0%} of matches, drew {draw:.0%} and lost {away:.0%}."
    tiles = [
        Tile("Matches", f"{overall['matches']:,}", "with a result"),
        Tile("Goals a match", f"{overall['goals']:.2f}", f"over 2.5 in {overall['over']:.0%}"),
        Tile("Both teams score", f"{overall['both_score']:.1%}", "of matches"),
        Tile("The favourite wins", number(overall["favourite"], ".1%"), "of matches with prices"),
    ]
    chosen = {"statistic": "shots on target"}
    return Page(
        "Data", summary, headline.format(**overall), [Panel(tiles)], sections, chosen=chosen
    )
