"""Decides what each bet of a log paid: its own profit, or else its own result, or else ours."""

import numpy as np
import polars as pl

from overround.markets.catalogue import MARKETS
from overround.markets.settlement import OUTCOMES
from overround.replay.log_results import SHARES
from overround.replay.offer_table import OfferTable
from overround.timeline.timeline import Timeline

CASHED_OUT = "cashed-out"  # the one outcome that only a log can have
_MISTYPED = 8.0  # times the fair price, which a misplaced decimal point passes
_AMERICAN = 100.0  # the least of American odds, which may have lost their sign
_IN_DOUBT = (
    "Its odds look mistyped, or American. Mend them, or set `odds_format` to have them believed."
)


def settle_log(bets: pl.DataFrame, table: OfferTable, timeline: Timeline) -> pl.DataFrame:
    """Adds to the bets, whose offers are the table's:

    `payoff`, on a unit and before commission, or null if the bet is unsettled; its `outcome`;
    `our_profit`; a `remark` where we differ or cannot settle it; whether it is `comparable`
    with the market's prices; and whether it is `waiting` for newer data.
    """
    word, own, stake = pl.col("word"), pl.col("own_profit"), pl.col("stake")
    bets = _with_obstacles(bets.hstack(_facts(bets, table, timeline)))
    can_settle = pl.col("obstacle").is_null() & pl.col("played")
    said = word.replace_strict(SHARES, default=None, return_dtype=pl.Float64)
    # At odds in doubt, the market's own show what the bet should have paid.
    believed = (
        pl.when("odds_in_doubt").then(pl.col("odds") / pl.col("times_fair")).otherwise("odds")
    )
    bets = bets.with_columns(
        ours=_payoff(pl.when(can_settle).then("share"), believed),
        said=_payoff(pl.when(~pl.col("odds_in_doubt") | (said == 0)).then(said), pl.col("odds")),
        withheld=pl.col("odds_in_doubt")
        | word.eq_missing("cashed out")
        | pl.col("unknown").is_not_null(),
    )
    ours, kept = pl.col("ours"), 1 - pl.col("commission")
    # The ledger takes commission from every winner, so a net profit has it put back first.
    gross = pl.when(own > 0).then(own / kept).otherwise(own) / stake
    payoff = pl.coalesce(gross, "said", pl.when(~pl.col("withheld")).then(ours))
    expected = pl.coalesce(ours, "said")
    net = stake * pl.when(expected > 0).then(expected * kept).otherwise(expected)
    # Amounts and odds are rounded, and a bettor's commission may be less than the scenario's.
    slack = 0.01 + 0.005 * stake * (expected != 0)
    differs = pl.coalesce(
        ~own.is_between(net - slack, stake * expected + slack), (payoff - ours).abs() > 1e-9, False
    )
    remark = pl.coalesce(
        pl.when("odds_in_doubt").then(pl.lit(_IN_DOUBT)),
        pl.when(word == "cashed out", own.is_null()).then(
            pl.lit("It was cashed out, and the log does not say for how much. Add its `profit`.")
        ),
        pl.when(payoff.is_null()).then(
            pl.format("Its result, {}, is not a word like won, lost or void.", "unknown")
        ),
        pl.when(differs).then(
            pl.coalesce(
                pl.when(own.is_null() | (word == "cashed out") | (said != pl.col("share"))).then(
                    pl.format("The log says {}.", word.replace("open", None))
                ),
                pl.lit("The log gives another profit."),
            )
        ),
        "obstacle",
    )
    share = pl.coalesce(
        said, pl.when(~differs & ours.is_not_null() & ~pl.col("withheld")).then("share"), own.sign()
    )
    # A bet that the bookmaker voided, as for a wrong price, never had the value that it shows.
    voided = differs & (payoff == 0)
    # The newest bets are only waiting for the data, unless the log has settled later ones.
    date, last = pl.col("date"), timeline.matches["date"].filter(timeline.played).max()
    overtaken = (date < date.filter(payoff.is_not_null()).max()).fill_null(False)
    is_new = pl.col("match").is_null() & pl.col("market").is_not_null() & (date > last)
    waiting = (is_new & payoff.is_null() & ~overtaken & word.ne_missing("cashed out")).fill_null(
        False
    )
    return bets.with_columns(
        waiting=waiting,
        payoff=payoff,
        outcome=pl.when(word == "cashed out", own.is_not_null())
        .then(pl.lit(CASHED_OUT))
        .otherwise((2 - 2 * share).cast(pl.Int64).replace_strict(dict(enumerate(OUTCOMES)))),
        our_profit=pl.when(differs | ours.is_not_null()).then(net),
        remark=pl.when(~waiting).then(remark),
        comparable=pl.col("comparable") & ~pl.col("odds_in_doubt") & ~voided.fill_null(False),
    )


def _facts(bets: pl.DataFrame, table: OfferTable, timeline: Timeline) -> pl.DataFrame:
    """What the data says of each bet. It means nothing for one with no match or no market."""
    offers, payoff = table.offers, table.settlements["payoff"]
    match, laid = offers["match"], (bets["side"] == "lay").to_numpy()
    whole = np.where(payoff < 0, offers["risk"], np.where(laid, 1.0, offers["odds"] - 1.0))
    # With no kick-off time, only a later day is surely after it.
    started = pl.col("date").dt.combine(pl.col("time").fill_null(pl.time(23, 59, 59)), "us")
    edge = np.fmin(offers["fair_edge"], table.details["closing_edge"])
    return pl.DataFrame(
        {
            "share": np.rint(2 * payoff / whole) / 2,
            "played": table.has_result.copy(),
            "commission": table.accounts["commission"][offers["bookmaker"]],
            "kickoff": timeline.matches["date", "time"][match].select(started).to_series(),
            "times_fair": pl.Series(1 + edge, nan_to_null=True),
        }
    )


def _with_obstacles(bets: pl.DataFrame) -> pl.DataFrame:
    found, known = pl.col("match").is_not_null(), pl.col("market").is_not_null()
    late = (found & (pl.col("placed_at") > pl.col("kickoff"))).fill_null(False)
    in_play = pl.col("in_play") | late
    comparable = found & known & ~in_play
    times_fair = pl.when(comparable).then("times_fair")
    # Among many selections, such as scores, a long price is usual.
    few = pl.col("market").is_in([n for n, each in MARKETS.items() if len(each.selections) <= 3])
    unlikely = pl.coalesce(times_fair >= _MISTYPED, few & (pl.col("odds") >= _AMERICAN))
    return bets.with_columns(
        comparable=comparable,
        times_fair=times_fair,
        odds_in_doubt=unlikely
        & known
        & ~in_play
        & (pl.col("side") == "back")
        & ~pl.col("trusts_odds"),
        obstacle=pl.coalesce(
            "obstacle",
            pl.when(~found).then(
                pl.lit(
                    "The data has no such match. If it should, check the date, or set `aliases`."
                )
            ),
            pl.when(in_play, pl.col("market").str.ends_with("handicap")).then(
                pl.lit("A handicap that was bet in play may count only the later goals.")
            ),
        ),
    )


def _payoff(share: pl.Expr, odds: pl.Expr) -> pl.Expr:
    """A backer wins the odds and loses the stake, and a layer does the opposite."""
    at_odds = (share > 0) == (pl.col("side") == "back")
    return pl.when(at_odds & (share != 0)).then(share * (odds - 1)).otherwise(share)
