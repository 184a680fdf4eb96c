import polars as pl
import pytest

from overround.data.reading.selections import read_selections


def meant(selection, **others):
    row = {"home": "Dundee", "away": "Dundee Utd", "selection": selection, **others}
    return read_selections(pl.DataFrame([row])).row(0, named=True)


@pytest.mark.parametrize(
    ("spellings", "market", "selection", "line"),
    [
        ("1|H|Home|DUNDEE|Dundee to win|Dundee ML", "1x2", "home", 0),
        ("X|D|Draw|The Draw", "1x2", "draw", 0),
        ("2|A|Dundee Utd|Dundee Utd.", "1x2", "away", 0),
        ("Under 2.5|U2.5|under 2,5|Under 2.5 Goals", "totals", "under", 2.5),
        ("Over 7.5 goals|Total goals: over 7.5", "totals", "over", 7.5),
        ("Dundee -0.75|Dundee (−0.75)|1 -0.75|Home-0.75", "handicap", "home", -0.75),
        ("Dundee Utd +1 AH|Dundee Utd AH +1|AH 2 +1", "handicap", "away", 1),
        ("Dundee -0.5,-1|Dundee -0.5, -1.0|Dundee -0.5/1", "handicap", "home", -0.75),
        ("2 0/-0.5|Dundee Utd 0.0, -0.5", "handicap", "away", -0.25),
        ("Over 2.5/3|Over 2.5, 3.0", "totals", "over", 2.75),
        ("Dundee 0|Dundee +0.0", "handicap", "home", 0),
        ("Dundee DNB|Dundee (draw no bet)|DNB 1", "draw-no-bet", "home", 0),
        ("BTTS yes|Both teams to score - Yes", "btts", "yes", 0),
        ("X2|Dundee Utd or draw|draw-or-away", "double-chance", "draw-or-away", 0),
        ("12|Dundee or Dundee Utd", "double-chance", "home-or-away", 0),
    ],
)
def test_spellings(spellings, market, selection, line):
    for text in spellings.split("|"):
        found = meant(text)
        assert (found["market"], found["selection"], found["handicap"]) == (market, selection, line)


@pytest.mark.parametrize(
    ("text", "others", "cause"),
    [
        ("Dundee -1", {}, "three-way"),
        ("Dundee 1.5", {}, "no sign"),
        ("Over 9.5", {}, "corners"),
        ("Yes", {}, "anything"),
        ("Over", {}, "needs a line"),
        ("Over 2.5", {"handicap": "3.5"}, "another line"),
        ("Dundee DNB", {"market": "1x2"}, "another line or market"),
        ("Dundee -0.5", {"market": "Match Odds"}, "no line"),
        ("A", {"home": "A"}, "a team and a code"),
        *(
            (text, {}, "Write one like")
            for text in ("1/2", "2-0", "1-0", "Dundee 2-0", "1/X", "Hearts")
        ),
        ("Over 1.5 2nd half", {}, "Write one like"),
    ],
)
def test_what_could_be_settled_two_ways_is_not_guessed(text, others, cause):
    found = meant(text, **others)
    assert (found["selection"], found["fault"]) == (None, "selection")
    assert cause in found["rule"]


def test_a_number_in_a_name_is_no_line_and_a_market_may_hold_one():
    assert meant("Schalke 04", away="Schalke 04")["market"] == "1x2"
    assert meant("Dundee -1", market="Asian Handicap")["handicap"] == -1
    assert meant("Over", market="Over/Under 3.5 Goals")["handicap"] == 3.5
