import numpy as np
import pytest
from hypothesis import given, strategies as st

from overround.data.books import Books
from support import HEADER, match_file, run, timeline_of


def test_the_reference_is_pinnacle_until_it_went_stale_then_the_average_then_the_bookmaker(
    tmp_path,
):
    table = match_file(
        tmp_path,
        "E0,01/03/2025,15:00,A,B,1,0,2.5,3,3,2,4,4,2.2,3.4,3.4",
        "E0,23/08/2025,15:00,C,D,1,0,2.5,3,3,2,4,4,2.25,3.6,3.6",
        "E0,30/08/2025,15:00,E,F,1,0,2.4,3.2,3.2,2,4,4,,,",
        header=HEADER + ",PSH,PSD,PSA,AvgH,AvgD,AvgA",
    )
    prices = timeline_of(table, bookmaker="bet365", margin="multiplicative").prices
    assert prices.fair("1x2", "early").values[:, 0] == pytest.approx([0.5, 1 / 2.25, 0.4])


def test_a_tuesday_match_with_no_time_does_not_see_its_close(tmp_path):
    row = "E0,12/03/2024,,A,B,1,0,2,4,4,4,4,2"
    table = match_file(tmp_path, row, header=HEADER + ",B365CH,B365CD,B365CA")
    early, late = timeline_of(table), timeline_of(table, prices="closing")
    assert early.clock.decided_at == late.clock.decided_at
    assert early.prices.known("1x2").values[0, 0] == pytest.approx(0.5)
    assert late.prices.known("1x2").values[0, 0] == pytest.approx(0.25)


@given(st.sets(st.integers(0, 2000)), st.lists(st.integers(0, 2000)))
def test_books_are_found_in_any_order(keys, wanted):
    key = np.array(sorted(keys), np.int64)
    wanted = np.array([*wanted, *keys], np.int64)
    books = Books.empty(len(key), 1)._replace(
        moment=key // 4, line=key % 4 * 100.25, values=key[:, None] + 0.5
    )
    found = books.at(wanted // 4, wanted % 4 * 100.25)[:, 0]
    expected = np.where(np.isin(wanted, key), wanted + 0.5, np.nan)
    assert np.array_equal(found, expected, equal_nan=True)


@pytest.mark.parametrize("key", ["bookmaker", "reference"])
def test_the_publishers_stale_pinnacle_is_not_used_even_when_named(tmp_path, key):
    rows = (f"E0,{day}/2025,15:00,A,B{day[0]},1,0,2.5,3,3,2,4,4" for day in ("01/03", "23/08"))
    data = match_file(tmp_path, *rows, header=HEADER + ",PSH,PSD,PSA")
    betting = {"bookmaker": "bet365", key: "pinnacle"}
    strategies = {"s": {"kind": "buchdahl", "min_edge": -1}}
    result = run({"data": data, "betting": betting, "strategies": strategies})
    assert set(result.bets["away"]) == {"B0"}
    assert "stale" in " ".join(result.summary["notes"])
