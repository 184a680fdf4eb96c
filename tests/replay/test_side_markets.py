"""Side markets from a file's headers to a bet's profit. The tables are worked by hand."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.stats import poisson

import overround
from overround.errors import InputError
from overround.markets.catalogue import BUILT_IN, MARKETS, SELECTIONS
from overround.markets.margin import between_sides
from overround.replay.joint import joint_stakes
from overround.replay.offer import OFFER
from support import SMALL, read, run, run_on, small, write

RESULTS = ("home", "draw", "away")
SCORES = [name.replace("-", "_") for name in MARKETS["correct-score"].names]
# Each statistic's home and away counts, in four matches.
FACTS = {
    "goals": [(2, 1), (0, 0), (4, 4), (1, 5)],
    "half_time_goals": [(0, 1), (0, 0), (3, 0), (1, 1)],
    "corners": [(7, 3), (4, 4), (2, 9), (5, 4)],
    "yellows": [(1, 2), (0, 0), (3, 3), (2, 0)],
    "reds": [(1, 0), (0, 0), (0, 1), (0, 0)],
    "throws": [(20, 21), (18, 22), (30, 9), (25, 25)],
}
W, H, R, HL, L = "won", "half-won", "returned", "half-lost", "lost"


def matches(prices, **changed):
    columns = {
        f"{side}_{name}": [pair[at] for pair in pairs]
        for name, pairs in (FACTS | changed).items()
        for at, side in enumerate(("home", "away"))
    }
    dates = [f"2024-03-{day:02}" for day in (2, 9, 16, 23)]
    table = pl.DataFrame({"date": dates, "home": list("ABCD"), "away": list("EFGH"), **columns})
    return {"source": "file", "table": table.with_columns(**prices)}


def two_way(stem, line):
    return {f"{stem}_{side}_{line}_odds": 1.9 for side in ("over", "under")}


def three_way(stem):
    return {f"{stem}_{side}_odds": 2.8 for side in RESULTS}


def handicap(stem, line):
    prices = {f"{stem}_handicap_{side}_odds": 1.9 for side in ("home", "away")}
    return prices | {f"{stem}_handicap_line": line}


def scores(stem="correct_score", odds=17.0):
    return {f"{stem}_{score}_odds": odds for score in SCORES}


BOTH_RESULTS = {f"ht_ft_{half}_{full}_odds": 8.0 for half in RESULTS for full in RESULTS}


def bet(data, market, where="odds > 1", **betting):
    betting = {"markets": market, "commission": 0, **betting}
    return run({"data": data, "betting": betting, "strategies": {"s": {"where": where}}})


@pytest.mark.parametrize(
    ("market", "prices", "selection", "outcomes"),
    [
        ("half-time-1x2", three_way("half_time"), "draw", [L, W, L, W]),
        ("half-time-1x2", three_way("ht"), "away", [W, L, L, L]),
        ("half-time-totals", two_way("half_time", 1.25), "over", [HL, L, W, W]),
        ("half-time-handicap", handicap("first_half", 0.25), "away", [W, HL, L, HL]),
        ("half-time-away-totals", two_way("half_time_away", 0.5), "under", [L, W, W, L]),
        ("home-totals", two_way("home", 1.75), "over", [H, L, W, L]),
        ("away-totals", two_way("away", 1), "under", [R, W, L, L]),
        ("corners-1x2", three_way("corners"), "home", [W, L, L, W]),
        ("corners-totals", two_way("corners", 9), "over", [W, L, W, R]),
        ("corners-totals", two_way("corners", "10_5"), "over", [L, L, W, L]),
        ("corners-handicap", handicap("corners", -0.75), "home", [W, L, L, H]),
        ("corners-home-totals", two_way("home_corners", 4.5), "over", [W, L, L, W]),
        ("cards-totals", two_way("cards", 5), "over", [R, L, W, L]),
        ("cards-1x2", three_way("cards"), "home", [W, L, L, W]),
        ("throws-totals", two_way("throws", 40.5), "over", [W, L, L, W]),
        ("correct-score", scores(), "2-1", [W, L, L, L]),
        ("correct-score", scores(), "1-2", [L, L, L, L]),
        ("correct-score", scores(), "other-draw", [L, L, W, L]),
        ("correct-score", scores(), "other-away", [L, L, L, W]),
        ("half-time-full-time", BOTH_RESULTS, "away-home", [W, L, L, L]),
        ("half-time-full-time", BOTH_RESULTS, "home-draw", [L, L, W, L]),
    ],
)
def test_settlement_tables(market, prices, selection, outcomes):
    bets = bet(matches(prices), market, f"selection = '{selection}'").bets
    assert bets["outcome"].to_list() == outcomes
    odds = bets["odds"][0]
    pays = {W: odds - 1, H: (odds - 1) / 2, R: 0, HL: -0.5, L: -1}
    assert bets["profit"].to_list() == pytest.approx([pays[each] for each in outcomes])


@pytest.mark.parametrize("market", ["correct-score", "half-time-full-time"])
def test_just_one_selection_wins_in_each_match(market):
    bets = bet(matches(scores() | BOTH_RESULTS), market).bets
    assert bets.filter(outcome=W)["home"].to_list() == list("ABCD")


@pytest.mark.parametrize("accounts", [{}, {"unnamed": {"max_stake": 5}}])
def test_a_bet_whose_own_statistic_is_missing_has_no_result(accounts):
    prices = (
        two_way("corners", 9.5) | two_way("ht", 0.5) | {"over_2.5_odds": 1.9, "under_2.5_odds": 1.9}
    )
    corners, halves = [(7.0, 3), (-1, -1), (None, 9), (4.5, 4)], [(0, 1), (1, 0), (3, 0), (1, 1)]
    betting = {"markets": ["totals", "corners-totals", "half-time-totals"]}
    data, strategies = (
        matches(prices, corners=corners, half_time_goals=halves),
        {"s": {"where": "selection = 'over'"}},
    )
    result = run({"data": data, "betting": betting, "accounts": accounts, "strategies": strategies})
    figures = result.summary["strategies"]["s"]
    assert [figures[key] for key in ("bets", "staked", "asked")] == [8, 8, 8]
    assert result.unsettled.height == 4
    assert figures["profit"] == pytest.approx(7 * 0.9 - 1)


def test_corners_are_not_settled_after_extra_time():
    data = matches(two_way("corners", 9.5) | {"status": pl.Series(["FT", "AET", "FT", "FT"])})
    result = bet(data | {"extra_time": "draw"}, "corners-totals", "selection = 'over'")
    assert result.bets["outcome"].to_list() == [W, W, L]
    assert result.unsettled["home"].to_list() == ["B"]


@pytest.mark.parametrize(
    ("market", "message"),
    [
        (
            "fouls-totals",
            "home_fouls and away_fouls, which the data lacks. Its statistics.*corners",
        ),
        ("corners-1x2", "on corners-1x2.*but some on corners-totals"),
        ("corner", "there is no market 'corner'.*corners-totals"),
    ],
)
def test_a_market_that_the_data_lacks_is_refused(market, message):
    with pytest.raises(InputError, match=message):
        bet(matches(two_way("corners", 9.5)), market)


def test_the_ends_of_the_ladder_are_no_prices():
    lays = scores("lay_correct_score", 20.0) | {"lay_correct_score_3_3_odds": 1000.0}
    bets = bet(matches(scores() | lays), "correct-score", "home = 'A'", sides="lay").bets
    assert bets.height == 18
    assert "3-3" not in bets["selection"]
    assert bets["profit"].sum() == pytest.approx(17 - 19)


def test_which_correct_score_books_are_whole_and_sound():
    def books(prices):
        return read(matches(prices)).quotes.filter(market="correct-score").height // 19

    assert books(scores("acme_correct_score", 13.0)) == 4
    assert books(scores("smarkets_correct_score", 13.0)) == 0
    assert books(scores() | {"correct_score_0_0_odds": pl.Series([17.0, None, 0, 17])}) == 2
    assert books(scores() | {"correct_score_4_0_odds": 50.0}) == 0
    main = {"home_odds": 1.3, "draw_odds": 5.5, "away_odds": 11.0}
    for favoured, kept in (("2_0", 4), ("0_2", 0)):
        assert books(main | scores(odds=22.0) | {f"correct_score_{favoured}_odds": 4.0}) == kept


def test_the_margin_comes_out_where_the_spread_is_wide():
    back, lay = np.array([[2.0, 2.04, 19.0]]), np.array([[2.02, 2.06, 1000.0]])
    (fair,) = between_sides(back, lay)
    assert fair.sum() == pytest.approx(1)
    assert (1 / lay <= fair).all()
    assert (fair <= 1 / back).all()
    assert 1 / fair[2] > 70


@pytest.mark.parametrize(
    ("market", "selection", "period", "read_as", "outcome"),
    [
        ("Correct Score", "2 - 1", "", "correct-score", W),
        ("", "Correct score 1:0", "", "correct-score", L),
        ("CORRECT_SCORE", "Any Other Home Win", "", "correct-score", L),
        ("HT/FT", "Corner Town/Ash", "", "half-time-full-time", W),
        ("Half Time/Full Time", "X/1", "", "half-time-full-time", L),
        ("Half Time", "Corner Town", "", "half-time-1x2", W),
        ("h2h_h1", "Ash", "", "half-time-1x2", L),
        ("", "2", "1st half", "half-time-1x2", W),
        ("", "Corner Town", "", "1x2", L),
        ("First Half Goals 0.5", "Over", "", "half-time-totals", W),
        ("Corners Over/Under 9.5", "Under 9.5 Corners", "", "corners-totals", L),
        ("alternate_totals_corners", "Over 10", "", "corners-totals", R),
        ("", "Ash -3.5 corners", "", "corners-handicap", W),
        ("Total Cards", "Over 4.5", "", "cards-totals", W),
        ("", "Ash over 2.5", "", "home-totals", L),
        ("away-totals", "under 1.5", "", "away-totals", W),
        ("throws-home-totals", "over 19.5", "", "throws-home-totals", W),
        ("Corners", "Over 4.5", "1st half", None, None),
        ("Second Half Goals", "Over 0.5", "", None, None),
        ("Half Time Correct Score", "0-1", "", None, None),
        ("BTTS", "Yes", "1st half", None, None),
        ("Correct Score", "4-0", "", None, None),
        ("fouls-totals", "over 20.5", "", "fouls-totals", None),
    ],
)
def test_a_log_of_side_bets(tmp_path, market, selection, period, read_as, outcome):
    header = "date,home,away,market,selection,period,odds,stake"
    rows = [f"2024-03-02,Ash,Corner Town,{market},{selection},{period},2,1"]
    log = write(tmp_path / "bets.csv", header, *rows, "2024-03-09,B,F,,draw,,3,1")
    data = matches({"home": pl.Series(["Ash", *"BCD"]), "away": pl.Series(["Corner Town", *"FGH"])})
    result = run({"data": data, "strategies": {"s": {"kind": "recorded", "path": str(log)}}})
    bets = pl.concat([result.bets, result.unsettled])
    assert bets.filter(odds=2)["market", "outcome"].rows() == [(read_as or "other", outcome)]


def test_a_feed_gives_a_side_handicap_each_team_its_own_line(tmp_path):
    rows = [f"2024-03-02,A,E,acme,spreads_corners,{each},1.9" for each in ("home,-3.5", "E,3.5")]
    feed = write(
        tmp_path / "feed.csv", "date,home,away,bookmaker,market,selection,line,price", *rows
    )
    bets = bet(
        matches({}) | {"join": {"source": "file", "path": str(feed)}}, "corners-handicap"
    ).bets
    assert bets["selection", "line", "outcome"].rows() == [("home", -3.5, W), ("away", 3.5, L)]


def test_the_simulated_league_prices_each_market_truly_and_changes_no_other():
    side = [name for name in BUILT_IN[6:] if "away" not in name and name != "moneyline"]
    data = SMALL | {"noise": 0, "margin": 0, "teams": 6}
    plain, more = read(data), read(data | {"markets": side})
    assert more.quotes.filter(~pl.col("market").is_in(side)).equals(plain.quotes)
    assert more.matches.equals(plain.matches)
    bets = bet(data, side, bookmaker="soft", bankroll=1e6).bets
    assert bets["closing_edge"].abs().max() < 1e-6
    chance = pl.col("market_probability")
    surprise = ((pl.col("outcome") == W) - chance).sum() / (chance * (1 - chance)).sum().sqrt()
    found = bets.group_by("market", "selection").agg(z=surprise)
    assert found["market"].n_unique() == len(side)
    assert found["z"].abs().max() < 4


def test_a_sweep_counts_only_the_side_bets_that_have_a_result():
    data = matches(two_way("corners", 9.5), corners=[(7, 3), (-1, -1), (2, 9), (5, 4)])
    strategies = {"s": {"where": "selection = 'over'"}}
    scenario = {"data": data, "betting": {"markets": "corners-totals"}, "strategies": strategies}
    swept = overround.sweep(
        scenario | {"sweep": {"strategies.s.min_odds": [1.1, 1.2]}}, cache=False
    )
    assert swept.variants["bets"].to_list() == [3, 3]


def test_a_strategy_can_keep_to_a_market_with_a_high_code():
    names = [f"thing{number}-totals" for number in range(16)]
    assert MARKETS[[name for name in names if MARKETS[name]][-1]].code >= 64
    data = matches(two_way("thing15", 4.5) | three_way("corners"), thing15=FACTS["corners"])
    for own in (names[-1], "corners-1x2"):
        strategies = {"s": {"kind": "favourite", "markets": own}}
        betting = {"markets": [names[-1], "corners-1x2"]}
        bets = run({"data": data, "betting": betting, "strategies": strategies}).bets
        assert set(bets["market"]) == {own}


def offers(*bets):
    made = np.zeros(len(bets), OFFER)
    for offer, (market, selection, line, chance, odds) in zip(made, bets, strict=True):
        offer["market"], offer["selection"] = MARKETS[market].code, SELECTIONS.index(selection)
        offer["line"], offer["win"], offer["odds"] = line, chance, odds
    made["risk"], made["home_rate"], made["away_rate"] = 1, 1.5, 1.0
    made["loss"], made["gain"] = 1 - made["win"], made["odds"] - 1
    made["edge"] = made["win"] * made["odds"] - 1
    return made


def best_stakes(chances, wins, odds):
    def shrinking(stakes):
        return -np.log1p((np.array(wins) * odds - 1) @ stakes) @ chances

    return minimize(shrinking, [0.01] * len(odds), bounds=[(0, 0.4)] * len(odds), tol=1e-14).x


@pytest.mark.parametrize("case", ["halves", "corners", "apart"])
def test_joint_kelly_knows_which_bets_go_together(case):
    if case == "halves":  # a goal by half time, and one by full time
        early, ever = poisson.sf(0, 2.5 * 0.44), poisson.sf(0, 2.5)
        bets = ("half-time-totals", "over", 0.5, early, 1.7), ("totals", "over", 0.5, ever, 1.13)
    else:
        early, ever = 0.4, 0.55
        second = ("corners-totals", "over", 9.5) if case == "corners" else ("totals", "over", 2.5)
        bets = ("corners-totals", "over", 10.5, early, 2.9), (*second, ever, 2.05)
    chances = [early, 0, ever - early, 1 - ever]
    if case == "apart":
        chances = np.outer([early, 1 - early], [ever, 1 - ever]).ravel()
    new = offers(*bets)
    expected = best_stakes(chances, [(1, 1), (1, 0), (0, 1), (0, 0)], new["odds"])
    assert joint_stakes(new, new[:0], np.empty(0), 1.0) == pytest.approx(expected, abs=1e-4)


def test_joint_kelly_refuses_a_market_that_it_does_not_know():
    strategies = {"s": {"where": "odds > 1", "stake": {"kind": "joint-kelly"}}}
    data, betting = matches(two_way("throws", 40.5)), {"markets": "throws-totals"}
    with pytest.raises(InputError, match="does not know how bets on throws-totals go together"):
        run({"data": data, "betting": betting, "strategies": strategies})


def test_side_markets_pass_the_audit():
    betting = {"markets": ["corners-handicap", "correct-score"], "reference": "sharp"}
    scenario = small(betting=betting, strategies={"s": {"where": "fair_edge > 0"}})
    assert overround.audit(scenario).passed


def ledgers(path, **bets):
    """The bets and the profit at one unit, for each name's market and `where`."""
    strategies = {name: {"markets": each[0], "where": each[1]} for name, each in bets.items()}
    betting = {"markets": sorted({each[0] for each in bets.values()}), "commission": 0}
    dataset = read(source := {"source": "file", "path": str(path)})
    tables = {"data": source, "betting": betting | {"bankroll": 1e6}, "strategies": strategies}
    figures = run_on(dataset, tables).summary["strategies"]
    return {name: (each["bets"], each["profit"]) for name, each in figures.items()}, dataset.defects


def test_real_correct_score_ledgers(data):
    found, _ = ledgers(
        data / "markets/correct_score.csv.gz",
        level=("correct-score", "selection = '1-1'"),
        other=("correct-score", "selection = 'other-home'"),
    )
    assert found["level"] == pytest.approx((3322, 55.30), abs=0.005)
    assert found["other"] == pytest.approx((3322, -1030.79), abs=0.005)


def test_real_half_time_and_corners_ledgers(data):
    """A plain count of every book that sums to 0.99–1.25 has a few bets that are refused here."""
    path = data / "markets/half_time_and_corners.csv.gz"
    found, defects = ledgers(
        path,
        draw=("half-time-1x2", "selection = 'draw'"),
        over=("corners-totals", "selection = 'over' and line = 9.5"),
    )
    # Line 28,349's match again, a day later and with other prices.
    repeated = [28_356]
    # The half-time and the full-time prices have opposite clear favourites.
    swapped = [9210, 9719, 12_649, 13_768, 15_908, 19_124, 25_838]
    reversed_books = defects.filter(pl.col("reason").str.contains("clear underdog"))
    assert sorted(reversed_books["line"]) == swapped

    rows = pl.read_csv(path, infer_schema_length=None).with_row_index("line", 2)
    level = pl.col("home_half_time_goals") == pl.col("away_half_time_goals")
    many = pl.col("home_corners") + pl.col("away_corners") > 9.5
    for name, refused, returns, plain in (
        ("draw", repeated + swapped, level * pl.col("half_time_draw_odds"), (36_165, -3270.81)),
        ("over", repeated, many * pl.col("corners_over_9.5_odds"), (33_393, -2338.73)),
    ):
        profit = rows.filter(pl.col("line").is_in(refused)).select((returns - 1).sum()).item()
        assert np.add(found[name], (len(refused), profit)) == pytest.approx(plain, abs=0.005)


def test_a_market_of_ones_own_is_read_settled_and_priced(tmp_path):
    plugin = write(
        tmp_path / "mine.py",
        "from overround import above, add_market",
        "back = above(0, 0, -1, 1, by=0.5) & above(1, -1, 0, 0, by=0.5)",
        "add_market('home-comeback', {'yes': back, 'no': ~back}, ('goals', 'half_time_goals'))",
    )
    prices = {"acme_home_comeback_yes_odds": 20.0, "acme_home_comeback_no_odds": 1.03}
    bets = bet(matches(prices), "home-comeback", "selection = 'yes'", own_markets=str(plugin)).bets
    assert bets["bookmaker", "outcome"].rows() == [("acme", each) for each in (W, L, L, L)]
    betting = {"markets": ["home-comeback", "half-time-full-time"]}
    found = run(
        small(models={"m": {"kind": "poisson", "retrain": "season"}}, betting=betting)
    ).market_forecasts
    own, built_in = (found.filter(selection=each)["probability"] for each in ("yes", "away-home"))
    assert own.to_numpy() == pytest.approx(built_in.to_numpy())


@pytest.mark.parametrize(
    ("name", "by", "message"),
    [("totals", 0.5, "a new name"), ("leads", 0, "one selection must win")],
)
def test_an_unsound_market_is_refused(name, by, message):
    leads = overround.above(1, -1, by=by)
    with pytest.raises(InputError, match=message):
        overround.add_market(name, {"yes": leads, "no": ~leads})
