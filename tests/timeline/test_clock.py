import datetime as dt

import numpy as np
import polars as pl
import pytest

from overround.data.matches.assemble import numbered
from overround.data.tables import QUOTES, Dataset
from overround.scenario.betting import Betting
from overround.sports import FOOTBALL
from overround.timeline.clock import as_datetimes, order_events
from overround.timeline.timeline import Timeline


def clock(*kickoffs, decide="early"):
    parts = [text.partition(" ") for text in kickoffs]
    dates = [dt.date.fromisoformat(date) for date, _, _ in parts]
    times = [dt.time.fromisoformat(time) if time else None for _, _, time in parts]
    table = {"match": range(len(dates)), "date": dates, "time": pl.Series(times, dtype=pl.Time)}
    data = Dataset(numbered(pl.DataFrame(table), FOOTBALL), QUOTES.to_frame())
    return Timeline(data, Betting(decide=decide)).clock


def text(times):
    return f"{as_datetimes(times)[0]:%Y-%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("kickoff", "decided"),
    [
        ("2024-03-10 14:00", "2024-03-08 12:00"),  # Sunday
        ("2024-03-11 20:00", "2024-03-08 12:00"),  # Monday
        ("2024-03-14 20:00", "2024-03-12 12:00"),  # Thursday
        ("2024-03-12", "2024-03-12 12:00"),
        ("2024-03-08 00:30", "2024-03-08 00:30"),
        ("2023-12-23 15:00", "2023-12-22 12:00"),
        ("2023-12-26 15:00", "2023-12-25 12:00"),
        ("2023-12-30 15:00", "2023-12-28 12:00"),
        ("2022-01-04 20:00", "2022-01-03 12:00"),
        ("2024-01-05 20:00", "2024-01-05 12:00"),
    ],
)
def test_early_decisions(kickoff, decided):
    assert text(clock(kickoff).decided_at) == decided


def test_results_and_leads():
    assert text(clock("2024-03-09 15:00").result_at) == "2024-03-09 18:00"
    assert text(clock("2024-03-09").result_at) == "2024-03-10 00:00"
    assert text(clock("2024-03-09 15:00", decide="2h").decided_at) == "2024-03-09 13:00"


def test_a_result_comes_before_a_decision_at_the_same_time():
    times = clock("2024-03-09 12:00", "2024-03-09 15:00", decide="kickoff")
    events = order_events(times, np.array([True, False]))
    assert list(zip(*events, strict=True)) == [(0, False), (0, True), (1, False)]
