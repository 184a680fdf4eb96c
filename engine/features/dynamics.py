"""How fast each kind of rating moves. All were chosen on seasons up to 2018/19."""

import datetime as dt
from math import inf
from typing import NamedTuple

FITTED_UNTIL = dt.date(2019, 7, 1)


class Dynamics(NamedTuple):
    """Spreads are standard deviations, as multiples of the noise's. The rest is in signal units."""

    drift: float = 0.0  # spread of a level's change in 100 days
    summer: float = 0.0  # spread of its change between seasons
    pause: float = 0.0  # and over a long break within a season
    kept: float = 1.0  # share of a level that lasts from one season to the next
    form: float = 0.0  # spread of form
    form_days: float = 100.0  # the time in which form fades to 1/e
    founder: float = 0.0  # spread of a new league's teams
    outsider: float = 0.0  # spread of arrivals from outside the data
    mover: float = 0.0  # spread of arrivals from another tier
    carried: float = 0.5  # share of its old rating that such a team brings
    arrival: float = 0.0  # spread of what a sort of arrival is worth, from league to league
    base_spread: float = 0.0
    base_drift: float = 0.0  # in 100 days
    base: float = 0.0
    outside: float = 0.0  # what each sort of arrival is worth, before the league has seen any
    below: float = 0.0
    above: float = 0.0
    outlier: float = inf  # a surprise of this size, in the signal's units, doubles its noise


# On leads.
PERFORMANCE = Dynamics(
    drift=0.014, summer=0.156, pause=0.04, form=0.24, form_days=260.0,
    founder=0.45, outsider=0.28, mover=0.24, carried=0.9,
    outside=-0.28, below=-0.43, above=0.37, arrival=0.04,
    base=0.3, base_spread=0.1, base_drift=0.014, outlier=8.0,
)  # fmt: skip
STATURE = PERFORMANCE._replace(
    drift=0.004, summer=0.05, form=0.07, founder=0.3, outsider=0.09, mover=0.07
)
PRICES = Dynamics(
    drift=0.95, summer=1.64, pause=0.54, kept=0.9, form=1.3, form_days=57.0,
    founder=6.0, outsider=2.8, mover=2.7, carried=0.67,
    outside=-0.21, below=-0.54, above=0.47, arrival=1.0,
    base=0.35, base_spread=2.0, base_drift=0.21, outlier=0.55,
)  # fmt: skip
PRICED_STATURE = PRICES._replace(drift=0.1, summer=0.2, form=0.1, kept=0.97)

# On what a rating, or a price, failed to foresee.
VENUE = Dynamics(drift=0.005, founder=0.05, outsider=0.05, mover=0.05)
PRICED_VENUE = Dynamics(drift=0.03, founder=0.2, outsider=0.2, mover=0.2)
SURPRISE = Dynamics(form=0.15, form_days=15.0)
LUCK = Dynamics(form=0.15, form_days=150.0)
MOVES = Dynamics(
    form=0.25, form_days=90.0, founder=0.05, outsider=0.05, mover=0.05,
    base_spread=0.3, base_drift=0.05,
)  # fmt: skip

# On totals.
GOAL_TOTALS = Dynamics(
    summer=0.03, kept=0.8, form=0.08, form_days=200.0, founder=0.1, outsider=0.1, mover=0.1,
    base_spread=0.2, base_drift=0.02,
)  # fmt: skip
DRAWS = Dynamics(
    form=0.03, form_days=300.0, founder=0.02, outsider=0.02, mover=0.02,
    base_spread=0.05, base_drift=0.003,
)  # fmt: skip
WIDTHS = Dynamics(
    drift=0.33, summer=0.05, pause=0.3, kept=0.62, form=0.54, form_days=32.0,
    founder=2.0, outsider=0.52, mover=0.33, carried=0.4, arrival=0.36,
    base=0.49, base_spread=20.0, base_drift=0.36, outlier=0.14,
)  # fmt: skip
PRICED_TOTALS = Dynamics(
    drift=1.1, summer=0.03, pause=0.3, kept=0.64, form=1.0, form_days=20.0,
    founder=2.0, outsider=1.1, mover=0.74, carried=0.4, arrival=0.2,
    base=2.6, base_spread=20.0, base_drift=0.12, outlier=0.37,
)  # fmt: skip

# On any statistic, in any units: so nothing is assumed of its mean or of arrivals.
ANY_LEAD = PERFORMANCE._replace(
    outside=0.0, below=0.0, above=0.0, arrival=0.3, base=0.0, base_spread=1.0, outlier=inf
)
ANY_TOTAL = GOAL_TOTALS._replace(base_spread=100.0, arrival=0.05)
