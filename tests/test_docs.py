"""The manual's commands and examples run as they are written."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from support import cli, run, small, write

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_a_first_backtest(tmp_path):
    commands = "".join(blocks("docs/first-backtest.md", "sh")).splitlines()
    assert len(commands) == 6
    for command in commands:
        done = cli(*shlex.split(command)[1:], cwd=tmp_path)
        assert done.returncode == 0, (command, done.stderr)


def test_the_plug_in_guide(tmp_path):
    write(tmp_path / "mine.py", *blocks("docs/plugins.md", "python"))
    models = tomllib.loads("\n".join(blocks("docs/plugins.md", "toml")))["models"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        figures = run(small(models=models)).summary["models"]
    assert list(figures) == ["form", "near", "bayes"]
    assert all(each["rps"] < 0.25 for each in figures.values())


def test_the_scenario_reference(data, capsys):
    (scenario,) = blocks("docs/scenarios.md", "toml")
    assert run(tomllib.loads(scenario), data=data).summary["data"]["tested"] == 760
    exec(*blocks("docs/scenarios.md", "python"))
    assert "Bankroll 500" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_toml_parses(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
    for block in blocks(page, "toml"):
        tomllib.loads(block)


@pytest.mark.parametrize("path", sorted(ROOT.glob("scenarios/**/*.toml")), ids=lambda p: p.stem)
def test_every_shipped_scenario_is_found_by_name_and_is_valid(path):
    plan = make_plan(*load(path.relative_to(ROOT / "scenarios").with_suffix("")))
    assert plan.models or plan.strategies
