"""What a source and a join are, and how a scenario names them."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, ValidationInfo

from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError
from overround.plugins.lookup import Family
from overround.scenario.objects import as_written, kind_of
from overround.scenario.settings import AS_ITS_KIND, OneOrMore, Settings, inner_table
from overround.sports import SportName


class Join(Settings):
    """A `[[data.join]]`: another table, whose rows are added to the matches.

    Parameters
    ----------
    aliases
        The data's name for each team that this table spells otherwise. It is rarely needed, since
        teams are paired by their schedules.
    """

    named_by: ClassVar[str] = "source"

    source: str = ""
    aliases: dict[str, str] = {}  # noqa: RUF012

    def apply(self, data: Dataset, environment: Environment) -> Dataset:
        raise NotImplementedError


JOINS = Family(
    "source",
    "overround.data.joins",
    lambda found: isinstance(found, type) and issubclass(found, Join),
    "a table to join",
)


def _read_join(value: Any, info: ValidationInfo) -> Any:
    join = inner_table(JOINS.find, "source", as_written(value, ".data.join"), info)
    return join.model_copy(update={"source": join.source or kind_of(join)})


class Source(Settings):
    """The settings of `[data]`, and how to read what they name.

    Parameters
    ----------
    sport
        The sport, which says how scores are read and which markets there are.
    join
        The tables to join to it, in order.
    """

    named_by: ClassVar[str] = "source"

    sport: SportName = "football"
    join: OneOrMore[Annotated[Join, BeforeValidator(_read_join), AS_ITS_KIND]] = ()

    def load(self, environment: Environment, seed: int) -> Dataset:
        raise NotImplementedError

    @property
    def has_only_closing_prices(self) -> bool:
        """Whether its only prices are closing ones, which are then bet at by default."""
        return False

    def pricing(self, markets: Sequence[str]) -> Self:
        """The source for a run that bets on these markets. Only simulated data depends on them."""
        return self

    def up_to(self, year: int) -> Self:
        """The same source, with any seasons that it names running on to `year`."""
        if not (seasons := getattr(self, "seasons", None)):
            return self
        return self.model_copy(update={"seasons": (*seasons, *range(max(seasons) + 1, year + 1))})

    def fixtures(self, environment: Environment) -> Dataset:
        """Matches to come, as the publisher lists them."""
        raise InputError("this source publishes no fixtures. Name a file with --fixtures.")


SOURCES = Family(
    "source",
    "overround.data.sources",
    lambda found: isinstance(found, type) and issubclass(found, Source),
    "a data source",
)
