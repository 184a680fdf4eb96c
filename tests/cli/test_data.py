import json

from support import HEADER, cli, write


def test_check_shows_coverage_and_each_defect(tmp_path):
    rows = ("E0,13/02/2020,,A,B,1,0,2,3.5,4", "E0,14/02/2020,,[b]C,D,1,0,22,3.5,4")
    write(tmp_path / "m.csv", HEADER, *rows)
    scenario = write(tmp_path / "s.toml", "[data]", 'source = "file"', 'path = "m.csv"')
    shown = cli("data", "check", scenario).stdout
    assert "(50%)" in shown
    assert "line 3, book: the implied probabilities" in shown
    assert max(map(len, shown.splitlines())) <= 100
    found = json.loads(cli("data", "check", scenario, "--json").stdout)
    assert [(each["bookmaker"], each["matches"]) for each in found["prices"]] == [("bet365", 1)]


def test_check_sums_up_many_leagues_and_defects(tmp_path):
    rows = [
        f"{league},{day}/03/2020,,{league}{day},{league}x{day},1,0,{home},3.5,4"
        for league in ("E0", "E1", "E2")
        for day, home in zip(range(10, 30), [2] * 5 + [22] * 15, strict=True)
    ]
    write(tmp_path / "m.csv", HEADER, *rows)
    scenario = write(tmp_path / "s.toml", "[data]", 'source = "file"', 'path = "m.csv"')
    shown = cli("data", "check", scenario).stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert {"E0 2019/20 20 20 5", "bet365 2019/20 25% early: 1x2"} <= set(lines)
    assert "45 books: the implied probabilities" in shown
    assert len(lines) < 25
    assert cli("data", "check", scenario, "--detail").stdout.count("book: the implied") == 45
