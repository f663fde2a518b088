"""What learners and planners have in common: they advance, keep a history, and can be saved, restored and retuned."""

import copy
import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.outcome import Outcome, Policy
from algorithms.greedy_path import new_trail, walk
from algorithms.learning.agent import Progress
from algorithms.learning.features import values_of
from algorithms.learning.linear import Table
from algorithms.mdp import Floats, Indices
from algorithms.planning.sweep import Sweep
from simulator.own_code.rule_module import Variables, restore_variables, save_variables
from simulator.session.history import History, Mark
from simulator.session.hyperparameters import mdp_of, reward_scale
from simulator.session.paths import GreedyPath, traced
from simulator.session.reported import ReportedPolicy, greedy_choice
from simulator.session.stride import Engine, engine_for
from simulator.settings import LEARNER_SETTINGS, Settings
from simulator.world.level import Level

FOR_EVER = 2**62
Arrays = dict[str, NDArray[Any]]


class State(NamedTuple):
    """All that a runner's future depends on, besides its level and settings."""

    now: Progress | Sweep
    arrays: Arrays
    history: History
    variables: Variables | None = None  # of a user's rule


class Runner(ABC):
    engine: Engine
    history: History

    def __init__(self, level: Level, settings: Settings) -> None:
        self.level, self.settings, self.method = level, settings, settings.method
        self.mdp = mdp_of(level)
        self._trail = new_trail(self.mdp)
        self._walker = engine_for(walk)

    @property
    @abstractmethod
    def now(self) -> Progress | Sweep: ...

    @property
    @abstractmethod
    def stopped(self) -> bool:
        """Whether it has converged or diverged, so that advancing does nothing."""

    @property
    @abstractmethod
    def policy(self) -> Floats:
        """[s, a]: the policy that it evaluates or improves; empty if it has none."""

    @abstractmethod
    def state_values(self, states: Indices) -> Floats: ...

    @abstractmethod
    def action_values(self, states: Indices) -> Floats: ...

    @abstractmethod
    def arrays(self) -> Arrays:
        """Views of the arrays that belong in a State."""

    @abstractmethod
    def _holder(self) -> Any:
        """The Agent or Plan that the engine works on."""

    @abstractmethod
    def _path_table(self) -> Table: ...

    @abstractmethod
    def _totals(self) -> tuple[float, float]:
        """The summed returns and the falls so far."""

    @abstractmethod
    def _adapt(self, old_level: Level) -> None:
        """Take up a changed level or settings, keeping what is known."""

    def advance(self, steps: int = FOR_EVER, until_episode: int = FOR_EVER) -> int:
        """Take so many steps, or fewer if that episode ends first. Returns the steps taken."""
        now, began = self.now, self.now.steps
        stop = min(began + steps, FOR_EVER)
        while now.steps < stop and now.episodes < until_episode and not self.stopped:
            self.engine(self.mdp, self._holder(), stop, min(until_episode, self.history.next_episode))
            self._keep_history()
        return now.steps - began

    def hurry(self, wait: bool = True) -> None:
        """Go over to compiled code: now, or when it is ready."""
        jobs: list[tuple[Engine, tuple[Any, ...]]] = [(self.engine, (self.mdp, self._holder(), 0, 0))]
        if len(self.mdp.states) > 500:
            jobs.append((self._walker, (self.mdp, self._path_table(), 1.0, self._trail)))
        for engine, arguments in jobs:
            (engine.prepare if wait else engine.prepare_in_background)(*arguments)

    def greedy_path(self) -> GreedyPath:
        return traced(self._trail, self._walker(self.mdp, self._path_table(), float(self.settings.gamma), self._trail))

    def reported_policy(self) -> Policy:
        """The policy that it evaluates, [s, a]. Or else its greedy one, usually as an action for each state, [s]."""
        if self.method.target == "policy":
            return self.policy.copy()
        table = self._path_table()
        q = (
            values_of(table.features, table.weights, np.arange(len(table.q), dtype=np.uint32))
            if table.linear
            else table.q
        )
        best = np.packbits(q == row_max(q)[:, None], axis=1, bitorder="little")[:, 0]
        return greedy_choice(self.level, self.settings.gamma, best)

    def report(self) -> ReportedPolicy:
        """A copy of all that it is judged by."""
        learned: tuple[Floats, ...] = ()
        if self.method.target == "policy":
            learned = self.state_values(np.arange(self.level.cells.size, dtype=np.uint32)), self._visits()
        return ReportedPolicy(self.mdp, self.settings.gamma, self.reported_policy(), *learned)

    def _visits(self) -> Floats:
        """[s]: how much of its work has gone to each state."""
        return np.ones(self.level.cells.size)

    def outcome(self) -> Outcome | None:
        return self.report().outcome

    def best_actions(self, states: Indices) -> NDArray[np.bool_]:
        """[state, a]: the actions that it would take if it did not explore."""
        if self.method.improves_policy:
            return self.policy[states] > 0
        q = self.action_values(states)
        rounding = 0.0 if self.method.family == "control" else 1e-10 * reward_scale(self.level)
        best: NDArray[np.bool_] = q >= row_max(q)[:, None] - rounding
        return best

    def save(self) -> State:
        arrays = {name: array.copy() for name, array in self.arrays().items()}
        return State(copy.copy(self.now), arrays, replace(self.history), save_variables(self.now))

    def restore(self, state: State) -> Self:
        vars(self.now).update(vars(state.now))
        for name, array in self.arrays().items():
            array[...] = state.arrays[name]
        self.history = replace(state.history)
        restore_variables(self.now, state.variables)
        return self

    def can_take(self, settings: Settings) -> bool:
        """Whether these settings can apply to what it has learned so far."""
        old, new = self.settings.in_effect, settings.in_effect
        return all(old.get(name) == new.get(name) for name, each in LEARNER_SETTINGS.items() if each.restarts)

    def retune(self, level: Level, settings: Settings) -> None:
        old_level = self.level
        Runner.__init__(self, level, settings)
        self._adapt(old_level)
        if level.cells.shape != old_level.cells.shape:
            row, column = np.divmod(self.history.probes, old_level.columns)
            kept = (row < level.rows) & (column < level.columns)
            columns = np.concatenate([np.ones(len(Mark._fields), bool), kept])
            probes = (row * level.columns + column)[kept].astype(np.uint32)
            self.history = History(probes, tuple(each[columns] for each in self.history.rows), self.history.stride)

    def _begin_history(self) -> None:
        self.history = History.begin(self.mdp)
        self._keep_history()

    def _keep_history(self) -> None:
        if self.now.episodes == self.history.next_episode:
            path = self.greedy_path()
            greedy_return = path.paid if path.reaches_terminal else math.nan
            mark = Mark(self.now.episodes, self.now.steps, *self._totals(), greedy_return)
            self.history = self.history.added(mark, self.state_values(self.history.probes))


def row_max(q: Floats) -> Floats:
    """As q.max(axis=1), which is slow on rows this short."""
    best = q[:, 0]
    for column in q.T[1:]:
        best = np.maximum(best, column)
    return best


def carry_over(old: NDArray[Any], old_level: Level, new: NDArray[Any], new_level: Level) -> None:
    """Copy the rows of a per-state array for the cells that both maps have."""
    if len(old):
        shared = np.s_[: min(old_level.rows, new_level.rows), : min(old_level.columns, new_level.columns)]
        new.reshape(*new_level.cells.shape, -1)[shared] = old.reshape(*old_level.cells.shape, -1)[shared]


def greedy_policy(runner: Runner) -> Floats:
    """[s, a]: a runner's greedy policy as it is now, with ties shared equally."""
    best = runner.best_actions(np.arange(runner.level.cells.size, dtype=np.uint32))
    best[~best.any(axis=1)] = True
    policy: Floats = best / best.sum(axis=1, keepdims=True)
    return policy
