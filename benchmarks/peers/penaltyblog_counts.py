"""A negative binomial or bivariate model refitted weekly on three years, with penaltyblog."""

import json
import sys
import time

import numpy as np
import pandas as pd
import penaltyblog as pb

settings = json.loads(sys.argv[1])
kind = {
    "negative-binomial": pb.models.NegativeBinomialGoalModel,
    "bivariate-poisson": pb.models.BivariatePoissonGoalModel,
}[settings["kind"]]
columns = ["Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG"]
matches = pd.concat(
    [pd.read_csv(path, usecols=columns, encoding="latin-1") for path in settings["files"]],
    ignore_index=True,
).dropna()
matches["date"] = pd.to_datetime(matches["Date"], dayfirst=True, format="mixed")


def fitted(past, weights):
    goals = [past[name].to_numpy(dtype=int, copy=True) for name in ("FTHG", "FTAG")]
    teams = [past[name].to_numpy(copy=True) for name in ("HomeTeam", "AwayTeam")]
    model = kind(*goals, *teams, weights)
    model.fit()
    return model


scores, seconds, fits = [], 0.0, 0
tested = matches[matches["date"] >= settings["start"]]
for _, week in tested.groupby(tested["date"].dt.to_period("W")):
    today = week["date"].min()
    past = matches[matches["date"].between(today - pd.Timedelta(days=1095), today, "left")]
    began = time.perf_counter()
    model = fitted(past, pb.models.dixon_coles_weights(past["date"], 0.0018))
    for match in week.itertuples():
        if {match.HomeTeam, match.AwayTeam} <= set(model.teams):
            chances = np.array(model.predict(match.HomeTeam, match.AwayTeam).home_draw_away)
            outcome = 1 - int(np.sign(match.FTHG - match.FTAG))
            scores.append(((chances - np.eye(3)[outcome]).cumsum()[:2] ** 2).mean())
    seconds, fits = seconds + time.perf_counter() - began, fits + 1

likelihood = fitted(matches[matches["date"] < settings["start"]], None).loglikelihood
print(
    json.dumps({"rps": np.mean(scores), "fits": fits, "seconds": seconds, "likelihood": likelihood})
)
