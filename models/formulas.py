"""The linear formulas that turn ratings into prices. Their weights are fitted constants."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from overround.arrays import Flags, Floats, Ints
from overround.features.contract import Columns, Feature
from overround.features.early_prices import EarlyPrices
from overround.features.past_prices import PastPrices
from overround.features.performance import Performance
from overround.models.regressions import Terms

CONSTANT = "constant"


class Formula(NamedTuple):
    """The columns behind the log odds of home against away, those of the draw, and the mean total.

    Swapping the sides on neutral ground negates each term of `lead` and changes none of the others,
    so the forecast is mirrored.
    """

    name: str
    feature: Feature
    lead: tuple[str, ...]  # the formula applies where the first is known
    draw: tuple[str, ...]
    total: tuple[str, ...]

    def applies(self, columns: Columns) -> Flags:
        return ~np.isnan(columns.values[:, columns.names.index(self.lead[0])])

    def terms(self, columns: Columns, rows: Ints | None = None) -> Terms:
        values = columns.values if rows is None else columns.values.take(rows, axis=0)

        def part(names: tuple[str, ...]) -> Floats:
            found = np.ones((len(names), len(values)))
            for row, name in zip(found, names, strict=True):
                if name != CONSTANT:
                    row[:] = values[:, columns.names.index(name)]
            found[np.isnan(found)] = 0.0
            return found

        return Terms(part(self.lead), part(self.draw), part(self.total))

    def weight_names(self, *parts: str) -> list[str]:
        return [f"{self.name}.{part}.{term}" for part in parts for term in getattr(self, part)]

    def weights(self, constants: Mapping[str, float]) -> tuple[Floats, Floats]:
        """Those of the lead and the draw together, and those of the total."""
        results = [constants[name] for name in self.weight_names("lead", "draw")]
        return np.array(results), np.array([constants[name] for name in self.weight_names("total")])


# fmt: off
PERFORMANCE = Formula(
    "performance-ratings", Performance(),
    lead=("lead", "at_home", "lead_cubed", "form", "home_advantage", "stature", "venue", "stakes"),
    draw=(CONSTANT, "lead_squared", "total", "urgency"),
    total=(CONSTANT, "lead_squared", "total", "urgency"),
)
PAST_PRICES = Formula(
    "market-ratings", PastPrices(),
    lead=(
        "priced_lead", "at_home", "priced_lead_cubed", "priced_form", "priced_reset",
        "priced_surprise", "priced_luck", "priced_lead_by_width", "stakes",
    ),
    draw=(CONSTANT, "priced_lead_squared", "priced_width", "urgency"),
    total=(CONSTANT, "priced_lead_squared", "priced_width", "total", "priced_total", "urgency"),
)
EARLY_PRICES = Formula(
    "closing-line", EarlyPrices(),
    lead=(
        "early_lead", "at_home", "early_gap", "early_gap_when_fresh", "early_gap_when_late",
        "early_gap_in_top_tier", "early_gap_by_wait", "early_gap_by_margin", "early_crowd_lead",
        "early_moves", "priced_form", "priced_surprise", "priced_luck", "stakes",
    ),
    draw=(CONSTANT, "early_draw"),
    total=(CONSTANT, "total", "priced_total", "early_total"),
)
# fmt: on
