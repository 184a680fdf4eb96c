import os
import shutil
from types import SimpleNamespace

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from support import run, small

QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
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


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails on an error, a blank chart or a request for anything else."""
    faults, pages = [], []

    def open_page(html, width=1280, state="", drawn=True, **options):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        pages.append(page)
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri() + state)
        if drawn:
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            assert page.locator("figure .plot:visible:not(:has(.trace, .hm))").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
