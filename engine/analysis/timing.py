"""Tests, from the way that prices move, whether they stood when the data says that they did.

Both use the reference's prices on the result, as the log of the odds of home against away.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from overround.analysis.yardstick import beyond
from overround.arrays import Floats, Ints
from overround.scenario.betting import Betting
from overround.timeline.timeline import Timeline

_FEWEST_MOVES = 100
_FORETOLD = 0.07  # the correlation that honest early prices reach, in the lowest divisions
_JUMP = 1.5  # a goal moves the log odds by more than this, and team news almost never does
_JUMPED, _FEWEST_JUMPS = 0.03, 5
_EARLIER = ("early", "24h", "6h", "2h")


def older_than_results(timeline: Timeline, rows: Ints) -> Iterator[str]:
    """Doubts prices that later move as the teams' last results point, and so were set earlier."""
    known = timeline.by_match(timeline.prices.known(timeline.sport.market))
    close = timeline.by_match(timeline.prices.latest(timeline.sport.market))
    move = _log_odds(close[rows]) - _log_odds(known[rows])
    moved = np.isfinite(move) & (abs(move) > 1e-9)
    if moved.sum() < _FEWEST_MOVES:
        return
    rows, lead = rows[moved], timeline.home_goals - timeline.away_goals
    scored = np.isfinite(lead + _log_odds(close))
    surprise = np.zeros(len(lead))
    surprise[scored] = beyond(lead[scored], close[scored])
    news, move = (
        beyond(x, known[rows]) for x in (_last_surprises(timeline, surprise)[rows], move[moved])
    )
    correlation = news @ move / np.sqrt((news @ news) * (move @ move) + 1e-12)
    if correlation > _FORETOLD + 3 / np.sqrt(len(rows)):
        yield (
            "The prices at the decision are older than results that were known then: the sides' "
            f"last results foretell their move to the close (a correlation of {correlation:.2f} "
            f"on {len(rows):,} matches). Set `opened` to when they really stood, or lower "
            "`max_age`."
        )


def in_play(timeline: Timeline, rows: Ints) -> Iterator[str]:
    """Doubts closing prices that are as far from the earlier ones as a goal would put them."""
    close = _log_odds(timeline.by_match(timeline.prices.latest(timeline.sport.market))[rows])
    move = np.full(len(rows), np.nan)
    for decide in _EARLIER:
        if 2 * np.isfinite(move).sum() >= np.isfinite(close).sum():
            break
        settings = dict(timeline.betting) | {"decide": decide, "prices": "early"}
        earlier = Timeline(timeline.data, Betting.model_validate(settings))
        before = _log_odds(earlier.by_match(earlier.prices.known(timeline.sport.market))[rows])
        move = np.where(np.isnan(move), close - before, move)
    jumps, count = np.count_nonzero(abs(move) > _JUMP), np.isfinite(move).sum()
    if jumps >= max(_FEWEST_JUMPS, _JUMPED * count):
        yield (
            f"The closing prices look like prices in play: in {jumps:,} of {count:,} matches "
            "they moved as far as the score would move them. Check the `timezone` of the matches "
            "and of the feed, and the kick-off times."
        )


def _log_odds(chances: Floats) -> Floats:
    sound = np.where(chances.min(axis=1, keepdims=True) > 0, chances, np.nan)
    return np.asarray(np.log(sound[:, 0] / sound[:, -1]))


def _last_surprises(timeline: Timeline, surprise: Floats) -> Floats:
    """By match: the home team's surprise in its last known result, less the away team's."""
    ids, clock = timeline.ids, timeline.clock
    sides = pl.DataFrame(
        {
            "team": np.concatenate([ids.home, ids.away]),
            "result_at": np.tile(clock.result_at, 2),
            "decided_at": np.tile(clock.decided_at, 2),
            "surprise": np.concatenate([surprise, -surprise]),
        }
    )
    asked = sides.select("team", at="decided_at").with_row_index().sort("at")
    known = sides.select("team", "surprise", at="result_at").sort("at", maintain_order=True)
    found = asked.join_asof(known, on="at", by="team", check_sortedness=False).sort("index")
    home, away = found["surprise"].fill_null(0.0).to_numpy().reshape(2, -1)
    return np.asarray(home - away)
