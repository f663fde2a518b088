"""How good a policy is, and what to draw of it."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from algorithms.exact.outcome import Outcome, Policy, outcome
from algorithms.exact.solve import BEYOND_EXACT
from algorithms.mdp import Floats
from simulator.session.create_runner import optimum
from simulator.session.paths import Stream, is_typical, stream_of
from simulator.session.runner import Runner
from simulator.world.level import Level

MAX_STATES_AT_ONCE = 300  # a larger level is judged in the background
MAX_STATES_LIVE = 40_000  # a larger one would slow the window even from there
REST = 20  # while the run is fast, wait so many times as long as the last verdict took


class Verdict(NamedTuple):
    outcome: Outcome
    best_value: float  # of the optimal policy, from the start
    stream: Stream | None  # to draw in place of a greedy path that is not typical


def best_value_of(level: Level, gamma: float) -> float:
    """The exact value of the start under an optimal policy; NaN where the level is beyond exact answers."""
    try:
        return start_value(level, optimum(level, gamma, 0.0).v)
    except BEYOND_EXACT:
        return math.nan


def start_value(level: Level, v: Floats) -> float:
    values: list[float] = v[level.mdp.starts].tolist()
    return sum(values) / len(values)


def verdict_on(runner: Runner) -> Verdict | None:
    """None where the level is beyond exact answers."""
    return _work_for(runner, runner.report().actions)()


def _work_for(runner: Runner, policy: Policy) -> Callable[[], Verdict | None]:
    """The slow part of a verdict, which no longer needs the runner."""
    level, mdp, gamma, path = runner.level, runner.mdp, runner.settings.gamma, runner.greedy_path()
    is_greedy = runner.method.target != "policy"

    def work() -> Verdict | None:
        try:
            found, best_value = outcome(mdp, gamma, policy), best_value_of(level, gamma)
            stream = stream_of(mdp, policy) if is_greedy and not is_typical(level, path, found) else None
        except BEYOND_EXACT:
            return None
        return Verdict(found, best_value, stream)

    return work


class Judge:
    """Keeps up with one runner's policy, without slowing the window.

    `wake` is called when work in the background is done. Without it, all work is done at once.
    """

    def __init__(self, wake: Callable[[], None] | None) -> None:
        self._wake = wake
        self._found: tuple[Hashable, Verdict | None] = (None, None)
        self._policy: Policy = np.zeros(0)
        self._moment: Hashable = None
        self._busy, self._due = False, -math.inf

    def verdict(self, runner: Runner, moment: Hashable, urgent: bool) -> Verdict | None:
        """The latest. `moment` changes whenever the policy may have."""
        subject = (runner.level, runner.settings)
        is_new = subject != self._found[0]
        is_due = moment != self._moment and (urgent or time.perf_counter() >= self._due)
        if (is_new or is_due) and not self._busy and len(runner.mdp.states) <= MAX_STATES_LIVE:
            began, policy, self._moment = time.perf_counter(), runner.report().actions, moment
            if is_new or not np.array_equal(policy, self._policy):
                self._policy = policy.copy()
                job = (subject, _work_for(runner, self._policy), began)
                if self._wake is None or len(runner.mdp.states) <= MAX_STATES_AT_ONCE:
                    self._judge(*job)
                else:
                    self._busy = True
                    threading.Thread(target=self._judge_aside, args=(self._wake, *job), daemon=True).start()
            else:
                self._rest(began)
        judged, verdict = self._found
        return verdict if judged == subject else None

    def _judge(self, subject: Hashable, work: Callable[[], Verdict | None], began: float) -> None:
        self._found = subject, work()
        self._rest(began)

    def _judge_aside(
        self, wake: Callable[[], None], subject: Hashable, work: Callable[[], Verdict | None], began: float
    ) -> None:
        self._judge(subject, work, began)
        self._busy = False
        wake()

    def _rest(self, began: float) -> None:
        now = time.perf_counter()
        self._due = now + min(REST * (now - began), 3.0)
