"""One name for each bookmaker, by Football-Data.co.uk's code for it or however it is spelled."""

import polars as pl

from overround.data.reading.cells import header_key
from overround.data.tables import AVERAGE, BEST

# By prefix. Where a file has two prefixes for one bookmaker, the first counts.
BOOKMAKERS = {
    "B365": "bet365",
    "PS": "pinnacle",
    "P": "pinnacle",
    "Avg": AVERAGE,
    "BbAv": AVERAGE,
    "Max": BEST,
    "BbMx": BEST,
    "1XB": "1xbet",
    "BF": "betfair",
    "BFD": "betfred",
    "BFE": "betfair-exchange",
    "BMGM": "betmgm",
    "BS": "blue-square",
    "BV": "betvictor",
    "VC": "betvictor",
    "BW": "bwin",
    "CL": "coral",
    "GB": "gamebookers",
    "IW": "interwetten",
    "LB": "ladbrokes",
    "PP": "paddy-power",
    "SB": "sportingbet",
    "SJ": "stan-james",
    "SKB": "skybet",
    "SO": "sporting-odds",
    "SY": "stanleybet",
    "WH": "william-hill",
}

BY_SPELLING = {header_key(word): name for code, name in BOOKMAKERS.items() for word in (code, name)}


def bookmaker_name(written: str) -> str:
    """One name for a bookmaker, as a scenario spells it."""
    return BY_SPELLING.get(header_key(written)) or "-".join(
        written.lower().replace("_", " ").split()
    )


def bookmaker_names(written: pl.Series) -> pl.Series:
    return written.replace({name: bookmaker_name(name) for name in written.drop_nulls().unique()})


def name_selections(headers: list[str]) -> list[str]:
    """A bookmaker's bare code three times over, as in `LB,LB,LB`, is its home, draw and away."""
    named = list(headers)
    for place, code in enumerate(headers):
        if code in BOOKMAKERS and headers[place : place + 3] == [code] * 3:
            named[place : place + 3] = [code + suffix for suffix in "HDA"]
    return named
