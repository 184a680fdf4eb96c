import datetime as dt

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.data.joins.finding import find_matches
from support import SMALL, match_file, read, run, small_league, timeline_of, write

GOALS = ["home_goals", "away_goals"]


def disguised(keep=()):
    """The league under names that say nothing, in another order."""
    matches = small_league().matches
    names = {n: f"club {i}" for i, n in enumerate(sorted(set(matches["home"]))) if i not in keep}
    theirs = matches.select("match", "date", pl.col("home", "away").replace(names), *GOALS)
    return theirs.sample(fraction=1, shuffle=True, seed=0), matches


def right(theirs, ours):
    found = find_matches(theirs, ours, {})
    assert (theirs["match"] == found).all()
    return found.count()


def test_names_are_paired_by_schedule_alone():
    theirs, ours = disguised()
    assert right(theirs, ours) == right(theirs.drop(GOALS), ours) == ours.height


def test_dates_may_be_two_days_off_and_scores_wrong():
    theirs, ours = disguised(keep=[0])
    days = pl.Series(np.random.default_rng(0).integers(-2, 3, ours.height))
    theirs = theirs.with_columns(pl.col("date") + pl.duration(days=days), home_goals=9.0)
    assert right(theirs, ours) > 0.98 * ours.height


def test_another_league_on_the_same_days_does_not_join():
    theirs, _ = disguised()
    other = read({"source": "simulated", "teams": 8, "seasons": "2018/19..2021/22"}).matches
    scores = other.select(pl.col(GOALS).shuffle(1))
    assert find_matches(theirs, other.with_columns(scores), {}).count() == 0


@pytest.fixture
def history(tmp_path):
    rows = ("E0,16/03/2024,15:00,Ash,Oak,1,0,2,3.5,4", "E0,16/03/2024,15:00,Elm,Fir,1,0,2,3.5,4")

    def joined(*lines, **settings):
        join = {"source": "file", "path": write(tmp_path / "joined.csv", *lines), **settings}
        return {**match_file(tmp_path, *rows), "join": [join]}

    return joined


def test_spelling_is_no_evidence_but_an_alias_is(history):
    lines = ("date,home,away,home_xg,away_xg", "2024-03-16,Ash FC,Oak FC,1.5,0.5")
    data = read(history(*lines))
    assert data.matches["home_xg"].count() == 0
    assert data.defects["line", "detail"].rows() == [(2, "Ash FC v Oak FC on 2024-03-16")]
    assert read(history(*lines, aliases={"Ash FC": "Elm"})).matches["home_xg"].to_list() == [
        None,
        1.5,
    ]
    with pytest.raises(InputError, match="Did you mean 'Elm'"):
        read(history(*lines, aliases={"Ash FC": "Elms"}))


def test_a_run_says_where_a_join_has_nothing(history):
    table = history("date,home,away,home_xg,away_xg", "2024-03-17,Ash,Oak,1.5,0.5")
    notes = run({"data": table, "strategies": {"f": {"kind": "favourite"}}}).summary["notes"]
    assert "Nothing from joined.csv for 1 of 2 matches: E0 2023/24 (1)." in notes


def test_a_join_adds_prices_that_the_data_lacks(history):
    table = history(
        "date,home,away,PSCH,PSCD,PSCA,B365H,B365D,B365A", "2024-03-16,Elm,Fir" + ",2.1,3.4,3.9" * 2
    )
    quotes = read(table).quotes.filter(match=1, selection="home")["bookmaker", "timing", "odds"]
    assert quotes.rows() == [("bet365", "early", 2), ("pinnacle", "closing", 2.1)]


def test_dated_facts_predate_the_day_of_the_decision(history):
    days = {"2024-03-14": 1, "2024-03-15": 2, "2024-03-16": 3}  # Thursday to the match day
    rows = [f"{day},ash,{count}" for day, count in days.items()]
    table = history("Date,Club,Injuries", *rows, "2024-03-17,Elm,9")

    def seen(**betting):
        return timeline_of(table, **betting).matches["home_injuries"].to_list()

    assert seen(decide="kickoff") == [2, None]
    assert seen(decide="early") == [1, None]
    assert seen(decide="3d") == [None, None]
    table = history("date,team,injuries,known_at", "2024-03-01,Ash,5,2024-03-15 09:00")
    assert (seen(decide="early"), seen(decide="kickoff")) == ([None, None], [5, None])
    with pytest.raises(InputError, match=r"line 2 and .*line 3"):
        read(history("date,team,injuries", "2024-03-14,Ash,1", "2024-03-14,Ash,2"))


@pytest.mark.parametrize("every", ["match", "1d", "1w"])
def test_a_team_table_is_paired_only_if_it_is_dated_by_match_day(tmp_path, every):
    matches, path = small_league().matches, tmp_path / "ratings.csv"
    team = matches["home"][0]
    own = matches.filter((pl.col("home") == team) | (pl.col("away") == team))["date"]
    days = own if every == "match" else pl.date_range(own[0], own[-1], every, eager=True)
    pl.DataFrame({"date": days, "team": "Other Name", "rating": 7}).write_csv(path)
    joined = read({**SMALL, "join": [{"source": "file", "path": path}]}).matches
    assert set(joined.filter(home_rating=7)["home"]) == ({team} if every == "match" else set())


def test_divisions_that_share_their_days_do_not_join_even_without_scores(data):
    table = {"source": "football-data", "leagues": ["E2", "E3"], "seasons": "2018"}
    theirs, ours = read(table, data).matches.partition_by("league")
    assert find_matches(theirs.drop(GOALS), ours, {}).count() == 0


def test_fivethirtyeights_chances_of_going_through_are_no_forecast(data):
    table = {"source": "football-data", "leagues": "MEX", "seasons": "2018..2022"}
    matches = read({**table, "join": [{"source": "fivethirtyeight"}]}, data).matches
    assert matches["spi_p_draw"].min() > 0.1
    assert matches["spi_p_home"].count() < matches["home_spi"].count()


def test_fivethirtyeight(data):
    counts = {"D1": 918, "E0": 1140, "F1": 1140, "I1": 1140, "P1": 612, "SP1": 1140}
    table = {"source": "football-data", "leagues": list(counts), "seasons": "2016..2018"}
    table["join"] = [{"source": "fivethirtyeight"}]
    matches = read(table, data).matches
    assert dict(matches.group_by("league").agg(pl.col("home_spi").count()).rows()) == counts

    scenario = {"data": table, "models": {"m": {"kind": "fivethirtyeight"}}}
    with pytest.raises(InputError, match="only known at kick-off"):
        run(scenario, data=data)
    scored = run({**scenario, "betting": {"decide": "kickoff"}}, data=data)
    awarded = matches["awarded_home"].count()
    assert scored.summary["models"]["m"]["forecasts"] == sum(counts.values()) - awarded


@pytest.mark.parametrize(
    ("name", "count"), [("understat_epl_1415-2526.parquet", 4560), ("fbref_epl_last5.csv", 1610)]
)
def test_xg_files_join_to_every_match_that_they_cover(data, name, count):
    join = {"source": "file", "path": data / "xg" / name}
    table = {"source": "football-data", "leagues": "E0", "seasons": "2014..2025", "join": [join]}
    matches = read(table, data).matches
    assert matches["home_xg"].count() == count
    assert matches.filter(date=dt.date(2025, 8, 15))["home_xg"][0] == pytest.approx(2.2, abs=0.2)
