"""Reads a bettor's own logs of bets.

Only a bet with no date, stake, price or side stops a file. Any other that we cannot make out keeps
its row, with the reason as its `obstacle`, since the log may say what became of it.
"""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from overround.arrays import Floats
from overround.data.joins.series import read_starts
from overround.data.matches.teams import split_teams
from overround.data.reading.bookmakers import bookmaker_names
from overround.data.reading.cells import OddsFormat, read_numbers, read_odds
from overround.data.reading.dates import read_dates, read_stamps
from overround.data.reading.headers import both_teams, require
from overround.data.reading.layout import Spelling
from overround.data.reading.origins import Origin, expand, name_of, place
from overround.data.reading.refusals import refuse_cell
from overround.data.reading.selections import read_selections, side_columns
from overround.data.reading.sheets import no_rows, read_table
from overround.data.tables import SIDE_NAMES
from overround.environment import Note
from overround.errors import InputError, listing
from overround.markets.catalogue import MARKETS
from overround.replay.log_results import columns_named, read_results
from overround.scenario.settings import OneOrMore, UserPath
from overround.sports import Sport

CHANCES = ("probability", "half_win", "push", "half_loss")
_REQUIRED = ("date", "selection", "odds", "stake")
_OPTIONAL = ("market", "side", "bookmaker", "probability")
_HEADERS = {
    "period": "period period_name period_number market_period game_period half",
    "placed_at": "placed_at placed_on placed date_placed placed_date time_placed bet_time",
    "in_play": "in_play live is_live",
    "bet_id": "bet_id bet_ref ticket ticket_id receipt reference id",
    "handicap": "handicap",
    "league": "league",
    "strategy": "strategy",
}
_KINDS = "market bet_type type wager_type kind"
_SINGLE = r"^(?i)(singles?|straight)( bet)?$"
_NOT_SINGLE = (
    r"^(?i)(doubles?|trebles?|acca|accumulator|multi(ple)?s?|combo|system|\w+[ -]?fold|.*parlay"
    r"|teaser|bet ?builder|each[ -]way|e/w|outright|futures?)$"
)
_SAME_BET = (
    "date",
    *SIDE_NAMES,
    "bet",
    "side",
    "bookmaker",
    "odds",
    "stake",
    "placed_at",
    "bet_id",
)


class Recorded(Spelling):
    """Settle logs of your own bets, at their own prices and stakes.

    Parameters
    ----------
    path
        A file, a folder, a pattern such as "logs/*.csv", or a list of them. A folder that `picks`
        wrote stands for its picks.csv.
    odds_format
        How the prices are written. Once it is set, even unlikely odds are believed.
    aliases
        The data's name for each team that the log spells otherwise.
    """

    path: OneOrMore[UserPath] = ()
    odds_format: OddsFormat | None = None
    aliases: dict[str, str] = {}  # noqa: RUF012

    def origins(self) -> Sequence[Origin]:
        """A folder that `picks` wrote stands for its picks.csv."""
        if self.table:
            return [self.table]
        found = expand(map(_or_picks, self.path))
        return sorted(set(map(_or_picks, found)))


def _or_picks(path: Path) -> Path:
    return path / "picks.csv" if os.path.exists(path / "picks.csv") else path  # noqa: PTH110


def read_log(record: Recorded, sport: Sport, note: Note) -> pl.DataFrame:
    """A row for each bet. Each file has its own way of writing dates, amounts and prices."""
    parts = [_read(_rows(origin, record, note), record, sport, note) for origin in record.origins()]
    return _without_copies(pl.concat(parts), note)


def places(bets: pl.DataFrame) -> str:
    """Where the first few of these rows are."""
    rows = bets.sort("file", "line")
    if rows["file"].n_unique() > 1:
        return listing((place(*row) for row in rows["file", "line"].rows()), 3)
    file = rows["file"][0]
    return listing([place(Path(file).name, rows["line"][0]), *rows["line"][1:]])


def _rows(origin: Origin, record: Recorded, note: Note) -> pl.DataFrame:
    try:
        rows = read_table([origin], _REQUIRED, record.columns, _OPTIONAL, record.dialect)
    except InputError as error:
        if error.args != no_rows(origin).args:
            raise
        note(f"{name_of(origin)} has no bets.")  # as in a week with no picks
        texts = dict.fromkeys((*_REQUIRED, *SIDE_NAMES, *_OPTIONAL, "file"), pl.String)
        return pl.DataFrame(schema={**texts, "line": pl.UInt32})
    if both := both_teams(rows.columns):
        return rows.hstack(split_teams(rows[both]))
    headers = [name for name in rows.columns[: rows.columns.index("line")] if rows[name].count()]
    require(SIDE_NAMES, rows.columns, headers, name_of(origin), settable=True)
    return rows


def _read(rows: pl.DataFrame, record: Recorded, sport: Sport, note: Note) -> pl.DataFrame:
    rows = _with_usual_names(rows)
    (stake,), (garbled,) = read_numbers(rows, ["stake"])
    refuse_cell(rows, "stake", garbled | (stake < 0), "It must be a number, 0 or more.")
    if (blank := rows.filter(np.isnan(stake))).height:
        note(f"No stake, so no bet: {places(blank)}.")
    # A row with no stake is no bet, whatever else it holds.
    rows, stake = rows.filter(stake > 0), stake[stake > 0]

    refuse_cell(rows, "date", rows["date"].is_null(), "Every bet needs its date.")
    odds, meant = _odds(rows, record.odds_format), _meanings(rows, sport)
    risked = pl.Series(stake * np.where(meant["side"] == "lay", odds - 1, 1))
    placed = rows.with_columns(
        pl.when(pl.col("placed_at").str.contains(r"\d\D+\d")).then("placed_at")
    )
    stamps = read_stamps(placed, "placed_at", record.calendar)
    at = pl.col("date").dt.combine(pl.col("time").fill_null(pl.time(0)), "us")
    bets = rows.select("file", "line", *SIDE_NAMES, "league", "strategy", "bet_id").with_columns(
        read_dates(rows, "date", record.calendar),
        *([read_starts(rows, record.calendar)] if sport.has_series else []),
        *meant,
        bookmaker_names(rows["bookmaker"]),
        *(_chance(rows, name) for name in CHANCES),
        *read_results(rows, risked),
        placed_at=stamps.select(at).to_series(),
        in_play=rows["in_play"]
        .str.contains(r"^(?i)(y|yes|true|1|live|in.?play)$")
        .fill_null(False),
        odds=pl.Series(odds),
        stake=pl.Series(stake),
        trusts_odds=record.odds_format is not None,
    )
    return bets.filter(pl.col("word").ne_missing("no bet"))


def _with_usual_names(rows: pl.DataFrame) -> pl.DataFrame:
    blank = pl.lit(None, pl.String)
    rows = rows.with_columns(
        pl.coalesce(*columns_named(rows, spellings), blank).alias(name)
        for name, spellings in _HEADERS.items()
    )
    # An apostrophe in front is what keeps a name from being a formula in a spreadsheet.
    texts = pl.col(*SIDE_NAMES, "selection", "bookmaker", "strategy")
    rows = rows.with_columns(texts.str.strip_prefix("'"))
    side = pl.col("side").str.to_lowercase()
    is_team = pl.any_horizontal(side == pl.col(name).str.to_lowercase() for name in SIDE_NAMES)
    is_pick = side.str.contains(r"^(home|away|draw|over|under|yes|no|btts|[12xhad]$)")
    if rows["side"].count() and rows.select((is_team | is_pick).any()).item():
        others = side_columns(rows.select(columns_named(rows, f"back_lay {_KINDS}")))
        rows = rows.with_columns(side=pl.coalesce(*others, blank))
    if "liability" in rows and not rows["side"].count():
        rule = "That suggests a lay, but no column says back or lay. Add one headed `side`."
        refuse_cell(rows, "liability", rows["liability"].is_not_null(), rule)
    return rows


def _meanings(rows: pl.DataFrame, sport: Sport) -> pl.DataFrame:
    """What each bet is on. Where that is no market of ours, only its `bet` and `side` say."""
    market, side = pl.col("market"), pl.col("side").str.to_lowercase()
    rows = rows.with_columns(pl.when(~market.str.contains(_SINGLE)).then(market))
    unclear = rows.select(~side.str.contains("^(back|lay|b|l)$").fill_null(True)).to_series()
    refuse_cell(rows, "side", unclear, "It must be back or lay.")
    meant, line = read_selections(rows, sport), pl.col("handicap")
    laid = side.str.starts_with("l") | market.str.ends_with("_lay")
    kinds = (pl.col(name) for name in columns_named(rows, _KINDS))
    kind = pl.coalesce(*(pl.when(k.str.contains(_NOT_SINGLE)).then(k) for k in kinds), None)
    period = pl.when(meant["fault"] == "period").then("period")
    written = rows.select(
        kind=kind.cast(pl.String),
        period=period,
        teamless=pl.any_horizontal(pl.col(SIDE_NAMES).is_null()),
        bet=pl.concat_str(period, market, "selection", line, separator=" ", ignore_nulls=True),
        side=pl.when(laid).then(pl.lit("lay")).otherwise(pl.lit("back")),
    )
    fault = pl.col("fault").replace("handicap", "line")
    limits = {name: int(sport.widest_line(name)) for name in MARKETS}
    widest = pl.col("market").replace_strict(limits, default=None, return_dtype=pl.Int64)
    obstacle = pl.coalesce(
        pl.format("It is no single bet on a match, but {}.", "kind"),
        pl.when("teamless").then(pl.lit("It does not name two teams.")),
        pl.format("Its period is {}, which is not settled here.", "period"),
        pl.format("Its `{}` is unclear. {}", fault, "rule"),
        pl.when((line * 4 % 1 != 0) | (line.abs() > widest)).then(
            pl.format("Its `line` is no multiple of 0.25 within ±{}.", widest)
        ),
    )
    understood = pl.when(obstacle.is_null()).then(
        pl.col("market", "selection", "place", "handicap")
    )
    return (
        meant.drop("side")
        .hstack(written)
        .select(understood.name.keep(), "bet", "side", obstacle=obstacle)
    )


def _odds(rows: pl.DataFrame, odds_format: OddsFormat | None) -> Floats:
    """A price with a sign is American, whatever the others are."""
    signed = rows["odds"].str.contains(r"^[+−-]\d[\d,]{2}").fill_null(False).to_numpy()
    odds = np.zeros(rows.height)
    for chosen, own in ((signed, odds_format or "american"), (~signed, odds_format)):
        if chosen.any():
            (odds[chosen],) = read_odds(rows.filter(chosen), ["odds"], own)
    refuse_cell(rows, "odds", ~(odds > 1), "Write a price above 1, like 2.5, 6/4 or +150.")
    return odds


def _chance(rows: pl.DataFrame, name: str) -> pl.Series:
    """The others only qualify a `probability`: without one, `push` may mean anything."""
    if name not in rows or not rows["probability"].count():
        return pl.Series(name, np.full(rows.height, np.nan))
    (chance,), (unreadable,) = read_numbers(rows, [name])
    impossible = (abs(chance - 0.5) > 0.5) | unreadable
    refuse_cell(rows, name, impossible, "It must be from 0 to 1, or like 55%.")
    return pl.Series(name, chance)


def _without_copies(bets: pl.DataFrame, note: Note) -> pl.DataFrame:
    """Exports may overlap. Only an id or a time of placing shows that like rows are one bet."""
    same = pl.struct(*_SAME_BET, pl.int_range(pl.len()).over("file", *_SAME_BET).alias("nth"))
    told = pl.col("word").ne_missing("open") & pl.col("word").is_not_null()
    bets = bets.with_columns(same=same).sort(
        ~(told | pl.col("own_profit").is_not_null()), maintain_order=True
    )
    again = ~pl.col("same").is_first_distinct()
    proven = pl.col("bet_id").is_not_null() | (pl.col("placed_at").dt.time() > pl.time(0))
    proven = proven.fill_null(False)
    if (copies := bets.filter(again & proven)).height:
        note(f"Counted once, as another log has the same bet: {places(copies)}.")
    if (alike := bets.filter(again & ~proven)).height:
        note(
            f"Another log has a bet just like {places(alike)}, and both count. If they are one "
            "bet, delete a row, or give both the same `bet_id`."
        )
    return bets.filter(~(again & proven)).drop("same")
