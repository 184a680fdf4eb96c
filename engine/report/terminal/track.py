"""A live record beside its backtest, as terminal tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import Group, RenderableType

from overround.report.figures import interval, money, number, percent
from overround.report.sheets import SIMULATED, verdict_of
from overround.report.terminal.tables import doubt_lines, plain, table

Figures = Mapping[str, Any]
_HEADERS = ("Bets", "Staked", "Profit", "ROI", "ROI, 95%", "CLV")


def track_view(summary: Figures) -> Group:
    data = summary["data"]
    parts: list[RenderableType] = [plain(summary["name"], "bold")]
    if data["simulated"]:
        parts.append(plain(SIMULATED, "yellow"))
    parts.append(plain(f"Logs from {data['start']} to {data['end']}, as of {summary['as_of']}"))
    for name, each in summary["strategies"].items():
        parts += ["", *_strategy(name, each, summary["backtest_data"])]
    return Group(*parts)


def _strategy(name: str, figures: Figures, period: Figures | None) -> Iterator[RenderableType]:
    records = {"Live": figures["live"], "Backtest, same weeks": figures["same_weeks"]}
    if period:
        records[f"Backtest, {period['start']} to {period['end']}"] = figures["backtest"]
    yield table(f"Strategy {name}", _HEADERS, (_row(*each) for each in records.items()))
    yield ""
    taken, gaps = figures["taken"], figures["profit_gap"]
    got = f"{percent(figures['price_gap'])} on average, and worse on {figures['worse_prices']:,}"
    rows = (
        ("Missed", f"{figures['missed']:,}", money(gaps["missed"])),
        ("Added", f"{figures['added']:,}", money(gaps["added"])),
        ("Taken: other stakes", f"{taken:,}", money(gaps["stakes"])),
        ("Taken: other prices and results", f"{taken:,}", money(gaps["prices"])),
    )
    yield table("Live, against the same weeks", ("Bets", "Profit gap"), rows)
    yield ""
    if taken:
        yield plain(f"The prices got, against those modelled: {got} of {taken:,}.")
    if waiting := figures["open"]["bets"]:
        yield plain(f"Open bets: {waiting:,}, with {figures['open']['at_stake']:,.2f} at stake.")
    promise = figures["promise"]
    yield plain(_on_promise(promise), "bold red" if promise["status"] == "short" else "bold")
    yield from doubt_lines(figures["live"])
    if period:
        yield plain(f"The backtest: {verdict_of(figures['backtest'])}")
        yield from doubt_lines(figures["backtest"])


def _row(title: str, figures: Figures) -> list[str]:
    return [
        title,
        number(figures["bets"], ",.0f"),
        number(figures["staked"], ",.0f"),
        money(figures["profit"]),
        percent(figures["roi"]),
        interval(figures["roi_interval"], "+.0%"),
        percent(figures["clv"]),
    ]


def _p(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def _on_promise(promise: Figures) -> str:
    if promise["status"] == "untested":
        return "Not tested: that takes a settled bet, and some weeks of backtest before the logs."
    tests = {key.upper(): promise[key] for key in ("roi", "clv") if promise[key]}
    if promise["status"] == "short":
        return "Short of the backtest's promise: " + " ".join(
            f"{name} is below {percent(each['promised'])} by more than luck explains, as first "
            f"seen on {each['short_since']} ({_p(each['p_value'])})."
            for name, each in tests.items()
            if each["short_since"]
        )
    floors = " or ".join(f"{name} is below {percent(t['promised'])}" for name, t in tests.items())
    p_value = min(each["p_value"] for each in tests.values())
    return (
        f"Within the backtest's promise so far: nothing shows that {floors} (p = {p_value:.2f}). "
        "That does not confirm an edge."
    )
