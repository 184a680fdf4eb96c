"""What a dataset looks like before any model sees it: results, statistics and prices."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, Json, View
from overround.report.words import column_name, league_name
from overround.sports import Sport

_STRONG = 0.4  # the thesis's cut for correlations
_MOST_BINS = 30
_MOST_STATISTICS = 12  # in the matrix, which has two rows for each
_RESULTS = {"Home win": c.BLUE, "Draw": c.MARKET, "Away win": c.ORANGE}
_OWN_RESULTS = {"Won": c.BLUE, "Drew": c.MARKET, "Lost": c.ORANGE}
_SHARE = c.axis(spec="~%", hover=".1%")


def result_charts(leagues: dict[str, Json], matches: pl.DataFrame, sport: Sport) -> Iterator[Chart]:
    """`matches` are the played ones, with an `outcome` of 0, 1 for a tie, or 2."""
    y, known = c.labels(league_name(code, sport) for code in leagues), next(iter(leagues.values()))

    def bars(name: str, colour: str, key: str) -> Json:
        x = c.numbers([each[key] for each in leagues.values()])
        text = {"texttemplate": "%{x:.0%}", "textposition": "inside", "constraintext": "none"}
        return c.bars(name, colour, x=x, y=y, orientation="h", width=0.8, textangle=0, **text)

    outcomes = zip(_RESULTS.items(), ("home", "draw", "away"), strict=True)
    shares = [bars(*look, key) for look, key in outcomes if key in known]
    yield Chart(
        "results",
        "Results by league",
        "The share of each result. Where leagues differ much, one model may not suit them all.",
        [View({}, shares)] if shares else [],
        c.in_rows(len(y), _SHARE) | {"barmode": "stack"},
    )
    priced = any(each["favourite"] is not None for each in leagues.values())
    yield Chart(
        "favourite",
        "How often the favourite wins",
        "The accuracy of the market's own pick: the baseline for any model's accuracy.",
        [View({}, [bars("Favourite wins", c.BLUE, "favourite")])] if priced else [],
        c.in_rows(len(y), _SHARE) | {"showlegend": False},
    )
    goals = matches["home_goals"] + matches["away_goals"]
    reading = f"The share of matches by total {sport.unit}."
    if sport.on_goals:
        reading += " The bars from 3 up add to the chance of over 2.5."
        kinds = {"Both scored": c.GREEN, "One or none scored": c.MARKET}
        kind = (matches["home_goals"] * matches["away_goals"] == 0).cast(pl.Int64)
    else:
        kinds, kind = {"Matches": c.BLUE}, pl.zeros(matches.height, pl.Int64, eager=True)
    chosen = {name: matches["league"] == name for name in leagues}
    if len(chosen) > 1:
        chosen = {"All leagues": matches["league"].is_not_null(), **chosen}
    yield Chart(
        "goals",
        f"{sport.unit.capitalize()} in a match",
        reading,
        [
            View({"league": name}, _histogram(goals.filter(kept), kind.filter(kept), kinds))
            for name, kept in chosen.items()
        ],
        _stacked(sport.unit.capitalize(), step=None if sport.unit == "points" else 1),
    )


def statistic_charts(matches: pl.DataFrame, statistics: list[str], sport: Sport) -> Iterator[Chart]:
    outcome, own, gaps = matches["outcome"], [], []
    results = {
        _spoken(name.lower(), sport).capitalize(): colour for name, colour in _RESULTS.items()
    }
    gap = _spoken("home less away", sport).capitalize()
    for name in statistics:
        home, away = matches[f"home_{name}"], matches[f"away_{name}"]
        choice = {"statistic": _spoken(name, sport)}
        if traces := _histogram(
            pl.concat([home, away]), pl.concat([outcome, 2 - outcome]), _OWN_RESULTS
        ):
            own.append(View(choice, traces))
        if traces := _histogram(home - away, outcome, results):
            gaps.append(View(choice, traces))
    yield Chart(
        "statistic",
        f"A {sport.competitor}'s figure and its result",
        "The more the colours part from left to right, the more the statistic says of the result.",
        own,
        _stacked(f"The {sport.competitor}'s own figure"),
    )
    yield Chart(
        "difference",
        gap,
        "The same for the gap between the sides, which often tells more than either figure.",
        gaps,
        _stacked(gap),
    )
    yield Chart(
        "correlation",
        "Correlations",
        "Blue pairs rise together, and orange pairs move apart. Most are figures of the same "
        "match: they explain its result, but are not known in time to forecast it.",
        list(_correlations(matches, statistics[:_MOST_STATISTICS], sport)),
        wide=True,
    )


def _histogram(values: pl.Series, group: pl.Series, groups: dict[str, str]) -> list[Json]:
    """Shares that stack to 1. The rarest values at each end join the outer bars."""
    known = values.is_finite().fill_null(False)
    x, kind = values.filter(known).to_numpy(), group.filter(known).to_numpy()
    if not len(x):
        return []
    x = x.clip(*np.quantile(x, [0.0005, 0.9995], method="nearest"))
    least = np.ptp(x) / _MOST_BINS or 1.0
    widths = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(least))
    width = float(widths[widths >= least][0])
    if (x % 1 == 0).all():
        width = max(width, 1.0)
    place = np.floor(x / width + 0.5).astype(int)
    first, size = int(place.min()), np.ptp(place) + 1
    traces = []
    for code, (name, colour) in enumerate(groups.items()):
        shares = np.bincount(place[kind == code] - first, minlength=size) / len(x)
        if shares.any() or code != 1:  # a sport may have no ties
            traces.append(c.bars(name, colour, y=c.numbers(shares), x0=first * width, dx=width))
    return traces


def _stacked(title: str, step: int | None = None) -> Json:
    look = {"barmode": "stack", "bargap": 0.1, "hovermode": "x unified"}
    return {"xaxis": c.axis(title, zeroline=False, dtick=step), "yaxis": _SHARE, **look}


def _correlations(matches: pl.DataFrame, statistics: list[str], sport: Sport) -> Iterator[View]:
    table = matches.select(
        *(
            (pl.col("outcome") == code).alias(name)
            for code, name in enumerate(_RESULTS)
            if sport.has_draws or name != "Draw"
        ),
        *(f"{side}_{name}" for name in statistics for side in ("home", "away")),
    ).cast(pl.Float64)
    # Each pair is taken on the matches that have both, since old seasons lack some statistics.
    values = np.ma.masked_invalid(table.to_numpy())
    known, x = (~np.ma.getmaskarray(values)).astype(float), (values - values.mean(0)).filled(0)
    with np.errstate(all="ignore"):
        count, sums = known.T @ known, x.T @ known
        spread = (x**2).T @ known - sums**2 / count
        matrix = (x.T @ x - sums * sums.T / count) / np.sqrt(spread * spread.T)
    names = [_spoken(name.lower(), sport) for name in table.columns]
    layout = {
        "xaxis": c.categories(dtick=1, tickangle=-60),
        "yaxis": c.categories(dtick=1, autorange="reversed"),
        "height": 170 + 22 * len(names),
        "meta": {"least_width": 140 + 33 * len(names)},  # below which the page scrolls it
    }
    look = {"zmin": -1, "zmax": 1, "texttemplate": "%{z:.2f}"}
    look["hovertemplate"] = "%{x} and %{y}: %{z:.2f}"
    strong = np.where(abs(matrix) >= _STRONG, matrix, np.nan)
    for title, z in (("All pairs", matrix), (f"{_STRONG} or stronger", strong)):
        yield View({"pairs": title}, [c.heat(names, names, z, **look)], layout)


def _spoken(name: str, sport: Sport) -> str:
    words = column_name(name, sport).replace("_", " ")
    return words if sport.has_draws else words.replace("draw", "tie")
