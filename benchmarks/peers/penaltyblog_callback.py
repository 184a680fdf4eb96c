"""One unit on every favourite, in penaltyblog's callback loop."""

import json
import sys
import time

import pandas as pd
import penaltyblog as pb

settings = json.loads(sys.argv[1])
matches = pd.read_csv(settings["table"], parse_dates=["date"])


def bet(context):
    match = context.fixture
    odds = [match.early_1, match.early_2, match.early_3]
    pick = odds.index(min(odds))
    lead = match.home_goals - match.away_goals
    context.account.place_bet(odds[pick], 1, int(pick == (0 if lead > 0 else 2 if lead else 1)))


began = time.perf_counter()
backtest = pb.backtest.Backtest(matches, "1990-01-01", "2100-01-01")
backtest.start(settings["bankroll"], bet)
results = backtest.results()
seconds = time.perf_counter() - began
print(json.dumps({"seconds": seconds, "bets": results["Total Bets"], "profit": results["Profit"]}))
