import json

from overround.runs.kinds import describe
from support import cli, run


def test_the_starter_runs_as_it_is_and_is_never_overwritten(tmp_path):
    folder = tmp_path / "my café"
    assert cli("init", folder).returncode == 0
    summary = run(folder / "scenario.toml").summary
    assert summary["strategies"]["underdog"]["bets"] > 50
    assert "home_unbeaten" in summary["models"]["form"]["importance"]

    (folder / "scenario.toml").write_text("mine")
    assert cli("init", folder).returncode == 2
    assert (folder / "scenario.toml").read_text() == "mine"

    listed = cli("list", folder / "plugins.py").stdout
    for setting in ("shortest: number = 3.0", "most: number", "last: integer", "extra: number"):
        assert setting in listed


def test_every_built_in_kind_says_what_it_is_for():
    kinds = describe(None)
    assert {"dixon-coles", "value", "kelly", "elo", "simulated"} <= {kind.name for kind in kinds}
    assert [kind.name for kind in kinds if not kind.purpose] == []


def test_what_a_plug_in_prints_does_not_spoil_the_json(tmp_path):
    cli("init", tmp_path)
    with (tmp_path / "plugins.py").open("a") as file:
        file.write("print('loaded')\n")
    short = ("--set", "walk_forward.start=2025-03-01")
    done = cli("run", "scenario.toml", *short, "--json", cwd=tmp_path)
    assert "loaded" in done.stderr
    assert json.loads(done.stdout)["strategies"]
