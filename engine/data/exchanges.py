"""Which bookmakers are exchanges."""

import re
from collections.abc import Collection, Sequence

# Matched against a name without its punctuation. Plain `betfair` is that firm's sportsbook.
_EXCHANGE = re.compile(
    r"exchange|^(betfair(ex|sp|bsp)|bfe?x$|smarkets|matchbook|betdaq|betconnect|orbit|sxbet"
    r"|novig|prophetx|sporttrade|betopenly|kalshi|polymarket)"
)


def find_exchanges(bookmakers: Sequence[str], laying: Collection[str]) -> list[str]:
    """The bookmakers that are exchanges by name, or are `laying`, as they quote lay prices."""
    return [
        name
        for name in bookmakers
        if name in laying or _EXCHANGE.search(re.sub(r"[\W_]", "", name))
    ]
