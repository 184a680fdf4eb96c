"""A scenario file, read and checked as far as it can be without its plug-ins."""

import datetime as dt
import json
import re
import sys
import tomllib
from collections.abc import Collection, Mapping
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from overround.errors import InputError, unknown
from overround.scenario.betting import Betting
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
    scenario = validate(Scenario, _as_written(values, ""), "", folder)
    for part, noun in (("models", "model"), ("strategies", "strategy")):
        names = written.get(part)
        for name, table in getattr(scenario, part).items():
            if isinstance(names, Mapping) and name not in names and "kind" not in table:
                raise InputError(f"{part}: {unknown(noun, name, names)} A new one needs a kind.")
    return scenario, folder


def _as_written(value: Any, key: str) -> Any:
    """Python's own objects as a file would spell them, so that the run folder can repeat them."""
    if isinstance(value, Mapping):
        return {name: _as_written(each, f"{key}.{name}") for name, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [_as_written(each, key) for each in value]
    if value is None or isinstance(value, str | int | float | PurePath | dt.date | dt.time):
        return value
    code = value if isinstance(value, type) else getattr(value, "function", value)
    module, name = getattr(code, "__module__", ""), getattr(code, "__name__", "")
    if getattr(sys.modules.get(module), str(name), None) is not value:
        raise InputError(
            f"{key[1:]}: a scenario cannot hold this {type(value).__name__}. It takes plain values, "
            "paths to files, and plug-ins or classes defined at the top level of a module."
        )
    return f"{module}:{name}"


def with_key(values: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy of `values` in which the dotted `key` is `value`."""
    head, _, rest = key.partition(".")
    inner = values.get(head, {})
    if rest and not isinstance(inner, Mapping):
        raise InputError(f"cannot set {rest!r} inside {head!r}, which is not a table.")
    return {**values, head: with_key(inner, rest, value) if rest else value}


def dotted(table: Mapping[str, Any], whole: Collection[str] = ()) -> dict[str, Any]:
    """Tables within tables, by dotted key. One that has any of the keys `whole` stays a value."""
    found = {}
    for key, value in table.items():
        if isinstance(value, Mapping) and value and value.keys().isdisjoint(whole):
            found |= {f"{key}.{inner}": each for inner, each in dotted(value, whole).items()}
        else:
            found[key] = value
    return found


def parse_override(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where the value is TOML, or what a shell leaves of it without quotes."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, such as betting.bankroll=500, not {text!r}.")
    return key, _typed(value)


def _typed(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        if listed := re.fullmatch(r"\[([^\[\]{}]*)\]", text):
            return [_typed(item.strip()) for item in listed[1].split(",") if item.strip()]
        return text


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
            f'{path} is data, not a scenario. Under a scenario\'s [data], write source = "file" and '
            f'path = "{path.name}". `backtest init` writes one to start from.'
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
