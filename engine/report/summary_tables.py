"""A summary as lines and tables of text, which the terminal, the page and a notebook all show."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import mode

from overround.analysis import Figures
from overround.data.leagues import NO_LEAGUE
from overround.data.tables import AVERAGE, BEST, UNNAMED
from overround.errors import listing
from overround.markets.catalogue import RESULTS
from overround.report.figure_table import FigureColumn, FigureTable, Row
from overround.report.figures import amount, money, p_value, percent
from overround.report.words import league_name, sport_of
from overround.scenario.settings import as_list
from overround.sports import Sport

_COLOURS = 8  # in the charts' palette
_SELLERS = {
    UNNAMED: "your file",
    BEST: "whichever bookmaker pays most (`best`)",
    AVERAGE: "the average bookmaker (`average`)",
}


def series_places(rivals: Mapping[str, Figures]) -> dict[str, int]:
    """Each strategy's or model's place in the palette. If there are too many, the best go first."""

    def shortfall(name: str) -> float:
        figures = rivals[name]
        if "profit" in figures:
            return float(-figures["profit"])
        return math.inf if figures["rps_gap"] is None else float(figures["rps_gap"])

    names = sorted(rivals, key=shortfall) if len(rivals) > _COLOURS else rivals
    return {name: place for place, name in enumerate(names)}


STRATEGY = (
    FigureColumn("Bets", "bets", ",.0f"),
    FigureColumn("Won", "hit_rate", ".0%", brief=False),
    FigureColumn("Staked", "staked", amount, brief=False),
    FigureColumn("Profit", "profit", money),
    FigureColumn("Model\nexpects", "expected_profit", money),
    FigureColumn("Market\nexpects", "market_expected_profit", money),
    FigureColumn("ROI", "roi", percent),
    FigureColumn("95% interval", "roi_interval", "+.1%"),
    FigureColumn("CLV", "clv", percent),
    FigureColumn("CLV interval", "clv_interval", "+.1%", brief=False),
    FigureColumn("Draw-\ndown", "max_drawdown", ".0%"),
)
MODEL = (
    FigureColumn("Forecasts", "forecasts", ","),
    FigureColumn("Accuracy", "accuracy", ".1%"),
    FigureColumn("Log loss", "log_loss", ".4f"),
    FigureColumn("Brier", "brier", ".4f", brief=False),
    FigureColumn("RPS", "rps", ".4f"),
    FigureColumn("Market RPS", "market_rps", ".4f"),
    FigureColumn("Gap", "rps_gap", "+.4f"),
    FigureColumn("95% interval", "rps_gap_interval", "+.4f"),
)
_MARKET = (
    FigureColumn("Market", "market", str),
    FigureColumn("Forecasts", "forecasts", ","),
    FigureColumn("Log loss", "log_loss", ".4f"),
    FigureColumn("Market log loss", "market_log_loss", ".4f"),
    FigureColumn("Gap", "log_loss_gap", "+.4f"),
    FigureColumn("95% interval", "log_loss_gap_interval", "+.4f"),
)
_AS_WRITTEN = FigureColumn("RPS as\nwritten", "baseline_rps", ".4f")
_LUCK = (
    FigureColumn("p-value", "p_value", p_value),
    FigureColumn("Corrected", "p_value_adjusted", p_value),
    FigureColumn("CLV p-value", "clv_p_value_adjusted", p_value),
    FigureColumn("Bets to confirm", "bets_to_confirm", ","),
    FigureColumn("Rank, model", "model_rank", ".0%"),
    FigureColumn("Rank, market", "market_rank", ".0%"),
    FigureColumn("Ruin, record", "record_ruin", ".1%"),
    FigureColumn("Ruin, market", "market_ruin", ".1%"),
)


def strategy_columns(*keys: str) -> list[FigureColumn]:
    """These few of a strategy's columns, for all of which the terminal has room."""
    return [column._replace(brief=True) for column in STRATEGY if column.key in keys]


def simulated_note(sport: Sport) -> str:
    return f"Simulated data: the {sport.competitor}s, results and prices are invented."


def subtitle(summary: Figures) -> Iterator[str]:
    """What was tested, and at what prices."""
    data, betting = summary["data"], summary.get("betting")
    if "as_of" in summary:
        yield f"Logs from {data['start']} to {data['end']}, as of {summary['as_of']}"
        return
    count = data.get("tested", data.get("matches"))
    matches = "" if count is None else f"{count:,} matches "
    names = listing((league_name(code, sport_of(summary)) for code in data["leagues"]), 3)
    leagues = "" if data["leagues"] == [NO_LEAGUE] else f"{names}: "
    yield f"{leagues}{matches}from {data['start']} to {data['end']}"
    if betting and summary.get("strategies"):
        whose = listing(_SELLERS.get(name, name) for name in betting["bookmaker"])
        prices = f"{betting['prices']} prices of {whose}"
        if betting["decide"] == "updates":
            prices = f"prices of {whose} at every update"
        elif betting["decide"] not in ("early", "kickoff"):
            prices = f"prices of {whose} at {listing(as_list(betting['decide']))}"
        yield f"{bankrolls(summary['strategies'])}, at the {prices}"
        if rates := betting.get("commissions"):
            charged = (f"{100 * rate:g}% at {name}" for name, rate in rates.items())
            yield f"Commission on net winnings: {listing(charged)}"


def bankrolls(strategies: Mapping[str, Figures]) -> str:
    """Names the commonest bankroll, and then each strategy that has another."""
    amounts = {name: f"{each['bankroll']:,.10g}" for name, each in strategies.items()}
    usual = mode(amounts.values())
    others = [f"{name} {amount}" for name, amount in amounts.items() if amount != usual]
    return f"Bankroll {usual} ({listing(others)})" if others else f"Bankroll {usual}"


def verdict_of(figures: Figures) -> str:
    """The verdict, after its conclusion unless it names that itself. Old folders have none."""
    word = {"edge": "Edge. ", "unclear": "Unclear. "}.get(figures.get("conclusion", ""), "")
    return f"{word if figures['bets'] else ''}{figures['verdict']}"


def strategy_table(strategies: Mapping[str, Figures]) -> FigureTable:
    places = series_places(strategies)
    rows = [Row(name, each, places[name], verdict_of(each)) for name, each in strategies.items()]
    note = "An interval that spans 0 could be luck. CLV is the edge at closing prices."
    return FigureTable("Strategy", STRATEGY, rows, note, "strategy")


def luck_table(strategies: Mapping[str, Figures]) -> FigureTable:
    rows, places = [], series_places(strategies)
    for name, each in strategies.items():
        luck, risk = each["luck"] or {}, each["risk"] or {}
        ranks = {f"{key}_rank": view["percentile"] for key, view in luck.items() if view}
        ruin = {f"{key}_ruin": risk[key]["ruin"] for key in ("record", "market") if risk.get(key)}
        rows.append(Row(name, {**each, **ranks, **ruin}, places[name]))
    note = (
        "Corrected and CLV p-values allow for trying several strategies. A rank is the share of "
        "simulated profits below the real one, were the model or the market right. Ruin is its "
        "chance in another such period, at the record's ROI or the market's."
    )
    return FigureTable("Strategy", _LUCK, rows, note, "strategy")


def model_table(models: Mapping[str, Figures]) -> FigureTable:
    """The models, then each market as a baseline, on the most matches that any model forecast."""
    places = series_places(models)
    rows = [
        Row(name, {**each, "rps": each["priced_rps" if each["priced"] else "rps"]}, places[name])
        for name, each in models.items()
        if each["forecasts"] or not each.get("markets")
    ]
    by_count = sorted(models.values(), key=lambda each: each["priced"])
    widest = {each["market"]: each for each in by_count if each["priced"]}
    for market, each in widest.items():
        scores = {key: each[f"market_{key}"] for key in ("accuracy", "log_loss", "brier", "rps")}
        label = "the market" if len(widest) == 1 else f"{market} market"
        rows.append(Row(label, {"forecasts": each["priced"], **scores}))
    note = (
        "RPS is forecast error, so lower is better. Both are on the matches that the market priced."
    )
    if all(len(each["selections"]) == 2 for each in models.values()):
        note += " With two outcomes it is the Brier score of one."
    return FigureTable("Model", MODEL, rows, note, "model")


def market_table(models: Mapping[str, Figures]) -> FigureTable:
    """Each model on the markets that are bet, but for the one that `model_table` has."""
    places = series_places(models)
    rows = [
        Row(name, {**figures, "market": market}, places[name])
        for name, each in models.items()
        for market, figures in each.get("markets", {}).items()
        if market != each["market"] or not each["forecasts"]
    ]
    note = "Lower log loss is better. Both are at the bookmaker's lines, with pushes left out."
    return FigureTable("Model", _MARKET, rows, note, "model")


def score_tables(models: Mapping[str, Figures]) -> list[FigureTable]:
    return [table for table in (model_table(models), market_table(models)) if table.rows]


def choice_table(summary: Figures, rows: Sequence[Row], note: str) -> FigureTable:
    """A sweep's ways to choose a variant, by the figures that they all have."""
    columns = STRATEGY if summary["subject"] == "strategy" else (*MODEL, _AS_WRITTEN)
    shared = [column for column in columns if all(column.key in row.figures for row in rows)]
    return FigureTable("Choice", shared, rows, note)


def league_table(leagues: Mapping[str, Figures], sport: Sport) -> FigureTable:
    """A column that means nothing in this sport is left out."""
    columns = (
        FigureColumn("Matches", "matches", ","),
        *(FigureColumn(result.capitalize(), result, ".1%") for result in RESULTS),
        FigureColumn(sport.unit.capitalize(), "goals", ".2f"),
        FigureColumn("Over 2.5", "over", ".1%"),
        FigureColumn("Both score", "both_score", ".1%"),
        FigureColumn("Favourite wins", "favourite", ".1%"),
    )
    rows = [Row(league_name(name, sport), figures) for name, figures in leagues.items()]
    known = [column for column in columns if column.key in rows[0].figures]
    return FigureTable(
        "League", known, rows, "The favourite is the market's, where it gave prices."
    )


def main_tables(summary: Figures) -> Iterator[FigureTable]:
    """The tables of a summary's models, strategies and leagues, whichever it has."""
    yield from score_tables(summary.get("models", {}))
    if summary.get("strategies"):
        yield strategy_table(summary["strategies"])
    if summary.get("leagues"):
        yield league_table(summary["leagues"], sport_of(summary))
