"""Exact answers, worked out in the background so that nothing waits for them."""

from typing import NamedTuple

import numpy as np

from algorithms.exact.outcome import outcome
from algorithms.mdp import Floats, Mask
from algorithms.method import Method
from simulator.background import Latest
from simulator.judging.targets import Target, exact_state_values, target_of
from simulator.judging.verdicts import MAX_STATES_LIVE
from simulator.session.paths import GreedyPath, Stream, greedy_path_of, is_typical, stream_of
from simulator.session.runner import Runner
from simulator.world.world import World


class ExactAnswer(NamedTuple):
    world: World
    description: str
    v: Floats  # what the runner's state values should approach
    q: Floats
    best: Mask
    path: GreedyPath
    stream: Stream | None  # to draw in place of a path that is not typical
    endless: int  # states without a finite value


def answer_to(target: Target, method: Method) -> ExactAnswer:
    solution, mdp = target.solution(), target.world.mdp
    v, path = exact_state_values(method, solution), greedy_path_of(mdp, solution.policy)
    found = outcome(mdp, target.gamma, solution.policy) if len(mdp.states) <= MAX_STATES_LIVE else None
    stream = None if is_typical(target.world, path, found) else stream_of(mdp, solution.policy)
    endless = int((~np.isfinite(v[mdp.states])).sum())
    return ExactAnswer(target.world, target.description, v, solution.q, solution.best, path, stream, endless)


class BackgroundSolver(Latest[ExactAnswer]):
    """Follows one runner's target as its world and settings change."""

    failure = ""

    def answer(self, runner: Runner) -> ExactAnswer | None:
        """The answer if it is ready. Otherwise work on it begins."""
        target, method, self.failure = target_of(runner), runner.method, ""
        question = (target[:4], method, runner if runner.settings.policy == "learner" else None)
        try:
            return self.get(question, lambda: answer_to(target, method))
        except ModuleNotFoundError as error:
            self.failure = f"The exact answer for this level needs {error.name}: pip install {error.name}"
        except (OverflowError, MemoryError) as error:
            self.failure = f"No exact answer: {str(error) or 'there is not enough memory'}"
        return None
