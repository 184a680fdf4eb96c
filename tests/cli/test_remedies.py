"""A newcomer's likeliest mistakes each get the setting that mends them."""

import polars as pl
import pytest

import overround
from overround import InputError
from overround.scenario.keys import with_key
from support import match_file, read, run, write

BETS = {"strategies": {"home": {"kind": "always", "selection": "home"}}}
SCORES, PRICES = "date,home,away,home_goals,away_goals", "home_odds,draw_odds,away_odds"
PLAYED = ("2020-02-13,A,B,1,0", "2020-02-20,B,A,0,2")


def priced(folder, header=PRICES):
    return match_file(folder, *(f"{row},2,3.5,4" for row in PLAYED), header=f"{SCORES},{header}")


def feed(folder, match):
    prices = (("home", 2), ("draw", 3.5), ("away", 4))
    rows = (f"{match},mine,{side},{odds},{match[:10]} 14:30" for side, odds in prices)
    path = write(folder / "feed.csv", "date,home,away,bookmaker,selection,price,known_at", *rows)
    return {"source": "file", "path": str(path)}


@pytest.mark.parametrize("betting", [{}, {"bookmaker": "mine"}])
@pytest.mark.parametrize(
    ("match", "cause"),
    [
        ("2014-02-13 15:00,A,B", "from 2014-02-13 to 2014-02-13, and the data's from 2020-02-13"),
        ("2020-02-13 15:00,C,D", "`aliases`"),
    ],
)
def test_a_feed_that_joins_nothing_is_why_there_are_no_prices(tmp_path, betting, match, cause):
    data = match_file(tmp_path, *PLAYED, header=SCORES) | {"join": feed(tmp_path, match)}
    with pytest.raises(InputError, match=rf"feed\.csv join.* match.*{cause}"):
        run({"data": data, "betting": betting, **BETS})


def test_it_is_named_beside_other_prices_too(tmp_path):
    data = priced(tmp_path) | {"join": feed(tmp_path, "2014-02-13 15:00,A,B")}
    assert read(data).defects["what"].to_list() == ["table"]
    assert any("joins a match" in note for note in run({"data": data, **BETS}).summary["notes"])
    with pytest.raises(InputError, match=r"Choose from: unnamed\. No row of"):
        run({"data": data, "betting": {"bookmaker": "mine"}, **BETS})


def test_prices_of_the_other_time_name_the_setting(tmp_path):
    closing = priced(tmp_path, "home_close,draw_close,away_close")
    with pytest.raises(InputError, match=r'set prices = "closing" under \[betting\]'):
        run({"data": closing, **BETS})
    assert run({"data": closing, "betting": {"prices": "closing"}, **BETS}).bets.height == 2
    with pytest.raises(InputError, match='set prices = "early"'):
        run({"data": priced(tmp_path), "betting": {"prices": "closing"}, **BETS})


def test_prices_of_another_market_name_the_setting(tmp_path):
    with pytest.raises(InputError, match=r"some on 1x2\. Say which to bet on with `markets`"):
        run({"data": priced(tmp_path) | {"sport": "points"}, **BETS})


def test_columns_that_were_not_understood_are_listed(tmp_path):
    with pytest.raises(InputError, match=r"no prices.*other columns are q1, qx, q2\."):
        run({"data": priced(tmp_path, "q1,qx,q2"), **BETS})
    legs = match_file(tmp_path, *PLAYED, header="date,home,away,Legs 1,Legs 2")
    with pytest.raises(InputError, match=r"no results.*other columns are legs_1, legs_2\."):
        run({"data": legs, **BETS})


def test_a_join_is_set_by_its_number():
    values = {"join": [{"path": "a"}, {"path": "b"}]}
    changed = with_key(values, "join.1.timezone", "UTC")
    assert changed == {"join": [{"path": "a"}, {"path": "b", "timezone": "UTC"}]}
    for key in ("join.timezone", "join.2.timezone"):
        with pytest.raises(InputError, match=r"as in join\.0\.KEY"):
            with_key(values, key, "UTC")


def test_a_frame_in_the_wrong_place(tmp_path):
    frame = pl.read_csv(priced(tmp_path)["path"])
    with pytest.raises(InputError, match="goes inside one"):
        run(frame)
    with pytest.raises(InputError, match="Give a frame as `table`"):
        run({"data": {"source": "file", "path": frame}, **BETS})


def test_a_frame_stands_for_a_model_of_its_forecasts(tmp_path):
    data = priced(tmp_path)
    mine = pl.read_csv(data["path"]).select(
        "date", "home", "away", p_home=0.5, p_draw=0.3, p_away=0.2
    )
    forecasts = run({"data": data, "models": {"mine": mine}}).forecasts
    assert forecasts["p_home"].to_list() == pytest.approx([0.5, 0.5])


def test_tracking_picks_that_had_no_bet(tmp_path):
    scenario = {"data": priced(tmp_path), **BETS}
    log = write(tmp_path / "log.csv", "date,home,away,selection,odds,stake", "2020-02-13,A,B,1,2,0")
    with pytest.raises(InputError, match="no row with a stake"):
        overround.track(scenario, log)
