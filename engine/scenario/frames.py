"""A polars, pandas or Arrow table that a scenario holds in place of a file."""

import hashlib
from typing import Annotated, Any

import numpy as np
import polars as pl
from pydantic import PlainSerializer, PlainValidator

from overround.errors import InputError
from overround.plugins.held import Held


class Frame(Held):
    """A held table. Its text is a digest of its rows, for cache keys and run folders."""

    rows: pl.DataFrame


def is_frame(value: object) -> bool:
    return isinstance(value, pl.LazyFrame) or hasattr(value, "__arrow_c_stream__")


def as_frame(value: Any) -> Frame:
    """A copy as it is now, so that a later change to the user's table changes nothing."""
    try:
        rows = value.collect() if isinstance(value, pl.LazyFrame) else value
        rows = _from_pandas(rows) if hasattr(rows, "iloc") else pl.DataFrame(rows)
        plain = rows.select(~pl.selectors.object() & ~pl.selectors.nested())
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        raise InputError(f"cannot read this {type(value).__name__} as a table: {error}") from None
    # A category's number depends on what else the process has read.
    hashes = plain.cast({pl.Categorical: pl.String}).hash_rows() if plain.width else pl.Series()
    digest = hashlib.sha256(repr(plain.schema).encode() + hashes.to_numpy().tobytes())
    frame = Frame(f"<a table of {plain.height:,} rows, {digest.hexdigest()[:32]}>")
    frame.rows, frame.value = plain, value
    return frame


def _from_pandas(table: Any) -> pl.DataFrame:
    """polars' own conversion needs pyarrow, and fails on a column of mixed types."""
    named = [name for name in table.index.names if name is not None and name not in table]
    columns: dict[str, pl.Series] = {}
    for name, column in (table.reset_index(named) if named else table).items():
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            values = pl.Series(column.to_numpy(copy=True), nan_to_null=True)
        elif isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
            values = pl.Series(column.to_numpy().astype("datetime64[us]"))
        else:
            text = column.astype(str).to_numpy(dtype=object)
            values = pl.Series(np.where(column.isna(), "", text), dtype=pl.String).replace("", None)
        columns.setdefault(str(name), values)
    return pl.DataFrame(columns)


def _given(value: Any) -> Frame:
    if isinstance(value, Frame):
        return value
    if not is_frame(value):
        raise ValueError(
            "it must be a polars, pandas or Arrow table, which only Python can give. "
            "For a file, write `path`."
        )
    return as_frame(value)


UserTable = Annotated[Frame, PlainValidator(_given), PlainSerializer(str, when_used="json")]
