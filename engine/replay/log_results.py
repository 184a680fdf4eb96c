"""Reads what a log itself says became of each bet."""

from collections.abc import Iterator

import polars as pl

from overround.data.reading.cells import header_key, read_numbers
from overround.data.reading.refusals import refuse_cell

SHARES = {"won": 1.0, "half-won": 0.5, "returned": 0.0, "half-lost": -0.5, "lost": -1.0}
# Patterns. Where a row has two words, as under `status` and `result`, the earlier here decides.
_WORDS = {
    "no bet": "rejected|declined|lapsed|unmatched|not placed|skipped",
    "cashed out": "(partial(ly)? )?cash(ed)? ?out|cashed|co|sold|traded( out)?",
    "returned": "void(ed)?|v|push(ed)?|p|(stake )?returned|refund(ed)?|cancell?ed|no action",
    "half-won": "half w[oi]n|w[oi]n half|hw",
    "half-lost": "half los[tse]|los[tse] half|hl",
    "won": "w[oi]n|w|winner|hit|✓|✔|✅",
    "lost": "los[tse]|l|loser|miss|✗|✘|❌",
    "open": r"open|pending|unsettled|running|active|in progress|\?",
}
# These say that a bet was taken or is over, or how the match ended, but not how the bet did.
_SILENT = (
    r"|placed|accepted|matched|confirmed|settled|closed|completed?|finished|ft|graded"
    r"|\d+ ?[ :–] ?\d+|[hdax012]|home|draw|away"
)
_HEADERS = {
    "result": "result bet_result outcome status bet_status settlement win_loss won_lost w_l",
    "profit": "profit profit_loss p_l pnl net_profit net_p_l net profit_and_loss",
    "returns": "returns return returned payout paid_out",
    "cash_out": "cash_out cashed_out cash_out_amount",
}
_YES, _NO = "^(?i)(y|yes|true|1)$", "^(?i)(n|no|false|0|0[.,]0+|-)$"


def columns_named(rows: pl.DataFrame, spellings: str) -> Iterator[str]:
    """The columns with something in them that have one of these headers, in that order."""
    present = {header_key(name): name for name in rows.columns if rows[name].count()}
    return (present[key] for key in map(header_key, spellings.split()) if key in present)


def read_results(rows: pl.DataFrame, risked: pl.Series) -> pl.DataFrame:
    """For each row of one file: its `word`, any `unknown` word, and the `own_profit` it states."""
    worded = list(columns_named(rows, _HEADERS["result"]))
    amounts = [name for name in worded if _holds_profits(rows[name])]
    cells = [rows[name] for name in worded if name not in amounts]
    blank = pl.lit(None, pl.String)
    word = pl.coalesce(
        *(
            pl.when(_is(cell, pattern)).then(pl.lit(name))
            for name, pattern in _WORDS.items()
            for cell in cells
        ),
        blank,
    )
    known = "|".join([*_WORDS.values(), _SILENT])
    unknown = pl.coalesce(*(pl.when(~_is(cell, known)).then(cell) for cell in cells), blank)

    profit = _amounts(rows, [*columns_named(rows, _HEADERS["profit"]), *amounts])
    returns = _amounts(rows, list(columns_named(rows, _HEADERS["returns"])))
    # A column with no return below its stake holds what each bet stood to pay.
    paid: pl.Expr = pl.when((word == "cashed out") | (returns < risked).any()).then(returns)
    for name in columns_named(rows, _HEADERS["cash_out"]):
        marked = rows[name].str.contains(_NO).not_().fill_null(False)
        sums = rows.with_columns(pl.when(marked & ~rows[name].str.contains(_YES)).then(name))
        word = pl.when(marked).then(pl.lit("cashed out")).otherwise(word)
        paid = pl.when(marked).then(pl.coalesce(_amounts(sums, [name]), returns)).otherwise(paid)

    found = rows.with_columns(
        word=word, unknown=unknown, own_profit=pl.coalesce(profit, paid - risked)
    )
    # A spreadsheet's formula gives an amount even while the bet's result is still blank.
    said = pl.col("word").is_not_null()
    nothing = pl.coalesce(profit, paid) == 0
    waiting = (pl.col("word") == "open") | (
        ~said & pl.col("unknown").is_null() & nothing & said.any()
    )
    return found.select(
        "word", "unknown", pl.when(~waiting.fill_null(False)).then("own_profit").name.keep()
    )


def _is(cell: pl.Series, pattern: str) -> pl.Series:
    words = cell.str.to_lowercase().str.replace_all(r"[\s_\-.!\ufe0f]+", " ").str.strip_chars()
    return words.str.contains(f"^((bet|settled):? )?({pattern})$")


def _holds_profits(cell: pl.Series) -> bool:
    (numbers,), (garbled,) = read_numbers(cell.to_frame(), [cell.name])
    return bool((numbers < -1).any() and not garbled.any())


def _amounts(rows: pl.DataFrame, names: list[str]) -> pl.Series:
    """The first of these columns, in which accountants may write a loss as (10.00)."""
    if not names:
        return pl.repeat(None, rows.height, dtype=pl.Float64, eager=True)
    text = rows[names[0]].str.replace(r"^\((.*)\)$", "-$1").replace(["-", "–", "—"], None)
    (numbers,), (garbled,) = read_numbers(text.to_frame(), names[:1])
    rule = "It must be an amount like -10.50, or blank."
    refuse_cell(rows, names[0], garbled | (abs(numbers) > 1e15), rule)
    return pl.Series(numbers, nan_to_null=True)
