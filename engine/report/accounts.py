"""Tables of what was filled, of each bookmaker's and member's part, and of capacity."""

from collections.abc import Iterator

from overround.analysis import Figures
from overround.report.figure_table import FigureColumn, FigureTable, Row
from overround.report.figures import amount
from overround.report.summary_tables import strategy_columns

_PART = strategy_columns("bets", "staked", "profit", "roi", "clv")
_WHY = {
    "limit": "Limits",
    "size": "Sizes",
    "balance": "Balances",
    "closed": "Closed",
    "price": "Price",
    "bankroll": "Bankroll",
}
_FILLS = (
    FigureColumn("Asked", "asked", amount),
    FigureColumn("Filled", "staked", amount),
    *(FigureColumn(header, why, amount) for why, header in _WHY.items()),
)
_PAIR = (
    FigureColumn("Correlation", "correlation", "+.2f"),
    FigureColumn("Same bets", "same_bets", ",.0f"),
    FigureColumn("Opposed", "opposed", ",.0f"),
)
_CAPACITY = (FigureColumn("Asked", "asked", amount), *strategy_columns("staked", "profit", "roi"))


def account_tables(summary: Figures) -> Iterator[FigureTable]:
    strategies = summary.get("strategies") or {}
    limited = bool(summary.get("betting", {}).get("limited"))
    if limited:
        rows = [
            Row(name, {"asked": each["asked"], "staked": each["staked"], **each["unfilled"]})
            for name, each in strategies.items()
        ]
        note = (
            "What was not filled stands under its cause: an account's limit, a quote's size, an "
            "account's balance, its closure, no price worth taking, or your own cash and caps."
        )
        yield FigureTable("Fills", _FILLS, rows, note)
    for name, each in strategies.items():
        own = {"strategy": name}
        if limited and each.get("bookmakers"):
            cut = FigureColumn("Restricted", "restricted_on", "")
            rows = [Row(*part) for part in each["bookmakers"].items()]
            yield FigureTable(f"{name}, by bookmaker", (*_PART, cut), rows, when=own)
        if each.get("members"):
            rows = [Row(*part) for part in each["members"].items()]
            yield FigureTable(f"{name}, by member", _PART, rows)
        if pairs := each.get("member_pairs"):
            note = "The correlation is of weekly profits. Opposed bets are in one match's market."
            rows = [Row(f"{pair['first']} and {pair['second']}", pair) for pair in pairs]
            yield FigureTable(f"{name}, members in pairs", _PAIR, rows, note)
        if steps := each.get("capacity"):
            note = "The bankroll, the balances and the stakes grow together, and the limits stay."
            rows = [Row(f"{step['scale']:g}×", step) for step in steps]
            yield FigureTable(f"{name}, as stakes grow", _CAPACITY, rows, note, when=own)
