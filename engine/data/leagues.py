"""The leagues that Football-Data.co.uk publishes."""

from itertools import groupby
from typing import NamedTuple


class League(NamedTuple):
    country: str
    tier: int = 0
    first_season: int = 1993


# One file a season, under mmz4281/.
DIVISIONS = {
    "E0": League("England"),
    "E1": League("England", 1),
    "E2": League("England", 2),
    "E3": League("England", 3),
    "EC": League("England", 4, 2005),
    "SC0": League("Scotland", 0, 1994),
    "SC1": League("Scotland", 1, 1994),
    "SC2": League("Scotland", 2, 1997),
    "SC3": League("Scotland", 3, 1997),
    "D1": League("Germany"),
    "D2": League("Germany", 1),
    "I1": League("Italy"),
    "I2": League("Italy", 1, 1997),
    "SP1": League("Spain"),
    "SP2": League("Spain", 1, 1996),
    "F1": League("France"),
    "F2": League("France", 1, 1996),
    "N1": League("Netherlands"),
    "B1": League("Belgium", 0, 1995),
    "P1": League("Portugal", 0, 1994),
    "T1": League("Turkey", 0, 1994),
    "G1": League("Greece", 0, 1994),
}

# One file for all seasons, under new/.
COUNTRIES = {
    "ARG": League("Argentina"),
    "AUT": League("Austria"),
    "BRA": League("Brazil"),
    "CHN": League("China"),
    "DNK": League("Denmark"),
    "FIN": League("Finland"),
    "IRL": League("Ireland"),
    "JPN": League("Japan"),
    "MEX": League("Mexico"),
    "NOR": League("Norway"),
    "POL": League("Poland"),
    "ROU": League("Romania"),
    "RUS": League("Russia"),
    "SWE": League("Sweden"),
    "SWZ": League("Switzerland"),
    "USA": League("USA"),
}

LEAGUES = DIVISIONS | COUNTRIES
NO_LEAGUE = "league"  # for a file that names none


def by_country() -> str:
    """Every code, from each country's top division down."""
    groups = groupby(LEAGUES, lambda code: LEAGUES[code].country)
    return "; ".join(f"{', '.join(codes)} ({country})" for country, codes in groups)
