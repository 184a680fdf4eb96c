import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_score, recall_score

from overround.report.learning import learning_tables
from overround.report.terminal.text import as_text, summary_view
from support import run, small, small_league

FOREST = {"kind": "forest", "n_estimators": 3, "retrain": "never"}


@pytest.fixture(scope="module")
def result():
    models = {"m": FOREST | {"select": {"kind": "importance", "count": 3, "n_estimators": 3}}}
    strategies = {"bet": {"kind": "favourite", "model": "m"}}
    return run(small(repeats=3, models=models, strategies=strategies))


def test_the_figures_follow_from_the_repeats_forecasts(result):
    rows = result.forecasts.sort("repeat", "date", "home")
    played = small_league().matches.tail(224).sort("date", "home")
    outcome = (1 - (played["home_goals"] - played["away_goals"]).sign()).to_numpy().astype(int)
    chances = rows["p_home", "p_draw", "p_away"].to_numpy().reshape(3, -1, 3)
    came, named = np.tile(outcome, 3), chances.argmax(axis=2)
    each = {"y_true": came, "y_pred": named.ravel()}
    figures = result.summary["models"]["m"]
    assert figures["confusion"] == pytest.approx(confusion_matrix(**each).T / 3)
    for name, score in (("precision", precision_score), ("recall", recall_score)):
        expected = score(**each, average=None, zero_division=np.nan)
        np.testing.assert_allclose(np.array(figures[name], float), expected)
    assert figures["accuracy_spread"] == pytest.approx((named == outcome).mean(axis=1).std(ddof=1))
    assert figures["brier"] - figures["bias"] == pytest.approx(chances.var(axis=0).sum() / 224)
    assert figures["variance"] == pytest.approx(chances.std(axis=0, ddof=1).sum() / 224)
    assert figures["seconds"] > 0


def test_the_terminal_shows_repeats_confusion_and_picks(result):
    text = as_text(summary_view(result.summary))
    for part in ("Variance", "Precision", "over repeats", *result.summary["models"]["m"]["picked"]):
        assert part in text


def test_a_plain_run_adds_nothing():
    assert not list(learning_tables(run(small(models={"m": FOREST})).summary))
