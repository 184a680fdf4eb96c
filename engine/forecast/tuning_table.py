"""A model's `tune` key, and the account of what it chose."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from overround.errors import InputError, listing
from overround.scenario.keys import dotted, with_key
from overround.scenario.settings import Settings, validate
from overround.scenario.spans import DAY

MOST_CANDIDATES = 1000
_FIXED = ("kind", "target", "retrain", "tune", "tune_on")
_EXAMPLE = "tune = { C = [0.01, 0.1] } or tune = [{ C = 0.01 }, { C = 0.1 }]"


class Tuning(Settings):
    """The keys with which any model, your own included, chooses its settings at each refit.

    Parameters
    ----------
    tune
        The candidates, up to 1,000: a table of lists, for every combination, or a list of tables.
    tune_on
        The share of each window's matches, at its end, on which the candidates are scored.
    """

    tune: Any = None
    tune_on: float = Field(0.2, gt=0, lt=1)


class Candidates(NamedTuple):
    tables: list[dict[str, Any]]
    changes: list[dict[str, Any]]  # by dotted key
    share: float


def read_candidates(values: Mapping[str, Any], where: str, folder: Path) -> Candidates:
    table = dict(values)
    tune = table.pop("tune")
    share = {"tune_on": table.pop("tune_on")} if "tune_on" in table else {}
    changes = _changes(tune, f"{where}.tune")
    if fixed := [key for each in changes for key in each if key.partition(".")[0] in _FIXED]:
        raise InputError(f"{where}.tune: {fixed[0]} cannot be tuned. Write a model for each value.")
    tables = [reduce(lambda done, item: with_key(done, *item), c.items(), table) for c in changes]
    return Candidates(tables, changes, validate(Tuning, share, where, folder).tune_on)


def _changes(tune: Any, where: str) -> list[dict[str, Any]]:
    """A table of lists stands for every combination, and a list of tables for just those."""
    if isinstance(tune, list | tuple) and tune and all(isinstance(c, Mapping) for c in tune):
        _limit(len(tune), where)
        return [dotted(each) for each in tune]
    if not isinstance(tune, Mapping) or not (grid := dotted(tune)):
        raise InputError(f"{where} needs some candidates. Write it like {_EXAMPLE}.")
    for key, options in grid.items():
        if not isinstance(options, list | tuple) or not options:
            raise InputError(f"{where}.{key} must be a list of values to try, not {options!r}.")
    _limit(math.prod(map(len, grid.values())), where)
    return [dict(zip(grid, each, strict=True)) for each in product(*grid.values())]


def _limit(count: int, where: str) -> None:
    if count > MOST_CANDIDATES:
        raise InputError(f"{where} has {count:,} candidates. The limit is {MOST_CANDIDATES:,}.")


def describe(change: Mapping[str, Any]) -> str:
    spell = partial(json.dumps, default=str, ensure_ascii=False)
    return ", ".join(f"{k} = {spell(v)}".removesuffix(".0") for k, v in change.items()) or "as set"


def tuning_figures(chosen: Sequence[tuple[int, int, str]]) -> dict[str, Any]:
    """The share of refits that chose each candidate, and each refit at which the choice changed."""
    if not chosen:
        return {}
    counts = Counter(label for _, _, label in chosen).most_common()
    changes = [
        {"repeat": repeat, "from": str(np.datetime64(cutoff // DAY, "D")), "settings": label}
        for index, (repeat, cutoff, label) in enumerate(chosen)
        if not index or chosen[index - 1][::2] != (repeat, label)
    ]
    return {"tuning": {"shares": {k: n / len(chosen) for k, n in counts}, "changes": changes}}


def tuning_note(name: str, chosen: Sequence[tuple[int, int, str]]) -> str:
    shares = tuning_figures(chosen)["tuning"]["shares"]
    return f"Tuning {name} chose {listing((f'{k} ({v:.0%})' for k, v in shares.items()), 3)}."
