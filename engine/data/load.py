"""From the `[data]` table to a dataset."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from overround.data.contract import SOURCES, Source
from overround.data.matches.fixtures import add_fixtures
from overround.data.matches.sport_rules import refuse_unfit_prices
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError
from overround.scenario.betting import Betting
from overround.scenario.settings import validate
from overround.sports import SPORTS


def read_source(values: Mapping[str, Any], folder: Path) -> Source:
    settings = dict(values)
    kind: type[Source] = SOURCES.find(settings.pop("source", None), "data.source", folder)
    return validate(kind, settings, "data", folder)


def betting_on(source: Source, betting: Betting) -> Betting:
    """The betting settings, with the sport's own market and the data's own prices as defaults."""
    sport, usual = SPORTS[source.sport], dict[str, object]()
    if "markets" not in betting.model_fields_set:
        usual["markets"] = (sport.market,)
    elif absent := [name for name in betting.markets if not sport.has_market(name)]:
        raise InputError(
            f"betting.markets: {sport.name} has no market {absent[0]}. Choose {sport.choices}, or "
            "set `sport` under [data]."
        )
    # A decision before the start can be at a joined feed's prices.
    sooner = len(betting.decide) > 1 or (source.join and set(betting.decide) - {"kickoff"})
    if source.has_only_closing_prices and not betting.prices and not sooner:
        usual["prices"] = "closing"
    return betting.model_copy(update=usual)


def load_data(
    source: Source, environment: Environment, seed: int, fixtures: Dataset | None = None
) -> Dataset:
    """The source's matches and any `fixtures`, with all that is joined to them."""
    data = source.load(environment, seed)
    if fixtures is not None:
        data = add_fixtures(data, fixtures, environment.note)
    for join in source.join:
        data = join.apply(data, environment)
    refuse_unfit_prices(data)
    return data
