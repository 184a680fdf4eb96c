"""Feeds as their publishers lay them out give the quotes that a plain one does."""

import datetime as dt
import gzip
import json

import polars as pl
import pytest

from overround import InputError
from overround.data.joins import feed
from overround.data.reading import sheets
from support import match_file, read, run, write

KICKOFF, SEEN = "2024-03-16T15:00:00Z", "2024-03-16T14:55:00Z"
HEADER = "date,home,away,bookmaker,market,selection,line,price,known_at"
PRICES = [
    ("h2h", "Ash", "", 2),
    ("h2h", "Oak", "", 4),
    ("h2h", "Draw", "", 3.5),
    ("spreads", "Ash", -0.5, 2),
    ("spreads", "Oak", 0.5, 1.8),
]
ROWS = [f"{KICKOFF},Ash,Oak,acme,{','.join(map(str, each))},{SEEN}" for each in PRICES]
MEANT = {
    ("acme", "1x2", "home", 0, 2),
    ("acme", "1x2", "draw", 0, 3.5),
    ("acme", "1x2", "away", 0, 4),
    ("acme", "handicap", "home", -0.5, 2),
    ("acme", "handicap", "away", -0.5, 1.8),
}
FRAME = pl.read_csv("\n".join([HEADER, *ROWS]).encode(), try_parse_dates=True)


@pytest.fixture
def joined(tmp_path):
    def load(*lines, neutral=False, **settings):
        row = f"2024-03-16 15:00,Ash,Oak,1,0,{neutral}"
        table = match_file(tmp_path, row, header="date,home,away,hg,ag,neutral")
        path = {"path": write(tmp_path / "feed.csv", *lines)} if lines else {}
        return read({**table, "join": [{"source": "file", **path, **settings}]})

    return load


def quoted(data):
    quotes = data.quotes.filter(pl.col("odds").is_not_nan())
    return set(quotes["bookmaker", "market", "selection", "line", "odds"].rows())


SPREADSHEETS = {
    "a price a row": [HEADER.replace("selection", "label"), *ROWS],
    "both teams in one cell": [
        HEADER.replace("home,away", "event"),
        *(row.replace("Ash,Oak,acme", "Ash v Oak,acme") for row in ROWS),
    ],
    "by home and away": [
        "Requests Used,12",
        "commence_time,bookmaker,last_update,market,home_team,home_odd,home_point,away_team,"
        "away_odd,away_point,draw_odd",
        f"{KICKOFF},acme,{SEEN},h2h,Ash,100,,Oak,300,,250",
        f"{KICKOFF},acme,{SEEN},spreads,Ash,100,-0.5,Oak,-125,0.5,",
    ],
    "by label": [
        "commence_time,bookmaker,last_update,home_team,away_team,market,label_1,odd_1,point_1,"
        "label_2,odd_2,point_2,odd_draw",
        f"{KICKOFF},acme,{SEEN},Ash,Oak,h2h,Ash,2,,Oak,4,,3.5",
        f"{KICKOFF},acme,{SEEN},Ash,Oak,spreads,Oak,1.8,0.5,Ash,2,-0.5,",
    ],
    "in words": [
        "date,home,away,bookie,last_update,1,X,2,ah_line,ah_home_odds,ah_away_odds",
        f"{KICKOFF},Ash,Oak,Acme,1710600900,2,3.5,4,-0.5,2,1.8",
    ],
}


@pytest.mark.parametrize("way", SPREADSHEETS)
def test_spreadsheets(joined, way):
    data = joined(*SPREADSHEETS[way])
    assert quoted(data) == MEANT
    assert set(data.quotes["known_at"]) == {dt.datetime(2024, 3, 16, 14, 55)}
    assert data.defects.is_empty()


def test_a_folder_of_the_odds_apis_replies(tmp_path, joined):
    def event(market):
        own = [
            {"name": n, "price": p, "point": at or None} for m, n, at, p in PRICES if m == market
        ]
        books = [
            {"key": "acme", "last_update": SEEN, "markets": [{"key": market, "outcomes": own}]}
        ]
        return {
            "commence_time": KICKOFF,
            "home_team": "Ash",
            "away_team": "Oak",
            "bookmakers": books,
        }

    write(tmp_path / "replies/0.json", "[]")
    write(tmp_path / "replies/1.json", json.dumps([event("h2h")]))
    write(tmp_path / "replies/2.json", json.dumps({"timestamp": SEEN, "data": event("h2h")}))
    (tmp_path / "replies/3.json.gz").write_bytes(
        gzip.compress(json.dumps(event("spreads")).encode())
    )
    data = joined(path=tmp_path / "replies")
    assert (quoted(data), data.quotes.height) == (MEANT, 5)


def test_typed_columns(tmp_path, joined):
    FRAME.cast({"price": pl.Float32, "selection": pl.Categorical}).write_parquet(tmp_path / "f.pq")
    assert quoted(joined(path=tmp_path / "f.pq")) == quoted(joined(table=FRAME)) == MEANT


def test_batches_may_differ_in_how_they_write_prices_and_times(joined, monkeypatch):
    rows = [*ROWS[:4], ROWS[4].replace("1.8", "4/5").replace(SEEN, "16 March 2024 14:55 GMT")]
    whole = joined(HEADER, *ROWS).quotes
    monkeypatch.setattr(sheets, "BATCH_BYTES", 100)
    assert joined(HEADER, *rows).quotes.equals(whole)


def test_a_feed_past_the_limit_is_refused(tmp_path, joined, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 4)
    packed = tmp_path / "feed.csv.gz"
    packed.write_bytes(gzip.compress("\n".join([HEADER, *ROWS]).encode()))
    with pytest.raises(InputError, match="limit of 4 rows"):
        joined(path=packed)
    monkeypatch.setattr(feed, "read_feed", None)  # the others are refused unread
    for given in ({"table": FRAME}, {}):
        with pytest.raises(InputError, match="limit of 4 rows"):
            joined(*([] if given else [HEADER, *ROWS]), **given)


def test_a_second_run_parses_nothing_unless_the_feed_or_the_matches_change(
    joined, cache, monkeypatch
):
    monkeypatch.setattr("overround.data.cache.SMALLEST", 0)
    first = joined(HEADER, *ROWS)
    assert joined(HEADER, *ROWS[:3]).quotes.height == 3
    monkeypatch.setattr(feed, "read_feed", None)
    again = joined(HEADER, *ROWS)
    assert all(
        getattr(again, n).equals(getattr(first, n)) for n in ("matches", "quotes", "kickoffs")
    )
    with pytest.raises(TypeError, match="not callable"):
        joined(HEADER, *ROWS, neutral=True)


def test_betfair(tmp_path):
    header = (
        "EVENT_DATE,MARKET_NAME,RUNNER_NAME,HANDICAP,HOME_TEAM,AWAY_TEAM,HOME_SCORE,AWAY_SCORE,"
    )
    header += "BEST_BACK_PRICE_60_MIN_PRIOR,BEST_BACK_PRICE_1_MIN_PRIOR,BEST_BACK_PRICE_HALF_TIME"
    runners = [
        ("Asian Handicap,Ash,-1", 3),
        ("Asian Handicap,Oak,1", 1.48),
        ("Asian Handicap,Ash,1", 1.24),
        ("Asian Handicap,Oak,-1", 5),
        ("Over/Under 2.5 Goals,Over 2.5 Goals,0", 2),
        ("Over/Under 2.5 Goals,Under 2.5 Goals,0", 1.98),
        ("Goal Lines,Over,2.5", 1.7),
        ("First Half Goals 0.5,Over 0.5 Goals,0", 1.4),
    ]
    rows = (f"2024-03-16,{runner},Ash,Oak,1,0,{p},{p},1.01" for runner, p in runners)
    quotes = read(match_file(tmp_path, *rows, header=header)).quotes
    assert set(quotes["bookmaker", "timing", "known_at"].rows()) == {
        ("betfair-exchange", "early", dt.datetime(2024, 3, 16, 11)),
        ("betfair-exchange", "closing", dt.datetime(2024, 3, 16, 12)),
    }
    assert set(quotes["selection", "line", "odds"].rows()) == {
        *(("home", -1, 3), ("away", -1, 1.48), ("home", 1, 1.24), ("away", 1, 5)),
        *(("over", 2.5, 2), ("under", 2.5, 1.98)),
    }


@pytest.mark.parametrize(
    ("column", "usable", "not_usable"),
    [
        ("period", "Full Time", "2nd half"),
        ("period", "0", "incl. extra time"),
        ("inplay", "False", "True"),
        ("status", "open", "SUSPENDED"),
    ],
)
def test_a_column_that_changes_what_a_price_means(joined, column, usable, not_usable):
    rows = [f"{row},{usable if 'h2h' in row else not_usable}" for row in ROWS]
    assert quoted(joined(f"{HEADER},{column}", *rows)) == {q for q in MEANT if q[1] == "1x2"}


def test_a_book_on_the_second_half_is_not_one_on_the_match(joined):
    with pytest.raises(InputError, match="full time or first half"):
        joined("date,home,away,period,1,X,2", "2024-03-16,Ash,Oak,2H,2.6,2.1,4.5")


def test_a_column_that_says_only_back_or_lay_is_the_side(joined):
    data = joined(f"{HEADER},type", *(f"{row},Lay " for row in ROWS))
    assert set(data.quotes["side"]) == {"lay"}


def test_a_feed_keeps_the_columns_that_are_about_its_matches(tmp_path):
    rows = (f"{row},1,0,Moss,{number}" for number, row in enumerate(ROWS))
    table = match_file(tmp_path, *rows, header=f"{HEADER},hg,ag,referee,volume")
    matches = read(table).matches
    assert matches["referee"].to_list() == ["Moss"]
    assert "volume" not in matches
    with pytest.raises(InputError, match="differs in volume"):
        read({**table, "known_before": "volume"})


def test_neither_the_order_of_the_rows_nor_a_total_changes_anything(joined):
    sooner = [row.replace("15:00", "14:45").replace("14:55", "14:00") for row in ROWS]
    rows = [*ROWS, *sooner, ROWS[0].replace(",2,", ",,"), ROWS[1]]
    one, other = joined(HEADER, *rows), joined(HEADER, *reversed(rows), "Total,,,,,,,13.3,")
    assert one.quotes.height == 10
    assert set(one.quotes.rows()) == set(other.quotes.rows())
    assert one.kickoffs.equals(other.kickoffs)
    assert one.kickoffs.height == 2


def test_sizes(joined):
    rows = [
        f"{row},{size}"
        for row, size in zip(ROWS[:3] * 2, ("£20", "", "lots", 9, "", 5), strict=True)
    ]
    quotes = joined(f"{HEADER},size", *rows).quotes
    assert dict(quotes["selection", "size"].rows()) == {"home": 9, "away": None, "draw": 0}


def test_on_neutral_ground_the_teams_may_be_either_way_round(joined):
    rows = [row.replace("Ash,Oak,acme", "Oak,Ash,acme") for row in ROWS]
    assert quoted(joined(HEADER, *rows, neutral=True)) == MEANT
    assert joined(HEADER, *rows).quotes.is_empty()
    data = joined(
        "date,home,away,home_xg,away_xg,home_fans,1,X,2,ah_line,ah_home_odds,ah_away_odds",
        "2024-03-16,Oak,Ash,0.4,1.7,900,4,3.5,2,0.5,1.8,2",
        neutral=True,
    )
    assert quoted(data) == {("unnamed", *each[1:]) for each in MEANT}
    assert data.matches["home_xg", "away_xg", "home_fans"].rows() == [(1.7, 0.4, None)]


def test_the_world_cup_feed_has_no_price_from_play(data):
    folder = data / "feeds/world_cup_2026"
    join = {"source": "file", "path": folder / "quotes.csv.gz", "changes_only": True}
    table = {"source": "file", "path": folder / "results.json", "join": [join]}
    loaded = read(table)
    kickoffs = loaded.matches.select(pl.col("date").dt.combine(pl.col("time"))).to_series()
    assert (loaded.quotes["known_at"] <= kickoffs.gather(loaded.quotes["match"])).all()
    betting = {"bookmaker": "fanduel", "prices": "closing"}
    scenario = {"data": table, "betting": betting, "strategies": {"f": {"kind": "favourite"}}}
    assert run(scenario).bets.height == 104
