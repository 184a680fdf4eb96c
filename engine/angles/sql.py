"""Cuts a `where` into words, and spells them again as SQL that is safe to hand to polars.

polars would open a file for a subquery, and an aggregate such as `avg` would read later matches.
So only the keywords and functions listed here reach it. Every other word is quoted as a name.
"""

import datetime as dt
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from overround.errors import InputError, unknown

LONGEST, DEEPEST, MOST_OPERATORS = 10_000, 30, 200
FUNCTIONS = (
    *("abs", "ceil", "floor", "round", "sign", "sqrt", "exp", "ln", "log10", "pow", "power", "mod"),
    *("least", "greatest", "coalesce", "ifnull", "nullif", "if", "cast", "extract", "date_part"),
    *("lower", "upper", "length", "left", "right", "substr", "starts_with", "ends_with"),
)
_KEYWORDS = {
    *("and", "or", "not", "in", "between", "like", "ilike", "is", "null", "true", "false"),
    *("case", "when", "then", "else", "end", "distinct", "as"),
}
_TYPES = {"int", "integer", "float", "double", "text", "varchar", "date", "boolean"}
_DATE_PARTS = {"year", "quarter", "month", "week", "day", "dow", "isodow", "doy"}
_TOKEN = re.compile(
    r"""\s*(?:(?P<text>'(?:[^'\\]|'')*')|"(?P<name>[^"\\^*]+)"|(?P<word>[^\W\d]\w*)"""
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))"
    r"|(?P<sign><=|>=|<>|!=|==|::|[-+*/%<>=(),]))"
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DATE = re.compile(f"'{_DAY.pattern}'")


class Token(NamedTuple):
    kind: Literal["text", "name", "keyword", "number", "sign"]
    value: str
    start: int
    stop: int

    @property
    def syntax(self) -> str | None:
        return self.value if self.kind in ("keyword", "sign") else None


def read_tokens(text: str, parameters: Mapping[str, Any]) -> list[Token]:
    if len(text) > LONGEST:
        raise InputError(f"it has {len(text):,} characters, and the limit is {LONGEST:,}.")
    found = list(_matches(text.rstrip()))
    words = ["", "", *(each[0].strip().lower() for each in found), ""]
    tokens = []
    for place, match in enumerate(found):
        kind: Any = match.lastgroup
        value = match[kind]
        if kind == "word":
            kind = "keyword" if _is_keyword(*words[place : place + 4]) else "name"
            value = value if kind == "name" and value in parameters else value.lower()
        tokens.append(Token(kind, value, match.end() - len(match[0].lstrip()), match.end()))
    return tokens


def spell(tokens: Sequence[Token], parameters: Mapping[str, Any]) -> str:
    """As SQL, with the parameters' values in place of their names."""
    words = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        word, follows = token.value, before.syntax if before else None
        if token.kind == "name":
            word = _literal(parameters[word]) if word in parameters else f'"{word}"'
            if isinstance(parameters.get(token.value), list) and follows == "in":
                word = f"({word})"
        elif token.syntax == "/":
            word = "* 1e0 /"  # 1 / 2 is a half; to polars, 1.0 would be a decimal of few digits
        elif token.syntax == "(" and follows in ("pow", "power"):
            word = "(1e0 *"  # a whole number's powers would overflow
        words.append(f"date {word}" if _DATE.fullmatch(word) and follows != "date" else word)
    return " ".join(words)


def _matches(text: str) -> Iterator[re.Match[str]]:
    at = 0
    while at < len(text):
        if not (match := _TOKEN.match(text, at)):
            raise InputError(
                f"cannot read it from {text[at:].strip()[:30]!r}. Join conditions with `and`, `or` "
                "and `not`, and put text in single quotes, as in league in ('E0', 'E1')."
            )
        if match["number"] and (day := _DAY.match(text, match.start("number"))):
            raise InputError(
                f"a date goes in single quotes, as '{day[0]}', or it is a subtraction."
            )
        yield match
        at = match.end()


def _is_keyword(earlier: str, before: str, word: str, after: str) -> bool:
    if word == "select":
        raise InputError("a subquery is not allowed: an expression can reach no table or file.")
    if word == "from":
        return before == "distinct" or (earlier == "(" and before in _DATE_PARTS)
    if after == "(" and word not in _KEYWORDS and word not in FUNCTIONS:
        raise InputError(
            f"{unknown('function', word, FUNCTIONS)} A function of many rows, such as avg, would "
            "be look-ahead."
        )
    return (
        word in _KEYWORDS
        or after == "("
        or (word in _TYPES and before in ("as", "::"))
        or (word in _DATE_PARTS and after == "from")
        or (word == "date" and after.startswith("'"))
    )


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_literal, value))
    if isinstance(value, str | dt.date):
        return "'{}'".format(str(value).replace("'", "''"))
    return repr(value).lower()
