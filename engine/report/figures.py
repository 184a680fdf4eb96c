"""How figures are written."""

from collections.abc import Sequence
from typing import NamedTuple

NONE = "–"
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


class Measure(NamedTuple):
    """A figure by which a sweep's variants are ranked or charted."""

    title: str
    spec: str
    sign: int  # 1 where more is better


MEASURES = {
    "profit": Measure("Profit", "+,.1f", 1),
    "roi": Measure("ROI", "+.1%", 1),
    "clv": Measure("CLV", "+.1%", 1),
    "max_drawdown": Measure("Drawdown", ".0%", -1),
    "rps": Measure("RPS", ".4f", -1),
    "log_loss": Measure("Log loss", ".4f", -1),
    "brier": Measure("Brier", ".4f", -1),
    "accuracy": Measure("Accuracy", ".1%", 1),
}


def printable(text: object) -> str:
    """Without the control codes that a terminal would act on."""
    return str(text).translate(_CONTROLS)


def number(value: float | None, spec: str) -> str:
    return NONE if value is None else format(value, spec)


def money(value: float | None) -> str:
    if value is not None and abs(value) >= 1e7:
        return f"{value:+.1e}"
    return number(value, "+,.1f" if abs(value or 0) < 1000 else "+,.0f")


def amount(value: float | None) -> str:
    """Money that has no sign, such as a stake."""
    return money(value).lstrip("+")


def percent(value: float | None) -> str:
    return number(value, "+.1%")


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, ".3f")


def interval(bounds: Sequence[float] | None, spec: str = "+.1%") -> str:
    return NONE if bounds is None else f"{bounds[0]:{spec}} to {bounds[1]:{spec}}"


def any_value(value: object) -> str:
    if value is None:
        return "missing"
    return f"{value:.4g}" if isinstance(value, float) and abs(value) < 1e4 else str(value)
