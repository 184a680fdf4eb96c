"""From a `[strategies.NAME]` table to strategies that can be replayed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveFloat, create_model, model_validator

from overround.angles.where import Parameter, Where
from overround.errors import InputError, unknown
from overround.features.contract import Feature, Features
from overround.markets.catalogue import MARKETS, SIDES, SideName
from overround.plugins.lookup import Family, absolute_kind
from overround.replay.angle import read_where
from overround.replay.contract import Rule, Staking, rule, staking
from overround.scenario.betting import Bookmaker, MarketName, Money
from overround.scenario.settings import OneOrMore, Settings, validate

RULES = Family(
    "strategy",
    "overround.strategies",
    lambda found: isinstance(found, Rule),
    "marked with @rule",
    rule,
)
STAKING = Family(
    "staking plan",
    "overround.strategies",
    lambda found: isinstance(found, Staking),
    "marked with @staking",
    staking,
)


class Shared(Settings):
    """The keys that every strategy has, beside its rule's own."""

    kind: str
    model: OneOrMore[str] = ()
    stake: dict[str, Any] = Field(default={"kind": "flat"})
    min_odds: PositiveFloat | None = None
    max_odds: PositiveFloat | None = None
    markets: OneOrMore[MarketName] | None = Field(default=None, min_length=1)
    sides: OneOrMore[SideName] | None = Field(default=None, min_length=1)
    bankroll: Money | None = None
    bookmaker: OneOrMore[Bookmaker] = ()
    rebet: bool = False
    where: str | None = None
    parameters: dict[str, Parameter] = Field(default={})
    features: Features = ()

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_odds and self.max_odds and self.min_odds > self.max_odds:
            raise ValueError(f"min_odds ({self.min_odds}) is above max_odds ({self.max_odds}).")
        return self


@dataclass(frozen=True)
class Strategy:
    model: str | None
    rule: Rule
    rule_settings: Settings
    staking: Staking
    staking_settings: Settings
    min_odds: float
    max_odds: float
    resolved: Mapping[str, Any]  # its table, with the defaults filled in
    bankroll: float
    rebet: bool = False
    where: Where | None = None
    features: tuple[Feature, ...] = ()
    bookmakers: tuple[str, ...] = ()  # if not all that the scenario bets with
    members: tuple["Strategy", ...] = ()  # of a portfolio
    # As a member:
    name: str = ""
    weight: float = 1.0
    sized_jointly: bool = False

    @property
    def parts(self) -> tuple["Strategy", ...]:
        """The strategies that give its orders."""
        return self.members or (self,)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(each.model for each in self.parts if each.model))

    @property
    def is_portfolio(self) -> bool:
        return self.rule.is_portfolio

    @property
    def columns(self) -> list[str]:
        """The facts that it needs."""
        named = self.where.columns if self.where else []
        return list(dict.fromkeys([*named, *self.rule.facts, *self.staking.facts]))

    @property
    def is_recorded(self) -> bool:
        return self.rule.is_recorded


def read_strategies(
    name: str, values: Mapping[str, Any], models: Collection[str], bankroll: float, folder: Path
) -> dict[str, Strategy]:
    """One strategy, or with a list of models, one named `NAME-MODEL` for each."""
    where = f"strategies.{name}"
    if values.get("where") is not None and values.get("kind") is None:
        values = {**values, "kind": "every"}
    rule: Rule = RULES.find(values.get("kind"), f"{where}.kind", folder)
    if taken := sorted(rule.settings.model_fields.keys() & {"kind", "model"}):
        raise InputError(f"{where}: {rule.name} cannot have a setting named {taken[0]}. Rename it.")
    keys: Any = create_model("Strategy", __base__=(rule.settings, Shared))
    whole: Shared = validate(keys, values, where, folder)
    own = {key: getattr(whole, key) for key in rule.settings.model_fields}
    # A key that the rule names as its own setting is the rule's alone.
    table = Shared.model_construct(**{key: value for key, value in whole if key not in own})
    stake = dict(table.stake)
    stake_kind = stake.pop("kind", "flat")
    staking: Staking = STAKING.find(stake_kind, f"{where}.stake.kind", folder)
    staking_settings = validate(staking.settings, stake, f"{where}.stake", folder)

    for model in table.model:
        if model not in models:
            raise InputError(f"{where}.model: {unknown('model', model, models)}")
    if rule.needs_model and not table.model:
        choices = f"one of {', '.join(models)}" if models else "a table under [models]"
        raise InputError(f"{where}.model is missing: {table.kind} needs to name {choices}.")

    if rule.is_recorded:
        for key in ("model", "min_odds", "max_odds", "markets", "sides", "where"):
            if getattr(table, key):
                raise InputError(f"{where}.{key}: recorded bets are settled as they stand.")

    if rule.is_portfolio:
        for key in sorted(values.keys() - {"kind", "strategies", "stake", "bankroll"}):
            if values[key]:
                raise InputError(f"{where}.{key}: set that on the portfolio's members.")

    resolved = whole.model_dump(mode="json", exclude_none=True)
    resolved["kind"] = absolute_kind(values["kind"], folder)
    plan = {
        "kind": absolute_kind(stake_kind, folder),
        **staking_settings.model_dump(mode="json", exclude_none=True),
    }
    resolved |= {} if "stake" in own else {"stake": plan}
    if rule.is_portfolio and "stake" not in values:  # its members keep their own plans
        del resolved["stake"]
    markets = tuple(each.code for key, each in MARKETS.items() if key in (table.markets or ()))
    sides = tuple(code for code, key in enumerate(SIDES) if key in (table.sides or ()))
    strategy = Strategy(
        model=table.model[0] if table.model else None,
        rule=replace(rule, markets=markets, sides=sides) if markets or sides else rule,
        rule_settings=rule.settings.model_construct(**own),
        staking=staking,
        staking_settings=staking_settings,
        min_odds=table.min_odds or 1.0,
        max_odds=table.max_odds or float("inf"),
        resolved=resolved,
        bankroll=table.bankroll or bankroll,
        rebet=table.rebet,
        bookmakers=tuple(sorted(set(table.bookmaker))),
        where=read_where(table.where, table.parameters, where),
        features=table.features,
    )
    if len(table.model) < 2:
        return {name: strategy}
    return {f"{name}-{model}": replace(strategy, model=model) for model in table.model}
