"""Nothing that a plug-in reads can change without changing its digest."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from overround import Model
from overround.plugins.content import content_of
from support import write


class Reader(Model):
    files: list[Path] = []  # noqa: RUF012
    by_name: dict[str, Path] = {}  # noqa: RUF012
    folder: Path | None = None
    text: str = ""


@pytest.mark.parametrize(
    "settings",
    [
        {"files": ["tables/deep/shifts.csv"]},
        {"by_name": {"a": "tables/deep/shifts.csv"}},
        {"folder": "tables"},
        {"folder": "tables/*/*.csv"},
        {"text": "tables"},
        {"text": "tables/deep/shifts.csv"},
    ],
)
def test_a_file_counts_however_a_setting_names_it(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = []
    for text in ("1", "1", "2"):
        write(tmp_path / "tables/deep/shifts.csv", text)
        found.append(content_of(Reader(**settings)))
    assert found[0] == found[1] != found[2]


CELL = """
import functools, os
SHIFT = {"home": [1]}
@functools.cache
def helper(): return [SHIFT["home"] for _ in "a"]
class Base:
    size = 1
    @property
    def twice(self): return 2
class Mine(Base):
    def forecast(self, decay=0.5):
        import late_import
        return helper(), open("shifts.csv"), os.environ["SHIFT"]
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [("[1]", "[2]"), ("size = 1", "size = 2"), ("return 2", "return 3"), ("0.5", "0.6"),
     ("shifts.csv", None), ("late_import.py", None), ("SHIFT", None)],
)  # fmt: skip
def test_a_notebook_s_class_counts_with_all_that_it_reads(old, new, tmp_path, monkeypatch):
    def digest(source):
        exec(source, scope := {"__name__": "a_notebook"})
        return content_of(scope["Mine"]())

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    before = digest(CELL)
    assert before is not None
    assert digest(CELL + "unread = 1") == before
    if old == "SHIFT":
        monkeypatch.setenv(old, "1")
    elif not new:
        write(tmp_path / old, "1")
    assert digest(CELL.replace(old, new or old)) not in (before, None)


SCRIPT = """
import polars as pl
from overround import Model
from overround.plugins.content import content_of
TEAMS = {"a", "b", "c", "d"}
class Mine(Model):
    table: pl.DataFrame
    def forecast(self, past, fixtures, seed):
        return [each for each in TEAMS if each in {"x", "y", "z"}]
print(content_of(Mine(table=pl.DataFrame({"team": ["a"]}))).values)
"""


def test_a_digest_is_the_same_in_another_process():
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", SCRIPT], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(printed) == 1
