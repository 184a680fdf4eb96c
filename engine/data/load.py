"""From the `[data]` table to a dataset."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from overround.data.tables import Dataset, Source
from overround.environment import Environment
from overround.plugins.lookup import Family
from overround.scenario.settings import validate

SOURCES = Family(
    "source",
    "overround.data.sources",
    lambda found: isinstance(found, type) and issubclass(found, Source),
    "a data source",
)


def read_source(values: Mapping[str, Any], folder: Path) -> Source:
    settings = dict(values)
    kind: type[Source] = SOURCES.find(settings.pop("source", None), "data.source", folder)
    return validate(kind, settings, "data", folder)


def load_data(source: Source, environment: Environment, seed: int) -> Dataset:
    data = source.load(environment, seed)
    for join in source.join:
        data = join.apply(data, environment)
    if data.defects.height:
        counts = sorted(data.defects["what"].value_counts().rows())
        parts = ", ".join(f"{count:,} {what}{'s' * (count > 1)}" for what, count in counts)
        environment.note(f"Left out as broken: {parts}. They are listed in defects.parquet.")
    return data
