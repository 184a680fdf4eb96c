"""Angles in runs, sweeps and audits, against plain computations."""

import datetime as dt
import json
import re

import pandas as pd
import polars as pl
import pytest

import overround
from overround import InputError
from overround.cli import make_app
from overround.runs.columns import list_columns
from support import HEADER, match_file, run, small, write

SEASONS = ["1920", "2021", "2122", "2223", "2324", "2425"]
USED = re.compile(r"Date|Time|.*Team|FT.*|AHh|B365.*").fullmatch
FIVE = {
    "tired": ("E0", "selection = 'away' and team_rest_days <= n", 3, {}),
    "late-draws": (
        "I2",
        "league = 'I2' and selection = 'draw' and round >= n "
        "and home_position between 7 and 14 and away_position between 7 and 14",
        33,
        {},
    ),
    "steam": ("E0", "odds <= n * first_odds", 0.95, {"prices": "closing"}),
    "bounce": (
        "E0",
        "market = 'handicap' and selection = 'home' and line > 0 and team_loss_streak >= n",
        2,
        {"markets": "handicap"},
    ),
    "goals": (
        "E0",
        "selection = 'over' and line = 2.5 "
        "and home_goals_for_mean_5 + home_goals_against_mean_5 > n "
        "and away_goals_for_mean_5 + away_goals_against_mean_5 > n",
        3,
        {"markets": "totals"},
    ),
}


def real(name):
    league, where, n, betting = FIVE[name]
    return {
        "data": {"source": "football-data", "leagues": [league], "seasons": "2019/20..2024/25"},
        "walk_forward": {"start": "2019-07-01"},
        "betting": {"bookmaker": "bet365", "bankroll": 1e6, **betting},
        "strategies": {"s": {"where": where, "parameters": {"n": n}}},
    }


def table_of(data, league):
    """The files as pandas reads them, with what each side had done by its early prices' day."""
    files = (data / "football-data/mmz4281" / season / f"{league}.csv" for season in SEASONS)
    parts = [pd.read_csv(each, usecols=USED).assign(season=str(each)) for each in files]
    table = pd.concat(parts).dropna(subset="FTHG").copy()
    table["day"] = pd.to_datetime(table["Date"], dayfirst=True).dt.date
    table = table.sort_values(["day", "Time"], kind="stable").reset_index(drop=True)
    history, rows = {}, []
    for match in table.itertuples():
        decided = match.day - dt.timedelta(days=[3, 0, 1, 2, 0, 1, 2][match.day.weekday()])
        festive = (f"{day + dt.timedelta(8):%m%d}" <= "0112" for day in (decided, match.day))
        decided -= dt.timedelta(any(festive))  # at the turn of the year, a day sooner
        row, merits = {}, {}
        for team, past in history.items() if league == "I2" else ():
            own = [(f, a) for day, s, f, a in past[-40:] if s == match.season and day < decided]
            if own:
                points = sum(3 * (f > a) + (f == a) for f, a in own)
                merits[team] = points, sum(f - a for f, a in own), sum(f for f, _ in own)
        for side, team in (("home", match.HomeTeam), ("away", match.AwayTeam)):
            past = history.setdefault(team, [])
            known = [(day, f, a) for day, _, f, a in past[-9:] if day < decided]
            recent = [f < a for day, f, a in known[-2:] if (match.day - day).days <= 300]
            row[f"{side}_rest"] = (match.day - past[-1][0]).days if past else 99
            row[f"{side}_round"] = 1 + sum(each[1] == match.season for each in past)
            row[f"{side}_lost_two"] = recent == [True, True]
            row[f"{side}_goals"] = sum(f + a for _, f, a in known[-5:]) / max(len(known[-5:]), 1)
            if team in merits:
                row[f"{side}_place"] = 1 + sum(each > merits[team] for each in merits.values())
        history[match.HomeTeam].append((match.day, match.season, match.FTHG, match.FTAG))
        history[match.AwayTeam].append((match.day, match.season, match.FTAG, match.FTHG))
        rows.append(row)
    return table.join(pd.DataFrame(rows))


def plainly(name, table):
    """Each bet's profit."""

    def backed(rows, price, won):
        return (rows[price] * won - 1).dropna()

    if name == "tired":
        return backed(table.query("away_rest <= 3"), "B365A", table.FTR == "A")
    if name == "late-draws":
        late = table.query("home_round >= 33 or away_round >= 33")
        rows = late.query("7 <= home_place <= 14 and 7 <= away_place <= 14")
        return backed(rows, "B365D", table.FTR == "D")
    if name == "steam":
        moved = {each: table.query(f"B365C{each} <= 0.95 * B365{each}") for each in "HDA"}
        return pd.concat(backed(v, f"B365C{k}", table.FTR.eq(k)) for k, v in moved.items())
    if name == "goals":
        rows = table.query("home_goals > 3 and away_goals > 3")
        return backed(rows, "B365>2.5", table.FTHG + table.FTAG > 2.5)
    rows = table.query("AHh > 0 and home_lost_two")
    share = (2 * (rows.FTHG - rows.FTAG + rows.AHh)).clip(-1, 1)
    return (share * (rows.B365AHH - 1).where(share > 0, 1))[rows.B365AHH.notna()]


@pytest.fixture(scope="module")
def tables(data):
    return {league: table_of(data, league) for league in ("E0", "I2")}


@pytest.mark.parametrize("name", FIVE)
def test_five_angles_agree_with_pandas_and_can_be_swept_and_audited(name, data, tables):
    scenario, expected = real(name), plainly(name, tables[FIVE[name][0]])
    bets = run(scenario, data=data).bets
    assert bets.height == len(expected) > 20
    assert bets["profit"].sum() == pytest.approx(expected.sum())
    n = FIVE[name][2]
    swept = scenario | {"sweep": {"strategies.s.parameters.n": [n, n + 1]}}
    variants = overround.sweep(swept, data=data).variants
    assert variants["profit"][0] == pytest.approx(expected.sum())
    assert variants["bets"][0] == bets.height != variants["bets"][1]
    assert overround.audit(scenario, data=data, cutoffs=1).passed


def test_away_sides_on_short_rest_earn_the_reference_figure(data):
    bets = run(real("tired"), data=data).bets
    assert (bets.height, round(bets["profit"].sum(), 2)) == (319, -19.10)


def bets_of(betting=None, **strategy):
    return run(small(betting=betting or {}, strategies={"s": strategy})).bets


def test_a_where_narrows_a_rule_s_choice_and_promotes_no_second():
    favourites = bets_of(kind="favourite")
    narrowed = bets_of(kind="favourite", where="selection = 'away'")
    assert 0 < narrowed.height < favourites.height
    assert narrowed["match"].equals(favourites.filter(selection="away")["match"])


def test_team_and_opponent_are_from_the_selection_s_side():
    markets = {"markets": ["1x2", "double-chance"]}
    sided = bets_of(markets, where="team_position < opponent_position and team_elo_difference > 0")
    spelt = bets_of(
        markets,
        where="selection in ('home', 'home-or-draw') and home_position < away_position "
        "and elo_difference > 0 or selection in ('away', 'draw-or-away') "
        "and away_position < home_position and elo_difference < 0",
    )
    assert sided["selection"].n_unique() == 4
    assert sided.equals(spelt)
    team = sided["home"][0]
    against = bets_of(where="opponent = name", parameters={"name": team})
    assert against.select((pl.col("home") == team) == (pl.col("selection") == "away")).min().item()


def test_a_strategy_s_own_features_come_before_the_defaults():
    own = bets_of(where="home_rest_days > 14", features=[{"kind": "rest", "most": 30}])
    assert own.height > bets_of(where="home_rest_days > 14").height == 0


def test_offers_with_a_missing_value_are_passed_by_and_counted():
    result = run(small(strategies={"s": {"where": "not team_position > 99 and team != 'Leds'"}}))
    offers = bets_of(kind="every").height
    passed_by = offers - result.bets.height
    assert passed_by > offers / 3  # the draws, and each season's first round
    notes = " ".join(result.summary["notes"])
    assert f"skips {passed_by} of {offers} offers because they lack team_position" in notes
    assert "names the team 'Leds', which no offer has" in notes


@pytest.mark.parametrize(
    ("strategy", "words"),
    [
        ({"where": "away_rest_day < 3"}, r"strategies\.s: .* Did you mean 'away_rest_days'"),
        ({"where": "home_odds < 2"}, "own price is `odds`.* market_home"),
        ({"where": "home_goals > 1"}, "look-ahead"),
        ({"where": "team_goals > 1"}, "look-ahead"),
        ({"where": "closing_edge > 0"}, "unknown column"),
        ({"where": "odds > 2", "features": ["home_goals"]}, "look-ahead"),
        ({"where": "selection = 'Away'"}, r"strategies\.s\.where: .* Did you mean 'away'"),
        ({"where": 'selection = "away"'}, "single quotes"),
        ({"where": "odds > edge", "parameters": {"edge": 2}}, "name of a column"),
        ({"where": "odds > n", "parameters": {"n": {}}}, r"parameters\.n: should be a number"),
        ({"kind": "favourite", "parameters": {"n": 2}}, "it has none"),
    ],
)
def test_mistakes_are_named(strategy, words):
    with pytest.raises(InputError, match=words):
        bets_of(**strategy)


def test_a_sweep_of_expressions_and_parameters_gives_each_run_s_figures():
    wheres = ["odds > least and team_points > n", "odds < least or round = n", "edge > 0"]
    scenario = small(strategies={"s": {"kind": "always", "selection": "home"}})
    scenario["sweep"] = {
        "strategies.s.where": wheres,
        "strategies.s.parameters.least": [1.8, 2.5],
        "strategies.s.max_odds": [3, 9],
        "strategies.s.parameters.n": [5],
    }
    result = overround.sweep(scenario, cache=False)
    assert result.variants.height == 12
    for row in result.variants.to_dicts():
        overrides = {key: row[key] for key in scenario["sweep"]}
        bets = run(scenario, overrides=overrides).bets
        assert (row["bets"], row["profit"]) == (bets.height, pytest.approx(bets["profit"].sum()))
    assert result.summary["p_value"] is not None
    scenario["sweep"]["strategies.s.parameters.lest"] = [1, 2]
    with pytest.raises(InputError, match=r"no `where` names .*parameters\.lest"):
        overround.sweep(scenario)


@pytest.mark.parametrize("accounts", [{}, {"soft": {"max_stake": 1.5}}])
def test_variants_that_pass_the_same_offers_keep_their_own_stakes(accounts):
    keys = {"strategies.s.parameters.n": [3.2, 5, 3.7], "strategies.s.stake.amount": [1, 2]}
    scenario = small(strategies={"s": {"where": "round <= n"}}, accounts=accounts, sweep=keys)
    variants = overround.sweep(scenario, cache=False).variants
    three, five = (bets_of(where=f"round <= {n}").height for n in (3, 5))
    most = 1.5 if accounts else 2
    assert variants["staked"].to_list() == [n * k for n in (three, five, three) for k in (1, most)]


@pytest.fixture
def two_decisions(tmp_path):
    """A loses on Saturday, between the two decisions on its match of Monday."""
    header = "Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A,B365CH,B365CD,B365CA"
    rows = (
        "E0,06/01/2024,15:00,A,B,2,0,2.0,3.5,4.0,2.0,3.5,4.0",
        "E0,13/01/2024,15:00,A,C,0,1,2.0,3.5,4.0,2.2,3.5,3.4",
        "E0,15/01/2024,20:00,A,B,1,0,2.0,3.5,4.0,1.8,3.5,5.0",
    )
    return {
        "data": match_file(tmp_path, *rows, header=header),
        "walk_forward": {"start": "2024-01-01"},
        "betting": {"bookmaker": "bet365", "decide": ["early", "kickoff"], "slippage": 0.1},
    }


def test_each_decision_has_its_own_facts(two_decisions):
    wheres = {"lost": "team_last_result = -1 and team = 'A'", "shorter": "odds < first_odds"}
    bets = run(two_decisions | {"strategies": {k: {"where": v} for k, v in wheres.items()}}).bets
    monday, saturday = dt.datetime(2024, 1, 15, 20), dt.datetime(2024, 1, 13, 15)
    assert bets["strategy", "placed_at", "selection"].rows() == [
        ("lost", monday, "home"),
        ("shorter", saturday, "away"),
        ("shorter", monday, "home"),
    ]


def test_an_order_falls_back_only_on_prices_that_pass(tmp_path):
    row = "E0,06/01/2024,15:00,A,B,2,0,2.2,3.5,3.4,2.1,3.5,3.6,1.9,3.5,4.2"
    where = "selection = 'home' and odds > 2 and team_rest_days > 3"
    scenario = {
        "data": match_file(tmp_path, row, header=HEADER + ",BWH,BWD,BWA,WHH,WHD,WHA"),
        "walk_forward": {"start": "2024-01-01"},
        "betting": {"bookmaker": ["bet365", "bwin", "william-hill"]},
        "accounts": {name: {"max_stake": 10} for name in ("bet365", "bwin", "william-hill")},
        "strategies": {
            "s": {"where": where, "stake": {"amount": 50}},
            "draws": {"where": "selection = 'draw' and league = 'E1'"},
            "both": {"kind": "portfolio", "strategies": {"s": 1, "draws": 1}},
        },
    }
    bets = run(scenario).bets
    for name in ("s", "both"):
        assert bets.filter(strategy=name)["odds", "stake"].rows() == [(2.2, 10), (2.1, 10)]


def test_a_column_known_at_kick_off_needs_a_decision_then(tmp_path):
    data = match_file(tmp_path, "E0,06/01/2024,15:00,A,B,2,0,2.0,3.5,4.0")
    path = write(tmp_path / "crowd.csv", "date,home,away,crowd", "2024-01-06,A,B,100")
    scenario = {
        "data": data
        | {
            "join": [
                {
                    "source": "file",
                    "path": str(path),
                }
            ]
        },
        "walk_forward": {"start": "2024-01-01"},
        "strategies": {"s": {"where": "crowd > 50"}},
    }
    join = scenario["data"]["join"][0]
    join["known_at_kickoff"] = ["crowd"]
    with pytest.raises(InputError, match="only known at kick-off"):
        run(scenario)
    join["known_before"] = join.pop("known_at_kickoff")
    assert run(scenario).bets.height == 3


def test_every_listed_column_can_be_named_or_is_refused_as_listed(tmp_path, capsys):
    strategy = {"where": "odds > 2", "features": [{"kind": "form", "last": 2}]}
    path = write(tmp_path / "scenario.json", json.dumps(small(strategies={"s": strategy})))
    make_app()(["list", "columns", str(path)], standalone_mode=False)
    assert "data: known after the match, so refused" in capsys.readouterr().out
    groups = list_columns(path)
    usable = [name for group in groups if group["usable"] for name in group["columns"]]
    refused = [name for group in groups if not group["usable"] for name in group["columns"]]
    assert {"first_odds", "opponent_rest_days", "net_goals_last_2_difference"} <= set(usable)
    assert {"home_goals", "team_goals"} <= set(refused)
    for names in (usable[::2], usable[1::2]):
        every = " or ".join(f"{name} is null" for name in names)
        assert bets_of(**strategy | {"where": every}).height
    with pytest.raises(InputError, match="look-ahead"):
        bets_of(where=f"{refused[-1]} is null")
