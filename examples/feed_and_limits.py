"""Find an edge in a timed feed, and then see how much of it the bookmakers would let you keep."""

import overround

# Each bookmaker quotes each market six times in the last two days. For a feed of your own, write
# {"source": "file", "path": "feed/*.csv", "timezone": "UTC"} instead.
data = {"source": "simulated", "seasons": "2022/23..2024/25", "updates": 6}
scenario = {
    "name": "No limits",
    "data": data,
    "betting": {
        "bankroll": 10_000,
        "bookmaker": ["soft", "loose"],
        "reference": "sharp",
        "decide": ["24h", "2h"],
    },
    # Back any price that is 3% above the sharp bookmaker's fair one.
    "strategies": {"gap": {"kind": "buchdahl", "min_edge": 0.03, "stake": {"amount": 50}}},
}
free = overround.run(scenario)
print(free)

# Both firms take 25 a bet, and close an account that has beaten the close over 100 bets.
account = {"max_stake": 25, "restrict": {"after_bets": 100, "clv_above": 0.01, "to": 0}}
accounts = {"soft": account, "loose": account}
limited = overround.run(scenario | {"name": "Limited accounts", "accounts": accounts})
print(limited)
