"""A scenario with every kind found and every setting checked, before any data is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from overround.data.contract import Source
from overround.data.load import betting_on, load_data, read_source
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError
from overround.forecast.contract import Model
from overround.forecast.kinds import in_order, read_model
from overround.plugins.held import Held
from overround.plugins.lookup import absolute_kind
from overround.replay.contract import number_bookmakers
from overround.replay.portfolio import with_members
from overround.replay.strategy import Strategy, read_strategies
from overround.scenario.objects import kind_of
from overround.scenario.scenario import Scenario
from overround.scenario.settings import Settings
from overround.sports import SPORTS, Sport


@dataclass(frozen=True)
class Plan:
    scenario: Scenario
    folder: Path
    source: Source
    models: Mapping[str, Model]
    strategies: Mapping[str, Strategy]
    lists_offers: bool = False  # even if no strategy needs them

    @property
    def sport(self) -> Sport:
        return SPORTS[self.source.sport]

    @property
    def needs_prices(self) -> bool:
        """Whether the data's prices are bet at. Recorded bets carry their own odds."""
        return self.lists_offers or not all(each.is_recorded for each in self.strategies.values())

    def read_data(self, environment: Environment) -> Dataset:
        return load_data(self.source, environment, self.scenario.seed)

    def without_repeats(self) -> Self:
        return replace(self, scenario=self.scenario.model_copy(update={"repeats": 1}))

    def with_walk(self, **changes: Any) -> Self:
        """The plan with these changes to its `[walk_forward]` table."""
        walk = self.scenario.walk_forward.model_copy(update=changes)
        return replace(self, scenario=self.scenario.model_copy(update={"walk_forward": walk}))

    def with_only_models(self, names: Iterable[str]) -> Self:
        """The plan with these models, and any others that they read."""
        needed = set(names)
        for name, model in reversed(in_order(self.models, self.sport).items()):
            if name in needed:
                needed.update(model.bases)
        return replace(self, models={n: each for n, each in self.models.items() if n in needed})

    def resolved(self) -> dict[str, Any]:
        """The scenario with its defaults filled in and its paths made absolute."""
        scenario = self.scenario

        def table(key: str, written: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
            values = settings.model_dump(mode="json", exclude_none=True, by_alias=True)
            return {key: _name(written[key], self.folder), **values}

        return scenario.model_dump(mode="json", exclude_none=True) | {
            "data": table("source", scenario.data, self.source),
            "models": {n: table("kind", scenario.models[n], m) for n, m in self.models.items()},
            "strategies": {
                name: {**each.resolved, "model": each.model or []}
                for name, each in self.strategies.items()
            },
        }


def _name(kind: str, folder: Path) -> str:
    """The kind as scenario.json names it. An object with only settings is named by its class."""
    if isinstance(kind, Held) and isinstance(given := kind.value, Settings):
        undeclared = vars(given).keys() - type(given).model_fields.keys()
        if not given.__pydantic_private__ and not undeclared:
            return kind_of(given)
    return absolute_kind(kind, folder)


def make_plan(scenario: Scenario, folder: Path) -> Plan:
    source = read_source(scenario.data, folder)
    scenario = scenario.model_copy(update={"betting": betting_on(source, scenario.betting)})
    source = source.pricing(scenario.betting.markets)
    models = {
        name: read_model(values, f"models.{name}", folder, SPORTS[source.sport])
        for name, values in scenario.models.items()
    }
    strategies: dict[str, Strategy] = {}
    for table, values in scenario.strategies.items():
        read = read_strategies(table, values, models, scenario.betting.bankroll, folder)
        for name, strategy in read.items():
            bookmakers, where = sorted(set(scenario.betting.bookmaker)), f"strategies.{table}"
            strategy = replace(
                strategy,
                rule_settings=number_bookmakers(strategy.rule_settings, bookmakers, where),
                staking_settings=number_bookmakers(strategy.staking_settings, bookmakers, where),
            )
            if strategies.setdefault(name, strategy) is not strategy:
                raise InputError(f"two strategies are named {name!r}. Rename one.")
    return Plan(scenario, folder, source, models, with_members(strategies))
