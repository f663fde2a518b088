"""How fast the run goes. Left alone it starts slowly, speeds up, and settles back to a pace that can be watched."""

import math
from dataclasses import dataclass

from simulator.training.runner import FOR_EVER
from simulator.ui.drawing.numbers import count

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 200, 1000, 10_000, 100_000, 1_000_000, math.inf)
FASTEST_WATCHABLE = 30
EVENTFUL_STRETCH = 3  # a fall, or the end of an episode, is shown for this many steps' time

TOUR_OPENING, TOUR_CLOSING = 4, 4  # steps a second
TOUR_SLOW_SECONDS, TOUR_DOUBLING_SECONDS, TOUR_LONGEST_SECONDS = 5, 0.8, 25
TOUR_EPISODES = 1000


@dataclass
class Pace:
    speed: float = TOUR_OPENING
    paused: bool = False
    tour: float | None = 0.0  # seconds into the opening tour; None once it is over
    phase: float = 1.0  # how much of the last step has been shown
    _owed: float = 0.0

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

    def follow_tour(self, seconds: float, learned_enough: bool) -> None:
        if self.tour is None or self.paused:
            return
        self.tour += seconds
        self.speed = TOUR_OPENING * 2 ** (max(0.0, self.tour - TOUR_SLOW_SECONDS) / TOUR_DOUBLING_SECONDS)
        if self.tour >= TOUR_LONGEST_SECONDS or learned_enough:
            self.tour, self.speed = None, TOUR_CLOSING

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
