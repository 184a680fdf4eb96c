"""Every constant of the ratings for sports of two outcomes, with its meaning and its default.

The defaults are round numbers, the same in every sport. None depends on the size of a score.
"""

from overround.constants.search import Constant
from overround.features.terms import SORTS

_MEANINGS = {
    "spread": "its spread before any match",
    "drift": "the spread of its change in 100 days",
    "summer": "the spread of its change between seasons",
    "kept": "the share that lasts from one season to the next",
    "days": "the days in which it fades to 1/e",
    "nudge": "how far a surprising score moves it",
}
# A spread is a multiple of the noise. A score is mostly noise, and a price has little.
_SCORES, _PRICES = 0.1, 1.0
_SLOW = {"spread": 0.5, "drift": 0.1}
_OF_TOTALS = {
    "level": {"spread": 3.0, "drift": 1.0, "summer": 2.0, "kept": 0.7, "nudge": 0.5},
    "form": {"spread": 1.0, "days": 30.0, "nudge": 0.5},
    "base": {"spread": 3.0, "drift": 0.3},
    "venue": _SLOW,
    "quarterback": {"spread": 1.0, "drift": 0.3, "summer": 0.5, "kept": 0.9, "nudge": 0.5},
    "fact": {"spread": 1.0, "drift": 0.03},
}
_OF_LEADS = _OF_TOTALS | {
    "surface": {"spread": 1.0, "drift": 0.3, "nudge": 0.2},
    "court": _SLOW,
    "tournament": _SLOW | {"nudge": 0.2},
    "pair": {"spread": 0.3, "days": 300.0, "nudge": 0.0},
}
_ANY_SIZE = 1000.0  # nothing is known of a league's usual total until it has played


def _rating(
    name: str, about: str, size: float, sorts: dict[str, dict[str, float]]
) -> dict[str, Constant]:
    def constant(sort: str, key: str, default: float) -> Constant:
        meaning = f"Ratings on {about}, of {SORTS[sort]}: {_MEANINGS[key]}."
        if key == "nudge":
            return Constant(default, meaning, "signed", step=0.5)
        if key in ("kept", "days"):
            return Constant(default, meaning, "share" if key == "kept" else "positive")
        if sorts is _OF_TOTALS and (sort, key) == ("base", "spread"):
            return Constant(_ANY_SIZE, meaning)
        return Constant(round(size * default, 4), meaning)

    return {
        f"{name}.{sort}.{key}": constant(sort, key, default)
        for sort, defaults in sorts.items()
        for key, default in defaults.items()
        if key != "nudge" or size == _PRICES
    }


def _signed(default: float, meaning: str, step: float = 0.1) -> Constant:
    return Constant(default, meaning, "signed", step)


_LONG = "How much larger the log odds are over five sets, by"
CONSTANTS = {
    **_rating("performance", "scores", _SCORES, _OF_LEADS),
    "performance.win": _signed(0.0, "The weight of who won. The margin has the rest."),
    "performance.long": _signed(0.0, f"{_LONG} scores."),
    "performance.gain": _signed(1.0, "The weight of the ratings on scores, on their own.", 0.3),
    **_rating("prices", "prices", _PRICES, _OF_LEADS),
    "prices.outlier": Constant(1.0, "The surprise in log odds that doubles a price's noise."),
    "prices.win": _signed(0.0, "The weight in a nudge of who won, beside the margin.", 1.0),
    "prices.early": _signed(0.0, "How much larger a nudge is at the start of a season.", 1.0),
    "prices.long": _signed(0.0, f"{_LONG} prices."),
    "prices.gain": _signed(1.0, "The weight of the ratings on prices."),
    "prices.performance": _signed(0.0, "The weight of the ratings on scores, beside them."),
    **_rating("total", "total scores", _SCORES, _OF_TOTALS),
    **_rating("priced_total", "the lines of totals", _PRICES, _OF_TOTALS),
}
