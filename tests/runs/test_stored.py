"""stored/ has a run folder of each format, as its release wrote it but for the page."""

from pathlib import Path

import pytest

from overround import Result, compare
from overround.runs.output import FORMAT
from support import run


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_folder_of_each_format_opens_compares_and_repeats(number):
    folder = Path(__file__).parent / "stored" / str(number)
    stored = Result.load(folder)
    profit = stored.summary["strategies"]["value"]["profit"]
    assert stored.bets["profit"].sum() == pytest.approx(profit)
    assert stored.summary["strategies"]["value"]["verdict"] in stored.html()
    assert compare(folder).summary["strategies"]["value"]["profit"] == pytest.approx(profit)
    assert run(folder).forecasts.height == stored.forecasts.height
