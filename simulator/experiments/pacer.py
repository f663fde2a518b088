"""Long work in short strides, between which it can be reported on or stopped."""

import time
from collections.abc import Callable, Iterator

from algorithms.engine.batch import FOR_EVER, Batch
from simulator.background import submit, waiting
from simulator.session.runner import Runner
from simulator.session.stride import Stride

PLAIN_SECONDS = 0.3  # work this short is over before Numba would have loaded


class Pacer:
    def __init__(self, plain_seconds: float = PLAIN_SECONDS) -> None:
        self._stride, self._began, self._plain_seconds = Stride(0.05), time.perf_counter(), plain_seconds

    @property
    def seconds(self) -> float:
        """Since the work began."""
        return time.perf_counter() - self._began

    def strides(self, batch: Batch, advance: Callable[[int], int]) -> Iterator[None]:
        """Yield after each `advance(steps)`, until it takes fewer. The batch is compiled once the work proves long."""
        taken = allowed = 0
        while taken >= allowed:
            if not (batch.code.fast or batch.code.failure) and self.seconds >= self._plain_seconds:
                yield from waiting([submit(batch.compile)])
            began, allowed = time.perf_counter(), self._stride.steps
            taken = advance(allowed)
            self._stride.took(taken, time.perf_counter() - began)
            yield

    def advance(self, runner: Runner, episode: int, step: int = FOR_EVER) -> Iterator[None]:
        """The strides that bring a runner to a count of episodes or of steps."""
        return self.strides(runner.batch, lambda most: runner.advance(min(most, step - runner.counters.steps), episode))
