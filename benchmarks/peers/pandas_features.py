"""Lags, and rolling means and medians, of each team's earlier matches, with pandas."""

import json
import sys
import time

import numpy as np
import pandas as pd

settings = json.loads(sys.argv[1])
matches = pd.read_csv(settings["table"], low_memory=False)

began = time.perf_counter()
sides = [
    pd.DataFrame(
        {"team": matches[own]}
        | {f"{name}_for": matches[f"{own}_{name}"] for name in settings["statistics"]}
        | {f"{name}_against": matches[f"{other}_{name}"] for name in settings["statistics"]}
    )
    for own, other in (("home", "away"), ("away", "home"))
]
rows = pd.concat(sides).sort_index(kind="stable").reset_index(drop=True)
team = rows.pop("team")
by_team = rows.groupby(team)
parts = {f"lag_{lag}": by_team.shift(lag) for lag in range(1, settings["lags"] + 1)}
for last in settings["last"]:
    window = parts["lag_1"].groupby(team).rolling(last, min_periods=1)
    parts[f"mean_{last}"] = window.mean().droplevel(0).sort_index()
    parts[f"median_{last}"] = window.median().droplevel(0).sort_index()
both = pd.concat([part.add_suffix(f"_{name}") for name, part in parts.items()], axis=1)
features = pd.concat(
    [
        both.iloc[place::2].reset_index(drop=True).add_prefix(f"{side}_")
        for place, side in enumerate(("home", "away"))
    ],
    axis=1,
)
seconds = time.perf_counter() - began

weights = np.arange(len(features)) % 7
sums = {name: np.nansum(column * weights) for name, column in features.items()}
print(json.dumps({"seconds": seconds, "sums": sums}))
