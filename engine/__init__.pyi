from . import features as features, models as models, sources as sources
from .angles.match import Match as Match
from .data.sources.plugin import Source as Source
from .environment import Observer as Observer
from .errors import InputError as InputError
from .features.plugin import History as History, feature as feature
from .forecast.contract import (
    Fixtures as Fixtures,
    Forecast as Forecast,
    Model as Model,
    Past as Past,
)
from .forecast.schedule import Schedule as Schedule
from .markets.catalogue import (
    AWAY as AWAY,
    BACK as BACK,
    BOTH_SCORE as BOTH_SCORE,
    DOUBLE_CHANCE as DOUBLE_CHANCE,
    DRAW as DRAW,
    DRAW_NO_BET as DRAW_NO_BET,
    DRAW_OR_AWAY as DRAW_OR_AWAY,
    HANDICAP as HANDICAP,
    HOME as HOME,
    HOME_OR_AWAY as HOME_OR_AWAY,
    HOME_OR_DRAW as HOME_OR_DRAW,
    LAY as LAY,
    MONEYLINE as MONEYLINE,
    NO as NO,
    OVER as OVER,
    RESULT as RESULT,
    TOTALS as TOTALS,
    UNDER as UNDER,
    YES as YES,
    above as above,
)
from .markets.margin import remove_margin as remove_margin
from .markets.plugin import add_market as add_market
from .replay.contract import (
    NO_BET as NO_BET,
    Bookmaker as Bookmaker,
    Selection as Selection,
    rule as rule,
    staking as staking,
)
from .replay.offer import (
    Bet as Bet,
    NamedOffer as NamedOffer,
    Offer as Offer,
    OpenBet as OpenBet,
    Slate as Slate,
)
from .replay.table import Strategy as Strategy
from .runs.audit.run import Audit as Audit, audit as audit
from .runs.backtest import run as run
from .runs.compare import Comparison as Comparison, compare as compare
from .runs.explain.run import Explanation as Explanation, explain as explain
from .runs.explore import Exploration as Exploration, explore as explore
from .runs.frames import (
    Data as Data,
    feature_table as feature_table,
    load_data as load_data,
    offer_table as offer_table,
)
from .runs.picks.result import Picks as Picks
from .runs.picks.run import picks as picks
from .runs.result import Result as Result
from .runs.sweep.run import SweepResult as SweepResult, sweep as sweep
from .runs.track.run import Tracking as Tracking, track as track
from .scenario.accounts import Account as Account, Restriction as Restriction
from .scenario.betting import Betting as Betting
from .scenario.scenario import Scenario as Scenario
from .scenario.walk_forward import WalkForward as WalkForward

__version__: str
