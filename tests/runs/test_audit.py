"""The audit passes honest scenarios, and catches a planted leak of each kind."""

import datetime as dt
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.analysis.yardstick import Yardstick
from overround.data.joins.dated import add_dated
from overround.data.quotes import sort_quotes
from overround.environment import make_environment
from overround.forecast import work
from overround.forecast.targets import Question
from overround.runs.audit.run import audit, audit_plan
from overround.runs.plan import make_plan
from overround.scenario.betting import Betting
from overround.scenario.scenario import load
from overround.timeline.clock import as_datetimes, read_clock
from overround.timeline.unknown import alter_unknown
from support import SMALL, books_of, cli, small, small_league, timeline_of, write

LEAKS = """
import numpy as np
import polars as pl
from overround import Model, rule
from overround.features.contract import Columns, Feature, Features

def price(timeline, timing, rows=pl.all().last()):
    quotes = timeline.data.quotes.filter(timing=timing, market="1x2", bookmaker="soft")
    quotes = quotes.filter(selection="home")
    return quotes.group_by("match").agg(rows).sort("match")["odds"].to_numpy()

def dated(timeline):
    table = timeline.data.dated[0].group_by("key").agg(pl.col("worth").last())
    return np.full(len(timeline), table["worth"].sum())

PEEKS = {
    "result": lambda timeline: np.sign(timeline.home_goals - timeline.away_goals),
    "previous row's result": lambda timeline: np.append(0, timeline.home_goals[:-1]),
    "statistic": lambda timeline: timeline.column("home_shots"),
    "whole-period mean": lambda timeline: np.full(len(timeline), timeline.away_goals.mean()),
    "closing price": lambda timeline: price(timeline, "closing"),
    "later early price": lambda timeline: np.roll(price(timeline, "early"), -12),
    "later timed price": lambda timeline: price(timeline, "timed"),
    "kick-off column": lambda timeline: timeline.column("line_up"),
    "undeclared column": lambda timeline: timeline.column("crowd"),
    "later row's column": lambda timeline: np.roll(timeline.column("rain"), -12),
    "later dated fact": dated,
    "nothing": lambda timeline: price(timeline, "early") + timeline.column("rain"),
}

class Peek(Feature):
    at: str

    def build(self, timeline):
        return Columns(("peek",), PEEKS[self.at](timeline)[:, None].astype(float))

def chances(lean):
    home = 0.4 + 0.01 * np.tanh(np.nan_to_num(lean))
    return np.stack([home, np.full(len(home), 0.3), 0.7 - home], axis=1)

class Centres(Model):
    def forecast(self, past, fixtures, seed):
        return chances((fixtures.features[:, 0] - fixtures.features[:, 0].mean()) / 100)

class Rows(Feature):
    def build(self, timeline):
        global TIMELINE
        TIMELINE = timeline
        return Columns(("row",), np.arange(len(timeline), dtype=float)[:, None])

class Keeps(Model):
    features: Features = (Rows(),)

    def forecast(self, past, fixtures, seed):
        return chances(TIMELINE.home_goals[fixtures.features[:, 0].astype(int)])

class Spy(Keeps):
    def forecast(self, past, fixtures, seed):
        return chances(np.zeros(len(fixtures.home)))

@rule
class Tipped:
    def choose(self, offers, bankroll):
        return [o for o in offers if TIMELINE.home_goals[o.match] > TIMELINE.away_goals[o.match]]

class Unseeded(Model):
    def forecast(self, past, fixtures, seed):
        return chances(np.random.default_rng().normal(size=len(fixtures.home)))
"""
PEEKS = [line.split('"')[1] for line in LEAKS.splitlines() if line.startswith('    "')][:-1]
VALUE = {"value": {"kind": "value", "model": "m", "stake": {"kind": "kelly", "fraction": 0.1}}}


@pytest.fixture(scope="module")
def leaks(tmp_path_factory):
    return write(tmp_path_factory.mktemp("audit") / "leaks.py", LEAKS)


@pytest.fixture(scope="module")
def league():
    """The small league, with a fact of every other timing."""
    data, random = small_league(), np.random.default_rng(0)
    extra = {name: random.random(data.matches.height) for name in ("line_up", "crowd", "rain")}
    kickoff = as_datetimes(read_clock(data.matches).kickoff + 60)
    timed = data.quotes.filter(timing="closing", bookmaker="soft").with_columns(
        timing=pl.lit("timed", data.quotes["timing"].dtype),
        known_at=pl.lit(kickoff).gather("match"),
    )
    data = replace(
        data,
        matches=data.matches.with_columns(**extra),
        quotes=sort_quotes(pl.concat([data.quotes, timed])),
        known={"line_up": "kickoff", "rain": "before"},
    )
    days = [dt.date(year, 1, 1) for year in range(2018, 2024)]
    worth = pl.DataFrame({"key": "club", "date": days, "worth": random.random(len(days))})
    return add_dated(data, worth, "worth")


def audited(data, cutoffs=2, **tables):
    plan = make_plan(*load(small(**tables)))
    return audit_plan(plan, data, make_environment(jobs=1), cutoffs)


def peeking(leaks, at):
    feature = {"kind": f"{leaks}:Peek", "at": at}
    return {"m": {"kind": "softmax", "features": ["elo", feature], "retrain": "season"}}


@pytest.mark.parametrize("prices", ["early", "closing"])
def test_an_honest_scenario_passes_with_few_refits(league, leaks, prices):
    features = [
        "elo",
        "form",
        "table",
        "market",
        "rain",
        {"kind": f"{leaks}:Peek", "at": "nothing"},
    ]
    features += ["line_up"] * (prices == "closing")
    models = {"m": {"kind": "softmax", "features": features}, "market": {"kind": "market"}}
    result = audited(league, 6, betting={"prices": prices}, models=models, strategies=VALUE)
    assert result.passed, result
    assert result.summary["strategies"]["value"]["bets"] > 20
    assert 7 <= result.summary["refits"] <= 14


@pytest.mark.parametrize("at", PEEKS)
def test_a_leaking_feature_is_named_and_nothing_that_follows_from_it(league, leaks, at):
    (found,) = audited(league, models=peeking(leaks, at), strategies=VALUE).findings
    assert found[:4] == ("look-ahead", "feature", "models.m", "leaks.py:Peek")


def test_the_first_match_that_differs_is_named(league, leaks):
    (found,) = audited(league, models=peeking(leaks, "result")).findings
    clock = read_clock(league.matches)
    pending = as_datetimes(clock.result_at) > dt.datetime.fromisoformat(found.cutoff)
    first = league.matches.filter(pending).row(0, named=True)
    assert found.match == "{home} v {away} on {date}".format(**first)


@pytest.mark.parametrize(
    ("kind", "fault"),
    [("Centres", "look-ahead"), ("Keeps", "look-ahead"), ("Unseeded", "unrepeatable")],
)
def test_a_model_that_reads_ahead_is_named_despite_the_cache(league, leaks, cache, kind, fault):
    features = f"{leaks}:Rows" if kind == "Keeps" else "elo"
    model = {"kind": f"{leaks}:{kind}", "features": features, "retrain": "8w"}
    (found,) = audited(league, models={"m": model}, strategies=VALUE).findings
    assert found[:4] == (fault, "forecast", "models.m", f"leaks.py:{kind}")
    assert not (cache / "forecasts").exists()


def test_a_strategy_that_reads_results_is_named(league, leaks):
    strategies = VALUE | {"tips": {"kind": f"{leaks}:Tipped", "model": "m"}}
    (found,) = audited(
        league, models={"m": {"kind": f"{leaks}:Spy"}}, strategies=strategies
    ).findings
    assert found[:4] == ("look-ahead", "stake", "strategies.tips", "leaks.py:Tipped with flat")
    assert "the stake on" in found.detail


def test_training_on_later_results_is_caught(league, monkeypatch):
    honest = work.make_folds

    def greedy(*arguments):
        return [f._replace(train=np.append(f.train, f.test)) for f in honest(*arguments)]

    monkeypatch.setattr(work, "make_folds", greedy)
    (found,) = audited(league, models={"m": {"kind": "softmax", "retrain": "8w"}}).findings
    assert found[:3] == ("look-ahead", "forecast", "models.m")


def test_a_column_that_was_not_really_known_is_too_good(league):
    lead = pl.col("home_goals") - pl.col("away_goals")
    tainted = replace(league, matches=league.matches.with_columns(rain=lead + 3 * pl.col("rain")))
    model = {"kind": "softmax", "features": "rain", "retrain": "season"}
    (found,) = audited(tainted, models={"m": model}).findings
    assert found[:2] == ("too good", "feature")
    assert "'rain'" in found.detail


def test_a_copy_of_the_closing_price_is_too_good_before_kickoff_alone(league):
    close = books_of(league, timing="closing", market="1x2", bookmaker="sharp")
    lean = (close["away"] / close["home"]).log()
    tainted = replace(league, matches=league.matches.with_columns(rain=lean))
    models = {"m": {"kind": "softmax", "features": "rain", "retrain": "season"}}
    (found,) = audited(tainted, models=models, betting={"reference": "sharp"}).findings
    assert "'rain' foretells" in found.detail
    assert audited(tainted, models=models, betting={"prices": "closing"}).passed


@pytest.mark.parametrize(("column", "passed"), [("home_ppg", False), ("pre_match_ppg_home", True)])
def test_footystats_whole_season_points_a_game_are_too_good(data, column, passed):
    path = data / "user-files" / "footystats_epl_2018-19.csv"
    scenario = {
        "data": {"source": "file", "path": str(path), "known_before": column},
        "walk_forward": {"start": "2019-01-01"},
        "models": {"m": {"kind": "softmax", "features": ["elo", "form", column]}},
    }
    assert audit(scenario, cutoffs=1).passed == passed


def test_honest_columns_reach_each_p_value_at_about_its_rate():
    timeline = timeline_of(SMALL | {"teams": 20})
    yardstick, random = Yardstick(timeline, Question("1x2")), np.random.default_rng(0)
    draws = (random.standard_t(3, len(timeline)) for _ in range(600))
    p_values = np.array([yardstick.advantage(each).p_value for each in draws])
    assert 0.025 < np.mean(p_values < 0.05) < 0.08
    assert 0.15 < np.mean(p_values < 0.2) < 0.24


def test_the_command_exits_with_1_on_a_forecast_file_that_knows_the_results(tmp_path):
    lead = pl.col("home_goals") - pl.col("away_goals")
    won = {"p_home": lead > 0, "p_draw": lead == 0, "p_away": lead < 0}
    forecasts = {name: 0.25 + 0.25 * each for name, each in won.items()}
    small_league().matches.select("date", "home", "away", **forecasts).write_csv(tmp_path / "p.csv")
    models = {"mine": {"kind": "file", "path": "p.csv"}}
    scenario = write(tmp_path / "scenario.json", json.dumps(small(models=models)))
    done = cli("audit", scenario, "--cutoffs", 1)
    assert done.returncode == 1
    assert "Too good: a forecast of models.mine (file)" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 100
    done = cli("audit", scenario, "--json", "--cutoffs", 1, "--set", "models.mine={kind='market'}")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, True)


def test_altering_keeps_the_past_and_changes_every_later_winner_and_price(league):
    clock = read_clock(league.matches)
    time = int(clock.decided_at[100])
    altered, later = alter_unknown(league, Betting(), time), clock.result_at > time
    assert altered.matches.filter(~later).equals(league.matches.filter(~later))
    winner = (pl.col("home_goals") - pl.col("away_goals")).sign()
    old, new = (each.matches.select(winner).to_series() for each in (league, altered))
    assert (old != new).to_list() == later.tolist()
    match, early = league.quotes["match"].to_numpy(), league.quotes["timing"] == "early"
    unknown = np.where(early, clock.early_at[match] > time, later[match])
    assert (league.quotes["odds"] != altered.quotes["odds"]).to_list() == unknown.tolist()


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="cutoffs must be from 1 to 1,000, not 0"):
        audit(small(), cutoffs=0)
    with pytest.raises(InputError, match="table to test"):
        audit({"data": SMALL})
