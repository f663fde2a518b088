"""How good a policy is, and what to draw of it."""

import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from algorithms.exact.outcome import Outcome, Policy, outcome
from algorithms.exact.solve import BEYOND_EXACT
from simulator.background import Latest
from simulator.judging.targets import best_value_of
from simulator.session.paths import Stream, is_typical, stream_of
from simulator.session.reported import ReportedPolicy
from simulator.session.runner import Runner
from simulator.settings import Settings
from simulator.world.world import World

MAX_STATES_AT_ONCE = 300  # a larger world is judged in the background
MAX_STATES_LIVE = 40_000  # a larger one would slow the window even from there
REST = 20  # while the run is fast, wait so many times as long as the last verdict took


class Verdict(NamedTuple):
    outcome: Outcome
    best_value: float  # of the optimal policy, from the start
    stream: Stream | None  # to draw in place of a greedy path that is not typical


def verdict_on(runner: Runner) -> Verdict | None:
    """None where the world is beyond exact answers."""
    return _verdict(runner.world, runner.settings, runner.report())


def _verdict(world: World, settings: Settings, policy: ReportedPolicy) -> Verdict | None:
    try:
        found = outcome(world.mdp, settings.gamma, policy.actions)
        typical = settings.method.target == "policy" or is_typical(world, policy.path, found)
        stream = None if typical else stream_of(world.mdp, policy.actions)
    except BEYOND_EXACT:
        return None
    return Verdict(found, best_value_of(world, settings.gamma), stream)


class Judge:
    """Keeps up with one runner's policy, without slowing the window.

    `wake` is called when work in the background is done. Without it, all work is done at once.
    """

    def __init__(self, wake: Callable[[], None] | None) -> None:
        self._wake, self._background, self._due = wake, Latest[None](0, wake), 0.0
        self._found: tuple[Hashable, Policy, Verdict | None] = (None, np.zeros(0), None)
        self._moment: Hashable = None

    def verdict(self, runner: Runner, moment: Hashable, urgent: bool) -> Verdict | None:
        """The latest. `moment` changes whenever the policy may have."""
        self._background.raise_failure()
        subject, states = (runner.world, runner.settings), len(runner.mdp.states)
        is_due = subject != self._found[0] or (moment != self._moment and (urgent or time.perf_counter() >= self._due))
        if is_due and not self._background.busy and states <= MAX_STATES_LIVE:
            began, policy, self._moment = time.perf_counter(), runner.report(), moment
            if subject == self._found[0] and np.array_equal(policy.actions, self._found[1]):
                self._rest(began)
            elif self._wake is None or states <= MAX_STATES_AT_ONCE:
                self._judge(subject, policy, began)
            else:
                self._background.get(policy, lambda: self._judge(subject, policy, began))
        judged, _, verdict = self._found
        return verdict if judged == subject else None

    def _judge(self, subject: tuple[World, Settings], policy: ReportedPolicy, began: float) -> None:
        self._found = subject, policy.actions, _verdict(*subject, policy)
        self._rest(began)

    def _rest(self, began: float) -> None:
        ended = time.perf_counter()
        self._due = ended + min(REST * (ended - began), 3.0)
