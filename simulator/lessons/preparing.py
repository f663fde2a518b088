"""Runs the scenes near the present one in the background, so that turning a page does not wait."""

from collections.abc import Sequence
from concurrent.futures import Future, wait

from simulator.background import submit
from simulator.lessons.lesson import Scene
from simulator.lessons.moments import play
from simulator.session.timeline import Session

PATIENCE = 0.3  # seconds
MAX_BYTES = 200_000_000  # past this, the furthest runs are dropped and no more are prepared


class Preparer:
    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._scenes = scenes
        self._runs: dict[int, Future[Session]] = {}

    def ready(self, index: int, patience: float | None = PATIENCE) -> Session | None:
        """A scene's run, which the caller must copy, or None if it is not ready in time. Raises the scene's error."""
        run = self._begin(index)
        return run.result() if wait([run], patience).done else None

    def work_around(self, index: int) -> None:
        """Begin on the nearest scene that is not prepared, unless one is under way."""
        nearest = sorted(range(len(self._scenes)), key=lambda each: abs(each - index - 0.25))  # later ones win ties
        missing = [each for each in nearest if each not in self._runs]
        if not missing or not all(run.done() for run in self._runs.values()):
            return
        if sum(run.result().size for run in self._runs.values() if not run.exception()) < MAX_BYTES:
            self._begin(missing[0])
        else:
            self._runs = {each: self._runs[each] for each in nearest[: nearest.index(missing[0])]}

    def _begin(self, index: int) -> Future[Session]:
        if index not in self._runs:
            self._runs[index] = submit(play, self._scenes[index])
        return self._runs[index]
