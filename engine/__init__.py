"""Walk-forward backtesting for football betting."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `backtest --help` does not wait for numba and polars.
_HOMES = {
    "errors": ("InputError",),
    "runs.backtest": ("run",),
    "runs.result": ("Result",),
    "forecast.contract": ("Model", "Past", "Fixtures", "Forecast"),
    "replay.contract": ("rule", "staking", "Offer", "Slate", "NO_BET"),
    "markets.catalogue": ("HOME", "DRAW", "AWAY", "OVER", "UNDER"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
