"""What the pages of a run and of a comparison hold."""

from collections.abc import Iterator

import polars as pl

from overround.errors import listing
from overround.report.figures import interval, number, percent
from overround.report.forecast_charts import forecast_charts
from overround.report.money_charts import breakdown_charts, ledger, time_charts
from overround.report.page import Page, Section, Tile, render
from overround.report.sheets import Figures, sheets

_LEVEL = 0.05


def run_page(
    summary: Figures, bets: pl.DataFrame, forecasts: pl.DataFrame, unsettled: pl.DataFrame
) -> Page:
    tables, sections = sheets(summary), list(_betting(summary, bets))
    if summary["models"]:
        charts = list(forecast_charts(summary["models"], forecasts))
        sections.append(Section("Models", [tables["models"]], charts))
    headline = " ".join(filter(None, [_on_strategies(summary), _on_models(summary)]))
    return Page("Backtest", summary, headline, list(_tiles(summary)), sections, [bets, unsettled])


def comparison_page(summary: Figures, bets: pl.DataFrame) -> str:
    pairs, sections = summary["differences"], list(_betting(summary, bets))
    headline = _on_strategies(summary)
    if pairs:
        sections.insert(1, Section("Differences", [sheets(summary)["differences"]]))
        apart = [p for p in pairs if p["interval"] and p["interval"][0] * p["interval"][1] > 0]
        headline += (
            f" The 95% interval of the difference leaves out 0 for {len(apart):,} of "
            f"{_count(len(pairs), 'pair')}."
            if apart
            else " Luck could explain every difference between them."
        )
    return Page("Comparison", summary, headline, list(_tiles(summary)), sections, [bets]).html()


def summary_html(summary: Figures) -> str:
    """The tables alone, for a notebook."""
    return render("notebook.html", summary, sheets=sheets(summary).values())


def _betting(summary: Figures, bets: pl.DataFrame) -> Iterator[Section]:
    if strategies := summary["strategies"]:
        yield Section("Strategies", [sheets(summary)["strategies"]])
    if bets.height:
        amounts = ledger(strategies, bets)
        yield Section("Money", charts=list(time_charts(summary, amounts)))
        yield Section(
            "Breakdown",
            charts=list(breakdown_charts(strategies, amounts)),
            intro="Bars show the return on stakes. A bar that ends within its whisker is what "
            "luck gives 19 times in 20, and among this many, one or two will end outside by chance.",
        )


def _on_strategies(summary: Figures) -> str:
    strategies = summary["strategies"]
    tested = {name: each for name, each in strategies.items() if each["p_value"] is not None}
    if not tested:
        return "No bet was settled." if strategies else ""
    skilled = [name for name, each in tested.items() if each["p_value"] * len(tested) <= _LEVEL]
    if skilled:
        return f"Luck is unlikely to explain the profit of {listing(skilled, 3)}."
    if any(each["profit"] > 0 for each in tested.values()):
        return "No strategy made more than luck could explain."
    return "No strategy made a profit."


def _on_models(summary: Figures) -> str:
    gaps = {name: each["rps_gap_interval"] for name, each in summary["models"].items()}
    if not any(gaps.values()):
        return "No forecast could be scored against the market." if gaps else ""
    if better := [name for name, gap in gaps.items() if gap and gap[1] < 0]:
        return f"The market was outscored by {listing(better, 3)}: check for look-ahead."
    return "No model clearly beat the market."


def _tiles(summary: Figures) -> Iterator[Tile]:
    def leader(group: str, key: str, sign: int) -> Iterator[tuple[str, Figures]]:
        known = [pair for pair in summary[group].items() if pair[1][key] is not None]
        yield from sorted(known, key=lambda pair: sign * pair[1][key])[:1]

    best = "Best " * (len(summary["strategies"]) > 1)
    for name, each in leader("strategies", "roi", -1):
        yield Tile(f"{best}ROI", percent(each["roi"]), f"{name}, {interval(each['roi_interval'])}")
    for name, each in leader("strategies", "clv", -1):
        detail = f"{name}, on {each['clv_coverage']:.0%} of its stakes"
        yield Tile(f"{best}CLV", percent(each["clv"]), detail)
    for name, each in leader("models", "rps_gap", 1):
        detail = f"{name}, against the market's {each['market_rps']:.4f}"
        label = "Best RPS" if len(summary["models"]) > 1 else "RPS"
        yield Tile(label, number(each["priced_rps"], ".4f"), detail)
    if strategies := summary["strategies"]:
        bets = sum(each["bets"] for each in strategies.values())
        yield Tile("Bets", f"{bets:,.0f}", f"by {_count(len(strategies), 'strategy', 'strategies')}")


def _count(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
