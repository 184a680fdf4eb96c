"""Softmax regression on rolling form, refitted weekly, with backtestbuddy."""

import json
import sys
import time

import numpy as np
import pandas as pd
from backtestbuddy.backtest.sport_backtest import ModelBacktest
from backtestbuddy.strategies.sport_strategies import ValueBet
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

settings = json.loads(sys.argv[1])
matches = pd.read_csv(settings["table"], parse_dates=["date"])


class Weekly:
    def split(self, rows):
        tested = rows[rows["date"] >= settings["start"]]
        for _, week in tested.groupby(tested["date"].dt.to_period("W")):
            first = week["date"].min()
            known = rows["date"].between(first - pd.Timedelta(days=1095), first, inclusive="left")
            yield np.flatnonzero(known), week.index.to_numpy()


began = time.perf_counter()
features = []
teams = pd.concat([matches["home"], matches["away"]], keys=["home", "away"]).sort_index(level=1)
for name in ("goals", "shots", "shots_on_target"):
    lead = matches[f"home_{name}"] - matches[f"away_{name}"]
    earlier = pd.concat([lead, -lead], keys=["home", "away"]).reindex(teams.index).groupby(teams)
    for last in (10, 38):
        form = earlier.transform(lambda own, n=last: own.shift().rolling(n, min_periods=1).mean())
        matches[f"{name}_{last}"] = (form["home"] - form["away"]).fillna(0)
        features.append(f"{name}_{last}")
matches["outcome"] = (1 - np.sign(matches["home_goals"] - matches["away_goals"])).astype(int)
backtest = ModelBacktest(
    matches,
    ["early_1", "early_2", "early_3"],
    "outcome",
    "date",
    make_pipeline(StandardScaler(), LogisticRegression(C=0.01)),
    strategy=ValueBet(min_ev=0.05, amount=1),
    cv_schema=Weekly(),
    feature_columns=features,
)
backtest.run()
backtest.calculate_metrics()
seconds = time.perf_counter() - began

rows = backtest.get_detailed_results()
probabilities = rows[[f"bt_model_prob_{i}" for i in range(3)]].to_numpy()
errors = (probabilities - np.eye(3)[rows["outcome"]]).cumsum(axis=1)[:, :2]
bets = int((rows["bt_stake"] > 0).sum())
print(json.dumps({"seconds": seconds, "bets": bets, "rps": (errors**2).mean()}))
