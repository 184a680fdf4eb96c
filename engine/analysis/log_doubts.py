"""Reasons to distrust the profit of a log of bets, whose own results stand."""

from collections.abc import Iterator

import polars as pl

from overround.replay.recorded import LogReplay

_MATERIAL = 0.1  # of the profit, or of the stakes


def doubts_of_log(replay: LogReplay) -> Iterator[str]:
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
