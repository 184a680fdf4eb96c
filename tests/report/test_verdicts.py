import re
from dataclasses import replace

import pytest

from overround.analysis.verdict import judge
from overround.report.pages.run import comparison_page
from overround.report.terminal.text import as_text, summary_view
from overround.runs.compare import compare
from support import run_on, small, small_league, with_swapped


@pytest.mark.parametrize(
    ("profit", "p_value", "headline"),
    [
        (-5, 0.7, "No strategy made a profit."),
        (50, 0.04, "No strategy shows an edge beyond luck."),  # it is one of two
        (50, 0.01, "There is evidence of an edge for value."),
    ],
)
def test_the_headline_allows_for_trying_several(result, profit, p_value, headline):
    favourite, value = result.summary["strategies"].values()
    strategies = {
        "favourite": favourite | {"profit": -1, "p_value": 0.9},
        "value": value | {"profit": profit, "p_value": p_value},
    }
    unclosed = {name: each | {"clv_interval": None} for name, each in strategies.items()}
    strategies = judge(unclosed, dict.fromkeys(strategies, ()))
    page = replace(result, summary=result.summary | {"strategies": strategies}).html()
    assert f'<p id="verdict">{headline}' in page


def test_the_terminal_has_each_verdict_and_the_market_as_a_baseline(result):
    text, model = as_text(summary_view(result.summary)), result.summary["models"]["goals"]
    for name, figures in result.summary["strategies"].items():
        assert re.search(rf"\b{name}\b.* {re.escape(figures['verdict'][:25])}", text)
    baseline = next(line for line in text.splitlines() if line.startswith("the market"))
    scores = [format(model[f"market_{key}"], ".4f") for key in ("log_loss", "rps")]
    assert baseline.split()[3:6] == [f"{model['market_accuracy']:.1%}", *scores]
    assert max(map(len, text.splitlines())) <= 100


def test_a_comparison_names_a_pair_only_if_its_corrected_p_value_is_small(result):
    comparison = compare(result)
    (pair,) = comparison.summary["differences"]
    for p_value, words in ((0.01, f"{pair['first']} did better"), (0.2, "Luck could explain")):
        summary = comparison.summary | {"differences": [pair | {"p_value": p_value}]}
        page = comparison_page(summary, comparison.bets)
        assert words in page.headline
    ends = {line.name: line.y[-1] for line in page.charts()["bankroll"].data}
    profits = {name: each["profit"] for name, each in summary["strategies"].items()}
    assert ends == pytest.approx(profits, abs=0.01)


def test_results_that_are_too_good_are_doubted():
    data, tables = small_league(), {"models": {"m": {"kind": "softmax"}}}
    tables["strategies"] = {"s": {"kind": "value", "model": "m"}}
    crossed = with_swapped(data, "home", "away")
    sound, faulty = (" ".join(run_on(d, small(**tables)).summary["notes"]) for d in (data, crossed))
    assert "leak" not in sound
    assert "m forecast better than the market" in faulty
    assert "s returned clearly over 10%" in faulty
