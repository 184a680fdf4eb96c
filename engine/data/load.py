"""From the `[data]` table to a dataset."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from overround.data.contract import SOURCES, Source
from overround.data.matches.fixtures import add_fixtures
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.scenario.settings import validate


def read_source(values: Mapping[str, Any], folder: Path) -> Source:
    settings = dict(values)
    kind: type[Source] = SOURCES.find(settings.pop("source", None), "data.source", folder)
    return validate(kind, settings, "data", folder)


def load_data(
    source: Source, environment: Environment, seed: int, fixtures: Dataset | None = None
) -> Dataset:
    """The source's matches and any `fixtures`, with all that is joined to them."""
    data = source.load(environment, seed)
    if fixtures is not None:
        data = add_fixtures(data, fixtures, environment.note)
    for join in source.join:
        data = join.apply(data, environment)
    return data
