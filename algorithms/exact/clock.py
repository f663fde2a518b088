"""A clock that stands still while code is being imported or compiled."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from algorithms.jit.compiler import available, compiled, prepare
from algorithms.jit.kernel import F


class _Stopped(threading.local):
    seconds = 0.0


_stopped = _Stopped()


def now() -> float:
    return time.perf_counter() - _stopped.seconds


@contextmanager
def stopped() -> Iterator[None]:
    began = time.perf_counter()
    try:
        yield
    finally:
        _stopped.seconds += time.perf_counter() - began


def run(function: F, large: bool, *arguments: Any, variant: str = "") -> Any:
    """Call a kernel, which for large work is first compiled off the clock, once for each `variant`."""
    if not (large and available()):
        return function(*arguments)
    with stopped():
        twin: Any = compiled(function, variant)
        if not twin.signatures:
            prepare(twin, arguments)
    return twin(*arguments)
