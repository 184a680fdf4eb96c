"""Each cause of doubt is found, and goes wherever the result goes."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from overround import InputError, audit, compare, picks, sweep
from support import read, run, small, small_league, write

LEAGUE = {"source": "simulated", "divisions": 1, "teams": 20, "seasons": "2018/19..2021/22"}
VALUE = {"s": {"kind": "buchdahl", "min_edge": 0.02}}
SHOPPING = {"data": LEAGUE | {"noise": 0.1}, "strategies": VALUE}
TRUTH = {f"p_{side}": f"true_p_{side}" for side in ("home", "draw", "away")}


def shopping(bookmaker, **tables):
    return small(betting={"bookmaker": bookmaker, "reference": "sharp"}, **SHOPPING, **tables)


def shown(result):
    return " ".join(repr(result).split())


def test_an_edge_at_best_prices_is_doubtful_and_stays_so():
    named, best = run(shopping(["soft", "loose"])), run(shopping("best"))
    assert named.summary["strategies"]["s"]["conclusion"] == "edge"
    (doubt,) = best.summary["strategies"]["s"]["doubts"]
    assert "betting.bookmaker" in doubt
    compared = compare(named, best)
    conclusions = [each["conclusion"] for each in compared.summary["strategies"].values()]
    assert conclusions == ["edge", "doubtful"]
    swept = sweep(shopping("best", sweep={"strategies.s.min_edge": [0, 0.02], "choose": "clv"}))
    assert (swept.summary["conclusion"], swept.summary["doubts"]) == ("doubtful", [doubt])
    for result in (best, compared, swept):
        assert doubt in shown(result)
        for html in (result.html(), result._repr_html_()):
            assert doubt in re.sub("</?code>", "`", html)


def test_picks_show_the_doubts_and_notes_of_their_backtest(tmp_path):
    last = small_league().matches.row(-1, named=True)
    row = f"{last['league']},2022-08-06,{last['home']},{last['away']},2,3.5,4"
    fixtures = write(tmp_path / "next.csv", "Div,Date,HomeTeam,AwayTeam,MaxH,MaxD,MaxA", row)
    strategies = {"s": {"kind": "favourite"}, "idle": {"kind": "buchdahl", "min_edge": 5}}
    scenario = small(betting={"bookmaker": "best"}, strategies=strategies)
    found = picks(scenario, fixtures=fixtures, as_of="2022-08-05")
    assert "Doubt: 100% of the stakes were at `best` prices" in shown(found)
    assert "In the backtest: idle chose no offer" in " ".join(found.summary["notes"])


def test_a_comparison_says_how_its_runs_differ_and_keeps_their_notes():
    strategies = {"s": {"kind": "favourite"}}
    early = run(small(name="a", strategies=strategies | {"idle": VALUE["s"] | {"min_edge": 5}}))
    late = run(small(name="b", strategies=strategies, betting={"prices": "closing"}))
    notes = " ".join(compare(early, late).summary["notes"])
    assert "the prices bet at (a: early; b: closing)" in notes
    assert "a: idle chose no offer" in notes
    assert not compare(late, late).summary["notes"]


def test_a_folder_from_before_the_tests_of_leaks_is_doubted():
    figures = compare(Path(__file__).parent / "stored/1").summary["strategies"]["value"]
    assert "earlier release" in figures["doubts"][-1]


def with_file(folder, table, **tables):
    table.write_csv(folder / "mine.csv")
    models = {"m": {"kind": "file", "path": folder / "mine.csv"}} | tables.pop("models", {})
    return small(
        models=models, strategies={"s": {"kind": "value", "model": [*models][-1]}}, **tables
    )


def test_forecasts_with_no_time_are_doubted_through_the_models_that_read_them(tmp_path):
    table = small_league().matches.select(
        "date", "home", "away", p_home=0.45, p_draw=0.3, p_away=0.25
    )
    blend = {"b": {"kind": "calibrated", "model": "m", "retrain": "season"}}
    (doubt,) = run(with_file(tmp_path, table, models=blend)).summary["strategies"]["s"]["doubts"]
    assert "mine.csv does not say when" in doubt
    timed = table.with_columns(created_at=pl.col("date") - pl.duration(days=7))
    assert not run(with_file(tmp_path, timed)).summary["strategies"]["s"]["doubts"]


@pytest.mark.parametrize(
    "header", ["created_at", "Generated At", "prediction_time", "timestamp", "as_of", "lastUpdate"]
)
def test_a_forecast_s_time_is_read_under_any_usual_header(tmp_path, header):
    table = small_league().matches.select("date", "home", "away", **TRUTH, **{header: "date"})
    with pytest.raises(InputError, match="made after its match's decision"):
        run(with_file(tmp_path, table))


def test_a_model_that_foresees_the_close_is_doubted_whatever_time_it_claims(tmp_path):
    table = read(LEAGUE).matches.select(
        "date", "home", "away", **TRUTH, known_at=pl.col("date") - pl.duration(days=7)
    )
    scenario = with_file(tmp_path, table, data=LEAGUE)
    figures = run(scenario).summary["strategies"]["s"]
    assert figures["conclusion"] == "doubtful"
    assert any("foretells" in doubt for doubt in figures["doubts"])
    swept = sweep(scenario | {"sweep": {"strategies.s.min_edge": [0, 0.05]}}).summary
    assert any("foretells" in doubt for doubt in swept["doubts"])


def priced(folder, matches, **books):
    """A file with books of the given home and away leans, as log odds."""
    columns = {}
    for name, lean in books.items():
        home = 0.74 / (1 + np.exp(-lean))
        odds = 0.98 / home, np.full(len(lean), 0.98 / 0.26), 0.98 / (0.74 - home)
        columns |= {name + side: each for side, each in zip("HDA", odds, strict=True)}
    facts = "date", "time", "home", "away", "home_goals", "away_goals"
    matches.select(facts, **columns).write_csv(folder / "league.csv")
    return {"source": "file", "path": folder / "league.csv"}


def leans(matches):
    return (matches["true_p_home"] / matches["true_p_away"]).log().to_numpy()


def findings(scenario):
    """What the audit finds, which a run must doubt too."""
    found = [each.detail for each in audit(scenario, cutoffs=1).findings]
    assert set(found) <= set(run(scenario).summary["strategies"]["s"]["doubts"])
    return " ".join(found)


@pytest.mark.parametrize("stale", [False, True])
def test_early_prices_that_missed_the_last_results_are_caught(tmp_path, stale):
    matches, news, last = read(LEAGUE).matches, [], {}
    for home, away, lead in matches.select(
        "home", "away", pl.col("home_goals") - pl.col("away_goals")
    ).rows():
        news.append(0.03 * (last.get(home, 0) - last.get(away, 0)))
        last |= {home: lead, away: -lead}
    close = leans(matches) + news
    early = close + np.random.default_rng(0).normal(0, 0.15, len(news)) - stale * np.array(news)
    data = priced(tmp_path, matches, B365=early - 0.15, PS=early, PSC=close)
    found = findings({"data": data, "betting": {"bookmaker": "bet365"}, "strategies": VALUE})
    assert ("older than results" in found) if stale else not found


@pytest.mark.parametrize("prices", ["early", "closing"])
def test_a_close_that_has_seen_the_first_half_is_caught(tmp_path, prices):
    matches = read(LEAGUE).matches
    lead = (matches["home_half_time_goals"] - matches["away_half_time_goals"]).to_numpy()
    summer = matches["date"].dt.month().is_between(4, 10).to_numpy()
    lean = leans(matches)
    data = priced(
        tmp_path,
        matches,
        B365=lean - 0.15,
        B365C=lean,
        PS=lean,
        PSC=lean + 2 * np.sign(lead) * summer,
    )
    betting = {"bookmaker": "bet365", "prices": prices}
    assert "in play" in findings({"data": data, "betting": betting, "strategies": VALUE})


def with_feed(folder, hours, decide, **settings):
    """Bet365's prices, quoted so many `hours` before each kick-off, and Pinnacle's close."""
    matches = read(LEAGUE).matches[:380]
    lean, kickoff = leans(matches), pl.col("date").dt.combine(pl.col("time"))
    own = pl.read_csv(priced(folder, matches, B365=lean - 0.2)["path"], try_parse_dates=True)
    quotes = pl.concat(
        own.select(
            *("date", "home", "away"),
            bookmaker=pl.lit("bet365"),
            selection=pl.lit(side),
            price=f"B365{side[0].upper()}",
            known_at=kickoff - pl.duration(minutes=60 * hours),
        )
        for side in ("home", "draw", "away")
    )
    quotes.write_csv(folder / "feed.csv")
    feed = {"source": "file", "path": folder / "feed.csv", "timezone": "Europe/London", **settings}
    return {
        "data": priced(folder, matches, PSC=lean) | {"join": [feed]},
        "betting": {"bookmaker": "bet365", "reference": "pinnacle"} | decide,
        "strategies": VALUE,
    }


@pytest.mark.parametrize(
    ("hours", "settings", "words"),
    [
        (29, {"max_age": "7d"}, "(29 on average)"),
        (60, {"changes_only": True}, "(60 on average)"),
        (6, {"changes_only": True}, None),
        (0.5, {}, None),
    ],
)
def test_a_price_that_is_older_than_the_close_that_judged_it_is_caught(
    tmp_path, hours, settings, words
):
    found = findings(with_feed(tmp_path, hours, {"prices": "closing"}, **settings))
    assert (words in found) if words else not found
