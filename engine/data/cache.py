"""Keeps parsed files on disk, under a digest of their bytes, the settings and the code."""

import io
import json
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from overround.data.quotes import Series, find_series
from overround.data.reading.layout import Layout
from overround.data.reading.origins import digest_of, size_of
from overround.data.reading.sheets import check_lengths
from overround.data.tables import QUOTES, Dataset
from overround.environment import Environment
from overround.markets.plugin import own_markets
from overround.plugins.fingerprint import installation
from overround.sports import SPORTS
from overround.storage import digest, replacing
from overround.workers import in_threads

SMALLEST = 200_000  # bytes of input below which parsing is as quick


def cached(
    read: Callable[[], Dataset], inputs: object, size: int, environment: Environment
) -> Dataset:
    """What `read` gives, which the `repr` of `inputs` must wholly decide."""
    if not environment.reuse or size < SMALLEST:
        return read()
    markets = [(name, each.needs, each.statistics) for name, each in own_markets().items()]
    key = digest(repr((installation(), inputs, markets)).encode())
    path = environment.cache / "parsed" / f"{key[:32]}.zip"
    data = _restore(path, environment.threads)
    # A full or read-only cache only costs time.
    if data is None:
        data = read()
        with suppress(OSError):
            _store(data, path, environment.threads)
    with suppress(OSError):
        os.utime(path)
    return data


def cached_table(
    read: Callable[[], Dataset], layout: Layout, more: object, environment: Environment
) -> Dataset:
    """What `read` gives of a user's table, with its `hashes`. It may depend on `more` as well."""
    origins = layout.origins()
    check_lengths(origins)
    digests = in_threads(digest_of, origins, environment.threads)
    hashes = dict(zip(map(str, origins), digests, strict=True))
    # A zone that is stated passes checks that the same one by default does not.
    inputs = (layout, "timezone" in layout.model_fields_set, hashes, more)
    return replace(cached(read, inputs, sum(map(size_of, origins)), environment), hashes=hashes)


def _restore(path: Path, threads: int) -> Dataset | None:
    """None if it is absent or damaged: the archive's checksums catch a changed byte."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name != "known"]
            parts = in_threads(lambda name: pl.read_ipc(archive.read(name)), names, threads)
            matches, defects, kickoffs, series, *columns = parts
            quotes = _unpacked(series, [each.to_series() for each in columns])
            known, opening, sport = json.loads(archive.read("known"))
            data = Dataset(matches, quotes, defects, known, kickoffs=kickoffs, opening=opening)
            return replace(data, sport=SPORTS[sport])
    except Exception:  # a damaged header can send zipfile to any of its decompressors
        return None


def _unpacked(series: pl.DataFrame, columns: list[pl.Series]) -> pl.DataFrame:
    if series.is_empty():
        return QUOTES.to_frame()
    labels = [
        pl.concat([each.new_from_index(*run) for run in enumerate(series["rows"])], rechunk=True)
        for each in series.drop("rows")
    ]
    for at, each in enumerate(columns):
        if isinstance(dtype := QUOTES[each.name], pl.Enum):
            columns[at] = pl.Series(each.name, dtype.categories, dtype).gather(each)
    return pl.DataFrame([*labels, *columns]).match_to_schema(QUOTES, missing_columns="insert")


def _packed(table: pl.DataFrame) -> memoryview:
    packed = io.BytesIO()
    table.write_ipc(packed, compression="lz4", record_batch_size=table.height + 1)
    return packed.getbuffer()


def _store(data: Dataset, path: Path, threads: int) -> None:
    # Quotes are nearly all of it, so their columns are packed side by side. Labels are slow to
    # read back, so each series keeps its own once, and the rest are kept as their codes.
    found = find_series(data.quotes)
    series = data.quotes[[rows.start for rows in found.values()], Series._fields].with_columns(
        rows=pl.Series([rows.stop - rows.start for rows in found.values()], dtype=pl.Int64)
    )
    columns = (
        (each.to_physical() if each.dtype == pl.Enum else each).to_frame()
        for each in data.quotes.drop(Series._fields)
        if each.count()
    )
    parts = (data.matches, data.defects, data.kickoffs, series, *columns)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for number, packed in enumerate(in_threads(_packed, parts, threads)):
            archive.writestr(str(number), packed)
        archive.writestr("known", json.dumps([data.known, data.opening, data.sport.name]))
