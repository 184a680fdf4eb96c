"""A user's own source: it gives frames, which are then read as their files would be."""

from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import model_validator

from overround.data import contract
from overround.data.joins.file import JoinedFile
from overround.data.reading.layout import Layout
from overround.data.sources.file import Files
from overround.data.tables import Dataset
from overround.environment import Environment
from overround.errors import InputError
from overround.plugins.faults import errors_at, users_fault
from overround.scenario.frames import Frame, as_frame, is_frame
from overround.scenario.settings import users_fields, validate

Reader = TypeVar("Reader", Files, JoinedFile)

_OF_MATCHES = ("columns", "known_before", "known_at_kickoff")


class Source(Layout, contract.Source):
    """Matches and prices from your own code, such as a database query.

    Its settings are typed class attributes. It also takes those of any table, such as `timezone`,
    `columns` and `known_before`, and its frames get the same checks as a file.

    Examples
    --------
    >>> import overround
    >>> import polars as pl
    >>> class Archive(overround.Source):
    ...     league: str = "E0"
    ...
    ...     def matches(self):
    ...         return pl.read_parquet(f"archive/{self.league}.parquet")
    """

    @model_validator(mode="after")
    def _from_one_place(self) -> Self:
        """It needs neither a path nor a table."""
        return self

    def matches(self) -> Any:
        """A polars, pandas or Arrow table with a match a row, and any prices beside them."""
        raise InputError("a source needs a method `matches(self)`, which returns a frame.")

    def quotes(self) -> Any:
        """A table of more prices, laid out as for a join, or None."""
        return None

    def load(self, environment: Environment, seed: int) -> Dataset:
        with errors_at(f"{type(self).__name__}.matches"):
            data = self._reader(Files, table=self._frame("matches")).load(environment, seed)
        with errors_at(f"{type(self).__name__}.quotes"):
            if quotes := self._frame("quotes"):
                data = self._reader(JoinedFile, table=quotes).apply(data, environment)
        return data

    def up_to(self, year: int) -> Self:
        """It stays as it is, since any `seasons` that it has are its own setting."""
        return self

    def _frame(self, method: str) -> Frame | None:
        with users_fault():
            given = getattr(self, method)()
        if given is None and method == "quotes":
            return None
        if not is_frame(given):
            raise InputError(
                f"it must return a polars, pandas or Arrow table, not {type(given).__name__}."
            )
        return as_frame(given)

    def _reader(self, kind: type[Reader], **origin: Any) -> Reader:
        """A reader of this `kind`, with the settings that this source has for any table."""
        names = Layout.model_fields.keys() - {"table", *(_OF_MATCHES if kind is JoinedFile else ())}
        # To state a default can matter, as with a time zone. A subclass states one by declaring it.
        stated = self.model_fields_set | users_fields(type(self))
        own = {name: getattr(self, name) for name in names & stated}
        return validate(kind, own | origin, "data", Path.cwd())
