"""Gives each run its own streams behind `random` and `np.random`, so that code which uses those repeats and rewinds."""

import dis
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any, cast

import numpy as np

from simulator.own_code.source import Source, codes_in, methods_of

GLOBAL_GENERATORS = tuple(cast(Any, each).__self__ for each in (random.choice, np.random.rand))
_MAKERS = (random.Random, np.random.default_rng, np.random.RandomState, np.random.Generator)


class Streams:
    def __init__(self, seed: int) -> None:
        self._python = random.Random(seed).getstate()
        self._numpy: Any = np.random.RandomState(np.random.PCG64([seed, 1])).get_state(legacy=False)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """NumPy's usual generator has a large state, so it is set aside whole."""
        python, numpy = random.getstate(), np.random.mtrand.get_bit_generator()
        random.setstate(self._python)
        np.random.mtrand.set_bit_generator(_SMALL)
        np.random.set_state(self._numpy)
        try:
            yield
        finally:
            self._python, self._numpy = random.getstate(), np.random.get_state(legacy=False)
            random.setstate(python)
            np.random.mtrand.set_bit_generator(numpy)


_SMALL = np.random.PCG64(0)


def may_draw(value: Any, source: Source, seen: set[int]) -> bool:
    """Whether code that names this value may reach a global generator. Most does not, and is spared the swapping."""
    if id(value) in seen or any(value is each for each in _MAKERS):
        return False
    seen.add(id(value))
    if isinstance(value, list | tuple | dict):
        return any(may_draw(each, source, seen) for each in (value.values() if isinstance(value, dict) else value))
    if isinstance(value, FunctionType) and source.holds(value.__code__.co_filename):
        return any(may_draw(each, source, seen) for each in _named_by(value))
    if isinstance(value, type) and not _is_plain_library(value.__module__):
        return any(may_draw(each, source, seen) for each in methods_of(value))
    if isinstance(value, ModuleType):
        return not _is_plain_library(value.__name__)
    if callable(value):
        owner = getattr(value, "__self__", None)
        return isinstance(owner, random.Random | np.random.RandomState) or not _is_plain_library(
            getattr(value, "__module__", None)
        )
    return not isinstance(value, random.Random | np.random.Generator) and may_draw(type(value), source, seen)


def _is_plain_library(module: str | None) -> bool:
    parts = (module or "builtins").split(".")
    return "random" not in parts and (parts[0] == "numpy" or parts[0] in sys.stdlib_module_names)


def _named_by(function: FunctionType) -> Iterator[Any]:
    """Its defaults, closure and globals. A module's attributes are followed, as in `np.random.rand`."""
    yield function.__defaults__
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    value = None
    for each in (each for code in codes_in(function.__code__) for each in dis.Bytecode(code)):
        if isinstance(value, ModuleType) and each.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            value = getattr(value, each.argval, None)
            continue
        yield value
        value = function.__globals__.get(each.argval) if each.opname == "LOAD_GLOBAL" else None
        if each.opname == "IMPORT_NAME":
            yield random  # what it imports for itself could be anything
