"""The accounts with which bets are placed: one for each bookmaker."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from overround.arrays import Records
from overround.scenario.betting import Betting

ACCOUNT = np.dtype([("commission", "f8"), ("nets_lines", "?")], align=True)
EXCHANGE_COMMISSION = 0.05
# Matched against a name without its punctuation. Plain `betfair` is that firm's sportsbook.
_EXCHANGE = re.compile(
    r"exchange|^(betfair(ex|sp|bsp)|bfe?x$|smarkets|matchbook|betdaq|betconnect|orbit|sxbet"
    r"|novig|prophetx|sporttrade|betopenly|kalshi|polymarket)"
)


def find_exchanges(bookmakers: Sequence[str], laying: Collection[str]) -> list[str]:
    """Those that are known to be exchanges, or are among those `laying`: that quote lay prices."""
    return [
        name
        for name in bookmakers
        if name in laying or _EXCHANGE.search(re.sub(r"[\W_]", "", name))
    ]


def open_accounts(betting: Betting, bookmakers: Sequence[str], laying: Collection[str]) -> Records:
    """One rate of commission is for the exchanges or, if there is none among them, for all."""
    accounts, exchanges = np.zeros(len(bookmakers), ACCOUNT), find_exchanges(bookmakers, laying)
    for account, name in zip(accounts, bookmakers, strict=True):
        if isinstance(betting.commission, float):
            rate = betting.commission if name in exchanges or not exchanges else 0.0
        else:
            usual = EXCHANGE_COMMISSION if name in exchanges else 0.0
            rate = (betting.commission or {}).get(name, usual)
        # Betfair lists all of a match's Asian lines as one market, and so nets them.
        account["commission"], account["nets_lines"] = rate, name.startswith(("betfair", "bf"))
    return accounts
