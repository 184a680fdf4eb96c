"""What `backtest data check` prints."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from rich.console import Group, RenderableType

from overround.data.leagues import NO_LEAGUE
from overround.report.terminal.tables import plain, table

Rows = Sequence[Mapping[str, Any]]


_MOST_LEAGUES, _MOST_DEFECTS, _EXAMPLES = 2, 40, 3  # beyond these, it sums up


def coverage_view(found: Mapping[str, Any]) -> RenderableType:
    leagues = _grouped(found["seasons"], "league")
    parts: list[RenderableType] = []
    if len(leagues) > _MOST_LEAGUES:
        spans = {f"{name} {_span(seasons)}": seasons for name, seasons in leagues.items()}
        parts += [_matches("League", spans), "", _prices(found["prices"], found["seasons"]), ""]
        parts += [plain("For one league's seasons and prices, add --set data.leagues=NAME."), ""]
    else:
        for league, seasons in leagues.items():
            title = "Season" if league == NO_LEAGUE else league
            prices = [each for each in found["prices"] if each["league"] == league]
            parts += [
                _matches(title, _grouped(seasons, "season")),
                "",
                _prices(prices, seasons),
                "",
            ]
    return Group(*parts, *map(plain, _left_out(found["left_out"])))


def _grouped(rows: Rows, *keys: str) -> dict[Any, Rows]:
    groups = defaultdict(list)
    for row in rows:
        groups[itemgetter(*keys)(row)].append(row)
    return dict(groups)


def _span(seasons: Rows) -> str:
    first, *rest = (each["season"] for each in seasons)
    return "..".join([first, *rest[-1:]])


def _matches(title: str, groups: Mapping[str, Rows]) -> RenderableType:
    def totals(seasons: Rows) -> Iterator[str]:
        counts = ((each["matches"], each["played"], *each["joined"].values()) for each in seasons)
        return (f"{sum(column):,}" for column in zip(*counts, strict=True))

    joined = next(iter(groups.values()))[0]["joined"]
    rows = ([name, *totals(seasons)] for name, seasons in groups.items())
    return table(title, ["Matches", "Played", *joined], rows)


def _by_season(rows: Rows) -> dict[str, int]:
    seasons = sorted(_grouped(rows, "season").items())
    return {season: sum(each["matches"] for each in group) for season, group in seasons}


def _prices(prices: Rows, seasons: Rows) -> RenderableType:
    if not prices:
        return "No prices."
    view = table("Prices", ["Matches"], [])
    view.add_column("Seasons (share priced, where under 100%)")
    listed = _by_season(seasons)
    for words, group in sorted(_grouped(prices, "market", "bookmaker", "timing", "side").items()):
        counts = _by_season(group)
        name = " ".join(words).removesuffix(" back")
        spans = ", ".join(_spans(counts, listed))
        view.add_row(plain(name), f"{sum(counts.values()):,}", plain(spans))
    return view


def _spans(counts: Mapping[str, int], listed: Mapping[str, int]) -> Iterator[str]:
    def share(season: str) -> int | None:
        return 100 * counts[season] // listed[season] if season in counts else None

    for percent, group in groupby(listed, share):
        span = _span([{"season": season} for season in group])
        if percent is not None:
            yield span if percent == 100 else f"{span} ({percent}%)"


def _left_out(defects: Rows) -> Iterator[str]:
    yield f"Left out: {len(defects):,}" if defects else "Nothing was left out."
    defects = sorted(defects, key=itemgetter("file", "line"))
    if len(defects) <= _MOST_DEFECTS:
        for file, group in _grouped(defects, "file").items():
            yield file
            yield from ("  line {line}, {what}: {reason} ({detail})".format(**d) for d in group)
        return
    for (what, reason), group in _grouped(defects, "what", "reason").items():
        yield f"{len(group):,} × {what}: {reason}"
        yield from ("  {file}, line {line} ({detail})".format(**d) for d in group[:_EXAMPLES])
    yield "--json lists every one."
