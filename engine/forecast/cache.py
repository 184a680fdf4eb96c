"""Keeps forecasts on disk, under a digest of everything that made them."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from overround.forecast.refit import Job, Refit
from overround.plugins.fingerprint import code_digest
from overround.storage import keep, recall


def cache_path(folder: Path, job: Job, refits: Sequence[Refit]) -> Path | None:
    """The digest is of the very arrays that the model gets, so it covers the data and features."""
    model, inputs = job.model, job.inputs
    code = code_digest(model.code())
    if code is None:
        return None
    named = [value for _, value in model if isinstance(value, Path) and value.is_file()]
    settings = (type(model).__qualname__, model.model_dump_json(), [p.read_bytes() for p in named])
    plan = [(r.repeat, r.seed, r.fold.cutoff, len(r.fold.train), len(r.fold.test)) for r in refits]
    described = (code, settings, job.keep_grids, inputs.features.names, list(inputs.bases), plan)
    digest = hashlib.sha256(repr(described).encode())
    for array in (
        *(inputs.ids, inputs.kickoff, inputs.features.values, inputs.goals, inputs.target),
        inputs.neutral,
        *inputs.statistics.values(),
        *(array for base in inputs.bases.values() for array in base if array is not None),
        *(rows for r in refits if r.repeat == 0 for rows in (r.fold.train, r.fold.test)),
    ):
        digest.update(np.ascontiguousarray(array).ravel().data)
    return folder / "forecasts" / f"{digest.hexdigest()[:32]}.npz"


def read_cached(path: Path) -> dict[str, np.ndarray] | None:
    content = recall(path)
    return dict(np.load(io.BytesIO(content))) if content else None


def write_cached(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    keep(path, packed.getbuffer())
