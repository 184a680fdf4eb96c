"""The typed settings of `[data]`, and of the tables that can be joined to it."""

from overround.data.joins.file import JoinedFile as JoinedFile
from overround.data.joins.fivethirtyeight import FiveThirtyEight as FiveThirtyEight
from overround.data.sources.european_soccer import EuropeanSoccer as EuropeanSoccer
from overround.data.sources.file import Files as Files
from overround.data.sources.football_data import FootballData as FootballData
from overround.data.sources.nflverse import Nflverse as Nflverse
from overround.data.sources.simulated import Simulated as Simulated
from overround.data.sources.tennis_data import TennisData as TennisData
