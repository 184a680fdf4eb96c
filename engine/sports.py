"""What the engine needs to know of a sport. Everything else is the same for all of them."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Literal

from overround.markets.catalogue import MARKETS

SportName = Literal["football", "tennis", "american-football", "basketball", "points"]


@dataclass(frozen=True)
class Sport:
    """Two sides and a score. The columns `home_goals` and `away_goals` hold it in every sport."""

    name: str
    unit: str  # what the score counts
    highest: int  # the most that one side can score
    markets: tuple[str, ...]  # those that the score settles. The first is on who wins.
    can_tie: bool = True
    overtime_counts: bool = True
    has_home: bool = True
    knockout: bool = False  # who plays in the next round is itself a result
    has_series: bool = False  # two sides may meet on days in a row, or twice in a day
    lasts: dt.timedelta = dt.timedelta(hours=4)  # from the start until the result is surely known
    # How long before the start an early price with no time is taken to have stood. With None, it
    # is on the day that Football-Data.co.uk collects them.
    early_prices: dt.timedelta | None = dt.timedelta(days=6)
    competitor: str = "team"

    @property
    def market(self) -> str:
        """The market on who wins, which is bet and forecast by default."""
        return self.markets[0]

    @property
    def on_goals(self) -> bool:
        """Whether scores are low enough for a goal model's grid."""
        return self.unit == "goals"

    @property
    def has_draws(self) -> bool:
        """Whether a draw is one of the results that are forecast."""
        return self.market == "1x2"

    @property
    def choices(self) -> str:
        """Its markets, as a message lists them."""
        if self.on_goals:
            return "any but the moneyline, which with draws is called draw-no-bet"
        example = ", as in games-handicap or games-totals" if self.unit == "sets" else ""
        return f"{', '.join(self.markets)}, or one on another statistic{example}"

    def has_market(self, name: str) -> bool:
        """Any sport can have markets on its other statistics, such as `games-totals`."""
        if self.on_goals:
            return name != "moneyline"
        return name in self.markets or not MARKETS[name].on_goals

    def widest_line(self, name: str) -> float:
        if not MARKETS[name].on_goals:
            return 100.0
        return 20.0 if self.on_goals else 2.0 * self.highest


_A_DAY = dt.timedelta(days=1)
_ON_POINTS = ("moneyline", "handicap", "totals")

FOOTBALL = Sport(
    "football",
    "goals",
    99,
    ("1x2",),  # and every other market on goals
    overtime_counts=False,
    lasts=dt.timedelta(hours=3),
    early_prices=None,
)
# A handicap or a total could be on sets or on games, so its market must say which.
TENNIS = Sport(
    "tennis",
    "sets",
    3,
    ("moneyline",),
    can_tie=False,
    has_home=False,
    knockout=True,
    lasts=dt.timedelta(hours=7),
    early_prices=_A_DAY,
    competitor="player",
)
AMERICAN_FOOTBALL = Sport("american-football", "points", 99, _ON_POINTS)
BASKETBALL = Sport(
    "basketball", "points", 199, _ON_POINTS, can_tie=False, has_series=True, early_prices=_A_DAY
)
# Nothing is known of how long it lasts, so its results are taken to come late.
POINTS = replace(
    AMERICAN_FOOTBALL,
    name="points",
    highest=499,
    markets=(*_ON_POINTS, "1x2"),
    has_series=True,
    lasts=dt.timedelta(hours=10),
)

SPORTS = {each.name: each for each in (FOOTBALL, TENNIS, AMERICAN_FOOTBALL, BASKETBALL, POINTS)}
