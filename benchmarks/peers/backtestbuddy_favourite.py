"""One unit on every favourite, with backtestbuddy's ledger and figures."""

import json
import sys
import time

import numpy as np
import pandas as pd
from backtestbuddy.backtest.sport_backtest import PredictionBacktest
from backtestbuddy.strategies.sport_strategies import FixedStake

settings = json.loads(sys.argv[1])
matches = pd.read_csv(settings["table"], parse_dates=["date"])
early, closing = ([f"{timing}_{i}" for i in (1, 2, 3)] for timing in ("early", "closing"))

began = time.perf_counter()
matches["outcome"] = (1 - np.sign(matches["home_goals"] - matches["away_goals"])).astype(int)
matches["favourite"] = matches[early].to_numpy().argmin(axis=1)
backtest = PredictionBacktest(
    matches[["date", "outcome", "favourite", *early, *closing]],
    early,
    "outcome",
    "date",
    "favourite",
    initial_bankroll=settings["bankroll"],
    strategy=FixedStake(amount=1),
    closing_odds_columns=closing,
)
backtest.run()
backtest.calculate_metrics()
seconds = time.perf_counter() - began

rows = backtest.get_detailed_results()
bets = int((rows["bt_stake"] > 0).sum())
print(json.dumps({"seconds": seconds, "bets": bets, "profit": rows["bt_profit"].sum()}))
