from .adjusted import Adjusted as Adjusted
from .blend import Blend as Blend
from .boosted import LightGBM as LightGBM, XGBoost as XGBoost
from .calibrated import Calibrated as Calibrated
from .classifier import Classifier as Classifier
from .counts import BivariatePoisson as BivariatePoisson, NegativeBinomial as NegativeBinomial
from .dixon_coles import DixonColes as DixonColes, Poisson as Poisson
from .file import ForecastFile as ForecastFile
from .fivethirtyeight import FiveThirtyEight as FiveThirtyEight
from .implied import Implied as Implied
from .market import Market as Market
from .market_ratings import (
    ClosingLine as ClosingLine,
    MarketRatings as MarketRatings,
    PerformanceRatings as PerformanceRatings,
)
from .neighbours import BaggedNeighbours as BaggedNeighbours, Neighbours as Neighbours
from .networks.ensembles import (
    AdaBoostNetworks as AdaBoostNetworks,
    BaggedNetworks as BaggedNetworks,
    DropoutNetworks as DropoutNetworks,
    NegativeCorrelation as NegativeCorrelation,
)
from .networks.network import Network as Network
from .ratings import AttackDefence as AttackDefence, Elo as Elo, PiRatings as PiRatings
from .selection import (
    Components as Components,
    Correlation as Correlation,
    Forward as Forward,
    Importance as Importance,
    Variance as Variance,
)
from .softmax import Softmax as Softmax
from .stack import Stack as Stack
from .svm import (
    LinearSvc as LinearSvc,
    Svc as Svc,
    TwoLayerSvm as TwoLayerSvm,
)
from .trees import (
    AdaBoost as AdaBoost,
    BaggedTrees as BaggedTrees,
    Forest as Forest,
    GradientBoosting as GradientBoosting,
    Tree as Tree,
)
