"""A scenario file, read and checked as far as it can be without its plug-ins."""

import json
import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from overround.errors import InputError, unknown
from overround.scenario.betting import Betting
from overround.scenario.keys import as_written, with_key
from overround.scenario.settings import Settings, at_home, validate
from overround.scenario.walk_forward import WalkForward
from overround.storage import read_text

ScenarioLike = str | Path | Mapping[str, Any]


class Scenario(Settings):
    """`data`, `models` and `strategies` are checked later, by the kinds that they name."""

    name: str = "Backtest"
    seed: NonNegativeInt = 0
    repeats: PositiveInt = 1
    data: dict[str, Any]
    walk_forward: WalkForward = WalkForward.model_construct()
    betting: Betting = Betting.model_construct()
    models: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    strategies: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    sweep: dict[str, Any] = {}  # noqa: RUF012

    def require_subjects(self) -> None:
        if not self.models and not self.strategies:
            raise InputError(
                "the scenario has no [models.NAME] or [strategies.NAME] table to test."
            )


def load(source: ScenarioLike, overrides: Mapping[str, Any] | None = None) -> tuple[Scenario, Path]:
    """The scenario, and the folder to which its paths are relative."""
    if isinstance(source, Mapping):
        values, folder = source, Path.cwd()
    else:
        try:
            path = _locate(at_home(source))
        except OSError as error:
            raise InputError(f"cannot read {source}: {error.strerror}.") from None
        values, folder = {"name": path.stem, **_parse(path)}, path.absolute().parent
    written = values
    for key, value in (overrides or {}).items():
        values = with_key(values, key, value)
    scenario = validate(Scenario, as_written(values), "", folder)
    for part, noun in (("models", "model"), ("strategies", "strategy")):
        names = written.get(part)
        for name, table in getattr(scenario, part).items():
            if isinstance(names, Mapping) and name not in names and "kind" not in table:
                raise InputError(f"{part}: {unknown(noun, name, names)} A new one needs a kind.")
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
        shown = f"\n  {line!r}" * bool(line)
        raise InputError(f"{path} is not a valid scenario: {error}.{shown}") from None
