"""What the page and the terminal say must be true."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

from overround.analysis.verdict import judge_search
from overround.report.charts.fading import fading_charts
from overround.report.charts.money import amounts_of, risk_chart
from overround.report.influence import influence_table
from overround.report.pages.panels import opening_choice
from overround.report.pairs import pair_tables
from overround.report.terminal.text import as_text, summary_view
from overround.report.tracking import on_promise
from overround.report.words import bet_with_teams, without_folders
from support import run, small


@pytest.mark.parametrize(
    ("bet", "words"),
    [
        (("back", "1x2", "home", None), "Leeds"),
        (("lay", "1x2", "draw", None), "lay draw"),
        (("back", "handicap", "away", 0.25), "Hull +0.25"),
        (("back", "corners-handicap", "home", -0.0), "Leeds 0"),
        (("back", "double-chance", "home-or-away", None), "Leeds or Hull"),
        (("back", "away-totals", "over", 1.5), "Hull over 1.5"),
        (("back", "correct-score", "other-away", None), "Hull, any other score"),
        (("back", "half-time-full-time", "draw-home", None), "draw, then Leeds"),
        (("back", "other", "home side to go up", None), "home side to go up"),
    ],
)
def test_a_bet_names_the_side_that_it_backs(bet, words):
    fields = dict(zip(("side", "market", "selection", "line"), bet, strict=True))
    assert bet_with_teams(fields | {"home": "Leeds", "away": "Hull"}) == words


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("No file in /home/j.doe/data for E3 2024/25.", "No file in data for E3 2024/25."),
        ("In /home/j.doe/my bets/log.csv, line 2.", "In log.csv, line 2."),
        (r"In C:\Users\Jo Doe\log.csv (2023/24).", "In log.csv (2023/24)."),
        ("/a/mmz4281/1617/I1.csv, line 19", "mmz4281/1617/I1.csv, line 19"),
        (
            "Odds of 5/2 at https://example.com/a/b.csv",
            "Odds of 5/2 at https://example.com/a/b.csv",
        ),
    ],
)
def test_a_note_loses_its_folders(note, shown):
    assert without_folders(note) == shown


def test_a_page_does_not_open_on_a_ruined_strategy_or_on_a_few_bets(result):
    sound = result.summary["strategies"]["favourite"] | {"conclusion": "unclear"}
    lucky = sound | {"roi": 0.5, "roi_interval": [0.01, 0.9], "clv_interval": None}
    strategies = {"ruined": lucky | {"final_bankroll": 1}, "few": lucky | {"bets": 100}, "s": sound}
    assert opening_choice({"strategies": strategies, "models": {}}) == {"strategy": "s"}


def test_no_pair_whose_interval_excludes_0_is_left_out():
    pairs = [
        {"first": f"a{n}", "second": "b", "p_value": 1.0, "interval": [0.01 if n % 2 else -1, 1]}
        for n in range(80)
    ]
    (whole,), (brief,) = (pair_tables({"differences": pairs}, brief) for brief in (False, True))
    assert len(whole.rows) == 80
    assert [row.figures["reading"] for row in brief.rows] == ["only alone"] * 40


def test_one_verdict_is_printed_once(result):
    own, verdict = result.summary["strategies"]["value"], "No edge: it loses to the close"
    strategies = {
        f"s{n}": own | {"clv": -n / 100, "verdict": f"{verdict}, with a CLV of {-n / 100:+.1%}."}
        for n in range(1, 9)
    }
    assert as_text(summary_view(result.summary | {"strategies": strategies})).count(verdict) == 1


def test_a_sweep_says_what_was_lost_and_what_walk_forward_was_better_than(result):
    search = {
        "p_value": 0.5,
        "variants": 9,
        "best": {"p_value_adjusted": 0.5, "profit": 1, "gain": 1},
    }
    walk = result.summary["strategies"]["value"] | {"profit": -780}
    lost = judge_search(search | {"subject": "strategy", "walk_forward": walk}, [])
    assert "Walk-forward lost 78.0% of the bankroll." in lost["verdict"]
    gained = judge_search(search | {"subject": "model", "walk_forward": {"gain": 0.1}}, [])
    assert gained["verdict"].endswith("better than the model as written.")


def test_settings_are_ranked_by_how_much_they_matter():
    variants = pl.DataFrame(
        [("m", a, b, c, a + 2.0 * b) for a in (0, 1) for b in (0, 1) for c in (0, 1)],
        ["name", "a", "b", "c", "rps"],
        orient="row",
    ).with_columns(z=0.0)
    rows = influence_table({"choose": "rps", "keys": ["c", "a", "b"]}, variants).rows
    assert [row.name for row in rows] == ["b", "a", "c"]
    assert [row.figures["share"] for row in rows] == pytest.approx([0.8, 0.2, 0])
    assert rows[0].figures["best"] == "0"


def test_an_edge_is_said_to_fade_only_if_it_does(result):
    strategies, bets = result.summary["strategies"], result.bets.filter(strategy="favourite")
    random, late = np.random.default_rng(0), pl.col("date") > dt.date(2021, 7, 1)

    def fades(by):
        edge = pl.Series(random.normal(0.04, 0.05, bets.height)) - by * late
        charts = fading_charts(
            strategies, amounts_of(strategies, bets.with_columns(closing_edge=edge))
        )
        return "more than luck" in next(charts).views[0].note

    assert fades(0.04)
    assert sum(fades(0.0) for _ in range(100)) <= 12


def test_a_risk_too_small_to_draw_is_put_in_words():
    strategies = {"s": {"kind": "favourite", "bankroll": 10**6}}
    (view,) = risk_chart(run(small(strategies=strategies)).summary["strategies"]).views
    assert view.is_blank
    assert "under 1 chance in 1,000" in view.note


def test_a_bet_on_corners_has_their_count():
    betting = {"markets": ["1x2", "corners-totals"]}
    bets = run(small(betting=betting, strategies={"s": {"where": "odds > 1"}})).bets
    over = bets.filter(selection="over")
    assert (over["home_count"] + over["away_count"] > over["line"]).equals(over["profit"] > 0)
    assert not bets.filter(market="1x2")["home_count"].count()


def test_a_promise_that_no_live_bet_could_test_is_not_said_to_hold():
    roi = {"promised": -0.02, "matches": 9, "p_value": 0.4, "short_since": None}
    said = on_promise({"status": "within", "roi": roi, "clv": roi | {"matches": 0, "p_value": 1}})
    assert "ROI is below -2.0% (p = 0.40)" in said
    assert "CLV" not in said
