"""From a `[models.NAME]` table to a model, and the order in which models run."""

from collections.abc import Mapping
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from overround.errors import InputError, unknown
from overround.forecast.contract import Model
from overround.forecast.tuning import read_tuned
from overround.plugins.faults import errors_at, is_built_in, plugin_errors
from overround.plugins.lookup import Family, absolute_kind
from overround.scenario.settings import validate
from overround.sports import FOOTBALL, Sport

MODELS = Family(
    "model",
    "overround.models",
    lambda found: isinstance(found, type) and (issubclass(found, Model) or hasattr(found, "fit")),
    "an overround.Model or a scikit-learn classifier",
)


def read_model(
    values: Mapping[str, Any], where: str, folder: Path, sport: Sport = FOOTBALL
) -> Model:
    if "tune" in values:
        return read_tuned(values, where, folder, partial(read_model, sport=sport))
    settings = dict(values)
    name = settings.pop("kind", None)
    kind: type[Model] | Model = MODELS.find(name, f"{where}.kind", folder)
    if not issubclass(kind if isinstance(kind, type) else type(kind), Model):
        kind = MODELS.find("classifier", where, folder)
        own = absolute_kind(name, folder)
        if settings.setdefault("estimator", own) != own:
            raise InputError(
                f"{where}.estimator: this key is Overround's own. Make the estimator in Python, "
                "with its inner one, and give that instance as the kind."
            )
        settings["estimator"] = own
    model = validate(kind, settings, where, folder)
    if not is_built_in(model):
        with plugin_errors(where):  # these may be its own properties, which the engine reads later
            _ = model.bases, model.is_random, model.learns, model.libraries, model.past_statistics
    with errors_at(where):
        model.check_sport(sport)
    return model


def in_order(models: Mapping[str, Model], sport: Sport) -> dict[str, Model]:
    """Each model after those that it reads. A base that no table names is a kind, as it comes."""
    every, waiting = dict(models), list(models)
    while waiting:
        name = waiting.pop()
        for base in every[name].bases:
            if base in every:
                continue
            if not MODELS.has(base):
                raise InputError(
                    f"models.{name}: {unknown('model', base, [*models, *MODELS.kinds()])}"
                )
            every[base] = read_model({"kind": base}, f"models.{name}: {base}", Path.cwd(), sport)
            waiting.append(base)
    try:
        order = TopologicalSorter({name: model.bases for name, model in every.items()})
        return {name: every[name] for name in order.static_order()}
    except CycleError as error:
        circle = " reads ".join(reversed(error.args[1]))
        raise InputError(f"models cannot read each other in a circle: {circle}.") from None
