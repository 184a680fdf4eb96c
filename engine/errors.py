"""The one error that users see, and the wording of its hints."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A mistake in a scenario, a file or a plug-in. The message says what would work."""


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """Name a wrong choice, the nearest right one, and the rest."""
    by_folded = {choice.casefold(): choice for choice in sorted(choices)}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    options = f"Choose from: {listing(by_folded.values(), 40)}." if by_folded else "There are none."
    return f"unknown {what} {name!r}.{hint} {options}"


def listing(items: Iterable[object], most: int = 5) -> str:
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
