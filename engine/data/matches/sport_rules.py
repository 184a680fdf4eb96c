"""Refuses a user's matches where they do not fit their sport."""

import polars as pl

from overround.data.matches.faults import add_fault
from overround.data.reading.headers import IN_NO_ORDER
from overround.data.reading.origins import places
from overround.data.tables import GOAL_NAMES, Dataset, list_defects
from overround.errors import InputError
from overround.sports import SPORTS, Sport

_MOST_USUAL_GOALS = 6  # a side's median. Futsal and ice hockey are under it.
_STRAY_TIES = 0.001  # the share of level scores that pass for slips of the pen
_FEWEST, _ONE_SIDED = 20, 0.95  # results, and the share of them that one side cannot win by merit
_FEW_DRAWS, _FEW_DRAWS_SLACK = 0.25, 2  # of those that the prices expect, and fewer still by luck
_VARIED, _HOSTS = 8, 16  # different spreads and home sides, among which some host is no favourite
_CHOICES = ", ".join(f'"{name}"' for name in SPORTS)

_home, _away = map(pl.col, GOAL_NAMES)


def check_scores(rows: pl.DataFrame, sport: Sport) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows, with a fault where a score is impossible, and the stray ties that are left out."""
    higher, score = pl.max_horizontal(GOAL_NAMES), _score()
    usual = pl.concat([rows[name] for name in GOAL_NAMES]).median()
    if sport.on_goals and isinstance(usual, float) and usual > _MOST_USUAL_GOALS:
        first = rows.filter(higher > _MOST_USUAL_GOALS).select(places(), score.alias("score"))
        raise InputError(
            "{}: scores like {} are not football's. ".format(*first.row(0))
            + f"Set `sport` under [data] to one of {_CHOICES}."
        )
    too_high = pl.format(
        f"{{}} is no score in {sport.name}, where a side has at most {sport.highest} {sport.unit}. "
        f"Mend it, or set `sport` under [data] to one of {_CHOICES}.",
        score,
    )
    rows = add_fault(rows, higher > sport.highest, too_high)
    ties = rows.clear() if sport.can_tie else rows.filter(_home == _away)
    if ties.height > _STRAY_TIES * rows.height:
        no_draws = pl.format(
            f"{{}} is a draw, and {sport.name} has none. Give the final score, with any overtime, "
            "or leave it blank. If draws can happen, change `sport` under [data].",
            score,
        )
        return add_fault(rows, _home == _away, no_draws), list_defects(ties[:0], "value", "", score)
    if ties.height:
        rows = rows.with_columns(pl.when(_home != _away).then(pl.col(GOAL_NAMES)).name.keep())
    return rows, list_defects(ties, "value", f"{sport.name} has no draws", score)


def refuse_draw_prices(quotes: pl.DataFrame, sport: Sport, file: str) -> None:
    """A price on the draw is on regulation time, which the final score does not settle."""
    if not sport.has_market("1x2") and "1x2" in quotes["market"].unique().to_list():
        raise InputError(
            f"{file} has prices on a draw, and {sport.name} has no such bet. Leave those books "
            "out, or change `sport` under [data]."
        )


def refuse_unfit_prices(data: Dataset) -> None:
    """Refuse prices that do not fit a sport of points. Call it once all tables are joined."""
    if data.sport.unit == "points":
        _refuse_unmarked_overtime(data)
        _refuse_favourites_lines(data)


def _refuse_unmarked_overtime(data: Dataset) -> None:
    """Prices on a draw are on regulation time, so too few draws show that overtime is unmarked."""
    draws = data.quotes.filter(market="1x2", selection="draw")
    chances = draws.group_by("match").agg(chance=(1 / pl.col("odds")).median())
    priced = data.matches.drop_nulls(GOAL_NAMES).join(chances, on="match")
    level = (_home == _away) | pl.col("extra_time_played").fill_null(False)
    expected, seen = priced.select(pl.sum("chance"), level.sum()).row(0)
    if seen < _FEW_DRAWS * expected - _FEW_DRAWS_SLACK:
        raise InputError(
            f"{priced['file'][0]}: the 1x2 prices expect about {expected:,.0f} draws, and there "
            f"are {seen:,}. They are on regulation time, so mark the matches that went on, with an "
            "`overtime` column or a score like 3-2 OT, or leave those prices out."
        )


def _refuse_favourites_lines(data: Dataset) -> None:
    """American files often give the favourite's spread, whichever side that is."""
    lines = data.quotes.filter(pl.col("line") != 0, market="handicap").unique(["match", "line"])
    lines = lines.select("match", handicap="line").join(data.matches, on="match")
    handicap = pl.col("handicap")
    files = lines.group_by("file").agg(
        one_sign=handicap.sign().n_unique() == 1,
        lines=handicap.n_unique(),
        hosts=pl.col("home").n_unique(),
    )
    # A fixed line, such as baseball's, and a few strong teams' home games can have one sign.
    found = files.filter("one_sign", pl.col("lines") >= _VARIED, pl.col("hosts") >= _HOSTS)
    if found.height:
        raise InputError(
            f"{found['file'].min()!s}: every spread has the same sign, so it looks like the "
            "favourite's. It must be the home side's: negative for a home favourite, and positive "
            "where the away side is favoured."
        )


def refuse_ordered_by_result(data: Dataset) -> None:
    """Refuse a file that always lists the winner on one side, where every bet would win."""
    decided = data.matches.filter(_home != _away)
    if data.sport.has_draws and decided.height == data.matches["home_goals"].count():
        return  # football with no draw at all is made up
    files = decided.group_by("file").agg(pl.len(), home=(_home > _away).mean()).sort("file")
    lopsided = (pl.col("home") - 0.5).abs() >= _ONE_SIDED - 0.5
    whole = files.select(
        pl.first("file"), pl.sum("len"), home=pl.col("home").dot("len") / pl.sum("len")
    )
    found = pl.concat([files, whole]).filter(lopsided, pl.col("len") >= _FEWEST)
    if found.height:
        file, count, home = found.row(0)
        side, share = ("first", home) if home > 0.5 else ("second", 1 - home)
        raise InputError(
            f"{file} is ordered by the result: the {side} side won {share:.0%} of {count:,} "
            f"matches, so every column gives the winner away. {IN_NO_ORDER}"
        )


def _score() -> pl.Expr:
    return pl.format("{}–{}", _home.cast(pl.Int64), _away.cast(pl.Int64))
