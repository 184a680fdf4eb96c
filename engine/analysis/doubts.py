"""Reasons to distrust a good result that show in its bets and figures, each with its remedy."""

from collections.abc import Iterator

import polars as pl

from overround.analysis import Figures
from overround.data.tables import BEST
from overround.errors import listing
from overround.replay.recorded import LogReplay

_BELIEVABLE = 0.1  # as an ROI or a CLV
_MATERIAL = 0.1  # of the stakes, or of the profit
_HOUR = 3600
_STALE = 2 * _HOUR

_A_LEAK = (
    "That is more often a leak or a fault in the data than an edge: run `backtest audit`, and "
    "check that each price is in its column."
)


def at_best_prices(bets: pl.DataFrame) -> Iterator[str]:
    if share := _material_share(bets, bets["bookmaker"] == BEST):
        yield (
            f"{share:.0%} of the stakes were at `best` prices, the highest of many "
            "bookmakers, which are often stale, mistaken or closed to you. List those that you "
            "can bet with in `betting.bookmaker`."
        )


def at_stale_prices(bets: pl.DataFrame) -> Iterator[str]:
    for column, what, harm in (
        ("price_age", "at prices", "The bets knew more than those prices, which had likely gone"),
        ("reference_age", "against a reference", "An edge over a stale reference means little"),
    ):
        stale = bets[column] > _STALE
        if share := _material_share(bets, stale):
            hours = bets[column].filter(stale).to_numpy() / _HOUR
            yield (
                f"{share:.0%} of the stakes were {what} over {_STALE // _HOUR} hours old "
                f"({hours.mean():,.0f} on average). {harm}. Check the feed's `max_age` and "
                "`changes_only`, or decide when its prices were collected."
            )


def at_untimed_side_prices(bets: pl.DataFrame, markets: list[str]) -> Iterator[str]:
    if markets and (share := _material_share(bets, bets["market"].is_in(markets))):
        yield (
            f"{share:.0%} of the stakes were at side prices that carry no times, so the main and "
            "the side prices may not be from one moment. A side price that looks stale may have "
            "gone before the main ones were taken. Check the result on a feed with `known_at`."
        )


def doubts_of_log(replay: LogReplay) -> Iterator[str]:
    """Doubts a log whose profit rests on results that only it gives, or that it leaves out."""
    profit, listed = float(replay.bets["profit"].sum()), replay.differences
    if profit <= 0:
        return
    # A loser that the log leaves unsettled flatters it as much as one that it calls void.
    gap = float((listed["profit"].fill_null(0.0) - listed["our_profit"]).sum())
    if gap > _MATERIAL * profit:
        yield (
            f"The log's own results give {gap:,.2f} more than ours do, in a profit of "
            f"{profit:,.2f}. Check the table `differences` against your bookmakers' statements."
        )
    unknown = listed.filter(pl.col("profit").is_null(), pl.col("our_profit").is_null())
    share = float(unknown["stake"].sum()) / float(replay.bets["stake"].sum())
    if share > _MATERIAL:
        yield (
            f"{share:.0%} of the stakes are on bets that neither we nor the log can settle, and "
            "losers are the likelier to be left blank. Give their results, or load their matches."
        )


def _material_share(bets: pl.DataFrame, chosen: pl.Series) -> float:
    """The share of the stakes on the chosen bets, or 0 if it is too small to matter."""
    if not chosen.any():
        return 0.0
    share = float(bets["stake"].filter(chosen).sum()) / float(bets["stake"].sum())
    return share if share > _MATERIAL else 0.0


def too_good(figures: Figures) -> Iterator[str]:
    """No reader catches every fault in a file, but a fault that pays shows in the results."""
    if _is_unbelievable(figures["roi_interval"]):
        yield f"The bets returned clearly over {_BELIEVABLE:.0%}. {_A_LEAK}"
    elif _is_unbelievable(figures["clv_interval"]):
        yield f"The bets beat the close by clearly over {_BELIEVABLE:.0%}. {_A_LEAK}"


def beat_the_market(models: Figures) -> list[str]:
    """The models that clearly outscored the market, on their own question or any that is bet."""

    def gaps(figures: Figures) -> Iterator[list[float] | None]:
        yield figures["rps_gap_interval"]
        yield from (each["log_loss_gap_interval"] for each in figures.get("markets", {}).values())

    return [name for name, each in models.items() if any(g and g[1] < 0 for g in gaps(each))]


def outscored(name: str, figures: Figures) -> Iterator[str]:
    if beat_the_market({name: figures}):
        yield f"The model {name} forecast better than the market. {_A_LEAK}"


def notes_of_doubt(models: Figures, strategies: Figures) -> Iterator[str]:
    """A model's doubts are shown with its strategies, so those of the others need a note."""
    shown = {doubt for each in strategies.values() for doubt in each["doubts"]}
    better = beat_the_market(models)
    for name, each in models.items():
        yield from (doubt for doubt in each["doubts"] if name in better or doubt not in shown)
    if sure := [n for n, each in strategies.items() if _is_unbelievable(each["roi_interval"])]:
        yield f"{listing(sure, 3)} returned clearly over {_BELIEVABLE:.0%}. {_A_LEAK}"


def _is_unbelievable(interval: list[float] | None) -> bool:
    return interval is not None and interval[0] > _BELIEVABLE
