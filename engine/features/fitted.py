"""The ratings' fitted constants, as each decision may know them."""

from functools import cache
from importlib.resources import files

from overround.constants.sets import Constants, DatedSets
from overround.sports import FOOTBALL, Sport
from overround.timeline.timeline import Timeline


@cache
def _read(sport: str) -> DatedSets:
    return DatedSets.from_toml((files("overround.constants") / f"{sport}.toml").read_text("utf-8"))


def shipped_sets(sport: Sport = FOOTBALL) -> DatedSets:
    return _read(sport.name)


def constants_of(timeline: Timeline) -> Constants:
    """A row's set depends on the time of its decision alone, and so never on a run's `start`."""
    if Constants not in timeline.built:
        timeline.built[Constants] = shipped_sets(timeline.sport).at(timeline.clock.decided_at)
    constants: Constants = timeline.built[Constants]
    return constants


def use_constants(timeline: Timeline, constants: Constants) -> None:
    """Build the timeline's features afresh from these, in place of the shipped sets."""
    timeline.built.clear()
    timeline.built[Constants] = constants
