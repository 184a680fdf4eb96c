"""Tells a run what its data leaves out."""

from collections.abc import Collection

import numpy as np
import polars as pl

from overround.arrays import Ints
from overround.data.reading.origins import place
from overround.data.tables import MATCHES, SIDE_NAMES, Dataset
from overround.environment import Note
from overround.errors import InputError, listing
from overround.markets.catalogue import MARKETS

_BY_LEAD = ("1x2", "handicap", "draw-no-bet", "double-chance")


def note_gaps(data: Dataset, rows: Ints, markets: Collection[str], note: Note) -> None:
    """Tell a run what its data lacks. `rows` are its matches, and `markets` those that it uses."""
    if not data.fixtures and not data.matches["home_goals"].count():
        raise InputError(
            f"{data.matches['file'][0]} has no results. If it has {data.sport.unit} under other "
            'headers, name them with columns = { home_goals = "...", away_goals = "..." }.'
            + unread_columns(data)
        )
    _refuse_assumed_goals(data, rows, markets)
    defects, whole = relevant_defects(data, markets), pl.col("what").is_in(["bookmaker", "table"])
    for reason in defects.filter(whole)["reason"].unique(maintain_order=True):
        note(f"{reason}.")
    if counts := sorted(defects.filter(~whole)["what"].value_counts().rows()):
        parts = ", ".join(f"{count:,} {what}{'s' if count > 1 else ''}" for what, count in counts)
        note(f"Left out: {parts}. `backtest data check` lists them with their reasons.")
    for name, has in joined_matches(data).items():
        if len(missing := rows[~has[rows]]):
            counted = f"{len(missing):,} of {len(rows):,} matches"
            note(f"Nothing from {name} for {counted}: {list_seasons(data, missing)}.")


def unread_columns(data: Dataset) -> str:
    """The end of a message about a column that is missing, which may be one of these."""
    others = [name for name in data.matches.columns if name not in MATCHES]
    return f" Its other columns are {listing(others, 20)}." if others else ""


def why_unjoined(data: Dataset) -> str:
    """Which joined table's rows found no match, if any."""
    if len(reasons := data.defects.filter(what="table")["reason"]):
        return f"{reasons[0]}."
    if len(files := data.defects.filter(what="joined row")["file"]):
        return (
            f"Rows of {files[0]} join no match, and `backtest data check` lists them. If it "
            "spells the teams another way, pair them with its `aliases`."
        )
    return ""


def why_no_prices(data: Dataset) -> str:
    """What to do about data that has no price at all."""
    if unjoined := why_unjoined(data):
        return unjoined
    if broken := data.defects.filter(what="book").height:
        return f"All {broken:,} of its books are broken: `backtest data check` says why."
    draw = ' draw_odds = "...",' if data.sport.has_draws else ""
    hint = (
        "If it has them under other headers, name them with "
        f'columns = {{ home_odds = "...",{draw} away_odds = "..." }}.'
    )
    if draw:
        hint += " For a sport with no price on a draw, set `sport` under [data]."
    return hint + unread_columns(data)


def _refuse_assumed_goals(data: Dataset, rows: Ints, markets: Collection[str]) -> None:
    """A match that ended 2-1 after extra time was a draw, but may have been 0-0 or 1-1."""
    by_goals = [market for market in markets if market not in _BY_LEAD]
    by_goals = [market for market in by_goals if "goals" in MARKETS[market].statistics]
    assumed = rows[data.matches["goals_assumed"].fill_null(False).to_numpy()[rows]]
    if by_goals and len(assumed):
        file, line = data.matches["file", "line"].row(int(assumed[0]))
        raise InputError(
            f'{place(file, line)}: extra_time = "draw" does not say how many goals there were '
            f"after 90 minutes, so {by_goals[0]} cannot be settled. Give the score then under "
            "home_goals_90 and away_goals_90, or leave that market out of betting.markets."
        )


def refuse_undated_openings(data: Dataset, decisions: Collection[str]) -> None:
    """Opening prices may be weeks old, and a bet at them must not know the results since."""
    if data.opening and not data.fixtures and set(decisions) != {"kickoff"}:
        raise InputError(
            f"{min(data.opening.values())} has opening prices, which may be weeks older than the "
            "results that a bet at them would know. Say how long before kick-off they stood, at "
            'the longest, as in opened = "14d". Or bet at closing prices.'
        )


def relevant_defects(data: Dataset, markets: Collection[str]) -> pl.DataFrame:
    """The defects that bear on these markets, or on the result, on which forecasts are scored."""
    return data.defects.filter(
        pl.col("market").is_in([data.sport.market, *markets]).fill_null(True)
    )


def joined_matches(data: Dataset) -> dict[str, np.ndarray]:
    """For each join, which matches it covers. Its teams' columns decide, if it has any."""
    found = {}
    for name, columns in data.joined.items():
        figures = [column for column in columns if column.startswith(SIDE_NAMES)] or columns
        filled = data.matches.select(pl.any_horizontal(pl.col(figures).is_not_null()))
        found[name] = filled.to_series().to_numpy()
    return found


def list_seasons(data: Dataset, matches: Ints) -> str:
    """Name the seasons that hold these matches, starting with the one that has the most."""
    counts = data.matches["league", "season"][matches].group_by("league", "season").len()
    ordered = counts.sort("len", "league", "season", descending=[True, False, False])
    return listing([f"{league} {season} ({n:,})" for league, season, n in ordered.rows()], 3)
