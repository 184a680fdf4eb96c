"""The examples in the guides, as they are printed."""

import re
import tomllib
from pathlib import Path

from overround.replay.strategy import RULES, STAKING
from overround.scenario.betting import Betting
from support import run, small, write

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def test_the_plug_ins_run_compiled_and_do_what_the_guide_says(tmp_path, monkeypatch):
    write(tmp_path / "rules.py", blocks("strategies.md", "python"))
    monkeypatch.chdir(tmp_path)
    tables = tomllib.loads(blocks("strategies.md", "toml"))
    result = run(small(betting={"bookmaker": "best", "reference": "sharp"}, **tables))
    assert not [note for note in result.summary["notes"] if "Python" in note]
    bets = {name: result.bets.filter(strategy=name) for name in tables["strategies"]}
    assert all(each.height for each in bets.values())
    assert bets["underdog"]["odds"].min() >= 2.5
    assert bets["growth"]["match"].is_unique().all()
    assert (bets["graded"]["stake"] == (bets["graded"]["edge"].to_numpy() / 0.05).clip(0, 3)).all()
    first = bets["shared"].filter(placed_at=bets["shared"]["placed_at"][0])
    assert round(first["stake"].sum(), 9) == 20
    lost = bets["cool-off"].filter(profit=-1).select("home", lost_at="settled_at")
    later = bets["cool-off"].join(lost, on="home")
    days = (later["placed_at"] - later["lost_at"]).dt.total_days()
    assert days.filter(days >= 0).min() >= 14


def test_the_guides_name_every_key_and_kind():
    pages = {name: (DOCS / f"{name}.md").read_text("utf-8") for name in ("betting", "strategies")}
    assert [key for key in Betting.model_fields if f"| `{key}` |" not in pages["betting"]] == []
    kinds = [*RULES.kinds(), *STAKING.kinds()]
    assert [kind for kind in kinds if f"| `{kind}` |" not in pages["strategies"]] == []
    Betting(**tomllib.loads(blocks("betting.md", "toml"))["betting"])
