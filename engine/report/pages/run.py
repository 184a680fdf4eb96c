"""What the pages of a run and of a comparison hold."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import polars as pl

from overround.analysis.doubts import beat_the_market
from overround.analysis.verdict import LEVEL
from overround.errors import listing
from overround.report.accounts import account_sheets
from overround.report.charts.forecast import forecast_charts
from overround.report.charts.money import amounts_of, breakdown_charts, risk_chart, time_charts
from overround.report.figures import interval, number, percent
from overround.report.learning import learning_sheets
from overround.report.pages.page import Page, PageSection, Tile
from overround.report.sheets import Figures, luck_sheet, market_sheet, sheets

_FINDINGS = {
    "edge": "There is evidence of an edge for {}.",
    "doubtful": "The good result of {} is doubtful.",
    "profit": "Luck is unlikely to explain the profit of {}.",
}


def run_page(
    summary: Figures, bets: pl.DataFrame, forecasts: pl.DataFrame, unsettled: pl.DataFrame
) -> Page:
    tables, sections = sheets(summary), list(_betting(summary, bets))
    sections.append(PageSection("Accounts and members", list(account_sheets(summary))))
    if summary["models"]:
        charts = list(forecast_charts(summary["models"], forecasts))
        scores = [tables[key] for key in ("models", "markets") if key in tables]
        sections.append(PageSection("Models", scores, charts))
        sections.append(PageSection("Learning", list(learning_sheets(summary))))
    headline = " ".join(filter(None, [_on_strategies(summary), _on_models(summary)]))
    return _page("Backtest", summary, headline, sections, [bets, unsettled])


def comparison_page(summary: Figures, bets: pl.DataFrame) -> Page:
    sections, tables, headline = (
        list(_betting(summary, bets)),
        sheets(summary),
        [_on_strategies(summary)],
    )
    keys = {"differences": "strategies", "model_differences": "models"}
    if found := [key for key in keys if key in tables]:
        sections.insert(1, PageSection("Differences", [tables[key] for key in found]))
        headline += [_on_pairs(summary[key], keys[key]) for key in found]
    return _page("Comparison", summary, " ".join(headline).strip(), sections, [bets])


def _on_pairs(pairs: Sequence[Figures], rivals: str) -> str:
    apart = [pair for pair in pairs if pair["p_value"] <= LEVEL]
    if len(apart) == 1:
        return "Beyond luck, {first} did better than {second}.".format(**apart[0])
    if apart:
        return f"Of {len(pairs):,} pairs of {rivals}, {len(apart):,} differ beyond luck."
    return f"Luck could explain every difference between the {rivals}."


def _page(
    kind: str,
    summary: Figures,
    headline: str,
    sections: list[PageSection],
    bets: list[pl.DataFrame],
) -> Page:
    """It opens on the strategy and the model that its tiles name."""
    leaders = {
        "strategy": _leader(summary["strategies"], "roi", max),
        "model": _leader(summary["models"], "rps_gap", min),
    }
    chosen = {picker: name for picker, leader in leaders.items() for name, _ in leader}
    return Page(kind, summary, headline, list(_tiles(summary)), sections, bets, chosen)


def _leader(rivals: Figures, key: str, best: Callable[..., Any]) -> Iterator[tuple[str, Figures]]:
    if known := [pair for pair in rivals.items() if pair[1][key] is not None]:
        yield best(known, key=lambda pair: pair[1][key])


def _betting(summary: Figures, bets: pl.DataFrame) -> Iterator[PageSection]:
    if strategies := summary["strategies"]:
        yield PageSection("Strategies", [sheets(summary)["strategies"]])
    if bets.height:
        amounts = amounts_of(strategies, bets)
        yield PageSection("Money", charts=list(time_charts(summary, amounts)))
        yield PageSection(
            "Breakdown",
            charts=list(breakdown_charts(strategies, amounts)),
            intro="Bars show ROI, with the number of bets in brackets. With no edge, a bar ends "
            "within its whisker 19 times in 20, so among this many one or two may not.",
        )
        yield PageSection("Luck", [luck_sheet(strategies)], [risk_chart(strategies)])


def _on_strategies(summary: Figures) -> str:
    strategies = summary["strategies"]
    tested = {name: each for name, each in strategies.items() if each["p_value"] is not None}
    if not tested:
        return "No bet was settled." if strategies else ""
    findings = [
        finding.format(listing(names, 3))
        for conclusion, finding in _FINDINGS.items()
        if (names := [name for name, each in tested.items() if _conclusion(each) == conclusion])
    ]
    if findings:
        return " ".join(findings)
    if any(each["profit"] > 0 for each in tested.values()):
        return "No strategy shows an edge beyond luck."
    return "No strategy made a profit."


def _conclusion(figures: Figures) -> str:
    """Folders of earlier releases have only the test of profit."""
    by_profit = "profit" if figures["p_value_adjusted"] <= LEVEL else "unclear"
    return str(figures.get("conclusion", by_profit))


def _on_models(summary: Figures) -> str:
    if better := beat_the_market(summary["models"]):
        return f"The market was outscored by {listing(better, 3)}: check for look-ahead."
    gaps = {name: each["rps_gap_interval"] for name, each in summary["models"].items()}
    if not any(gaps.values()) and not market_sheet(summary["models"]).rows:
        return "No forecast could be scored against the market." if gaps else ""
    if all(gap and gap[0] > 0 for gap in gaps.values()):
        return f"The market forecast better than {'every' if len(gaps) > 1 else 'the'} model."
    return "No model clearly beat the market."


def _tiles(summary: Figures) -> Iterator[Tile]:
    strategies, models = summary["strategies"], summary["models"]
    best = "Best " * (len(strategies) > 1)
    for name, each in _leader(strategies, "roi", max):
        yield Tile(f"{best}ROI", percent(each["roi"]), f"{name}, {interval(each['roi_interval'])}")
    for name, each in _leader(strategies, "clv", max):
        detail = f"{name}, on {each['clv_coverage']:.0%} of its stakes"
        yield Tile(f"{best}CLV", percent(each["clv"]), detail)
    for name, each in _leader(models, "rps_gap", min):
        detail = f"{name}, against the market's {each['market_rps']:.4f}"
        label = "Best RPS" if len(models) > 1 else "RPS"
        yield Tile(label, number(each["priced_rps"], ".4f"), detail)
    if strategies:
        bets = sum(each["bets"] for each in strategies.values())
        yield Tile(
            "Bets", f"{bets:,.0f}", f"by {len(strategies):,} strategies" if best else "settled"
        )
