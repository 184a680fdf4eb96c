"""The manual names what the generated reference does not."""

import re

from manual import PAGES, ROOT, text_of
from overround.cli import make_app
from overround.runs.kinds import FAMILIES
from reference import public


def missing(names, *pages):
    """The names that are not set as code on any of the pages."""
    code = " ".join(re.findall(r"`+([^`]+)`+", text_of(*pages)))
    return sorted(set(names) - set(re.findall(r"[\w-]+", code)))


def test_the_python_page_has_the_public_constants_and_types():
    names = re.findall(r"(\w+) as \1\b", (ROOT / "engine/__init__.pyi").read_text("utf-8"))
    assert set(names) >= {"run", "Model", "HOME"}
    assert missing(set(names) - set(public()), "python") == []


def test_backtest_list_shows_every_kind(capsys):
    make_app()(["list"], standalone_mode=False)
    shown = set(re.findall(r"^  (\S+)", capsys.readouterr().out, re.MULTILINE))
    assert {kind for family in FAMILIES.values() for kind in family.kinds()} <= shown


def test_the_manual_has_every_shipped_scenario():
    assert missing((path.stem for path in ROOT.glob("scenarios/**/*.toml")), *PAGES) == []
