"""One match's explanation for the terminal."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from overround.analysis import Figures
from overround.data.leagues import NO_LEAGUE
from overround.data.tables import SIDE_NAMES
from overround.errors import listing
from overround.report.figures import NONE, any_value, number, percent
from overround.report.terminal.text import WIDTH, plain, text_table, title_lines
from overround.report.words import bet_name, column_name, with_names
from overround.sports import SPORTS, Sport

_MOST_DECISIONS, _MOST_VALUES, _MODELS_ABREAST = 6, 24, 2
_STYLES = {"bet": "green", "cut": "yellow", "passed": ""}


def explanation_view(summary: Figures) -> Group:
    return Group(*_parts(summary if SPORTS[summary["sport"]].has_home else _by_name(summary)))


def _by_name(summary: Figures) -> Figures:
    """Where nobody is at home, each selection goes by the name of the side that it backs."""
    sides = {side: summary["match"][side] for side in SIDE_NAMES}
    keys = {f"p_{side}": f"p_{name}" for side, name in sides.items()}

    def named(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {keys.get(key, key): named(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [named(each) for each in value]
        if key == "reason" and " preferred " in value:  # others may quote a `where`
            said, _, rivals = value.partition(" preferred ")
            return f"{said} preferred {with_names(rivals, **sides)}"
        return with_names(value, **sides) if key in ("offer", "selection") else value

    return dict(named(summary))


def _parts(summary: Figures) -> Iterator[RenderableType]:
    match, decisions, sport = summary["match"], summary["decisions"], SPORTS[summary["sport"]]
    league = "" if match["league"] == NO_LEAGUE else f", {match['league']}"
    when = f"{match['date']} {(match.get('time') or '')[:5]}".strip()
    score = "" if match.get("home_goals") is None else f". It ended {_score(match)}"
    title = f"{match['home']} v {match['away']}{league}, {when}{score}"
    yield from title_lines(title, summary["simulated"], sport)
    for change in summary["changes"]:
        yield plain(change, "bold yellow")
    shown = _worth_showing(decisions)
    before: Figures = {}
    for place in shown:
        yield from ("", *_decision(decisions[place], before, place, len(decisions), sport))
        before = decisions[place]
    if hidden := len(decisions) - len(shown):
        yield from ("", plain(f"{hidden:,} more decisions are in the summary: see --json.", "dim"))
    if summary["changes"] and summary["forecasts"]:
        yield from ("", plain("The run's own forecasts", "bold"), _forecasts(summary["forecasts"]))
    yield from ("", plain("The run's bets", "bold"))
    yield _bets(summary["bets"]) if summary["bets"] else plain("None on this match.")


def _worth_showing(decisions: Sequence[Figures]) -> list[int]:
    """If there are many decisions: the first, the last, and some at which a stake was asked."""
    if len(decisions) <= _MOST_DECISIONS:
        return list(range(len(decisions)))
    staked = [
        place
        for place, each in enumerate(decisions)
        if any(choice["asked"] for own in each["strategies"].values() for choice in own)
    ]
    return sorted({0, *staked[: _MOST_DECISIONS - 2], len(decisions) - 1})


def _decision(
    own: Figures, before: Figures, place: int, count: int, sport: Sport
) -> Iterator[RenderableType]:
    """Leaves out whatever has not changed since the decision that was shown `before`."""
    time, hours = dt.datetime.fromisoformat(own["decided_at"]), own["hours_left"]
    title = f"Decision {place + 1:,} of {count:,}" if count > 1 else "Decision"
    start = "kick-off" if sport.name.endswith("football") else "the start"
    lead = f"{round(hours, 1):g} hours before {start}" if hours else f"at {start}"
    yield plain(f"{title}: {time:%a %Y-%m-%d %H:%M}, {lead}", "bold underline")
    known = [(each["team"], _results(each)) for each in own["results"]]
    if own["columns"]:
        known.append(("Columns", _values(own["columns"], sport)))
    if any(own[key] != before.get(key) for key in ("results", "columns")):
        yield from ("", plain("Known", "bold"), _grid(known))
    if own["features"] and own["features"] != before.get("features"):
        yield from ("", plain("Features", "bold"))
        yield _grid((name, _values(values, sport)) for name, values in own["features"].items())
    if any(own["forecasts"].values()) and own["forecasts"] != before.get("forecasts"):
        yield from ("", _forecasts(own["forecasts"]))
    yield from _offers(own["offers"])
    for name, choices in own["strategies"].items():
        if choices:
            yield from ("", plain(name, "bold"), _grid(_choices(choices), WIDTH // 8))
    if own["strategies"] and not any(own["strategies"].values()):
        yield from ("", plain("No price was on offer, so no strategy could bet."))


def _results(team: Figures) -> str:
    known = [f"{each['home']} {_score(each)} {each['away']}" for each in reversed(team["known"])]
    text = "No earlier result."
    if known:
        text = f"Up to {team['known'][-1]['date']}, latest first: {', '.join(known)}."
    if unknown := ["{home} v {away} on {date}".format(**each) for each in team["unknown"]]:
        text += f" Not yet known: {listing(unknown)}."
    return text


def _score(match: Figures) -> str:
    return f"{match['home_goals']:g}-{match['away_goals']:g}"


def _values(values: Figures, sport: Sport) -> str:
    pairs = (f"{column_name(name, sport)}={any_value(value)}" for name, value in values.items())
    return listing(pairs, _MOST_VALUES)


def _forecasts(models: Mapping[str, Figures]) -> Table:
    keys = sorted(
        dict.fromkeys(key for each in models.values() for key in each),
        key=lambda key: key.endswith("_rate"),
    )
    headers = [key.removeprefix("p_").replace("_rate", " goals") for key in keys]
    headers = [each[:1].upper() + each[1:] for each in headers]
    rows = (
        [name, *(number(own.get(key), ".1%" if key.startswith("p_") else ".2f") for key in keys)]
        for name, own in models.items()
    )
    return text_table("Forecast", headers, rows)


def _offers(offers: Sequence[Figures]) -> Iterator[RenderableType]:
    if not offers:
        return
    headers = ["Bookmaker", "Odds", "Market", "Edge at\nthe close"]
    rows = [
        [
            *(each["offer"], each["bookmaker"], f"{each['odds']:.2f}"),
            *(number(each["market_probability"], ".1%"), percent(each["closing_edge"])),
        ]
        for each in offers
    ]
    models = list(offers[0]["models"])
    for first in range(0, max(len(models), 1), _MODELS_ABREAST):
        names = models[first : first + _MODELS_ABREAST]
        for row, each in zip(rows, offers, strict=True):
            row += [_view(each["models"][name]) for name in names]
        yield from ("", text_table("Offer", [*headers, *(plain(n).plain for n in names)], rows))
        headers, rows = [], [row[:1] for row in rows]
    note = "Probabilities, with each model's edge in brackets. No decision reads the closing edge."
    yield plain(note, "dim")


def _view(model: Figures) -> str:
    if model["probability"] is None:
        return NONE
    edge = f"({percent(model['edge'])})"
    return f"{model['probability']:.1%} {edge:>8}"


def _choices(choices: Sequence[Figures]) -> Iterator[tuple[Text, str]]:
    """The orders, and then the offers that were passed, with each reason once."""
    passed: dict[tuple[str, str], list[str]] = {}
    for each in choices:
        member = f"{each['member']}: " if each["member"] else ""
        if each["action"] == "passed":
            passed.setdefault((member, each["reason"]), []).append(each["offer"])
        else:
            bet = f"{each['stake']:,.2f} on {each['offer']}, offered at {each['odds']:.2f}"
            action = plain(each["action"].capitalize(), _STYLES[each["action"]])
            yield action, f"{member}{bet}. {each['reason']}"
    for (member, reason), offers in passed.items():
        yield plain("Passed"), f"{member}{listing(offers, 8)}. {reason}"


def _bets(bets: Sequence[Figures]) -> Table:
    rows = []
    for each in bets:
        name = bet_name(each["side"], each["market"], each["selection"], each["line"])
        amounts = f"{each['odds']:.2f}", f"{each['stake']:,.2f}", number(each["profit"], "+,.2f")
        rows.append([each["strategy"], each["placed_at"][5:16], name, each["bookmaker"], *amounts])
    return text_table("Strategy", ("Placed", "Bet", "Bookmaker", "Odds", "Stake", "Profit"), rows)


def _grid(rows: Iterable[tuple[str | Text, str]], widest: int = WIDTH // 4) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(overflow="fold", max_width=widest)
    grid.add_column(overflow="fold")
    for label, text in rows:
        grid.add_row(label if isinstance(label, Text) else plain(label), plain(text))
    return grid
