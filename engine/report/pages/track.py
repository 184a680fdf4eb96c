"""What the page of `backtest track` holds."""

import polars as pl

from overround.analysis import Figures
from overround.errors import listing
from overround.report.charts.track import track_charts
from overround.report.figure_table import FigureColumn, FigureTable, Row, shown_doubts
from overround.report.figures import interval, money, percent
from overround.report.pages.page import Page, PageSection, Panel, Tile
from overround.report.summary_tables import verdict_of
from overround.report.tracking import gap_table, on_promise, record_table
from overround.report.words import bet_with_teams

_MOST_MISSED = 100
_BET = ("strategy", "date", "home", "away", "market", "selection", "line", "side")
_MISSED = (
    FigureColumn("Date", "date", str),
    FigureColumn("Market", "market", str),
    FigureColumn("Bet", "bet", str),
    FigureColumn("Odds", "odds_backtest", ".2f"),
    FigureColumn("Stake", "stake_backtest", ",.2f"),
    FigureColumn("Profit", "profit_backtest", "+,.2f"),
)
_HEADLINES = {
    "short": "The live record has fallen short of the backtest's promise",
    "within": "The live record is within the backtest's promise so far",
    "untested": "The live record cannot be tested against the backtest yet",
}


def track_page(summary: Figures, bets: pl.DataFrame, pairs: pl.DataFrame) -> Page:
    strategies, period = summary["strategies"], summary["backtest_data"]
    statuses = {name: each["promise"]["status"] for name, each in strategies.items()}
    worst = min(statuses.values(), key=list(_HEADLINES).index)
    names = [name for name, status in statuses.items() if status == worst]
    headline = _HEADLINES[worst] + (f", for {listing(names, 3)}." if len(statuses) > 1 else ".")
    missed = [_missed(name, pairs.filter(strategy=name, status="missed")) for name in strategies]
    sections = [
        PageSection(
            "Records",
            [record_table(name, each, period) for name, each in strategies.items()],
            list(track_charts(strategies, bets, pairs)),
        ),
        PageSection(
            "Differences",
            [*(gap_table(*each) for each in strategies.items()), *(s for s in missed if s.rows)],
            intro="Missed bets are the backtest's alone, and added ones yours alone. The four gaps "
            "add up to your profit less the backtest's.",
        ),
    ]
    paired = pairs.select(*_BET, "status").unique(_BET, keep="first")
    return Page(
        "Live record",
        summary,
        headline,
        [_panel(*each) for each in strategies.items()],
        sections,
        bets=[bets.join(paired, _BET, "left", nulls_equal=True, maintain_order="left")],
        options={"strategy": list(strategies)},
        chosen={"strategy": names[0]},
    )


def _panel(name: str, figures: Figures) -> Panel:
    live, past, same = figures["live"], figures["backtest"], figures["same_weeks"]

    def beside(key: str) -> str:
        return f"backtest: {interval(past[f'{key}_interval'])}" if past else "with no backtest"

    modelled = f"backtest, same weeks: {money(same['profit'])}" if same else "waiting for the data"
    tiles = [
        Tile("Profit", money(live["profit"]), modelled),
        Tile("ROI", percent(live["roi"]), beside("roi")),
        Tile("CLV", percent(live["clv"]), beside("clv")),
        Tile("Prices got", percent(figures["price_gap"]), "against those modelled"),
    ]
    remark, doubts = on_promise(figures["promise"]), list(shown_doubts(live))
    if past:
        remark += f" The backtest: {verdict_of(past)}"
        doubts += shown_doubts(past)
    return Panel(tiles, {"strategy": name}, remark, doubts)


def _missed(name: str, pairs: pl.DataFrame) -> FigureTable:
    rows = [
        Row("{home} v {away}".format(**each), each | {"bet": bet_with_teams(each)})
        for each in pairs.tail(_MOST_MISSED).reverse().iter_rows(named=True)
    ]
    note = f"These are the latest of {pairs.height:,}. pairs.csv has them all."
    is_cut = pairs.height > _MOST_MISSED
    return FigureTable("Missed", _MISSED, rows, note if is_cut else "", when={"strategy": name})
