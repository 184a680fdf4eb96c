"""The manual names all that the product offers."""

import inspect
import re

import pytest
from typer.main import get_command

import overround
from manual import PAGES, ROOT, text_of
from overround.cli import make_app
from overround.models.selection import KINDS as _STEPS
from overround.runs.kinds import FAMILIES
from overround.scenario.betting import Betting
from overround.scenario.scenario import Scenario
from overround.scenario.sweep import Range, Search
from overround.scenario.walk_forward import WalkForward

HOMES = {
    "sources": ["data", "files"],
    "joins": ["joins", "files"],
    "features": ["features", "models"],
    "models": [
        "models",
        "markets",
        "learners",
        "networks",
        "joins",
        "picks",
        "plugins",
        "features",
    ],
    "strategies": ["strategies", "logs"],
    "staking": ["strategies"],
}


def missing(names, *pages):
    """The names that are not set as code on any of the pages."""
    code = " ".join(re.findall(r"`+([^`]+)`+", text_of(*pages)))
    return sorted(set(names) - set(re.findall(r"[\w-]+", code)))


def keys(table):
    """What a scenario may write in this table, or under this kind."""
    fields = getattr(table, "settings", table).model_fields
    return [field.alias or key for key, field in fields.items()]


def kinds(family):
    return {kind: family.find(kind, "kind", ROOT) for kind in family.kinds()}


def test_the_python_page_has_every_public_name_and_keyword():
    names = re.findall(r"(\w+) as \1\b", (ROOT / "engine/__init__.pyi").read_text("utf-8"))
    assert set(names) >= {"run", "Model", "HOME"}
    functions = filter(inspect.isfunction, (getattr(overround, name) for name in names))
    keywords = {key for each in functions for key in inspect.signature(each).parameters}
    assert missing({*names, *keywords} - {"function"}, "python") == []


def test_the_manual_has_every_command_and_option():
    def names(command):
        yield from (name for each in command.params for name in each.opts if name.startswith("-"))
        for name, inner in getattr(command, "commands", {}).items():
            yield from (name, *names(inner))

    assert missing(names(get_command(make_app())), "commands", "picks") == []


@pytest.mark.parametrize(
    ("table", "page"),
    [
        (Scenario, "scenarios"),
        (WalkForward, "scenarios"),
        (Betting, "betting"),
        (Search, "sweeps"),
        (Range, "sweeps"),
    ],
)
def test_each_table_has_its_keys_on_its_page(table, page):
    assert missing(keys(table), page) == []


@pytest.mark.parametrize("family", FAMILIES)
def test_every_kind_and_its_settings_are_on_the_pages_of_its_family(family):
    found = kinds(FAMILIES[family])
    settings = [key for each in found.values() for key in keys(each)]
    assert missing([*found, *settings], *HOMES[family]) == []


def test_so_are_the_selection_steps():
    settings = [key for each in _STEPS.values() for key in keys(each)]
    assert missing([*_STEPS, *settings], "learners") == []


def test_backtest_list_shows_every_kind(capsys):
    make_app()(["list"], standalone_mode=False)
    shown = set(re.findall(r"^  (\S+)", capsys.readouterr().out, re.MULTILINE))
    assert {kind for family in FAMILIES.values() for kind in family.kinds()} <= shown


def test_the_manual_has_every_shipped_scenario():
    assert missing((path.stem for path in ROOT.glob("scenarios/**/*.toml")), *PAGES) == []
