"""Which offers pass a `where` in each of many variants, as a bit for each offer."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numba.cpython.unsafe.numbers import trailing_zeros

from overround import storage
from overround.angles.where import Condition, Where
from overround.arrays import Floats, Ints
from overround.compiled import step

Bits = np.ndarray[Any, np.dtype[np.uint64]]
_MOST_BYTES = 2**27  # of comparisons that are kept


class Passing(NamedTuple):
    bits: Bits  # by variant
    place: Ints  # by offer: its place among those that any of the variants passes
    chosen: Bits  # room for the rule's choice


NO_WHERE = Passing(np.empty((0, 0), np.uint64), np.empty(0, np.int32), np.empty(0, np.uint64))


class _Mask(NamedTuple):
    bits: Bits
    digest: str


class Masks:
    """A comparison is worked out once for each value of its own parameters, and then kept."""

    def __init__(self, where: Where, facts: pl.DataFrame) -> None:
        self._where, self._facts = where, facts
        self._words = math.ceil(facts.height / 64)
        self._kept: dict[tuple[Any, ...], _Mask] = {}

    def of(self, varied: Mapping[str, Floats], count: int) -> tuple[Passing, Ints]:
        """Which offers pass in each of `count` variants, and the offers that pass in any.

        `varied` has each parameter's value in each variant.
        """

        def rows(comparison: Condition) -> Bits:
            found = self._by_variant(comparison, varied)
            return np.stack([each.bits for each in found])

        found = self._where.combine(rows)
        found = found if len(found) == count else found.repeat(count, axis=0)
        any_passes = np.bitwise_or.reduce(found).view(np.uint8)
        wanted = np.flatnonzero(np.unpackbits(any_passes, bitorder="little"))
        place = np.empty(self._facts.height, np.int32)
        place[wanted] = np.arange(len(wanted))
        return Passing(found, place, np.empty(self._words, np.uint64)), wanted

    def digests(self, varied: Mapping[str, Floats]) -> Iterator[list[str]]:
        """For each comparison that varies, a digest by variant. Equal ones pass the same offers."""
        for comparison in self._where.comparisons:
            if not varied.keys().isdisjoint(comparison.names):
                yield [each.digest for each in self._by_variant(comparison, varied)]

    def _by_variant(self, comparison: Condition, varied: Mapping[str, Floats]) -> list[_Mask]:
        """The comparison's mask in each variant, or just one if none of its parameters varies."""
        names = [name for name in comparison.names if name in varied]
        rows = zip(*(varied[name].tolist() for name in names), strict=True) if names else [()]
        return [self._mask(comparison, dict(zip(names, each, strict=True))) for each in rows]

    def _mask(self, comparison: Condition, values: Mapping[str, float]) -> _Mask:
        key = (comparison, *values.values())
        if (mask := self._kept.get(key)) is None:
            holds = comparison.holds(self._facts, {**self._where.parameters, **values})
            packed = np.packbits(holds.fill_null(False).to_numpy(), bitorder="little")
            bits = np.zeros(self._words, np.uint64)
            bits.view(np.uint8)[: len(packed)] = packed
            if len(self._kept) * bits.nbytes > _MOST_BYTES:
                self._kept.clear()
            mask = self._kept[key] = _Mask(bits, storage.digest(packed.tobytes()))
        return mask


@step
def mark_chosen(passing: Passing, offers: Ints) -> None:
    chosen = passing.chosen
    if not len(chosen):  # the strategy has no `where`
        return
    for word in range(len(chosen)):
        chosen[word] = 0
    for index in range(len(offers)):
        chosen[offers[index] >> 6] |= np.uint64(1) << np.uint64(offers[index] & 63)


@step
def list_passing(passing: Passing, variant: int, places: Ints) -> int:
    """Write the places of the chosen offers that pass, in order, and count them."""
    count = 0
    for word in range(len(passing.chosen)):
        bits = passing.chosen[word] & passing.bits[variant, word]
        while bits:
            places[count] = passing.place[64 * word + np.int64(trailing_zeros(bits))]
            bits &= bits - np.uint64(1)
            count += 1
    return count
