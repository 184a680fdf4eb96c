import numpy as np

from overround.analysis.bootstrap import bootstrap_ratio


def test_intervals_cover_when_each_week_s_bets_win_or_lose_together():
    random, week = np.random.default_rng(0), np.repeat(np.arange(120), 5)
    found = []
    for seed in range(300):
        profit = np.where(random.random(120) < 1 / 3, 2.0, -1.0)[week]
        found.append(bootstrap_ratio(week, profit, np.ones(len(week)), seed))
    low, high, p_value = np.array(found).T
    assert 0.91 <= np.mean((low < 0) & (high > 0)) <= 0.985
    assert 0.015 <= np.mean(p_value <= 0.05) <= 0.09


def test_a_few_lucky_weeks_prove_nothing():
    assert bootstrap_ratio(np.arange(4), np.array([1, 2, 1, 3.0]), np.ones(4), 0).p_value == 1
