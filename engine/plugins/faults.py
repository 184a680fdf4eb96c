"""Says whose fault a failure is.

Only what is raised inside `plugin_errors` is the user's, so put that right around a call to their
code. Any other exception is a fault in Overround, and is left as it is.
"""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from overround.errors import InputError
from overround.plugins.modules import is_users_file


class _Unnamed(InputError):
    """A plug-in's failure. The nearest `errors_at` gives its message a subject."""


@contextmanager
def errors_at(place: str | Callable[[], str]) -> Iterator[None]:
    """Say where a mistake in the input lies."""
    try:
        yield
    except (InputError, SystemExit) as error:  # the engine itself never exits
        told = _failure(error) if isinstance(error, SystemExit) else error
        where = place() if callable(place) else place
        joint = " " if isinstance(told, _Unnamed) else ": "
        raise InputError(f"{where}{joint}{told}") from error


@contextmanager
def plugin_errors(culprit: str | Callable[[], str]) -> Iterator[None]:
    """Report a plug-in's failure as a mistake in the input, at its own line of code."""
    with errors_at(culprit), users_fault():
        yield


@contextmanager
def users_fault(applies: bool = True) -> Iterator[None]:
    """As `plugin_errors`, where an `errors_at` further out names the culprit."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) or not applies:
            raise
        raise _failure(error) from error


def is_built_in(code: object) -> bool:
    """Whether a function, a class or an instance's class is Overround's own."""
    return str(getattr(code, "__module__", "")).startswith("overround.")


def _failure(error: BaseException) -> _Unnamed:
    frames = (step for step in traceback.walk_tb(error.__traceback__) if _is_in_plugin(step[0]))
    own = traceback.StackSummary.extract(frames)
    place = f"\n  {own[-1].filename}, line {own[-1].lineno}: {own[-1].line}" if own else ""
    if isinstance(error, SystemExit):
        return _Unnamed(f"failed: it called exit({error.code!r}), but must return.{place}")
    return _Unnamed(f"failed: {type(error).__name__}: {error}{place}")


def _is_in_plugin(frame: FrameType) -> bool:
    file = Path(frame.f_code.co_filename)
    in_engine = frame.f_globals.get("__name__", "").startswith("overround.")
    return is_users_file(file) and not in_engine and not file.name.startswith("<")
