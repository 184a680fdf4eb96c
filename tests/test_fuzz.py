"""Whatever a scenario or a file holds, only a result or an InputError may come out."""

import tomllib
from contextlib import chdir, suppress
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st
from publishers import CUP, NFL, TENNIS, workbook

from overround import InputError
from overround.environment import make_environment
from overround.forecast.kinds import read_model
from overround.replay.recorded import replay_recorded
from overround.replay.strategy import read_strategies
from overround.runs.plan import make_plan
from overround.scenario.scenario import load
from overround.sources import JoinedFile
from support import HEADER, read, timeline_of, write

WORDS = [
    *("", " ", "\0", "~no-one/x", "*", "**", "..", "[", "a.b", "a:b", "x.py:f", "é" * 300, '"'),
    *("0", "-1", "1e400", "nan", "inf", "9" * 30, "1/0", "1,234", "50%", "-110", "2-1", "٣"),
    *("2020-02-30", "9999-12-31", "31/12/2199", "1/2/20", "25:61", "2020-02-13 23:59+99:99"),
    *("A", "B", "file", "line", "match", "date", "home", "key", "team", "known_at", "^.*$"),
    *("selection", "price", "score", "season", "time", "tier", "lay", "totals", "9999999y"),
]
TEXT = st.sampled_from(WORDS) | st.text(max_size=6)
VALUES = st.recursive(
    TEXT | st.integers() | st.floats() | st.booleans() | st.dates() | st.datetimes() | st.times(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["kind", "source", "path", "x"]), inner, max_size=2)
    ),
    max_leaves=4,
)
KEYS = [
    *("name", "seed", "repeats", "data", "models", "strategies", "betting", "walk_forward"),
    *(f"data.{k}" for k in ("source", "seasons", "teams", "join")),
    *(f"walk_forward.{k}" for k in ("start", "end", "window", "retrain")),
    *(f"betting.{k}" for k in ("bookmaker", "markets", "decide", "bankroll", "commission")),
    *(f"models.form.{k}" for k in ("kind", "features", "target", "tune", "window")),
    *(f"strategies.value.{k}" for k in ("kind", "model", "stake", "stake.kind", "markets")),
]
FILE_KEYS = ["path", "columns", "timezone", "known_before", "leagues", "seasons", "join"]
DEMO = tomllib.loads((files("overround.scenarios") / "demo.toml").read_text())

MATCHES = [HEADER, "E0,13/02/2020,15:00,A,B,1,0,2,3.5,4", "E0,20/02/2020,15:00,B,A,2,2,2,3.5,4"]
QUOTE = "2020-02-13,A,B,2020-02-12T10:00Z,x,1x2,{},3"
TABLES = {
    "matches": MATCHES,
    "match join": ["date,home,away,home_xg,away_xg,rain", "2020-02-13,A,B,1.2,0.4,3"],
    "team join": ["date,team,value,known_at", "2020-02-01,A,5,2020-02-02", "2020-02-01,B,6,"],
    "quote join": [
        "date,home,away,known_at,bookmaker,market,selection,price",
        *map(QUOTE.format, ("home", "draw", "away")),
    ],
    "wide feed join": [
        "commence_time,home,away,last_update,bookmaker,home_odds,draw_odds,away_odds,period",
        "2020-02-13T15:00:00Z,A,B,2020-02-13T14:30:00Z,x,2,3.5,4,FT",
        "2020-02-13T15:00:00Z,A,B,2020-02-13T14:45:00Z,x,2.1,3.5,3.8,",
    ],
    "tennis matches": [
        "date,round,player1,player2,score,winner,home_odds,away_odds",
        "2020-02-13,SF,A,B,6-4 6-7(5) 7-6(3),A,2.0,1.8",
        "2020-02-13,F,C,A,4-6 2-1 RET,C,3.0,1.4",
    ],
    "file": [
        "date,home,away,p_home,p_draw,p_away,known_at",
        "2020-02-13,A,B,0.5,0.3,0.2,2020-02-01 09:00",
    ],
    "adjusted": ["date,team,shift,until", "2020-02-01 18:00,A,-0.25,2020-02-15"],
    "recorded": [
        "date,home,away,market,selection,line,odds,stake,probability",
        "2020-02-13,A,B,handicap,home,-0.25,2.1,10,0.5",
    ],
    "recorded results": [
        "date,home,away,selection,odds,stake,result,profit,returns,placed_at,bet_id,side,cash_out",
        "2020-02-13,A,B,A -0.25,2.1,10,won,11,21,2020-02-12 10:00,1,back,",
        "2020-02-20,B,A,Over 2.5,2.1,10,,,,2020-02-19 10:00,2,lay,",
    ],
    "file of rates": [
        "date,home,away,known_at,home_rate,away_rate,rho",
        "2020-02-13,A,B,2020-02-01 09:00,1.5,1.1,-0.05",
    ],
    "file of selections": [
        "date,home,away,known_at,market,line,selection,probability",
        "2020-02-13,A,B,2020-02-01 09:00,totals,2.5,over,0.6",
        "2020-02-13,A,B,2020-02-01 09:00,handicap,-1,home,0.3",
    ],
    "nflverse": NFL,
    "tennis-data": [TENNIS, *CUP],
}
EDITS = st.lists(
    st.tuples(st.sampled_from("ccccclrb"), st.integers(0, 11), st.integers(0, 99), TEXT),
    min_size=1,
    max_size=3,
)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return {"source": "file", "path": str(write(tmp_path_factory.mktemp("f") / "m.csv", *MATCHES))}


@pytest.fixture(scope="module")
def timeline(source):
    return timeline_of(source)


def edited(lines, edits):
    """Change a cell, a whole column, the rows, or the text itself."""
    rows = [line.split(",") for line in lines]
    for how, row, column, text in edits:
        cells = rows[row % len(rows)]
        if how == "c":
            cells[column % len(cells)] = text
        elif how == "l":
            for each in rows[1:]:
                each[column % len(each)] = text
        elif how == "r":
            rows.append(list(cells))
        else:
            cells[column % len(cells) :] = [text]
    return [",".join(cells) for cells in rows]


def use(kind, path, timeline):
    if kind.endswith("matches"):
        sport = "tennis" if kind.startswith("tennis") else "football"
        return timeline_of({"source": "file", "path": str(path), "sport": sport})
    if kind.endswith("join"):
        return JoinedFile(path=path).apply(timeline.data, make_environment())
    if kind == "nflverse":
        write(path.parent / "nflverse/games.csv", path.read_text("utf-8"))
        return read({"source": kind}, path.parent)
    if kind == "tennis-data":
        book = write(path.parent / "tennis-data/2023/2023.xlsx")
        book.write_bytes(workbook(*path.read_text("utf-8").splitlines()))
        return read({"source": kind, "seasons": "2023"}, path.parent)
    kind = kind.split()[0]
    if kind == "recorded":
        (strategy,) = read_strategies(
            "s", {"kind": "recorded", "path": path}, (), 1000, path.parent
        ).values()
        return replay_recorded(timeline, timeline.played.nonzero()[0], strategy, str)
    values = {"kind": kind, "path": str(path)} | ({"model": "m"} if kind == "adjusted" else {})
    return read_model(values, "m", path.parent).build_inputs(timeline, str)


@settings(max_examples=150)
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_for_any_key(key, value):
    with suppress(InputError):
        make_plan(*load(DEMO, {key: value})).resolved()


@settings(max_examples=40)
@given(st.sampled_from(FILE_KEYS), VALUES)
def test_any_setting_for_a_file(source, key, value):
    with suppress(InputError), chdir(Path(source["path"]).parent):
        read(source | {key: value})


@pytest.mark.parametrize("kind", TABLES)
def test_any_edit_to_a_file(timeline, tmp_path, kind):
    path = tmp_path / "own.csv"
    use(kind, write(path, *TABLES[kind]), timeline)

    @settings(max_examples=12)
    @given(EDITS)
    def check(edits):
        with suppress(InputError):
            use(kind, write(path, *edited(TABLES[kind], edits)), timeline)

    check()
