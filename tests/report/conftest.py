import os
import shutil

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
def browser():
    if not (chromium := shutil.which("chromium")):
        reason = "install chromium (Debian's package) to test the page"
        (pytest.fail if os.environ.get("OVERROUND_NO_SKIPS") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page with every chart drawn, and fails on an error or a request for anything else."""
    faults, pages = [], []

    def open_page(html, width=1280, **options):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        pages.append(page)
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri())
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator("figure:not(:has(.trace, .hm))").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
