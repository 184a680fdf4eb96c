"""Rules, staking plans and classes read the facts that a `where` does."""

import polars as pl
import pytest

import overround
from overround import HOME, InputError, Match, Offer, rule, staking
from support import run, small

WHERE = "selection = 'home' and season != '2020/21' and team_points > 6"


@rule
def compiled(offer: Offer, match: Match, least: float = 6) -> bool:
    return offer.selection == HOME and match.season != "2020/21" and match.team_points > least


def is_strong(facts: Match, least):
    return facts.team_points > least and facts.date.year > 2000


@rule
def in_python(offer, match, least=6.0) -> bool:
    return match.selection == "home" and match.season != "2020/21" and is_strong(match, least)


@rule
class Remembering:
    def choose(self, offers, bankroll):
        return [each for each in offers if each.facts.season != "2020/21" and self.likes(each)]

    def likes(self, offer):
        facts = offer.facts
        return offer.selection == HOME and facts.team_points > 6


@staking
def by_round(offer: Offer, match: Match, bankroll: float, unit: float = 0.5) -> float:
    return unit * match.round


@staking
def by_month(offer: Offer, bankroll: float, match: Match) -> float:
    return match.date.month


def test_every_sort_of_rule_takes_the_offers_that_the_where_does():
    rules = {"compiled": compiled, "python": in_python, "class": Remembering}
    strategies = {"where": {"where": WHERE}} | {k: {"kind": v} for k, v in rules.items()}
    result = run(small(strategies=strategies))
    matches = dict(result.bets.group_by("strategy").agg("match").rows())
    assert len(matches["where"]) > 10
    assert [matches[name] for name in rules] == [matches["where"]] * 3
    slow = [note.split()[0] for note in result.summary["notes"] if "runs as Python" in note]
    assert slow == ["in_python"]


@pytest.mark.filterwarnings("error")
def test_staking_plans_read_facts_in_runs_and_sweeps(monkeypatch):
    plans = {"round": {"where": "round = 4"}, "month": {"where": "round = 4", "stake": by_month}}
    plans["round"]["stake"] = by_round
    plans["both"] = {"kind": "portfolio", "strategies": {"round": 1, "month": 1}}
    result = run(small(strategies=plans))
    stakes = dict(result.bets.group_by("strategy").agg(pl.sum("stake")).rows())
    assert stakes["both"] == stakes["round"] + stakes["month"]
    assert set(result.bets.filter(strategy="round")["stake"]) == {2.0}
    monthly = result.bets.filter(strategy="month")
    assert monthly.select(pl.col("stake") == pl.col("date").dt.month()).min().item()
    assert not any("by_round" in note for note in result.summary["notes"])

    for module in ("orders.interpret_rule", "play.interpret_size", "variants.play"):
        monkeypatch.delattr(f"overround.replay.{module}")  # all that follows runs compiled
    scenario = small(strategies={"s": {"kind": compiled, "stake": by_round}})
    sweep = {"strategies.s.least": [3, 6], "min_count": 2}
    swept = overround.sweep(scenario | {"sweep": sweep}, cache=False)
    assert swept.variants["profit"][1] == pytest.approx(run(scenario).bets["profit"].sum())
    assert swept.bets["stake"].n_unique() > 1


def test_a_fact_that_is_not_known_is_refused():
    def peeks(offer, match) -> bool:
        return match.home_goals > 1

    def hides(offer, match) -> bool:
        return getattr(match, "home" + str(match.tier)) > 1

    with pytest.raises(InputError, match="look-ahead"):
        run(small(strategies={"s": peeks}))
    with pytest.raises(InputError, match=r"the fact home0\.0 was not worked out"):
        run(small(strategies={"s": hides}))
