"""A user's code at work in one run, with all the variables that it keeps."""

import copy
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from simulator.errors import InputError
from simulator.own_code.source import Loaded, Source, codes_in, methods_of
from simulator.own_code.watchdog import WATCHDOG, EndlessLoopError

FAILURES = (Exception, SystemExit, EndlessLoopError)
_TURN = threading.RLock()  # programs share the global generators, so they take turns


class Program:
    """A copy shares the functions and classes. So the variables are put into their globals only while it runs."""

    def __init__(self, source: Source, seed: int) -> None:
        self.source, self.size = source, 0  # the bytes of a copy, roughly
        self.instance: Any = None  # of an Agent class
        self.writes: tuple[Any, ...] | None = None  # of its last step, if the run is watched
        self._loaded, self._variables = Loaded(None, [], []), list[dict[Any, Any]]([{}])
        self._generators: tuple[Any, Any] | None = (
            random.Random(seed).getstate(),
            np.random.RandomState(seed).get_state(),
        )
        with self.running():
            self._loaded = source.load()
        self._variables = _copied(self._variables, {})
        self._put_in_place()
        self.entry = self._loaded.entry
        if not _may_draw(self._loaded):  # swapping the generators takes as long as some ten steps
            self._generators = None

    def copy(self) -> "Program":
        twin, memo = copy.copy(self), dict[int, Any]()
        if self.instance is not None:
            twin.instance = memo[id(self.instance)] = copy.copy(self.instance)
            if hasattr(self.instance, "__dict__"):
                vars(twin.instance).update(*_copied([vars(self.instance)], memo))
            else:
                twin.instance = copy.deepcopy(self.instance)
        twin._variables = _copied(self._variables, memo)
        twin.size = sum(map(sys.getsizeof, memo.values()))
        return twin

    @contextmanager
    def running(self, patience: float = 1.0) -> Iterator[None]:
        """Errors become an InputError with the user's line. `random` and `np.random` draw from this run's streams."""
        with _TURN:
            outer = self._generators and _swap_generators(self._generators)
            self._put_in_place()
            try:
                try:
                    WATCHDOG.watch(patience)
                    yield
                finally:
                    WATCHDOG.thread = None
            except InputError:
                raise
            except FAILURES as error:
                raise InputError("\n".join([self.source.blame(error), *getattr(error, "__notes__", ())])) from None
            finally:
                cells = {i: cell.cell_contents for i, cell in enumerate(self._loaded.cells)}
                self._variables = [*map(dict, self._loaded.homes), cells]
                self._generators = outer and _swap_generators(outer)

    def _put_in_place(self) -> None:
        *homes, cells = self._variables
        for home, variables in zip(self._loaded.homes, homes, strict=True):
            home.clear()
            home.update(variables)
        for i, value in cells.items():
            self._loaded.cells[i].cell_contents = value


def _swap_generators(states: tuple[Any, Any]) -> tuple[Any, Any]:
    before = random.getstate(), np.random.get_state()
    random.setstate(states[0])
    np.random.set_state(states[1])
    return before


def _may_draw(loaded: Loaded) -> bool:
    """Whether the code can reach a global generator, as `random`, `np.random` or a function imported from them."""
    values = [loaded.entry, *(value for home in loaded.homes for value in home.values())]
    functions = [each for value in values for each in (methods_of(value) if isinstance(value, type) else [value])]
    if not loaded.homes and isinstance(loaded.entry, type):  # the globals of a given class are not looked through
        return True
    codes = [code for each in functions if hasattr(each, "__code__") for code in codes_in(each.__code__)]
    owners = [getattr(value, "__self__", value) for value in values]
    return any("random" in code.co_names for code in codes) or any(
        each is random or each is np.random or isinstance(each, random.Random | np.random.RandomState)
        for each in owners
    )


def _copied(namespaces: list[dict[Any, Any]], memo: dict[int, Any]) -> list[dict[Any, Any]]:
    """What cannot be copied, such as a module or an open file, is shared."""
    copies = [*map(dict, namespaces)]
    for names in copies:
        for name in names.keys() - {"__builtins__"}:
            with suppress(Exception):
                names[name] = copy.deepcopy(names[name], memo)
    return copies
