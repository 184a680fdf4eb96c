"""Compiles the kernels that a run needs last, by calling them on toys. `head_start` runs it."""

import gc
import sys
from pathlib import Path

import numpy as np

from overround.forecast.kinds import MODELS
from overround.replay.accounts import ACCOUNT
from overround.replay.compile import compile_loop, compile_size
from overround.replay.ledger import SETTLEMENT, new_ledger
from overround.replay.offer import OFFER
from overround.runs.plan import make_plan
from overround.scenario.scenario import load

_TOY = {"data.teams": 4, "models": {}, "strategies": {"flat": {"kind": "favourite"}}}


def _solver() -> None:
    MODELS.find("dixon-coles", "", Path.cwd()).compile_solver()


def _loop() -> None:
    """The demo has the two commonest staking plans."""
    ledger = new_ledger(1.0, 0, 0, np.zeros(0, ACCOUNT), [])
    for each in make_plan(*load("demo")).strategies.values():
        loop = compile_loop(compile_size(each.staking, each.staking_settings).function)
        loop(np.empty(0, OFFER), np.empty(0, SETTLEMENT), 0, np.zeros((1, 1)), ledger, None)


def _figures() -> None:
    from overround.runs.backtest import run

    run("demo", overrides=_TOY, jobs=1, cache=False)


PARTS = {"solver": _solver, "loop": _loop, "figures": _figures}

if __name__ == "__main__":
    gc.disable()  # the compiler's objects nearly all stay alive
    for part in sys.argv[1:]:
        PARTS[part]()
