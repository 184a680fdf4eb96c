import datetime as dt

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.features.attack_defence import AttackDefence
from overround.features.dynamics import Dynamics
from overround.features.elo import Elo
from overround.features.kalman import LEAD, TOTAL, Signal, rate
from overround.features.pi_ratings import PiRatings
from overround.features.stakes import stakes
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline
from support import EPL, HEADER, match_file, read, run, small_league, timeline_of


def daily(folder, *matches, first=dt.date(2020, 8, 1), **betting):
    """A timeline with one match a day, each given as home, away and the two scores."""
    rows = [
        f"E0,{first + dt.timedelta(day):%d/%m/%Y},15:00,{match},2,4,4"
        for day, match in enumerate(matches)
    ]
    return timeline_of(match_file(folder, *rows), decide="kickoff", **betting)


def test_pi_ratings_before_the_last_round_of_2015_16(data):
    timeline = Timeline(
        read({**EPL, "seasons": "2008/09..2015/16"}, data), Betting(decide="kickoff")
    )
    ratings = PiRatings(difference=False).build(timeline).values
    last_round = timeline.matches.filter(date=dt.date(2016, 5, 15))
    for home, expected in (
        ("Southampton", (0.94280097, 0.21240516)),
        ("Stoke", (0.27533743, 0.41752676)),
    ):
        match = last_round.filter(home=home)["match"].item()
        assert ratings[match] == pytest.approx(expected, abs=1e-8)


def test_elo_on_odds_takes_the_fair_win_and_half_the_draw_as_the_result(tmp_path):
    timeline = daily(tmp_path, "A,B,0,5", "A,B,0,0")
    move = 175 * (0.5 + 0.25 / 2 - 1 / (1 + 10 ** (-80 / 400)))
    assert Elo(on="odds").build(timeline).values[:, 0] == pytest.approx([0, 2 * move])
    on_results = Elo(on="results", k=10, home_advantage=0)
    assert on_results.build(timeline).values[:, 0].tolist() == [0, -10]


def test_elo_on_odds_needs_prices(tmp_path):
    table = match_file(tmp_path, "E0,01/08/2020,15:00,A,B,1,0", header=HEADER.split(",B365")[0])
    with pytest.raises(InputError, match="needs prices"):
        Elo(on="odds").build(timeline_of(table))


def test_elo_variants_score_as_wunderlich_and_memmert_found(data):
    """Their log losses in bits. They also had European cup matches, and their own prices."""
    published = {"market": 1.3795, "odds": 1.3913, "goals": 1.4008, "results": 1.4032}
    models = {on: {"kind": "elo", "on": on} for on in published} | {"market": {"kind": "market"}}
    scenario = {
        "data": {**EPL, "leagues": ["E0", "D1", "SP1", "I1"], "seasons": "2007/08..2016/17"},
        "walk_forward": {"start": "2012-07-01", "retrain": "season"},
        "betting": {"decide": "kickoff", "reference": "average"},
        "models": models,
    }
    figures = run(scenario, data=data).summary["models"]
    bits = {name: figures[name]["log_loss"] / np.log(2) for name in published}
    assert sorted(bits, key=bits.get) == list(published)
    assert bits == pytest.approx(published, abs=0.005)


@pytest.mark.parametrize("neutral", [0, 0.4])
@pytest.mark.parametrize("sign", [LEAD, TOTAL])
def test_the_filter_gives_the_exact_posterior_mean(tmp_path, sign, neutral):
    """Against Gaussian process regression with the same covariance, solved in one piece."""
    random = np.random.default_rng(0)
    pairs = np.array([random.choice(5, 2, replace=False) for _ in range(40)])
    timeline = daily(tmp_path, *(f"T{home},T{away},0,0" for home, away in pairs))
    value, noise = random.normal(size=40), random.uniform(0.5, 2, 40)
    timeline.neutral = random.random(40) < neutral
    based = 1.0 - timeline.neutral * (sign == LEAD)
    dynamics = Dynamics(form=0.7, form_days=9.0, founder=1.2, base=0.3, base_spread=0.5)
    design = np.eye(5)[pairs[:, 0]] + sign * np.eye(5)[pairs[:, 1]]
    apart = abs(np.subtract.outer(np.arange(40), np.arange(40)))
    covariance = 0.5**2 * np.outer(based, based) + design @ design.T * (
        1.2**2 + 0.7**2 * np.exp(-apart / 9)
    )
    noisy = covariance + np.diag(noise)
    exact = [
        0.3 * based[i]
        + covariance[i, :i] @ np.linalg.solve(noisy[:i, :i], (value - 0.3 * based)[:i])
        for i in range(40)
    ]
    (rated,) = rate(timeline, Signal(value, dynamics, sign, noise))
    assert rated.expected == pytest.approx(exact)


def test_a_league_learns_what_promoted_teams_are_worth():
    timeline = Timeline(small_league(), Betting())
    ids, first = timeline.ids, timeline.matches["season"].min()
    was_below = np.zeros(ids.teams, bool)
    was_below[ids.home[(ids.tier == 1) & (timeline.matches["season"] == first).to_numpy()]] = True
    strength = -2.0 * was_below
    dynamics = Dynamics(founder=5.0, mover=0.01, arrival=5.0, carried=0.0)
    (rated,) = rate(timeline, Signal(strength[ids.home] - strength[ids.away], dynamics))
    second = (timeline.matches["season"] == "2019/20").to_numpy() & (ids.tier == 0)
    leads = rated.expected[second & was_below[ids.home]]
    assert leads[-1] == pytest.approx(-2, abs=0.05)


def expected_last(folder, dynamics, *rounds):
    """The lead expected of the last match. The matches of a round kick off together."""
    rows = [f"E0,{day:02}/08/2020,15:00,{m},,," for day, r in enumerate(rounds, 1) for m in r]
    timeline = timeline_of(match_file(folder, *rows), decide="kickoff")
    return rate(timeline, Signal(timeline.home_goals - timeline.away_goals, dynamics))[0].expected[
        -1
    ]


def test_a_league_of_a_hundred_teams_forgets_none(tmp_path):
    crowd = [f"H{i},G{i},0,0" for i in range(49)]
    lead = expected_last(tmp_path, Dynamics(founder=3.0), ["A,B,4,0"], crowd, ["A,B,0,0"])
    assert lead == pytest.approx(4 * 18 / 19)


def test_a_league_of_too_many_teams_is_refused(tmp_path):
    crowd = [f"H{i},G{i},0,0" for i in range(125)]
    assert expected_last(tmp_path, Dynamics(base=0.3), crowd) == 0.3
    with pytest.raises(InputError, match="by A v G0 on 2020-08-02, over 250 teams"):
        expected_last(tmp_path, Dynamics(), crowd, ["A,G0,0,0"])


def test_attack_and_defence_come_apart(tmp_path):
    """A scores 3 more than the rest, and B lets in 2 more."""
    pairs = [(h, a) for _ in range(25) for h in "ABCD" for a in "ABCD" if h != a]
    goals = lambda side, rival: 1 + 3 * (side == "A") + 2 * (rival == "B")  # noqa: E731
    timeline = daily(tmp_path, *(f"{h},{a},{goals(h, a)},{goals(a, h)}" for h, a in pairs))
    names, values = AttackDefence(speed=20).build(timeline)
    row = dict(zip(names, values[-12], strict=True))
    assert row["home_goals_attack"] - row["away_goals_attack"] == pytest.approx(3, abs=0.15)
    assert row["home_goals_defence"] - row["away_goals_defence"] == pytest.approx(2, abs=0.15)
    assert (row["home_goals_expected"], row["away_goals_expected"]) == pytest.approx(
        (6, 1), abs=0.2
    )


def test_on_the_last_day_of_2011_12_the_title_and_survival_were_at_stake(data):
    timeline = Timeline(read({**EPL, "seasons": "2011/12"}, data), Betting())
    found, last_day = stakes(timeline), timeline.matches.filter(date=dt.date(2012, 5, 13))
    title, idle = (last_day.filter(home=home)["match"].item() for home in ("Man City", "Swansea"))
    assert found[title, :, 0].min() > 0.4
    assert found[idle, 0].tolist() == pytest.approx([0, 1], abs=0.01)
    assert not found[
        timeline.matches.select(pl.col("date") < dt.date(2012, 1, 1)).to_series()
    ].any()
