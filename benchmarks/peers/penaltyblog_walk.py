"""Dixon-Coles refitted weekly on three years, and value bets, with penaltyblog."""

import json
import sys
import time

import numpy as np
import pandas as pd
import penaltyblog as pb

settings = json.loads(sys.argv[1])
columns = ["Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG", "B365H", "B365D", "B365A"]
matches = pd.concat(
    [pd.read_csv(path, usecols=columns, encoding="latin-1") for path in settings["files"]],
    ignore_index=True,
).dropna()
matches["date"] = pd.to_datetime(matches["Date"], dayfirst=True, format="mixed")
state = {"week": None, "model": None, "seconds": 0.0, "fits": 0}
scores = []


def train(context):
    today = context.account.current_date
    if today.isocalendar()[:2] != state["week"]:
        past = context.lookback
        past = past[past["date"] >= today - pd.Timedelta(days=1095)]
        goals = [past[name].to_numpy(dtype=int, copy=True) for name in ("FTHG", "FTAG")]
        teams = [past[name].to_numpy(copy=True) for name in ("HomeTeam", "AwayTeam")]
        began = time.perf_counter()
        weights = pb.models.dixon_coles_weights(past["date"], 0.0018)
        model = pb.models.DixonColesGoalModel(*goals, *teams, weights)
        model.fit()
        state["seconds"] += time.perf_counter() - began
        state.update(week=today.isocalendar()[:2], model=model, fits=state["fits"] + 1)
    return state["model"]


def bet(context):
    match, began = context.fixture, time.perf_counter()
    try:
        probabilities = np.array(
            context.model.predict(match.HomeTeam, match.AwayTeam).home_draw_away
        )
    except ValueError:  # a team that it has not seen
        return
    finally:
        state["seconds"] += time.perf_counter() - began
    outcome = 1 - int(np.sign(match.FTHG - match.FTAG))
    scores.append(((probabilities - np.eye(3)[outcome]).cumsum()[:2] ** 2).mean())
    odds = np.array([match.B365H, match.B365D, match.B365A])
    pick = (probabilities * odds).argmax()
    if probabilities[pick] * odds[pick] - 1 > 0.05:
        context.account.place_bet(odds[pick], 1, int(pick == outcome))


backtest = pb.backtest.Backtest(matches, settings["start"], "2100-01-01")
backtest.start(1000, bet, train)
answer = {"bets": backtest.results()["Total Bets"], "rps": np.mean(scores), "fits": state["fits"]}
print(json.dumps(answer | {"seconds": state["seconds"]}))
