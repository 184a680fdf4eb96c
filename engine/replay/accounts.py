"""The accounts with which bets are placed: one for each bookmaker."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from overround.arrays import Floats, Records
from overround.data.exchanges import find_exchanges
from overround.errors import InputError, listing, unknown
from overround.markets.catalogue import MARKETS
from overround.scenario.accounts import Account, Restriction
from overround.scenario.betting import Betting

# Whatever an account lacks is infinite.
ACCOUNT = np.dtype(
    [
        *((name, "f8") for name in ("commission", "balance")),
        *((name, "f8") for name in ("after_bets", "clv_above", "profit_above", "cut_to")),
        ("nets_lines", "?"),
    ],
    align=True,
)
EXCHANGE_COMMISSION = 0.05


def open_accounts(
    betting: Betting,
    bookmakers: Sequence[str],
    laying: Collection[str],
    settings: Mapping[str, Account] | None = None,
) -> Records:
    """One rate of commission is for the exchanges or, if there is none among them, for all."""
    rows, exchanges = [], find_exchanges(bookmakers, laying)
    for name in bookmakers:
        if isinstance(betting.commission, float):
            rate = betting.commission if name in exchanges or not exchanges else 0.0
        else:
            usual = EXCHANGE_COMMISSION if name in exchanges else 0.0
            rate = (betting.commission or {}).get(name, usual)
        own = (settings or {}).get(name)
        balance = _or_infinite(own.balance if own else None)
        # Betfair lists all of a match's Asian lines as one market, and so nets them.
        nets_lines = name.startswith(("betfair", "bf"))
        rows.append((rate, balance, *_restriction(own.restrict if own else None), nets_lines))
    return np.array(rows, ACCOUNT)


def _restriction(rule: Restriction | None) -> tuple[float, float, float, float]:
    if rule is None:
        return np.inf, np.inf, np.inf, 1.0
    if rule.clv_above is None and rule.profit_above is None:
        return rule.after_bets, np.inf, -np.inf, rule.to
    return rule.after_bets, _or_infinite(rule.clv_above), _or_infinite(rule.profit_above), rule.to


def _or_infinite(value: float | None) -> float:
    return np.inf if value is None else value


def stake_limits(
    settings: Mapping[str, Account], bookmakers: Sequence[str], leagues: Sequence[str]
) -> Floats:
    """By bookmaker, league and market: the most that can be staked, and the most won."""
    limits = np.full((len(bookmakers), len(leagues), len(MARKETS), 2), np.inf)
    for name, account in settings.items():
        if name not in bookmakers:
            raise InputError(
                f"accounts.{name}: that bookmaker is not bet with. Add it to betting.bookmaker, "
                f"which has {listing(bookmakers, 20)}."
            )
        for place, key in enumerate(("max_stake", "max_win")):
            limit, own = getattr(account, key), limits[list(bookmakers).index(name), :, :, place]
            if isinstance(limit, dict):
                own[:] = _by_league_and_market(limit, leagues, f"accounts.{name}.{key}")
            elif limit is not None:
                own[:] = limit
    return limits


def _by_league_and_market(table: Mapping[str, float], leagues: Sequence[str], where: str) -> Floats:
    """A limit for both stands. Failing that, the lower of the league's and the market's does."""
    pairs = {f"{league}.{market}" for league in leagues for market in MARKETS}
    for key in table:
        if key not in (*leagues, *MARKETS, "default") and key not in pairs:
            fault = unknown("league or market", key, [*leagues, *MARKETS, "default"])
            raise InputError(f"{where}: {fault}")

    def limit(league: str, market: str) -> float:
        named = (table[key] for key in (league, market) if key in table)
        return table.get(f"{league}.{market}", min(named, default=table.get("default", np.inf)))

    return np.array([[limit(league, market) for market in MARKETS] for league in leagues])
