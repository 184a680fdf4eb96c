"""Which offers pass a `where` in each of many variants, as a bit for each offer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numba.cpython.unsafe.numbers import trailing_zeros

from overround.angles.where import Comparison, Where
from overround.arrays import Floats, Ints
from overround.compiled import step

Bits = np.ndarray[Any, np.dtype[np.uint64]]
_MOST_BYTES = 2**27  # of comparisons that are kept


class Masks:
    """A comparison is worked out once for each value of its own parameters, and then kept."""

    def __init__(self, where: Where, facts: pl.DataFrame) -> None:
        self._where, self._facts = where, facts
        self._words = -(-facts.height // 64)
        self._kept: dict[tuple[Any, ...], Bits] = {}

    def of(self, varied: Mapping[str, Floats], count: int) -> Bits:
        """A row for each of `count` variants. `varied` has a column for each parameter."""

        def rows(comparison: Comparison) -> Bits:
            names = [name for name in comparison.names if name in varied]
            if not names:
                return self._bits(comparison, {})[None]
            settings = list(zip(*(varied[name].tolist() for name in names), strict=True))
            places = {each: place for place, each in enumerate(dict.fromkeys(settings))}
            found = [self._bits(comparison, dict(zip(names, each, strict=True))) for each in places]
            return np.stack(found).take([places[each] for each in settings], axis=0)

        found = np.broadcast_to(self._where.combine(rows), (count, self._words))
        return np.require(found, requirements=["C", "W"])

    def _bits(self, comparison: Comparison, values: Mapping[str, float]) -> Bits:
        key = (comparison, *values.values())
        if (bits := self._kept.get(key)) is None:
            holds = comparison.holds(self._facts, {**self._where.parameters, **values})
            packed = np.packbits(holds.fill_null(False).to_numpy(), bitorder="little")
            bits = np.zeros(self._words, np.uint64)
            bits.view(np.uint8)[: len(packed)] = packed
            if len(self._kept) * bits.nbytes > _MOST_BYTES:
                self._kept.clear()
            self._kept[key] = bits
        return bits


@step
def mark(bits: Bits, places: Ints) -> None:
    """Set just the bits at these places."""
    for word in range(len(bits)):
        bits[word] = 0
    for place in places:
        bits[place >> 6] |= np.uint64(1) << np.uint64(place & 63)


@step
def list_common(first: Bits, second: Bits, places: Ints) -> int:
    """Write the places that are set in both, in order, and count them."""
    count = 0
    for word in range(len(first)):
        bits = first[word] & second[word]
        while bits:
            places[count] = 64 * word + np.int64(trailing_zeros(bits))
            bits &= bits - np.uint64(1)
            count += 1
    return count
