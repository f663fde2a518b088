"""Whether a run is finished, judged against the exact answer, and what to say if it is not."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from algorithms.exact.outcome import Outcome, outcome
from algorithms.exact.solve import BEYOND_EXACT
from algorithms.mdp import Floats
from simulator.formatting import counted, number
from simulator.judging.targets import Target, best_value_of, lasting_epsilon, rms_error, start_value
from simulator.own_code.own_method import is_always_plain
from simulator.session.reported import ReportedPolicy
from simulator.settings import Settings
from simulator.world.world import World

TOLERANCE = 0.05  # of the size of the exact values, and of the chance of ending
NEAR = 3  # times the tolerance
LONG_EPISODE = 1000  # steps
EXPLORES_BY = {"epsilon-greedy": "epsilon", "softmax": "temperature", "ucb": "ucb-c"}
NOISY_SHARE = 0.4  # of many runs, so many may be unfinished by chance


class FinishCheck:
    """What the runs of one algorithm are held to. Where there is no exact answer, every run passes."""

    def __init__(self, world: World, settings: Settings, policy: ReportedPolicy) -> None:
        self._world, self._settings, used, method = world, settings, settings.in_effect, settings.method
        self._evaluates = method.target == "policy"
        # A method that allows for its own exploring may take a detour, as SARSA does on the cliff.
        epsilon = lasting_epsilon(used) or used.epsilon
        epsilon = epsilon if method.target == "exploring" or not method.built_in else 0.0
        given = np.asarray(policy.actions, np.float64) if self._evaluates else None
        self._start = math.nan
        with suppress(*BEYOND_EXACT):
            exact = Target("", world, used.gamma, epsilon, given).solution()
            self._finishes = 0.0 if self._evaluates else outcome(world.mdp, used.gamma, exact.policy).finishes
            self._v, self._start = exact.v, start_value(world, exact.v)

    def passes(self, policy: ReportedPolicy) -> bool:
        if not math.isfinite(self._start):
            return True
        margin = self._margin
        if self._evaluates:
            return self._miss(policy.estimates, policy.visits) <= margin or margin == 0
        found = policy.outcome
        if found is None:
            return True
        return found.value >= self._start - margin - 1e-12 and found.finishes >= self._finishes - TOLERANCE

    def is_near(self, policy: ReportedPolicy) -> bool:
        """Of one that does not pass: whether a little more learning may be enough."""
        if self._evaluates:
            return self._miss(policy.estimates, policy.visits) <= NEAR * self._margin
        return policy.outcome is not None and _rarely_stuck(policy.outcome)

    def times_as_long(self, before: Floats, policy: ReportedPolicy) -> float:
        """How many times its steps so far an evaluation needs, if it began at `before` and is far from its answer.

        Its error falls by a factor in each stretch of steps, and that only slows down. So this is a low estimate.
        """
        if not (self._evaluates and math.isfinite(self._start) and self._margin) or self.is_near(policy):
            return 0.0
        first, now = (self._miss(values, policy.visits) for values in (before, policy.estimates))
        return math.log(first / self._margin) / math.log(first / now) if now < first else math.inf

    @cached_property
    def _margin(self) -> float:
        return TOLERANCE * max(abs(self._start), float(rms_error(np.zeros_like(self._v), self._v)))

    def _miss(self, values: Floats, visits: Floats) -> float:
        """The error at the start or, if that is more, the root mean square error."""
        return max(float(rms_error(values, self._v, visits)), abs(start_value(self._world, values) - self._start))

    def is_local_best(self, policy: ReportedPolicy) -> bool:
        """Whether a method that only climbs has found a way to the end, which it may never leave."""
        return self._settings.method.local and policy.outcome is not None and policy.outcome.finishes > 1 - TOLERANCE

    def shortfall(self, policies: Sequence[ReportedPolicy], episodes: int) -> str:
        """How far these runs are from the exact answer, and what to change. Nothing if they are finished."""
        method = self._settings.method
        if self._evaluates and math.isinf(self._start) and not method.plans:
            why = f"this policy may never end, so the start is worth {self._start}"
            return f"{method.title} cannot finish: {why}. Lower gamma."
        failed = [policy for policy in policies if not self.passes(policy)]
        if len(failed) <= NOISY_SHARE * len(policies):
            return ""
        length = counted(episodes, "sweep" if method.plans else "episode")
        which = f" in {len(failed)} of the first {len(policies)} runs, such as this one" * (len(policies) > 1)
        distance, advice = self._distance(failed[0]), self._advice(failed[0])
        return f"{method.title} is unfinished after {length}{which}: {distance}. {advice}"

    def _error(self, policy: ReportedPolicy) -> float:
        """The root mean square error, in which a state counts as often as it was visited."""
        return float(rms_error(policy.estimates, self._v, policy.visits))

    def _distance(self, policy: ReportedPolicy) -> str:
        if self._evaluates:
            estimate, error = start_value(self._world, policy.estimates), self._error(policy)
            return (
                f"it values the start at {_shown(estimate)}, where the exact value is {_shown(self._start)}, "
                f"and its RMS error is {_shown(error)}"
            )
        found, best = policy.outcome, best_value_of(self._world, self._settings.gamma)
        assert found is not None
        ending = ""
        if _rarely_stuck(found):
            ending = f"gets stuck with chance {max(1 - found.finishes, 1e-15):.1g} and so "
        elif found.finishes < 1:
            ending = f"ends with chance {found.finishes:.2g} and " if found.finishes else "never ends and "
        return f"its greedy policy {ending}is worth {_shown(found.value)}, where the best is worth {_shown(best)}"

    def _advice(self, policy: ReportedPolicy) -> str:
        used = self._settings.in_effect
        if used.method.plans:
            return "Give it more sweeps, or use solve."
        if self.is_local_best(policy):
            return "A policy gradient keeps the first good way that it finds. Q-learning would go on to the best."
        if not self._evaluates and used.gamma == 1 and policy.outcome and _rarely_stuck(policy.outcome):
            return "It loops in cells that it rarely sees. With a gamma such as 0.999 those count for little."
        changes = [advice for name, advice in self._changes(policy) if name in (*used.applicable, "gamma")]
        return f"Let it learn for longer, or {changes[0]}." if changes else "Let it learn for longer."

    def _changes(self, policy: ReportedPolicy) -> Iterator[tuple[str, str]]:
        """The settings that may help and what to do with each, the likeliest first."""
        used, found = self._settings.in_effect, policy.outcome
        if used.features not in ("table", "one-hot"):
            yield "features", "use finer features"
        if not isinstance(used.max_steps, str):
            yield "max-steps", "set max-steps to auto"
        if used.alpha != "decay" and not is_always_plain(used.method):  # an agent's alpha is one number
            yield "alpha", "set alpha to decay"
        if self._evaluates:
            if used.gamma == 1 and found and found.steps > LONG_EPISODE:
                yield "gamma", f"lower gamma, since it takes {_shown(found.steps)} steps on average to reach a terminal"
            how = "lower alpha" if is_always_plain(used.method) else "set alpha to 1/k,"
            yield "alpha", f"{how} to average out the noise"
            return
        if used.gamma == 1 and self._world.delay_is_free:
            yield "gamma", "lower gamma"
        if not isinstance(used.initial_q, str):
            yield "initial-q", "set initial-q to auto"
        if not self._world.mdp.deterministic or used.method.target == "exploring":
            yield "alpha", "lower alpha to average out the noise"
        yield EXPLORES_BY[used.exploration], f"raise {EXPLORES_BY[used.exploration]} to explore more"


def _rarely_stuck(found: Outcome) -> bool:
    return found.finishes > 0.99 and math.isinf(found.steps)


def _shown(value: float) -> str:
    return number(value, 3 if abs(value) >= 1000 else 4)
