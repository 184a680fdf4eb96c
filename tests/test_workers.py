"""Rows are shared out among threads whole, and by match."""

import numpy as np
from hypothesis import given, strategies as st

from overround.workers import stretches


@given(st.dictionaries(st.integers(0, 50), st.integers(1, 9)), st.integers(1, 8))
def test_stretches_cover_each_row_once_and_part_no_match(rows_by_match, size):
    match = np.sort(np.repeat(list(rows_by_match), list(rows_by_match.values())))
    parts = [match[rows].tolist() for rows in stretches(match, size)]
    assert all(0 < len(part) < size + 9 for part in parts)
    assert [each for part in parts for each in part] == match.tolist()
    assert sum(len(set(part)) for part in parts) == len(rows_by_match)
