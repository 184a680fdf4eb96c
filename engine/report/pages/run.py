"""What the pages of a run and of a comparison hold."""

from collections.abc import Iterator, Sequence

import polars as pl

from overround.analysis import Figures
from overround.analysis.doubts import beat_the_market
from overround.analysis.verdict import LEVEL
from overround.errors import listing
from overround.report.accounts import account_tables
from overround.report.charts.breakdown import breakdown_charts
from overround.report.charts.chart import Chart
from overround.report.charts.fading import fading_charts
from overround.report.charts.forecast import forecast_charts
from overround.report.charts.money import amounts_of, risk_chart, time_charts
from overround.report.learning import learning_tables
from overround.report.pages.page import Page, PageSection
from overround.report.pages.panels import opening_choice, panels
from overround.report.pairs import pair_tables
from overround.report.summary_tables import luck_table, market_table, score_tables, strategy_table
from overround.report.words import sport_of

_FINDINGS = {
    "edge": "There is evidence of an edge for {}.",
    "doubtful": "The good result of {} is doubtful.",
    "profit": "Luck is unlikely to explain the profit of {}.",
}


def run_page(
    summary: Figures,
    bets: pl.DataFrame,
    forecasts: pl.DataFrame,
    unsettled: pl.DataFrame,
    scenario: Figures,
) -> Page:
    sections = list(_betting(summary, bets, scenario.get("strategies", {})))
    title = "Accounts" if summary["betting"].get("limited") else "Portfolios"
    sections.append(PageSection(title, list(account_tables(summary))))
    if summary["models"]:
        charts = list(forecast_charts(summary["models"], forecasts, sport_of(summary)))
        sections.append(PageSection("Models", score_tables(summary["models"]), charts))
        sections.append(PageSection("Learning", list(learning_tables(summary))))
    headline = " ".join(filter(None, [_on_strategies(summary), _on_models(summary)]))
    return _page("Backtest", summary, headline, sections, [bets, unsettled])


def comparison_page(summary: Figures, bets: pl.DataFrame) -> Page:
    sections = list(_betting(summary, bets, {}))
    sections.insert(1, PageSection("Differences", list(pair_tables(summary))))
    keys = {"differences": "strategies", "model_differences": "models"}
    pairs = (_on_pairs(summary[key], rivals) for key, rivals in keys.items() if summary[key])
    headline = " ".join([_on_strategies(summary), *pairs]).strip()
    return _page("Comparison", summary, headline, sections, [bets])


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
    strategies, models = summary["strategies"], summary["models"]

    def breakdowns() -> Iterator[Chart]:
        if bets[0].height:
            yield from breakdown_charts(
                strategies, amounts_of(strategies, bets[0]), sport_of(summary)
            )

    return Page(
        kind,
        summary,
        headline,
        list(panels(summary)),
        sections,
        bets,
        breakdowns,
        options={"strategy": list(strategies), "model": list(models)},
        chosen=opening_choice(summary),
        models={
            name: each["model"] for name, each in strategies.items() if each["model"] in models
        },
    )


def _betting(summary: Figures, bets: pl.DataFrame, settings: Figures) -> Iterator[PageSection]:
    """`settings` has each strategy's table in the scenario. A comparison has none."""
    if strategies := summary["strategies"]:
        table = strategy_table(strategies)
        rows = [row._replace(detail=_set_up(settings.get(row.name, {}))) for row in table.rows]
        yield PageSection("Strategies", [table._replace(rows=rows)])
    if bets.height:
        amounts = amounts_of(strategies, bets)
        charts = [*time_charts(summary, amounts), *fading_charts(strategies, amounts)]
        yield PageSection("Money", charts=charts)
        yield PageSection("Luck", [luck_table(strategies)], [risk_chart(strategies)])


def _set_up(table: Figures) -> str:
    """An angle's condition, or a portfolio's members."""
    if table.get("kind") == "portfolio":
        return " + ".join(f"{weight:g} × {name}" for name, weight in table["strategies"].items())
    if not table.get("where"):
        return ""
    values = (f"{name} = {value}" for name, value in table.get("parameters", {}).items())
    return "; ".join([f"where {' '.join(table['where'].split())}", *values])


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
    if not any(gaps.values()) and not market_table(summary["models"]).rows:
        return "No forecast could be scored against the market." if gaps else ""
    if all(gap and gap[0] > 0 for gap in gaps.values()):
        return f"The market forecast better than {'every' if len(gaps) > 1 else 'the'} model."
    return "No model clearly beat the market."
