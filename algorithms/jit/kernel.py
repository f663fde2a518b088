"""Marks the code that runs both as plain Python and compiled. The mark changes nothing about it."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

KERNELS: list[Callable[..., Any]] = []
# Users' functions that compiled code may call, each with a way to make its compiled form from a jit decorator.
FOREIGN: list[tuple[Callable[..., Any], Callable[[Any], Callable[..., Any]]]] = []


def kernel(function: F) -> F:
    """List a function that compiled code may call. It may use arrays, but not create them."""
    KERNELS.append(function)
    return function
