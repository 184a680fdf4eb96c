"""Each variant of an angle as a query and a sum, with no ledger and no statistics."""

import json
import sys
import time

import pandas as pd

settings = json.loads(sys.argv[1])
table = pd.read_csv(settings["table"])

began, bets, profits = time.perf_counter(), [], []
for most, shortest, top in settings["variants"]:
    taken = table.query(f"rest <= {most} and odds >= {shortest} and position <= {top}")
    bets.append(len(taken))
    profits.append(taken["profit"].sum())
seconds = (time.perf_counter() - began) / len(bets)

print(json.dumps({"seconds": seconds, "bets": bets, "profits": profits}))
