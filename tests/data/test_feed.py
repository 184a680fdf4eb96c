import pytest

from overround import InputError
from support import match_file, read, run, write

HEADER = "date,home,away,bookmaker,market,selection,line,price,timestamp"


def book(time, *prices, market="1x2", line=""):
    names = ("Ash", "Draw", "Oak") if market == "1x2" else ("Ash", "Oak")
    lines = line or [""] * 3
    return [
        f"2024-03-16 15:00,Ash,Oak,Sharp Book,{market},{name},{own},{price},2024-03-16 {time}"
        for name, price, own in zip(names, prices, lines, strict=False)
        if price is not None
    ]


@pytest.fixture
def feed(tmp_path):
    def table(*rows, **settings):
        join = {"source": "file", "path": write(tmp_path / "feed.csv", HEADER, *rows), **settings}
        return {**match_file(tmp_path, "E0,16/03/2024,15:00,Ash,Oak,1,0"), "join": [join]}

    return table


def taken(table, decide):
    scenario = {
        "data": table,
        "betting": {"decide": decide},
        "strategies": {"f": {"kind": "favourite"}},
    }
    try:
        return run(scenario).bets["odds"].to_list()
    except InputError as error:
        assert "price" in str(error)  # noqa: PT017
        return []


def test_a_bet_takes_the_price_that_stood_at_its_decision(feed):
    moves = [
        *book("09:00", 2, 3.5, 3.8),
        *book("13:00", 1.9, None, None),
        *book("13:01", 1.8, 3.7, 4.4),
    ]
    table = feed(*moves, *book("15:20", 1.2, 6, 15), max_age="1d")
    assert [taken(table, lead) for lead in ("7h", "3h", "2h", "kickoff")] == [[], [2], [1.9], [1.8]]


@pytest.mark.parametrize("latest", [20, ""])
def test_a_broken_or_suspended_price_does_not_revive_the_one_before(feed, latest):
    table = feed(
        *book("09:00", 2, 3.5, 3.8),
        *book("12:00", latest, None, None),
        *book("14:30", 1.9, None, None),
        max_age="1d",
    )
    assert [taken(table, lead) for lead in ("4h", "2h", "10min")] == [[2], [], [1.9]]


def test_a_later_price_never_removes_an_earlier_one(feed):
    others = [
        row.replace("Sharp Book", name) for name in "abc" for row in book("14:00", 1.3, 5, 11)
    ]
    assert read(feed(*book("09:00", 2, 3.5, 3.8), *others)).defects.is_empty()


def test_a_silent_feed_expires(feed):
    table = feed(*book("09:00", 2, 3.5, 3.8), max_age="2h")
    assert [taken(table, lead) for lead in ("4h", "3h")] == [[2], []]


@pytest.mark.parametrize("away", [0.75, -0.75])
def test_a_handicap_is_the_home_sides_however_the_away_line_is_written(feed, away):
    quotes = read(feed(*book("09:00", 1.9, 2, market="spreads", line=(-0.75, away)))).quotes
    assert quotes["bookmaker", "line", "odds"].rows() == [
        ("sharp-book", -0.75, 1.9),
        ("sharp-book", -0.75, 2),
    ]


def test_rows_that_make_no_book_are_listed(feed):
    rows = [*book("09:00", 2, None, 3.8), *book("09:00", 1.9, 1.9, market="first scorer")]
    assert read(feed(*rows)).defects["line"].sort().to_list() == [3, 4, 5]


def test_two_prices_at_one_time_are_refused(feed):
    with pytest.raises(InputError, match=r"line 2 and .*line 5"):
        read(feed(*book("09:00", 2, 3.5, 3.8), *book("09:00", 2.1, None, None)))


def test_a_long_table_with_results_is_a_source_by_itself(tmp_path):
    rows = [f"{row},1,0" for row in (*book("12:30", 2, 3.5, 3.8), *book("14:00", 1.9, 3.6, 4))]
    assert taken(match_file(tmp_path, *rows, header=f"{HEADER},hg,ag"), "2h") == [2]


def test_a_row_of_a_match_file_may_give_its_prices_a_time(tmp_path):
    header = "date,home,away,hg,ag,1,X,2,known_at"
    rows = [
        f"2024-03-16 15:00,A,B,1,0,{p},3.5,4,2024-03-16 {t}"
        for p, t in ((1.9, "14:00"), (2, "12:30"))
    ]
    assert taken(match_file(tmp_path, *rows, header=header), "2h") == [2]


def test_files_on_two_clocks_are_refused(tmp_path):
    rows = [f"2024-08-17 14:00,H{i},A{i},b,1x2,home,,2,2024-08-17 14:30" for i in range(3)]
    join = {"source": "file", "path": write(tmp_path / "feed.csv", HEADER, *rows)}
    table = match_file(tmp_path, *(f"E0,17/08/2024,15:00,H{i},A{i},1,0" for i in range(3)))
    with pytest.raises(InputError, match="timezone"):
        read({**table, "join": [join]})
    with pytest.raises(InputError, match="every price is in play"):
        read({**table, "join": [{**join, "timezone": "UTC"}]})
