from typing import get_args

import numpy as np
import pytest
from hypothesis import given, strategies as st

from overround import InputError
from overround.markets.margin import Method, remove_margin

# From the R package `implied`.
PUBLISHED = {
    "multiplicative": (0.2331556, 0.2646631, 0.5021813),
    "additive": (0.2310332, 0.2632083, 0.5057585),
    "odds-ratio": (0.2320045, 0.2636413, 0.5043542),
    "power": (0.2311414, 0.2630644, 0.5057941),
    "shin": (0.2315811, 0.2635808, 0.5048382),
}


@pytest.mark.parametrize("method", PUBLISHED)
def test_published_values(method):
    fair = remove_margin(np.array([[4.2, 3.7, 1.95]]), method)[0]
    assert fair == pytest.approx(PUBLISHED[method], abs=5e-5)


def test_shin_agrees_with_the_shin_package():
    fair = remove_margin(np.array([[2.6, 2.4, 4.3]]), "shin")[0]
    assert fair == pytest.approx([0.37299406, 0.40477941, 0.22222653], abs=1e-8)


@pytest.mark.parametrize("method", get_args(Method))
@given(st.lists(st.floats(0.002, 1), min_size=2, max_size=3), st.floats(0.9, 1.25))
def test_any_book_gives_probabilities_in_the_order_of_its_prices(method, weights, total):
    implied = np.minimum(np.array(weights) * total / sum(weights), 0.99)
    fair = remove_margin(1 / implied[None], method)[0]
    assert fair.min() >= 0
    assert fair.sum() == pytest.approx(1)
    assert np.all(np.diff(fair[np.argsort(implied)]) >= -1e-12)


def test_additive_gives_a_longshot_nothing_rather_than_less():
    assert remove_margin(np.array([[1.05, 6.0, 100.0]]), "additive")[0, 2] == 0


@pytest.mark.parametrize("method", get_args(Method))
def test_a_missing_price_gives_no_probabilities(method):
    assert np.isnan(remove_margin(np.array([[2.0, np.nan, 3.0]]), method)).all()


def test_one_book_needs_no_rows_and_a_slip_is_named():
    assert remove_margin([1.9, 1.9]).tolist() == pytest.approx([0.5, 0.5])
    with pytest.raises(InputError, match="Did you mean 'shin'"):
        remove_margin([1.9, 1.9], "shinn")
    with pytest.raises(InputError, match="not -110"):
        remove_margin([-110, 105])
