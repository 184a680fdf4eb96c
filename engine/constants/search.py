"""Fits constants by least squares, one dated set after another."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from overround.arrays import Floats
from overround.constants.sets import Constants, DatedSets

_PRIOR_SPREAD = 1.5  # in steps: it holds a constant at its default where the data says nothing
_PROBE, _LONGEST_MOVE = 0.01, 1.5  # in steps
_MOST_ROUNDS, _MOST_HALVINGS = 10, 4
_LEAST_GAIN = 3e-4  # of the squared error, for another round to be worth its time
_DIGITS = 4

Errors = Callable[[Constants], Floats]


class Constant(NamedTuple):
    """A number to fit. A step multiplies a positive one, or a share's odds, by e."""

    default: float
    meaning: str
    kind: Literal["positive", "share", "signed"] = "positive"
    step: float = 1.0  # of a signed one

    def value_at(self, steps: float) -> float:
        """Its value so many steps from the default."""
        if self.kind == "signed":
            return self.default + self.step * steps
        grown = self.default * float(np.exp(steps))
        return grown / (grown + 1 - self.default) if self.kind == "share" else grown

    def steps_to(self, value: float) -> float:
        if self.kind == "signed":
            return (value - self.default) / self.step
        rest = (1 - self.default) / max(1 - value, 1e-9) if self.kind == "share" else 1.0
        return float(np.log(rest * value / self.default))


class Fit:
    """One set of constants while it is being fitted."""

    def __init__(self, listed: Mapping[str, Constant], start: Mapping[str, float]) -> None:
        self.listed, self.values = listed, dict(start)

    def constants(self, rows: int) -> Constants:
        return Constants({}, np.zeros(rows, np.int64)).having(self.values)

    def keep(self, values: Mapping[str, float]) -> None:
        """Take values that were worked out directly. NaN is one that the data could not give."""
        for name, value in values.items():
            if np.isfinite(value):
                self.values[name] = float(f"{value:.{_DIGITS}g}")

    def search(self, errors: Errors, rows: int, *groups: str) -> None:
        """Make the squared `errors` small, by the constants named or under the prefixes given.

        An error of NaN is a match that shows nothing.
        """
        names = [name for name in self.listed if name.startswith(groups)]
        constants = self.constants(rows)

        def values(steps: Floats) -> dict[str, float]:
            return {n: self.listed[n].value_at(s) for n, s in zip(names, steps, strict=True)}

        start = np.array([self.listed[name].steps_to(self.values[name]) for name in names])
        best = _descend(lambda steps: np.nan_to_num(errors(constants.having(values(steps)))), start)
        self.keep(values(best))


def fit_sets(
    listed: Mapping[str, Constant],
    dates: Sequence[dt.date],
    fit_before: Callable[[dt.date, Fit], None],
) -> DatedSets:
    """The first set starts from the defaults, and each later one from the set before it."""
    sets = [{name: float(constant.default) for name, constant in listed.items()}]
    for date in dates:
        fit = Fit(listed, sets[-1])
        fit_before(date, fit)
        sets.append(fit.values)
    return DatedSets(tuple(dates), {n: np.array([each[n] for each in sets]) for n in listed})


def unexplained(target: Floats, *terms: Floats) -> Floats:
    """What a regression on the terms leaves: the errors of constants that only shape a term."""
    design = np.stack(terms)
    known = ~np.isnan(target + design.sum(axis=0))
    seen = design[:, known]
    weights = np.linalg.lstsq(seen @ seen.T, seen @ target[known])[0]
    left: Floats = target - weights @ design
    return left


def _descend(errors: Callable[[Floats], Floats], steps: Floats) -> Floats:
    """Gauss and Newton's method.

    Each slope costs a pass over the matches. scipy's `least_squares` works them all out once more
    after its last move, which would be a third of a fit that starts from the set before.
    """
    now = errors(steps)
    if not now.any():
        return steps
    unit = np.eye(len(steps))
    for _ in range(_MOST_ROUNDS):
        ridge = (now @ now) / np.count_nonzero(now) / _PRIOR_SPREAD**2
        loss = now @ now + ridge * (steps @ steps)
        slopes = np.stack([(errors(steps + _PROBE * each) - now) / _PROBE for each in unit])
        curvature, gradient, damping = slopes @ slopes.T, slopes @ now + ridge * steps, ridge
        longest, before = _LONGEST_MOVE, loss
        for _ in range(_MOST_HALVINGS):
            while (
                abs(move := np.linalg.solve(curvature + damping * unit, gradient)).max() > longest
            ):
                damping *= 2
            moved = steps - move
            tried = errors(moved)
            if (reached := tried @ tried + ridge * (moved @ moved)) < loss:
                steps, now, loss = moved, tried, reached
                break
            longest = abs(move).max() / 2
        if before - loss < _LEAST_GAIN * loss:
            break
    return steps
