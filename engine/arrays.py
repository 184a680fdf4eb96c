"""Names for the array types that kernels take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
# A structured array: kernels read `rows[i].name`, and numpy code `rows["name"]`.
Records = NDArray[Any]


def as_floats(values: Floats) -> Floats:
    """Arrays of one layout share one compiled kernel."""
    return np.require(values, np.float64, ["C", "W"])
