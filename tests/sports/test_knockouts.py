"""Cups in a sport that is not always a knockout."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.data import cache as parsed
from support import read, run, timeline_of

ROUNDS = ("QF", "SF", "F")


def cups(days_between, winners_go_on=True):
    """Eight evenly matched players, every four weeks. Without `winners_go_on`, lots are drawn."""
    random, rows = np.random.default_rng(0), []
    for cup in range(40):
        players = list(random.permutation(list("ABCDEFGH")))
        for turn, name in enumerate(ROUNDS):
            date = dt.date(2020, 1, 4) + dt.timedelta(28 * cup + days_between * turn)
            pairs, players = zip(players[::2], players[1::2], strict=True), []
            for pair in pairs:
                winner = random.integers(2)
                rows.append((date, name, *map(str, pair), ("6-3", "3-6")[winner], 1.95, 1.95))
                players.append(pair[winner if winners_go_on else random.integers(2)])
    headers = ["date", "round", "home", "away", "score", "home_odds", "away_odds"]
    return {"source": "file", "sport": "points", "table": pl.DataFrame(rows, headers, orient="row")}


@pytest.mark.parametrize(("days", "settings"), [(0, {}), (1, {}), (7, {"opened": "14d"})])
def test_a_schedule_that_gives_results_away_is_refused_until_it_is_marked(days, settings):
    with pytest.raises(InputError, match=r"looks like a knockout.*Set knockout = true"):
        read(cups(days) | settings)
    assert not read(cups(days) | settings | {"knockout": False}).sport.knockout


def test_a_schedule_that_tells_nothing_in_time_needs_no_setting():
    for data in (cups(1, winners_go_on=False), cups(7)):
        assert read(data).matches.height == 280


def test_rest_does_not_show_who_won_on_a_day_with_no_times():
    angle = {"tired": {"where": "team_rest_days = 0 and opponent_rest_days > 0"}}
    leaked = run({"data": cups(0) | {"knockout": False}, "strategies": angle}).bets
    assert leaked["profit"].mean() > 0.5
    assert run({"data": cups(0) | {"knockout": True}, "strategies": angle}).bets.is_empty()


@pytest.mark.parametrize("sport", ["points", "football"])
def test_each_round_waits_for_the_one_before(sport, cache, monkeypatch):
    monkeypatch.setattr(parsed, "SMALLEST", 0)
    data = cups(1) | {"knockout": True, "sport": sport}
    for _ in ("read", "from the cache"):
        timeline = timeline_of(data)
        clock, rounds = timeline.clock, timeline.matches["tournament_round"].to_numpy()
        last_semi_final = clock.result_at[rounds == "SF"][1::2]
        assert (clock.decided_at[rounds == "F"] == last_semi_final).all()
        assert timeline.sport.knockout
