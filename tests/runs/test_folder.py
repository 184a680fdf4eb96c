import os
import subprocess
import sys
import time

import polars as pl
import pytest
from faults import disk_full_after

from overround import InputError, Result
from overround.runs.folder import check_destination, run_folder
from support import match_file, run, small, write

SCENARIO = small(
    models={"m": {"kind": "softmax", "features": ["elo", {"kind": "form", "last": 5}]}},
    strategies={"s": {"kind": "value", "model": "m", "stake": {"kind": "kelly"}}},
)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_folder_opens_whole_and_repeats_its_run(tmp_path):
    result = run(SCENARIO, out=tmp_path / "run [1]")
    stored = Result.load(tmp_path / "run [1]")
    assert stored.summary == result.summary
    assert stored.bets.equals(result.bets)
    assert run(tmp_path / "run [1]").bets.equals(result.bets)


@pytest.mark.parametrize("name", ["notes.txt", "scenario.json"])
def test_it_replaces_an_earlier_run_but_never_other_files_or_edits(tmp_path, name):
    out = tmp_path / "run"
    run(SCENARIO, out=out, csv=True)
    run(SCENARIO, out=out)
    assert not list(out.glob("*.csv"))
    write(out / name, "mine")
    before = contents(out)
    with pytest.raises(InputError, match=name):
        run(SCENARIO, out=out)
    assert contents(out) == before


def test_an_interrupted_write_leaves_the_earlier_run_whole(tmp_path, monkeypatch):
    out = tmp_path / "run"
    run(SCENARIO, out=out)
    before = contents(out)

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(pl.DataFrame, "write_parquet", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run(SCENARIO | {"name": "other"}, out=out)
    assert contents(out) == before
    assert list(tmp_path.iterdir()) == [out]


def test_names_stay_text_in_csv_files_and_the_terminal(tmp_path):
    table = match_file(tmp_path, "E0,09/03/2024,,=1+1,B,0,1,2,3.5,4")
    scenario = {"data": table, "strategies": {"[red]\x1b[2J": {"kind": "favourite"}}}
    result = run(scenario, out=tmp_path / "run", csv=True)
    assert pl.read_csv(tmp_path / "run/bets.csv")["home", "profit"].row(0) == ("'=1+1", -1)
    assert "[red] [2J" in repr(result)


def fill(out, text):
    with run_folder(out, {}) as draft:
        write(draft / "a.txt", text)


def test_a_kill_between_the_two_renames_leaves_the_earlier_run_in_sight(tmp_path):
    fill(tmp_path / "run", "old")
    before = contents(tmp_path / "run")
    script = """
import os, pathlib
from overround.runs.folder import run_folder
pathlib.Path.rename = lambda old, new: (os.rename(old, new), os._exit(9))
with run_folder(pathlib.Path("run"), {}): pass
"""
    assert subprocess.call([sys.executable, "-c", script], cwd=tmp_path) == 9
    assert [contents(each) for each in tmp_path.glob("run*")] == [before]


def test_a_later_run_removes_a_killed_run_s_draft_and_nothing_else(tmp_path):
    script = """
import os, pathlib
from overround.runs.folder import run_folder
with run_folder(pathlib.Path("killed"), {}) as draft:
    (draft / "summary.json").touch()
    os._exit(9)
"""
    assert subprocess.call([sys.executable, "-c", script], cwd=tmp_path) == 9
    (killed,) = tmp_path.iterdir()
    mine = write(tmp_path / ".overround-draft-mine/notes.txt", "mine")
    link = tmp_path / f".overround-draft-{'0' * 32}"
    link.symlink_to(mine.parent)
    for path in (killed, killed / "summary.json", mine.parent, mine):
        os.utime(path, (time.time() - 25 * 3600,) * 2)
    with run_folder(tmp_path / "slow", {}) as live:
        assert not killed.exists()
        write(live / "a.txt", "half")
        fill(tmp_path / "quick", "whole")
    assert contents(tmp_path / "slow")["a.txt"] == b"half\n"
    assert mine.exists()
    assert link.exists()


def test_a_file_that_is_saved_there_during_the_write_is_kept(tmp_path):
    fill(tmp_path / "run", "old")
    with pytest.raises(InputError, match="notes"), run_folder(tmp_path / "run", {}):
        write(tmp_path / "run/notes.txt", "mine")
    assert contents(tmp_path / "run")["notes.txt"] == b"mine\n"


def test_a_full_disk_is_named_and_leaves_the_earlier_run(tmp_path):
    result = run(SCENARIO, out=tmp_path / "run")
    before = contents(tmp_path / "run")
    for size in (10, 9_000, 200_000):
        with disk_full_after(size), pytest.raises(InputError, match="too large"):
            result.save(tmp_path / "run", csv=True)
    assert [contents(each) for each in tmp_path.iterdir()] == [before]


def test_a_place_that_cannot_take_a_run_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="a new folder inside it"):
        check_destination(tmp_path)
    with pytest.raises(InputError, match="cannot write in"):
        check_destination(write(tmp_path / "file", "") / "run")


def test_what_a_file_manager_leaves_does_not_stop_a_run_from_being_replaced(tmp_path):
    for _ in range(2):
        with run_folder(tmp_path / "run", {}) as draft:
            write(draft / "summary.json", "{}")
        write(tmp_path / "run" / ".DS_Store", "")
        write(tmp_path / "run" / "Thumbs.db", "")
    check_destination(tmp_path / "run")
