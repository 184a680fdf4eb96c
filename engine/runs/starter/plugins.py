"""One plug-in of each sort. scenario.toml names them, and sets their parameters."""

import numpy as np

from overround import HOME, Fixtures, History, Model, Offer, Past, feature, rule, staking


@rule
def home_underdog(offer: Offer, shortest: float = 3.0) -> bool:
    """Back home sides at long odds where the model sees an edge."""
    return offer.selection == HOME and offer.odds >= shortest and offer.edge > 0


@staking
def by_edge(offer: Offer, bankroll: float, most: float = 5.0) -> float:
    """Stake one unit for every 5% of edge, up to `most`."""
    return min(most, max(0.0, offer.edge / 0.05))


@feature
def unbeaten(past: History, last: int = 5) -> float:
    """The share of its last matches that a team did not lose."""
    return float(np.mean(past.points[-last:] > 0))


class BaseRates(Model):
    """Give every match the training window's share of home wins, draws and away wins."""

    extra: float = 1.0  # imagined matches of each result

    def forecast(self, past: Past, fixtures: Fixtures, seed: int) -> np.ndarray:
        counts = np.bincount(past.outcome, minlength=3) + self.extra
        return np.tile(counts / counts.sum(), (len(fixtures.home), 1))
