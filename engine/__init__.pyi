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
from .runs.audit import Audit as Audit, audit as audit
from .runs.compare import Comparison as Comparison, compare as compare
from .runs.explore import explore as explore
