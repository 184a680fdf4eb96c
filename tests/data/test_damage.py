"""A file that is cut short or damaged is refused, or gives nothing that the whole one does not."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import zipfile
from contextlib import nullcontext, suppress

import polars as pl
import pytest
from faults import disk_full_after
from hypothesis import given, settings, strategies as st
from publishers import CUP, NFL, TENNIS, workbook

from overround import InputError
from overround.data import cache as parsed
from overround.data.reading.json_tables import read_json
from overround.data.reading.sheets import Dialect, read_batches
from support import match_file, read, write

FEED = (
    "date,home,away,known_at,selection,price",
    *(
        f"2020-02-13 15:00,A,B,2020-02-13 14:30,{price}"
        for price in ("home,2.15", "draw,3.45", "away,3.75")
    ),
)
MARKET = {"key": "totals", "outcomes": [{"name": "Over", "price": 1.9, "point": 2.5}]}
REPLY = {
    "commence_time": "2020-02-13T15:00:00Z",
    "home_team": "A",
    "away_team": "B",
    "bookmakers": [{"key": "x", "last_update": "2020-02-13T14:30:00Z", "markets": [MARKET]}],
}
MATCH = {"date": "2020-02-13", "team1": "A", "team2": "B", "score": {"ft": [2, 1], "ht": [1, 0]}}
ODD_VALUES = (None, True, [], {}, [[1]], {"a": 1}, "", -1, float("nan"), "\ud800")


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("é.csv"), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.csv.gz", gzip.compress),
        ("a.csv.bz2", bz2.compress),
        ("a.csv.xz", lzma.compress),
        ("a.zip", zipped),
    ],
)
def test_a_packed_file_with_any_byte_changed_or_cut_there(tmp_path, name, pack):
    def rows(content):
        (tmp_path / name).write_bytes(content)
        sheets = read_batches(tmp_path / name, (), Dialect())
        return [row for sheet in sheets for row in sheet.cells.rows()]

    whole = pack("\n".join(FEED).encode())
    expected = rows(whole)
    assert len(expected) == 3
    for at, byte in enumerate(whole):
        for damaged in (whole[:at], whole[:at] + bytes([byte ^ 128]) + whole[at + 1 :]):
            with suppress(InputError):
                assert rows(damaged) in (expected, [])


@pytest.mark.parametrize("panics", [True, False])
def test_only_a_panic_over_a_parquet_file_is_kept_off_stderr(tmp_path, capfd, monkeypatch, panics):
    """Which bytes make polars panic changes with its version, so this stands in for them."""
    pl.DataFrame({"home": ["A"]}).write_parquet(path := tmp_path / "m.parquet")
    collect = pl.LazyFrame.collect

    def noisy(table, **options):
        os.write(2, b"from Rust")
        if panics:
            raise pl.exceptions.PanicException
        return collect(table, **options)

    monkeypatch.setattr(pl.LazyFrame, "collect", noisy)
    with pytest.raises(InputError, match=r"m\.parquet is damaged") if panics else nullcontext():
        next(read_batches(path, (), Dialect()))
    assert ("from Rust" in capfd.readouterr().err) != panics


def changed(content, value):
    """Each copy of it that has `value` in one place."""
    yield value
    if isinstance(content, dict):
        for key, inner in content.items():
            yield from ({**content, key: each} for each in changed(inner, value))
    elif isinstance(content, list):
        yield from ([each, *content[1:]] for each in changed(content[0], value))


@pytest.mark.parametrize("content", [[REPLY], {"name": "League", "matches": [MATCH]}])
def test_json_with_any_value_anywhere(content):
    assert read_json(json.dumps(content), "a.json").height == 1
    for value in ODD_VALUES:
        for each in changed(content, value):
            with suppress(InputError):
                assert set(read_json(json.dumps(each), "a.json").dtypes) <= {pl.String}


@pytest.mark.parametrize(
    "row",
    [NFL[2][: NFL[2].index(",20,") + 2], NFL[2].replace(",LV,", ",L,9,")],
    ids=["cut", "long"],
)
def test_an_nfl_row_of_the_wrong_length_gives_no_wrong_score(tmp_path, row):
    write(tmp_path / "nflverse/games.csv", *NFL[:2], "  ", row)
    with pytest.raises(InputError, match=r"line 4, .* cut short or damaged\. Download it again"):
        read({"source": "nflverse"}, tmp_path)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [(",20,", ",-1,"), (",20,", ",2.5,"), (",17,", ",1e30,"), ("2020-09-13", "2010-09-13")],
)
def test_an_nfl_score_or_date_that_cannot_be(tmp_path, right, wrong):
    write(tmp_path / "nflverse/games.csv", *NFL[:2], NFL[2].replace(right, wrong))
    with pytest.raises(InputError, match=r"line 3: `(score|gameday)` is .* Download it again"):
        read({"source": "nflverse"}, tmp_path)


def test_an_nfl_file_that_a_spreadsheet_saved_again(tmp_path):
    write(tmp_path / "nflverse/games.csv", NFL[0], NFL[2].replace("2020-09-13", "9/13/2020"), ",,")
    data = read({"source": "nflverse"}, tmp_path)
    assert (str(data.matches["date"].item()), data.defects.height) == ("2020-09-13", 0)


def tennis(folder, content):
    write(folder / "tennis-data/2023/2023.xlsx").write_bytes(content)
    return read({"source": "tennis-data", "seasons": "2023"}, folder)


def test_a_tennis_bookmaker_needs_both_its_columns(tmp_path):
    data = tennis(tmp_path, workbook(TENNIS.replace("PSL", "Other"), *CUP))
    assert (data.matches.height, data.quotes.height) == (5, 0)


def test_a_tennis_tournament_that_is_years_from_its_file_is_left_out(tmp_path):
    stray = re.sub(r"1,Cup,[^,]+", "2,Open,9999-12-31", CUP[0])
    data = tennis(tmp_path, workbook(TENNIS, *CUP, stray))
    assert data.matches.height == 5
    assert data.defects.filter(what="row")["line"].to_list() == [7]


def test_a_column_may_have_a_name_that_the_reader_uses(tmp_path):
    write(tmp_path / "nflverse/games.csv", *(f"{row},line" for row in NFL))
    assert read({"source": "nflverse"}, tmp_path).matches["line"].min() == 2
    data = match_file(tmp_path, "E0,13/02/2020,15:00,A,B,1,0,,,")
    path = write(tmp_path / "feed.csv", *(f"{row},day_first" for row in FEED))
    assert read(data | {"join": {"source": "file", "path": str(path)}}).quotes.height == 3


def test_more_sets_than_a_match_has(tmp_path):
    with pytest.raises(InputError, match=r"line 2: `score` is 9.* from 0 to 3"):
        tennis(tmp_path, workbook(TENNIS, CUP[0].replace("2,0,Completed", "9,0,Completed")))


def test_a_tennis_workbook_that_is_cut_short(tmp_path):
    whole = workbook(TENNIS, *CUP)

    @settings(max_examples=10)
    @given(st.integers(0, len(whole) - 1))
    def check(size):
        with pytest.raises(InputError, match=r"2023\.xlsx"):
            tennis(tmp_path, whole[:size])

    check()


def test_a_feed_is_read_whatever_befalls_the_cache(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(parsed, "SMALLEST", 0)
    data = match_file(tmp_path, "E0,13/02/2020,15:00,A,B,1,0,,,")
    data["join"] = {"source": "file", "path": str(write(tmp_path / "feed.csv", *FEED))}

    def is_right():
        return sorted(read(data).quotes["odds"]) == [2.15, 3.45, 3.75]

    assert is_right()
    entries = list(cache.glob("parsed/*"))
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-99])
    with disk_full_after(100):
        assert is_right()
    assert sorted(cache.glob("parsed/*")) == sorted(entries)
    monkeypatch.setenv("OVERROUND_CACHE", str(tmp_path / "feed.csv" / "unwritable"))
    assert is_right()
