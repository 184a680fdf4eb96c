"""Reads files with a match a row, under Football-Data.co.uk's headers."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.data.assemble import assemble
from overround.data.cells import Sheet, parse_date, parse_time, read_numbers, read_sheet
from overround.data.headers import LABELS, NUMBERS, BookColumns, find_books
from overround.data.leagues import COUNTRIES, LEAGUES
from overround.data.tables import DEFECTS, ODDS, QUOTES, Dataset
from overround.errors import InputError, listing
from overround.storage import decode, read_bytes


class MatchFile(NamedTuple):
    """A file, and the league and season where its address gives them."""

    path: Path
    league: str | None = None
    season: str | None = None


class _Parsed(NamedTuple):
    rows: pl.DataFrame
    books: list[BookColumns]
    quotes: dict[str, np.ndarray]
    defects: list[tuple[str, int, str, str, str]]


def read_match_files(
    files: Sequence[MatchFile], leagues: Sequence[str] = (), seasons: Sequence[int] = ()
) -> Dataset:
    hashes, parsed = {}, []
    for file in files:
        content = read_bytes(file.path)
        hashes[str(file.path)] = hashlib.sha256(content).hexdigest()
        parsed.append(_parse(read_sheet(decode(content, file.path), str(file.path)), file))
    return _combine(parsed, hashes, leagues, seasons)


def read_sheets(sheets: Sequence[Sheet], leagues: Sequence[str], seasons: Sequence[int]) -> Dataset:
    return _combine([_parse(s, MatchFile(Path())) for s in sheets], {}, leagues, seasons)


def _combine(
    parsed: list[_Parsed], hashes: dict[str, str], leagues: Sequence[str], seasons: Sequence[int]
) -> Dataset:
    rows = pl.concat([each.rows for each in parsed], how="diagonal", rechunk=True)
    matches, bad_rows = _type_rows(rows.with_row_index("match"))
    bad_cells = pl.DataFrame(
        [row for each in parsed for row in each.defects], DEFECTS, orient="row"
    )
    raw = Dataset(matches, _quotes(parsed), pl.concat([bad_rows, bad_cells]), hashes=hashes)
    return assemble(raw, leagues, seasons)


def _parse(sheet: Sheet, file: MatchFile) -> _Parsed:
    headers = set(sheet.cells.columns)
    found = {
        name: next((header for header in spellings if header in headers), None)
        for name, spellings in (LABELS | NUMBERS).items()
    }
    for name in ("date", "home", "away"):
        if not found[name]:
            raise InputError(
                f"{sheet.name} has no {LABELS[name][0]} column. "
                f"Its headers are {listing(sorted(headers), 12)}."
            )
    # Results under new/ have closing prices whatever their headers; its fixture list does not.
    closing_only = found["country"] and found["season"] and found["home_goals"] == "HG"
    books = find_books(headers, "closing" if closing_only else "early")
    statistics = {name: header for name in NUMBERS if (header := found[name])}
    priced = [h for book in books for h in (*book.prices, book.line) if isinstance(h, str)]
    numeric = list(dict.fromkeys([*statistics.values(), *priced]))
    height = sheet.cells.height
    values, unreadable = np.empty((0, height)), np.empty((0, height), bool)
    if numeric:
        values, unreadable = read_numbers(sheet.cells, numeric)
    index = {header: i for i, header in enumerate(numeric)}

    counts = values[: len(statistics)]
    wrong = unreadable[: len(statistics)] | (counts < 0)
    counts[wrong] = np.nan
    defects = [
        (sheet.name, sheet.lines[row], "statistic", "not a count", numeric[column])
        for column, row in np.argwhere(wrong).tolist()
    ]

    def constant(name: str, value: str | None) -> pl.Series:
        return pl.Series(name, [value], pl.String).new_from_index(0, height)

    given = {"league": file.league, "season": file.season}
    rows = pl.DataFrame(
        [
            constant("file", sheet.name),
            sheet.lines,
            *(
                sheet.cells.get_column(header).alias(name)
                if (header := found[name]) and not given.get(name)
                else constant(name, given.get(name))
                for name in LABELS
            ),
            *(pl.Series(n, values[index[h]], nan_to_null=True) for n, h in statistics.items()),
        ]
    )

    # An unreadable price becomes 0, so that its book is left out and counted with the other faults.
    prices = np.where(unreadable, 0.0, values)
    odds = np.full((len(ODDS), len(books), height), np.nan)
    lines = np.empty((len(books), height))
    for i, book in enumerate(books):
        odds[: len(book.prices), i] = prices[[index[header] for header in book.prices]]
        lines[i] = values[index[book.line]] if isinstance(book.line, str) else book.line
    row, book_index = np.nonzero(~np.isnan(odds).all(axis=0).T)
    quotes = {"match": row, "book": book_index, "line": lines[book_index, row]}
    quotes |= dict(zip(ODDS, odds[:, book_index, row], strict=True))
    return _Parsed(rows, books, quotes, defects)


def _quotes(parsed: list[_Parsed]) -> pl.DataFrame:
    first_row = first_book = 0
    for each in parsed:
        each.quotes["match"] += first_row
        each.quotes["book"] += first_book
        first_row += each.rows.height
        first_book += len(each.books)
    columns = {
        key: np.concatenate([each.quotes[key] for each in parsed]) for key in parsed[0].quotes
    }
    labels = {name: QUOTES[name] for name in ("bookmaker", "timing", "market")}
    books = pl.DataFrame([b[:3] for each in parsed for b in each.books], labels, orient="row")
    return (
        books[columns.pop("book")]
        .hstack(pl.DataFrame(columns))
        .with_columns(known_at=None, side=pl.lit("back", QUOTES["side"]))
        .select(pl.col(name).cast(dtype) for name, dtype in QUOTES.items())
    )


def _type_rows(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that are matches, and a defect for each other row that is not blank."""
    goals = ("home_goals", "away_goals")
    by_country = {league.country: code for code, league in COUNTRIES.items()}
    league = pl.coalesce(
        pl.col("country").replace_strict(by_country, default=None, return_dtype=pl.String),
        pl.when(pl.col("league").is_not_null()).then(
            pl.concat_str("country", "league", separator=" ", ignore_nulls=True)
        ),
        "country",
        pl.lit("league"),
    )
    countries = {code: each.country for code, each in LEAGUES.items()}
    tiers = {code: each.tier for code, each in LEAGUES.items()}
    rows = (
        rows.with_columns(pl.col(LABELS).str.strip_chars().replace("", None))
        .with_columns(pl.lit(None, pl.Float64).alias(n) for n in goals if n not in rows.columns)
        .filter(pl.any_horizontal(pl.col("date", "home", "away").is_not_null()))
        .with_columns(
            written=pl.col("date"),
            date=parse_date(pl.col("date")),
            time=parse_time(pl.col("time")),
            league=league,
        )
        .with_columns(
            country=pl.col("league").replace_strict(
                countries, default=pl.col("country").fill_null("")
            ),
            tier=pl.col("league").replace_strict(tiers, default=0, return_dtype=pl.Int8),
        )
    )
    home, away = pl.col("home"), pl.col("away")
    has_teams = (home.is_not_null() & away.is_not_null() & (home != away)).fill_null(False)
    undated = rows.filter(has_teams & pl.col("date").is_null() & pl.col("written").is_not_null())
    if undated.height:
        file, line, written = undated.select("file", "line", "written").row(0)
        raise InputError(
            f"{file}, line {line}: {written!r} is not a date like 14/08/2021 or 2021-08-14."
        )
    usable = has_teams & pl.col("date").is_not_null()
    defects = rows.filter(~usable).select(
        "file",
        "line",
        what=pl.lit("row"),
        reason=pl.lit("no date or no two teams"),
        detail=pl.concat_str("written", "home", "away", separator=", ", ignore_nulls=True),
    )
    scored = pl.all_horizontal(pl.col(goals).is_not_null())
    matches = rows.filter(usable).with_columns(pl.when(scored).then(pl.col(goals)).name.keep())
    return matches.drop("written"), defects
