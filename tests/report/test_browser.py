"""The page as a bettor uses it. Its totals must be those of bets.parquet."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

import overround
from support import match_file, run, small

EVERY = "#strategy=every"


def column(page, title):
    titles = page.locator("#bet-list th:not([hidden])").all_text_contents()
    return page.locator(f"#bet-list td:nth-child({titles.index(title) + 1})").all_inner_texts()


def numbers(text):
    found = re.findall(r"[-+]?\d[\d,]*\.?\d*", text)
    return [float(each.replace(",", "")) for each in found]


def figures(bets):
    """The count, the profit, and ROI and CLV in per cent, each as closely as the page writes it."""
    stake, profit = bets["stake"], bets["profit"].sum()
    clv = (stake * bets["closing_edge"]).sum() / stake.sum()
    rates = (pytest.approx(100 * each, abs=0.051) for each in (profit / stake.sum(), clv))
    return [bets.height, pytest.approx(profit, abs=0.0051), *rates]


def check_totals(page, bets):
    assert bets.height
    count, _, *rest = numbers(page.inner_text("#totals"))
    assert [count, *rest] == figures(bets)


def near(page, chart):
    page.locator(f"[data-chart={chart}]").scroll_into_view_if_needed()
    return page.locator(f"[data-chart={chart}] .plot")


def test_one_choice_drives_the_page_and_survives_reload_and_back(wide, visit):
    page, bets = visit(wide.html, drawn=False), wide.bets
    assert "where market = '1x2' and odds > least; least = 3" in page.inner_text("#strategies")
    assert "1 × value" in page.inner_text("#strategies")
    page.select_option("#choice", "every")
    page.click("#strategies tbody:has(button:text-is('value')) td.profit")
    own = bets.filter(strategy="value")
    check_totals(page, own)
    expect(page.locator(".panel:visible")).to_contain_text(f"on {own.height} bets")
    assert page.input_value("[data-chart=calibration] select") == "form"
    for chart in ("bankroll", "drawdown", "clv"):
        strong = "plot => plot.data.filter(line => !line.opacity).map(line => line.name) == 'value'"
        page.wait_for_function(strong, arg=near(page, chart).element_handle())
    ends = f"plot => Math.abs(plot.data.at(-1).y.at(-1) - {own['profit'].sum()}) < 0.01"
    page.wait_for_function(ends, arg=near(page, "expectation").element_handle())

    page.click("#theme")
    page.select_option("#bets [aria-label=outcome]", "won")
    page.reload()
    expect(page.locator(".chip").last).to_have_text("outcome: won")
    check_totals(page, own.filter(outcome="won"))
    expect(page.locator("nav")).to_have_css("background-color", "rgb(24, 30, 38)")
    for _ in range(3):
        page.go_back()
    expect(page.locator("#choice")).to_have_value("every")
    check_totals(page, bets.filter(strategy="every"))
    assert page.input_value("[data-chart=calibration] select") == "goals"
    page.select_option("#choice", "")
    check_totals(page, bets)


def test_every_breakdown_adds_up_and_leads_to_its_bets(wide, visit):
    page, bets = visit(wide.html, state=EVERY, drawn=False), wide.bets.filter(strategy="every")
    month = pl.col("date").dt.strftime("%B")
    for key in ("season", "league", "market", "selection", "bookmaker", "month"):
        expect(page.locator(f"#by-{key}")).to_be_visible()
        rows = [row.split("\t", 1) for row in page.locator(f"#by-{key} tbody tr").all_inner_texts()]
        groups = bets.with_columns(month=month).partition_by(key, as_dict=True)
        assert {name: numbers(rest) for name, rest in rows} == {
            name: figures(own) for (name,), own in groups.items()
        }
    early = bets.filter(pl.col("hours_left").is_between(24, 48, closed="left"))
    page.click("#by-lead button:text-is('1 to 2 days')")
    check_totals(page, early)
    expect(page.locator("#totals")).to_be_in_viewport()
    page.press("#by-odds_band button:text-is('2 to 3')", "Enter")
    check_totals(page, early.filter(pl.col("odds").is_between(2, 3, closed="left")))
    expect(page.locator("#by-lead, #by-odds_band, #by-strategy, #by-member")).to_have_count(0)

    page.select_option("#choice", "both")
    for _ in range(2):
        page.locator("#bets .chip").first.click()
    page.click("#by-member button:text-is('long')")
    check_totals(page, wide.bets.filter(strategy="both", member="long"))
    page.select_option("#bets [aria-label=outcome]", "won")
    expect(page.locator("#remarks")).to_contain_text("some slice always looks good")


def test_a_search_means_one_thing_or_gives_no_total(wide, visit):
    page, bets = visit(wide.html, state=EVERY, drawn=False), wide.bets.filter(strategy="every")
    team, rival, day = bets.filter(selection="draw")["home", "away", "date"].row(0)
    home, away, date = pl.col("home") == team, pl.col("away") == team, pl.col("date")
    selection, line = pl.col("selection"), pl.col("line")
    backed = (home & selection.is_in(["home", "home-or-draw"])) | (
        away & selection.is_in(["away", "draw-or-away"])
    )
    searches = {
        f"{team.upper()}, draw": (home | away) & (selection == "draw"),
        f"on {team}": backed,
        f"{team} v {rival}": home & (pl.col("away") == rival),
        "draw no bet, 2021": (pl.col("market") == "draw-no-bet") & (date.dt.year() == 2021),
        f"{day.day} {day:%B %Y}": date == day,
        "2020-09..Oct 2020": date.is_between(pl.date(2020, 9, 1), pl.date(2020, 10, 31)),
        "over 2.5": (selection == "over") & (line == 2.5),
        "-0.25, half lost": (line == -0.25) & (pl.col("outcome") == "half-lost"),
    }
    for search, kept in searches.items():
        page.fill("#search", search)
        check_totals(page, bets.filter(kept))
    for search in (team[1:], "03/04/2021", "dra"):
        page.fill("#search", search)
        expect(page.locator("#totals")).to_contain_text("No total")
        expect(page.locator("#bet-list td")).to_have_count(0)
    page.click("#bets .chips button:text-is('market: draw-no-bet')")
    check_totals(page, bets.filter(market="draw-no-bet"))

    page.fill("#search", "")
    page.press("#search", "Tab")
    page.locator("#search").press_sequentially("home")
    expect(page.locator("#remarks")).to_contain_text("handicap (")
    page.go_back()
    expect(page.locator("#search")).to_have_value("")


def test_a_bet_explains_itself_and_the_list_sorts_turns_and_downloads(wide, visit):
    page = visit(wide.html, state=f"{EVERY}&only.market=handicap&search=away", drawn=False)
    bets = wide.bets.filter(strategy="every", market="handicap", selection="away")
    for _ in range(2):
        page.click("#bet-list th button:text-is('Profit')")
    bet = bets.sort("profit").row(-1, named=True)
    assert [column(page, title)[0] for title in ("Bet on", "Score", "Fair close", "Outcome")] == [
        f"{bet['away']} {bet['line']:+g}" if bet["line"] else f"{bet['away']} 0",
        f"{bet['home_goals']:g}–{bet['away_goals']:g}",
        f"{bet['closing_odds']:.2f}",
        bet["outcome"],
    ]
    pages = -(-bets.height // 20)
    for _ in range(pages + 1):
        page.press("#later", "Enter")
    expect(page.locator("#later")).to_be_focused()
    expect(page.locator("#place")).to_have_text(f"Page {pages} of {pages}")
    profits = bets["profit"].sort(descending=True).to_list()
    last = pytest.approx(profits[20 * (pages - 1) :], abs=0.0051)
    assert numbers(" ".join(column(page, "Profit"))) == last
    with page.expect_download() as download:
        page.click("#download")
    assert pl.read_csv(download.value.path())["profit"].to_list() == pytest.approx(profits)


def test_a_phone_can_be_turned_and_nothing_is_cut_off(wide, visit):
    page = visit(wide.html, width=844, theme="dark")
    page.set_viewport_size({"width": 390, "height": 844})
    # A phone zooms out to fit anything wider, such as a chart that was drawn before it turned.
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    cut = "parts => parts.filter(p => p.scrollWidth > p.clientWidth + 1).map(p => p.innerText)"
    assert page.locator("nav, .legend, .scroll, .figures td").evaluate_all(cut) == []
    page.select_option("#sections", "bets")
    expect(page.locator("#search")).to_be_in_viewport()
    page.select_option("#sort", "-odds")
    assert column(page, "Odds") == sorted(column(page, "Odds"), key=float, reverse=True)

    lines = near(page, "bankroll").locator(".js-line")
    page.click("[data-chart=bankroll] .legend button:has-text('value')")
    expect(lines).to_have_count(3)
    assert near(page, "bankroll").locator("svg").first.bounding_box()["width"] < 390
    whisker = near(page, "calibration").locator(".yerror").first
    expect(whisker).to_have_css("stroke", "rgb(154, 165, 180)")
    page.click("#theme")
    expect(whisker).to_have_css("stroke", "rgb(102, 112, 126)")


def test_any_pair_can_be_chosen(wide, visit):
    comparison = overround.compare(wide.folder)
    page = visit(comparison.html(), drawn=False)
    pairs = page.locator("[data-pairs=differences]")
    expect(pairs.locator("tbody:visible")).to_have_count(6)
    pair = comparison.summary["differences"][-1]
    pairs.get_by_label("compare").select_option(pair["second"])
    expect(pairs.locator("tbody:visible")).to_have_count(3)
    pairs.get_by_label("against").select_option(pair["first"])
    expect(pairs.locator("tbody:visible")).to_contain_text(f"{pair['roi_difference']:+.1%}")


def test_names_stay_text_and_a_bet_with_no_result_counts_in_no_figure(tmp_path, visit):
    name = "=</script><b>x</b><!-- &amp; %{y} '{away}"
    rows = (f"{name},09/03/2024,,{name},Köln,1,0,2,3.5,4", "EC,16/03/2024,,C,Lecce,,,2,3.5,4")
    strategies = {name: {"kind": "favourite"}, "constructor": {"kind": "favourite", "min_odds": 9}}
    result = run({"name": name, "data": match_file(tmp_path, *rows), "strategies": strategies})
    notes = [name, f"See `this` in {tmp_path}/my files/a b.csv, line 2."]
    page = visit(replace(result, summary=result.summary | {"notes": notes}).html())
    expect(page.locator("#totals")).to_contain_text(
        "staked 1.00, profit +1.00, ROI +100.0%. Also 1"
    )
    assert (column(page, "Outcome"), column(page, "Bet on")) == (["no result", "won"], ["C", name])
    assert page.locator(".notes li").all_inner_texts() == [name, "See this in a b.csv, line 2."]
    for place in ("h1", ".figures tbody button", "[data-chart=bankroll] .legend button"):
        assert page.locator(place).first.text_content() == name
    page.fill("#search", "ec")
    assert column(page, "League") == ["National League"]
    page.fill("#search", "koln")
    with page.expect_download() as download:
        page.click("#download")
    assert pl.read_csv(download.value.path())["home", "away"].rows() == [(f"'{name}", "Köln")]
    page.select_option("#choice", "constructor")
    expect(page.locator("[data-chart=expectation]")).to_contain_text("nothing to draw")
    assert page.locator("b").count() == 0
    assert "<b>" not in result._repr_html_()


def test_a_folder_of_the_first_format_shows_whole(visit):
    stored = overround.Result.load(Path(__file__).parents[1] / "runs/stored/1")
    page = visit(stored.html())
    check_totals(page, stored.bets)
    page.select_option("#bets [aria-label=outcome]", "won")
    check_totals(page, stored.bets.filter(pl.col("profit") > 0))


def test_the_page_of_a_live_record_has_what_was_taken_added_and_missed(result, visit, tmp_path):
    bets = result.bets.filter(pl.col("date") > pl.date(2021, 10, 1), strategy="favourite")
    log = bets.select("date", "home", "away", "selection", "odds", stake=2.0)
    log = pl.concat([log[3:], log[:2].with_columns(selection=pl.lit("draw"))])
    scenario = small(strategies={"favourite": {"kind": "favourite"}})
    tracked = overround.track(scenario, log, cache=False, out=tmp_path / "track")
    page = visit((tmp_path / "track/report.html").read_text(encoding="utf-8"), width=390)
    check_totals(page, tracked.bets)
    expect(page.locator("[data-title=Missed] tbody")).to_have_count(3)
    page.click("#by-status button:text-is('added')")
    check_totals(page, tracked.bets.filter(selection="draw"))
    figures = tracked.summary["strategies"]["favourite"]
    ends = {line.name: line.y[-1] for line in tracked.charts()["profit"].data}
    assert ends["Live"] == pytest.approx(figures["live"]["profit"], abs=1e-3)
    assert ends["Backtest, same weeks"] == pytest.approx(figures["same_weeks"]["profit"], abs=1e-3)
