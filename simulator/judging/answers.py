"""Exact answers, worked out in the background so that nothing waits for them."""

import threading
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.outcome import outcome
from algorithms.mdp import Floats
from algorithms.method import Method
from simulator.judging.targets import Target, exact_state_values, target_of
from simulator.judging.verdicts import MAX_STATES_LIVE
from simulator.session.paths import GreedyPath, Stream, greedy_path_of, is_typical, stream_of
from simulator.session.runner import Runner
from simulator.world.level import Level


class ExactAnswer(NamedTuple):
    level: Level
    description: str
    v: Floats  # what the runner's state values should approach
    q: Floats
    best: NDArray[np.bool_]
    path: GreedyPath
    stream: Stream | None  # to draw in place of a path that is not typical
    endless: int  # states without a finite value


def answer_to(target: Target, method: Method) -> ExactAnswer:
    solution, mdp = target.solution(), target.level.mdp
    v = exact_state_values(method, solution)
    path = greedy_path_of(mdp, solution.policy)
    typical = len(mdp.states) > MAX_STATES_LIVE or is_typical(
        target.level, path, outcome(mdp, target.gamma, solution.policy)
    )
    stream = None if typical else stream_of(mdp, solution.policy)
    endless = int((~np.isfinite(v[mdp.states])).sum())
    return ExactAnswer(target.level, target.description, v, solution.q, solution.best, path, stream, endless)


class BackgroundSolver:
    """Follows one runner's target as its level and settings change. One problem is solved at a time."""

    def __init__(self) -> None:
        self.failure = ""
        self._solved: tuple[Hashable, ExactAnswer | None] = (None, None)
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def answer(self, runner: Runner) -> ExactAnswer | None:
        """The answer if it is ready. Otherwise work on it begins."""
        target = target_of(runner)
        question = (target[:4], runner.method, runner if runner.settings.policy == "learner" else None)
        if self._solved[0] != question and not self.busy:
            self._thread = threading.Thread(target=self._solve, args=(question, target, runner.method), daemon=True)
            self._thread.start()
            self._thread.join(0.01)  # a small level is done by then
        solved, answer = self._solved
        return answer if solved == question else None

    def _solve(self, question: Hashable, target: Target, method: Method) -> None:
        answer, self.failure = None, ""
        try:
            answer = answer_to(target, method)
        except ModuleNotFoundError as error:
            self.failure = f"The exact answer for this level needs {error.name}: pip install {error.name}"
        except (OverflowError, MemoryError) as error:
            self.failure = f"No exact answer: {str(error) or 'there is not enough memory'}"
        finally:
            self._solved = (question, answer)
