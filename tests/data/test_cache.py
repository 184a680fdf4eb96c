import os

import pytest

from overround.data import cache as parsed
from overround.data.matches import files
from support import match_file, read

ROW = "E0,13/02/2020,,A,B,1,0,2,3.5,4"


@pytest.fixture(autouse=True)
def keep_everything(cache, monkeypatch):
    monkeypatch.setattr(parsed, "SMALLEST", 0)


@pytest.mark.parametrize("row", [ROW, "E0,13/02/2020,,A,B"])
def test_a_second_read_parses_nothing(tmp_path, monkeypatch, row):
    table = match_file(tmp_path, row)
    first = read(table)
    monkeypatch.setattr(files, "combine", None)
    again = read(table)
    for name in ("matches", "quotes", "defects"):
        assert getattr(again, name).equals(getattr(first, name))
    assert again.hashes == first.hashes


def test_an_edit_of_the_same_size_and_time_is_seen_and_so_is_a_setting(tmp_path):
    table = match_file(tmp_path, ROW)
    read(table)
    before = os.stat(table["path"])  # noqa: PTH116
    match_file(tmp_path, ROW.replace("1,0", "2,0"))
    os.utime(table["path"], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read(table).matches["home_goals"].to_list() == [2]
    assert read({**table, "prices": "closing"}).quotes["timing"].to_list() == ["closing"] * 3


def test_a_damaged_entry_is_parsed_again(tmp_path, cache):
    table = match_file(tmp_path, ROW)
    first = read(table)
    (entry,) = cache.glob("parsed/*")
    whole = entry.read_bytes()
    for damaged in (whole[:-99], whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:]):
        entry.write_bytes(damaged)
        assert read(table).matches.equals(first.matches)
        assert entry.read_bytes() != damaged
