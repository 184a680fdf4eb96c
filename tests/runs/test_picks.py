import json

import pandas as pd
import polars as pl
import pytest

import overround
from overround import InputError
from support import EPL, books_of, cli, run, small, small_league, write

NOW = "2021-10-01 12:00"  # a Friday
MODELS = {"goals": {"kind": "dixon-coles"}, "form": {"kind": "softmax"}}
VALUE = {"kind": "value", "model": "goals", "min_edge": 0.02, "stake": {"kind": "percent"}}
FORECAST = ("model", "home", "away", "p_home", "p_draw", "p_away")
SCENARIO = small(models=MODELS, strategies={"value": VALUE}, betting={"bookmaker": "bet365"})


@pytest.fixture
def league(tmp_path):
    """A scenario whose file stops before one weekend, that weekend's list, and the whole file."""
    data = small_league()
    prices = books_of(data, bookmaker="soft", timing="early", market="1x2")
    rows = data.matches.select(
        Div="league", Date="date", Time="time", Home="home", Away="away"
    ).with_columns(
        FTHG=data.matches["home_goals"],
        FTAG=data.matches["away_goals"],
        **{
            f"B365{side}": prices[name].round(2)
            for side, name in zip("HDA", ("home", "draw", "away"), strict=True)
        },
    )
    friday, monday = pl.date(2021, 10, 1), pl.date(2021, 10, 4)
    tables = {
        "whole": rows,
        "history": rows.filter(pl.col("Date") < friday),
        "fixtures": rows.filter(pl.col("Date").is_between(friday, monday)).drop("FTHG", "FTAG"),
    }
    for name, table in tables.items():
        table.write_csv(tmp_path / f"{name}.csv", time_format="%H:%M")
    return lambda name: SCENARIO | {"data": {"source": "file", "path": tmp_path / f"{name}.csv"}}


def picks(scenario, folder, **options):
    return overround.picks(
        scenario, **{"fixtures": folder / "fixtures.csv", "as_of": NOW, **options}
    )


@pytest.mark.parametrize("history", ["history", "whole"])
def test_picks_are_the_backtest_s_own_forecasts_and_bets(league, tmp_path, history):
    found = picks(league(history), tmp_path, bankroll=500)
    weekend = {"walk_forward": {"start": "2021-10-01", "end": "2021-10-04"}}
    expected = run(league("whole") | weekend, overrides={"betting.bankroll": 500})
    assert found.fixtures.select(FORECAST).equals(expected.forecasts.select(FORECAST))
    bet = ("home", "selection", "odds", "stake")
    assert found.bets.height
    assert found.bets.select(bet).equals(expected.bets.select(bet))
    edges = found.bets["worst_odds"] * found.bets["probability"] - 1
    assert edges.to_list() == pytest.approx([0.02] * found.bets.height)
    assert found.summary["backtest"]["data"]["end"] < "2021-10-01"


def test_an_angle_picks_what_its_backtest_bet(league, tmp_path):
    where = "team_position < opponent_position and round > 2 and team_win_streak >= 0"
    angle = {"models": {}, "strategies": {"s": {"where": where}}}
    found = picks(league("history") | angle, tmp_path)
    weekend = {"walk_forward": {"start": "2021-10-01", "end": "2021-10-04"}}
    expected = run(league("whole") | angle | weekend).bets["home", "selection", "odds"]
    assert found.bets.height
    assert found.bets["home", "selection", "odds"].equals(expected)


def test_no_worse_price_is_offered_than_an_angle_is_known_to_take(league, tmp_path):
    scenario = league("history") | {"strategies": {"s": VALUE | {"where": "edge > 0.05"}}}
    bets = picks(scenario, tmp_path).bets
    assert bets.height
    assert (bets["worst_odds"] * bets["probability"] - 1 > 0.05).all()


@overround.rule
class LongPrices:
    def choose(self, offers, bankroll):
        return [each for each in offers if each.edge > 0 and each.odds > 2]


@pytest.mark.parametrize(
    "rule",
    [
        {"kind": LongPrices},
        {"kind": "consensus", "alpha": -0.05},
        {"kind": "buchdahl", "min_edge": -0.2},
    ],
)
def test_no_worse_price_is_offered_than_a_rule_is_known_to_take(league, tmp_path, rule):
    scenario = league("history") | {"strategies": {"s": rule | {"model": "goals"}}}
    bets = picks(scenario, tmp_path).bets.filter(pl.col("edge") > 0)
    assert bets.height
    assert bets["worst_odds"].to_list() == bets["odds"].to_list()


def test_a_list_is_read_in_the_zone_of_a_user_s_source(league, tmp_path):
    class Archive(overround.Source):
        timezone: str = "Asia/Tokyo"

        def matches(self):
            return pl.read_csv(tmp_path / "history.csv")

    scenario = league("history")
    in_tokyo = scenario | {"data": scenario["data"] | {"timezone": "Asia/Tokyo"}}
    expected = picks(in_tokyo, tmp_path).fixtures
    assert not expected["time"].equals(picks(scenario, tmp_path).fixtures["time"])
    assert picks(scenario | {"data": Archive()}, tmp_path).fixtures.equals(expected)


@pytest.mark.parametrize("logged", [False, True])
def test_a_portfolio_s_worst_odds_are_those_of_each_bet_s_member(league, tmp_path, logged):
    members = {
        "choosy": VALUE,
        "long": VALUE | {"model": "form", "min_edge": 0, "min_odds": 3},
        "angle": VALUE | {"where": "edge > 0.05"},
    }
    for number, name in enumerate(members, 1):  # the stake shows whose bet it is
        members[name] = members[name] | {"stake": {"kind": "flat", "amount": number}}
    both = {"kind": "portfolio", "strategies": dict.fromkeys(members, 1)}
    log = write(tmp_path / "log.csv", "date,home,away,selection,odds,stake", "2022-05-01,,,Cup,9,5")
    scenario = league("history") | {"strategies": members | {"all": both}}
    bets = picks(scenario, tmp_path, logs=[log] if logged else []).bets.sort("stake", "home")
    alone, together = bets.filter(pl.col("strategy") != "all"), bets.filter(strategy="all")
    assert set(together["stake"]) == {1, 2, 3}
    assert together.drop("strategy").equals(alone.drop("strategy"))
    choosy, long, angle = (together.filter(stake=stake) for stake in (1, 2, 3))
    assert choosy["worst_odds"].to_list() == pytest.approx(list(1.02 / choosy["probability"]))
    assert long["worst_odds"].to_list() == pytest.approx(list(long["fair_odds"].clip(3)))
    assert angle["worst_odds"].to_list() == angle["odds"].to_list()


def test_a_scenario_tested_at_the_close_stakes_at_the_list_s_prices(league, tmp_path):
    early = picks(league("history"), tmp_path).bets
    path = tmp_path / "history.csv"
    path.write_text(path.read_text().replace("B365", "B365C"))
    late = picks(league("history"), tmp_path, overrides={"betting.prices": "closing"})
    assert late.bets.equals(early)


@pytest.mark.parametrize("history", ["history", "whole"])
@pytest.mark.parametrize("bookmaker", ["bet365", []])
def test_a_hand_typed_list_is_staked_at_its_own_prices(league, tmp_path, history, bookmaker):
    day, home, away = pl.read_csv(tmp_path / "fixtures.csv")["Date", "Home", "Away"].row(-1)
    row = f"{day[8:]}.10.2021;{home.lower()};{away};1,11;11;21"
    write(tmp_path / "fixtures.csv", "Date;Home;Away;1;X;2", row)
    with pytest.raises(InputError, match="--date-order"):
        picks(league(history), tmp_path)
    changes = {"betting.bookmaker": bookmaker}
    found = picks(league(history), tmp_path, date_order="day-first", overrides=changes)
    assert found.fixtures["odds_home", "odds_draw", "odds_away"].row(0) == (1.11, 11, 21)
    assert found.bets["bookmaker"].to_list() == ["bet365"]
    assert found.summary["backtest"]


@pytest.mark.parametrize("read", [pl.read_csv, pl.scan_csv, pd.read_csv])
def test_a_frame_of_fixtures_is_read_as_its_file_is(league, tmp_path, read):
    found = picks(league("history"), tmp_path, fixtures=read(tmp_path / "fixtures.csv"))
    expected = picks(league("history"), tmp_path)
    assert found.bets.height
    assert found.bets.equals(expected.bets)
    assert found.fixtures.equals(expected.fixtures)


def test_fixtures_that_are_neither_a_file_nor_a_frame_are_refused(league, tmp_path):
    with pytest.raises(InputError, match="pandas or Arrow table, not list"):
        picks(league("history"), tmp_path, fixtures=[{"home": "Aston"}])


def test_a_list_takes_the_data_s_date_order_only_if_it_is_stated(league, tmp_path):
    for name in ("history", "fixtures"):
        rows = pl.read_csv(tmp_path / f"{name}.csv", try_parse_dates=True)
        rows = rows["Date", "Home", "Away"] if name == "fixtures" else rows
        rows.write_csv(tmp_path / f"{name}.csv", date_format="%d/%m/%Y", time_format="%H:%M")
    with pytest.raises(InputError, match=r"ambiguous.*--date-order.*data\.date_order"):
        picks(league("history"), tmp_path)
    found = picks(league("history"), tmp_path, overrides={"data.date_order": "day-first"})
    assert set(found.fixtures["date"].dt.month()) == {10}


@pytest.mark.parametrize("reference", ["auto", "pinnacle"])
def test_a_note_counts_the_fixtures_without_the_reference_s_prices(league, tmp_path, reference):
    def with_pinnacle(name, start):
        rows = pl.read_csv(tmp_path / f"{name}.csv")
        listed = pl.when(pl.int_range(pl.len()) >= start)
        sharp = {f"PS{side}": listed.then(f"B365{side}") for side in "HDA"}
        rows.with_columns(**sharp).write_csv(tmp_path / f"{name}.csv")

    def notes():
        found = picks(scenario, tmp_path, overrides={"betting.reference": reference})
        return " ".join(found.summary["notes"])

    scenario = league("history") | {"models": {}, "strategies": {"sharp": {"kind": "buchdahl"}}}
    with_pinnacle("history", 0)
    count = pl.read_csv(tmp_path / "fixtures.csv").height
    assert f"the reference, pinnacle, for {count} of the {count} fixtures" in notes()
    with_pinnacle("fixtures", 2)
    assert f"the reference, pinnacle, for 2 of the {count} fixtures" in notes()
    with_pinnacle("fixtures", 0)
    assert "reference" not in notes()


@pytest.mark.parametrize(("as_of", "priced"), [("2021-10-01 11:00", False), (NOW, True)])
def test_the_history_s_prices_stand_in_only_once_known(league, tmp_path, as_of, priced):
    path = tmp_path / "fixtures.csv"
    pl.read_csv(path).select("Date", "Home", "Away").write_csv(path)
    found = picks(league("whole"), tmp_path, as_of=as_of)
    assert set(found.fixtures["odds_home"].is_not_null()) == {priced}


def test_the_terminal_shows_the_stakes_that_are_saved(league, tmp_path):
    found = picks(league("history"), tmp_path, bankroll=1234.9, out=tmp_path / "picks")
    assert set(pl.read_csv(tmp_path / "picks/picks.csv")["stake"]) == {12.34}
    assert " 12.34" in repr(found)


def test_edited_picks_are_kept_and_settled_as_recorded(league, tmp_path):
    out = tmp_path / "picks"
    picks(league("history"), tmp_path, out=out)
    edited = pl.read_csv(out / "picks.csv")[1:].with_columns(odds=3.0, stake=7.0)
    resaved = edited.with_columns(pl.col("date").str.to_date().dt.strftime("%m/%d/%Y"))
    resaved.write_csv(out / "picks.csv")
    with pytest.raises(InputError, match=r"edited since: picks\.csv"):
        picks(league("history"), tmp_path, out=out)
    mine = {
        "strategies": {
            "mine": {"kind": "recorded", "path": out / "picks.csv", "date_order": "month-first"}
        }
    }
    bets = run(league("whole") | mine).bets
    assert sorted(bets["home"]) == sorted(edited["home"])
    assert set(bets["profit"]) <= {14.0, -7.0}


@pytest.mark.parametrize("line", [-1, -0.75, -0.25])
def test_a_handicap_pick_keeps_its_edge_when_it_is_settled(league, tmp_path, line):
    listed = pl.read_csv(tmp_path / "fixtures.csv")
    listed.with_columns(AHh=line, B365AHH=1.95, B365AHA=1.95).write_csv(tmp_path / "fixtures.csv")
    handicaps = {"betting.markets": "handicap"}
    found = picks(league("history"), tmp_path, overrides=handicaps, out=tmp_path / "picks")
    assert "Push" in repr(found)
    assert "at bet365" in repr(found)
    mine = {"strategies": {"mine": {"kind": "recorded", "path": tmp_path / "picks"}}}
    settled = run(league("whole") | mine).bets.sort("home")
    assert settled.height == found.bets.height > 0
    expected = found.bets.sort("home")["edge"].to_list()
    assert settled["edge"].to_list() == pytest.approx(expected, abs=1e-5)


def test_an_unknown_team_is_named_and_not_forecast_unless_it_is_new(league, tmp_path):
    rows = pl.read_csv(tmp_path / "fixtures.csv")
    team = rows["Home"][0]
    rows.with_columns(pl.col("Home").replace(team, f"{team} FC")).write_csv(
        tmp_path / "fixtures.csv"
    )
    found = picks(league("history"), tmp_path)
    assert found.summary["data"]["fixtures"] == rows.height - 1
    assert f"no team '{team} FC'. Did you mean '{team}'" in " ".join(found.summary["notes"])
    found = picks(league("history"), tmp_path, new_teams=[f"{team} FC"])
    assert found.summary["data"]["fixtures"] == rows.height


def test_past_fixtures_and_stale_data_are_said_plainly(league, tmp_path):
    with pytest.raises(InputError, match="every fixture is in the past"):
        picks(league("history"), tmp_path, as_of="2021-11-01")
    path = tmp_path / "fixtures.csv"
    path.write_text(path.read_text().replace("2021-10-", "2021-12-"))
    notes = picks(league("history"), tmp_path, as_of="2021-12-01").summary["notes"]
    assert "the data is stale" in " ".join(notes)


def test_the_published_fixture_list(data, tmp_path):
    scenario = {
        "data": {**EPL, "seasons": "2019/20..2022/23"},
        "walk_forward": {"start": "2022-07-01"},
        "betting": {"bookmaker": "bet365"},
        "models": MODELS,
        "strategies": {"value": VALUE},
    }
    path = write(tmp_path / "scenario.json", json.dumps(scenario))
    done = cli("picks", path, "--data", data, "--as-of", "2024-01-30 12:00", "--json", cwd=tmp_path)
    assert "in other leagues" in done.stderr
    found = pl.DataFrame(json.loads(done.stdout)["fixtures"]).select(FORECAST)
    days = {"start": "2024-01-30", "end": "2024-02-01"}
    changes = {"data.seasons": "2019/20..2023/24", "walk_forward": days}
    assert found.height == 20
    assert found.equals(run(scenario, data=data, overrides=changes).forecasts.select(FORECAST))


def test_the_heading_gives_the_bankroll_that_is_staked_from(league, tmp_path):
    found = picks(league("history"), tmp_path, overrides={"strategies.value.bankroll": 200})
    assert set(found.bets["stake"]) == {2}
    assert "Bankroll 200" in repr(found)


def test_a_market_with_no_prices_leaves_the_others_to_be_staked(league, tmp_path):
    found = picks(league("history"), tmp_path, overrides={"betting.markets": ["1x2", "totals"]})
    assert found.bets.equals(picks(league("history"), tmp_path).bets)
    assert "Not staked: the matches have no early prices from bet365 on totals" in " ".join(
        found.summary["notes"]
    )


def test_a_mistake_in_the_scenario_is_an_error_and_not_a_note(league, tmp_path):
    with pytest.raises(InputError, match="unknown bookmaker 'bet356'"):
        picks(league("history"), tmp_path, overrides={"betting.commission": {"bet356": 0.02}})
