"""Keeps forecasts on disk, under a digest of everything that made them."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from overround.forecast.refit import Job, Refit
from overround.markets.catalogue import MARKETS
from overround.plugins.content import Content, content_of
from overround.plugins.fingerprint import installation
from overround.storage import keep, recall


class KeptForecasts:
    """The entry for one walk of one model."""

    def __init__(self, folder: Path, job: Job, refits: Sequence[Refit]) -> None:
        self._folder, self._model = folder / "forecasts", [job.model, *job.model.code()]
        self._inputs, self._content = _inputs_digest(job, refits), content_of(self._model)

    def read(self) -> dict[str, np.ndarray] | None:
        return read_cached(self._path(self._content)) if self._content else None

    def write(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Nothing is kept if a file was edited meanwhile, since either version may have been read.

        What the refits themselves left in memory, such as a count of calls, is no new input.
        """
        before, after = self._content, content_of(self._model)
        if before and after and before.files == after.files:
            for content in {before, after}:
                write_cached(self._path(content), arrays)

    def _path(self, content: Content) -> Path:
        key = hashlib.sha256(repr((installation(), content, self._inputs)).encode())
        return self._folder / f"{key.hexdigest()[:32]}.npz"


def _inputs_digest(job: Job, refits: Sequence[Refit]) -> str:
    """Of the very arrays that the model gets, so it covers the data and the features."""
    inputs = job.inputs
    plan = [(r.repeat, r.seed, r.fold.cutoff, len(r.fold.train), len(r.fold.test)) for r in refits]
    sides = [(name, MARKETS[name].needs) for name in inputs.side_markets]
    described = (
        job.keep_grids,
        inputs.features.names,
        list(inputs.bases),
        plan,
        sides,
        inputs.sport,
    )
    digest = hashlib.sha256(repr(described).encode())
    for array in (
        *(inputs.ids, inputs.kickoff, inputs.features.values, inputs.goals, inputs.target),
        inputs.neutral,
        *inputs.statistics.values(),
        *inputs.bet_on.values(),
        *(array for base in inputs.bases.values() for array in base if array is not None),
        *(rows for r in refits if r.repeat == 0 for rows in (r.fold.train, r.fold.test)),
    ):
        digest.update(np.ascontiguousarray(array).ravel().data)
    return digest.hexdigest()


def read_cached(path: Path) -> dict[str, np.ndarray] | None:
    content = recall(path)
    return dict(np.load(io.BytesIO(content))) if content else None


def write_cached(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    keep(path, packed.getbuffer())
