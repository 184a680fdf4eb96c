"""A live record beside its backtest, as the tables and lines that the terminal and page share."""

from collections.abc import Iterator

from overround.analysis import Figures
from overround.analysis.verdict import p_words
from overround.report.figure_table import FigureColumn, FigureTable, Row
from overround.report.figures import money, percent
from overround.report.summary_tables import strategy_columns

_RECORD = strategy_columns("bets", "staked", "profit", "roi", "roi_interval", "clv")
_GAP = (FigureColumn("Bets", "bets", ","), FigureColumn("Profit gap", "gap", money))


def record_table(name: str, figures: Figures, period: Figures | None) -> FigureTable:
    rows = [Row("Live", figures["live"])]
    if figures["same_weeks"]:
        rows.append(Row("Backtest, same weeks", figures["same_weeks"]))
    if period:
        rows.append(Row(f"Backtest, {period['start']} to {period['end']}", figures["backtest"]))
    return FigureTable(f"Strategy {name}", _RECORD, rows, when={"strategy": name})


def gap_table(name: str, figures: Figures) -> FigureTable:
    parts = (
        ("Missed", "missed", "missed"),
        ("Added", "added", "added"),
        ("Taken: other stakes", "taken", "stakes"),
        ("Taken: other prices and results", "taken", "prices"),
    )
    rows = [
        Row(title, {"bets": figures[count], "gap": figures["profit_gap"][cause]})
        for title, count, cause in parts
    ]
    note = " ".join(_remarks(figures))
    return FigureTable("Live, against the same weeks", _GAP, rows, note, when={"strategy": name})


def _remarks(figures: Figures) -> Iterator[str]:
    if taken := figures["taken"]:
        yield (
            f"The prices got, against those modelled: {percent(figures['price_gap'])} on average, "
            f"and worse on {figures['worse_prices']:,} of {taken:,}."
        )
    if waiting := figures["open"]["bets"]:
        yield f"Open bets: {waiting:,}, with {figures['open']['at_stake']:,.2f} at stake."


def on_promise(promise: Figures) -> str:
    if promise["status"] == "untested":
        return "Not tested: that takes a settled bet, and some weeks of backtest before the logs."
    both = {"ROI": promise["roi"], "CLV": promise["clv"]}
    tests = {name: each for name, each in both.items() if each and each["matches"]}
    if promise["status"] == "short":
        return "Short of the backtest's promise: " + " ".join(
            f"{name} is below {percent(each['promised'])} by more than luck explains, as first "
            f"seen on {each['short_since']} ({p_words(each['p_value'])})."
            for name, each in tests.items()
            if each["short_since"]
        )
    floors = " or ".join(f"{name} is below {percent(t['promised'])}" for name, t in tests.items())
    p_value = min(each["p_value"] for each in tests.values())
    return (
        f"Within the backtest's promise so far: nothing shows that {floors} ({p_words(p_value)}). "
        "That does not confirm an edge."
    )
