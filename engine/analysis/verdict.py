"""What the figures amount to: a conclusion in a word, and a verdict in a line.

Profit and closing-line value (CLV) are two tests of one question. Where both can speak, each gets
half of the 5% of false alarms, and each is corrected for the number of strategies tried.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from overround.analysis import Figures
from overround.analysis.risk import RUIN

LEVEL = 0.05
_COVERED = 0.8  # the share of the stakes that needs a close, for CLV to speak for them all
_SEEN = 0.5  # of the stakes, placed with the close already known
_DOUBTFUL = "Doubtful. "


def holm(p_values: Mapping[Any, float]) -> dict[Any, float]:
    """Holm's correction for trying several, which holds however they are related."""
    adjusted, floor = {}, 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[name] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[name]))
    return adjusted


def judge(found: Mapping[str, Figures], doubts: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Each strategy's figures, with a verdict that allows for there being several."""
    tried = {name: each for name, each in found.items() if each["staked"]}
    by_profit = holm({name: each["p_value"] for name, each in tried.items()})
    by_clv = holm(
        {name: each["clv_p_value"] if _has_clv(each) else 1.0 for name, each in tried.items()}
    )
    judged = {}
    for name, each in found.items():
        figures = {
            **each,
            "p_value_adjusted": by_profit.get(name),
            "clv_p_value_adjusted": by_clv[name] if _has_clv(each) else None,
        }
        conclusion, verdict = _weigh(figures, len(tried))
        own = list(doubts[name])
        if conclusion == "edge" and each["clv_interval"] and each["clv"] <= 0:
            own.append(
                f"Its CLV is {each['clv']:+.1%}, so the closing prices say that these bets lose. "
                "A profit against them is more often luck or a leak than skill: run `backtest "
                "audit`, and test it on other seasons."
            )
        if conclusion == "edge" and own:
            conclusion, verdict = "doubtful", _DOUBTFUL + verdict
        judged[name] = figures | {"doubts": own, "conclusion": conclusion, "verdict": verdict}
    return judged


def _has_clv(figures: Figures) -> bool:
    return figures["clv_interval"] is not None and figures["clv_coverage"] >= _COVERED


def _weigh(figures: Figures, tried: int) -> tuple[str, str]:
    """The conclusion before any doubt, and its sentence."""
    if not figures["staked"]:
        return "unclear", "No bet was settled."
    if _has_clv(figures):
        conclusion, verdict = _weigh_with_clv(figures, tried)
    else:
        conclusion, verdict = _weigh_profit(figures, tried, LEVEL)
    if figures["final_bankroll"] <= RUIN * figures["bankroll"]:
        ruined = f"Ruined: it lost over {1 - RUIN:.0%} of the bankroll."
        return "no-edge" if conclusion == "no-edge" else "unclear", ruined
    return conclusion, verdict


def _weigh_with_clv(figures: Figures, tried: int) -> tuple[str, str]:
    (low, high), (roi_low, roi_high) = figures["clv_interval"], figures["roi_interval"]
    clv, p_value = f"{figures['clv']:+.1%}", figures["clv_p_value_adjusted"]
    # A rule that saw the close can pick its errors, so beating it then proves nothing.
    seen = figures["clv_seen"] > _SEEN
    conclusion, verdict = _weigh_profit(figures, tried, LEVEL if seen else LEVEL / 2)
    if conclusion == "edge":
        if figures["clv"] <= 0 or roi_low > high:
            return conclusion, f"{verdict} Profit and CLV disagree: the close expects {clv}."
        if not seen and p_value <= LEVEL / 2:
            verdict = f"It beats the close by {clv} ({p_words(p_value)}), and its profit agrees"
            return conclusion, f"{verdict} ({p_words(figures['p_value_adjusted'])})."
        return conclusion, verdict
    if high < 0:
        luck = " Profit and CLV disagree, and the profit is the likelier to be luck."
        verdict = f"No edge: it loses to the close, with a CLV of {clv}."
        return "no-edge", verdict + (luck if figures["profit"] > 0 else "")
    if low <= 0:
        return conclusion, verdict
    if seen:
        return conclusion, f"{verdict} It saw the close when it bet, so its CLV proves nothing."
    if p_value > LEVEL / 2:
        return "unclear", f"Could be luck: its CLV of {clv} {_alone(tried, p_value)}"
    beats = f"It beats the close by {clv} ({p_words(p_value)})"
    if roi_high < low or roi_high < 0:
        return "unclear", f"{beats}, but profit and CLV disagree by more than luck explains."
    if figures["profit"] <= 0:
        return "edge", f"{beats}. Profit and CLV disagree, but the loss could be bad luck."
    return "edge", f"{beats}, which shows an edge sooner than profit can."


def _weigh_profit(figures: Figures, tried: int, level: float) -> tuple[str, str]:
    if figures["risk"] is None:
        return "unclear", "Too few weeks of bets to tell skill from luck."
    if figures["profit"] <= 0:
        if figures["roi_interval"][1] < 0:
            return "no-edge", "Loses money, by more than bad luck explains."
        return "unclear", "No profit and no sign of an edge, though the loss could be bad luck."
    adjusted, needed = figures["p_value_adjusted"], figures["bets_to_confirm"]
    p = p_words(adjusted)
    if adjusted <= level:
        return "edge", f"More profit than luck explains ({p})."
    if adjusted <= LEVEL:
        return "unclear", f"Could be luck: its profit is borderline ({p}), and CLV adds nothing."
    if figures["p_value"] <= level:
        return "unclear", f"Could be luck: it {_alone(tried, adjusted)}"
    if needed <= figures["distinct_bets"]:
        return "unclear", f"Could be luck ({p})."
    bets = f"about {float(f'{needed:.2g}'):,.0f}" if needed < 10**6 else "over a million"
    return "unclear", f"Could be luck ({p}): an edge of this size takes {bets} bets to confirm."


def _alone(tried: int, p_value: float) -> str:
    return f"would pass alone, but not as one of {tried} tried ({p_words(p_value)})."


def judge_search(summary: Figures, doubts: Sequence[str]) -> dict[str, Any]:
    """A sweep's conclusion is that of its walk-forward, the one result that could have been had."""
    if summary["subject"] != "strategy":
        return {"conclusion": "unclear", "doubts": list(doubts), "verdict": _on_models(summary)}
    best, walk = summary["best"], judge({"": summary["walk_forward"]}, {"": doubts})[""]
    conclusion = walk["conclusion"]
    verdict = _on_winner(summary, best["profit"] > 0, "The winner made no profit.")
    passes = (summary["p_value"] or 1.0) <= LEVEL
    if conclusion == "no-edge" and passes:
        conclusion = "unclear"
    if walk["bets"]:
        share = walk["profit"] / walk["bankroll"]
        did = "lost" if share < 0 else "made"
        verdict += f" Walk-forward {did} {abs(share):,.1%} of the bankroll."
        verdict += f" {walk['verdict'].removeprefix(_DOUBTFUL)}"
    if conclusion == "doubtful" or (passes and doubts):
        verdict = _DOUBTFUL + verdict
    return {"conclusion": conclusion, "doubts": walk["doubts"], "verdict": verdict}


def _on_models(summary: Figures) -> str:
    failure = "The winner is no better than the model as written."
    finding = _on_winner(summary, (summary["best"]["gain"] or 0.0) > 0, failure)
    if (gain := summary["walk_forward"]["gain"]) is None:
        return finding
    how = "better" if gain > 0 else "worse" if gain < 0 else "no better"
    return f"{finding} Walk-forward did {how} than the model as written."


def _on_winner(summary: Figures, won: bool, failure: str) -> str:
    if (p_value := summary["best"]["p_value_adjusted"]) is None:
        return "Too few results to tell skill from luck."
    if not won:
        return failure
    if p_value <= LEVEL:
        return f"The winner does better than luck explains ({p_words(p_value)})."
    if summary["p_value"] <= LEVEL:
        return (
            f"The winner could be luck, but another variant passes ({p_words(summary['p_value'])})."
        )
    return f"The winner could be luck, as the best of {summary['variants']:,} ({p_words(p_value)})."


def p_words(p_value: float) -> str:
    """A p-value as it is written in a sentence."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"
