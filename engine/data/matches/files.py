"""Reads files with a match a row into a dataset."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl

from overround.data.cache import cached
from overround.data.leagues import COUNTRIES, LEAGUES, NO_LEAGUE
from overround.data.matches.assemble import assemble
from overround.data.matches.pasted import refuse_pasted
from overround.data.matches.rows import MatchFile, Parsed, parse_section
from overround.data.reading.cells import clean, respelled
from overround.data.reading.dates import Calendar, instants, read_stamps
from overround.data.reading.headers import LABELS, NUMBERS
from overround.data.reading.layout import Layout, type_columns
from overround.data.reading.sheets import read_sections
from overround.data.tables import DEFECTS, GOAL_NAMES, QUOTES, Dataset, list_defects
from overround.environment import Environment
from overround.errors import InputError
from overround.storage import digest, read_bytes

_THREADS = 4  # a thread often waits for polars, but more than this only wait for the interpreter
_CONSTANTS = {"file": pl.String, "league": pl.String, "season": pl.String, "day_first": pl.Boolean}
# Some sites give such matches a score of 0-0.
_UNPLAYED = r"(?i)^(incomplete|postpone|cancel|suspend|abandon|schedule|not started|ns$|pst$|live)"


def read_match_files(
    files: Sequence[MatchFile],
    environment: Environment,
    layout: Layout | None = None,
    leagues: Sequence[str] = (),
    seasons: Sequence[int] = (),
) -> Dataset:
    """A user's files have a `layout`. Without one they are read as Football-Data.co.uk's."""
    expected = list(layout.columns.values()) if layout else []

    def parse(file: MatchFile, content: bytes) -> list[Parsed]:
        sections = read_sections(file.path, content, expected)
        return [parse_section(section, file, layout) for section in sections]

    def read() -> Dataset:
        with ThreadPoolExecutor(min(2 * environment.threads - 1, _THREADS)) as pool:
            parsed = [each for found in pool.map(parse, files, contents) for each in found]
        return combine(parsed, layout, leagues, seasons)

    contents = [read_bytes(file.path) for file in files]
    hashes = {str(f.path): digest(content) for f, content in zip(files, contents, strict=True)}
    inputs = (files, hashes, layout, leagues, seasons)
    return replace(cached(read, inputs, sum(map(len, contents)), environment), hashes=hashes)


def combine(
    parsed: list[Parsed], layout: Layout | None, leagues: Sequence[str], seasons: Sequence[int]
) -> Dataset:
    with ThreadPoolExecutor(1) as pool:
        joining = pool.submit(_quotes, parsed)
        rows, bad_rows = _matches(_rows(parsed).with_row_index("match"))
    calendar = layout.calendar if layout else Calendar("day-first")
    places = rows["file", "line", "day_first"]
    stamps = read_stamps(places, rows["date"], calendar, rows["time"])
    untimed = rows.filter(stamps["unreadable"])
    rows = _leagues(rows.with_columns(stamps["date"], stamps["time"]))
    quotes = joining.result()
    if layout:
        for file, line, time in untimed["file", "line", "time"][:1].rows():
            raise InputError(
                f"{file}, line {line}: {time!r} is not a time like 15:00. Mend it, or leave it "
                "blank. If seasons are pasted together, keep each under its own header."
            )
        refuse_pasted(rows, quotes)
    if rows["known_at"].count():
        quotes = _timed(quotes, rows["match"], instants(places, rows["known_at"], calendar))

    extras = list(dict.fromkeys(name for each in parsed for name in each.extras))
    rows, bad_extras = type_columns(rows, extras)
    known = layout.known(extras) if layout else {}
    defects = [
        bad_rows,
        bad_extras.filter(pl.col("detail").str.extract(r"^(\S+)").is_in(list(known))),
        list_defects(untimed, "value", "not a time", pl.col("time")),
        pl.DataFrame([row for each in parsed for row in each.defects], DEFECTS, orient="row"),
    ]
    matches = rows.drop("score", "status", "known_at", "overhang", "day_first")
    return assemble(Dataset(matches, quotes, pl.concat(defects), known), leagues, seasons)


def _rows(parsed: list[Parsed]) -> pl.DataFrame:
    rows = pl.concat([each.rows for each in parsed], how="diagonal", rechunk=True)
    heights = [each.rows.height for each in parsed]
    constants = pl.DataFrame([each.constants for each in parsed], _CONSTANTS)
    constants = constants[np.repeat(np.arange(len(parsed)), heights)]
    names = dict.fromkeys(name for each in parsed for name in each.numbers)
    blanks = [np.full(height, np.nan) for height in heights]
    pairs = list(zip(parsed, blanks, strict=True))
    return rows.with_columns(
        *(each.fill_null(rows[each.name]) if each.name in rows else each for each in constants),
        *(pl.Series(n, np.concatenate([p.numbers.get(n, no) for p, no in pairs])) for n in names),
    )


def _matches(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that are matches, and a defect for each other row that is not blank."""
    absent = dict.fromkeys(LABELS, pl.String()) | dict.fromkeys(GOAL_NAMES, pl.Float64())
    rows = rows.with_columns(pl.lit(None, t).alias(n) for n, t in absent.items() if n not in rows)
    rows = rows.with_columns(
        *(respelled(rows[name], clean) for name in LABELS),
        *(pl.col(name).fill_nan(None) for name in NUMBERS if name in rows),
    )
    date, home, away = (pl.col(name) for name in ("date", "home", "away"))
    usable = (date.is_not_null() & (home != away)).fill_null(False)
    detail = pl.concat_str(date, home, away, separator=", ", ignore_nulls=True)
    others = rows.filter(~usable, detail != "")
    unplayed = pl.col("status").str.contains(_UNPLAYED).fill_null(False)
    scored = pl.all_horizontal(pl.col(GOAL_NAMES).is_not_null()) & ~unplayed
    return (
        rows.filter(usable).with_columns(pl.when(scored).then(pl.col(GOAL_NAMES)).name.keep()),
        list_defects(others, "row", "no date or no two teams", detail),
    )


def _leagues(rows: pl.DataFrame) -> pl.DataFrame:
    """Football-Data.co.uk's code for a league where it has one, with its country and tier."""
    league, country = pl.col("league"), pl.col("country")
    by_country = {each.country: code for code, each in COUNTRIES.items()}
    names = pl.coalesce(
        pl.when(league.str.to_uppercase().is_in(list(LEAGUES))).then(league.str.to_uppercase()),
        country.replace_strict(by_country, default=None, return_dtype=pl.String),
        pl.when(league.is_not_null()).then(
            pl.concat_str(country, league, separator=" ", ignore_nulls=True)
        ),
        country,
        pl.lit(NO_LEAGUE),
    )
    countries = {code: each.country for code, each in LEAGUES.items()}
    tiers = {code: each.tier for code, each in LEAGUES.items()}
    return rows.with_columns(league=names).with_columns(
        country=league.replace_strict(countries, default=country.fill_null("")),
        tier=league.replace_strict(tiers, default=0, return_dtype=pl.Int8),
    )


def _quotes(parsed: list[Parsed]) -> pl.DataFrame:
    first_row = first_book = 0
    for each in parsed:
        each.quotes["match"] += first_row
        each.quotes["book"] += first_book
        first_row += each.rows.height
        first_book += len(each.books)
    columns = {
        key: np.concatenate([each.quotes[key] for each in parsed]) for key in parsed[0].quotes
    }
    labels = {name: QUOTES[name] for name in ("bookmaker", "timing", "market", "side")}
    books = pl.DataFrame([b[:4] for each in parsed for b in each.books], labels, orient="row")
    quotes = books[columns.pop("book")].hstack(pl.DataFrame(columns))
    return quotes.match_to_schema(QUOTES, missing_columns="insert")


def _timed(quotes: pl.DataFrame, matches: pl.Series, known_at: pl.Series) -> pl.DataFrame:
    """A row's time is that of its prices, but for those that are marked as closing."""
    own = pl.col("match").replace_strict(matches, known_at, default=None)
    timing = pl.when(pl.col("known_at").is_null()).then("timing").otherwise(pl.lit("timed"))
    quotes = quotes.with_columns(known_at=pl.when(timing="early").then(own))
    return quotes.with_columns(timing=timing.cast(QUOTES["timing"]))
