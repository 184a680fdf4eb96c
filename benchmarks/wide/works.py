"""What is timed: a scenario for each kind, source and command."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks.harness import Bench
from benchmarks.inputs import all_divisions, simulated
from benchmarks.wide.files import Files
from overround.features.contract import FEATURES
from overround.forecast.kinds import MODELS
from overround.replay.strategy import RULES, STAKING

Tables = dict[str, Any]
# One fit on a fixed number of matches, so that only the forecasting grows with the data.
_ONE_FIT = {"retrain": "never", "window": "3000 matches"}
_MARKET = {"models": {"m": {"kind": "market"}}}
_FAVOURITE = {"strategies": {"s": {"kind": "favourite"}}}
_LINE_UPS = ("formations", "player-attributes", "team-attributes")
_XG = ("attributes", "column", "full-set", "xg-lags")


class Work(NamedTuple):
    label: str
    tables: Tables  # in place of the size's own
    command: str = "run"
    reads: bool = False  # whether reading the data is the work, or part of it


def sizes(bench: Bench) -> dict[str, Tables]:
    real = {"walk_forward": {"start": "2023-07-01"}, "betting": {"bookmaker": "bet365"}}
    league = {"source": "football-data", "leagues": "E0", "seasons": "2022..2023"}
    return {
        "season": real | {"data": league},
        "real": real | {"data": all_divisions(bench, "2005..2024")},
        "simulated": simulated(10),
        "tenfold": simulated(100),
    }


def works(scenario: Tables, files: Files) -> Iterator[Work]:
    """What needs one publisher's data runs on the real sizes alone."""
    data, settings = scenario["data"], _settings(files)
    facts = data | {"join": [{"source": "file", "path": files.facts, "known_before": ["rating"]}]}
    special: dict[str, Tables | None] = {kind: {"data": facts} for kind in _XG}
    special |= _published(scenario)
    # Pooled, its columns would grow with the matches.
    special["teams"] = {"walk_forward": scenario["walk_forward"] | {"training": "per-league"}}

    yield Work(f"source {data['source']}", _FAVOURITE, reads=True)
    own = {"data": {"source": "file", "path": files.matches}, "betting": {}}
    yield Work("source file", _FAVOURITE | own, reads=True)
    yield Work("join file", _FAVOURITE | {"data": facts}, reads=True)
    for label, kind in (("source european-soccer", "formations"), ("join 538", "fivethirtyeight")):
        if needs := special[kind]:
            yield Work(label, _MARKET | needs, reads=True)

    for kind in FEATURES.kinds():
        model = {"kind": "softmax", "features": {"kind": kind, **settings.get(kind, {})}}
        if (needs := special.get(kind, {})) is not None:
            yield Work(f"feature {kind}", {"models": {"m": model | _ONE_FIT}} | needs)
    for kind in MODELS.kinds():
        model = {"kind": kind, **settings.get(kind, {}), **_ONE_FIT}
        if (needs := special.get(kind, {})) is not None:
            yield Work(f"model {kind}", {"models": {"m": model}} | needs)
    for kind in (each for each in RULES.kinds() if each != "portfolio"):
        model = {} if kind == "recorded" else {"model": "m"}
        strategy = {"kind": kind, **model, **settings.get(kind, {})}
        yield Work(f"rule {kind}", _MARKET | {"strategies": {"s": strategy}})
    for kind in STAKING.kinds():
        strategy = {"kind": "every-value", "model": "m", "stake": {"kind": kind}}
        best = {"betting": {"bookmaker": "best"}, "strategies": {"s": strategy}}
        yield Work(f"stake {kind}", _MARKET | best)

    yield from _beyond_kinds(scenario)

    whole = {
        "models": {"goals": {"kind": "dixon-coles"}},
        "strategies": {"value": {"kind": "value", "model": "goals"}, "s": {"kind": "favourite"}},
        "sweep": {"strategies.value.min_edge": {"from": 0, "to": 0.2, "steps": 1000}},
    }
    commands = ("run", "compare", "explain", "sweep", "audit", "picks", "track")
    for command in (*commands, "data check", "data explore"):
        yield Work(f"command {command}", whole, command, reads=True)


def _beyond_kinds(scenario: Tables) -> Iterator[Work]:
    """Angles, accounts, decisions, markets and sports."""
    data, betting, invented = scenario["data"], scenario["betting"], "countries" in scenario["data"]
    angle = {"where": "selection = 'away' and team_rest_days <= 6 and opponent_win_streak > 1"}
    yield Work("angle", {"strategies": {"s": angle}})
    names = ["soft", "sharp", "loose"] if invented else ["bet365", "bwin", "william-hill"]
    limited = {
        "betting": {"bookmaker": names, "bankroll": 1e6, "capacity": [1, 10]},
        "accounts": {name: {"max_stake": 0.4} for name in names},
    }
    yield Work("accounts", _FAVOURITE | limited)
    both = {"kind": "portfolio", "strategies": {"s": 1, "a": 2}}
    parts = {"strategies": {"s": {"kind": "favourite"}, "a": angle, "both": both}}
    yield Work("accounts, portfolio", limited | parts)

    def value(model: Tables, **changes: Any) -> Tables:
        strategies = {"s": {"kind": "value", "model": "m", "rebet": True}}
        return {"models": {"m": model}, "strategies": strategies, "betting": betting | changes}

    goals = {"kind": "dixon-coles", **_ONE_FIT}
    yield Work("decide twice", value(goals, decide=["early", "kickoff"]))
    if invented:
        # Timed and side prices are many times as many, so they cover fewer seasons.
        recent = data | {"seasons": "2020..2024"}
        feed = {"data": recent | {"updates": 3}}
        yield Work("decide at updates", value(goals, decide="updates") | feed)
        for market in ("half-time-1x2", "corners-totals"):
            implied = value({"kind": "implied", **_ONE_FIT}, markets=market)
            yield Work(f"market {market}", implied | {"data": recent | {"markets": market}})
    ratings = {"kind": "market-ratings", **_ONE_FIT}
    for sport, own in _sports(data).items():
        markets = ["moneyline"] + ([] if sport == "tennis" else ["handicap", "totals"])
        prices = betting if invented else {"bookmaker": "bet365"} if sport == "tennis" else {}
        tables = value(ratings) | {"data": own, "betting": prices | {"markets": markets}}
        yield Work(f"sport {sport}", tables)


def _sports(data: Tables) -> dict[str, Tables]:
    if data["source"] == "simulated":
        return {sport: data | {"sport": sport} for sport in ("tennis", "basketball")}
    seasons = {"seasons": data["seasons"]}
    return {
        "tennis": {"source": "tennis-data", **seasons},
        "american-football": {"source": "nflverse", **seasons},
    }


def _settings(files: Files) -> dict[str, Tables]:
    """For the kinds that need some."""
    return {
        "attributes": {"names": ["rating"]},
        "full-set": {"statistics": ["goals", "shots", "shots_on_target", "corners", "xg"]},
        "column": {"name": "rating"},
        "adjusted": {"model": "dixon-coles", "path": files.adjustments},
        "classifier": {"estimator": "sklearn.naive_bayes:GaussianNB"},
        "file": {"path": files.forecasts},
        "always": {"selection": "draw"},
        "recorded": {"path": files.bets},
    }


def _published(scenario: Tables) -> dict[str, Tables | None]:
    data = scenario["data"]
    if data["source"] == "simulated":
        return dict.fromkeys([*_LINE_UPS, "fivethirtyeight"])
    one_league = {"seasons": "2014..2015", "leagues": "E0"} if data["leagues"] == "E0" else {}
    line_ups = {
        "data": {"source": "european-soccer", **one_league},
        "walk_forward": {"start": "2015-07-01"},
        "betting": {"bookmaker": "bet365", "decide": "kickoff"},
    }
    forecasts = {
        "data": data | {"join": ["fivethirtyeight"]},
        "walk_forward": {"start": "2022-07-01"},
        "betting": {"bookmaker": "bet365", "prices": "closing"},
    }
    return dict.fromkeys(_LINE_UPS, line_ups) | {"fivethirtyeight": forecasts}
