"""A summary as lines and tables of text, which the terminal, the page and a notebook all show."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from statistics import mode
from typing import Any, NamedTuple

from overround.data.leagues import NO_LEAGUE
from overround.data.tables import AVERAGE, BEST, UNNAMED
from overround.errors import listing
from overround.markets.catalogue import RESULTS
from overround.report.figures import interval, money, number, p_value, percent
from overround.report.words import league_name, sport_of
from overround.scenario.settings import as_list
from overround.sports import Sport

Figures = Mapping[str, Any]
_COLOURS = 8
_SELLERS = {
    UNNAMED: "your file",
    BEST: "whichever bookmaker pays most (`best`)",
    AVERAGE: "the average bookmaker (`average`)",
}


class SheetColumn(NamedTuple):
    header: str  # a line break is for the terminal
    key: str
    write: Callable[[Any], str]
    brief: bool = True  # whether the terminal has room for it


class Row(NamedTuple):
    name: str
    figures: Figures
    series: int | None = None  # the place of its colour in the charts
    remark: str = ""
    detail: str = ""  # how it was set up, in the scenario's own words


class FigureTable(NamedTuple):
    title: str  # the header of the names
    columns: Sequence[SheetColumn]
    rows: Sequence[Row]
    note: str = ""
    # On the page: what a click on a row chooses, the choice that shows it, and its pairs' name.
    chooses: str = ""
    when: Mapping[str, str] = {}
    pairs: str = ""

    def cells(self, row: Row) -> list[str]:
        return [column.write(row.figures.get(column.key)) for column in self.columns]

    @property
    def doubts(self) -> list[str]:
        """Each once, with the rows that it is about. Only rows with a verdict show theirs."""
        about: dict[str, list[str]] = {}
        for row in (row for row in self.rows if row.remark):
            for doubt in shown_doubts(row.figures):
                about.setdefault(doubt, []).append(row.name)
        return [f"Doubt on {listing(names, 8)}: {doubt}" for doubt, names in about.items()]

    @property
    def drawn_intervals(self) -> list[str]:
        """There is room to draw only the first."""
        return [column.key for column in self.columns if column.key.endswith("interval")][:1]

    @property
    def reach(self) -> tuple[float, float]:
        """The least and greatest of 0 and the intervals: the scale on which to draw them."""
        found = (row.figures.get(key) or () for row in self.rows for key in self.drawn_intervals)
        bounds = [0.0, *chain.from_iterable(found)]
        return min(bounds), max(*bounds, min(bounds) + 1e-9)


def shown_doubts(figures: Figures) -> Sequence[str]:
    """They are reasons to distrust a good result, so a plainly bad one is spared them."""
    return () if figures.get("conclusion") == "no-edge" else figures.get("doubts", ())


def series_places(rivals: Mapping[str, Figures]) -> dict[str, int]:
    """Each strategy's or model's colour. Only the first few lines show, so those are the best."""

    def shortfall(name: str) -> float:
        gap = rivals[name].get("rps_gap")
        return float(-rivals[name].get("profit", -math.inf if gap is None else -gap))

    names = sorted(rivals, key=shortfall) if len(rivals) > _COLOURS else rivals
    return {name: place for place, name in enumerate(names)}


def written(spec: str) -> Callable[[float | None], str]:
    return lambda value: number(value, spec)


STRATEGY = (
    SheetColumn("Bets", "bets", written(",.0f")),
    SheetColumn("Won", "hit_rate", written(".0%"), brief=False),
    SheetColumn("Staked", "staked", lambda value: money(value).lstrip("+"), brief=False),
    SheetColumn("Profit", "profit", money),
    SheetColumn("Model\nexpects", "expected_profit", money),
    SheetColumn("Market\nexpects", "market_expected_profit", money),
    SheetColumn("ROI", "roi", percent),
    SheetColumn("95% interval", "roi_interval", interval),
    SheetColumn("CLV", "clv", percent),
    SheetColumn("CLV interval", "clv_interval", interval, brief=False),
    SheetColumn("Draw-\ndown", "max_drawdown", written(".0%")),
)
MODEL = (
    SheetColumn("Forecasts", "forecasts", written(",")),
    SheetColumn("Accuracy", "accuracy", written(".1%")),
    SheetColumn("Log loss", "log_loss", written(".4f")),
    SheetColumn("Brier", "brier", written(".4f"), brief=False),
    SheetColumn("RPS", "rps", written(".4f")),
    SheetColumn("Market RPS", "market_rps", written(".4f")),
    SheetColumn("Gap", "rps_gap", written("+.4f")),
    SheetColumn("95% interval", "rps_gap_interval", lambda bounds: interval(bounds, "+.4f")),
)
_MARKET = (
    SheetColumn("Market", "market", str),
    SheetColumn("Forecasts", "forecasts", written(",")),
    SheetColumn("Log loss", "log_loss", written(".4f")),
    SheetColumn("Market log loss", "market_log_loss", written(".4f")),
    SheetColumn("Gap", "log_loss_gap", written("+.4f")),
    SheetColumn("95% interval", "log_loss_gap_interval", lambda bounds: interval(bounds, "+.4f")),
)
_AS_WRITTEN = SheetColumn("RPS as\nwritten", "baseline_rps", written(".4f"))
_LUCK = (
    SheetColumn("p-value", "p_value", p_value),
    SheetColumn("Corrected", "p_value_adjusted", p_value),
    SheetColumn("CLV p-value", "clv_p_value_adjusted", p_value),
    SheetColumn("Bets to confirm", "bets_to_confirm", written(",")),
    SheetColumn("Rank, model", "model_rank", written(".0%")),
    SheetColumn("Rank, market", "market_rank", written(".0%")),
    SheetColumn("Ruin, record", "record_ruin", written(".1%")),
    SheetColumn("Ruin, market", "market_ruin", written(".1%")),
)


def simulated_note(sport: Sport) -> str:
    return f"Simulated data: the {sport.competitor}s, results and prices are invented."


def facts(summary: Figures) -> Iterator[str]:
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
    """The usual one, then those of the strategies that have their own."""
    amounts = {name: f"{each['bankroll']:,.10g}" for name, each in strategies.items()}
    usual = mode(amounts.values())
    others = [f"{name} {amount}" for name, amount in amounts.items() if amount != usual]
    return f"Bankroll {usual} ({listing(others)})" if others else f"Bankroll {usual}"


def verdict_of(figures: Figures) -> str:
    """Folders of earlier releases have no conclusion."""
    word = {"edge": "Edge. ", "unclear": "Unclear. "}.get(figures.get("conclusion", ""), "")
    return f"{word if figures['bets'] else ''}{figures['verdict']}"


def strategy_sheet(strategies: Mapping[str, Figures]) -> FigureTable:
    places = series_places(strategies)
    rows = [Row(name, each, places[name], verdict_of(each)) for name, each in strategies.items()]
    note = "An interval that spans 0 could be luck. CLV is the edge at closing prices."
    return FigureTable("Strategy", STRATEGY, rows, note, "strategy")


def luck_sheet(strategies: Mapping[str, Figures]) -> FigureTable:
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


def model_sheet(models: Mapping[str, Figures]) -> FigureTable:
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


def market_sheet(models: Mapping[str, Figures]) -> FigureTable:
    """Each model on the markets that are bet, but for the one that `model_sheet` has."""
    places = series_places(models)
    rows = [
        Row(name, {**figures, "market": market}, places[name])
        for name, each in models.items()
        for market, figures in each.get("markets", {}).items()
        if market != each["market"] or not each["forecasts"]
    ]
    note = "Lower log loss is better. Both are at the bookmaker's lines, with pushes left out."
    return FigureTable("Model", _MARKET, rows, note, "model")


def choice_sheet(summary: Figures, rows: Sequence[Row], note: str) -> FigureTable:
    """A sweep's ways to choose a variant, by the figures that they all have."""
    columns = STRATEGY if summary["subject"] == "strategy" else (*MODEL, _AS_WRITTEN)
    shared = [column for column in columns if all(column.key in row.figures for row in rows)]
    return FigureTable("Choice", shared, rows, note)


def league_sheet(leagues: Mapping[str, Figures], sport: Sport) -> FigureTable:
    """With those of the columns that mean something in this sport."""
    columns = (
        SheetColumn("Matches", "matches", written(",")),
        *(SheetColumn(result.capitalize(), result, written(".1%")) for result in RESULTS),
        SheetColumn(sport.unit.capitalize(), "goals", written(".2f")),
        SheetColumn("Over 2.5", "over", written(".1%")),
        SheetColumn("Both score", "both_score", written(".1%")),
        SheetColumn("Favourite wins", "favourite", written(".1%")),
    )
    rows = [Row(league_name(name, sport), figures) for name, figures in leagues.items()]
    known = [column for column in columns if column.key in rows[0].figures]
    return FigureTable(
        "League", known, rows, "The favourite is the market's, where it gave prices."
    )


def sheets(summary: Figures) -> dict[str, FigureTable]:
    """The tables that a summary has rows for, by their keys in it."""
    makers: dict[str, Callable[[Any], FigureTable]] = {
        "models": model_sheet,
        "markets": market_sheet,
        "strategies": strategy_sheet,
        "leagues": lambda leagues: league_sheet(leagues, sport_of(summary)),
    }
    parts = {**summary, "markets": summary.get("models")}
    tables = {key: make(parts[key]) for key, make in makers.items() if parts.get(key)}
    return {key: each for key, each in tables.items() if each.rows}
