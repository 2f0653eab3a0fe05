"""The error that carries a message for the user."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Something the user gave can't be used. The message names the cause and is fit to show."""


def look_up(table: Mapping[str, T], name: str, what: str) -> T:
    """Return `table[name]`, or say which names there are."""
    if not isinstance(name, str) or name not in table:
        raise InputError(f"Unknown {what} {name!r}. Choose one of: {', '.join(table)}.")
    return table[name]
