"""Long work at a terminal: its progress bar, and Ctrl+C."""

import importlib.util
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from simulator.training.train import Progress, silent


@contextmanager
def progress_bar(unit: str = "episodes") -> Iterator[Progress]:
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
    """Raised between two steps, so that the run is whole."""


@contextmanager
def interrupting_cleanly(progress: Progress) -> Iterator[Progress]:
    """Hold Ctrl+C back until the next report of progress. A second one acts at once."""

    def report(done: int, total: int) -> None:
        progress(done, total)
        if signal.getsignal(signal.SIGINT) is not hold:
            raise CleanInterrupt

    def hold(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, hold)
    try:
        yield report
    finally:
        signal.signal(signal.SIGINT, usual)
