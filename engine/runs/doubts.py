"""Gathers the reasons to distrust a run's results, with those tests of the audit that are cheap."""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from overround.analysis import Figures
from overround.analysis.doubts import (
    at_best_prices,
    at_stale_prices,
    at_untimed_side_prices,
    outscored,
    too_good,
)
from overround.analysis.reference import against_a_poor_reference
from overround.analysis.timing import in_play, older_than_results
from overround.markets.catalogue import MARKETS
from overround.runs.plan import Plan
from overround.runs.prepared import PreparedRun
from overround.runs.suspects import chief_suspects

_SILENCE = dt.timedelta(hours=12)


def looks_good(figures: Figures) -> bool:
    """Whether there is a result to distrust, and so whether the dearer tests are worth running."""
    return bool(figures["profit"] > 0 or (figures["clv"] or 0.0) > 0)


@dataclass(frozen=True)
class Doubter:
    plan: Plan
    prepared: PreparedRun

    def of_models(self, models: Mapping[str, Figures], winning: bool) -> dict[str, list[str]]:
        """Each model's own doubts, and those of the models that it reads.

        Features are tested, beside the forecasts, only where a strategy is `winning`.
        """
        suspects = chief_suspects(self.plan, self.prepared, with_features=winning)

        def gather(name: str) -> Iterator[str]:
            if name in self.plan.models:
                model, suspect = self.plan.models[name], suspects[name]
                yield from model.doubts()
                yield from outscored(name, models[name])
                if suspect and suspect.fault:
                    yield (
                        f"In the model {name}, the {suspect.what} {suspect.column!r} "
                        f"{suspect.fault}. It likely holds what was not yet known: check when its "
                        "data really was, and run `backtest audit`."
                    )
                for base in model.bases:
                    yield from gather(base)

        return {name: list(dict.fromkeys(gather(name))) for name in self.plan.models}

    def of_bets(self, bets: pl.DataFrame, figures: Figures, recorded: bool = False) -> list[str]:
        """All of a strategy's doubts but its model's. `recorded` bets brought their own prices."""
        found = [] if recorded else [*at_best_prices(bets), *self.stale(bets)]
        if looks_good(figures):
            found += self.in_play
            if not recorded:
                found += [*self.old_prices, *at_untimed_side_prices(bets, self.untimed_markets)]
        return [*found, *self.of_reference(bets, figures), *too_good(figures)]

    def of_reference(self, bets: pl.DataFrame, figures: Figures) -> Iterator[str]:
        return against_a_poor_reference(self.prepared.timeline, self.prepared.rows, bets, figures)

    def stale(self, bets: pl.DataFrame) -> Iterator[str]:
        """Doubts old prices. Those in a feed of changes still stand while it keeps reporting."""
        quotes = self.prepared.timeline.data.quotes
        if any(at_stale_prices(bets)) and quotes["changes_only"].any():
            feed = quotes.select("bookmaker", "known_at").filter(quotes["changes_only"])
            reports = feed["known_at"].sort()
            last = (reports.search_sorted(bets["placed_at"], "right").cast(pl.Int64) - 1).clip(0)
            live = bets["placed_at"] - reports.gather(last) <= _SILENCE
            own = bets["bookmaker"].is_in(feed["bookmaker"].unique().cast(pl.String).to_list())
            bets = bets.with_columns(
                pl.when(~(live & own)).then("price_age"), pl.when(~live).then("reference_age")
            )
        return at_stale_prices(bets)

    @cached_property
    def untimed_markets(self) -> list[str]:
        """The side markets whose prices do not say when they stood. Simulated data has none."""
        timeline = self.prepared.timeline
        follows = any(each.follows_prices for each in self.plan.models.values())
        side = [name for name in timeline.betting.markets if not MARKETS[name].is_main]
        if follows and "btts" in timeline.betting.markets:
            side.append("btts")
        if timeline.data.simulated or not side:
            return []
        quotes = timeline.data.quotes["market", "timing"].filter(pl.col("timing") != "timed")
        return [name for name in quotes["market"].unique() if name in side]

    @cached_property
    def in_play(self) -> list[str]:
        return list(in_play(self.prepared.timeline, self.prepared.rows))

    @cached_property
    def old_prices(self) -> list[str]:
        return list(older_than_results(self.prepared.timeline, self.prepared.rows))
