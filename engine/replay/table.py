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
        The rule: a name such as "value", or your own function or class. It may be left out beside a
        `where`.
    model
        The model whose probabilities the offers carry. With none, they are the reference's. A list
        makes a strategy for each model, named `STRATEGY-MODEL`.
    stake
        The staking plan, as a table of its `kind` and its settings, or your own plan. The `kind` is
        "flat" unless you give one.
    min_odds
        If the rule's choice is at shorter odds than this, there is no bet on that market.
    max_odds
        If the rule's choice is at longer odds than this, there is no bet on that market.
    markets
        The markets that the rule is shown. By default, all that the scenario bets on.
    sides
        The sides that the rule is shown. By default, all that the scenario bets on.
    bankroll
        What it starts with, in place of `betting.bankroll`.
    bookmaker
        Those that it bets with. By default, all in `betting.bookmaker`.
    rebet
        Whether later decisions may bet again on a market of a match that it has bet on.
    where
        A SQL condition on the match, the offer and any feature. It narrows what the rule chose, and
        with no `kind` it takes every offer that passes.
    parameters
        Values that `where` names, which a sweep can vary.
    features
        The features whose columns `where` names, beyond the built-in ones at their defaults.

    Examples
    --------
    >>> from overround import Strategy
    >>> strategy = Strategy(kind="value", model="goals", min_edge=0.05, stake={"kind": "kelly"})
    >>> tired = Strategy(where="team_rest_days <= most", parameters={"most": 3})
    """

    model_config = ConfigDict(extra="allow")

    kind: Any = None
    stake: Any = None
