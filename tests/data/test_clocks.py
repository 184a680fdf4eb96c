"""Each way that a table's times once made a false profit, and the right result."""

import datetime as dt

import polars as pl
import pytest

from overround import InputError
from support import match_file, read, run, timeline_of, write

HEADER = "date,home,away,selection,price,known_at"
PRICES = {2.5: (3.3, 2.8), 2: (3.5, 3.8), 1.9: (3.6, 4), 1.3: (5, 11)}


def book(kickoff, known_at, home, teams="Ash,Oak"):
    prices = zip(("home", "draw", "away"), (home, *PRICES[home]), strict=True)
    return [f"{kickoff},{teams},{name},{price},{known_at}" for name, price in prices]


@pytest.fixture
def fed(tmp_path):
    def table(match, *books, **settings):
        path = write(tmp_path / "feed.csv", HEADER, *(row for each in books for row in each))
        matches = match_file(tmp_path, f"{match},Ash,Oak,1,0", header="date,home,away,hg,ag")
        return {**matches, "join": [{"source": "file", "path": path, **settings}]}

    return table


def taken(table, decide="kickoff", **betting):
    strategies = {"s": {"kind": "always", "selection": "home"}}
    scenario = {"data": table, "betting": {"decide": decide, **betting}, "strategies": strategies}
    return run(scenario).bets["odds"].to_list()


def home_prices(table):
    quotes = read(table).quotes.filter(selection="home").fill_nan(None)
    return [(f"{at:%H:%M}", odds) for at, odds in quotes["known_at", "odds"].rows()]


def test_an_old_price_stands_only_if_the_feed_says_that_it_lists_changes(fed):
    old = "2024-03-16 15:00", book("2024-03-16 15:00", "2024-03-15T10:00Z", 2.5)
    with pytest.raises(InputError, match=r"max_age.*changes_only"):
        taken(fed(*old))
    assert taken(fed(*old, changes_only=True)) == taken(fed(*old, max_age="2d")) == [2.5]
    with pytest.raises(InputError, match="max_age"):
        taken(fed(*old, changes_only=True, max_age="1d"))


def test_the_kick_off_comes_from_the_feed_where_the_matches_have_none(fed):
    books = (
        book("2024-03-16T15:00Z", f"2024-03-16T{t}Z", p) for t, p in (("11:55", 2.5), ("14:55", 2))
    )
    assert taken(fed("2024-03-16", *books)) == [2]


def test_a_kick_off_from_another_table_reorders_the_matches_with_their_prices(tmp_path):
    table = match_file(
        tmp_path, "E0,16/03/2024,,Ash,Oak,1,0,2,3.5,3.8", "E0,16/03/2024,,Elm,Fir,0,1,2.5,3.3,2.8"
    )
    times = write(tmp_path / "t.csv", "date,home,away", "2024-03-16 17:30,Ash,Oak")
    data = read({**table, "prices": "closing", "join": [{"source": "file", "path": times}]})
    assert data.matches["home", "time"].rows() == [("Elm", None), ("Ash", dt.time(17, 30))]
    prices = data.quotes.filter(selection="home").select("odds", pl.col("known_at").dt.hour())
    assert prices.rows() == [(2.5, 12), (2, 17)]


def test_with_no_kick_off_anywhere_no_price_from_match_day_is_used(fed):
    late = book("2024-03-16", "2024-03-16T11:55Z", 1.3)
    with pytest.raises(InputError, match="no table has the kick-off time"):
        read(fed("2024-03-16", late))
    table = fed("2024-03-16", book("2024-03-16", "2024-03-15T09:00Z", 2), late)
    assert home_prices(table) == [("09:00", 2), ("11:55", None)]


def test_a_price_is_in_play_after_the_kick_off_as_then_listed_or_the_real_one(fed):
    listed = [("15:00", "14:50", 2), ("15:00", "15:05", 1.3), ("15:30", "15:10", 1.9)]
    listed += [("15:40", "15:35", 1.3)]
    table = fed(
        "2024-03-16 15:30", *(book(f"2024-03-16T{k}Z", f"2024-03-16T{t}Z", p) for k, t, p in listed)
    )
    assert home_prices(table) == [("14:50", 2), ("15:05", None), ("15:10", 1.9)]


def test_a_lead_counts_back_from_the_kick_off_as_it_was_known(fed):
    listed = [("16T15:00", "12:50", 2), ("17T18:00", "14:00", 1.9), ("17T18:00", "14:30", 2.5)]
    books = [book(f"2024-03-{k}Z", f"2024-03-16T{t}Z", p) for k, t, p in listed]
    table = fed("2024-03-17 18:00", *books, changes_only=True)
    assert read(table).kickoffs.select(pl.col("known_at", "kickoff").dt.hour()).rows() == [
        (12, 15),
        (14, 18),
    ]
    assert [taken(table, lead) for lead in ("2h", "30min")] == [[2], [2.5]]


def test_a_feed_with_its_own_results_may_move_a_kick_off(tmp_path):
    rows = [
        *book("2024-03-16T15:00Z", "2024-03-16T09:00Z", 2),
        *book("2024-03-16T17:00Z", "2024-03-16T14:00Z", 2.5),
        *book("2024-03-16T17:00Z", "2024-03-16T16:50Z", 1.9),
    ]
    table = match_file(tmp_path, *(f"{row},1,0" for row in rows), header=f"{HEADER},hg,ag")
    assert read(table).matches["time"].to_list() == [dt.time(17)]
    assert taken(table) == [1.9]


@pytest.mark.parametrize(
    ("match", "kickoff", "zone"),
    [
        ("2024-08-17 15:00", "2024-08-17", ""),
        ("2024-08-17 15:00", "2024-08-17T14:00Z", ""),
        ("2024-08-17", "2024-08-17 14:00", "Z"),
    ],
)
def test_a_zone_is_needed_where_nothing_shows_it(fed, match, kickoff, zone):
    books = [book(kickoff, f"2024-08-17 {t}{zone}", p) for t, p in (("13:55", 2), ("14:50", 1.3))]
    with pytest.raises(InputError, match=r"line 2: .* names no zone.*timezone"):
        read(fed(match, *books))
    assert taken(fed(match, *books, timezone="UTC")) == [2]


def test_the_hour_that_the_uk_has_twice_is_never_seen_early(fed):
    kickoff = "2024-10-27T03:00Z"
    books = [
        book(kickoff, f"2024-10-27T{t}Z", p)
        for t, p in (("00:20", 2.5), ("01:10", 2), ("01:15", 1.9))
    ]
    table = fed(kickoff, *books, changes_only=True)
    assert [taken(table, lead) for lead in ("90min", "1h")] == [[2.5], [1.9]]


OPENING = "date,home,away,hg,ag,home_open,draw_open,away_open,home_close,draw_close,away_close"


@pytest.mark.parametrize("how", ["main", "joined", "feed"])
def test_opening_prices_must_say_when_they_stood(tmp_path, how):
    header, row = OPENING, "2024-03-16 15:00,Ash,Oak,1,0,2.5,3.3,2.8,2,3.5,3.8"
    if how == "feed":
        header, row = f"{header},bookmaker", f"{row},acme"

    def table(**settings):
        own = {"source": "file", "path": write(tmp_path / "o.csv", header, row), **settings}
        results = match_file(tmp_path, "E0,16/03/2024,15:00,Ash,Oak,1,0")
        return own if how == "main" else {**results, "join": [own]}

    with pytest.raises(InputError, match=r"o\.csv.*opened"):
        taken(table(), "early")
    assert taken(table(), prices="closing") == [2]
    assert taken(table(opened="14d"), "early") == [2.5]
    decided_at = timeline_of(table(opened="14d")).clock.decided_at
    assert decided_at.astype("datetime64[s]").tolist() == [dt.datetime(2024, 3, 2, 15)]


def test_later_prices_beside_opening_ones_keep_their_own_time(tmp_path):
    header = "date,home,away,hg,ag,home_open,draw_open,away_open,PSH,PSD,PSA"
    table = match_file(tmp_path, "2024-03-16,Ash,Oak,1,0,2.5,3.3,2.8,2,3.5,3.8", header=header)
    quotes = read({**table, "opened": "14d"}).quotes
    days = quotes.select("bookmaker", pl.col("known_at").dt.day())
    assert set(days.rows()) == {("unnamed", 2), ("pinnacle", 15)}


@pytest.mark.parametrize(("kickoff", "rating"), [("2024-03-16 20:00", 1), ("2024-03-17 01:00", 2)])
def test_a_dated_fact_is_known_when_its_own_day_ends(tmp_path, kickoff, rating):
    zone = {"timezone": "America/Mexico_City"}
    facts = write(tmp_path / "r.csv", "date,team,rating", "2024-03-09,Ash,1", "2024-03-16,Ash,2")
    table = match_file(tmp_path, f"{kickoff},Ash,Oak,1,0", header="date,home,away,hg,ag")
    table |= {**zone, "join": [{"source": "file", "path": facts, **zone}]}
    assert timeline_of(table, decide="kickoff").matches["home_rating"].to_list() == [rating]
