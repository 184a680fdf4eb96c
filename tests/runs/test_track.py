"""The weekly routine on past data: picks, edited logs and track."""

import datetime as dt
import json

import polars as pl
import pytest

import overround
from overround import InputError
from support import books_of, cli, run, small, small_league, write

FRIDAY = dt.date(2021, 10, 1)
VALUE = {
    "kind": "value",
    "model": "goals",
    "min_edge": 0.02,
    "stake": {"kind": "flat", "amount": 10},
}
HEADER = "date,home,away,selection,odds,stake,bookmaker,result"


@pytest.fixture
def league(tmp_path):
    """A scenario over two bookmakers, of which bet365 is the better, and its matches."""
    data = small_league()
    early, close = (
        books_of(data, bookmaker="soft", timing=each, market="1x2") for each in ("early", "closing")
    )
    rows = data.matches.select(
        Div="league", Date="date", Time="time", Home="home", Away="away"
    ).with_columns(
        FTHG=data.matches["home_goals"],
        FTAG=data.matches["away_goals"],
        **{
            f"{code}{side}": (prices[name] - less).round(2)
            for code, prices, less in (("B365", early, 0), ("WH", early, 0.01), ("B365C", close, 0))
            for side, name in zip("HDA", ("home", "draw", "away"), strict=True)
        },
    )
    rows.write_csv(tmp_path / "matches.csv", time_format="%H:%M")
    scenario = small(
        models={"goals": {"kind": "dixon-coles"}},
        strategies={"value": VALUE},
        betting={"bookmaker": ["bet365", "william-hill"]},
    )
    scenario["walk_forward"] = {"start": "2020-07-01", "retrain": "1w"}
    return scenario | {"data": {"source": "file", "path": tmp_path / "matches.csv"}}


def weekend(scenario, week=0):
    friday = FRIDAY + dt.timedelta(weeks=week)
    rows = pl.read_csv(scenario["data"]["path"], try_parse_dates=True)
    return rows.filter(pl.col("Date").is_between(friday, friday + dt.timedelta(days=3)))


def picks(scenario, week=0, **options):
    fixtures = scenario["data"]["path"].with_name("fixtures.csv")
    listed = weekend(scenario, week).select(pl.exclude("^FT.*$", "^B365C.*$"))
    listed.write_csv(fixtures, time_format="%H:%M")
    now = f"{FRIDAY + dt.timedelta(weeks=week)} 12:00"
    return overround.picks(scenario, fixtures=fixtures, as_of=now, **options)


def test_four_weeks_of_picks_edited_logs_and_track(league, tmp_path):
    """Each week one pick is skipped, the rest get 2% less at half stakes, and a bet is added."""
    logs, taken, profit = str(tmp_path / "week*"), 0, 0.0
    for week in range(4):
        folder = tmp_path / f"week{week}"
        found = picks(league, week, logs=[logs] if week else [], out=folder)
        assert found.summary["strategies"]["value"]["bankroll"] == pytest.approx(1000 + profit)

        got = pl.read_csv(folder / "picks.csv")[1:].with_columns(pl.col("odds") * 0.98, stake=5.0)
        day, home, away = weekend(league, week)["Date", "Home", "Away"].row(0)
        own = {"date": str(day), "home": home, "away": away, "selection": "Over 2.5"}
        added = pl.DataFrame([own | {"odds": 2.0, "stake": 4.0}])
        pl.concat([got, added], how="diagonal").write_csv(folder / "picks.csv")
        scores = weekend(league, week).select(home="Home", h="FTHG", a="FTAG")
        for selection, odds, h, a in got.join(scores, "home")["selection", "odds", "h", "a"].rows():
            profit += (
                5 * odds * (selection == ("home" if h > a else "draw" if h == a else "away")) - 5
            )
        profit += 4 if sum(scores["h", "a"].row(0)) > 2 else -4
        taken += got.height

        before = {path: path.read_bytes() for path in tmp_path.glob("week*/*")}
        tuesday = FRIDAY + dt.timedelta(weeks=week, days=4, hours=12)
        result = overround.track(league, logs, as_of=f"{tuesday} 12:00", out=tmp_path / "track")
        assert {path: path.read_bytes() for path in tmp_path.glob("week*/*")} == before
        figures = result.summary["strategies"]["value"]
        assert [figures[key] for key in ("taken", "missed", "added")] == [taken, week + 1, week + 1]
        assert figures["live"]["profit"] == pytest.approx(profit)
        assert figures["price_gap"] == pytest.approx(-0.02)
        gap = profit - figures["same_weeks"]["profit"]
        assert sum(figures["profit_gap"].values()) == pytest.approx(gap)
        assert figures["promise"]["status"] == "within"

    assert taken > 4
    start, end = (result.summary["data"][key] for key in ("start", "end"))
    same = run(league, overrides={"walk_forward.start": start, "walk_forward.end": end})
    assert figures["same_weeks"]["profit"] == same.summary["strategies"]["value"]["profit"]
    assert result.summary["backtest_data"]["end"] < start
    assert figures["live"]["clv"] is not None
    assert pl.read_csv(tmp_path / "track/pairs.csv").height == taken + 8
    assert "Within the backtest's promise" in repr(result)

    # With the clock set back to the last Friday, that weekend's bets are open.
    friday = overround.track(league, logs, as_of=f"{FRIDAY + dt.timedelta(weeks=3)} 13:00")
    assert friday.summary["strategies"]["value"]["open"]["bets"] == got.height + 1
    with pytest.raises(InputError, match="holds the log"):
        overround.track(league, logs, out=tmp_path / "week3")


def test_a_record_at_far_worse_prices_falls_short(league, tmp_path):
    bets = run(league, overrides={"walk_forward.start": "2021-10-01"}).bets
    log = bets.select("date", "home", "away", "selection", "odds", "stake")
    kept = overround.track(league, log).summary["strategies"]["value"]
    assert (kept["promise"]["status"], kept["missed"], kept["added"]) == ("within", 0, 0)
    assert kept["live"]["profit"] == pytest.approx(kept["same_weeks"]["profit"])

    log.with_columns(odds=1 + (pl.col("odds") - 1) * 0.7).write_csv(tmp_path / "log.csv")
    scenario = tmp_path / "run"
    run(league, out=scenario)
    done = cli("track", scenario, tmp_path / "log.csv", "--json", "--out", tmp_path / "track")
    promise = json.loads(done.stdout)["strategies"]["value"]["promise"]
    assert promise["status"] == "short"
    assert promise["clv"]["short_since"] < str(bets["date"].max())


def test_this_week_s_bets_wait_for_the_data_and_are_not_counted_as_added(league, tmp_path):
    for week in range(2):
        latest = picks(league, week, out=tmp_path / f"week{week}")
    rows = pl.read_csv(league["data"]["path"])
    rows.filter(pl.col("Date") < "2021-10-08").write_csv(league["data"]["path"])
    result = overround.track(league, tmp_path / "week*")
    figures = result.summary["strategies"]["value"]
    assert (figures["open"]["bets"], figures["added"]) == (latest.bets.height, 0)
    assert result.differences.is_empty()


@pytest.mark.parametrize("lists_fixtures", [False, True])
def test_the_first_week_s_bets_are_shown_as_open(league, tmp_path, lists_fixtures):
    first = picks(league, out=tmp_path / "week").bets
    rows = pl.read_csv(league["data"]["path"])
    parts = [rows.filter(pl.col("Date") < str(FRIDAY))]
    if lists_fixtures:
        parts.append(
            rows.filter(pl.col("Date").is_between(pl.lit(str(FRIDAY)), pl.lit("2021-10-04"))).drop(
                "FTHG", "FTAG"
            )
        )
    pl.concat(parts, how="diagonal").write_csv(league["data"]["path"])
    result = overround.track(league, tmp_path / "week", out=tmp_path / "track")
    figures = result.summary["strategies"]["value"]
    assert figures["open"] == {"bets": first.height, "at_stake": 10 * first.height}
    assert (figures["live"]["bets"], figures["added"], figures["missed"]) == (0, 0, 0)
    assert figures["promise"]["status"] == "untested"
    assert result.summary["backtest_data"]["end"] < str(FRIDAY)
    assert f"Open bets: {first.height}, with" in repr(result)
    assert pl.read_csv(tmp_path / "track/bets.csv").height == first.height > 0
    assert "cannot be tested" in (tmp_path / "track/report.html").read_text()


def test_a_log_s_strategy_column_says_what_it_followed(league, tmp_path):
    league["strategies"]["favourite"] = {"kind": "favourite"}
    found = picks(league, out=tmp_path / "week")
    tracked = overround.track(league, tmp_path / "week").summary["strategies"]
    assert {name: each["live"]["bets"] for name, each in tracked.items()} == dict(
        found.bets["strategy"].value_counts().rows()
    )
    with pytest.raises(InputError, match="unknown strategy 'valu'"):
        overround.track(league, tmp_path / "week", strategies="valu")
    with pytest.raises(InputError, match="no bet to track"):
        overround.track(league)
    with pytest.raises(InputError, match="none of the logs' bets is on a match in the data"):
        overround.track(league, write(tmp_path / "log.csv", HEADER, "2021-10-02,Y,Z,1,2,5,,"))


def test_a_log_s_ambiguous_date_names_the_option_that_settles_it(league, tmp_path):
    day, home, away = weekend(league)["Date", "Home", "Away"].row(0)
    log = write(tmp_path / "log.csv", HEADER, f"{day:%d/%m/%Y},{home},{away},home,2,5,,")
    with pytest.raises(InputError, match="Set --date-order"):
        overround.track(league, log)
    assert overround.track(league, log, date_order="day-first").bets["date"].to_list() == [day]


def test_picks_do_not_repeat_an_open_bet_and_leave_its_cash_alone(league, tmp_path):
    first = picks(league).bets
    again = picks(league, logs=first[:1])
    assert again.bets.equals(first[1:])
    assert "Open bets: 1, with 10.00 at stake" in repr(again)
    # An outright holds 20 of the 25, and the log's own word on a match to come is not yet known.
    log = write(tmp_path / "log.csv", HEADER, "2022-05-01,,,To win the league,9,20,bet365,lost")
    assert picks(league, logs=log, bankroll=25).bets["stake"].sum() == pytest.approx(5)


def test_picks_top_up_a_kelly_stake_and_keep_to_a_match_s_limit(league):
    league["strategies"] = {"value": VALUE | {"stake": {"kind": "kelly"}, "rebet": True}}
    first = picks(league).bets
    part = first[:1].with_columns(pl.col("stake") / 4)
    assert picks(league, logs=part).bets["stake"][0] == pytest.approx(first["stake"][0] * 0.75)
    league["strategies"] = {"value": VALUE}
    other = first[:1].select("date", "home", "away", selection=pl.lit("Over 2.5"), odds=2, stake=9)
    capped = picks(league, logs=other, overrides={"betting.max_match_exposure": 12})
    assert capped.bets["stake"].to_list()[:2] == pytest.approx([3, 10])


def test_picks_know_the_balances_and_restrictions_that_the_logs_have_left(league, tmp_path):
    lost = write(tmp_path / "lost.csv", HEADER, "2021-09-04,Y,Z,1,2,96,bet365,lost")
    league["accounts"] = {"bet365": {"balance": 100}}
    found = picks(league, logs=lost)
    assert found.bets.filter(bookmaker="bet365")["stake"].sum() == pytest.approx(4)
    assert found.bets.filter(bookmaker="william-hill").height
    own = found.summary["strategies"]["value"]
    assert (own["bankroll"], own["accounts"]["bet365"]["cash"]) == (904, 4)

    won = write(tmp_path / "won.csv", HEADER, "2021-09-04,Y,Z,1,2,5000,bet365,won")
    for to, stakes in ((0.1, {2}), (0, set())):
        restrict = {"profit_above": 1000, "to": to}
        league["accounts"] = {"bet365": {"max_stake": 20, "restrict": restrict}}
        found = picks(league, logs=won, bankroll=500)
        assert set(found.bets.filter(bookmaker="bet365")["stake"]) == stakes
        assert "2021-09-04" in repr(found)


def test_a_portfolio_with_joint_stakes_picks_beside_a_recorded_strategy(league, tmp_path):
    joint = {"kind": "portfolio", "strategies": {"value": 1}, "stake": {"kind": "joint-kelly"}}
    log = write(tmp_path / "log.csv", HEADER, "2022-05-01,,,To win the league,9,100,bet365,")
    league["strategies"] |= {"all": joint, "mine": {"kind": "recorded", "path": log}}
    alone = picks(league, strategies="all")
    assert "--log mine" in " ".join(alone.summary["notes"])
    beside = picks(league, strategies="all", logs="mine")
    assert 0 < beside.bets["stake"].sum() < alone.bets["stake"].sum()
