"""Users' own files of other sports, settled by hand."""

import datetime as dt

import polars as pl
import pytest

import overround
from overround import InputError
from support import match_file, read, run, write

GAMES = "date,home,away,home_score,away_score,home_odds,away_odds"
LINES = f"{GAMES},home_spread,home_spread_odds,away_spread_odds,total_line,over_odds,under_odds"
SETS = "date,round,player1,player2,score,winner,home_odds,away_odds"
HOME = {"home": {"kind": "always", "selection": "home"}}


def table(folder, sport, *rows, header=GAMES):
    return match_file(folder, *rows, header=header) | {"sport": sport}


def profits(data, strategies=HOME, **betting):
    bets = run({"data": data, "betting": betting, "strategies": strategies}).bets
    return bets.sort("date")["profit"].round(6).to_list()


def test_a_moneyline_is_the_default_and_a_tie_returns_the_stake(tmp_path):
    rows = ("2023-09-10,A,B,27,20,-150,130", "2023-09-17,C,A,20,20,120,-140")
    data = table(tmp_path, "american-football", *rows, "2023-09-24,B,C,3,10,150,-170")
    assert profits(data) == [0.666667, 0.0, -1.0]


def test_spreads_and_totals_settle_on_high_scores(tmp_path):
    rows = (
        "2023-11-01,A,B,112,105,1.4,3.1,-7,1.9,1.9,217.5,1.9,1.9",
        "2023-11-03,C,A,99,103,2.6,1.5,4.5,1.9,1.9,202,1.9,1.9",
        "2023-11-05,B,C,140,121,1.03,13,-21.5,1.9,1.9,249.5,1.8,2.0",
    )
    data = table(tmp_path, "basketball", *rows, header=LINES)
    assert profits(data, markets="spread") == [0.0, 0.9, -1.0]
    over = {"over": {"kind": "always", "selection": "over"}}
    assert profits(data, over, markets="totals") == [-1.0, 0.0, 0.8]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "date,home,away,score,status,home_ml,away_ml",
            "2023-11-01,A,B,118-112,Final/OT,+150,-170",
        ),
        (
            "Date,Visitor,Visitor Pts,Home,Home Pts,Overtime,Away ML,Home ML",
            "2023-11-01,B,112,A,118,1,-170,+150",
        ),
        ("date,home,away,score,home_odds,away_odds", "2023-11-01,A,B,118-112 (2OT),2.5,1.59"),
        (
            "date,home,away,home_pts,away_pts,overtime,home_moneyline,away_moneyline",
            "2023-11-01,A,B,118,112,1,150,-170",
        ),
        (
            "date,home,away,home_points,away_points,home_regulation,away_regulation,odds1,odds2",
            "2023-11-01,A,B,118,112,101,101,2.5,1.59",
        ),
    ],
)
def test_overtime_counts_however_it_is_written(tmp_path, header, row):
    assert profits(table(tmp_path, "basketball", row, header=header)) == [1.5]


@pytest.mark.parametrize(
    ("sport", "header", "row", "cause"),
    [
        ("football", GAMES, "2023-11-01,A,B,99,103,2,1.8", "line 2.*99–103.*`sport`"),
        ("football", GAMES, "2023-11-01,A,B,24,17,2,1.8", "not football's.*`sport`"),
        ("football", "date,home,away,score", "2023-11-01,A,B,99-103", "`sport`"),
        ("basketball", GAMES, "2023-11-01,A,B,99,99,2,1.8", "line 2.*is a draw"),
        ("tennis", GAMES, "2023-11-01,A,B,12,7,2,1.8", "at most 3 sets"),
        ("american-football", GAMES, "2023-11-01,A,B,112,105,2,1.8", "at most 99 points"),
        ("basketball", f"{GAMES},draw_odds", "2023-11-01,A,B,99,90,2,2,15", "prices on a draw"),
    ],
)
def test_what_does_not_fit_the_sport_is_refused(tmp_path, sport, header, row, cause):
    with pytest.raises(InputError, match=cause):
        read(table(tmp_path, sport, row, header=header))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"models": {"m": {"kind": "poisson"}}}, "models.m: it is for football's goals"),
        (
            {"models": {"m": {"kind": "blend", "models": ["elo", "dixon-coles"]}}},
            "football's goals",
        ),
        ({"models": {"m": {"kind": "softmax", "target": "btts"}}}, "its target, btts,"),
        ({"models": {"m": {"kind": "softmax", "features": "table"}}}, "table is for football"),
        ({"betting": {"markets": "1x2"}}, "basketball has no market 1x2"),
        ({"strategies": {"d": {"kind": "always", "selection": "draw"}}}, "no draw"),
    ],
)
def test_what_needs_goals_or_draws_is_refused(tmp_path, changes, cause):
    data = table(tmp_path, "basketball", "2023-11-01,A,B,9,8,2,1.8", "2023-12-01,B,A,9,8,2,1.8")
    scenario = {"data": data, "walk_forward": {"start": "2023-11-20"}, "strategies": HOME}
    with pytest.raises(InputError, match=cause):
        run(scenario | changes)


@pytest.mark.parametrize("score", ["2,0", "0,2"])
def test_a_file_ordered_by_the_result_is_refused(tmp_path, score):
    days = (dt.date(2023, 1, 1) + dt.timedelta(day) for day in range(40))
    rows = (f"{day},P{number},Q{number},{score},1.9,1.9" for number, day in enumerate(days))
    with pytest.raises(InputError, match=r"ordered by the result.* List the sides"):
        read(table(tmp_path, "tennis", *rows))


RETIREMENTS = (
    "2023-05-01,R16,A,B,6-4 6-7(5) 7-6(3),A,2.0,1.8",
    "2023-05-02,R16,C,D,4-6 2-1 RET,C,3.0,1.4",
    "2023-05-03,R16,E,F,5-2 ret.,F,1.5,2.6",
    "2023-05-04,R16,G,H,W/O,G,2.2,1.7",
    '2023-05-05,R16,I,J,"6-4, 3-6, 2-6",J,1.3,3.6',
)


@pytest.mark.parametrize(
    ("rule", "paid"), [("void", [1, -1]), ("one-set", [1, 2, -1]), ("stands", [1, 2, -1, -1])]
)
def test_a_retirement_follows_its_rule_and_a_walkover_is_void(tmp_path, rule, paid):
    assert profits(table(tmp_path, "tennis", *RETIREMENTS, header=SETS), retirement=rule) == paid


def test_a_score_in_games_gives_the_sets_and_the_games(tmp_path):
    matches = read(table(tmp_path, "tennis", *RETIREMENTS, header=SETS)).matches
    assert matches["home_goals", "away_goals", "home_games", "away_games"].rows()[::4] == [
        (2, 1, 19, 17),
        (1, 2, 11, 16),
    ]
    assert matches["neutral"].all()


def test_a_retirement_cannot_stand_with_no_winner_named(tmp_path):
    header, rows = "date,home,away,score,home_odds,away_odds", ["2023-05-01,A,B,6-1 6-1,2,1.8"]
    data = table(tmp_path, "tennis", *rows, "2023-05-02,C,D,6-4 1-0 RET,2,1.8", header=header)
    assert profits(data) == [1.0]
    with pytest.raises(InputError, match=r"C v D.*`winner`"):
        profits(data, retirement="one-set")


KNOCKOUT = (
    "2023-05-06,F,A,C,6-1 6-1,A,1.5,2.6",
    "2023-05-06,SF,A,B,6-1 6-1,A,1.5,2.6",
    "2023-05-05,SF,C,D,6-1 6-1,C,1.5,2.6",
    "2023-05-03,QF,D,E,W/O,D,1.5,2.6",
    "2023-05-01,R16,D,F,6-1 6-1,D,1.5,2.6",
)


def test_nothing_is_decided_before_the_earlier_round_is_known(tmp_path):
    data = table(tmp_path, "tennis", *KNOCKOUT, header=SETS) | {"opened": "7d"}
    bets = run({"data": data, "strategies": HOME}).bets.sort("settled_at")
    times = {f"{row['home']}{row['away']}": row for row in bets.to_dicts()}
    assert times["AC"]["placed_at"] >= times["AB"]["settled_at"] > times["AB"]["placed_at"]
    assert times["CD"]["placed_at"] == dt.datetime(2023, 5, 4)  # when the walkover is known


def test_a_walkover_is_no_match_to_rest_from(tmp_path):
    scenario = {"data": table(tmp_path, "tennis", *KNOCKOUT, header=SETS)}
    rest = overround.feature_table(scenario, ["rest"]).filter(home="C")
    assert rest["home_rest_days", "away_rest_days"].row(0) == (14, 4)


def test_two_matches_on_a_day_need_an_order(tmp_path):
    rows = ("2023-05-06,A,C,2,0,1.5,2.6", "2023-05-06,A,B,2,1,1.5,2.6")
    with pytest.raises(InputError, match="give away who won"):
        read(table(tmp_path, "tennis", *rows))


def test_a_model_cannot_see_the_draw(tmp_path):
    class Peeks(overround.Model):
        def inputs(self, schedule, note):
            return {"later": schedule.matches["home"].is_duplicated()}

    data = table(tmp_path, "tennis", *KNOCKOUT, header=SETS)
    with pytest.raises(InputError, match="shows who won each round"):
        run({"data": data, "walk_forward": {"start": "2023-05-05"}, "models": {"m": Peeks()}})


def test_rest_is_not_lost_over_the_uks_midnight(tmp_path):
    header = "date,time,home,away,home_score,away_score"
    rows = ("2023-09-10,13:00,A,B,20,17", "2023-09-14,20:15,A,C,9,7", "2023-09-24,13:00,A,B,3,0")
    data = table(tmp_path, "american-football", *rows, header=header)
    scenario = {"data": data | {"timezone": "America/New_York"}}
    assert overround.feature_table(scenario, ["rest"])["home_rest_days"].to_list() == [14, 4, 10]


def feed(folder, sport, *quotes):
    header = "commence_time,home_team,away_team,last_update,bookmaker,market,name,point,price"
    start = "2023-11-01T20:00:00Z,Owls,Foxes,2023-11-01T19:30:00Z,book"
    path = write(folder / "feed.csv", header, *(f"{start},{each}" for each in quotes))
    games = table(folder, sport, "2023-11-01,Owls,Foxes,24,24", header=GAMES[:36])
    return games | {"join": {"source": "file", "path": str(path)}}


def test_a_feeds_h2h_is_the_moneyline(tmp_path):
    quotes = ("h2h,Owls,,1.8", "h2h,Foxes,,2.05", "spreads,Owls,-1.5,1.9", "spreads,Foxes,1.5,1.9")
    data = feed(tmp_path, "american-football", *quotes)
    assert profits(data, decide="10min") == [0.0]
    assert profits(data, decide="10min", markets="handicap") == [-1.0]


def test_a_three_way_price_never_passes_for_a_moneyline(tmp_path):
    prices = ("Owls,,1.85", "Foxes,,2.1", "Draw,,21")
    with pytest.raises(InputError, match="prices on a draw"):
        read(feed(tmp_path, "points", *(f"h2h,{each}" for each in prices)))
    data = feed(tmp_path, "points", *(f"1x2,{each}" for each in prices))
    assert profits(data, decide="10min", markets="1x2") == [-1.0]


def test_a_log_is_read_in_the_sports_own_words(tmp_path):
    data = table(tmp_path, "basketball", "2023-11-01,Owls,Foxes,112,105,1.4,3.1")
    picks = ("Owls ML", "Foxes", "Owls -7", "Over 216.5", "Draw")
    log = pl.DataFrame({"selection": picks, "stake": range(1, 6)}).with_columns(
        date=pl.lit("2023-11-01"), home=pl.lit("Owls"), away=pl.lit("Foxes"), odds=2.0
    )
    result = run({"data": data, "strategies": {"log": {"kind": "recorded", "table": log}}})
    assert result.bets.sort("stake")["market", "profit"].rows() == [
        ("moneyline", 1.0),
        ("moneyline", -2.0),
        ("handicap", 0.0),
        ("totals", 4.0),
    ]
    assert result.unsettled["stake"].to_list() == [5.0]


def test_a_handicap_in_tennis_must_say_whether_it_is_on_games(tmp_path):
    header = f"{SETS},games_handicap_line,games_handicap_home_odds,games_handicap_away_odds"
    rows = (f"{RETIREMENTS[0]},-2.5,1.9,1.9", f"{RETIREMENTS[1]},3.5,1.9,1.9")
    data = table(tmp_path, "tennis", *rows, header=header)
    assert profits(data, markets="games-handicap", retirement="stands") == [-1.0]
    with pytest.raises(InputError, match="games-handicap or games-totals"):
        profits(data, markets="handicap")


def test_a_file_of_forecasts_needs_no_draw(tmp_path):
    data = table(tmp_path, "basketball", "2023-11-01,A,B,112,105,2,1.8")
    path = write(tmp_path / "p.csv", "date,home,away,p_home,p_away", "2023-11-01,A,B,0.6,0.4")
    models = {"m": {"kind": "file", "path": str(path)}}
    result = run(
        {"data": data, "models": models, "strategies": {"v": {"kind": "value", "model": "m"}}}
    )
    assert result.bets["selection", "edge"].row(0) == ("home", pytest.approx(0.2))
