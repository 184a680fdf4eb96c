"""CLV's interval, and the conclusion that weighs it with profit."""

import datetime as dt
from functools import partial

import numpy as np
import polars as pl
import pytest
from calibration import no_edge, planted_edge, rates
from scipy import stats

from overround.analysis.money import strategy_figures
from overround.analysis.verdict import judge
from overround.replay.replay import Replay
from support import run


def figures(clv, roi, count=2000, odds=3.0, margin=0.025, weeks=97, **columns):
    """Of bets on the away side, whose wins are spread evenly."""
    order, noise = np.arange(count), np.random.default_rng(0).normal(0, 0.06, count)
    won = np.diff(np.floor(np.arange(count + 1) * (1 + roi) / odds))
    day = pl.Series([dt.datetime(2020, 1, 6) + dt.timedelta(weeks=int(n % weeks)) for n in order])
    bets = pl.DataFrame({"placed_at": day, "settled_at": day, "match": order}).with_columns(
        **{"stake": 1.0, "liability": 1.0, "net_odds": odds, "edge": 0.0, "market_edge": 0.0}
        | {"market": pl.lit("1x2"), "side": pl.lit("back"), "closing_margin": margin}
        | {"profit": won * odds - 1, "closing_edge": clv + noise - noise.mean()}
    )
    return strategy_figures([Replay.of(bets.with_columns(**columns), 1e5)], 0)


def judged(*arguments, doubts=(), **options):
    return judge({"s": figures(*arguments, **options)}, {"s": doubts})["s"]


@pytest.mark.parametrize(
    ("clv", "roi", "conclusion", "words"),
    [
        (0.037, 0.03, "edge", "beats the close by +3.7%"),
        (0.037, 0.09, "edge", "its profit agrees"),
        (0.02, -0.01, "edge", "Profit and CLV disagree, but the loss could be bad luck"),
        (0.05, -0.1, "unclear", "disagree by more than luck explains"),
        (-0.053, 0.02, "no-edge", "Profit and CLV disagree"),
        (-0.053, -0.05, "no-edge", "No edge"),
        (-0.053, 0.09, "doubtful", "Profit and CLV disagree"),
        (0.001, 0.02, "unclear", "Could be luck"),
        (0.001, -0.09, "no-edge", "Loses money"),
    ],
)
def test_profit_and_clv_are_weighed_together(clv, roi, conclusion, words):
    found = judged(clv, roi)
    assert found["conclusion"] == conclusion
    assert words in found["verdict"]
    assert bool(found["doubts"]) == (conclusion == "doubtful")


def test_a_doubt_outranks_only_an_edge():
    assert judged(0.037, 0.03, doubts=["Why."])["conclusion"] == "doubtful"
    assert judged(-0.05, -0.05, doubts=["Why."])["conclusion"] == "no-edge"


@pytest.mark.parametrize("weeks", [10, 100])
def test_with_no_margin_the_test_is_student_s_on_the_weeks(weeks):
    noise = np.random.default_rng(0).normal(0, 0.06, 2000)
    test = stats.ttest_1samp((0.002 + noise - noise.mean()).reshape(-1, weeks).mean(axis=0), 0)
    found = figures(0.002, 0, margin=0.0, weeks=weeks)
    assert found["clv_p_value"] == pytest.approx(test.pvalue / 2, rel=0.03)
    assert found["clv_interval"] == pytest.approx(tuple(test.confidence_interval()), abs=3e-5)


def test_bets_on_one_match_count_in_one_week_whenever_they_were_placed():
    assert figures(0.04, 0.01, weeks=100)["clv_interval"] is not None
    assert figures(0.04, 0.01, weeks=100, match=pl.col("match") % 5)["clv_interval"] is None


def test_the_allowance_grows_with_the_odds_and_the_margin():
    # At 10, a third of a margin of 6% is a fifth of the chance, where its own share is 6%.
    assert figures(0, 0, odds=10.0, margin=0.06)["clv_allowance"] == pytest.approx(0.14 + 0.006)
    assert judged(0.04, 0, odds=10.0)["conclusion"] == "unclear"
    assert judged(0.04, 0, odds=3.0)["conclusion"] == "edge"


def test_a_lay_has_the_allowance_of_the_back_that_it_takes():
    laid = {"side": pl.lit("lay"), "liability": 9.0, "net_odds": 2.0}
    assert figures(0, 0, margin=0.06, **laid)["clv_allowance"] == pytest.approx(0.14 + 0.006)


def test_an_edge_picked_against_a_soft_reference_is_not_believed():
    assert judged(0.025, 0, margin=0.075, market_edge=0.045)["conclusion"] == "unclear"
    assert judged(0.025, 0, margin=0.025, market_edge=0.045)["conclusion"] == "edge"


def test_clv_proves_nothing_if_the_close_was_seen_or_is_scarce():
    assert "proves nothing" in judged(0.04, 0.01, market_edge="closing_edge")["verdict"]
    scarce = pl.when(pl.col("match") < 1000).then("closing_edge")
    assert judged(0.04, 0.01, closing_edge=scarce)["conclusion"] == "unclear"
    assert judged(-0.04, 0.09, closing_edge=scarce)["conclusion"] == "doubtful"
    assert judged(0.04, 0.01, weeks=7)["clv_interval"] is None
    assert judged(0.04, 0.09, closing_edge=pl.lit(None, pl.Float64))["conclusion"] == "edge"


def test_clv_is_corrected_for_the_strategies_tried():
    own = figures(0.003, 0, margin=0.0)
    many = dict.fromkeys("abcdefghijklmnop", own)
    assert judge({"a": own}, {"a": []})["a"]["conclusion"] == "edge"
    assert "one of 16" in judge(many, dict.fromkeys(many, ()))["a"]["verdict"]


def test_simulated_leagues_are_called_rightly():
    false = rates(partial(no_edge, methods=["multiplicative"]), 4)
    assert false["multiplicative: called edge"] <= 0.05
    found = planted_edge(0)
    assert all(called for name, called in found.items() if name.endswith("2.5%: edge"))


@pytest.mark.parametrize(("fair", "conclusion"), [(True, "doubtful"), (False, "edge")])
def test_clv_is_doubted_if_results_side_with_the_bookmaker_against_the_close(fair, conclusion):
    """Two bookmakers differ and never move. Results show which is right, but few are bet on."""
    random, count = np.random.default_rng(0), 3000
    truth = random.dirichlet([40, 30, 30], count)
    wrong = truth * np.exp(random.normal(0, 0.15, truth.shape))
    wrong /= wrong.sum(axis=1, keepdims=True)
    result = (random.random((count, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    bookmaker, reference = (truth, wrong) if fair else (wrong, truth)
    books = {"B365": 1 / bookmaker, "PS": 0.99 / reference, "PSC": 0.99 / reference}
    books["PS"][:, 0] += 0.01  # so that the close is not yet seen
    table = pl.DataFrame(
        {"day": np.arange(count), "home_goals": result == 0, "away_goals": result == 2}
        | {name + s: odds[:, i] for name, odds in books.items() for i, s in enumerate("HDA")}
    ).select(
        pl.exclude("day").cast(pl.Float64),
        date=(pl.col("day") // 3 * 2 + 15_000).cast(pl.Date),
        home=pl.format("H{}", pl.col("day") % 9),
        away=pl.format("A{}", pl.col("day") % 12),
    )
    scenario = {
        "data": {"source": "file", "table": table},
        "walk_forward": {"start": "2016-01-01"},
        "betting": {"bookmaker": "bet365"},
        "strategies": {"s": {"where": "selection = 'away' and edge > 0.02 and edge < 0.1"}},
    }
    found = run(scenario).summary["strategies"]["s"]
    assert found["conclusion"] == conclusion
    assert ["betting.reference" in doubt for doubt in found["doubts"]] == ([True] if fair else [])
