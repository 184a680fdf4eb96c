"""Who pays commission, and on what."""

import pytest

from support import match_file, run, write

MATCH = "E0,16/03/2024,15:00,Ash,Oak,1,0"
FEED = "date,home,away,bookmaker,selection,side,price,known_at"


def quote(bookmaker, price, side="back"):
    return "\n".join(
        f"2024-03-16 15:00,Ash,Oak,{bookmaker},{name},{side},{odds},2024-03-16T14:50Z"
        for name, odds in (("home", price), ("draw", 3.7), ("away", 3.9))
    )


def backed(folder, *quotes, **betting):
    join = {"source": "file", "path": write(folder / "feed.csv", FEED, *quotes)}
    strategy = {"kind": "always", "selection": "home", "stake": {"amount": 100}}
    data = match_file(folder, MATCH) | {"join": [join]}
    betting |= {"prices": "closing"}
    return run({"data": data, "betting": betting, "strategies": {"s": strategy}}).bets


@pytest.mark.parametrize(
    ("name", "profit"),
    [("betfair_ex_uk", 95), ("Smarkets", 95), ("matchbook", 95), ("betfair", 100), ("acme", 100)],
)
def test_an_exchange_is_known_by_its_name(tmp_path, name, profit):
    assert backed(tmp_path, quote(name, 2))["profit"].item() == pytest.approx(profit)


def test_whoever_quotes_lay_prices_is_an_exchange(tmp_path):
    bets = backed(tmp_path, quote("acme", 2), quote("acme", 2.02, "lay"))
    assert bets["profit"].item() == pytest.approx(95)


@pytest.mark.parametrize(
    ("price", "where", "profit"), [(2.01, "acme", 100), (2.1, "smarkets", 107.8)]
)
def test_a_bookmaker_beside_an_exchange_pays_none(tmp_path, price, where, profit):
    quotes = quote("acme", 2), quote("smarkets", price)
    bets = backed(tmp_path, *quotes, bookmaker=["acme", "smarkets"], commission=0.02)
    assert bets["bookmaker", "profit"].row(0) == (where, pytest.approx(profit))


@pytest.mark.parametrize(("exchange", "profit"), [("Betfair Exchange", 0), ("Smarkets", -5)])
def test_only_betfair_nets_two_asian_lines(tmp_path, exchange, profit):
    log = write(
        tmp_path / "bets.csv",
        "date,home,away,market,selection,line,odds,stake,bookmaker",
        *(f"2024-03-16,Ash,Oak,handicap,home,{line},2,100,{exchange}" for line in (-0.5, -1.5)),
    )
    strategies = {"s": {"kind": "recorded", "path": log}}
    bets = run({"data": match_file(tmp_path, MATCH), "strategies": strategies}).bets
    assert bets["profit"].sum() == pytest.approx(profit)
