import numpy as np
import pytest

from overround import InputError, feature
from support import match_file, timeline_of

ROWS = (
    "E0,02/03/2024,15:00,A,B,1,0",
    "E0,09/03/2024,15:00,C,A,2,2",
    "E0,10/03/2024,15:00,A,D,9,0",
    "E0,16/03/2024,15:00,A,B,,",
)


def test_it_sees_copies_of_the_results_known_at_the_decision(tmp_path):
    @feature
    def seen(past, weight: float = 1.0):
        assert len(past.base) == len(past)
        return {"points": weight * past.points.sum(), "days": past.days_ago[-1]}

    names, values = seen(weight=2, history=2).build(timeline_of(match_file(tmp_path, *ROWS)))
    found = dict(zip(names, values.T, strict=True))
    assert found["home_points"] == pytest.approx([np.nan, np.nan, 6, 8], nan_ok=True)
    assert found["away_days"] == pytest.approx([np.nan, 7, np.nan, 14], nan_ok=True)


def test_a_failure_names_the_feature_the_match_and_the_line(tmp_path):
    @feature
    def broken(past):
        return past.possession_for

    with pytest.raises(InputError, match=r"(?s)broken, for C v A on 2024-03-09.*test_plugin\.py"):
        broken().build(timeline_of(match_file(tmp_path, *ROWS)))
