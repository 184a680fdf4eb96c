"""A user's own markets."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from overround.errors import InputError, unknown
from overround.markets.catalogue import (
    BUILT_IN,
    HALF_TIME,
    MARKETS,
    ON_GOALS,
    SELECTIONS,
    Market,
    Need,
    is_on_statistic,
)
from overround.markets.scores import classes_of
from overround.markets.settlement import outcome_table


def add_market(
    name: str, selections: Mapping[str, Need], statistics: Sequence[str] = ("goals",)
) -> None:
    """Add a market with no line, in which exactly one selection wins.

    Parameters
    ----------
    name
        As scenarios, feeds and logs write it. A header is like `NAME_yes_odds`.
    selections
        What each needs of the score, from `above`, `&` and `~`.
    statistics
        One statistic, or goals and then half_time_goals. Each has a home and an away count.

    Examples
    --------
    >>> from overround import above, add_market
    >>> to_nil = above(1, 0, by=0.5) & above(0, -1, by=-0.5)
    >>> add_market("win-to-nil", {"yes": to_nil, "no": ~to_nil})
    """
    statistics = (statistics,) if isinstance(statistics, str) else tuple(statistics)
    if (
        not re.fullmatch(r"[a-z][a-z0-9-]*", name)
        or name in (*BUILT_IN, "other")
        or is_on_statistic(name)
    ):
        raise InputError(f"a market needs a new name in lower case and hyphens, not {name!r}.")
    if len(statistics) != 1 and statistics != ON_GOALS:
        raise InputError(f"{name} must be on one statistic, or on goals and then {HALF_TIME}.")
    for selection, need in selections.items():
        if selection not in SELECTIONS:
            raise InputError(f"{name}: {unknown('selection', selection, SELECTIONS)}")
        if not isinstance(need, Need) or any(
            each.line or len(each.score) != 2 * len(statistics) for each in need.margins
        ):
            raise InputError(
                f"{name}: {selection} needs `above` with {2 * len(statistics)} weights and no line."
            )
    if len(selections) < 2:
        raise InputError(f"{name} needs two selections or more.")
    market = Market(
        0, {SELECTIONS.index(key): need for key, need in selections.items()}, statistics
    )
    scores = classes_of(market).scores
    outcomes = outcome_table(market, np.zeros(1), scores)[0]
    wrong = ((outcomes == 0).sum(axis=0) != 1) | (outcomes % 4 > 0).any(axis=0)
    if wrong.any():
        raise InputError(
            f"{name}: one selection must win and the others lose, but not so at the score "
            f"{scores[wrong][0].astype(int).tolist()}. Put each `by` between two whole numbers."
        )
    if len(scores) != len(selections):
        raise InputError(f"{name} has a selection that can never win.")
    MARKETS.add(name, market)


def own_markets() -> dict[str, Market]:
    return {n: each for n, each in MARKETS.items() if n not in BUILT_IN and not is_on_statistic(n)}
