"""Neural networks and their ensembles. TensorFlow is loaded only when one is trained."""

from overround.models.networks.ensembles import (
    AdaBoost,
    AveragedDropout,
    Bagged,
    NegativeCorrelation,
)
from overround.models.networks.network import Network

KINDS = {
    "network": Network,
    "bagged-networks": Bagged,
    "dropout-networks": AveragedDropout,
    "adaboost-networks": AdaBoost,
    "ncl-networks": NegativeCorrelation,
}
