"""A progress bar, for a person at a terminal."""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from simulator.training.train import Progress, silent


@contextmanager
def progress_bar(unit: str = "episodes") -> Iterator[Progress]:
    if not (sys.stderr.isatty() and importlib.util.find_spec("tqdm")):
        yield silent
        return
    from tqdm import tqdm

    with tqdm(unit=f" {unit}", unit_scale=True, delay=0.5, leave=False, miniters=0) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total or None
            bar.update(done - bar.n)

        yield show
