"""`source = "file"`: the user's own files."""

import glob
from pathlib import Path

from pydantic import Field

from overround.data.match_files import MatchFile, read_match_files
from overround.data.tables import Dataset, Source
from overround.environment import Environment
from overround.errors import InputError
from overround.scenario.settings import OneOrMore, UserPath
from overround.scenario.spans import Seasons


class Files(Source):
    """Match files under Football-Data.co.uk's headers."""

    path: OneOrMore[UserPath] = Field(min_length=1)
    leagues: OneOrMore[str] = ()
    seasons: Seasons | None = None

    def load(self, environment: Environment, seed: int) -> Dataset:
        paths = sorted({path for pattern in self.path for path in _expand(pattern)})
        files = [MatchFile(path) for path in paths]
        return read_match_files(files, self.leagues, self.seasons or ())


def _expand(pattern: Path) -> list[Path]:
    # The folders that exist are taken as they are, even with brackets in their names.
    root = next(path for path in (pattern, *pattern.parents) if path.exists())
    if root == pattern:
        return [pattern]
    found = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    if not found:
        raise InputError(f"data.path: no file matches {pattern}.")
    return [root / name for name in found]


KINDS = {"file": Files}
