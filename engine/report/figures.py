"""How figures are written."""

from collections.abc import Sequence

NONE = "–"


def number(value: float | None, spec: str) -> str:
    return NONE if value is None else format(value, spec)


def money(value: float | None) -> str:
    if value is not None and abs(value) >= 1e7:
        return f"{value:+.1e}"
    return number(value, "+,.1f" if abs(value or 0) < 1000 else "+,.0f")


def percent(value: float | None) -> str:
    return number(value, "+.1%")


def interval(bounds: Sequence[float] | None, spec: str = "+.1%") -> str:
    return NONE if bounds is None else f"{bounds[0]:{spec}} to {bounds[1]:{spec}}"
