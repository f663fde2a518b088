"""Long work at a terminal: its progress bar, and the signals that stop it."""

import importlib.util
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

from simulator.experiments.training import OnProgress, silent

# Ctrl+C, kill, a closed terminal, and on Windows Ctrl+Break.
STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def progress_bar(unit: str = "episodes") -> Iterator[OnProgress]:
    """Meanwhile, what a user's rule prints is kept out of the results."""
    with redirect_stdout(sys.stderr):
        if not (sys.stderr.isatty() and importlib.util.find_spec("tqdm")):
            yield silent
            return
        from tqdm import tqdm

        with tqdm(unit=f" {unit}", unit_scale=True, delay=0.5, leave=False, miniters=0) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total or None
                bar.update(done - bar.n)

            yield show


class CleanInterrupt(KeyboardInterrupt):
    """Raised between two steps, so that the run is whole. Its argument is the signal."""


@contextmanager
def holding_signals() -> Iterator[Callable[[OnProgress], OnProgress]]:
    """Hold back the signals that would end the program. Only a second Ctrl+C acts at once.

    Yields a wrapper for a progress report, which makes it raise CleanInterrupt once such a signal has come.
    """
    received: list[int] = []

    def hold(number: int, _: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    def interruptible(progress: OnProgress) -> OnProgress:
        def report(done: int, total: int) -> None:
            progress(done, total)
            if received:
                raise CleanInterrupt(received[0])

        return report

    heeded = [each for each in STOP_SIGNALS if signal.getsignal(each) != signal.SIG_IGN]  # as nohup asks
    usual = {each: signal.signal(each, hold) for each in heeded}
    try:
        yield interruptible
    finally:
        for each, handler in usual.items():
            signal.signal(each, handler)
