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
