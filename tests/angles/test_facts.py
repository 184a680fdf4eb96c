"""The table of facts, on a timed feed, and where it has to travel."""

import datetime as dt
import pickle

import overround
from overround.angles.masks import Masks
from overround.data.load import load_data
from overround.environment import make_environment
from overround.replay.facts import Facts, _columns
from overround.runs.plan import make_plan
from overround.runs.prepared import prepare_run
from overround.scenario.scenario import load
from support import match_file, run, small, write


def prepared(scenario):
    plan, environment = make_plan(*load(scenario)), make_environment(cache=False)
    return plan, prepare_run(plan, load_data(plan.source, environment, 0), environment)


def test_first_odds_are_the_bookmaker_s_own_at_the_same_line(tmp_path):
    feed = write(
        tmp_path / "feed.csv",
        "date,home,away,bookmaker,market,line,selection,odds,timestamp",
        *(
            f"2024-01-06,A,B,{name},totals,{line},{selection},{odds},2024-01-06T{hour}:00:00Z"
            for name, line, over, under, hour in (
                ("one", 2.5, 2.0, 1.8, 10),
                ("one", 2.5, 1.9, 1.9, 11),
                ("one", 2.75, 2.05, 1.75, 12),
                ("two", 2.75, 2.1, 1.7, 12),
            )
            for selection, odds in (("over", over), ("under", under))
        ),
    )
    matches = match_file(tmp_path, "E0,06/01/2024,15:00,A,B,2,0,2.0,3.5,4.0")
    _, found = prepared(
        {
            "data": matches | {"join": [{"source": "file", "path": str(feed)}]},
            "walk_forward": {"start": "2024-01-01"},
            "betting": {"bookmaker": ["one", "two"], "markets": "totals", "decide": "updates"},
            "strategies": {"s": {"kind": "every"}},
        }
    )
    names = ["selection", "line", "odds", "first_odds", "team"]
    known = Facts(found.timeline, found.rows)
    facts = _columns([known.find(name) for name in names], found.offer_table)
    assert facts.filter(selection="over").drop("selection").rows() == [
        (2.5, 2.0, 2.0, None),
        (2.5, 1.9, 2.0, None),
        (2.75, 2.1, 2.1, None),
    ]


def test_facts_go_to_a_worker_without_the_timeline():
    plan, found = prepared(small(strategies={"s": {"where": "odds < first_odds or round > 9"}}))
    strategy = plan.strategies["s"]
    (table,) = next(found.tables(strategy))
    payload = pickle.dumps((table, Masks(strategy.where, table.facts)))
    assert b"Timeline" not in payload
    sent, masks = pickle.loads(payload)
    assert sent.with_facts().facts.equals(table.facts)
    assert len(masks.of({}, 1)[1]) == strategy.where.passes(table.facts).sum() > 0


def test_an_angle_runs_again_from_its_folder(tmp_path):
    parameters = {"since": dt.date(2021, 1, 1), "sides": ["home", "draw"], "n": 0}
    angle = {
        "where": "date > since and selection in sides and home_net_goals_last_2 > n",
        "parameters": parameters,
        "features": {"kind": "form", "last": 2, "difference": False},
    }
    scenario = small(strategies={"s": angle}, sweep={"strategies.s.parameters.n": [0, 1]})
    first = run(scenario, out=tmp_path / "run")
    assert first.bets.height
    assert run(tmp_path / "run").bets.equals(first.bets)
    swept = overround.sweep(scenario, out=tmp_path / "sweep")
    assert overround.sweep(tmp_path / "sweep").variants.equals(swept.variants)
