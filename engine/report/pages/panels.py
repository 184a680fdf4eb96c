"""The figures at the top of a page, for whichever strategy or model is chosen."""

from collections.abc import Iterator

from overround.analysis import Figures
from overround.analysis.risk import RUIN
from overround.report.figure_table import shown_doubts
from overround.report.figures import interval, money, number, percent
from overround.report.pages.page import Panel, Tile
from overround.report.summary_tables import verdict_of

_FEW_BETS = 200
_STANDING = {"edge": 2, "doubtful": 1}


def opening_choice(summary: Figures) -> dict[str, str]:
    """The strategy with the best evidence and its model, or else the model nearest the market."""
    strategies, models, chosen = summary["strategies"], summary["models"], {}
    if models:
        gaps = {name: each["rps_gap"] for name, each in models.items()}
        chosen["model"] = min(gaps, key=lambda name: (gaps[name] is None, gaps[name]))
    if strategies:
        chosen["strategy"] = max(strategies, key=lambda name: _evidence(strategies[name]))
    return chosen


def _evidence(figures: Figures) -> tuple[float, ...]:
    """A high ROI is no evidence if it ended in ruin or rests on a few bets."""
    low, _ = figures["roi_interval"] or (-1.0, 0.0)
    return (
        figures["bets"] > 0,
        figures["final_bankroll"] > RUIN * figures["bankroll"],
        _STANDING.get(figures.get("conclusion", ""), 0),
        figures["bets"] >= _FEW_BETS,
        (figures.get("clv_interval") or [low])[0],
    )


def panels(summary: Figures) -> Iterator[Panel]:
    strategies, models = summary["strategies"], summary["models"]
    for name, each in strategies.items():
        tiles = [*_of_strategy(each), *_of_model(each["model"], models.get(each["model"]))][:4]
        if len(tiles) < 4:
            tiles.append(Tile("Drawdown", f"{each['max_drawdown']:.0%}", "the deepest fall"))
        yield Panel(tiles, {"strategy": name}, verdict_of(each), shown_doubts(each))
    if not strategies:
        for name, each in models.items():
            tiles = [
                *_of_model(name, each),
                Tile("Accuracy", number(each["accuracy"], ".1%"), "its likeliest outcome came"),
                Tile("Forecasts", f"{each['forecasts']:,}", "of played matches"),
            ]
            yield Panel(tiles, {"model": name})


def _of_strategy(figures: Figures) -> Iterator[Tile]:
    yield Tile("Profit", money(figures["profit"]), f"on {figures['bets']:,.0f} bets")
    if figures["roi"] is not None:
        yield Tile("ROI", percent(figures["roi"]), interval(figures["roi_interval"]))
    if figures["clv"] is not None:
        details = [interval(figures["clv_interval"])] if figures.get("clv_interval") else []
        if figures["clv_coverage"] < 0.995:
            details.append(f"on {figures['clv_coverage']:.0%} of its stakes")
        yield Tile("CLV", percent(figures["clv"]), ", ".join(details))


def _of_model(name: str, figures: Figures | None) -> Iterator[Tile]:
    if figures and figures["rps_gap"] is not None:
        detail = f"the market's is {figures['market_rps']:.4f}; lower is better"
        yield Tile(f"Forecast error (RPS) of {name}", f"{figures['priced_rps']:.4f}", detail)
