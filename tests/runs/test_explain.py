import json
from pathlib import Path

import polars as pl
import pytest

import overround
from overround import HOME, InputError, Offer
from overround.runs.explain.naming import find_match
from support import cli, match_file, run, write

ROWS = (
    "E0,02/03/2024,15:00,Arsenal,Leeds,1,0,2,3.5,4",
    "E0,08/03/2024,20:00,Arsenal,Everton,3,0,2,3.5,4",
    "E0,10/03/2024,15:00,Arsenal,Brentford,2,1,2,3.5,4",
)
FRAME = pl.DataFrame(
    {"date": ["2024-03-09 15:00"] * 2, "home": ["A", "C"], "away": ["B", "D"], "score": "1-0"}
    | {"home_odds": 2.0, "draw_odds": 3.5, "away_odds": 4.0}
    | {"closing_home_odds": 1.9, "closing_draw_odds": 3.6, "closing_away_odds": 4.2}
)
HOMES = {"where": "selection = 'home'", "stake": {"amount": 100}}
MINE = {"kind": "file", "table": FRAME[:1, :3].with_columns(p_home=0.35, p_draw=0.3, p_away=0.35)}


def choices(strategy, match="A v B", **tables):
    """For each decision, by offer."""
    result = run({"data": FRAME, "strategies": {"s": strategy}, **tables})
    summary = overround.explain(result, match, cache=False).summary
    assert summary["changes"] == []
    found = [{c["offer"]: c for c in each["strategies"]["s"]} for each in summary["decisions"]]
    stakes = sum(choice["stake"] for each in found for choice in each.values())
    assert stakes == pytest.approx(result.bets.filter(home=match[0])["stake"].sum())
    return found


@pytest.mark.parametrize(
    ("tables", "cuts"),
    [
        ({}, []),
        ({"betting": {"max_stake": 40}}, [("max_stake", 40)]),
        ({"betting": {"max_match_exposure": "3%"}}, [("max_match_exposure", 30)]),
        ({"betting": {"max_exposure": 50}}, [("max_exposure", 25)]),
        ({"betting": {"bankroll": 150, "rounding": 10}}, [("cash", 75), ("rounding", 70)]),
        ({"betting": {"max_exposure": 8, "min_stake": 5}}, [("max_exposure", 4), ("min_stake", 0)]),
        ({"accounts": {"unnamed": {"max_stake": 30}}}, [("limit", 30)]),
        (
            {"accounts": {"unnamed": {"balance": 60}}, "betting": {"max_exposure": 20}},
            [("balance", 60), ("max_exposure", 20)],
        ),
    ],
)
def test_each_cut_has_its_cause(tables, cuts):
    (own,) = choices(HOMES, **tables)
    assert own["home"]["action"] == ("cut" if cuts else "bet")
    assert [(each["by"], round(each["to"], 6)) for each in own["home"]["cuts"]] == cuts


def test_each_pass_has_its_reason():
    value, models = {"kind": "value", "model": "m", "max_odds": 3.9}, {"m": MINE}
    (own,) = choices(value, models=models)
    assert "not above `min_edge`" in own["home"]["reason"]
    assert "preferred away" in own["draw"]["reason"]
    assert "above `max_odds`" in own["away"]["reason"]
    (own,) = choices(value, "C v D", models=models)
    assert "no forecast" in own["home"]["reason"]

    (own,) = choices({"where": "selection <> 'draw' and odds > least", "parameters": {"least": 3}})
    assert "odds > least (odds is 2, least is 3)" in own["home"]["reason"]
    assert "other markets, selections" in own["draw"]["reason"]
    assert own["away"]["action"] == "bet"


def test_a_class_that_passes_is_told_from_a_market_that_is_already_bet():
    class Homes:
        def choose(self, offers, bankroll):
            return [each for each in offers if each.selection == HOME]

    early, late = choices(Homes, betting={"decide": ["early", "kickoff"]})
    assert early["home"]["action"] == "bet"
    assert "did not take it" in early["draw"]["reason"]
    assert "already bet" in late["home"]["reason"]


def test_a_portfolio_names_its_members():
    def draws(offer: Offer) -> bool:
        return offer.odds == 3.5

    strategies = {
        "h": HOMES,
        "d": draws,
        "s": {"kind": "portfolio", "strategies": {"h": 0.5, "d": 2}},
    }
    found = overround.explain(run({"data": FRAME, "strategies": strategies}), "c", strategies="s")
    (own,) = found.summary["decisions"][0]["strategies"].values()
    bets = {(each["member"], each["offer"], each["stake"]) for each in own if each["stake"]}
    assert bets == {("h", "home", 50), ("d", "draw", 2)}


def test_it_shows_only_what_was_known(tmp_path):
    def goals(past):
        return past.goals_for.sum()

    class Even(overround.Model):
        def forecast(self, past, fixtures, seed):
            return [[0.5, 0.25, 0.25]] * len(fixtures)

    scenario = {
        "data": match_file(tmp_path, *ROWS),
        "walk_forward": {"start": "2024-03-05"},
        "models": {"m": Even(features=[goals])},
    }
    found = overround.explain(run(scenario), "brent")
    (decision,) = found.summary["decisions"]
    assert decision["features"]["m"]["home_goals"] == 1
    assert decision["forecasts"]["m"]["p_home"] == 0.5
    assert "Arsenal 1-0 Leeds. Not yet known: Arsenal v Everton" in " ".join(repr(found).split())


def test_changed_data_or_code_never_passes_for_the_run(tmp_path):
    def rule(odds):
        lines = (
            "from overround import rule",
            "@rule",
            f"def at(offer) -> bool: return offer.odds == {odds}",
        )
        return f"{write(tmp_path / 'mine.py', *lines)}:at"

    def explained():
        summary = overround.explain(tmp_path / "run", "Arsenal v Brentford", cache=False).summary
        assert [each["odds"] for each in summary["bets"]] == [2]
        reasons = any(each["strategies"] for each in summary["decisions"])
        return " ".join(summary["changes"]), reasons

    table = match_file(tmp_path, *ROWS)
    run({"data": table, "strategies": {"s": {"kind": rule(2)}}}, out=tmp_path / "run")
    assert explained() == ("", True)

    match_file(tmp_path, *ROWS, "E0,17/03/2024,15:00,Leeds,Everton,2,1,2,3.5,4")
    changes, reasons = explained()
    assert "The data has changed" in changes
    assert reasons

    match_file(tmp_path, *ROWS)
    rule(3.5)
    changes, reasons = explained()
    assert "s no longer bets as it did" in changes
    assert not reasons

    Path(table["path"]).unlink()
    assert "cannot be repeated" in explained()[0]


def test_the_command_explains_a_folder_of_the_first_release():
    folder = Path(__file__).parent / "stored" / "1"
    bet = overround.Result.load(folder).bets.row(0, named=True)
    done = cli("explain", folder, bet["home"], "v", bet["away"], bet["date"], "--json")
    assert done.returncode == 0, done.stderr
    assert bet["stake"] in [each["stake"] for each in json.loads(done.stdout)["bets"]]


MATCHES = pl.DataFrame(
    [
        ("2023-02-11", "2022/23", "E0", "Arsenal", "Brentford"),
        ("2024-03-09", "2023/24", "E0", "Arsenal", "Brentford"),
        ("2024-03-09", "2023/24", "D1", "Köln", "Schalke 04"),
        ("2024-03-16", "2023/24", "E0", "Man City", "Man United"),
        ("2024-04-06", "2023/24", "SC0", "Dundee", "Celtic"),
        ("2024-05-04", "2023/24", "SC0", "Dundee United", "Celtic"),
    ],
    ["date", "season", "league", "home", "away"],
    orient="row",
).with_columns(pl.col("date").str.to_date())


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("Arsenal v Brentford 2024-03-09", 1),
        ("arsenal vs. brent, 11/2/23", 0),
        ("Brentford on 9th March 2024", 1),
        ("Arsenal Brentford 2022/23", 0),
        ("ars feb 2023", 0),
        ("March 16, 2024", 3),
        ("koln", 2),
        ("D1 2024-03-09", 2),
        ("Schalke 04 March 2024", 2),
        ("Manchester City - Manchester United", 3),
        ("man city man united", 3),
        ("Dundee v Celtic", 4),
        ("dundee united", 5),
    ],
)
def test_a_match_is_named_as_people_would(text, row):
    assert find_match(MATCHES, text) == row


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Arsenal v Brentford", "2 matches fit.*\n  Arsenal v Brentford 2023-02-11\n.*2024-03-09"),
        ("Celtic v Dundee", "no match fits.*\n  Dundee v Celtic 2024-04-06"),
        ("Köln 2024-03-10", "no match fits.*\n  Köln v Schalke 04 2024-03-09"),
        ("Arsnal v Brentford", "Did you mean 'Arsenal'"),
        ("31/31/2024", "no match fits"),
    ],
)
def test_an_unclear_name_lists_the_candidates(text, message):
    with pytest.raises(InputError, match=message):
        find_match(MATCHES, text)
