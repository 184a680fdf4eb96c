"""A strategy's `where`: comparisons, each parsed by polars, joined by `and`, `or` and `not`.

Keeping the comparisons apart lets each treat a missing value as unknown, and lets a sweep work one
out once for all the variants that give it the same parameters.
"""

import datetime as dt
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self, TypeVar

import polars as pl
from pydantic import AfterValidator

from overround.angles.sql import DEEPEST, MOST_OPERATORS, Token, read_tokens, spell
from overround.arrays import Flags
from overround.errors import InputError

Parameters = Mapping[str, Any]
Mask = TypeVar("Mask")
_ON_PURPOSE = {"null", "coalesce", "ifnull", "distinct"}  # these say what a missing value means
_COMPARES = {"=", "==", "!=", "<>", "<", "<=", ">", ">="}
_MAY_BE_NAN = {"/", "%", "mod", "sqrt", "ln", "log10", "pow", "power"}


def _parameter(value: Any) -> Any:
    values = value if isinstance(value, list) and value else [value]
    for each in values:
        is_number = isinstance(each, int | float) and abs(each) < 1e18
        if not is_number and type(each) not in (str, dt.date):
            raise ValueError(f"should be a number, text, a date or a list of them, not {value!r}.")
    return value


Parameter = Annotated[Any, AfterValidator(_parameter)]


@dataclass(frozen=True, eq=False)
class Condition:
    text: str
    tokens: tuple[Token, ...]
    negated: bool

    @cached_property
    def names(self) -> list[str]:
        """Its columns and parameters."""
        return list(dict.fromkeys(each.value for each in self.tokens if each.kind == "name"))

    def parse(self, parameters: Parameters) -> pl.Expr:
        try:
            parsed = pl.sql_expr(f"({spell(self.tokens, parameters)})")
        except pl.exceptions.PolarsError:
            parsed = None
        if parsed is None or parsed.meta.has_multiple_outputs():
            raise InputError(f"cannot read {self.text!r} as a condition, such as odds >= 2.5.")
        return parsed

    def holds(self, facts: pl.DataFrame, parameters: Parameters) -> pl.Series:
        """True or false for each row, or null where it lacks a value."""
        parsed, words = self.parse(parameters), {each.syntax for each in self.tokens}
        columns = [name for name in self.names if name not in parameters]
        lacking = []
        if words.isdisjoint(_ON_PURPOSE):
            lacking += [pl.col(name).is_null() for name in columns if facts[name].has_nulls()]
        try:
            if any(facts[name].dtype.is_temporal() for name in columns):
                self._refuse_date_as_number(parsed, facts)
            if words & _MAY_BE_NAN:  # to polars, 0 / 0 is above every number
                lacking += [
                    part.is_finite().not_().fill_null(False)
                    for part in _parts(parsed)
                    if _type_of(part, facts).is_float()
                ]
            if lacking:
                parsed = pl.when(~pl.any_horizontal(lacking)).then(parsed)
            found = facts.select(parsed).to_series()
        except pl.exceptions.PolarsError as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise InputError(f"where: cannot work out {self.text!r}: {reason}.") from None
        if found.dtype != pl.Boolean:
            raise InputError(
                f"where: {self.text!r} is not true or false. Compare it, as in {self.text} > 0."
            )
        if len(found) != facts.height:  # polars gives a constant once
            found = found.new_from_index(0, facts.height)
        return ~found if self.negated else found

    def _refuse_date_as_number(self, parsed: pl.Expr, facts: pl.DataFrame) -> None:
        """polars would take `date > 2020` to be about the 2,020th day since 1970."""
        for part in (parsed, *_parts(parsed)):
            types = [_type_of(each, facts) for each in part.meta.pop()]
            if any(t.is_temporal() for t in types) and any(t.is_numeric() for t in types):
                raise InputError(
                    f"where: {self.text!r} takes a date for a number. Write a condition like "
                    "date >= '2020-07-01' or extract(year from date) > 2020."
                )

    def texts(self, parameters: Parameters) -> Iterator[tuple[str, str]]:
        """Each text that it compares with its one column for equality, after that column's name."""
        columns = [name for name in self.names if name not in parameters]
        plain = {None, "=", "==", "!=", "<>", "not", "in", "(", ",", ")"}
        if len(columns) == 1 and all(each.syntax in plain for each in self.tokens):
            for token in self.tokens:
                given = parameters.get(token.value) if token.kind == "name" else None
                given = token.value[1:-1].replace("''", "'") if token.kind == "text" else given
                values = given if isinstance(given, list) else [given]
                yield from ((columns[0], each) for each in values if isinstance(each, str))


class _Joined(NamedTuple):
    join: Callable[[Any, Any], Any]
    parts: Sequence["_Joined | Condition"]


@dataclass(frozen=True)
class Where:
    text: str
    parameters: Parameters
    tree: _Joined | Condition

    @classmethod
    def read(cls, text: str, parameters: Parameters) -> Self:
        where = cls(text, parameters, _read(text, read_tokens(text, parameters), False, 0))
        for each in where.comparisons:
            each.parse(parameters)
        return where

    @property
    def comparisons(self) -> list[Condition]:
        return list(_comparisons(self.tree))

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.comparisons for name in each.names))

    @property
    def columns(self) -> list[str]:
        return [name for name in self.names if name not in self.parameters]

    def with_parameters(self, values: Parameters) -> Self:
        return replace(self, parameters={**self.parameters, **values})

    def combine(self, mask_of: Callable[[Condition], Mask]) -> Mask:
        """Join the comparisons' masks, which may be of any type that has `&` and `|`."""

        def mask(part: _Joined | Condition) -> Mask:
            if isinstance(part, Condition):
                return mask_of(part)
            return reduce(part.join, map(mask, part.parts))

        return mask(self.tree)

    def holds(self, facts: pl.DataFrame) -> pl.Series:
        """True or false for each row, or null where that turns on a missing value."""
        return self.combine(lambda each: each.holds(facts, self.parameters))

    def passes(self, facts: pl.DataFrame) -> Flags:
        return self.holds(facts).fill_null(False).to_numpy()


def _read(text: str, tokens: Sequence[Token], negated: bool, depth: int) -> _Joined | Condition:
    """Each `not` is carried down to the comparisons, and swaps `and` with `or` on its way."""
    if not tokens:
        raise InputError(f"a condition is missing in {text!r}.")
    if depth > DEEPEST:
        raise InputError(f"it is nested more than {DEEPEST} deep.")
    for word in ("or", "and"):
        if len(pieces := _split(tokens, word)) > 1:
            join = operator.and_ if (word == "and") != negated else operator.or_
            return _Joined(join, [_read(text, each, negated, depth + 1) for each in pieces])
    if tokens[0].syntax == "not":
        return _read(text, tokens[1:], not negated, depth + 1)
    if tokens[0].syntax == "(" and all(list(_depths(tokens))[:-1]):
        return _read(text, tokens[1:-1], negated, depth + 1)
    if sum(each.syntax not in (None, ",") for each in tokens) > MOST_OPERATORS:
        raise InputError(f"one of its comparisons has more than {MOST_OPERATORS} operators.")
    own = text[tokens[0].start : tokens[-1].stop]
    outer = (each for each, inner in zip(tokens, _depths(tokens), strict=True) if not inner)
    if sum(each.syntax in _COMPARES for each in outer) > 1:
        raise InputError(f"cannot read {own!r} as one comparison. Use `and`, or `between`.")
    if any(one.syntax in _COMPARES and other.syntax == "null" for one, other in pairwise(tokens)):
        raise InputError(f"{own!r} is never true. Write `is null` or `is not null`.")
    return Condition(own, tuple(tokens), negated)


def _split(tokens: Sequence[Token], word: str) -> list[list[Token]]:
    """Split at each `word` that is outside all brackets, and is not the `and` of a `between`."""
    pieces: list[list[Token]] = [[]]
    in_between = False
    for token, depth in zip(tokens, _depths(tokens), strict=True):
        outer = None if depth else token.syntax
        if outer == word and not in_between:
            pieces.append([])
        else:
            pieces[-1].append(token)
        in_between = outer == "between" or (in_between and outer != "and")
    return pieces


def _depths(tokens: Sequence[Token]) -> Iterator[int]:
    """How many brackets and cases are open after each token."""
    depth = 0
    for token in tokens:
        depth += (token.syntax in ("(", "case")) - (token.syntax in (")", "end"))
        if depth > DEEPEST:
            raise InputError(f"it is nested more than {DEEPEST} deep.")
        if depth < 0:
            break
        yield depth
    if depth:
        raise InputError("its brackets, or its `case` and `end`, do not pair up.")


def _comparisons(part: _Joined | Condition) -> Iterator[Condition]:
    if isinstance(part, Condition):
        yield part
    else:
        for each in part.parts:
            yield from _comparisons(each)


def _type_of(part: pl.Expr, facts: pl.DataFrame) -> pl.DataType:
    return facts.lazy().select(part).collect_schema().dtypes()[0]


def _parts(parsed: pl.Expr) -> Iterator[pl.Expr]:
    """Every intermediate value of an expression, but not its columns and literals."""
    for part in parsed.meta.pop():
        if not part.meta.is_column() and not part.meta.is_literal():
            yield part
            yield from _parts(part)
