"""Every constant of football's ratings, with its meaning and its default.

No default is fitted. Each is a round number that says only what order of size to expect, and is the
same for all constants of its sort.
"""

from overround.constants.search import Constant
from overround.features.dynamics import MEANINGS
from overround.features.performance import STATISTICS
from overround.features.supremacy import USUAL_TOTAL
from overround.models.formulas import CONSTANT, EARLY_PRICES, PAST_PRICES, PERFORMANCE, Formula

FORMULAS = (PERFORMANCE, PAST_PRICES, EARLY_PRICES)

# A spread is a multiple of the noise. A score is mostly noise, and a price has little.
_SCORES, _PRICES = 0.1, 1.0
_TEAMS = "founder outsider mover carried outside below above arrival base"


def _rating(
    name: str, about: str, spread: float, keys: str, base: float = 0.0
) -> dict[str, Constant]:
    def constant(key: str) -> Constant:
        meaning = f"Ratings on {about}: {MEANINGS[key]}."
        if key in ("base", "outside", "below", "above"):
            return Constant(base if key == "base" else 0.0, meaning, "signed")
        if key in ("kept", "carried"):
            return Constant(0.5, meaning, "share")
        special = {"form_days": 100.0, "outlier": 1.0, "base_drift": spread / 10}
        return Constant(special.get(key, spread), meaning)

    return {f"{name}.{key}": constant(key) for key in keys.split()}


def _small(meaning: str) -> Constant:
    return Constant(0.0, meaning, "signed", step=0.01)


def _formula(formula: Formula) -> dict[str, Constant]:
    """By default a formula takes its main ratings, or the early prices, at their word."""
    listed = {}
    trusted = (formula.lead[0], "early_draw", "total", "priced_total", "early_total")
    parts = {"lead": "log odds of home against away", "draw": "draw's log odds", "total": "total"}
    for part, about in parts.items():
        for key, term in zip(formula.weight_names(part), getattr(formula, part), strict=True):
            default = float(term in trusted and (part, term) != ("draw", "total"))
            default = USUAL_TOTAL if (part, term) == ("total", CONSTANT) else default
            listed[key] = Constant(default, f"The weight of `{term}` in the {about}.", "signed")
    if formula is not PERFORMANCE:
        meaning = "The share of results in the target. Closing probabilities are the rest."
        listed[f"{formula.name}.results_share"] = Constant(0.5, meaning, "share")
    return listed


# fmt: off
CONSTANTS = {
    **{f"scale.{name}": Constant(0.5, f"The gap in the roots of {name} for a lead of a goal.")
       for name in STATISTICS},
    **{f"weight.{name}": Constant(0.25, f"The weight of {name} in a performance. Goals have 1.")
       for name in STATISTICS[1:]},
    "evidence.red_card": Constant(0.0, "The lead that a red card cost its side.", "signed"),
    "evidence.noise_power": Constant(1.0, "The power by which noise falls as weights add up."),
    **_rating("performance", "performances", _SCORES,
              f"drift summer form form_days {_TEAMS} base_spread base_drift"),
    "stature.speed": Constant(0.5, "The speed of the slower copy of those ratings.", "share"),
    **_rating("venue", "a team's own home advantage", _SCORES, "drift teams"),
    **_rating("goals", "total goals", _SCORES,
              "summer kept form form_days teams base base_spread base_drift", USUAL_TOTAL),
    **{f"stakes.{line}": Constant(0.5, f"How much a {line} line in the table matters.", "share")
       for line in ("title", "europe", "promotion", "play_off", "relegation")},
    "stakes.last_matches": Constant(10.0, "The matches left when the table starts to matter."),
    **_rating("prices", "priced leads", _PRICES,
              f"drift summer pause kept form form_days {_TEAMS} base_drift base_spread outlier"),
    "prices.stakes": Constant(0.0, "The lead of all to play for against nothing.", "signed"),
    "prices.passing": Constant(0.0, "The share of a move that is about one match.", "signed"),
    "prices.late_noise": Constant(1.0, "The extra noise in the prices of a season's last match."),
    "nudge.result": _small("How far the market moves a team for a result beyond its price."),
    **{f"nudge.{name}": _small(f"And for each goal of lead that {name} showed beyond the price.")
       for name in STATISTICS},
    **_rating("priced_venue", "a team's priced home advantage", _SCORES, "drift teams"),
    **_rating("width", "the priced draw", _PRICES,
              "drift kept form form_days teams base_spread base_drift outlier"),
    "width.uneven": _small("The change in the draw's width with the square of the lead."),
    "width.nudge": _small("How far the market moves a team's width for each goal in its match."),
    **_rating("priced_total", "priced totals", _PRICES,
              "drift kept form form_days teams base base_spread base_drift outlier", USUAL_TOTAL),
    "priced_total.uneven": Constant(0.0, "The goals that a lead's square adds.", "signed"),
    "priced_total.nudge": _small("How far the market moves a team's total for a goal beyond it."),
    **_rating("surprise", "performances beyond their prices", _SCORES, "form_days"),
    **_rating("luck", "scores beyond their prices", _SCORES, "form_days"),
    "early.widest_gap": Constant(0.5, "The widest gap between two leads that is believed."),
    "early.margin": Constant(0.05, "Pinnacle's usual early margin."),
    **_rating("moves", "moves from early to closing prices", _SCORES,
              "form form_days teams base_spread base_drift"),
    **{name: constant for formula in FORMULAS for name, constant in _formula(formula).items()},
    "refit.spread": Constant(0.25, "How far a league's weights may be from the usual ones."),
    "refit.total_spread": Constant(0.25, "The same for the weights of the total."),
    "grid.easing": _small("How much wide margins are thinned in a score grid."),
    "grid.rho": Constant(0.0, "Dixon and Coles's correction to low scores.", "signed", step=0.1),
}
# fmt: on
