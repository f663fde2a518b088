"""Stops plain Python that would never return, at no cost to code that does."""

import ctypes
import threading
import time
from functools import cache

from simulator.background import submit

MAX_SECONDS = 2.0  # of computing in one call of the user's code; waiting at a breakpoint does not count
TICK = 0.1


class EndlessLoopError(BaseException):
    """Not an Exception, so that the user's own `except Exception` lets it through."""

    def __str__(self) -> str:
        return "this takes far too long; look for a loop that never ends"


class Watchdog:
    """Watches the one thread that is running a user's code. That thread sets `seconds` to 0 whenever a call returns."""

    def __init__(self) -> None:
        self.seconds, self.patience = 0.0, 1.0
        self.thread: int | None = None

    def watch(self, patience: float) -> None:
        _start()
        self.seconds, self.patience, self.thread = 0.0, patience, threading.get_ident()

    def patrol(self) -> None:
        while True:
            before = time.process_time()
            time.sleep(TICK)
            self.seconds += min(time.process_time() - before, TICK)
            if (thread := self.thread) and self.seconds > self.patience * MAX_SECONDS:
                self.seconds = 0.0
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(EndlessLoopError))


WATCHDOG = Watchdog()


@cache
def _start() -> None:
    submit(WATCHDOG.patrol)
