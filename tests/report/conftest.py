import os
import shutil
from types import SimpleNamespace

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from support import run, small

QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--process-per-site"),
)


@pytest.fixture(scope="package")
def result():
    kelly = {"kind": "kelly", "fraction": 0.1}
    return run(
        small(
            models={"goals": {"kind": "dixon-coles"}, "form": {"kind": "softmax"}},
            strategies={
                "favourite": {"kind": "favourite"},
                "value": {"kind": "value", "model": "goals", "stake": kelly},
            },
        )
    )


@pytest.fixture(scope="package")
def wide(tmp_path_factory):
    """The page and bets.parquet of a run on two leagues, two bookmakers and five markets."""
    folder = tmp_path_factory.mktemp("wide")
    markets = ["1x2", "totals", "handicap", "draw-no-bet", "double-chance"]
    scenario = small(
        betting={"bookmaker": ["soft", "loose"], "markets": markets},
        walk_forward={"start": "2020-07-01", "retrain": "season"},
        models={"goals": {"kind": "dixon-coles"}, "form": {"kind": "softmax"}},
        strategies={
            "every": {"kind": "every-value", "model": "goals"},
            "value": {"kind": "value", "model": "form", "markets": "1x2"},
            "long": {"where": "market = '1x2' and odds > least", "parameters": {"least": 3}},
            "both": {"kind": "portfolio", "strategies": {"value": 1, "long": 0.5}},
        },
    )
    run(scenario, out=folder)
    html = (folder / "report.html").read_text(encoding="utf-8")
    return SimpleNamespace(folder=folder, html=html, bets=pl.read_parquet(folder / "bets.parquet"))


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        reason = "install chromium (Debian's package) to test the page"
        (pytest.fail if os.environ.get("OVERROUND_NO_SKIPS") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="package")
def tab(browser):
    """One for all the tests, since a new one takes longer to start than most take to run."""
    return browser.new_page(offline=True)


@pytest.fixture
def visit(tab, tmp_path_factory):
    """Opens a page, and fails on an error, a blank chart or a request for anything else."""
    faults, folder = [], tmp_path_factory.getbasetemp()
    own = ((folder / "page-").as_uri(), "data:", "blob:")
    listeners = {
        "request": lambda sent: sent.url.startswith(own) or faults.append(sent.url),
        "console": lambda said: said.type == "error" and faults.append(said.text),
        "pageerror": lambda error: faults.append(error),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(html, width=1280, state="#", drawn=True, theme="light"):
        path = folder / f"page-{hash(html)}.html"  # one that is open already only changes its state
        path.write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=theme)
        tab.goto(path.as_uri() + state)
        if tab.locator("#bets").count():
            tab.wait_for_selector("#place:not(:empty)")
        if drawn:
            tab.evaluate("dispatchEvent(new Event('beforeprint'))")
            assert tab.locator("figure .plot:visible:not(:has(.trace, .hm))").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
