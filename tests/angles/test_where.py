"""What an expression means, and what it refuses."""

import datetime as dt
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

from overround import InputError
from overround.angles.masks import Masks
from overround.angles.where import Where

FACTS = pl.DataFrame(
    {
        "a": [1.0, 2.0, 0.0, None],
        "round": [4.0, 1.0, 0.0, 3.0],
        "home": ["Nott'm", "select", "Leeds", None],
        "date": [dt.date(2020, month, 1) for month in (1, 2, 3, 4)],
    }
)


def holds(text, **parameters):
    return Where.read(text, parameters).holds(FACTS).to_list()


def spelled(marks):
    return [{"T": True, "F": False, "?": None}[mark] for mark in marks]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a >= 1 and round > 1 or home = 'Leeds'", "TFT?"),
        ("a >= 1 and (round > 1 or home = 'Leeds')", "TFF?"),
        ("NOT (A = 1 Or round = 1)", "FFT?"),
        ("not a = 1 and round < 3", "FTTF"),
        ("a between 1 and 2 and round between 3 and 4", "TFF?"),
        ("a not between 1 and 2", "FFT?"),
        ("(a + 1) * (round + 1) = 10", "TFF?"),
        ("a in (1, 0)", "TFT?"),
        ("-a in (-1, -0.5)", "TFF?"),
        ("a not in (1, 0)", "FTF?"),
        ("home = 'Nott''m' or home = 'select'", "TTF?"),
        ("home like 'L%'", "FFT?"),
        ("a > 1 / 2", "TTF?"),
        ("round(a / 3, 1) = 0.3", "TFF?"),
        ("a / 3 > 1 / 3", "FTF?"),
        ("a > 1 / 7000000 * 10000000", "FTF?"),
        ("a < pow(2, 70) and a > power(10, -2)", "TTF?"),
        ("a > 1 / 0", "????"),
        ("round % 2 = 1", "FTFT"),
        ("date >= '2020-03-01'", "FFTT"),
        ("date < date '2020-03-01' and extract(month from date) = 2", "FTFF"),
        ("case when a > 1 and round < 2 then 1 else 0 end = 0", "TFT?"),
        ("cast(a > 0 as int) + (round > 1)::int = 2", "TFF?"),
        ("true", "TTTT"),
        ("left(home, null) = 'L'", "????"),
        ("extract(year from date) + 1 > 2020", "TTTT"),
        ("a > -1\n  and\n  a != 2 ", "TFT?"),
        # A missing value passes only where the expression says what it means.
        ("a != 1", "FTT?"),
        ("least(a, round) >= 1", "TTF?"),
        ("a / round > 1", "FT??"),
        ("sqrt(a - 1) > 0.5", "FT??"),
        ("a > 5 or round = 3", "FFFT"),
        ("a is null", "FFFT"),
        ("coalesce(a, 9) > 1", "FTFT"),
        ("a is distinct from 1", "FTTT"),
    ],
)
def test_what_an_expression_means(text, expected):
    assert holds(text) == spelled(expected)


def test_parameters_stand_for_values_and_never_for_code():
    assert holds("a - Least > 2", Least=-1) == spelled("FTF?")
    assert holds("home in names", names=["Nott'm", "Leeds"]) == spelled("TFT?")
    assert holds("home in (names)", names=["Leeds"]) == spelled("FFT?")
    assert holds("home = name", name="x' or '1' = '1") == spelled("FFF?")
    assert holds("date > since and on", since=dt.date(2020, 3, 1), on=True) == spelled("FFFT")
    assert holds("a in (one, 2) and a > tiny", one=1.0, tiny=1e-7) == spelled("TTF?")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a in (select 1 from read_csv('x.csv'))", "subquery"),
        ("a in (from read_csv('x.csv'))", "unknown function 'read_csv'"),
        ("a in (from x)", "cannot read"),
        ("__import__('os') = 1", "unknown function"),
        ("a > avg(a)", "look-ahead"),
        ("abs(a) over (order by a) > 1", "unknown function 'over'"),
        ("a = 1; a = 2", "cannot read it from '; a = 2'"),
        ("a = 1 & round = 2", "`and`"),
        ("a = 1 round = 2", "cannot read"),
        ("a = 1 round", "cannot read"),
        ("home = 'Leeds", "single quotes"),
        ("date > 2020-01-01", "a date goes in single quotes"),
        ("date > 2020", "takes a date for a number"),
        ("date between 20200101 and 20200301", "takes a date for a number"),
        ("date - '2020-01-01' > 30", "takes a date for a number"),
        ("* > 1", "cannot read"),
        ("(a > 1", "do not pair up"),
        ("a > 1)", "do not pair up"),
        ("a > 1 and", "a condition is missing"),
        (" ", "a condition is missing"),
        ("a + 1", "not true or false"),
        ("home > 1", "cannot work out 'home > 1'"),
        ("0 < a < 2", "between"),
        ("a = null", "is null"),
        pytest.param("(" * 99 + "a > 1" + ")" * 99, "nested", id="deep"),
        pytest.param("abs(" * 99 + "a" + ")" * 99 + " > 1", "nested", id="deep call"),
        pytest.param("a + " * 999 + "1 > 1", "operators", id="wide"),
        pytest.param("a > 1 or " * 9999 + "true", "limit", id="long"),
    ],
)
def test_what_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        holds(text)


CONDITIONS = st.recursive(
    st.sampled_from(["a > 0", "round between 1 and 3", "home != 'Leeds'", "(a + 1) > 2"]),
    lambda inner: st.one_of(
        st.builds("({})".format, inner),
        st.builds("not {}".format, inner),
        st.builds("{} {} {}".format, inner, st.sampled_from(["and", "or"]), inner),
    ),
    max_leaves=8,
)


@given(CONDITIONS)
def test_joining_comparisons_agrees_with_polars_on_the_whole(text):
    assert holds(text) == FACTS.select(pl.sql_expr(text)).to_series().to_list()


def test_a_sweep_s_masks_are_each_variant_s_own():
    where = Where.read("a >= low and not round > high or home = 'Leeds'", {"low": 0, "high": 0})
    low, high = pl.Series([1, 2, 1, 9]).to_numpy(), pl.Series([4, 4, 1, 1]).to_numpy()
    passing, wanted = Masks(where, FACTS).of({"low": low, "high": high}, 4)
    assert wanted.tolist() == [0, 1, 2]
    assert passing.bits[:, 0].tolist() == [0b111, 0b110, 0b110, 0b100]


SOUND = (
    "round ( a , 1 ) > 2",
    "substr ( home , 1 , 2 ) like 'L%'",
    "pow ( a , 2 ) / round in ( 1 , 2 )",
    "cast ( a as int ) % 2 = n",
    "extract ( year from date ) between 1 and 2",
    "case when a > 1 then date else date end >= '2020-01-01'",
)
STRAYS = (
    *("a", "home", "date", "n", "0", "-1", "1e400", "9" * 40, "''", "'['", "'2020-02-30'", "null"),
    *("true", "/", "%", "=", "in", "like", "and", "not", "is", "(", ")", ",", "::", ""),
)


@settings(max_examples=200)
@given(st.sampled_from(SOUND), st.integers(0, 99), st.sampled_from(STRAYS))
def test_any_wrong_word_gives_an_answer_or_an_input_error(text, place, stray):
    words = text.split()
    words[place % len(words)] = stray
    with suppress(InputError):
        where = Where.read(" ".join(words), {"n": [1, 2]})
        if set(where.columns) <= set(FACTS.columns):
            assert len(where.passes(FACTS)) == FACTS.height
