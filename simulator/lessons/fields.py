"""Takes values out of a TOML table, and refuses those of the wrong kind."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from simulator.errors import InputError
from simulator.settings import LARGEST_REWARD
from simulator.world.world import Cell, World

T = TypeVar("T")

_KINDS = {str: "text in quotes", bool: "true or false", int: "a whole number", list: "a [list]", dict: "a {table}"}


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Say where a mistake lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def one_of(word: object, known: Collection[str], what: str) -> str:
    if isinstance(word, str) and word in known:
        return word
    close = difflib.get_close_matches(str(word)[:40], known, 1)
    mend = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
    raise InputError(f"there is no {what} {str(word)[:40]!r}; {mend}")


def numbers(given: object, what: str) -> tuple[float, ...]:
    row: list[Any] = given if isinstance(given, list) else [given]
    if not row or not all(type(each) in (int, float) and abs(each) <= LARGEST_REWARD for each in row):
        raise InputError(f"{what} must be finite numbers, such as [1, 2.5, 0]")
    return tuple(map(float, row))


def cell_in(world: World, given: list[Any]) -> Cell:
    rows, columns = world.shape
    if [*map(type, given)] != [int, int] or not (0 <= given[0] < rows and 0 <= given[1] < columns):
        raise InputError(f"a cell is a row and a column, from [0, 0] to [{rows - 1}, {columns - 1}]")
    return given[0], given[1]


class Fields:
    def __init__(self, table: object, keys: str) -> None:
        """`keys` names the allowed keys, separated by spaces."""
        if not isinstance(table, dict):
            raise InputError(f"this must be a table, with keys such as {keys.split()[0]}")
        self.table: dict[str, Any] = table
        for key in table:
            one_of(key, keys.split(), "key")

    def __contains__(self, key: str) -> bool:
        return key in self.table

    def get(self, key: str, default: T) -> T:
        """The key's value, which must be of the default's type."""
        value: T = self.table.get(key, default)
        if type(value) is not type(default):
            raise InputError(f"{key} must be {_KINDS[type(default)]}")
        return value

    def text(self, key: str, longest: int, required: bool = False) -> str:
        text = self.get(key, "").strip()
        if required and not text:
            raise InputError(f'it needs {key} = "..."')
        if len(text) > longest:
            raise InputError(f"{key} has {len(text):,} characters, and there is room for {longest}")
        return text

    def word(self, key: str, known: Collection[str], default: str) -> str:
        return one_of(self.table[key], known, key) if key in self else default

    def whole(self, key: str, low: int, high: int) -> int:
        """A whole number within these limits. The default is `low`."""
        if not low <= (number := self.get(key, low)) <= high:
            raise InputError(f"{key} must be from {low} to {high}")
        return number
