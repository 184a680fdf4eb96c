"""Pairs the bets of a log with those of the backtest, and says where their profits part."""

from typing import Any

import polars as pl

from overround.data.tables import MATCH_NAMES

_BET = ("match", "market", "selection", "line", "side")
_AMOUNTS = ("stake", "odds", "profit")


def pair_bets(live: pl.DataFrame, modelled: pl.DataFrame) -> pl.DataFrame:
    """A row for each selection that either bet on: `taken` by both, `missed` or `added`."""
    both = _by_selection(live).join(
        _by_selection(modelled), _BET, "full", suffix="_backtest", nulls_equal=True, coalesce=True
    )
    status = (
        pl.when(pl.col("stake").is_null())
        .then(pl.lit("missed"))
        .when(pl.col("stake_backtest").is_null())
        .then(pl.lit("added"))
        .otherwise(pl.lit("taken"))
    )
    return both.select(
        *(pl.coalesce(name, f"{name}_backtest") for name in MATCH_NAMES),
        *_BET[1:],
        status.alias("status"),
        *(each for name in ("bookmaker", *_AMOUNTS) for each in (name, f"{name}_backtest")),
        price_gap=pl.col("pays") / pl.col("pays_backtest") - 1,
    ).sort(*MATCH_NAMES, *_BET[1:])


def _by_selection(bets: pl.DataFrame) -> pl.DataFrame:
    """One order may be filled in parts. `pays` is what a win returns on each unit risked."""
    stake = pl.col("stake")
    return bets.group_by(_BET).agg(
        pl.col(MATCH_NAMES).first(),
        pl.col("bookmaker").unique().sort().str.join(", "),
        stake.sum(),
        odds=(stake * pl.col("odds")).sum() / stake.sum(),
        profit=pl.when(pl.col("profit").count() > 0).then(pl.sum("profit")),
        pays=1 + (stake * (pl.col("net_odds") - 1)).sum() / pl.sum("liability"),
    )


def pair_figures(pairs: pl.DataFrame) -> dict[str, Any]:
    """The four parts of `profit_gap` add up to the live profit less the backtest's."""
    pairs = pairs.with_columns(pl.col("profit", "profit_backtest").fill_null(0.0))
    taken, missed, added = (pairs.filter(status=each) for each in ("taken", "missed", "added"))
    at_live_stakes = float(
        (taken["profit_backtest"] * taken["stake"] / taken["stake_backtest"]).sum()
    )
    gap = (taken["price_gap"] * taken["stake"]).sum()
    return {
        "taken": taken.height,
        "missed": missed.height,
        "added": added.height,
        "price_gap": float(gap) / float(taken["stake"].sum()) if taken.height else None,
        "worse_prices": int((taken["price_gap"] < -1e-4).sum()),
        "profit_gap": {
            "missed": 0.0 - float(missed["profit_backtest"].sum()),
            "added": float(added["profit"].sum()),
            "stakes": at_live_stakes - float(taken["profit_backtest"].sum()),
            "prices": float(taken["profit"].sum()) - at_live_stakes,
        },
    }
