"""The runs that a restart or a change of algorithm or level has replaced, kept so that it can be undone."""

from typing import NamedTuple

from simulator.session.timeline import Session
from simulator.ui.board.camera import Camera
from simulator.ui.state.document import Document
from simulator.ui.state.pace import Pace

MAX_RUNS = 50
MAX_BYTES = 500_000_000  # but the latest run is always kept


class KeptRun(NamedTuple):
    session: Session
    document: Document
    shown: int
    both: bool
    pace: Pace
    camera: Camera


class Runs:
    def __init__(self) -> None:
        self._earlier: list[KeptRun] = []
        self._later: list[KeptRun] = []

    def keep(self, run: KeptRun) -> None:
        """Keep a replaced run. Runs that could have been redone join the earlier ones, so that none is lost."""
        runs = self._earlier = [*self._earlier, *self._later, run][-MAX_RUNS:]
        self._later = []
        while len(runs) > 1 and sum(each.session.size for each in runs) > MAX_BYTES:
            del runs[0]

    def next(self, back: bool) -> KeptRun | None:
        runs = self._earlier if back else self._later
        return runs[-1] if runs else None

    def swap(self, present: KeptRun, back: bool) -> KeptRun:
        """The next run in one direction. The present one can be had again by going the other way."""
        source, sink = (self._earlier, self._later) if back else (self._later, self._earlier)
        sink.append(present)
        return source.pop()
