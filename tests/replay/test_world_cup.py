"""A real feed, against a plain loop that shares no code with the engine."""

import csv
import datetime as dt
import gzip
import json
from collections import defaultdict
from statistics import median

import pytest

from support import run

SHOPS = ("draftkings", "fanduel")
UK_SUMMER = dt.timedelta(hours=1)


def read_events(folder):
    """By event: its final kick-off, the selection that won, and its rows in order of time."""
    winners = {}
    for match in json.loads((folder / "results.json").read_text("utf-8"))["matches"]:
        (one, two), teams = match["score"]["ft"], (match["team1"], match["team2"])
        start = dt.datetime.strptime(f"{match['date']} {match['time'][:5]}", "%Y-%m-%d %H:%M")
        start = (start - dt.timedelta(hours=int(match["time"][9:]))).replace(tzinfo=dt.UTC)
        winners[frozenset(teams)] = start, "Draw" if one == two else teams[one < two]
    events = defaultdict(list)
    with gzip.open(folder / "quotes.csv.gz", "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for name in ("fetched_at", "commence_time"):
                row[name] = dt.datetime.fromisoformat(row[name])
            events[frozenset((row["home_team"], row["away_team"]))].append(row)
    for teams in events.keys() & winners.keys():
        yield *winners[teams], sorted(events[teams], key=lambda row: row["fetched_at"])


def decimal(american):
    return 1 + (float(american) / 100 if float(american) > 0 else -100 / float(american))


def sound_books(prices):
    """The bookmakers whose three prices make a book, and none far longer than the others'."""
    whole = {
        name: book
        for name, book in prices.items()
        if len(book) == 3 and 0.99 <= sum(1 / odds for odds in book.values()) <= 1.25
    }

    def fits(book):
        usual = {pick: median(1 / each[pick] for each in whole.values()) for pick in book}
        return len(whole) < 3 or all(usual[pick] <= 1 / book[pick] + 0.1 for pick in book)

    return whole, {name: book for name, book in whole.items() if fits(book)}


def lead_time(rows, kickoff, lead):
    """The first time at which the kick-off, as then listed, is no more than `lead` away."""
    listed = [(row["fetched_at"], row["commence_time"]) for row in rows if row["american"]]
    due = listed[0][1] - lead
    for seen, start in listed:
        if seen > due:
            break
        due = max(seen, start - lead)
    return min(due, kickoff)


def plain_bets(folder, decide):
    """One unit on the shortest of the best prices, at every decision."""
    for kickoff, winner, rows in read_events(folder):
        if decide == "updates":
            times = sorted({row["fetched_at"] for row in rows if row["fetched_at"] <= kickoff})
        else:
            times = [lead_time(rows, kickoff, dt.timedelta(hours=int(h[:-1]))) for h in decide]
        prices, before, waiting = defaultdict(dict), {}, rows[::-1]
        for time in times:
            while waiting and waiting[-1]["fetched_at"] <= time:
                row = waiting.pop()
                if row["market"] == "h2h":
                    prices[row["bookmaker"]].pop(row["name"], None)
                    if row["american"] and row["fetched_at"] <= row["commence_time"]:
                        prices[row["bookmaker"]][row["name"]] = decimal(row["american"])
            whole, sound = sound_books(prices)
            changed = any(whole.get(name, before.get(name)) != before.get(name) for name in SHOPS)
            before = {name: dict(book) for name, book in whole.items()}
            books = [sound[name] for name in SHOPS if name in sound]
            if books and (changed or decide != "updates"):
                best = {pick: max(book[pick] for book in books) for pick in books[0]}
                odds = min(best.values())
                profits = {odds * (pick == winner) - 1 for pick in best if best[pick] == odds}
                yield (time + UK_SUMMER).replace(tzinfo=None), round(odds, 9), profits


@pytest.mark.parametrize("decide", [["24h", "2h"], "updates"], ids=str)
def test_the_bets_are_those_of_a_plain_loop(data, decide):
    folder = data / "feeds/world_cup_2026"
    feed = {"source": "file", "path": folder / "quotes.csv.gz", "changes_only": True}
    scenario = {
        "data": {"source": "file", "path": folder / "results.json", "join": [feed]},
        "betting": {"bookmaker": SHOPS, "decide": decide, "bankroll": 10**6},
        "strategies": {"s": {"kind": "favourite", "rebet": True}},
    }
    bets = run(scenario).bets["placed_at", "odds", "profit"]
    ours = sorted((time, round(odds, 9), profit) for time, odds, profit in bets.rows())
    plain = sorted(plain_bets(folder, decide), key=lambda bet: (*bet[:2], min(bet[2])))
    assert len(ours) > 200
    assert [bet[:2] for bet in ours] == [bet[:2] for bet in plain]
    # Where two selections tie as the favourite, either will do.
    for (*_, profit), (*_, possible) in zip(ours, plain, strict=True):
        assert any(profit == pytest.approx(each) for each in possible)
