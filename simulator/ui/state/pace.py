"""How fast the run goes. Left alone it starts slowly, speeds up, and settles back to a pace that can be watched."""

import math
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass

from algorithms.engine.batch import FOR_EVER
from simulator.background import submit
from simulator.explain.numbers import count
from simulator.judging.finishing import FinishCheck
from simulator.session.runner import Runner

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 200, 1000, 10_000, 100_000, 1_000_000, math.inf)
FASTEST_WATCHABLE = 30
EVENTFUL_STRETCH = 3  # a fall, or the end of an episode, is shown for this many steps' time

TOUR_OPENING, TOUR_CLOSING = 4, 4  # steps a second
TOUR_SLOW_SECONDS, TOUR_DOUBLING_SECONDS, TOUR_LONGEST_SECONDS = 5, 0.8, 60
TOUR_EPISODES = 1000  # at least
TOUR_CHECK_SECONDS = 0.25


def _check_finished(runners: Sequence[Runner]) -> Future[str]:
    """How far the first unfinished runner falls short, or "". A large level is judged in the background."""
    reports = [(r.level, r.settings, r.report(), r.counters.episodes) for r in runners if not r.stopped]
    lines = (FinishCheck(level, used, policy).shortfall([policy], n) for level, used, policy, n in reports)
    check = submit(lambda: next(filter(None, lines), ""))
    wait([check], 0.03)
    return check


@dataclass
class Pace:
    speed: float = TOUR_OPENING
    paused: bool = False
    tour: float | None = 0.0  # seconds into the opening tour; None once it is over
    phase: float = 1.0  # how much of the last step has been shown
    _owed: float = 0.0  # the part of a step left over from earlier frames
    _check: Future[str] | None = None
    _checked_at: float = -math.inf  # seconds into the tour

    @property
    def watchable(self) -> bool:
        return self.paused or self.speed <= FASTEST_WATCHABLE

    @property
    def label(self) -> str:
        speed = float(f"{self.speed:.2g}" if self.speed >= 10 else f"{self.speed:.0f}")
        return "top speed" if self.speed == math.inf else f"{count(speed)} step{'s' * (speed != 1)}/s"

    def shift(self, by: int) -> None:
        self.tour = None
        beyond = [speed for speed in SPEEDS[::by] if (speed > self.speed if by > 0 else speed < self.speed)]
        self.speed = beyond[0] if beyond else self.speed

    def follow_tour(self, seconds: float, runners: Sequence[Runner]) -> str:
        """Speed up until the runners are finished. If time runs out first, returns how far they are from it."""
        if self.tour is None or self.paused:
            return ""
        self.tour += seconds
        rising = min(max(0.0, self.tour - TOUR_SLOW_SECONDS) / TOUR_DOUBLING_SECONDS, 64)
        self.speed = TOUR_OPENING * 2**rising if TOUR_OPENING * 2**rising <= SPEEDS[-2] else math.inf
        long_enough = all(each.stopped or each.counters.episodes >= TOUR_EPISODES for each in runners)
        if self.tour < TOUR_LONGEST_SECONDS and not long_enough:
            return ""
        if self._check is None and self.tour > self._checked_at + TOUR_CHECK_SECONDS:
            self._check, self._checked_at = _check_finished(runners), self.tour
        if self._check is None or not self._check.done():
            return ""
        shortfall, self._check = self._check.result(), None
        if shortfall and self._checked_at < TOUR_LONGEST_SECONDS:
            return ""
        self.tour, self.speed = None, TOUR_CLOSING
        return shortfall

    def due(self, seconds: float, eventful: bool, held: bool = False) -> int:
        """The steps to take now that so much time has passed. If `held`, the last step is only shown to its end."""
        stretch = EVENTFUL_STRETCH if eventful else 1
        if self.paused or held:
            self.phase = min(1.0, self.phase + seconds * 3 / stretch)
            return 0
        if self.watchable:
            self.phase += seconds * self.speed / stretch
            steps, self.phase = min(int(self.phase), 4), self.phase % 1
            return steps
        self.phase = 1.0
        if self.speed == math.inf:
            return FOR_EVER // 2
        steps_due, self._owed = divmod(self._owed + seconds * self.speed, 1)
        return int(steps_due)
