"""Other processes, in which plain Python can use all the cores.

loky starts fresh interpreters on every system. They never import the main script, so that needs no guard.
"""

import importlib.util
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any

from simulator.background import waiting
from simulator.session.stride import Stride

WORTH_SECONDS = 0.7  # work this short is over before they would have started
PART_SECONDS = 0.5
IDLE_SECONDS = 60  # after which they end

Work = Callable[[range, int], Any]  # of some seeds, for so many episodes

_executors: dict[int, Any] = {}
_lock = threading.Lock()


def packed(work: Work) -> bytes | None:
    """None if it has to stay in this process, as a class that uses an open file does."""
    if not importlib.util.find_spec("loky"):
        return None
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(work))
    except Exception:
        return None


def in_parts(work: bytes, seeds: range, episodes: int, jobs: int, stop: threading.Event) -> Iterator[Any]:
    """Keep one of `jobs` processes busy with these seeds, and yield the result of each part. `stop` ends them."""
    stride = Stride(PART_SECONDS)
    stride.steps = 1
    while seeds and not stop.is_set():
        part, seeds, began = seeds[: stride.steps], seeds[stride.steps :], time.perf_counter()
        with _lock:
            if stop.is_set():
                return
            future = _executor(jobs).submit(_do, work, part, episodes)
        for _ in waiting([future]):
            if stop.is_set():
                end_all()
                return
        stride.took(len(part), time.perf_counter() - began)
        yield future.result()


def end_all() -> None:
    with _lock:
        while _executors:
            _executors.popitem()[1].shutdown(kill_workers=True)


def _executor(jobs: int) -> Any:
    """Kept for the next piece of work."""
    from loky import ProcessPoolExecutor

    if jobs not in _executors:
        _executors[jobs] = ProcessPoolExecutor(jobs, timeout=IDLE_SECONDS, initializer=_ignore_interrupts)
    return _executors[jobs]


def _ignore_interrupts() -> None:
    """The main process decides what Ctrl+C does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _do(work: bytes, seeds: range, episodes: int) -> Any:
    with redirect_stdout(sys.stderr):
        return _unpacked(work)(seeds, episodes)


@lru_cache(maxsize=1)
def _unpacked(work: bytes) -> Any:
    import cloudpickle

    return cloudpickle.loads(work)
