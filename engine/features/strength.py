"""Team strength as performances, past prices and a match's early prices show it.

Each feature here is a few Kalman filters, and each adds to the one before. A lead is in units of
about a goal. Every constant was fitted on seasons up to 2018/19, as docs/models.md describes.
"""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import NamedTuple, TypeVar

import numpy as np

from overround.arrays import Floats
from overround.features import dynamics
from overround.features.contract import Columns, Feature
from overround.features.kalman import Rated, rate
from overround.features.stakes import stakes
from overround.markets.margin import remove_margin
from overround.scenario.spans import DAY
from overround.timeline.board import Books, book_key
from overround.timeline.world import World

Built = TypeVar("Built")

USUAL_TOTAL = 2.6
_USUAL_DRAWS, _USUAL_WIDTH = 0.27, 0.49
_STAKES_LEAD = 0.35  # what all to play for is worth against nothing


class _Evidence(NamedTuple):
    """What a statistic says about a match."""

    root_per_lead: float  # the gap between the sides' square roots that a lead of 1 brings
    weight: float  # in the performance
    per_lead: float  # the plain gap that a lead of 1 brings
    nudge: float  # how far the market moves a team for each one more than that


EVIDENCE = {
    "goals": _Evidence(0.42, 1.0, 1.16, 0.013),
    "shots": _Evidence(0.8, 0.29, 5.7, 0.0014),
    "shots_on_target": _Evidence(0.6, 0.16, 2.85, 0.0016),
    "corners": _Evidence(0.5, 0.19, 2.4, 0.0015),
    "xg": _Evidence(0.35, 0.3, 1.0, 0.004),
}
_USUAL_WEIGHT = 1.64  # of all but xG


class Performance(Feature):
    """Ratings from goals, shots, corners, red cards and xG, and what is at stake. No prices."""

    def build(self, world: World) -> Columns:
        shown, rated = _performance(world)
        lead, total, draws = rated.expected, _goal_totals(world), 1.0 * (_gap(world, "goals") == 0)
        return _columns(
            "",
            lead=lead,
            lead_squared=lead**2,
            lead_cubed=lead**3,
            form=_home_less_away(rated.form),
            home_advantage=rated.base - dynamics.PERFORMANCE.base,
            stature=rate(world, shown, dynamics.STATURE).expected - lead,
            venue=rate(world, shown - lead, dynamics.VENUE, total=True).expected,
            draws=rate(world, draws - _USUAL_DRAWS, dynamics.DRAWS, total=True).expected,
            total=total - USUAL_TOTAL,
            **_motives(world),
        )


class PastPrices(Feature):
    """Ratings from earlier matches' closing prices, else their early ones. Never its own."""

    def build(self, world: World) -> Columns:
        market, (shown, performance) = _market(world), _performance(world)
        rated, lead, goals = market.rated, market.lead, _goal_totals(world)
        columns = _columns(
            "priced_",
            lead=lead,
            lead_squared=lead**2,
            lead_cubed=lead**3,
            form=_home_less_away(rated.form),
            stature=rate(world, market.signal, dynamics.PRICED_STATURE).expected - rated.expected,
            # Over the summer, prices drift back to what last season's performances deserved.
            reset=_home_less_away((performance.rating - rated.rating) / (1 + rated.played)),
            surprise=rate(world, shown - market.closed, dynamics.SURPRISE).expected,
            luck=rate(world, _excess(world, "goals", market.closed), dynamics.LUCK).expected,
            width=market.width - _USUAL_WIDTH,
            lead_by_width=lead * (market.width - _USUAL_WIDTH),
            total=np.nan_to_num(market.total - goals),
        )
        columns.values[~rated.informed] = np.nan
        return columns


class EarlyPrices(Feature):
    """A match's own early prices, how far they are from the ratings, and how such prices moved."""

    def build(self, world: World) -> Columns:
        board, market = world.board, _market(world)
        early, closing = (_at(world, board.fair("1x2", when)) for when in ("early", "closing"))
        lead, informed = lead_of(early), market.rated.informed
        gap = informed * _tempered(market.lead + _STAKES_LEAD * _motives(world)["stakes"] - lead)
        moved = _log_odds(closing) - _log_odds(early)
        average = remove_margin(_at(world, board.prices("average", "1x2", "early")))
        crowd = np.nan_to_num(_tempered(_log_odds(average) - _log_odds(early)))
        total = _implied_total(_at(world, board.fair("totals", "early"), 2.5))
        rated_total = np.where(np.isnan(market.total), _goal_totals(world), market.total)
        # Prices are softer far from kick-off, and where Pinnacle guards them with a wide margin.
        wait = np.minimum((world.clock.kickoff - world.clock.early_at) / DAY, 4.0)
        book = (1 / _at(world, board.prices("pinnacle", "1x2", "early"))).sum(axis=1)
        columns = _columns(
            "early_",
            lead=_log_odds(early)[0],
            draw=_log_odds(early)[1],
            gap=gap,
            gap_when_fresh=gap / (1 + market.rated.played.mean(axis=1)),
            gap_when_late=gap * _motives(world)["urgency"],
            gap_in_top_tier=gap * (world.ids.tier == 0),
            gap_by_size=gap * 4 * abs(gap),
            gap_by_wait=gap * (wait - 1) / 2,
            gap_by_margin=gap * 30 * np.nan_to_num(np.clip(book - 1.03, -0.02, 0.03)),
            width_gap=informed * (market.width - 0.01 * lead**2 - _width(early)),
            crowd_lead=crowd[0],
            crowd_draw=crowd[1],
            moves=rate(world, _tempered(moved[0]), dynamics.MOVES).expected,
            draw_moves=rate(world, _tempered(moved[1]), dynamics.MOVES, total=True).expected,
            total=np.nan_to_num(total - rated_total),
        )
        columns.values[np.isnan(lead)] = np.nan
        return columns


def _once(build: Callable[[World], Built]) -> Callable[[World], Built]:
    @wraps(build)
    def shared(world: World) -> Built:
        if build not in world.built:
            world.built[build] = build(world)
        built: Built = world.built[build]
        return built

    return shared


@_once
def _performance(world: World) -> tuple[Floats, Rated]:
    """The lead that each match's statistics showed, and ratings on it."""
    total, weight = np.zeros((2, len(world)))
    for name, evidence in EVIDENCE.items():
        home, away = np.sqrt(np.abs(world.statistic(name, required=False)) + 0.5)
        total += np.nan_to_num(evidence.weight * (home - away) / evidence.root_per_lead)
        weight += evidence.weight * ~np.isnan(home - away)
    weight[weight == 0] = np.nan
    shown = total / weight + 0.23 * np.nan_to_num(_gap(world, "reds"))
    return shown, rate(world, shown, dynamics.PERFORMANCE, noise=(_USUAL_WEIGHT / weight) ** 1.33)


@_once
def _goal_totals(world: World) -> Floats:
    goals = world.home_goals + world.away_goals - USUAL_TOTAL
    return USUAL_TOTAL + rate(world, goals, dynamics.GOAL_TOTALS, total=True).expected


@_once
def _motives(world: World) -> Mapping[str, Floats]:
    own, urgency = stakes(world).transpose(2, 0, 1)
    return {
        "stakes": _home_less_away(own),
        "both_stakes": own.sum(axis=1),
        "shared_stakes": np.sqrt(own.prod(axis=1)),
        "urgency": urgency.mean(axis=1),
    }


class _Market(NamedTuple):
    closed: Floats  # each match's own last prices as a lead: for filters alone, like `signal`
    signal: Floats
    rated: Rated
    lead: Floats  # these three are what the ratings expect
    width: Floats
    total: Floats


@_once
def _market(world: World) -> _Market:
    board, motives = world.board, _motives(world)
    last = _at(world, board.latest("1x2"))
    closed, early = lead_of(last), lead_of(_at(world, board.fair("1x2", "early")))
    # Line-ups and motives move one match's price, and say little of the next.
    signal = closed + 0.14 * np.nan_to_num(early - closed) - _STAKES_LEAD * motives["stakes"]
    nudge = 0.007 * (np.sign(_gap(world, "goals")) - last[:, 0] + last[:, 2])
    for name, evidence in EVIDENCE.items():
        nudge += evidence.nudge * np.nan_to_num(_excess(world, name, closed))
    rated = rate(world, signal, dynamics.PRICES, noise=1 + 3 * motives["urgency"], nudge=nudge)
    venue = rate(world, signal - rated.expected, dynamics.PRICED_VENUE, total=True)
    lead = rated.expected + venue.expected

    # An uneven match has more goals and fewer draws, whatever its teams' styles.
    goals = world.home_goals + world.away_goals
    width = _width(last) + 0.01 * closed**2
    widths = rate(world, width, dynamics.WIDTHS, total=True, nudge=0.0008 * (USUAL_TOTAL - goals))
    total = _implied_total(_at(world, board.latest("totals"), 2.5))
    even = total - 0.2 * closed**2
    totals = rate(world, even, dynamics.PRICED_TOTALS, total=True, nudge=0.01 * (goals - total))
    expected_total = np.where(totals.informed, totals.expected + 0.2 * lead**2, np.nan)
    return _Market(closed, signal, rated, lead, widths.expected, expected_total)


def lead_of(chances: Floats) -> Floats:
    """Where home, draw and away probabilities centre a bell curve of the home side's lead."""
    return 0.45 * (_quantile(chances[:, 0]) - _quantile(chances[:, 2]))


def _width(chances: Floats) -> Floats:
    """How much of that curve a draw spans."""
    return -0.45 * (_quantile(chances[:, 0]) + _quantile(chances[:, 2]))


def _implied_total(over_under: Floats) -> Floats:
    return 2.67 + 1.07 * _quantile(over_under[:, 0])


def _quantile(chance: Floats) -> Floats:
    """Tukey's lambda curve: nearly the normal's shape, but finite at 0 and 1."""
    return (chance**0.135 - np.maximum(1 - chance, 0) ** 0.135) / 0.135


def _log_odds(chances: Floats) -> Floats:
    """A row of home against away, and a row of the draw against both."""
    home, draw, away = np.log(np.maximum(chances.T, 1e-4))
    return np.stack([home - away, draw - (home + away) / 2])


def _tempered(gap: Floats) -> Floats:
    """A very wide gap is news that the ratings lack, or a wrong price."""
    return 0.25 * np.tanh(gap / 0.25)


def _at(world: World, books: Books, line: float = 0.0) -> Floats:
    return books.at(book_key(np.arange(len(world)), line))


def _gap(world: World, name: str) -> Floats:
    home, away = world.statistic(name, required=False)
    return home - away


def _excess(world: World, name: str, lead: Floats) -> Floats:
    return _gap(world, name) - EVIDENCE[name].per_lead * lead


def _home_less_away(sides: Floats) -> Floats:
    return sides[:, 0] - sides[:, 1]


def _columns(prefix: str, /, **values: Floats) -> Columns:
    return Columns(tuple(prefix + name for name in values), np.stack(list(values.values()), 1))


KINDS = {"performance": Performance, "past-prices": PastPrices, "early-prices": EarlyPrices}
