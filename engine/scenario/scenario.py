"""A scenario file, read and checked as far as it can be without its plug-ins."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, NonNegativeInt, model_validator

from overround.errors import InputError, unknown
from overround.scenario.accounts import Account
from overround.scenario.betting import Betting, Bookmaker
from overround.scenario.keys import with_key
from overround.scenario.objects import as_written
from overround.scenario.settings import Settings, at_home, validate
from overround.scenario.walk_forward import WalkForward
from overround.storage import read_text

if TYPE_CHECKING:
    Table = Any  # typed settings, an object or a mapping, all of which end up as a dict
else:
    Table = dict[str, Any]


class Scenario(Settings):
    """A whole backtest. A TOML file is one way to make it, and has the same keys.

    Parameters
    ----------
    name
        The title of the result. A file's own name is the default.
    seed
        Seeds the models, the simulated data and the resampling. The same seed gives the same result
        on any number of cores.
    repeats
        How many times each random model is run, up to 1,000, with a new seed each time. Its
        strategies are replayed for each, and the figures are means.
    data
        Where the matches and prices come from. From Python, it is one of `overround.sources`, a
        `Source` of your own, or a frame of matches.
    walk_forward
        The matches to test, and the window from which models learn. It may be left out if no model
        learns.
    betting
        The prices to bet at, their costs, and the limits on stakes.
    accounts
        Each bookmaker's limits, under its name.
    models
        Each model, under a name of your choice. From Python, it is one of `overround.models`, a
        `Model` of your own, or a scikit-learn classifier.
    strategies
        Each strategy, under a name of your choice. From Python, it is a `Strategy`, or a rule
        alone.
    sweep
        The values to try for each dotted key, and how to search them. Only a sweep reads it.

    Examples
    --------
    >>> from overround import Betting, Scenario, Strategy, WalkForward, models, sources
    >>> scenario = Scenario(
    ...     data=sources.Simulated(),
    ...     walk_forward=WalkForward(start="2020-07-01"),
    ...     betting=Betting(bookmaker="soft"),
    ...     models={"goals": models.DixonColes(decay=0.002)},
    ...     strategies={"value": Strategy(kind="value", model="goals", min_edge=0.05)},
    ... )
    """

    name: str = "Backtest"
    seed: NonNegativeInt = 0
    repeats: int = Field(default=1, ge=1, le=1000)
    data: Table
    walk_forward: WalkForward = WalkForward.model_construct()
    betting: Betting = Betting.model_construct()
    accounts: dict[Bookmaker, Account] = {}  # noqa: RUF012
    models: dict[str, Table] = {}  # noqa: RUF012
    strategies: dict[str, Table] = {}  # noqa: RUF012
    sweep: dict[str, Any] = {}  # noqa: RUF012

    @model_validator(mode="before")
    @classmethod
    def _as_tables(cls, values: Any) -> Any:
        """`data`, `models` and `strategies` are checked later, by the kinds that they name."""
        return as_written(values)

    def require_subjects(self) -> None:
        if not self.models and not self.strategies:
            raise InputError(
                "the scenario has no [models.NAME] or [strategies.NAME] table to test."
            )


ScenarioLike = str | Path | Mapping[str, Any] | Scenario


def load(source: ScenarioLike, overrides: Mapping[str, Any] | None = None) -> tuple[Scenario, Path]:
    """The scenario, and the folder to which its paths are relative."""
    if isinstance(source, Mapping | Scenario):
        values, folder = as_written(source), Path.cwd()
    elif not isinstance(source, str | os.PathLike):
        raise InputError(
            f"a scenario is a file's name, a dict or a Scenario, not a {type(source).__name__}. "
            'A frame of matches goes inside one, as in {"data": frame, "strategies": ...}.'
        )
    else:
        try:
            path = _locate(at_home(source))
        except OSError as error:
            raise InputError(f"cannot read {source}: {error.strerror}.") from None
        values, folder = {"name": path.stem, **_parse(path)}, path.absolute().parent
    written = values
    for key, value in (overrides or {}).items():
        values = with_key(values, key, as_written(value, f".{key}"))
    scenario = validate(Scenario, values, "", folder)
    for part, noun in (("models", "model"), ("strategies", "strategy")):
        names = written.get(part)
        for name, table in getattr(scenario, part).items():
            is_new = isinstance(names, Mapping) and name not in names  # an override made it
            if is_new and not {"kind", "where"} & table.keys():
                raise InputError(
                    f"{part}: {unknown(noun, name, written[part])} A new one needs a kind."
                )
    return scenario, folder


def _locate(path: Path) -> Path:
    for own in (path, path / "scenario.json", Path(f"{path}.toml")):
        if own.is_file():
            return own
    home = Path(str(files("overround.scenarios") / "demo.toml")).parent
    shipped = {f.relative_to(home).with_suffix("").as_posix(): f for f in home.rglob("*.toml")}
    name = path.as_posix().removeprefix("scenarios/").removesuffix(".toml")
    # A bare file name is the user's own file: running a shipped one in its place would mislead.
    if name not in shipped or str(path) == f"{path.stem}.toml":
        raise InputError(f"there is no file {path}, and " + unknown("scenario", name, shipped))
    return shipped[name]


def _parse(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in (".csv", ".xlsx", ".xls", ".parquet"):
        raise InputError(
            f"{path} is data, not a scenario. Under a scenario's [data], write "
            f'source = "file" and path = "{path.name}".'
        )
    text = read_text(path)
    try:
        return dict(json.loads(text)) if path.suffix == ".json" else tomllib.loads(text)
    except (ValueError, TypeError, RecursionError) as error:
        # The line's repr shows what cannot be seen, such as a no-break space.
        found = re.search(r"line (\d+),? column \d+(\)| \(char \d+\))$", str(error))
        line = text.split("\n")[int(found[1]) - 1].rstrip("\r")[:200] if found else ""
        shown = f"\n  {line!r}" if line else ""
        raise InputError(f"{path} is not a valid scenario: {error}.{shown}") from None
