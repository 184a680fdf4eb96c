"""The test of a live record, looked at after every match."""

import numpy as np
import pytest

from overround.analysis.promise import evidence


def alarms(shortfall, records, matches, measure, seed=0):
    """For each simulated record, the match at which it is first called short, or else infinity.

    Odds run from 1.3 to 12 and stakes vary tenfold. Only on average do bets earn the promised 3%:
    the longest odds earn 6 points more than the shortest.
    """
    random, found = np.random.default_rng(seed), []
    for _ in range(records):
        place, stake = random.random(matches), 10 ** random.random(matches)
        odds, edge = 1.3 * (12 / 1.3) ** place, 0.03 - shortfall + 0.06 * (place - 0.5)
        if measure == "roi":
            won = random.random(matches) < (1 + edge) / odds
            amounts = stake * (won * odds - 1), stake * (odds - 1), stake**2 * (odds - 1)
        else:
            clv = edge + 0.04 * np.sqrt(odds) * random.standard_normal(matches)
            amounts = stake * clv, stake * 0.5, (stake * 0.1) ** 2
        short = evidence(stake, *amounts, 0.03) >= 40
        found.append(short.argmax() + 1 if short.any() else np.inf)
    return np.array(found)


@pytest.mark.parametrize("measure", ["roi", "clv"])
def test_a_kept_promise_is_seldom_called_short_however_often_it_is_checked(measure):
    assert np.isfinite(alarms(0.0, 600, 3000, measure)).mean() <= 0.025


@pytest.mark.parametrize(("measure", "shortfall", "by"), [("roi", 0.2, 1500), ("clv", 0.03, 200)])
def test_a_broken_promise_is_found(measure, shortfall, by):
    assert np.median(alarms(shortfall, 100, 2000, measure)) < by


if __name__ == "__main__":  # the table in docs/logs.md
    for measure, shortfalls in (("roi", (0.05, 0.1, 0.2)), ("clv", (0.01, 0.02, 0.05))):
        print(measure, f"false alarms: {np.isfinite(alarms(0, 4000, 5000, measure)).mean():.1%}")
        for each in shortfalls:
            print(f"  {each:.0%} short: {np.median(alarms(each, 400, 20_000, measure)):,.0f}")
