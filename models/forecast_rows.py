"""Reads a table of forecasts, and finds those that stood at each decision."""

import datetime as dt
import re
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from overround.arrays import Floats
from overround.data.books import Books
from overround.data.joins.series import read_starts
from overround.data.reading.cells import header_key, read_numbers
from overround.data.reading.dates import Calendar, read_dates, read_instants
from overround.data.reading.refusals import refuse_cell, refuse_clash
from overround.data.reading.selections import read_selections
from overround.errors import InputError, listing
from overround.markets.catalogue import MARKETS, Market
from overround.sports import Sport
from overround.timeline.clock import as_datetimes
from overround.timeline.timeline import Timeline

KEYS = ("date", "home", "away")
PROBABILITIES = ("p_home", "p_draw", "p_away")
RATES = ("home_rate", "away_rate")
BY_MATCH = (*PROBABILITIES, *RATES, "rho")
BY_SELECTION = ("market", "selection", "probability")
# Headers that say when a forecast was made or changed, as in `created_at` or `prediction_time`.
_MADE = re.compile(
    r"(date|time|last)?(known|creat|generat|predict|forecast|publish|issue|made|updat|modifi|insert"
    r"|sav|record|comput|calculat|scrap|fetch|collect|captur|submit|post|run|model|snapshot|decid)"
    r"(ed?|ion)?(at|on|date|time|datetime|timestamp|ts)(utc|gmt)?"
    r"|(date|time|last)(creat|generat|predict|publish|issu|updat|modifi)ed?"
    r"|(creat|generat|publish|issu|updat|modifi)ed|(asof(date|time)?|timestamp)(utc|gmt)?"
)
_ROUNDING = 0.02  # how far from 1 probabilities written to two places can sum
_HIGHEST_RATE = 7.0  # a grid holds all but 0.3% of such a side's scores
_LIKELIEST_PUSH = 0.6

HandicapLine = Literal["own", "home"] | None


class Standing(NamedTuple):
    """The latest forecasts that were known at each row of a timeline."""

    by_match: Floats  # a column for each of `BY_MATCH`
    books: dict[str, Books]  # by market


def time_columns(cells: pl.DataFrame) -> list[str]:
    if "known_at" in cells:
        return ["known_at"]
    return [name for name in cells.columns if _MADE.fullmatch(header_key(name))]


def read_forecasts(cells: pl.DataFrame, calendar: Calendar, sport: Sport) -> pl.DataFrame:
    """Each row's match and time, with its numbers for the match or for one selection."""
    numbers = (*PROBABILITIES, *RATES, "probability")
    if not any(cells[name].count() for name in numbers):
        own = [name for name in cells.drop("file", "line").columns if cells[name].count()]
        raise InputError(
            f"{cells['file'][0]} holds no forecast. It needs p_home, p_draw and p_away; or "
            "home_rate and away_rate; or market, line, selection and probability. It has "
            f'{listing(own, 20)}. Name other headers as in columns = {{ home_rate = "..." }}.'
        )
    cells = cells.filter(pl.any_horizontal(pl.col(*numbers, *KEYS[1:]).is_not_null()))
    times = [read_dates(cells, "date", calendar)]
    if made := [read_instants(cells, name, calendar) for name in time_columns(cells)]:
        # A forecast that was changed later is as late as its change.
        times.append(pl.select(known_at=pl.max_horizontal(made)).to_series())
    blank = cells.select(pl.all_horizontal(pl.col(numbers).is_null())).to_series()
    usual = next(name for name in numbers if cells[name].count())
    for each in (*times, *cells["home", "away"]):
        refuse_cell(cells, each.name, each.is_null(), "Every forecast needs one.")
    refuse_cell(cells, usual, blank, "Every forecast needs one.")
    rows = cells.select(
        *("file", "line", "home", "away"),
        *times,
        *map(pl.Series, BY_MATCH, [*_probabilities(cells, sport), *_rates(cells)]),
        *_selections(cells, sport),
        *([read_starts(cells, calendar)] if sport.has_series else []),
    )
    return rows if made else rows.with_columns(known_at=dt.datetime(1, 1, 1))


def _filled(cells: pl.DataFrame, names: tuple[str, ...]) -> np.ndarray:
    return cells.select(pl.any_horizontal(pl.col(names).is_not_null())).to_series().to_numpy()


def _probabilities(cells: pl.DataFrame, sport: Sport) -> Floats:
    (values, _), given = read_numbers(cells, list(PROBABILITIES)), _filled(cells, PROBABILITIES)
    if not sport.has_draws:
        goal_rates, rule = _filled(cells, RATES), f"Rates are of goals, and {sport.name} has none."
        refuse_cell(cells, RATES[0], goal_rates, rule)
        if not sport.can_tie:
            refuse_cell(cells, "p_draw", values[1] > 0, f"There are no draws in {sport.name}.")
        values[1, given] = np.nan_to_num(values[1, given])
    for name, own in zip(PROBABILITIES, values, strict=True):
        refuse_cell(cells, name, given & ~(own >= 0), "It must be a probability, like 0.45 or 45%.")
    total = values.sum(axis=0)
    whole = np.where(total > 2, 100.0, 1.0)  # percentages, with or without their sign
    sums = cells.with_columns(sum=pl.Series(total.round(4)))
    wrong = abs(total / whole - 1) > _ROUNDING
    refuse_cell(sums, "sum", wrong, "Its probabilities must sum to 1.")
    return np.asarray(values / total)


def _rates(cells: pl.DataFrame) -> Floats:
    (values, unreadable), given = read_numbers(cells, [*RATES, "rho"]), _filled(cells, RATES)
    rule = f"It must be the goals expected, above 0 and at most {_HIGHEST_RATE:g}."
    for name, own in zip(RATES, values, strict=False):
        refuse_cell(cells, name, given & ~((own > 0) & (own <= _HIGHEST_RATE)), rule)
    wrong = given & (unreadable[2] | (abs(values[2]) > 1))
    refuse_cell(cells, "rho", wrong, "It must be from -1 to 1, or blank for 0.")
    values[2] = np.nan_to_num(values[2])
    return values


def _selections(cells: pl.DataFrame, sport: Sport) -> list[pl.Series]:
    """The `market`, `place`, `handicap` and `probability` of the rows that have a probability."""
    given = cells["probability"].is_not_null()
    if not given.any():
        return []
    (probability,), _ = read_numbers(cells, ["probability"])
    if np.count_nonzero(probability > 1) > np.count_nonzero(probability <= 1):
        probability /= 100
    wrong = given.to_numpy() & ~(abs(probability - 0.5) <= 0.5)
    refuse_cell(cells, "probability", wrong, "It must be from 0 to 1, or like 55%.")
    meant = read_selections(cells, sport)
    if (unclear := given & meant["fault"].is_not_null()).any():
        column, rule = meant["fault", "rule"].filter(unclear).row(0)
        refuse_cell(cells, column, unclear, rule)
    lays = given & (meant["side"] == "lay")
    refuse_cell(cells, "side", lays, "Give the probability that the selection wins, as if backed.")
    line, limits = meant["handicap"], {name: sport.widest_line(name) for name in MARKETS}
    widest = meant["market"].replace_strict(limits, default=None, return_dtype=pl.Float64)
    refuse_cell(
        cells.with_columns(line),
        "handicap",
        given & ((line * 4 % 1 != 0) | (line.abs() > widest)),
        f"It must be a multiple of 0.25 within ±{sport.widest_line('totals'):g}, or ±100 if it is "
        f"not on {sport.unit}.",
    )
    return [*meant["market", "place", "handicap"], pl.Series("probability", probability)]


def find_standing(rows: pl.DataFrame, timeline: Timeline, whose: HandicapLine) -> Standing:
    """`rows` are as `read_forecasts` gives them, each with its `match`."""
    by_match, books = np.full((len(timeline), len(BY_MATCH)), np.nan), {}
    whole = rows.filter(pl.any_horizontal(pl.col("p_home", "home_rate").is_not_nan()))
    found = _latest(whole.with_columns(handicap=0.0), timeline)
    refuse_clash(found, ["row"], list(BY_MATCH), "its probabilities or rates")
    by_match[found["row"].to_numpy()] = found.select(BY_MATCH).to_numpy()
    if "probability" in rows:
        # Decisions fall on whole seconds, and a book's rows may be stamped moments apart.
        second = (pl.col("known_at") + dt.timedelta(microseconds=999_999)).dt.truncate("1s")
        rows = rows.filter(pl.col("probability").is_not_nan()).with_columns(second)
        for (name,), own in rows.partition_by("market", as_dict=True).items():
            own = _at_book_lines(own, MARKETS[name], whose)
            books[name] = _books(_latest(own, timeline), MARKETS[name])
    return Standing(by_match, books)


def _latest(rows: pl.DataFrame, timeline: Timeline) -> pl.DataFrame:
    """For each `row` of the timeline and each line, the rows that were made last before it."""
    book, decided = ["match", "handicap"], as_datetimes(timeline.clock.decided_at)
    rows = rows.cast({"match": pl.Int64})
    asked = pl.DataFrame({"match": timeline.match, "decided": decided}).with_row_index("row")
    asked = asked.join(rows.select(book).unique(), on="match").sort("decided")
    times = rows.select(*book, "known_at").sort("known_at")
    asked = asked.join_asof(
        times, left_on="decided", right_on="known_at", by=book, check_sortedness=False
    )
    return rows.join(asked, on=[*book, "known_at"]).sort("row", "handicap", "line")


def _at_book_lines(rows: pl.DataFrame, market: Market, whose: HandicapLine) -> pl.DataFrame:
    """A handicap's book is at the home side's line."""
    mirrored = pl.Series(market.line_signs < 0).gather(rows["place"])
    if whose == "home" or not mirrored.any():
        return rows
    turned = rows.with_columns(
        handicap=pl.when(mirrored).then(0.0 - pl.col("handicap")).otherwise("handicap")
    )
    if whose is None:
        book, homes = ["match", "known_at", "handicap"], rows.filter(~mirrored)
        # An away row that pairs with a home row only as it is written may be the home side's line.
        alone = turned.filter(mirrored).join(homes, on=book, how="anti", maintain_order="left")
        alike = alone.with_columns(handicap=0.0 - pl.col("handicap"))
        alike = alike.join(homes, on=book, how="semi", maintain_order="left")
        rule = 'The home side has it too. Say whose it is, with handicap_line = "own" or "home".'
        refuse_cell(alike, "handicap", np.ones(alike.height, bool), rule)
    return turned


def _books(rows: pl.DataFrame, market: Market) -> Books:
    """Where just one selection is left out, it has the rest of the probability."""
    refuse_clash(rows, ["row", "handicap", "place"], ["probability"], "a probability")
    opens = rows.select(pl.struct("row", "handicap").is_first_distinct()).to_series()
    first, width = rows.filter(opens), len(market.selections)
    values = np.full((first.height, width), np.nan)
    values[opens.cum_sum().to_numpy() - 1, rows["place"].to_numpy()] = rows["probability"]
    line, missing = first["handicap"].to_numpy(writable=True), np.isnan(values)
    share, gaps = np.nansum(values, axis=1) / market.winners, missing.sum(axis=1)
    least = np.where(market.can_push(line), 1 - _LIKELIEST_PUSH, 1 - _ROUNDING)
    rest = market.winners * (1 - share).clip(0)
    wrong = (share > 1 + _ROUNDING) | ((gaps == 0) & (share < least))
    rule = f"The probabilities of {listing(market.names)} must sum to {market.winners}."
    if (market.line_signs < 0).any():
        rule += ' If the away rows have the home side\'s line, set handicap_line = "home".'
    sums = first.with_columns(sum=pl.Series((share * market.winners).round(4)))
    refuse_cell(sums, "sum", wrong | ((gaps == 1) & (rest > 1)), rule)
    values = np.where(missing & (gaps == 1)[:, None], rest[:, None], values)
    rounded = (share > 1) | ((gaps == 0) & (share >= 1 - _ROUNDING))
    values /= np.where(rounded, share, 1.0)[:, None]
    row = first["row"].to_numpy().astype(np.int64)
    return Books(row, line, values, np.full(values.shape, -1, np.int32), np.ones(len(row), bool))
