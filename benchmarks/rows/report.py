import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

import overround
from benchmarks.harness import Bench, Limit, agree, output_of
from benchmarks.inputs import all_divisions, first_season

BETS = 200_000
QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)
# In a new process, so that the page's imports count. Before it, only what any run has done.
FIRST_PAGE = """
import gc, pathlib, sys, time
import overround, overround.runs.backtest, overround.report.terminal
gc.set_threshold(1_000_000)
overround.run({"data": {"source": "simulated"}, "models": {"market": {"kind": "market"}}})
result = overround.Result.load(sys.argv[1])
began = time.perf_counter()
pathlib.Path(sys.argv[1], "report.html").write_text(result.html(), encoding="utf-8")
print(time.perf_counter() - began)
"""


def measure(bench: Bench) -> Iterator[Limit]:
    folder = bench.scratch / "page"
    start = {"walk_forward.start": f"{first_season(bench)}-07-01"}
    few = {"walk_forward.retrain": "never"} | {
        f"models.{name}.retrain": "never" for name in ("lightgbm", "xgboost")
    }
    overround.run("epl", data=bench.data, out=folder, overrides=start | few if bench.small else {})
    runs = range(1 if bench.small else 5)
    times = sorted(float(output_of(sys.executable, "-c", FIRST_PAGE, folder)) for _ in runs)
    yield Limit("The page of the Premier League run", times[len(times) // 2], 0.3, "s")

    # Stakes that follow the bankroll are all different, and so compress worst.
    plans = {f"p{n}": {"kind": "percent", "percent": n / 1000} for n in (1, 2)}
    scenario = {
        "data": all_divisions(bench, "2008/09..2023/24"),
        "betting": {"bookmaker": "bet365"},
        "strategies": {name: {"kind": "favourite", "stake": plan} for name, plan in plans.items()},
    }
    result = overround.run(scenario, data=bench.data, out=folder)
    bets = result.bets.height
    if bets < BETS and not bench.small:
        sys.exit(f"The data gives {bets:,} bets, and the limits are for {BETS:,}.")
    page = folder / "report.html"
    yield Limit(f"The size of a page with {bets:,} bets", page.stat().st_size / 1e6, 15, "MB")
    seconds, listed = sorted(_open(page) for _ in runs)[len(runs) // 2]
    agree("the bets listed", listed, bets, 0)
    yield Limit("Opening it, to the first chart and the bet list", seconds, 3, "s")


def _open(path: Path) -> tuple[float, int]:
    """The time that a new browser takes, and the number of bets that the page then lists."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        began = time.perf_counter()
        page.goto(f"{path.as_uri()}#strategy=")  # all of them, which is the most work
        page.locator("[data-chart=bankroll]").scroll_into_view_if_needed()
        page.wait_for_selector(".scatterlayer .trace", state="attached")
        page.wait_for_selector("#bet-list td", state="attached")
        seconds = time.perf_counter() - began
        return seconds, int(page.inner_text("#totals").split()[0].replace(",", ""))
