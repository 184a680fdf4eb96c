"""Each model's forecasts, beside the market's on the same matches."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from overround.analysis import Figures
from overround.analysis.scores import match_scores, stored_outcomes
from overround.arrays import Floats, Ints
from overround.report.charts import chart as c
from overround.report.charts.chart import Chart, Json, Steps, View
from overround.report.summary_tables import series_places
from overround.report.words import column_name, selection_name
from overround.sports import Sport

_FEWEST_IN_BIN = 10
_MOST_FEATURES = 20
_WHOLE: Json = {"range": [0, 1.01], "dtick": 0.2}


class _ModelForecasts(NamedTuple):
    """One model's forecasts of played and priced matches, with a row for each match and repeat."""

    name: str
    number: int
    repeats: int
    selections: list[str]
    day: Ints
    outcome: Ints
    own: Floats
    market: Floats  # NaN if it priced none

    @property
    def has_market(self) -> bool:
        return not np.isnan(self.market).all()


def forecast_charts(models: Figures, forecasts: pl.DataFrame, sport: Sport) -> Iterator[Chart]:
    priced, places = list(_model_forecasts(models, forecasts)), series_places(models)
    share = c.axis(spec=".0%", hover=".1%")
    yield Chart(
        "against_market",
        "Models against the market",
        "The market's forecast error (RPS) less the model's, added up match by match. "
        "A line rises while its model forecasts better than the market.",
        list(_against_market([each for each in priced if each.has_market])),
        c.over_time(c.axis(hover="+.2f")),
    )
    yield Chart(
        "calibration",
        "Calibration",
        "How often outcomes happened, by the probability given to them, with 95% whiskers. "
        "A point under the diagonal happened less often than forecast.",
        [View({"model": each.name}, list(_calibration(each))) for each in priced],
        {
            "xaxis": c.axis("Forecast", ".0%", ".1%", **_WHOLE),
            "yaxis": c.axis("Happened", ".0%", ".1%", **_WHOLE),
        },
    )
    yield Chart(
        "distribution",
        "Forecast distribution",
        "The share of matches given each probability. A model narrower than the market "
        "knows less, and sees false value in outsiders.",
        [view for each in priced for view in _distributions(each, sport)],
        {"xaxis": c.axis("Probability", ".0%", ".1%"), "yaxis": share, "bargap": 0.08},
    )
    yield Chart(
        "confusion",
        "Confusion matrix",
        "Matches by what happened and what the model thought likeliest. The diagonal holds its "
        "right calls" + ("; a draw is seldom anyone's favourite." if sport.has_draws else "."),
        [_confusion(name, model, sport) for name, model in models.items() if model["forecasts"]],
        {
            "xaxis": c.categories("Likeliest"),
            "yaxis": c.categories("Happened", autorange="reversed"),
        },
    )
    yield Chart(
        "importance",
        "Feature importance",
        f"The features that the model leaned on most, up to {_MOST_FEATURES}, as a mean over its "
        "refits. Features that overlap share the credit.",
        [
            _importance(name, c.colour(places[name]), model["importance"], sport)
            for name, model in models.items()
            if any(model["importance"].values())
        ],
    )


def _model_forecasts(models: Figures, forecasts: pl.DataFrame) -> Iterator[_ModelForecasts]:
    places = series_places(models)
    for name, model in models.items():
        rows = forecasts.filter(model=name)
        rows = rows.filter(stored_outcomes(rows, model["market"]) >= 0)  # played, and not a push
        if model["priced"]:
            rows = rows.drop_nulls(f"market_{model['selections'][0]}")
        if rows.is_empty():
            continue
        selections = model["selections"]
        yield _ModelForecasts(
            name,
            places[name],
            model["repeats"],
            selections,
            day=rows["date"].to_physical().to_numpy(),
            outcome=stored_outcomes(rows, model["market"]),
            own=rows.select(f"p_{each}" for each in selections).to_numpy(),
            market=rows.select(f"market_{each}" for each in selections).to_numpy(),
        )


def _against_market(models: list[_ModelForecasts]) -> Iterator[View]:
    if models:
        steps, traces = Steps.over(np.concatenate([each.day for each in models])), []
        for each in models:
            own, market = (match_scores(p, each.outcome)["rps"] for p in (each.own, each.market))
            lead = steps.total(each.day, market - own) / each.repeats
            traces.append(
                c.series(each.number, "model", each.name, y=c.numbers(lead, 3), **steps.x)
            )
        yield View({}, traces)


def _calibration(model: _ModelForecasts) -> Iterator[Json]:
    happened = np.eye(len(model.selections))[model.outcome].ravel()
    yield c.line("Perfect", c.MARKET, "dot", 1, x=[0, 1], y=[0, 1], hoverinfo="skip")
    sides = [(model.name, c.colour(model.number), "circle", model.own)]
    if model.has_market:
        sides.insert(0, ("Market", c.MARKET, "diamond", model.market))
    for name, colour, symbol, p in sides:
        tenth = np.minimum(p.ravel() * 10, 9).astype(int)
        count, said, seen = (np.bincount(tenth, each) for each in (None, p.ravel(), happened))
        kept = count >= _FEWEST_IN_BIN * model.repeats
        x, y = said[kept] / count[kept], seen[kept] / count[kept]
        error = c.whiskers(c.Z95 * np.sqrt(x * (1 - x) * model.repeats / count[kept]), colour)
        yield c.dots(name, colour, symbol, x=c.numbers(x), y=c.numbers(y), error_y=error)


def _distributions(model: _ModelForecasts, sport: Sport, bins: int = 40) -> Iterator[View]:
    def shares(p: Floats) -> Json:
        counts = np.bincount(np.minimum(p * bins, bins - 1).astype(int), minlength=bins)
        return {"y": c.numbers(counts / len(p)), "x0": 0.5 / bins, "dx": 1 / bins}

    for place, selection in enumerate(model.selections):
        traces = [c.bars(model.name, c.colour(model.number), **shares(model.own[:, place]))]
        if model.has_market:
            traces.append(c.line("Market", c.INK, **shares(model.market[:, place])))
        yield View({"model": model.name, "selection": selection_name(selection, sport)}, traces)


def _confusion(name: str, model: Figures, sport: Sport) -> View:
    selections = [selection_name(each, sport) for each in model["selections"]]
    matrix = c.heat(
        selections,
        selections,
        np.transpose(model["confusion"]),
        colorscale=c.RISING,
        zmid=None,
        texttemplate="%{z:,.0f}",
        hovertemplate="%{z:,.0f} ended %{y} when %{x} was likeliest",
    )
    return View({"model": name}, [matrix])


def _importance(name: str, colour: str, importance: Mapping[str, float], sport: Sport) -> View:
    top = sorted(importance, key=lambda feature: -importance[feature])[:_MOST_FEATURES]
    x = c.numbers([importance[feature] for feature in top])
    y = c.labels(column_name(feature, sport) for feature in top)
    # Names are long, so they stand above their bars, where a phone has room for them.
    traces = [
        c.bars(name, colour, x=x, y=y, orientation="h", width=0.26, offset=0.2),
        c.dots("", c.INK, x=[0] * len(top), y=y, text=y)
        | {"mode": "text", "textposition": "middle right", "hoverinfo": "skip"},
    ]
    layout = c.in_rows(len(top), c.axis(hover=".3f", zeroline=False, rangemode="nonnegative"), 8)
    layout["yaxis"]["showticklabels"] = False
    layout |= {"height": 40 + 36 * max(len(top), 8), "showlegend": False}
    return View({"model": name}, traces, layout)
