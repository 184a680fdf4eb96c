"""What the figures amount to, in one line of plain words."""

from collections.abc import Mapping
from typing import Any

LEVEL = 0.05


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    """Holm's correction for trying several, which holds however they are related."""
    adjusted, floor = {}, 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[name] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[name]))
    return adjusted


def strategy_verdict(figures: Mapping[str, Any], tried: int) -> str:
    if not figures["staked"]:
        return "No bet was settled."
    if figures["risk"] is None:
        return "Too few weeks of bets to tell skill from luck."
    if figures["profit"] <= 0:
        if figures["roi_interval"][1] < 0:
            return "Loses money, by more than bad luck explains."
        return "No profit and no sign of an edge, though the loss could be bad luck."
    adjusted = figures["p_value_adjusted"]
    p = _p(adjusted)
    if adjusted <= LEVEL:
        if (figures["clv"] or 0.0) < 0:
            return f"More profit than luck explains ({p}), but the closing prices see no edge."
        return f"More profit than luck explains ({p})."
    if figures["p_value"] <= LEVEL:
        return f"Could be luck: it would pass alone, but not as one of {tried} tried ({p})."
    needed = figures["bets_to_confirm"]
    if needed <= figures["bets"]:
        return f"Could be luck ({p})."
    bets = f"about {float(f'{needed:.2g}'):,.0f}" if needed < 10**6 else "over a million"
    return f"Could be luck ({p}): an edge of this size takes {bets} bets to confirm."


def _p(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"
