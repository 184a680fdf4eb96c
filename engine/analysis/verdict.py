"""What the figures amount to, in one line of plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

from overround.analysis.risk import RUIN
from overround.errors import listing

LEVEL = 0.05
_BELIEVABLE_ROI = 0.1


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    """Holm's correction for trying several, which holds however they are related."""
    adjusted, floor = {}, 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[name] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[name]))
    return adjusted


def strategy_verdict(figures: Mapping[str, Any], tried: int) -> str:
    if not figures["staked"]:
        return "No bet was settled."
    if figures["final_bankroll"] <= RUIN * figures["bankroll"]:
        return f"Ruined: it lost over {1 - RUIN:.0%} of the bankroll."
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


def beat_the_market(models: Mapping[str, Any]) -> list[str]:
    gaps = {name: each["rps_gap_interval"] for name, each in models.items()}
    return [name for name, gap in gaps.items() if gap and gap[1] < 0]


def doubts(models: Mapping[str, Any], strategies: Mapping[str, Any]) -> Iterator[str]:
    """No reader catches every fault in a file, but a fault that pays shows in the results."""
    sure = [
        n for n, each in strategies.items() if (each["roi_interval"] or [0])[0] > _BELIEVABLE_ROI
    ]
    for names, feat in (
        (beat_the_market(models), "forecast better than the market"),
        (sure, f"returned clearly over {_BELIEVABLE_ROI:.0%}"),
    ):
        if names:
            yield (
                f"{listing(names, 3)} {feat}. That is more often a leak or a fault in the data "
                "than an edge: run `backtest audit`, and check that each price is in its column."
            )


def search_verdict(summary: Mapping[str, Any]) -> str:
    walk, best = summary["walk_forward"], summary["best"]
    if (p_value := best["p_value_adjusted"]) is None:
        return "Too few results to tell skill from luck."
    if summary["subject"] == "strategy":
        won, followed = best["profit"] > 0, walk["profit"] if walk["bets"] else None
        failure, outcome = "Even the winner made no profit.", "Walk-forward made {}money."
    else:
        won, followed = (best["gain"] or 0.0) > 0, walk["gain"]
        failure, outcome = (
            "The winner is no better than the model as written.",
            "Walk-forward did {}better.",
        )
    if not won:
        finding = failure
    elif p_value <= LEVEL:
        finding = f"The winner does better than luck explains ({_p(p_value)})."
    elif summary["p_value"] <= LEVEL:
        finding = (
            f"The winner could be luck, but another variant passes ({_p(summary['p_value'])})."
        )
    else:
        finding = (
            f"The winner could be luck, as the best of {summary['variants']:,} ({_p(p_value)})."
        )
    if followed is None:
        return finding
    return f"{finding} {outcome.format('' if followed > 0 else 'no ')}"


def _p(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"
