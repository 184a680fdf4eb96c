"""Sound books under the wrong headers would make a false profit."""

import numpy as np
import polars as pl
import pytest

from overround import InputError
from support import books_of, read

SIDES = ("home", "draw", "away")
LATER = pl.col("season") == "2021/22"


def prices(name):
    return [f"{name}_{side}_odds" for side in SIDES]


@pytest.fixture(scope="module")
def table():
    """Two seasons, with three bookmakers whose margins are about 5%, 10% and 14%."""
    data = read({"source": "simulated", "seasons": "2020..2021", "divisions": 1, "margin": 0.1})
    table = data.matches.select("season", "date", "home", "away", "home_goals", "away_goals")
    for name in ("sharp", "soft", "loose"):
        books = books_of(data, bookmaker=name, timing="early", market="1x2")
        table = table.hstack(
            books[:, -3:].rename(dict(zip(books.columns[-3:], prices(name), strict=True)))
        )
    books = books_of(data, bookmaker="sharp", timing="early", market="handicap")
    return table.hstack(
        books.select(handicap_line="line", handicap_home_odds="home", handicap_away_odds="away")
    )


def saved(table, folder):
    table.write_csv(folder / "m.csv")
    return read({"source": "file", "path": folder / "m.csv"})


def test_a_bookmaker_that_only_stops_quoting_is_no_fault(table, tmp_path):
    table = table.with_columns(pl.when(~LATER).then(pl.col(prices("loose"))).name.keep())
    assert saved(table, tmp_path).quotes.height > 9 * table.height


@pytest.mark.parametrize(
    ("shift", "symptom"),
    [(1, "no draw's|wrong side"), (2, "no draw's"), (3, "another bookmaker's margin")],
)
def test_a_padded_season_whose_prices_moved_left(table, tmp_path, shift, symptom):
    names = [*prices("sharp"), *prices("soft"), *prices("loose")]
    moved = zip(names, [*names[shift:], *[None] * shift], strict=True)
    table = table.with_columns(
        pl.when(LATER).then(new).otherwise(old).alias(old) for old, new in moved
    )
    with pytest.raises(InputError, match=rf"from line 308, .*({symptom})"):
        saved(table, tmp_path)


@pytest.mark.parametrize(
    ("pair", "symptom"),
    [
        (("soft_home_odds", "soft_away_odds"), "soft 1x2 prices that keep favouring the wrong"),
        (("soft_draw_odds", "soft_away_odds"), "soft 1x2 prices whose second is no draw's"),
        (("home_goals", "away_goals"), "wrong side"),
    ],
)
def test_swapped_columns(table, tmp_path, pair, symptom):
    with pytest.raises(InputError, match=symptom):
        saved(table.rename(dict([pair, pair[::-1]])), tmp_path)


@pytest.mark.parametrize("line", [-pl.col("handicap_line"), pl.col("handicap_line").abs()])
def test_a_handicap_line_that_is_not_the_home_sides(table, tmp_path, line):
    with pytest.raises(InputError, match="the home side's"):
        saved(table.with_columns(line), tmp_path)


def test_fair_prices_of_any_shape_are_no_fault(table, tmp_path):
    chances = np.random.default_rng(0).dirichlet([3, 3, 3], table.height)
    odds = map(pl.Series, prices("soft"), (0.95 / chances.T).clip(1.01))
    invented = table.drop("^.*(odds|line)$").with_columns(odds)
    assert saved(invented, tmp_path).quotes.height == 3 * table.height
