"""Picks as terminal tables."""

import datetime as dt
import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Group, RenderableType

from overround.analysis import Figures
from overround.data.tables import UNNAMED
from overround.markets.catalogue import RESULTS
from overround.report.figures import NONE, interval, number, percent
from overround.report.summary_tables import bankrolls, verdict_of
from overround.report.terminal.text import doubt_lines, plain, text_table, title_lines
from overround.report.words import bet_name, sport_of, with_names
from overround.sports import Sport


def picks_view(summary: Figures) -> Group:
    parts = list(title_lines(summary["name"], summary["data"]["simulated"], sport_of(summary)))
    parts.append(plain(f"Fixtures: {summary['data']['fixtures']:,}, as of {summary['as_of']}"))
    if summary["strategies"]:
        parts.append(plain(bankrolls(summary["strategies"])))
    draws = any(row["p_draw"] is not None for row in summary["fixtures"])
    order = "Home, draw, away" if draws else "Chances"
    results = (row for row in summary["fixtures"] if row["p_home"] is not None)
    for model, rows in groupby(results, lambda row: row["model"]):
        headers = (order, "Fair odds", "Prices")
        parts += ["", text_table(f"Model {model}", headers, map(_forecast, rows))]
    for name in summary["strategies"]:
        bets = [bet for bet in summary["bets"] if bet["strategy"] == name]
        parts += ["", *_strategy(name, bets, summary["backtest"], sport_of(summary))]
        parts += _position(summary["strategies"][name])
    if summary["bets"] and len(summary["strategies"]) > 1:
        warning = "Each strategy stakes from its whole bankroll: follow only one."
        parts += ["", plain(warning, "dim")]
    return Group(*parts)


def _fixture(row: Figures) -> str:
    return f"{dt.date.fromisoformat(row['date']):%a %d %b} {row['home']} v {row['away']}"


def _forecast(row: Figures) -> list[str]:
    specs = {"p": "5.1%", "fair": "5.2f", "odds": "5.2f"}
    results = [name for name in RESULTS if row[f"p_{name}"] is not None]
    triples = (
        " ".join(number(row[f"{key}_{name}"], spec).rjust(5) for name in results)
        for key, spec in specs.items()
    )
    return [_fixture(row), *triples]


def _strategy(
    name: str, bets: Sequence[Figures], backtest: Figures | None, sport: Sport
) -> Iterator[RenderableType]:
    if bets:
        pushes = any(map(_push, bets))
        chances = ("Chance", "Push") if pushes else ("Chance",)
        headers = ("Bet", *chances, "Fair", "Price", "Edge", "Worst\nprice", "Stake")
        yield text_table(f"Strategy {name}", headers, (_bet(bet, pushes, sport) for bet in bets))
        if pushes:
            yield plain("Push is the chance that all or half of the stake is returned.", "dim")
    else:
        yield plain(f"Strategy {name}: no bet.", "bold")
    if backtest:
        past, period = backtest["strategies"][name], backtest["data"]
        roi = f"{percent(past['roi'])} ({interval(past['roi_interval'])})"
        yield plain(
            f"Backtest, {period['start']} to {period['end']}: {past['bets']:,.0f} bets, ROI "
            f"{roi}, CLV {percent(past['clv'])}."
        )
        yield plain(verdict_of(past))
        yield from doubt_lines(past)


def _position(figures: Figures) -> Iterator[RenderableType]:
    """The profit, open bets and accounts in the logs, before these picks."""
    if "accounts" not in figures:
        return
    yield plain(
        f"Your logs: a settled profit of {figures['settled_profit']:+,.2f}. Open bets: "
        f"{figures['open_bets']:,}, with {figures['at_stake']:,.2f} at stake."
    )
    if accounts := figures["accounts"]:
        rows = (
            [
                name,
                number(each["profit"], "+,.2f"),
                *(number(each[key], ",.2f") for key in ("at_stake", "cash")),
                each["restricted"] or NONE,
            ]
            for name, each in accounts.items()
        )
        yield from ("", text_table("Account", ("Profit", "At stake", "Cash", "Restricted"), rows))


def _push(bet: Figures) -> float:
    return float(sum(bet[chance] or 0.0 for chance in ("push", "half_win", "half_loss")))


def _bet(bet: Figures, pushes: bool, sport: Sport) -> list[str]:
    implied = sport.market, "handicap"
    name = bet_name(bet["side"], bet["market"], bet["selection"], bet["line"], implied)
    where = "" if bet["bookmaker"] == UNNAMED else f"at {bet['bookmaker']}"
    if not sport.has_home:
        name = with_names(name, bet["home"], bet["away"])
    return [
        _fixture(bet),
        f"{name} {where}".strip(),
        number(bet["probability"], ".1%"),
        *([number(_push(bet) or None, ".1%")] if pushes else []),
        number(bet["fair_odds"], ".2f"),
        number(bet["odds"], ".2f"),
        percent(bet["edge"]),
        number(_pennies(bet["worst_odds"], up=bet["side"] != "lay"), ".2f"),
        number(_pennies(bet["stake"], up=False), ",.2f"),
    ]


def _pennies(amount: float | None, up: bool) -> float | None:
    """A limit is rounded to its safe side."""
    if amount is None:
        return None
    pennies = round(amount * 100, 6)
    return (math.ceil(pennies) if up else math.floor(pennies)) / 100
