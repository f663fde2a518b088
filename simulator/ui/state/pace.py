"""How fast the run goes. Left alone it follows the story: slow steps, a pause on an event, a sprint, and slow again."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import NamedTuple

from algorithms.engine.batch import FOR_EVER
from simulator.background import submit
from simulator.explain.numbers import count
from simulator.explain.story import Beat, is_event
from simulator.judging.finishing import FinishCheck
from simulator.session.runner import Runner
from simulator.session.timeline import Goal, Session
from simulator.world.world import Stage

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 200, 1000, 10_000, 100_000, 1_000_000, math.inf)
FASTEST_WATCHABLE = 30
EVENTFUL_STRETCH = 3  # a fall, or the end of an episode, is shown for this many steps' time
EVENT_SECONDS = 2  # or for this long while the run stands still; any other step then takes 1

TOUR_OPENING, TOUR_CLOSING = 2, 4  # steps a second
TOUR_LONGEST_SECONDS = 60
TOUR_EPISODES = 1000  # at least
# A world that changes is about what happens next, which a long run would squeeze into a corner of the chart.
TOUR_STAGE_FACTOR, TOUR_STAGE_EPISODES = 3, 100  # so many times as long as the change takes to come, and at least
TOUR_CHECK_SECONDS = 0.25


class Timing(NamedTuple):
    seconds: float
    then: Beat | None  # None goes back to the beat that this one interrupted
    doubling: float = math.inf  # the seconds in which the speed doubles
    fastest: float = math.inf
    still: bool = False  # whether it dwells on the last step


BEATS: dict[Beat, Timing] = {
    "cast": Timing(4, "guess"),
    "guess": Timing(4.5, "search"),
    "search": Timing(6, "numbers", doubling=0.35, fastest=2000),  # an event ends it sooner
    "event": Timing(4, "numbers", still=True),
    "numbers": Timing(4, "faster"),
    "faster": Timing(math.inf, "result", doubling=0.45),
    "change": Timing(4, None, still=True),
}


def _stages(runner: Runner) -> tuple[Stage, ...]:
    return () if runner.method.plans else runner.full_world.stages


def _has_had_enough(runner: Runner) -> bool:
    counts = [(each.unit, TOUR_STAGE_FACTOR * each.count) for each in _stages(runner)]
    counts.append(("episodes", TOUR_STAGE_EPISODES if counts else TOUR_EPISODES))
    return runner.stopped or all(getattr(runner.counters, unit) >= least for unit, least in counts)


def _check_finished(runners: Sequence[Runner]) -> Future[str]:
    """How far the first unfinished runner falls short, or "". A large level is judged in the background."""
    judged = [each for each in runners if not (each.stopped or _stages(each))]
    reports = [(each.level, each.settings, each.report(), each.counters.episodes) for each in judged]
    lines = (FinishCheck(level, used, policy).shortfall([policy], n) for level, used, policy, n in reports)
    check = submit(lambda: next(filter(None, lines), ""))
    wait([check], 0.03)
    return check


@dataclass
class Pace:
    speed: float = TOUR_OPENING
    paused: bool = False
    tour: float | None = 0.0  # seconds into the opening tour; None once it is over
    beat: Beat = "cast"  # the part of the story that the tour has come to
    summing_up: bool = False  # whether the standings stay up at a speed that could be watched
    phase: float = 1.0  # how much of the last step has been shown
    _owed: float = 0.0  # the part of a step left over from earlier frames
    _beat_began: float = 0.0  # seconds into the tour
    _interrupted: Beat = "faster"
    _stage: int = 0  # the latest that it has stopped for
    _check: Future[str] | None = None
    _checked_at: float = -math.inf  # seconds into the tour

    @property
    def watchable(self) -> bool:
        return self.paused or self.speed <= FASTEST_WATCHABLE

    @property
    def telling(self) -> Beat | None:
        """The part of the story that is on show."""
        return self.beat if self.tour is not None or (self.beat == "result" and self.summing_up) else None

    @property
    def shows_standings(self) -> bool:
        return self.summing_up or not self.watchable

    @property
    def shows_steps(self) -> bool:
        """Whether the map marks each step's update. The story first introduces the learners, and last sums up."""
        return not self.shows_standings and (self.paused or self.telling != "cast")

    @property
    def label(self) -> str:
        speed = float(f"{self.speed:.2g}" if self.speed >= 10 else f"{self.speed:.0f}")
        return "top speed" if self.speed == math.inf else f"{count(speed)} step{'s' * (speed != 1)}/s"

    def shift(self, by: int) -> None:
        self.tour = None
        beyond = [speed for speed in SPEEDS[::by] if (speed > self.speed if by > 0 else speed < self.speed)]
        self.speed, self.summing_up = beyond[0] if beyond else self.speed, False

    def follow_tour(self, seconds: float, runners: Sequence[Runner]) -> str:
        """Speed up until the runners are finished. If time runs out first, returns how far they are from it."""
        if self.tour is None or self.paused:
            return ""
        self.tour += seconds
        self._follow_beats(self.tour, max(each.stage for each in runners))
        long_enough = self.beat == "faster" and all(map(_has_had_enough, runners))
        if self.tour < TOUR_LONGEST_SECONDS and not long_enough:
            return ""
        if self._check is None and self.tour > self._checked_at + TOUR_CHECK_SECONDS:
            self._check, self._checked_at = _check_finished(runners), self.tour
        if self._check is None or not self._check.done():
            return ""
        shortfall, self._check = self._check.result(), None
        if shortfall and self._checked_at < TOUR_LONGEST_SECONDS:
            return ""
        self.tour, self.speed, self.beat, self.summing_up = None, TOUR_CLOSING, "result", True
        return shortfall

    def _follow_beats(self, now: float, stage: int) -> None:
        if stage > self._stage and not BEATS[self.beat].still:
            self._interrupted, self.beat, self._beat_began, self._stage = self.beat, "change", now, stage
        while now >= (end := self._beat_began + BEATS[self.beat].seconds):
            self.beat, self._beat_began = BEATS[self.beat].then or self._interrupted, end
        timing = BEATS[self.beat]
        speed = min(TOUR_OPENING * 2 ** min((now - self._beat_began) / timing.doubling, 64), timing.fastest)
        self.speed = speed if speed <= SPEEDS[-2] else math.inf
        self.summing_up = self.beat == "faster" or (self.beat == "change" and self.summing_up)

    def take(self, steps: int, session: Session, shown: int, budget: float) -> None:
        """Take the steps that are due. While the tour searches for an event, it stops on the first."""
        if self.tour is None or self.beat != "search":
            session.pursue(Goal(session.tick + steps), budget)
            return
        deadline = time.perf_counter() + budget
        for _ in range(steps):
            session.pursue(Goal(session.tick + 1))
            if is_event(session.runners[shown]):
                self.beat, self._beat_began, self.speed, self.phase = "event", self.tour, TOUR_OPENING, 0.0
            if self.beat == "event" or time.perf_counter() > deadline:
                return

    def due(self, seconds: float, eventful: bool, held: bool = False) -> int:
        """The steps to take now that so much time has passed. If `held`, the last step is only shown to its end."""
        if self.paused or held or (self.tour is not None and BEATS[self.beat].still):
            self.phase = min(1.0, self.phase + seconds / (EVENT_SECONDS if eventful else 1))
            return 0
        if self.watchable:
            self.phase += seconds * self.speed / (EVENTFUL_STRETCH if eventful else 1)
            steps, self.phase = min(int(self.phase), 4), self.phase % 1
            return steps
        self.phase = 1.0
        if self.speed == math.inf:
            return FOR_EVER // 2
        steps_due, self._owed = divmod(self._owed + seconds * self.speed, 1)
        return int(steps_due)
