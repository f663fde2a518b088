"""The exact answer for a level, laid out on its map."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.outcome import Outcome
from algorithms.exact.solve import METHODS, Solution, evaluate, solve
from algorithms.mdp import Floats, Mask
from simulator.errors import InputError
from simulator.judging.targets import best_value_of, start_value
from simulator.session.paths import GreedyPath, greedy_path_of
from simulator.session.reported import outcome_if_possible
from simulator.world.level import Level
from simulator.world.tiles import TERMINAL
from simulator.world.world import Cell

POLICIES = ("optimal", "random")


@dataclass(frozen=True, eq=False, repr=False)
class Solved:
    level: Level
    gamma: float
    description: str
    solution: Solution
    epsilon: float = 0.0
    evaluated: Floats | None = None  # [s, a]: the policy, if one was given

    @cached_property
    def values(self) -> Floats:
        """[row, column]: NaN on rocks and pits, and ±inf (NaN if it could be either) where no finite value exists."""
        values = self._on_map(self.solution.v)
        return np.where((self.level.kinds == TERMINAL) & np.isnan(values), 0.0, values)

    @property
    def q(self) -> Floats:
        """[row, column, action]."""
        return self._on_map(self.solution.q)

    @property
    def best(self) -> Mask:
        """[row, column, action]: the best actions, ties and all."""
        acts = (self.level.kinds != TERMINAL) & np.isfinite(self.values)
        best: Mask = self._on_map(self.solution.best) & acts[..., None]
        return best

    @property
    def start_value(self) -> float:
        return start_value(self.level, self.solution.v)

    @property
    def policy(self) -> Floats:
        """[s, a]: the policy that was given, or else the one that was found, without its exploring."""
        return self.solution.policy if self.evaluated is None else self.evaluated

    @cached_property
    def outcome(self) -> Outcome | None:
        return outcome_if_possible(self.level.mdp, self.gamma, self.policy)

    @property
    def best_value(self) -> float:
        """The start value of the optimal policy."""
        is_optimal = self.evaluated is None and not self.epsilon
        return self.start_value if is_optimal else best_value_of(self.level, self.gamma)

    @property
    def path(self) -> GreedyPath:
        return greedy_path_of(self.level.mdp, self.solution.policy)

    @property
    def never_finishes(self) -> list[Cell]:
        return self.level.cells_of(self.solution.never_finishes)

    @property
    def pays_for_ever(self) -> list[Cell]:
        return self.level.cells_of(self.solution.pays_for_ever)

    def _on_map(self, table: NDArray[Any]) -> NDArray[Any]:
        """The states in which the agent holds nothing, by row and column."""
        return table[: self.level.cells.size].reshape(*self.level.shape, *table.shape[1:])

    def __repr__(self) -> str:
        return f"<Solved: {self.description} on {self.level.title}>"


def solve_level(
    level: Level, gamma: float, epsilon: float = 0, method: str = "fastest", policy: str = "optimal"
) -> Solved:
    """The values of the best ε-greedy policy, or of the uniformly random one."""
    for name, given, allowed in (("method", method, METHODS), ("policy", policy, POLICIES)):
        if given not in allowed:
            raise InputError(f"{name} must be one of {', '.join(allowed)}, not {given!r}")
    if policy == "random":
        if epsilon or method != "fastest":
            raise InputError("the random policy is evaluated directly; leave out epsilon and method")
        uniform = np.full((level.mdp.size, level.mdp.actions), 1 / level.mdp.actions)
        return Solved(level, gamma, "the random policy", evaluate(level.mdp, gamma, uniform), evaluated=uniform)
    description = f"the best epsilon-greedy policy at epsilon {epsilon:g}" if epsilon else "the optimal policy"
    return Solved(level, gamma, description, solve(level.mdp, gamma, epsilon, method), epsilon)
