"""The base of every table of settings, and the wording of its errors."""

import inspect
import os
import re
from collections.abc import Callable, Mapping
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)

from overround.errors import InputError, listing, unknown
from overround.plugins.content import content_of
from overround.plugins.faults import is_built_in, plugin_errors
from overround.plugins.held import hold, released, why_lost
from overround.scenario.objects import as_written, given_settings


class Settings(BaseModel):
    """Frozen, validated, and strict about unknown keys."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        allow_inf_nan=False,
        validate_default=True,
        arbitrary_types_allowed=True,
    )

    named_by: ClassVar[str | None] = None  # the key that chooses this class, such as `kind`

    if not TYPE_CHECKING:  # an editor must go on showing the signatures that pydantic gives

        def __init__(self, /, **values):
            try:
                super().__init__(**values)
            except ValidationError as error:
                raise _mistake(error, type(self).__name__) from None

        __init__.__pydantic_base_init__ = True  # or pydantic would call it, and lose the folder

        def model_dump(self, **options):
            """As JSON, an object that a plug-in holds in a setting is its name."""
            if options.get("mode") == "json":
                options.setdefault("fallback", lambda value: str(hold(value)))
            return super().model_dump(**options)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and cls.model_config["extra"] == "forbid":
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            for key in values:
                if key not in keys:
                    raise ValueError(unknown("key", key, keys))
        return values

    @model_validator(mode="before")
    @classmethod
    def _release_objects(cls, values: Any) -> Any:
        """A setting that the user's own class declares gets the object, and not its name."""
        if not isinstance(values, Mapping):
            return values
        for key, value in values.items():
            if lost := why_lost(value):
                raise ValueError(f"{key} = {lost}")
        own = users_fields(cls)
        return {key: released(value) if key in own else value for key, value in values.items()}


def users_fields(table: type) -> set[str]:
    bases = (base for base in table.__mro__ if issubclass(base, Settings) and not is_built_in(base))
    return {name for base in bases for name in inspect.get_annotations(base)}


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


def validate(table: type[Table] | Table, values: Any, where: str, folder: Path) -> Table:
    """Read `values`, which stand at the key `where` of a scenario in `folder`.

    Given an instance, they are changes to it.
    """
    if not isinstance(table, type):
        return _changed(table, values, where, folder)
    try:
        return table.model_validate(values, context=folder)
    except ValidationError as error:
        raise _mistake(error, where) from None
    except (Exception, SystemExit) as error:
        if is_built_in(table) or isinstance(error, InputError):
            raise
        with plugin_errors(where):
            raise


def _changed(instance: Table, changes: Mapping[str, Any], where: str, folder: Path) -> Table:
    if not changes.keys() - {"kind", "source"}:
        return instance.model_copy(update=changes)
    given = given_settings(instance)
    if content_of(validate(type(instance), given, where, folder)) != content_of(instance):
        raise InputError(
            f"{where}: cannot change {listing(changes)}, because this {type(instance).__name__} "
            "holds more than its settings. Declare all that it holds as settings, or make an "
            "instance for each value."
        )
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(given.get(key), dict)
        given[key] = given[key] | value if both else value
    return validate(type(instance), given, where, folder)


def _mistake(error: ValidationError, where: str) -> InputError:
    found = error.errors()
    # A list whose only item is wrong is also reported as empty.
    lists = {problem["loc"][:n] for problem in found for n in range(len(problem["loc"]))}
    found = [p for p in found if p["type"] != "too_short" or p["loc"] not in lists]
    return InputError("\n".join(dict.fromkeys(_explain(problem, where) for problem in found)))


def inner_table(
    find: Callable[[Any, str, Path], type[Table]], key: str, value: Any, info: ValidationInfo
) -> Any:
    """Read a table inside another, whose `key` names its kind. The name alone stands for it."""
    if isinstance(value, Settings):
        return value
    value = as_written(value)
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
        return f"{key}: should be a table, like {{ {_example(key, given)} }}, not {given!r}."
    if key.endswith(".features") and problem["type"] in ("tuple_type", "too_long"):
        return f"{key}: this kind of model takes none."
    fault = problem["msg"].replace("Input should", "should").partition(", unable to parse")[0]
    return f"{key}: {fault}, not {problem['input']!r}."


def _example(key: str, given: object) -> str:
    """The table that was likely meant by a plain value at `key`."""
    if isinstance(given, str):
        if key == "data" and "." in given:
            return f'source = "file", path = "{given}"'
        if key == "data":
            return f'source = "{given}"'
        if re.fullmatch(r"strategies\.[^.]+", key) and re.search(r"[ <=>]", given):
            return f'where = "{given}"'
        if re.search(r"\.stake$|^(models|strategies)\.[^.]+$", key):
            return f'kind = "{given}"'
    if key.endswith(".strategies") and isinstance(given, list) and given:  # a portfolio's
        return ", ".join(f"{name} = 1" for name in given)
    return "amount = 10" if key.endswith(".stake") else "key = value"


def folder_of(info: ValidationInfo) -> Path:
    """The folder of the scenario that is being read."""
    return info.context or Path.cwd()


def _beside_scenario(path: Path, info: ValidationInfo) -> Path:
    return folder_of(info) / at_home(path)


def at_home(path: str | Path) -> Path:
    """With `~` as the home folder. `Path.expanduser` would fail on a name such as `~$odds.xlsx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _name_or_object(value: Any) -> str:
    return value if isinstance(value, str) else hold(value)


Kind = Annotated[str, PlainValidator(_name_or_object), PlainSerializer(str, when_used="json")]
Item = TypeVar("Item")
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(as_list)]
AS_ITS_KIND = PlainSerializer(lambda table: table.model_dump(mode="json", exclude_none=True))
UserPath = Annotated[Path, AfterValidator(_beside_scenario)]
