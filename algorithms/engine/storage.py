"""Allocates declared memory for some runs side by side: every array has a first axis of runs."""

import ctypes
from collections.abc import Mapping
from dataclasses import astuple, fields
from functools import cache
from typing import Any, cast, get_type_hints

import numpy as np
from numpy.typing import NDArray

from algorithms.memory import Array, Declaration, Ints, PairList

Arrays = dict[str, NDArray[Any]]
Sizes = Mapping[str | int, int]  # the length of each Axis

_TYPES = {"value": np.float64, "any": np.float64, "chance": np.float64, "count": np.int64, "flag": np.bool_}


class Storage:
    def __init__(self, declared: Mapping[str, Declaration], sizes: Sizes, runs: int, first_guess: float) -> None:
        self.declared, self.sizes, self.first_guess = declared, sizes, first_guess
        self.stacks: dict[str, Any] = {name: self._allocate(each, runs) for name, each in declared.items()}
        # The same bytes for plain Python, in which NumPy's records are slow.
        self.plain_stacks = {
            name: [*(_structure(cast(Any, each)) * runs).from_buffer(self.stacks[name])]
            if isinstance(each, type)
            else self.stacks[name]
            for name, each in declared.items()
        }

    def arrays(self, run: int) -> Arrays:
        """Views of what a run's future depends on. A record is an array of one, and a list's are `name.column`."""
        found: Arrays = {}
        for name, each in self.declared.items():
            stack = self.stacks[name]
            if isinstance(each, PairList):
                live = max(int(stack.size[run, 0]), 0)
                found |= {f"{name}.{column}": getattr(stack, column)[run, :live] for column in stack._fields[1:]}
            elif isinstance(each, type):
                found[name] = stack[run : run + 1]
            elif each.saved:
                found[name] = stack[run]
        return found

    def load(self, run: int, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Put back some or all of what `arrays` gave."""
        for name, each in self.declared.items():
            if isinstance(each, PairList) and f"{name}.s" in arrays:
                self.stacks[name].size[run] = len(arrays[f"{name}.s"])
        for name, array in self.arrays(run).items():
            if name in arrays:
                array[...] = arrays[name]

    def _allocate(self, declared: Declaration, runs: int) -> Any:
        if isinstance(declared, PairList):
            capacity = self.sizes.get(declared.capacity, declared.capacity)
            _, *kinds = get_type_hints(declared.columns).values()
            columns = (np.zeros((runs, int(capacity)), np.int64 if kind == Ints else np.float64) for kind in kinds)
            return declared.columns(np.zeros((runs, 1), np.int64), *columns)
        if isinstance(declared, Array):
            shape = [int(self.sizes.get(axis, axis)) for axis in declared.shape]
            array: NDArray[Any] = np.zeros((runs, *shape), _TYPES.get(declared.holds, np.int32))
            named: dict[object, float] = {"first guess": self.first_guess, "uniform": 1 / self.sizes["actions"]}
            if first := named.get(declared.first, declared.first):  # untouched zeros take no memory
                array[...] = first
            return array
        record: Any = declared
        return np.array([astuple(record())], _dtype(record)).repeat(runs)


@cache
def _structure(record: Any) -> Any:
    kinds = [
        (each.name, ctypes.c_double if isinstance(each.default, float) else ctypes.c_int64) for each in fields(record)
    ]
    return type(record.__name__, (ctypes.Structure,), {"_fields_": kinds})


@cache
def _dtype(record: Any) -> np.dtype[np.void]:
    return np.dtype([(name, np.dtype(kind)) for name, kind in _structure(record)._fields_])
