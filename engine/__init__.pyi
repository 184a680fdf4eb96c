from .errors import InputError as InputError
from .features.plugin import History as History, feature as feature
from .forecast.contract import (
    Fixtures as Fixtures,
    Forecast as Forecast,
    Model as Model,
    Past as Past,
)
from .markets.catalogue import (
    AWAY as AWAY,
    DRAW as DRAW,
    HOME as HOME,
    OVER as OVER,
    UNDER as UNDER,
)
from .replay.contract import (
    NO_BET as NO_BET,
    Offer as Offer,
    Slate as Slate,
    rule as rule,
    staking as staking,
)
from .runs.backtest import run as run
from .runs.result import Result as Result

__version__: str
from .markets.catalogue import (
    BACK as BACK,
    BOTH_SCORE as BOTH_SCORE,
    DOUBLE_CHANCE as DOUBLE_CHANCE,
    DRAW_NO_BET as DRAW_NO_BET,
    DRAW_OR_AWAY as DRAW_OR_AWAY,
    HANDICAP as HANDICAP,
    HOME_OR_AWAY as HOME_OR_AWAY,
    HOME_OR_DRAW as HOME_OR_DRAW,
    LAY as LAY,
    NO as NO,
    RESULT as RESULT,
    TOTALS as TOTALS,
    YES as YES,
)
from .markets.margin import remove_margin as remove_margin
from .replay.contract import Bet as Bet, NamedOffer as NamedOffer, Selection as Selection
from .runs.audit import Audit as Audit, audit as audit
from .runs.compare import Comparison as Comparison, compare as compare
from .runs.explore import explore as explore
from .runs.picks.choose import picks as picks
from .runs.picks.result import Picks as Picks
from .runs.sweep import SweepResult as SweepResult, sweep as sweep
