"""The plug-ins on the page of strategies do what it says."""

import tomllib

from manual import blocks, write_files
from support import run, small


def test_the_plug_ins_run_compiled_and_do_what_the_guide_says(tmp_path, monkeypatch):
    write_files("strategies", tmp_path)
    monkeypatch.chdir(tmp_path)
    tables = tomllib.loads("".join(b.text for b in blocks("strategies") if b.language == "toml"))
    result = run(small(betting={"bookmaker": "best", "reference": "sharp"}, **tables))
    assert not [note for note in result.summary["notes"] if "Python" in note]
    bets = {name: result.bets.filter(strategy=name) for name in tables["strategies"]}
    assert all(each.height for each in bets.values())
    assert bets["underdog"]["odds"].min() >= 2.5
    assert bets["growth"]["match"].is_unique().all()
    assert (
        bets["graded"]["stake"].to_numpy() == (bets["graded"]["edge"].to_numpy() / 0.05).clip(0, 3)
    ).all()
    first = bets["shared"].filter(placed_at=bets["shared"]["placed_at"][0])
    assert round(first["stake"].sum(), 9) == 20
    lost = bets["cool-off"].filter(profit=-1).select("home", lost_at="settled_at")
    later = bets["cool-off"].join(lost, on="home")
    days = (later["placed_at"] - later["lost_at"]).dt.total_days()
    assert days.filter(days >= 0).min() >= 14
