"""A user's code at work in one run, with all the variables that it keeps."""

import copy
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from simulator.errors import InputError
from simulator.own_code.generators import GLOBAL_GENERATORS, Streams, may_draw
from simulator.own_code.source import Loaded, Source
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
        self.slips = random.Random(f"slips {seed}")  # for an Agent's world: plain Python draws quickest from this
        self._streams: Streams | None = Streams(seed)
        with self.running():
            self._loaded = source.load()
        self._variables = _copied(self._variables, {})
        self._put_in_place()
        self.entry = self._loaded.entry
        if not may_draw(self.entry, source, set()):
            self._streams = None

    def copy(self) -> "Program":
        twin, memo = copy.copy(self), dict[int, Any]()
        twin.slips, twin._streams = copy.copy(self.slips), copy.copy(self._streams)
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
        with _TURN, self._streams.in_place() if self._streams else nullcontext():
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

    def _put_in_place(self) -> None:
        *homes, cells = self._variables
        for home, variables in zip(self._loaded.homes, homes, strict=True):
            home.clear()
            home.update(variables)
        for i, value in cells.items():
            self._loaded.cells[i].cell_contents = value


def _copied(namespaces: list[dict[Any, Any]], memo: dict[int, Any]) -> list[dict[Any, Any]]:
    """What cannot be copied, such as a module or an open file, is shared."""
    copies = [*map(dict, namespaces)]
    memo |= {id(each): each for each in GLOBAL_GENERATORS}  # a function imported from one is a method of it
    for names in copies:
        for name in names.keys() - {"__builtins__"}:
            with suppress(Exception):
                names[name] = copy.deepcopy(names[name], memo)
    return copies
