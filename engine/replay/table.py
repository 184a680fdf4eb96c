"""A `[strategies.NAME]` table, as it is written from Python."""

from typing import Any

from pydantic import ConfigDict

from overround.replay.strategy import Shared


class Strategy(Shared):
    """A rule that chooses offers, and a plan that stakes them.

    Any other keyword is a setting of the rule, and is checked when the scenario is run.

    Parameters
    ----------
    kind
        The rule: a name such as "value", or your own function or class.
    model
        The name of the model whose forecasts it bets on. A list makes a strategy for each.
    stake
        A staking plan's table, such as `{"kind": "kelly", "fraction": 0.1}`, or your own plan.
    min_odds, max_odds
        If the rule's choice is outside these odds, there is no bet on that market.
    markets, sides
        Those that it is shown, among the ones in `Betting`.
    bankroll
        Its own, in place of that in `Betting`.
    bookmaker
        Those that it bets with, among the ones in `Betting`.
    rebet
        Whether later decisions may bet again on a market of a match that it has bet on.
    where
        A SQL condition on the match, the offer and any feature. It narrows what the rule chose,
        and with no `kind` it takes every offer that passes.
    parameters
        Values that `where` names, which a sweep can vary.
    features
        Those whose columns it names, beyond the built-in ones at their defaults.

    Examples
    --------
    >>> from overround import Strategy
    >>> strategy = Strategy(kind="value", model="goals", min_edge=0.05, stake={"kind": "kelly"})
    >>> tired = Strategy(where="team_rest_days <= most", parameters={"most": 3})
    """

    model_config = ConfigDict(extra="allow")

    kind: Any = None
    stake: Any = None
