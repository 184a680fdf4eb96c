"""The base of every table of settings, and the wording of its errors."""

import inspect
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)

from overround.errors import InputError, unknown


class Settings(BaseModel):
    """Frozen, validated, and strict about unknown keys."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False, validate_default=True
    )

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and cls.model_config["extra"] == "forbid":
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            for key in values:
                if key not in keys:
                    raise ValueError(unknown("key", key, keys))
        return values


Table = TypeVar("Table", bound=BaseModel)


def settings_of(function: Callable[..., Any], given: int, base: type[Table]) -> type[Table]:
    """A table whose keys are the parameters of `function` after the first `given`."""
    fields: dict[str, Any] = {}
    for each in list(inspect.signature(function, eval_str=True).parameters.values())[given:]:
        required = each.default is each.empty
        guessed = float if required else type(each.default)
        kind = guessed if each.annotation is each.empty else each.annotation
        fields[each.name] = (kind, ... if required else each.default)
    about: dict[str, Any] = {"__module__": function.__module__, "__doc__": function.__doc__}
    table: type[Table] = create_model(function.__name__, __base__=base, **about, **fields)
    return table


def validate(table: type[Table], values: Any, where: str, folder: Path) -> Table:
    """Read `values`, which stand at the key `where` of a scenario in `folder`."""
    try:
        return table.model_validate(values, context=folder)
    except ValidationError as error:
        found = error.errors()
        # A list whose only item is wrong is also reported as empty.
        lists = {problem["loc"][:n] for problem in found for n in range(len(problem["loc"]))}
        found = [p for p in found if p["type"] != "too_short" or p["loc"] not in lists]
        problems = [_explain(problem, where) for problem in found]
        raise InputError("\n".join(dict.fromkeys(problems))) from None


def inner_table(
    find: Callable[[Any, str, Path], type[Table]], key: str, value: Any, info: ValidationInfo
) -> Any:
    """Read a table inside another, whose `key` names its kind. The name alone stands for it."""
    if isinstance(value, Settings):
        return value
    values, folder = value if isinstance(value, Mapping) else {key: value}, folder_of(info)
    try:
        return validate(find(values.get(key), key, folder), values, values[key], folder)
    except InputError as error:
        raise ValueError(str(error)) from None


def _explain(problem: Mapping[str, Any], where: str) -> str:
    # A union adds the name of each type that it tried to the location.
    parts = [part for part in problem["loc"] if isinstance(part, str) and "[" not in part]
    key = ".".join(filter(None, [where, *parts])) or "scenario"
    if problem["type"] == "missing":
        return f"{key} is missing."
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}"
    if problem["type"] in ("dict_type", "model_type"):
        given = problem["input"]
        named = isinstance(given, str) and re.search(r"\.stake$|^(models|strategies)\.[^.]+$", key)
        example = f'kind = "{given}"' if named else "key = value"
        if key.endswith(".stake") and not named:
            example = "amount = 10"
        return f"{key}: should be a table, like {{ {example} }}, not {given!r}."
    if key.endswith(".features") and problem["type"] in ("tuple_type", "too_long"):
        return f"{key}: this kind of model takes none."
    fault = problem["msg"].replace("Input should", "should").partition(", unable to parse")[0]
    return f"{key}: {fault}, not {problem['input']!r}."


def folder_of(info: ValidationInfo) -> Path:
    """The folder of the scenario that is being read."""
    return info.context or Path.cwd()


def _beside_scenario(path: Path, info: ValidationInfo) -> Path:
    return folder_of(info) / at_home(path)


def at_home(path: str | Path) -> Path:
    """With `~` as the home folder. `Path.expanduser` would fail on a name such as `~$odds.xlsx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Item = TypeVar("Item")
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(as_list)]
AS_ITS_KIND = PlainSerializer(lambda table: table.model_dump(mode="json", exclude_none=True))
UserPath = Annotated[Path, AfterValidator(_beside_scenario)]
