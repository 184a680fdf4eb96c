"""A column of the data as a feature, if it is known in time."""

from overround.errors import InputError, unknown
from overround.features.contract import FEATURES, Columns, Feature
from overround.timeline.world import World


class Column(Feature):
    """A numeric column of the data that is known before the match."""

    name: str

    def build(self, world: World) -> Columns:
        known = world.data.known.get(self.name)
        if self.name not in world.matches.columns:
            raise InputError(unknown("feature", self.name, [*FEATURES.kinds(), *world.data.known]))
        if known is None:
            raise InputError(
                f"the column {self.name!r} is only known after its match, so as a feature it would "
                'be look-ahead. The "form" feature averages a statistic over earlier matches.'
            )
        if known == "kickoff" and not world.at_kickoff:
            raise InputError(
                f"the column {self.name!r} is only known at kick-off, so deciding sooner would be "
                'look-ahead. Set betting.prices = "closing", or only score forecasts with '
                'betting.decide = "kickoff".'
            )
        return Columns((self.name,), world.column(self.name)[:, None])


KINDS = {"column": Column}
