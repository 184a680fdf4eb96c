"""Backtest a scikit-learn pipeline and a model of your own, and audit both for look-ahead."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import overround
from overround import Betting, Fixtures, Model, Past, Scenario, Strategy, WalkForward, sources


class SimilarMatches(Model):
    """The results of the earlier matches that were nearest in the first feature."""

    count: int = 200

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> np.ndarray:
        gaps = abs(fixtures.features[:, :1] - past.features[:, 0])
        return past.target[gaps.argsort(axis=1)[:, : self.count]].mean(axis=1)


pipeline = make_pipeline(PolynomialFeatures(), LogisticRegression(C=0.1, max_iter=1000))
scenario = Scenario(
    name="Two models of my own",
    data=sources.Simulated(seasons="2020/21..2024/25"),
    walk_forward=WalkForward(start="2023-07-01", retrain="season"),
    betting=Betting(bookmaker="soft", reference="sharp"),
    models={
        "curved": {"kind": pipeline, "features": ["elo", "table"]},
        "similar": SimilarMatches(features=["elo"]),
    },
    strategies={"value": Strategy(kind="value", model=["curved", "similar"], min_edge=0.05)},
)

result = overround.run(scenario)
print(result)

audit = overround.audit(scenario, cutoffs=2)
print(audit)
