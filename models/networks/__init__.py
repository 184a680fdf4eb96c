"""Neural networks and their ensembles. TensorFlow is loaded only when one is trained."""

from overround.models.networks.ensembles import (
    AdaBoostNetworks,
    BaggedNetworks,
    DropoutNetworks,
    NegativeCorrelation,
)
from overround.models.networks.network import Network

KINDS = {
    "network": Network,
    "bagged-networks": BaggedNetworks,
    "dropout-networks": DropoutNetworks,
    "adaboost-networks": AdaBoostNetworks,
    "ncl-networks": NegativeCorrelation,
}
