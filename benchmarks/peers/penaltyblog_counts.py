"""A negative binomial or bivariate model refitted weekly on three years, with penaltyblog.

It makes an even sample of the refits, and one plain fit for its likelihood.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
import penaltyblog as pb
from threadpoolctl import threadpool_limits

threadpool_limits(1)  # on matrices this small, more threads only slow it
settings = json.loads(sys.argv[1])
kind = {
    "negative-binomial": pb.models.NegativeBinomialGoalModel,
    "bivariate-poisson": pb.models.BivariatePoissonGoalModel,
}[settings["kind"]]


def read(files, counts):
    columns = ["Date", "HomeTeam", "AwayTeam", *counts]
    tables = [pd.read_csv(path, usecols=columns, encoding="latin-1") for path in files]
    return pd.concat(tables, ignore_index=True).dropna()


def fitted(past, counts, weights):
    sides = [past[name].to_numpy(dtype=int, copy=True) for name in counts]
    teams = [past[name].to_numpy(copy=True) for name in ("HomeTeam", "AwayTeam")]
    model = kind(*sides, *teams, weights)
    model.fit()
    return model


goals = ["FTHG", "FTAG"]
matches = read(settings["files"], goals)
matches["date"] = pd.to_datetime(matches["Date"], dayfirst=True, format="mixed")
tested = matches[matches["date"] >= settings["start"]]
weeks = [week for _, week in tested.groupby(tested["date"].dt.to_period("W"))]
forecasts, seconds = [], 0.0
for part in np.array_split(np.arange(len(weeks)), settings["timed"]):
    week = weeks[part[len(part) // 2]]
    today = week["date"].min()
    past = matches[matches["date"].between(today - pd.Timedelta(days=1095), today, "left")]
    began = time.perf_counter()
    model = fitted(past, goals, pb.models.dixon_coles_weights(past["date"], 0.0018))
    for match in week.itertuples():
        if {match.HomeTeam, match.AwayTeam} <= set(model.teams):
            chances = model.predict(match.HomeTeam, match.AwayTeam).home_draw_away
            forecasts.append([str(match.date.date()), match.HomeTeam, *chances])
    seconds += (time.perf_counter() - began) * len(part)

counts = settings["counts"]
likelihood = fitted(read(settings["plain"], counts), counts, None).loglikelihood
answer = {"forecasts": forecasts, "fits": len(weeks), "seconds": seconds, "likelihood": likelihood}
print(json.dumps(answer))
