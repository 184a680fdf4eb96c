from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from overround import InputError
from overround.features.template import FullSet, Template, XgLags
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline
from support import match_file, run, small, small_league, timeline_of


def columns(feature, timeline):
    names, values = feature.build(timeline)
    return dict(zip(names, values.T, strict=True))


def plain(function, values):
    """Of a team's values in a window, oldest first."""
    above = (values > 0).fill_null(False)
    summary = {
        "sum": values.sum(),
        "mean": values.mean(),
        "median": values.median(),
        "std": values.std(),
        "mode": values.drop_nulls().mode().min(),
        "count": above.sum(),
        "streak": above.reverse().cast(pl.Int8).cum_min().sum(),
        "longest": (above.rle().struct.field("len") * above.rle().struct.field("value")).max(),
    }[function]
    return pl.when(values.count() > 0).then(summary)


@pytest.fixture(scope="module")
def timeline():
    """Decided at kick-off, so that a team knows all its earlier results. A fifth lack a value."""
    data = small_league()
    gaps = pl.Series(np.random.default_rng(0).random(data.matches.height) < 0.2)
    matches = data.matches.with_columns(
        home_cards=pl.when(~gaps).then("home_goals"), away_cards=pl.col("away_goals") / 3
    )
    return Timeline(replace(data, matches=matches), Betting(decide="kickoff"))


def appearances(timeline):
    return pl.concat(
        timeline.matches.select(
            "match", "season", side=pl.lit(own), team=own, value=f"{other}_cards"
        )
        for own, other in (("home", "away"), ("away", "home"))
    ).sort("match", "side")


@pytest.mark.parametrize(
    "function", ["sum", "mean", "median", "std", "mode", "count", "streak", "longest"]
)
@pytest.mark.parametrize("within_season", [False, True])
def test_each_function_agrees_with_polars(timeline, function, within_season):
    lasts = (7, 3, "season", 4)
    settings = {"functions": function, "last": lasts, "within_season": within_season}
    found = columns(Template(statistics="cards", **settings), timeline)
    rows = appearances(timeline)
    pairs = rows.join(rows, on="team").filter(pl.col("match_right") < pl.col("match"))
    for last in lasts:
        values = pl.col("value_right")
        this_season = values.filter(pl.col("season") == pl.col("season_right"))
        reach = this_season if within_season else values
        window = this_season if last == "season" else reach.tail(last)
        summaries = pairs.sort("match_right").group_by("match", "side")
        summaries = summaries.agg(expected=plain(function, window))
        expected = rows.join(summaries, on=["match", "side"], how="left", maintain_order="left")
        for side in ("home", "away"):
            np.testing.assert_allclose(
                found[f"{side}_cards_against_{function}_{last}"],
                expected.filter(side=side)["expected"].cast(pl.Float64),
                atol=1e-12,
            )


def test_lags_and_differences_agree_with_polars(timeline):
    both = columns(XgLags(statistics="cards"), timeline)
    gaps = columns(XgLags(statistics="cards", difference=True), timeline)
    assert (len(both), len(gaps)) == (28, 14)
    for lag in range(1, 8):
        shifted = appearances(timeline).with_columns(pl.col("value").shift(lag).over("team"))
        home, away = (shifted.filter(side=side)["value"] for side in ("home", "away"))
        np.testing.assert_array_equal(both[f"home_cards_against_lag_{lag}"], home)
        np.testing.assert_array_equal(gaps[f"cards_against_lag_{lag}_difference"], home - away)


def test_lags_can_start_again_each_season(timeline):
    found = columns(XgLags(statistics="cards", within_season=True), timeline)
    rows = appearances(timeline).with_columns(pl.col("value").shift(3).over("team", "season"))
    np.testing.assert_array_equal(
        found["away_cards_against_lag_3"], rows.filter(side="away")["value"]
    )


def test_fivethirtyeight_s_forecast_is_read_from_each_team_s_side(tmp_path):
    rows = ("E0,02/03/2024,15:00,A,B,1,0", "E0,09/03/2024,15:00,B,A,0,0")
    data = timeline_of(match_file(tmp_path, *rows)).data
    chances = {"spi_p_home": [0.5, 0.9], "spi_p_draw": [0.3, 0.06], "spi_p_away": [0.2, 0.04]}
    data = replace(data, matches=data.matches.hstack(pl.DataFrame(chances)))
    names = ("spi_p_win", "spi_p_draw", "spi_p_loss")
    feature = Template(statistics=names, functions="lags", lags=1)
    values = feature.build(Timeline(data, Betting())).values
    assert np.isnan(values[0]).all()
    assert values[1].tolist() == [0.2, 0.3, 0.5, 0.5, 0.3, 0.2]


def test_threads_change_nothing(timeline, monkeypatch):
    feature = Template(functions=("lags", "median"))
    alone = feature.build(timeline).values
    monkeypatch.setattr("overround.features.windows._CELLS_A_THREAD", 1)
    monkeypatch.setattr(timeline, "threads", 3)
    np.testing.assert_array_equal(feature.build(timeline).values, alone)


def test_a_sunday_decided_on_friday_does_not_see_saturday(tmp_path):
    rows = ("E0,24/02/2024,15:00,B,A,0,1", "E0,02/03/2024,15:00,A,C,0,9", "E0,03/03/2024,,A,D,0,0")
    table = match_file(tmp_path, *rows)
    feature = Template(statistics=("wins", "losses", "at_home"), functions=("lags", "streak"))
    early, late = (columns(feature, timeline_of(table, decide=at)) for at in ("early", "kickoff"))
    names = ("home_wins_streak_3", "home_losses_streak_season", "home_at_home_lag_1")
    assert [early[name][2] for name in names] == [1, 0, 0]
    assert [late[name][2] for name in names] == [0, 1, 1]


def test_the_full_set_counts_results_and_summarises_the_rest(timeline):
    names = FullSet(statistics="goals").build(timeline).names
    assert len(set(names)) == 2 * 2 * (7 + 4 + 4) + 32 + 48
    assert {"away_draws_streak_5", "home_goals_for_median_season"} <= set(names)


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ({"kind": "template", "statistics": "possession"}, "lacks it.*'possession'"),
        ({"kind": "template", "statistics": "spi_p_win"}, 'source = "fivethirtyeight"'),
        ({"kind": "template", "last": "all"}, 'up to 100, or "season"'),
        ({"kind": "template", "functions": "average"}, "'mean'"),
    ],
)
def test_mistakes_are_named(feature, message):
    with pytest.raises(InputError, match=message):
        run(small(models={"m": {"kind": "softmax", "features": [feature]}}))
