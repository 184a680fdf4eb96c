"""Runs of results, the last result, form at home or away, and earlier meetings."""

from collections.abc import Mapping

import numpy as np
from pydantic import PositiveInt

from overround.arrays import Floats
from overround.features.contract import Columns, Feature, by_side, named, side_by_side
from overround.features.earlier import ABSENT_DAYS, Earlier, results_of, teams_of
from overround.scenario.spans import DAY
from overround.timeline.timeline import Timeline


class Streaks(Feature):
    """Each team's unbroken runs of results, and its last result.

    Each side has the columns `win_streak`, `draw_streak`, `loss_streak`, `unbeaten_streak` and
    `winless_streak`. Its last match gives `last_result` (1, 0 or -1), `last_margin`,
    `last_goals_for` and `last_goals_against`.

    Parameters
    ----------
    within_season
        Whether the runs start again each season.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.Streaks(within_season=True)
    """

    within_season: bool = False
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        group = teams_of(timeline)
        if self.within_season:
            group = group + timeline.ids.teams * timeline.ids.season[:, None]
        earlier = _since_return(Earlier.by(timeline, group), timeline)
        results = results_of(timeline)
        margin = results["margin"]
        runs = {
            "win": margin > 0,
            "draw": margin == 0,
            "loss": margin < 0,
            "unbeaten": margin >= 0,
            "winless": margin <= 0,
        }
        last = {"result": np.sign(margin)} | {
            name: results[name] for name in ("margin", "goals_for", "goals_against")
        }
        found = {f"{name}_streak": earlier.streak(flags) for name, flags in runs.items()}
        found |= {f"last_{name}": earlier.last(1).total(values) for name, values in last.items()}
        return _by_side(found, self.difference)


class VenueForm(Feature):
    """The home team's means over its last matches at home, and the away team's away.

    Each side has the columns `venue_points`, `venue_margin`, `venue_goals_for` and
    `venue_goals_against`.

    Parameters
    ----------
    last
        The number of matches to average over.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.VenueForm(last=10)
    """

    last: PositiveInt = 5
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        venue = np.where(timeline.neutral[:, None], 2, np.arange(2))
        earlier = Earlier.by(timeline, 3 * teams_of(timeline) + venue).last(self.last)
        found = {f"venue_{name}": earlier.mean(each) for name, each in results_of(timeline).items()}
        return _by_side(found, self.difference)


class HeadToHead(Feature):
    """The two teams' last meetings, at either ground: each one's wins and points, and the goals.

    Each side has `h2h_wins` and its mean `h2h_points`. The match has `h2h_meetings`, `h2h_draws`
    and the mean `h2h_goals`.

    Parameters
    ----------
    last
        The number of meetings to count.
    difference
        Whether to give home minus away, in place of a column for each side.

    Examples
    --------
    >>> from overround import features
    >>> feature = features.HeadToHead(last=4)
    """

    last: PositiveInt = 6
    difference: bool = False

    def build(self, timeline: Timeline) -> Columns:
        teams, results = teams_of(timeline), results_of(timeline)
        earlier = Earlier.by(timeline, teams * timeline.ids.teams + teams[:, ::-1]).last(self.last)
        margin = results["margin"]
        sides = {
            "h2h_wins": earlier.total(margin > 0),
            "h2h_points": earlier.mean(results["points"]),
        }
        both = named(
            "h2h_",
            meetings=earlier.played[:, 0],
            draws=earlier.total(margin == 0)[:, 0],
            goals=earlier.mean(results["goals_for"] + results["goals_against"])[:, 0],
        )
        return side_by_side([_by_side(sides, self.difference), both], len(timeline))


def _since_return(earlier: Earlier, timeline: Timeline) -> Earlier:
    """A team that was out of the data for a season has played matches that we cannot see."""
    kickoff, too_long = timeline.clock.kickoff, ABSENT_DAYS * DAY
    played = np.append(0, kickoff[earlier.cell // 2])  # by `stop`, the latest result's
    returns = np.where(np.diff(played) > too_long, np.arange(len(earlier.cell)), 0)
    start = np.maximum(earlier.start, np.append(0, np.maximum.accumulate(returns))[earlier.stop])
    absent = kickoff[:, None] - played[earlier.stop] > too_long
    return earlier._replace(start=np.where(absent, earlier.stop, start))


def _by_side(found: Mapping[str, Floats], difference: bool) -> Columns:
    return by_side(list(found), np.stack(list(found.values()), axis=2), difference)


KINDS = {"streaks": Streaks, "venue-form": VenueForm, "head-to-head": HeadToHead}
