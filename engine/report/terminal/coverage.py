"""What `backtest data check` prints: a summary of a few screens, or every season and row."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from rich.console import Group, RenderableType

from overround.data.leagues import NO_LEAGUE
from overround.errors import listing
from overround.report.terminal.text import plain, text_table

Rows = Sequence[Mapping[str, Any]]
_FEW_LEAGUES, _FEW_DEFECTS = 2, 40
_EXAMPLES = 2  # of each cause
_MOST_CAUSES = 12


def coverage_view(found: Mapping[str, Any], detail: bool) -> RenderableType:
    """A few leagues or defects are listed in full, even without `detail`."""
    seasons, prices, defects = found["seasons"], found["prices"], found["left_out"]
    by_season = detail or len({each["league"] for each in seasons}) <= _FEW_LEAGUES
    by_row = detail or len(defects) <= _FEW_DEFECTS
    if by_season:
        parts = _each_season(seasons, prices)
    else:
        parts = [_leagues(seasons, prices), "", _bookmakers(prices, seasons), ""]
    parts.append(f"Left out: {len(defects):,}" if defects else "Nothing was left out.")
    parts += map(plain, _each_row(defects) if by_row else _causes(defects))
    if any(each["what"] == "book" for each in defects):
        parts.append("A book is one bookmaker's prices for one market of one match.")
    if not (by_season and by_row):
        parts += ["", "--detail lists each league's seasons and prices, and all that is left out."]
    return Group(*parts)


def _grouped(rows: Rows, key: Callable[[Any], Any]) -> dict[Any, Rows]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def _span(rows: Rows) -> str:
    first, last = min(row["season"] for row in rows), max(row["season"] for row in rows)
    return str(first) if first == last else f"{first}..{last}"


def _priced(prices: Rows) -> int:
    """Counts each league's season by the bookmaker and market that price the most of it."""
    seasons = _grouped(prices, itemgetter("league", "season")).values()
    return sum(max(row["matches"] for row in own) for own in seasons)


def _leagues(seasons: Rows, prices: Rows) -> RenderableType:
    rows, joins = [], list(seasons[0]["joined"]) if seasons else []
    priced = _grouped(prices, itemgetter("league"))
    for league, own in _grouped(seasons, itemgetter("league")).items():
        counts = [sum(each[key] for each in own) for key in ("matches", "played")]
        counts.append(_priced(priced.get(league, ())))
        counts += [sum(each["joined"][name] for each in own) for name in joins]
        name = "all" if league == NO_LEAGUE else league
        rows.append([name, _span(own), *(f"{count:,}" for count in counts)])
    return text_table("League", ["Seasons", "Matches", "Played", "Priced", *joins], rows)


def _bookmakers(prices: Rows, seasons: Rows) -> RenderableType:
    if not prices:
        return "No prices."
    view = text_table("Bookmaker", ["Seasons", "Priced"], [])
    view.add_column("Markets")
    for name, own in sorted(_grouped(prices, itemgetter("bookmaker")).items()):
        years = {row["season"] for row in own}
        share = _priced(own) / sum(each["matches"] for each in seasons if each["season"] in years)
        timings = _grouped(own, lambda row: f"{row['timing']} {row['side']}".removesuffix(" back"))
        markets = "; ".join(
            f"{timing}: {listing(dict.fromkeys(row['market'] for row in rows), 8)}"
            for timing, rows in sorted(timings.items())
        )
        view.add_row(plain(name), plain(_span(own)), f"{int(100 * share)}%", plain(markets))
    return view


def _causes(defects: Rows) -> Iterator[str]:
    causes = sorted(_grouped(defects, itemgetter("what", "reason")).values(), key=len, reverse=True)
    for own in causes[:_MOST_CAUSES]:
        files = len({each["file"] for each in own})
        where = f", in {files:,} files" if files > 1 else ""
        what = own[0]["what"] + ("s" if len(own) > 1 else "")
        yield f"{len(own):,} {what}{where}: {own[0]['reason']}"
        yield from ("  {file}, line {line}: {detail}".format(**each) for each in own[:_EXAMPLES])
    if rest := causes[_MOST_CAUSES:]:
        yield f"{sum(map(len, rest)):,} more, for {len(rest):,} other reasons."


def _each_season(every: Rows, prices: Rows) -> list[RenderableType]:
    parts: list[RenderableType] = []
    for league, group in groupby(every, itemgetter("league")):
        seasons, title = list(group), "Season" if league == NO_LEAGUE else league
        rows = ((s["season"], s["matches"], s["played"], *s["joined"].values()) for s in seasons)
        counts = ([season, *(f"{n:,}" for n in figures)] for season, *figures in rows)
        parts += [text_table(title, ["Matches", "Played", *seasons[0]["joined"]], counts), ""]
        parts += [_prices([p for p in prices if p["league"] == league], seasons), ""]
    return parts


def _prices(prices: Rows, seasons: Rows) -> RenderableType:
    if not prices:
        return "No prices."
    view = text_table("Prices", ["Matches"], [])
    view.add_column("Seasons (share priced, where under 100%)")
    book = itemgetter("market", "bookmaker", "timing", "side")
    for words, group in groupby(prices, book):
        counts = {each["season"]: each["matches"] for each in group}
        name = " ".join(words).removesuffix(" back")
        spans = ", ".join(_spans(counts, seasons))
        view.add_row(plain(name), f"{sum(counts.values()):,}", plain(spans))
    return view


def _spans(counts: Mapping[str, int], seasons: Rows) -> Iterator[str]:
    def share(season: Mapping[str, Any]) -> int | None:
        count = counts.get(season["season"])
        return None if count is None else 100 * count // season["matches"]

    for percent, group in groupby(seasons, share):
        if percent is not None:
            yield _span(list(group)) + (f" ({percent}%)" if percent < 100 else "")


def _each_row(defects: Rows) -> Iterator[str]:
    for file, group in groupby(sorted(defects, key=itemgetter("file", "line")), itemgetter("file")):
        yield file
        yield from ("  line {line}, {what}: {reason} ({detail})".format(**each) for each in group)
