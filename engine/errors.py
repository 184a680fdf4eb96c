"""The one error that users see, and the wording of its hints."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A mistake in a scenario, a file or a plug-in. The message says what would work.

    Examples
    --------
    >>> import overround
    >>> try:
    ...     overround.Betting(bankroll=-1)
    ... except overround.InputError as error:
    ...     print(error)
    Betting.bankroll: should be greater than 0, not -1.
    """


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """Name a wrong choice, the nearest right one, and the rest."""
    names = sorted(choices)
    hint = f" Did you mean {likely!r}?" if (likely := nearest(name, names)) else ""
    options = f"Choose from: {listing(dict.fromkeys(names), 40)}." if names else "There are none."
    return f"unknown {what} {name!r}.{hint} {options}"


def require_known(what: str, names: Iterable[str], choices: Collection[str]) -> None:
    for name in names:
        if name not in choices:
            raise InputError(unknown(what, name, choices))


def nearest(name: object, choices: Iterable[str]) -> str | None:
    by_folded = {choice.casefold(): choice for choice in sorted(choices)}
    found = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    return by_folded[found[0]] if found else None


def listing(items: Iterable[object], most: int = 5) -> str:
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
