"""Tennis-Data.co.uk and nflverse, from a local server and from their real files."""

import datetime as dt
import io
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace
from xml.sax.saxutils import escape

import polars as pl
import pytest

import overround
from overround import InputError
from overround.data import download
from support import books_of, read, run, write

TENNIS = (
    "ATP,Tournament,Date,Surface,Round,Winner,Loser,WRank,LRank,W1,L1,W2,L2,Wsets,Lsets,Comment,"
    "PSW,PSL"
)
CUP = (
    "1,Cup,2023-05-01,Clay,Quarterfinals,Young Z. ,Able A.,5,80,6,1,7,6,2,0,Completed,1.2,5",
    "1,Cup,2023-05-01,Clay,Quarterfinals,De Witt B.C.,Moss M.,9,NR,3,6,2,1,0,1,Rrtired,1.5,2.7",
    "1,Cup,2023-05-03,Clay,Semifinals,Young Z.,De Witt B. C.,5,9,6,3,6,4,2,0,Completed,1.7,2.2",
    "1,Cup,2023-05-03,Clay,Semifinals,Kent K.,Lowe L.,7,8,,,,,,,Walkover,1.9,1.9",
    "1,Cup,2022-05-04,Clay,The Final,Kent K.,Young Z.,7,5,6,4,6,4,2,0,Completed,2.5,1.6",
)
NFL = (
    "season,game_type,week,gameday,gametime,away_team,away_score,home_team,home_score,location,"
    "away_moneyline,home_moneyline,spread_line,away_spread_odds,home_spread_odds,total_line,"
    "under_odds,over_odds,div_game,roof,away_qb_name,home_qb_name",
    "2004,REG,1,2004-09-13,09:00,SD,10,OAK,13,Home,,,2.5,,,40,,,1,outdoors,Al,Bo",
    "2020,REG,1,2020-09-13,13:00,LAC,17,LV,20,Home,150,-170,3.5,-110,-110,44,-105,-115,1,dome,Cy,Di",
    "2020,SB,21,2021-02-07,18:30,LV,,LA,,Neutral,-120,100,-1,-110,-110,50,-110,-110,0,dome,,",
)


def workbook(*lines):
    cell = '<c t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'.format
    link = '<Relationships><Relationship Id="s" Type="/relationships/{}" Target="{}"/>{}'.format
    rows = (f"<row>{''.join(map(cell, escape(line).split(',')))}</row>" for line in lines)
    sheets = '<sheets><sheet name="a" r:id="s"/></sheets>'
    parts = {
        "_rels/.rels": link("officeDocument", "xl/workbook.xml", "</Relationships>"),
        "xl/workbook.xml": f'<workbook xmlns:r="r">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/a.xml", "</Relationships>"),
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as book:
        for name, text in parts.items():
            book.writestr(name, text)
    return packed.getvalue()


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
