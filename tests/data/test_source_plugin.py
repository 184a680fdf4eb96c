"""A user's source gives frames, which get the checks that a file gets."""

import polars as pl
import pytest

from overround import InputError, Source
from overround.environment import make_environment
from support import read, run, write

MATCHES = {
    "date": ["2024-08-17", "2024-08-24"],
    "home": ["Ayr", "Brora"],
    "away": ["Brora", "Ayr"],
    "home_goals": [2, 0],
    "away_goals": [0, 0],
}


class Archive(Source):
    price: float = 2.0
    seasons: int = 1  # its own meaning, and not a file's

    def matches(self):
        return pl.DataFrame(MATCHES | {"tip": [1, 2]})

    def quotes(self):
        prices = {"home_odds": self.price, "draw_odds": 3.4, "away_odds": 4.0}
        return pl.DataFrame(MATCHES).select("date", "home", "away", **prices)


FAVOURITE = {"s": {"kind": "favourite", "stake": {"amount": 10}}}


def test_its_matches_are_bet_at_its_quotes_and_its_folder_repeats_it(tmp_path):
    scenario = {"data": Archive(price=1.9), "strategies": FAVOURITE}
    result = run(scenario, out=tmp_path / "run")
    assert result.bets["profit"].to_list() == pytest.approx([9, -10])
    assert run(tmp_path / "run").bets.equals(result.bets)
    assert run(scenario, overrides={"data.price": 2.1}).bets["profit"][0] == pytest.approx(11)


def test_it_takes_the_settings_of_any_table():
    assert read({"source": f"{__name__}:Archive", "known_before": "tip"}).known == {"tip": "before"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"(?s)Mine\.matches failed: ZeroDivisionError.*mine\.py, line 5"),
        ("return []", r"Mine\.matches: it must return a polars, pandas or Arrow table, not list"),
        (
            f"return pl.DataFrame({MATCHES | {'date': ['2024-08-17', 'soon']}})",
            r"Mine\.matches: the table of 2 rows, row 2: .*soon",
        ),
    ],
)
def test_its_mistakes_are_named(tmp_path, body, message):
    head = ("import polars as pl", "from overround import Source", "class Mine(Source):")
    path = write(tmp_path / "mine.py", *head, "  def matches(self):", f"    {body}")
    with pytest.raises(InputError, match=message):
        read({"source": f"{path}:Mine"})


class Timed(Archive):
    def quotes(self):
        times = pl.Series(["2024-08-16 09:00", "2024-08-23 09:00"])
        return super().quotes().with_columns(known_at=times)


class InLondon(Timed):
    timezone: str = "Europe/London"


def test_a_zone_is_stated_by_a_setting_or_by_the_class():
    with pytest.raises(InputError, match="timezone"):
        run({"data": Timed(), "strategies": FAVOURITE})
    for source in (Timed(timezone="Europe/London"), InLondon()):
        assert source.load(make_environment(cache=False), 0).quotes.height
