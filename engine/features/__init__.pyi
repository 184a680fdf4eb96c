from .attack_defence import AttackDefence as AttackDefence
from .attributes import (
    Attributes as Attributes,
    Formations as Formations,
    PlayerAttributes as PlayerAttributes,
    TeamAttributes as TeamAttributes,
    Teams as Teams,
)
from .column import Column as Column
from .early_prices import EarlyPrices as EarlyPrices
from .elo import Elo as Elo
from .form import Form as Form
from .market import MarketView as MarketView
from .past_prices import PastPrices as PastPrices
from .performance import Performance as Performance
from .pi_ratings import PiRatings as PiRatings
from .promoted import Promoted as Promoted
from .rest import Rest as Rest
from .round import Round as Round
from .stakes import Stakes as Stakes
from .streaks import HeadToHead as HeadToHead, Streaks as Streaks, VenueForm as VenueForm
from .table import Table as Table
from .template import (
    FullSet as FullSet,
    HistoryScore as HistoryScore,
    Template as Template,
    XgLags as XgLags,
)
