"""A file as people save it gives what the clean one gives, or says why it cannot."""

import datetime as dt
import zipfile

import polars as pl
import pytest

from overround import InputError, storage
from overround.data.reading.cells import read_numbers
from support import match_file, read, run, write

HEADER = "Date,Time,Home,Away,HG,AG,HomeOdds,DrawOdds,AwayOdds"
CLEAN = f"""{HEADER}
2021-08-14,15:00,Münster,Bay Town,1,0,1.5,4,7.5
2021-09-01,19:45,Bay Town,Münster,2,2,2,3.5,3.75
"""


def facts(path, **settings):
    data = read({"source": "file", "path": path, **settings})
    return data.matches.drop("file", "line").rows(), data.quotes.fill_nan(None).rows()


def swapped(*pairs):
    text = CLEAN
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        text = text.replace(old, new)
    return text


def dated(first, second):
    return swapped("2021-08-14", first, "2021-09-01", second)


SAVED = {
    "semicolons and decimal commas": swapped(",", ";", ".", ","),
    "tabs": swapped(",", "\t"),
    "a title and empty rows": "Results, 2021\n\n" + swapped("7.5\n", "7.5\n,,,\n \n"),
    "quotes": "\n".join('"' + row.replace(",", '", "') + '"' for row in CLEAN.splitlines()),
    "other headers": swapped(HEADER, "DATE,Kick-off,Home Team,away_team,FTHG,FTAG,1,X,2"),
    "a score": swapped("HG,AG", "Score", "1,0,", "1–0,", "2,2,2", "2:2,2"),
    "month first": dated("8/14/2021", "9/1/2021"),
    "dots": dated("14.08.21", "01.09.21"),
    "month names": dated('"Sat, Aug 14th, 2021"', "1 September 2021"),
    "serial numbers": dated("44422", "44440").replace("15:00", "0.625"),
    "midnight": dated("2021-08-14 00:00:00+02:00", "2021-09-01T00:00:00Z"),
    "zones": swapped("Time,", "", ",15:00", "T14:00Z", ",19:45", " 20:45:00+02:00"),
    "GMT in the header": swapped("Date,Time", "date_GMT", ",15:00", " 2:00pm", ",19:45", " 6:45pm"),
    "fractions": swapped("1.5,4,7.5", "1/2,3,13/2", "2,3.5,3.75", "Evens,5/2,11/4"),
    "American": swapped("1.5,4,7.5", "-200,+300,650", "2,3.5,3.75", "100,250,+275"),
    "split accents": swapped("Town,Münster", "Town,Mu\u0308nster\xa0"),
    "a row twice": CLEAN + CLEAN.splitlines()[1],
    "a header for each season": swapped(
        "2021-09-01,19:45,Bay Town,Münster", HEADER.replace("Home,Away", "Away,Home") + "\n"
        "2021-09-01,19:45,Münster,Bay Town"
    ),
}  # fmt: skip


@pytest.fixture
def clean(tmp_path):
    found = facts(write(tmp_path / "clean.csv", CLEAN))
    assert found[0][0][5:11] == (dt.date(2021, 8, 14), dt.time(15), "Münster", "Bay Town", 1, 0)
    assert [row[8] for row in found[1][:3]] == [1.5, 4, 7.5]
    return found


@pytest.mark.parametrize("way", SAVED)
def test_the_same_result(tmp_path, clean, way):
    assert facts(write(tmp_path / "m.csv", SAVED[way])) == clean


def test_parquet(tmp_path, clean):
    pl.read_csv(CLEAN.encode(), try_parse_dates=True).write_parquet(tmp_path / "m.parquet")
    assert facts(tmp_path / "m.parquet") == clean


def test_columns_and_timezone(tmp_path, clean):
    text = swapped(HEADER, "Tag,Zeit,Heim,Gast,T1,T2,Q1,QX,Q2", "15:", "16:", "19:", "20:")
    names = "date time home away home_goals away_goals home_odds draw_odds away_odds".split()  # noqa: SIM905
    columns = dict(zip(names, text.split()[0].split(","), strict=True))
    path = write(tmp_path / "m.csv", text)
    assert facts(path, columns=columns, timezone="Europe/Berlin") == clean


def test_day_and_month_are_never_guessed(tmp_path):
    path = write(tmp_path / "m.csv", dated("08/09/2021", "01/09/2021"))
    with pytest.raises(InputError, match=r"line 2: '08/09/2021' is ambiguous.*date_order"):
        facts(path)
    assert facts(path, date_order="month-first")[0][0][5] == dt.date(2021, 1, 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dated("14/08/2021", "09/15/2021"), "day first on line 2.*month first on line 3"),
        (dated("2021-02-30", "2021-09-01"), "line 2: '2021-02-30' is not a date"),
        (dated("14.08.", "01.09."), "line 2: '14.08.' is not a date"),
        (swapped("19:45", "evening"), "line 3: 'evening' is not a time"),
        (swapped("Date", "When"), 'no date column.*columns = { date = "..." }'),
        (swapped("AG", "Conceded"), "no away_goals column"),
        (swapped(".", ","), "line 2, has more columns"),
        (swapped("Bay Town,1", '"Bay Town,1'), "line 2: a quotation mark"),
        (CLEAN + CLEAN.splitlines()[1].replace("7.5", "7"), "its prices.*line 2 and.*line 4"),
        (CLEAN.partition("\n")[2], "has no header"),
        ("<html>\n<p>Not found</p>", "no date or home or away column"),
    ],
)
def test_refusals_name_their_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        facts(write(tmp_path / "m.csv", text))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1,250", "2,5"], [1.25, 2.5]),
        (["1,250", "2.5"], [1250, 2.5]),
        (["1.250", "€ 3.000,5"], [1250, 3000.5]),
        (["1,250", "1,000,000", "45%"], [1250, 1e6, 0.45]),
        (["1,250", "7"], [None, 7]),
    ],
)
def test_separators_in_numbers(written, meant):
    (values,), _ = read_numbers(pl.DataFrame({"n": written}), ["n"])
    assert pl.Series(values, nan_to_null=True).to_list() == meant


@pytest.mark.parametrize("padding", ["", ",,,"])
def test_a_pasted_season_with_fewer_columns(tmp_path, padding):
    header = "Date,Home,Away,HG,AG,BWH,BWD,BWA,PSH,PSD,PSA,P>2.5,P<2.5"
    rows = [f"2020-05-1{i},A{i},B{i},1,0,2,3.5,4,2,3.5,4,1.9,1.9" for i in range(3)]
    rows += [
        f"2020-08-1{i},A{i},B{i},1,0,2,3.5,4,1.9,1.9{',1.9' * bool(padding)},," for i in range(3)
    ]
    rows = rows if padding else [row.rstrip(",") for row in rows]
    with pytest.raises(InputError, match=r"from line 5.*pasted"):
        read(match_file(tmp_path, *rows, header=header))


def test_books_in_words(tmp_path):
    books = {
        "Pinnacle closing {} odds": ("home", "draw", "away"),
        "lay_{}_odds": ("home", "draw", "away"),
        "{}_3.25_odds": ("over", "under"),
        "handicap_{}_odds": ("home", "away"),
        "odds_btts_{}": ("yes", "no"),
        "dnb_{}_odds": ("home", "away"),
        "{}_odds": ("home_or_draw", "home_or_away", "draw_or_away"),
    }
    header = ",".join(book.format(name) for book, names in books.items() for name in names)
    row = "2021-08-14,A,B,-1.75,2,3.5,4,2.1,3.7,4.2" + ",1.9,1.9" * 4 + ",1.25,1.3,1.8"
    data = read(match_file(tmp_path, row, header=f"date,home,away,handicap_line,{header}"))
    assert set(data.quotes["bookmaker", "timing", "market", "side", "line"].rows()) == {
        ("pinnacle", "closing", "1x2", "back", 0),
        ("unnamed", "early", "1x2", "lay", 0),
        ("unnamed", "early", "totals", "back", 3.25),
        ("unnamed", "early", "handicap", "back", -1.75),
        *(("unnamed", "early", m, "back", 0) for m in ("btts", "draw-no-bet", "double-chance")),
    }


def test_a_match_marked_as_unplayed_is_not_nil_nil(tmp_path):
    table = match_file(
        tmp_path, "2021-08-14,A,B,0,0,incomplete", header="date,home,away,hg,ag,status"
    )
    assert read(table).matches["home_goals"].to_list() == [None]


def test_limits_are_kept_before_anything_is_parsed(tmp_path):
    with (tmp_path / "vast.csv").open("wb") as file:
        file.truncate(storage.LARGEST + 1)
    with zipfile.ZipFile(tmp_path / "sparse.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", '<dimension ref="A1:XFD1048576"/>')
    write(tmp_path / "wide.csv", CLEAN + "," * 5000)
    for name in ("vast.csv", "sparse.xlsx", "wide.csv"):
        with pytest.raises(InputError, match="limit"):
            facts(tmp_path / name)


def test_extra_columns_are_features_only_once_declared(data):
    table = {"source": "file", "path": data / "user-files/footystats_epl_2018-19.csv"}
    model = {"kind": "softmax", "features": ["Pre-Match PPG (*)"], "retrain": "never"}
    scenario = {"walk_forward": {"start": "2019-03-01"}, "models": {"m": model}}
    with pytest.raises(InputError, match=r"pre_match_ppg_home.*only known after"):
        run({"data": table, **scenario})
    with pytest.raises(InputError, match="own statistic"):
        read({**table, "known_before": "home_xg"})
    declared = run({"data": {**table, "known_before": "pre_match_*"}, **scenario})
    assert declared.summary["models"]["m"]["forecasts"] > 90


def test_the_workbook_gives_the_bets_of_its_csv_files(data):
    leagues = ["E0", "E3", "SC0", "D1", "SP2", "G1"]
    workbook = {"source": "file", "path": data / "user-files/all-euro-data-2018-2019.xlsx"}
    scenario = {"betting": {"bookmaker": "bet365"}, "strategies": {"f": {"kind": "favourite"}}}
    bets = [
        run({"data": {**table, "leagues": leagues}, **scenario}, data=data).bets
        for table in (workbook, {"source": "football-data", "seasons": "2018"})
    ]
    assert bets[0].height > 2000
    assert bets[0].equals(bets[1])
