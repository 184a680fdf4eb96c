"""Value bets at flat stakes on given forecasts: one sports-betting backtest for each min_edge."""

import json
import sys
import time

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit
from sportsbet.evaluation import BaseBettor, backtest

MARKETS = ("home_win", "draw", "away_win")


class Value(BaseBettor):
    def __init__(self, min_edge=0.0):
        super().__init__(stake=1.0)
        self.min_edge = min_edge

    def _fit(self, X, Y, O):  # noqa: E741
        return self

    def _predict_proba(self, X):
        return X.to_numpy()

    def _normalize_proba(self, probabilities):
        return probabilities / (1 + self.min_edge)  # it backs what has probability × odds > 1


settings = json.loads(sys.argv[1])
matches = pd.read_csv(settings["table"], parse_dates=["date"]).set_index("date")
# It needs two folds and a row to train on, so that row is an earlier copy of the first.
matches = pd.concat([matches[:1].shift(-1, freq="D"), matches])
folds = TimeSeriesSplit(2, test_size=len(matches) // 2)
lead = np.sign(matches["home_goals"] - matches["away_goals"])
X = matches[["p_home", "p_draw", "p_away"]]
Y = pd.DataFrame({f"{m}__postplay__0min": lead == 1 - i for i, m in enumerate(MARKETS)})
odds = pd.DataFrame(
    {f"bet365__{m}__preplay__0min": matches[f"early_{i + 1}"] for i, m in enumerate(MARKETS)}
)

began = time.perf_counter()
results = [backtest(Value(edge), X, Y, odds, folds, n_jobs=1) for edge in settings["edges"]]
seconds = (time.perf_counter() - began) / len(results)

bets = [int(each["Number of bets"].sum()) for each in results]
profits = [float((each["Final cash"] - 10_000).sum()) for each in results]
print(json.dumps({"seconds": seconds, "bets": bets, "profits": profits}))
