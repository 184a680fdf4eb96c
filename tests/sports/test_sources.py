"""Tennis-Data.co.uk and nflverse, from a local server and from their real files."""

import datetime as dt
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import polars as pl
import pytest
from publishers import CUP, NFL, TENNIS, workbook

import overround
from overround import InputError
from overround.data import download
from support import books_of, read, run, write


@pytest.fixture
def site(tmp_path, cache, monkeypatch):
    """A publisher on loopback, which serves a folder."""
    folder, asked = tmp_path / "site", []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    for tour, name in (("ATP", "2023"), ("WTA", "2023w")):
        (folder / name).mkdir(parents=True)
        (folder / name / "2023.xlsx").write_bytes(workbook(TENNIS.replace("ATP", tour), *CUP))
    write(folder / "games.csv", *NFL)
    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("OVERROUND_DATA")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSE", 0)
    url = f"http://127.0.0.1:{server.server_port}"
    tennis = {"source": "tennis-data", "seasons": "2023", "url": url}
    yield SimpleNamespace(
        folder=folder, asked=asked, tennis=tennis, nfl={"source": "nflverse", "url": url}
    )
    server.shutdown()
    server.server_close()


def test_each_file_is_downloaded_once(site):
    for _ in range(2):
        assert read(site.tennis | {"leagues": "wta"}).matches["league"].to_list() == ["WTA"] * 5
        assert read(site.nfl).matches.height == 3
    assert site.asked == ["/2023w/2023.xlsx", "/games.csv"]


def test_a_page_in_place_of_a_file_is_not_kept(site, cache):
    for name, table in (("2023/2023.xlsx", site.tennis), ("games.csv", site.nfl)):
        write(site.folder / name, "<html>", "<p>Come back later</p>")
        with pytest.raises(InputError, match="could not download"):
            read(table)
    assert not list(cache.rglob("*.*"))


def test_every_pair_of_columns_is_in_order_of_name(site):
    data = read(site.tennis)
    first = data.matches.row(0, named=True)
    names = ("", "_goals", "_games", "_rank")
    assert [first[f"home{each}"] for each in names] == ["Able A.", 0, 7, 80]
    assert [first[f"away{each}"] for each in names] == ["Young Z.", 2, 13, 5]
    assert books_of(data, match=0)["home", "away"].row(0) == (5.0, 1.2)


def test_stray_spellings_comments_and_dates_are_mended(site):
    data = read(site.tennis)
    assert pl.concat([data.matches["home"], data.matches["away"]]).n_unique() == 6
    assert data.matches["retired_after"].to_list() == [None, 1, None, None, None]
    assert data.matches["date"][-1] == dt.date(2023, 5, 4)
    assert data.defects["line"].to_list() == [6]


def test_a_tournament_dated_on_one_day_is_spread_over_its_rounds(site):
    rows = [",".join([*row.split(",")[:2], "2023-05-01", *row.split(",")[3:]]) for row in CUP]
    (site.folder / "2023/2023.xlsx").write_bytes(workbook(TENNIS, *rows))
    assert read(site.tennis).matches["date"].dt.day().to_list() == [1, 1, 2, 2, 3]


def test_the_nfls_lines_clock_and_moved_teams(site):
    data = read(site.nfl)
    assert data.matches["home", "away", "neutral", "spread"].rows() == [
        ("LV", "LAC", False, -2.5),
        ("LV", "LAC", False, -3.5),
        ("LA", "LV", True, 1.0),
    ]
    assert data.matches["date", "time"].row(0) == (dt.date(2004, 9, 14), dt.time(2))
    betting = {"markets": ["moneyline", "handicap"]}
    home = {"kind": "always", "selection": "home"}
    bets = run({"data": site.nfl, "betting": betting, "strategies": {"home": home}}).bets
    assert dict(bets["market", "profit"].rows()) == {
        "moneyline": pytest.approx(10 / 17),
        "handicap": -1,
    }


def ledger(data, source, start, strategy, **betting):
    scenario = {"data": source, "walk_forward": {"start": start}, "strategies": {"s": strategy}}
    bets = overround.run(scenario | {"betting": betting}, data=data).bets
    return bets.height, round(bets["profit"].sum(), 2), (bets["outcome"] == "returned").sum()


@pytest.mark.parametrize(
    ("rule", "wanted"), [("void", (11_253, -282.26, 0)), ("one-set", (11_526, -331.96, 0))]
)
def test_the_atps_favourites(data, rule, wanted):
    source, short = (
        {"source": "tennis-data", "seasons": "2021..2025"},
        {"kind": "favourite", "max_odds": 1.8},
    )
    assert (
        ledger(data, source, "2021-01-01", short, bookmaker="pinnacle", retirement=rule) == wanted
    )


def test_the_nbas_home_sides(data):
    source = {"source": "file", "path": data / "nba/games.csv", "sport": "basketball"}
    home = {"kind": "always", "selection": "home"}
    assert ledger(data, source, "2017-07-01", home, prices="closing") == (6_259, -256.67, 0)


@pytest.mark.parametrize(
    ("market", "selection", "wanted"),
    [
        ("moneyline", "home", (1_424, -59.38, 4)),
        ("handicap", "home", (1_424, -50.94, 33)),
        ("totals", "over", (1_424, -97.24, 13)),
    ],
)
def test_the_nfls_ledgers(data, market, selection, wanted):
    always = {"kind": "always", "selection": selection}
    assert ledger(data, {"source": "nflverse"}, "2021-07-01", always, markets=market) == wanted


def test_weighted_elo_scores_as_its_authors_does(data):
    """Angelini, Candila and De Angelis's own ratings have a log loss of .6301 on these seasons."""
    scenario = {"data": {"source": "tennis-data", "seasons": "2015..2025"}}
    lead = overround.feature_table(
        scenario, [{"kind": "elo", "on": "games", "newcomer": 0}], data=data
    )
    matches = overround.load_data(scenario, data=data).matches.with_columns(
        lead[:, -1].alias("lead")
    )
    won = (pl.col("home_goals") - pl.col("away_goals")).sign()
    loss = (1 + 10 ** (-won * pl.col("lead") / 400)).log().filter(pl.col("season") >= "2021").mean()
    assert matches.select(loss).item() == pytest.approx(0.6301, abs=0.004)
