"""The manual's examples run as they are written.

Each page is followed from top to bottom in a folder of its own, which holds `BASE` as
scenario.toml. A block that names a file after its language is saved under that name, or added to
that file. An `output` block must be what the block before it printed. Any other is run by its entry
in `RUNNERS`.

With OVERROUND_REWRITE=1, each `output` block is rewritten instead. Read the page again afterwards.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest
from typer.main import get_command

import overround
from manual import PAGES, ROOT, blocks, text_of, write_file
from overround.cli import make_app
from overround.runs.plan import make_plan
from overround.scenario.scenario import load

BASE = """
data = { source = "football-data", leagues = ["E0"], seasons = "2022/23..2024/25" }
walk_forward = { start = 2023-03-01, retrain = "season" }
betting = { bookmaker = "bet365" }
models.goals = { kind = "dixon-coles" }
strategies.value = { kind = "value", model = "goals" }
"""

# Other publishers' files that examples name, and their places in the data folder.
BORROWED = {
    "footystats.csv": "user-files/footystats_epl_2018-19.csv",
    "understat.parquet": "xg/understat_epl_1415-2526.parquet",
}

# Options added to commands that are slow, or that need the date of the stored fixture list.
ADDED = {
    "backtest run epl": "--set walk_forward.start=2025-05-01",
    "backtest picks epl": "--set walk_forward.start=2024-01-01 --as-of 2024-01-29",
}

# The only commands that are not run. Their options must still exist.
NOT_RUN = {
    r"python3 -m venv |uv |pip install ": "it installs, as .ci/run does",
    r"pytest ": "it is this suite",
    r"mkdocs |\.ci/run|python tests/reference": "it is part of .ci/run, or of this suite",
    r"(python|backtest sweep) examples/": "tests/test_examples.py runs it",
    r"python -m benchmarks": "it takes minutes; .ci/run runs the small form",
    r"dask |backtest .* --cluster ": "it needs other machines; tests/cluster starts its own",
}


def commands(script):
    """Each command of a shell script, without its variables, its program's folder or a comment."""
    for line in script.splitlines():
        for command in shlex.join(shlex.split(line, comments=True)).split(" '&&' "):
            if command:
                yield re.sub(r"^([A-Z_]+=\S+ )*(\.venv/bin/)?", "", command)


@cache
def help_of(*module):
    command = [sys.executable, "-m", *module, "--help"]
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=True).stdout


def check_exists(command):
    """Its subcommands, options, extras and benchmarks are real ones."""
    words = shlex.split(command)
    options = {word for word in words[1:] if word.startswith("-") and word != "-m"}
    match words:
        case ["backtest", *rest]:
            found = get_command(make_app())
            while hasattr(found, "commands") and rest and rest[0] not in options:
                found = found.commands[rest.pop(0)]
            assert options <= {"--help", *(name for each in found.params for name in each.opts)}
        case [*_, "install", "-e", target] | [*_, "install", target]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
            extras = re.fullmatch(r"(?:\.|overround)(?:\[(.*)\])?(?: @ git\+.*)?", target)[1]
            assert not extras or set(extras.split(",")) <= set(project["optional-dependencies"])
        case ["python", "-m", "benchmarks", *rest]:
            named = {word for word in rest if word.islower()}
            assert named <= set(re.findall(r"[\w-]+", help_of("benchmarks")))
        case ["dask", name, *_]:
            assert options <= set(re.findall(r"[\w-]+", help_of("dask", name)))
        case ["uv", "pip", "compile", project, *_]:
            assert (ROOT / project).exists()
        case ["pytest", *_]:
            assert options <= set(re.findall(r"[\w-]+", help_of("pytest")))
        case _:
            assert not options, f"nothing checks the options of {command}"


def run_sh(script):
    for command in commands(script):
        if any(re.match(pattern, command) for pattern in NOT_RUN):
            check_exists(command)
            continue
        added = [options for start, options in ADDED.items() if command.startswith(start)]
        program, *arguments = shlex.split(" ".join([command, *added]))
        assert program == "backtest", f"{command} is neither run nor listed in NOT_RUN"
        assert not make_app()(arguments, standalone_mode=False), f"{command} failed"


def run_toml(text):
    """Lay it over `BASE`, unless it has another source. All that it names must come to work."""
    own, base = tomllib.loads(text), tomllib.loads(BASE)
    if own.get("data", {}).get("source", "football-data") != "football-data":
        base = {}
    scenario = own | {key: table | own.get(key, {}) for key, table in base.items()}
    if "sweep" in own:
        assert overround.sweep(scenario).summary["walk_forward"]["bets"]
        return
    result = overround.run(scenario)
    assert all(each["forecasts"] for each in result.summary["models"].values())
    for name in own.get("strategies", ()):
        assert result.bets["strategy"].str.starts_with(name).any(), f"{name} placed no bet"
    shown = {path.name for path in Path().rglob("*.csv")} - set(BORROWED)
    assert not [row for row in result.defects.rows(named=True) if Path(row["file"]).name in shown]


def run_python(source):
    Path("example.py").write_text(source, encoding="utf-8")
    runpy.run_path("example.py", run_name="__main__")


def is_shown_only(text):
    """Output, a formula or a folder's layout."""
    assert not re.search(r"^(\$ )?backtest ", text, re.MULTILINE), "a command belongs in `sh`"


RUNNERS = {"sh": run_sh, "toml": run_toml, "python": run_python, "text": is_shown_only}


def run_block(block, page):
    if block.file:
        others = [each.text for each in blocks(page) if not each.file]
        used = (block.file, f"{Path(block.file).parent}/*")
        assert any(name in text for name in used for text in others), "no example uses this file"
    else:
        assert block.language in RUNNERS, f"name a file, or use one of {list(RUNNERS)}"
        RUNNERS[block.language](block.text)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_examples_run(page, data, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("OVERROUND_DATA", str(data))  # so nothing is downloaded
    monkeypatch.chdir(tmp_path)
    Path("scenario.toml").write_text(BASE, encoding="utf-8")
    for name, place in BORROWED.items():
        shutil.copyfile(data / place, name)
    # A file may be shown after the example that reads it, so each one's first block is saved now.
    firsts = {block.file: block for block in reversed(blocks(page)) if block.file}.values()
    for block in firsts:
        write_file(block, tmp_path)
    stale = {}
    for block in blocks(page):
        printed = capfd.readouterr().out
        try:
            if block.file and block not in firsts:
                write_file(block, tmp_path)
            if block.language != "output":
                run_block(block, page)
            elif block.text != tidy(printed):
                stale[block] = tidy(printed)
        except Exception as error:
            error.add_note(f"In the block at {PAGES[page].name}, line {block.line}.")
            raise
    check_outputs(page, stale)


def tidy(printed):
    assert printed.strip(), "the block before this output printed nothing"
    return "".join(f"{line.rstrip()}\n" for line in printed.strip("\n").splitlines())


def check_outputs(page, stale):
    for block, printed in reversed(stale.items()):
        if os.environ.get("OVERROUND_REWRITE"):
            lines = text_of(page).splitlines(keepends=True)
            lines[block.line : block.line + block.text.count("\n")] = [printed]
            PAGES[page].write_text("".join(lines), encoding="utf-8")
        else:
            assert block.text == printed, f"{page}, line {block.line}: set OVERROUND_REWRITE=1"


def test_nothing_is_listed_in_vain():
    scripts = [block.text for page in PAGES for block in blocks(page) if block.language == "sh"]
    every = list(commands("".join(scripts)))
    assert [each for each in [*NOT_RUN, *ADDED] if not any(re.match(each, c) for c in every)] == []
    assert [name for name in BORROWED if name not in text_of(*PAGES)] == []


def test_the_commands_in_sentences_exist():
    for command in set(re.findall(r"`(backtest [^`]+)`", text_of(*PAGES))):
        check_exists(command)
        if shipped := re.match(r"backtest (?:run|sweep) ([a-z/-]+)(?: |$)", command):
            load(shipped[1])


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = PAGES[page].parent / (file or PAGES[page].name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
    assert page == "README" or f"({PAGES[page].relative_to(ROOT).as_posix()})" in text_of("README")


@pytest.mark.parametrize("path", sorted(ROOT.glob("scenarios/**/*.toml")), ids=lambda p: p.stem)
def test_every_shipped_scenario_is_found_by_name_and_is_valid(path):
    plan = make_plan(*load(path.relative_to(ROOT / "scenarios").with_suffix("")))
    assert plan.models or plan.strategies
