"""What it costs to write a strategy yourself. Each one backs every favourite."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.harness import Bench, Comparison, agree
from benchmarks.inputs import all_divisions, peer_table, prepare
from overround.environment import make_environment
from overround.replay.orders import choose_orders
from overround.replay.play import play
from overround.runs.backtest import backtest
from overround.runs.prepared import prepare_run

BANKROLL = 1_000_000
SOURCE = """
from overround import Offer, rule

@rule
def shortest(offer: Offer) -> float:
    return -offer.odds

@rule
class Shortest:
    profit = 0.0

    def choose(self, offers, bankroll):
        best = {}
        for offer in offers:
            if offer.match not in best or offer.odds < best[offer.match].odds:
                best[offer.match] = offer
        return best.values()

    def settled(self, bet):
        self.profit += bet.profit
"""


def measure(bench: Bench) -> Iterator[Comparison]:
    path = bench.scratch / "mine.py"
    path.write_text(SOURCE)
    kinds = {"built-in": "favourite", "rule": f"{path}:shortest", "class": f"{path}:Shortest"}
    scenario = {
        "data": all_divisions(bench, "2006/07..2023/24"),
        "betting": {"bookmaker": "bet365", "bankroll": BANKROLL},
        "strategies": {name: {"kind": kind} for name, kind in kinds.items()},
    }
    plan, data = prepare(bench, scenario)
    offer_table = prepare_run(plan, data, make_environment(cache=False)).offer_table
    # The replay alone, so that no shared work hides a difference.
    base, wanted = bench.time(
        lambda: play([choose_orders(offer_table, plan.strategies["built-in"])], BANKROLL), runs=25
    )
    seconds, played = bench.time(
        lambda: play([choose_orders(offer_table, plan.strategies["rule"])], BANKROLL), runs=25
    )
    agree("bankroll", played.final_bankroll, wanted.final_bankroll, 0)
    matches = f"{len(played.offer):,} matches"
    yield Comparison(f"A user's rule, {matches}", "a built-in rule", base, seconds, 0.5)

    theirs = bench.peer("penaltyblog_callback", table=peer_table(bench, data), bankroll=BANKROLL)
    alone = replace(plan, strategies={"class": plan.strategies["class"]})
    seconds, result = bench.time(
        lambda: backtest(alone, data, make_environment(cache=False)), runs=3
    )
    figures = result.summary["strategies"]["class"]
    agree("bets", figures["bets"], theirs["bets"], 0)
    agree("profit", figures["profit"], theirs["profit"], 1e-4)
    yield Comparison(f"A Python class, {matches}", "penaltyblog", theirs["seconds"], seconds, 10)
