"""What the page of `backtest data explore` holds."""

import polars as pl

from overround.analysis import Figures
from overround.arrays import Ints
from overround.report.charts.data import result_charts, statistic_charts
from overround.report.charts.price import price_charts
from overround.report.figures import number
from overround.report.pages.page import Page, PageSection, Panel, Tile
from overround.report.summary_tables import league_table
from overround.timeline.timeline import Timeline


def data_page(summary: Figures, timeline: Timeline, played: pl.DataFrame, outcome: Ints) -> Page:
    leagues, overall, sport = summary["leagues"], summary["overall"], timeline.sport
    results = list(result_charts(leagues, played, sport))
    statistics = list(statistic_charts(played, timeline.data.statistics, sport))
    sections = [
        PageSection("Results", [league_table(leagues, sport)], results),
        PageSection("Statistics", charts=statistics),
        PageSection("Prices", charts=list(price_charts(timeline, outcome))),
    ]
    over = f"over 2.5 in {overall['over']:.0%}" if sport.on_goals else "by both sides together"
    tiles = [
        Tile("Matches", f"{overall['matches']:,}", "with a result"),
        Tile(f"{sport.unit.capitalize()} a match", f"{overall['goals']:.2f}", over),
        Tile("The favourite wins", number(overall["favourite"], ".1%"), "of matches with prices"),
    ]
    if sport.on_goals:
        tiles.insert(2, Tile("Both teams score", f"{overall['both_score']:.1%}", "of matches"))
    chosen = {"statistic": "shots on target", "market": sport.market}
    return Page("Data", summary, _headline(overall), [Panel(tiles)], sections, chosen=chosen)


def _headline(overall: Figures) -> str:
    if "home" in overall:
        won, lost = overall["home"], overall["away"]
        drew = f", drew {overall['draw']:.0%}" if "draw" in overall else ""
        return f"Home sides won {won:.0%} of matches{drew} and lost {lost:.0%}."
    if overall["favourite"] is None:
        return f"There are {overall['matches']:,} matches with a result."
    return f"The favourite won {overall['favourite']:.0%} of matches."
