import json
import re
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from overround.environment import Observer
from overround.errors import InputError
from overround.runs.plan import Plan
from overround.runs.sweep.grid import Grid
from overround.runs.sweep.run import sweep
from overround.scenario.scenario import load
from support import alter_future, cli, run, small, small_league, write

EDGE, FRACTION = "strategies.value.min_edge", "strategies.value.stake.fraction"
MONEY = ("bets", "staked", "profit", "roi", "clv", "final_bankroll", "max_drawdown")
MODELS = {"goals": {"kind": "dixon-coles", "retrain": "season"}}
SHIPPED = sorted(Path(__file__).parents[2].glob("scenarios/sweeps/*.toml"))
PLUGINS = """
import json
from overround import Offer, rule, staking

@rule
def in_python(offer: Offer, least: float = 0.0) -> bool:
    return json.loads(json.dumps(float(offer.edge))) > least

@rule
class Cooling:
    def __init__(self, rest: int):
        self.rest, self.wait = rest, 0

    def choose(self, offers, bankroll):
        self.wait -= 1
        return [offer for offer in offers if offer.edge > 0.1 and self.wait <= 0]

    def settled(self, bet):
        if bet.profit < 0:
            self.wait = self.rest

@staking
def fragile(offer: Offer, bankroll: float, size: int = 1) -> float:
    return 3.0 - size
"""


def scenario(grid, **strategy):
    value = {"kind": "value", "model": "goals", "stake": {"kind": "kelly"}, **strategy}
    return small(models=MODELS, strategies={"value": value}, sweep=grid)


def assert_equals_runs(values, figures=MONEY, section="strategies"):
    result, grid = sweep(values), Grid(*load(values))
    for row in result.variants.iter_rows(named=True):
        settings = grid.variant(row["variant"])[1]
        alone = run(values, overrides=settings, cache=True).summary[section][row["name"]]
        assert [row[key] for key in figures] == pytest.approx([alone[key] for key in figures])
        if row["variant"] == result.summary["best"]["variant"]:
            assert result.summary["best"]["settings"] == settings
            assert [result.summary["best"][key] for key in figures] == [alone[k] for k in figures]
    assert result.variants[figures[2]].n_unique() > 1
    return result


def test_every_variant_equals_a_run():
    grid = {
        EDGE: {"from": 0.0, "to": 0.2},
        FRACTION: [0.1, 1, 2],
        "strategies.value.max_odds": {"from": 2, "to": 9},
        "strategies.value.bankroll": [100, 500],
        "models.goals.window": ["1y", "2y"],
        "betting.bookmaker": ["soft", ["soft", "loose"]],
        "samples": 12,
    }
    result = assert_equals_runs(scenario(grid))
    assert result.summary["variants"] == result.variants[EDGE].n_unique() == 12
    eligible = result.variants.filter(pl.col("bets") >= 30)
    assert result.summary["best"]["profit"] == pytest.approx(eligible["profit"].max())


def test_every_market_friction_and_repeat_counts_as_in_a_run():
    values = scenario({EDGE: [0, 0.1], "choose": "roi"})
    values["betting"] |= {"markets": ["1x2", "handicap"], "commission": 0.05, "rounding": 0.5}
    assert_equals_runs(values)
    forest = {"kind": "forest", "n_estimators": 3, "retrain": "never"}
    assert_equals_runs(scenario({EDGE: [0, 0.1]}) | {"repeats": 2, "models": {"goals": forest}})


def test_a_rule_that_runs_as_python_is_swept(tmp_path):
    kind = f"{write(tmp_path / 'mine.py', PLUGINS)}:in_python"
    assert_equals_runs(scenario({"strategies.value.least": [0, 0.1], FRACTION: [0.1]}, kind=kind))


def test_a_class_is_swept(tmp_path):
    kind = f"{write(tmp_path / 'mine.py', PLUGINS)}:Cooling"
    assert_equals_runs(scenario({"strategies.value.rest": [0, 3]}, kind=kind))


def test_one_variant_s_bad_stake_is_named(tmp_path):
    stake = {"kind": f"{write(tmp_path / 'mine.py', PLUGINS)}:fragile"}
    with pytest.raises(InputError, match=r"strategies\.value.*-1"):
        sweep(scenario({"strategies.value.stake.size": [1, 2, 4]}, stake=stake))


def test_models_are_chosen_by_rps():
    values = small(models=MODELS, sweep={"models.goals.window": ["60 matches", "1y", "3y"]})
    result = assert_equals_runs(values, ("forecasts", "accuracy", "rps", "brier"), "models")
    assert result.summary["best"]["variant"] == result.variants["rps"].arg_min()
    walk, periods = result.summary["walk_forward"], result.periods
    assert walk["forecasts"] == periods["forecasts"].sum() < result.summary["best"]["forecasts"]


def test_a_model_that_is_read_through_a_kind_with_no_table_keeps_its_settings():
    values = scenario({"models.dixon-coles.window": ["60 matches", "3y"]}, model="mixed")
    mixed = {"kind": "blend", "models": ["calibrated", "market"], "weights": [1, 1]}
    values["models"] = {"dixon-coles": {"kind": "dixon-coles"}, "mixed": mixed}
    assert_equals_runs(values)


def test_only_what_changed_is_refitted():
    class Fits(Observer):
        def progress(self, label, done, total):
            if label.startswith("Fitting") and done == total:
                fitted.append(label)

    fitted, grid = [], {"models.goals.window": ["1y", "2y"], "betting.margin": ["power", "shin"]}
    values = scenario(grid | {EDGE: [0, 0.1], "betting.bankroll": [1, 2]})
    values["models"] = MODELS | {"unused": {"kind": "dixon-coles"}}
    assert sweep(values, cache=False, observer=Fits()).summary["variants"] == 16
    assert fitted == ["Fitting goals"] * 2


def test_following_one_variant_is_a_run_from_its_first_choice():
    values = scenario({EDGE: [0.05]}) | {"models": {"goals": {"kind": "dixon-coles"}}}
    result = sweep(values)
    start = result.periods.drop_nulls("variant")["start"][0]
    alone = run(values, overrides={EDGE: 0.05, "walk_forward.start": start})
    assert_frame_equal(result.bets.drop("strategy"), alone.bets.drop("strategy"))
    walk, figures = result.summary["walk_forward"], alone.summary["strategies"]["value"]
    assert [walk[key] for key in MONEY] == pytest.approx([figures[key] for key in MONEY])


@pytest.mark.parametrize("decide", ["early", "kickoff"])
def test_the_walk_forward_sees_no_later_result(decide, monkeypatch):
    values = scenario({EDGE: {"from": 0.0, "to": 0.3, "steps": 31}, "period": "1w", "min_count": 5})
    values["betting"]["prices"] = "early" if decide == "early" else "closing"
    now, found = pl.datetime(2020, 10, 26), []
    altered = replace(small_league(), matches=alter_future(small_league(), "2020-10-26").matches)
    for data in (small_league(), altered):
        monkeypatch.setattr(Plan, "read_data", lambda *_, data=data: data)
        found.append(sweep(values))
    chosen = [each.periods.filter(pl.col("start") <= now)["variant"] for each in found]
    assert chosen[0].equals(chosen[1])
    assert chosen[0].n_unique() > 2
    assert not found[0].periods["variant"].equals(found[1].periods["variant"])
    early = [each.bets.filter(pl.col("placed_at") <= now)["stake"] for each in found]
    assert early[0].equals(early[1])


def test_a_stopped_sweep_resumes(cache):
    class Stop(Observer):
        def progress(self, label, done, total):
            if label == "Trying variants" and done > 2000:
                raise KeyboardInterrupt

    class Listen(Observer):
        def say(self, message):
            said.append(message)

    said, values = [], scenario({EDGE: {"from": 0.0, "to": 0.3, "steps": 3000}})
    with pytest.raises(KeyboardInterrupt):
        sweep(values, observer=Stop())
    sweep(values, overrides={FRACTION: 0.1}, observer=Listen())
    assert not said
    resumed = sweep(values, observer=Listen())
    assert said == ["Resuming: 2,048 variants are already done."]
    assert not list(cache.glob("sweeps/*"))
    afresh = sweep(values, jobs=1, cache=False)
    assert resumed.summary == afresh.summary
    assert_frame_equal(resumed.variants, afresh.variants, check_exact=True)


def test_each_strategy_takes_the_keys_that_bear_on_it():
    values = scenario({"models.goals.window": ["1y", "2y"]}, model=["goals", "market"])
    values["models"] = MODELS | {"market": {"kind": "market"}}
    values["strategies"]["favourite"] = {"kind": "favourite"}
    assert Grid(*load(values)).table()["name"].to_list() == ["value-goals"] * 2
    values["sweep"] = {EDGE: [0, 1], "strategies": {"favourite": {"min_odds": [2, 3, 4]}}}
    names = ["value-goals"] * 2 + ["value-market"] * 2 + ["favourite"] * 3
    assert Grid(*load(values)).table()["name"].to_list() == names


def test_ranges_give_the_numbers_that_a_user_would_type():
    def values(**given):
        return Grid(*load(scenario({EDGE: given}))).table()[EDGE].to_list()

    assert values(**{"from": 0, "to": 0.3, "steps": 4}) == [0, 0.1, 0.2, 0.3]
    assert values(**{"from": 0.001, "to": 1, "steps": 4, "log": True}) == [0.001, 0.01, 0.1, 1]
    assert values(**{"from": -1, "to": 2}) == [-1, 0, 1, 2]


def test_crossed_odds_limits_are_left_out():
    grid = {"strategies.value.min_odds": [4, 2], "strategies.value.max_odds": [3, 5]}
    summary = sweep(scenario(grid)).summary
    assert summary["variants"] == 3
    assert "min_odds is above" in summary["notes"][0]


def test_a_sweep_in_which_nothing_is_bet_says_so(tmp_path):
    summary = sweep(scenario({EDGE: [50, 60]}), out=tmp_path / "out").summary
    assert summary["p_value"] is summary["overfit_probability"] is None
    assert summary["verdict"].startswith("Too few")


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({}, "nothing to sweep"),
        ({EDGE: []}, "one value or more"),
        ({EDGE: 0.1}, "needs a list"),
        ({"strategies.value.min_egde": [0]}, "Did you mean 'min_edge'"),
        ({"strategies.valeu.min_edge": [0]}, "Did you mean 'value'"),
        ({"models.goals.windo": ["1y"]}, "Did you mean 'window'"),
        ({EDGE: [0], "sample": 5}, "Did you mean 'samples'"),
        ({EDGE: [0], "choose": "rps"}, "profit or roi"),
        ({EDGE: [0, float("nan")]}, "finite"),
        ({EDGE: {"from": 0.0, "to": 0.1}}, "needs `steps`"),
        ({EDGE: {"from": 0.2, "to": 0.1, "steps": 2}}, "above to"),
        ({FRACTION: {"from": 0.0, "to": 1.0, "steps": 500}}, "greater than 0"),
        ({"walk_forward.window": ["1y", "soon"]}, "'soon' is not understood"),
        ({EDGE: {"from": 0, "to": 1, "steps": 10**12}}, "1,000,000,000,000 variants"),
        ({"seed": {"from": 1, "to": 20_000}}, "20,000 combinations of seed"),
    ],
)
def test_a_mistake_is_refused_before_any_data_is_read(grid, message, monkeypatch):
    monkeypatch.delattr(Plan, "read_data")
    with pytest.raises(InputError, match=re.escape(message)):
        sweep(scenario(grid))


def test_the_command_writes_a_folder_that_can_be_swept_again(tmp_path):
    write(tmp_path / "mine.py", PLUGINS)
    values = scenario({"strategies.value.rest": {"from": 0, "to": 2}}, kind="mine.py:Cooling")
    path = write(tmp_path / "mine.json", json.dumps(values))
    done = cli("sweep", path, "--out", tmp_path / "out", "--json", "--csv")
    summary = json.loads(done.stdout)
    assert {"variants", "best", "walk_forward", "p_value", "overfit_probability"} <= set(summary)
    assert {"report.html", "variants.csv"} <= {each.name for each in (tmp_path / "out").iterdir()}
    again = sweep(tmp_path / "out")
    assert_frame_equal(again.variants, pl.read_parquet(tmp_path / "out" / "variants.parquet"))
    text = repr(again)
    assert text.index("Walk-forward") < text.index("Winner") < text.index(summary["verdict"][:40])


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_the_shipped_sweeps_are_sound(path):
    assert Grid(*load(path)).size > 1


def test_variants_that_are_all_ruined_still_get_their_page(tmp_path):
    grid = {"strategies.f.min_odds": [1.5, 2], "min_count": 1, "choose": "roi"}
    scenario = small(strategies={"f": {"kind": "favourite"}}, betting={"bankroll": 5}, sweep=grid)
    result = sweep(scenario, out=tmp_path / "run")
    assert result.variants["profit"].to_list() == pytest.approx([-5, -5])
    assert (tmp_path / "run/report.html").exists()


def test_choosing_by_clv_goes_by_the_closing_prices_of_the_bets_settled_so_far():
    values = scenario({EDGE: [0, 0.1, 0.2, 0.3], "choose": "clv", "period": "season"})
    result = sweep(values)
    assert result.summary["best"]["variant"] == result.variants["clv"].arg_max()
    start, clv = result.periods["start"][-1], []
    for edge in values["sweep"][EDGE]:
        bets = run(values, overrides={EDGE: edge}, cache=True).bets.filter(pl.col("date") < start)
        clv.append(bets["closing_edge"].dot(bets["stake"]) / bets["stake"].sum())
    assert result.periods["variant"].to_list() == [None, clv.index(max(clv))]
