"""Markets and prices, from a user's file to the table of bets."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize, minimize_scalar
from scipy.stats import poisson

from overround import InputError
from overround.forecast.targets import Question
from overround.forecast.walk import Forecasts
from overround.markets.catalogue import MARKETS
from overround.markets.grid import result_probabilities, score_grids
from overround.markets.settlement import settle
from overround.replay.joint import joint_stakes
from overround.replay.modelled import modelled_offers
from overround.replay.offers import list_offers
from overround.replay.pricing import worst_odds
from support import HEADER, match_file, run, run_on, small, small_league, timeline_of

FIXTURE = "Date,Home,Away,FTHG,FTAG,"
EVERY_MARKET = (
    "home_odds,draw_odds,away_odds,over_2.25_odds,under_2.25_odds,over_2.75_odds,under_2.75_odds,over_3_odds,under_3_odds,"
    "handicap_line,handicap_home_odds,handicap_away_odds,btts_yes_odds,btts_no_odds",
    "2.2,3.4,3.3,1.9,1.95,2.4,1.6,2.9,1.42,-0.25,1.92,1.95,1.85,1.95",
)
RATES = 1.9, 1.1, -0.1
GRID = score_grids(*(np.array([each]) for each in RATES))


def bets_on(folder, header, prices, strategy, score="1,0", **betting):
    data = match_file(folder, f"2024-03-09,A,B,{score},{prices}", header=FIXTURE + header)
    return run({"data": data, "betting": betting, "strategies": {"s": strategy}}).bets


def always(selection, **keys):
    return {"kind": "always", "selection": selection, **keys}


@pytest.fixture
def offers(tmp_path):
    """Both sides of every main market of one match, under a goal model."""
    header, prices = EVERY_MARKET
    data = match_file(tmp_path, f"2024-03-09,A,B,1,0,{prices}", header=FIXTURE + header)
    betting = {"markets": list(MARKETS)[:6], "sides": ["back", "lay"], "lay_spread": 0.06}
    offer_table = list_offers(timeline_of(data, commission=0.02, **betting), np.arange(1))
    results = result_probabilities(GRID)[None]
    forecasts = Forecasts(Question("1x2"), results, GRID[None], {}, {}, 0, 0.0)
    return modelled_offers(offer_table, replace(forecasts, rates=np.array([[RATES]])), 0)


def returns(offer, odds=None):
    """The net return on one unit at each score, worked out from the price alone."""
    market, odds = list(MARKETS.values())[offer["market"]], odds or offer["odds"]
    bet = market.terms[market.places[offer["selection"]]], float(offer["line"])
    share = np.array([settle(*bet, np.array(score, float)) for score in np.ndindex(16, 16)])
    gross = np.where(share > 0, share * (odds - 1), share) * (-1 if offer["side"] else 1)
    return np.where(gross > 0, gross * 0.98, gross)


def test_edge_kelly_and_the_worst_price_allow_for_pushes_halves_and_commission(offers):
    assert len(offers) == 2 * (3 + 6 + 2 + 2 + 2 + 3)
    staked = offers[offers["kelly"] > 0]
    assert all(staked[result].any() for result in ("half_win", "push", "half_loss", "side"))
    for offer, worst in zip(offers, worst_odds(offers, 0.03), strict=True):
        paid, chance = returns(offer), GRID.ravel()
        assert offer["edge"] == pytest.approx(paid @ chance)
        assert returns(offer, worst) @ chance == pytest.approx(0.03)
        best = minimize_scalar(
            lambda stake, paid=paid: -np.log1p(stake * paid) @ GRID.ravel(),
            bounds=(0, 0.99 / offer["risk"]),
            options={"xatol": 1e-9},
        )
        assert offer["kelly"] == pytest.approx(best.x, abs=1e-6)


def test_joint_kelly_across_markets_grows_as_fast_as_the_best_stakes_under_the_grid(offers):
    paid = np.array([returns(offer) for offer in offers])

    def growth(stakes):
        return np.log(np.maximum(1 + stakes @ paid, 1e-9)) @ GRID.ravel()

    cash = {"type": "ineq", "fun": lambda stakes: 1 - stakes @ offers["risk"]}
    bounds, start = [(0, 1)] * len(offers), np.zeros(len(offers))
    best = minimize(lambda x: -growth(x), start, bounds=bounds, constraints=cash, tol=1e-12)
    found = joint_stakes(offers, offers[:0], np.empty(0), 1.0)
    assert growth(found) == pytest.approx(-best.fun, rel=1e-6)
    assert growth(found) > 1.2 * max(map(growth, np.diag(offers["kelly"])))


def test_a_lay_risks_its_liability(tmp_path):
    header = "home_lay_odds,draw_lay_odds,away_lay_odds"
    lay = always("home", stake={"kind": "flat", "amount": 20})
    # Whoever quotes lay prices is an exchange, and takes 5%.
    for score, profit in (("1,0", -6.4), ("0,0", 19)):
        bets = bets_on(tmp_path, header, "1.32,6.6,12", lay, score, sides="lay", bankroll=7)
        assert bets["stake", "liability", "profit"].row(0) == pytest.approx((20, 6.4, profit))
    short = bets_on(tmp_path, header, "1.32,6.6,12", lay, sides="lay", bankroll=3.2)
    assert short["stake"].to_list() == pytest.approx([10])


def test_laying_needs_real_prices_or_a_spread_and_never_collects_the_margin(tmp_path):
    book = "home_odds,draw_odds,away_odds", "1.9,3.8,3.8", always("home")
    with pytest.raises(InputError, match=r"no 1x2 prices to lay.*lay_spread"):
        bets_on(tmp_path, *book, sides="lay")
    for spread, odds in ((0.1, 2.09), (0.01, 2.0)):
        bets = bets_on(tmp_path, *book, sides="lay", lay_spread=spread, margin="multiplicative")
        assert bets["odds"].to_list() == pytest.approx([odds])


def test_shopping_is_net_of_commission_and_within_one_line(tmp_path):
    book = "B365H,B365D,B365A,BFEH,BFED,BFEA", "3,3,2.4,3.1,3.1,2.7"
    shops = ["bet365", "betfair-exchange"]
    home = bets_on(tmp_path, *book, always("home"), bookmaker=shops)
    away = bets_on(tmp_path, *book, always("away"), "0,1", bookmaker=shops)
    free = bets_on(tmp_path, *book, always("home"), bookmaker=shops, commission=0)
    assert home["bookmaker", "profit"].row(0) == ("bet365", 2)
    assert away["profit", "commission"].row(0) == pytest.approx((1.615, 0.085))
    assert free["bookmaker", "odds"].row(0) == ("betfair-exchange", 3.1)
    book = "B365AH,B365AHH,B365AHA,GBAH,GBAHH,GBAHA", "-0.5,1.95,1.95,-1,2.6,1.5"
    shops = {"bookmaker": ["bet365", "gamebookers"], "markets": "handicap"}
    main, named = (
        bets_on(tmp_path, *book, always("away", **k), **shops) for k in ({}, {"line": 1})
    )
    assert main["line", "odds", "profit"].rows() == [(0.5, 1.95, -1)]
    assert named["line", "odds", "profit"].rows() == [(1, 1.5, 0)]


def test_a_book_under_min_book_is_left_out(tmp_path):
    rows = ["E0,09/03/2024,,A,B,1,0,2.1,4.3,4.3", "E0,09/03/2024,,C,D,1,0,2,4.2,4.2"]
    data = match_file(tmp_path, *rows, header=HEADER.replace("B365", "Max"))
    scenario = {"data": data, "betting": {"min_book": 0.95}, "strategies": {"s": always("home")}}
    assert run(scenario).bets["home"].to_list() == ["C"]


def test_draw_no_bet_and_double_chance_are_made_from_the_result_s_prices(tmp_path):
    book = "home_odds,draw_odds,away_odds", "2,4,3.5"
    refund = bets_on(tmp_path, *book, always("home"), "1,1", markets="draw-no-bet")
    either = bets_on(tmp_path, *book, always("home-or-draw"), "1,1", markets="double-chance")
    assert refund["odds", "profit"].row(0) == (1.5, 0)
    assert either["odds", "profit"].row(0) == pytest.approx((4 / 3, 1 / 3))


def test_a_line_that_moves_is_priced_back_to_the_bet_s_own(tmp_path):
    header = "AHh,B365AHH,B365AHA,AHCh,B365CAHH,B365CAHA"
    edges = [
        bets_on(tmp_path, header, f"-0.5,2,2,{line},2,2", always("home"), markets="handicap")[
            "closing_edge"
        ].item()
        for line in (-0.25, -0.5, -0.75)
    ]
    assert edges == pytest.approx([-0.13, 0, 0.12], abs=0.02)
    # A total's goals are Poisson: these closing prices are fair for a mean of 3.
    over = poisson.sf(3, 3)
    prices = f"2,1.9,{1 / over},{1 / (1 - over)}"
    header = "over_2.5_odds,under_2.5_odds,closing_over_3.5_odds,closing_under_3.5_odds"
    bets = bets_on(tmp_path, header, prices, always("over"), markets="totals")
    assert bets["closing_edge"].item() == pytest.approx(2 * poisson.sf(2, 3) - 1)
    assert bets["closing_odds"].item() == pytest.approx(1 / poisson.sf(2, 3))


def test_the_closing_price_of_a_line_that_can_push_is_the_fair_one(tmp_path):
    header = "AHh,B365AHH,B365AHA,AHCh,B365CAHH,B365CAHA"
    for line in (0, -0.25):
        prices = f"{line},2,2,{line},2.5,{5 / 3}"
        bets = bets_on(tmp_path, header, prices, always("home"), markets="handicap")
        assert bets["closing_odds"].item() == pytest.approx(2.5, abs=1e-3)


def test_the_market_s_edge_on_a_push_line_counts_the_stake_that_comes_back(tmp_path):
    header = "B365H,B365D,B365A,AHh,B365AHH,B365AHA"
    prices = f"{8 / 3},4,{8 / 3},0,1.9,1.9"
    bets = bets_on(tmp_path, header, prices, always("home"), markets="handicap")
    assert bets["market_edge"].item() == pytest.approx(0.75 * -0.05)


def test_markets_listed_in_another_order_give_the_same_bets():
    def bets(*markets):
        scenario = small(
            betting={"markets": markets, "bookmaker": ["soft", "loose"], "bankroll": 5},
            strategies={"s": {"kind": "buchdahl", "min_edge": -0.02}},
        )
        return run_on(small_league(), scenario).bets

    first = bets("1x2", "totals", "handicap")
    assert first["market"].n_unique() == 3
    assert first.equals(bets("handicap", "1x2", "totals"))


def test_a_model_bets_only_on_markets_that_it_can_price():
    def bets(markets, /, **own):
        scenario = small(
            betting={"markets": markets},
            models={"m": {"kind": "market"}},
            strategies={"s": {"kind": "favourite", "model": "m", **own}},
        )
        return run_on(small_league(), scenario).bets

    for markets in (["totals"], ["1x2", "totals"]):
        with pytest.raises(InputError, match=r"strategies\.s: its model cannot price totals"):
            bets(markets)
    with pytest.raises(InputError, match=r"betting\.markets, which lacks handicap"):
        bets(["1x2"], markets="handicap")
    with pytest.raises(InputError, match="no early prices from soft on btts"):
        bets(["btts"])
    placed = bets(["totals", "double-chance"], markets="double-chance")
    assert (
        placed.select((pl.col("market") == "double-chance") & (pl.col("probability") > 2 / 3))
        .to_series()
        .all()
    )
    assert placed.height == placed["match"].n_unique() > 0


def test_an_invented_lay_price_gives_no_edge_against_the_reference():
    markets = ["1x2", "totals", "handicap", "draw-no-bet", "double-chance"]
    betting = {"sides": "lay", "lay_spread": 0.0, "markets": markets, "reference": "sharp"}
    bets = run(small(betting=betting, strategies={"s": {"kind": "random"}})).bets
    assert set(bets["market"]) == set(markets)
    assert -1e-9 < bets["market_edge"].max() <= 0
