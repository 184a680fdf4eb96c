from dataclasses import replace

import polars as pl
from playwright.sync_api import expect

from support import match_file, run


def column(page, title):
    titles = page.locator("#bet-list th").all_text_contents()
    return page.locator(f"#bet-list td:nth-child({titles.index(title) + 1})").all_inner_texts()


def test_the_page_opens_offline_and_its_bets_filter_and_sort(result, visit):
    page, bets = visit(result.html()), result.bets
    assert page.locator("figure").count() == 16
    expect(page.locator("#totals")).to_contain_text(f"{bets.height:,} of {bets.height:,} bets")

    team = bets["home"][0]
    kept = bets.filter((pl.col("home") == team) | (pl.col("away") == team), strategy="value")
    page.fill("#search", team.upper())
    page.select_option(".filters [aria-label=strategy]", "value")
    expect(page.locator("#totals")).to_contain_text(f"{kept.height} of ")
    expect(page.locator("#totals")).to_contain_text(f"profit {kept['profit'].sum():+,.2f}")

    for _ in range(2):
        page.click("#bet-list th button:text-is('Profit')")
    page.click("#later")
    profits = kept["profit"].sort(descending=True)[20:40]
    assert column(page, "Profit") == [f"{profit:+,.2f}" for profit in profits]

    page.select_option(".filters [aria-label=result]", "Won")
    expect(page.locator("#totals")).to_contain_text(f"{(kept['profit'] > 0).sum()} of ")
    page.fill("#search", "no such club")
    expect(page.locator("#bet-list td")).to_have_count(0)


def test_menus_legends_and_the_theme_work_on_a_phone(result, visit):
    page = visit(result.html(), width=360, color_scheme="dark")
    for name, figures in result.summary["strategies"].items():
        page.select_option("[data-chart=expectation] select", name)
        assert page.input_value("[data-chart=by_season] select") == name
        page.locator("[data-chart=expectation]").scroll_into_view_if_needed()
        last = "document.querySelector('[data-chart=expectation] .plot').data.at(-1).y.at(-1)"
        page.wait_for_function(f"Math.abs({last} - {figures['profit']}) < 0.01")

    lines = page.locator("[data-chart=bankroll] .js-line")
    page.click("[data-chart=bankroll] .legend button:has-text('value')")
    expect(lines).to_have_count(1)
    expect(lines).to_have_css("stroke", "rgb(59, 151, 227)")
    page.click("#theme")
    expect(lines).to_have_css("stroke", "rgb(0, 114, 178)")
    expect(page.locator("nav")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_names_stay_text_and_an_unplayed_bet_counts_in_no_figure(tmp_path, visit):
    name = "</script><b>x</b><!-- &amp; %{y}"
    rows = (f"{name},09/03/2024,,{name},Köln,1,0,2,3.5,4", f"{name},16/03/2024,,C,D,,,2,3.5,4")
    strategies = {name: {"kind": "favourite"}}
    result = run({"name": name, "data": match_file(tmp_path, *rows), "strategies": strategies})
    page = visit(replace(result, summary=result.summary | {"notes": [name]}).html())
    expect(page.locator("#totals")).to_contain_text("2 of 2 bets: staked 1.00, profit +1.00")
    assert column(page, "Profit") == ["–", "+1.00"]
    for place in ("h1", ".notes li", ".sheet tbody th", "[data-chart=bankroll] .legend button"):
        assert page.locator(place).first.text_content() == name
    assert f"{name} (1)" in page.locator("[data-chart=by_league] .ytick").all_text_contents()
    page.fill("#search", "koln")
    assert column(page, "Home") == [name]
    assert page.locator("b").count() == 0
    assert "<b>" not in result._repr_html_()
