"""Markers for code that runs both as plain Python and compiled. They change nothing about it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, TypeVar

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

KERNELS: list[Callable[..., Any]] = []

# Users' functions that compiled code may call, each with a way to make its compiled form from a jit decorator.
FOREIGN: list[tuple[Callable[..., Any], Callable[[Any], Callable[..., Any]]]] = []


def kernel(function: F) -> F:
    """List a function that compiled code may call. It may use arrays, but not create them."""
    KERNELS.append(function)
    return function


@dataclass
class Record:
    """A few ints and floats that kernels change in place. Compiled code sees them as a NumPy record."""

    def pack(self) -> Any:
        kind: type = type(self)
        return np.array([tuple(vars(self).values())], _dtype(kind))[0]

    def unpack(self, packed: Any) -> None:
        vars(self).update(zip(packed.dtype.names, packed.item(), strict=True))


@cache
def _dtype(kind: type) -> np.dtype[np.void]:
    return np.dtype([(field.name, np.float64 if field.type is float else np.int64) for field in fields(kind)])
