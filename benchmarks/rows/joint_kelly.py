"""Joint Kelly on a weekend's matches, against a general solver on sampled weekends."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize

from benchmarks.harness import Bench, Comparison, agree
from overround.replay.joint import joint_stakes
from overround.replay.offer import OFFER

MATCHES, WEEKENDS = 100, 50_000


def measure(bench: Bench) -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    chances = random.dirichlet([9, 6, 6], MATCHES)
    odds = 1 / (chances * np.exp(random.normal(0.05, 0.05, chances.shape)))
    odds *= np.minimum((1 / odds).sum(axis=1, keepdims=True) / 1.03, 1)
    offers = np.zeros(odds.size, OFFER)
    offers["match"], offers["selection"] = np.divmod(np.arange(odds.size), 3)
    offers["win"], offers["odds"], offers["risk"] = chances.ravel(), odds.ravel(), 1
    offers["loss"], offers["gain"] = 1 - offers["win"], offers["odds"] - 1
    offers["edge"] = offers["win"] * offers["odds"] - 1
    seconds, ours = bench.time(lambda: joint_stakes(offers, offers[:0], np.empty(0), 1.0), runs=25)

    def sample() -> np.ndarray:
        draws = random.random((WEEKENDS // (5 if bench.small else 1), MATCHES, 1))
        result = (draws > chances.cumsum(axis=1)[:, :2]).sum(axis=2)
        return (np.eye(3)[result] * odds).reshape(len(draws), -1) - 1

    def solve() -> np.ndarray:
        def loss(stakes: np.ndarray) -> tuple[float, np.ndarray]:
            wealth = np.maximum(1 + fitted @ stakes, 1e-9)
            return -np.log(wealth).mean(), -(1 / wealth) @ fitted / len(wealth)

        start, bounds = np.zeros(odds.size), [(0, 1)] * odds.size
        cash = {"type": "ineq", "fun": lambda x: 1 - x.sum(), "jac": lambda x: -np.ones_like(x)}
        return minimize(loss, start, jac=True, bounds=bounds, constraints=cash).x

    fitted, fresh = sample(), sample()
    baseline, theirs = bench.time(solve, runs=1)
    growth = [float(np.log1p(fresh @ stakes).mean()) for stakes in (ours, theirs)]
    agree("growth on fresh weekends", *growth, within=0.02)
    work = f"Joint Kelly, {MATCHES} matches of three offers"
    yield Comparison(work, "scipy, sampled", baseline, seconds, 10)
