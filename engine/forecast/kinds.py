"""From a `[models.NAME]` table to a model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from overround.forecast.contract import Model
from overround.plugins.lookup import Family, absolute_kind
from overround.scenario.settings import validate

MODELS = Family(
    "model",
    "overround.models",
    lambda found: isinstance(found, type) and (issubclass(found, Model) or hasattr(found, "fit")),
    "an overround.Model or a scikit-learn classifier",
)


def read_model(values: Mapping[str, Any], where: str, folder: Path) -> Model:
    settings = dict(values)
    name = settings.pop("kind", None)
    kind: type[Model] = MODELS.find(name, f"{where}.kind", folder)
    if not issubclass(kind, Model):
        kind = MODELS.find("classifier", where, folder)
        settings["estimator"] = absolute_kind(name, folder)
    return validate(kind, settings, where, folder)
