"""The exact answer for a level, laid out on its map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.exact.outcome import Outcome
from algorithms.exact.solve import METHODS, Solution, evaluate, solve
from algorithms.mdp import Floats, Indices, Mask
from simulator.errors import InputError
from simulator.judging.targets import best_value_of, policy_name, start_value
from simulator.session.create_runner import given_policy
from simulator.session.paths import GreedyPath, greedy_path_of
from simulator.session.reported import outcome_if_possible
from simulator.settings import Settings
from simulator.world.level import Level
from simulator.world.world import Cell, World


@dataclass(frozen=True, eq=False, repr=False)
class Solved:
    world: World
    gamma: float
    description: str
    solution: Solution
    epsilon: float = 0.0
    evaluated: Floats | None = None  # [s, a]: the policy, if one was given
    sweeps: int | None = None  # if a planner found it
    rough_error: float | None = None  # if that stopped at a tolerance

    @property
    def level(self) -> Level:
        """Its world, for code that draws a map."""
        assert isinstance(self.world, Level)
        return self.world

    @property
    def values(self) -> Floats:
        """[row, column]: NaN on rocks and pits, and ±inf (NaN if it could be either) where no finite value exists."""
        values: Floats = self.values_by_holding[0]
        return values

    @property
    def q(self) -> Floats:
        """[row, column, action]."""
        q: Floats = self.q_by_holding[0]
        return q

    @property
    def best(self) -> Mask:
        """[row, column, action]: the best actions, ties and all."""
        best: Mask = self.best_by_holding[0]
        return best

    @cached_property
    def values_by_holding(self) -> Floats:
        """This and the next two have a first axis of holdings. In holding 0 nothing is collected."""
        values = self.world.by_holding(self.solution.v)
        return np.where(self.world.terminals & np.isnan(values), 0.0, values)

    @property
    def q_by_holding(self) -> Floats:
        return self.world.by_holding(self.solution.q)

    @cached_property
    def best_by_holding(self) -> Mask:
        acts = ~self.world.terminals & np.isfinite(self.values_by_holding)
        best: Mask = self.world.by_holding(self.solution.best) & acts[..., None]
        return best

    @property
    def error(self) -> float:
        """A bound on the error of every finite value."""
        return self.solution.error if self.rough_error is None else self.rough_error

    @property
    def start_value(self) -> float:
        return start_value(self.world, self.solution.v)

    @property
    def policy(self) -> Floats:
        """[s, a]: the policy that was given, or else the one that was found, without its exploring."""
        return self.solution.policy if self.evaluated is None else self.evaluated

    @cached_property
    def outcome(self) -> Outcome | None:
        return outcome_if_possible(self.world.mdp, self.gamma, self.policy)

    @property
    def best_value(self) -> float:
        """The start value of the optimal policy."""
        is_optimal = self.evaluated is None and not self.epsilon and self.rough_error is None
        return self.start_value if is_optimal else best_value_of(self.world, self.gamma)

    @property
    def path(self) -> GreedyPath:
        return greedy_path_of(self.world.mdp, self.solution.policy)

    @property
    def never_finishes(self) -> list[Cell]:
        """This and the next name a cell once, if that is so with any holding."""
        return self._cells(self.solution.never_finishes)

    @property
    def pays_for_ever(self) -> list[Cell]:
        return self._cells(self.solution.pays_for_ever)

    def _cells(self, states: Indices) -> list[Cell]:
        return [*dict.fromkeys(self.world.cells_of(states))]

    def __repr__(self) -> str:
        return f"<Solved: {self.description} on {self.world.title}>"


def solve_level(
    world: World, gamma: float, epsilon: float = 0, method: str = "fastest", policy: str = "optimal"
) -> Solved:
    """The values of the best ε-greedy policy, of the uniformly random one, or of a `GivenPolicy`."""
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if policy == "optimal":
        description = f"the best epsilon-greedy policy at epsilon {epsilon:g}" if epsilon else "the optimal policy"
        return Solved(world, gamma, description, solve(world.mdp, gamma, epsilon, method), epsilon)
    if policy == "learner":
        raise InputError("solve has no learner; save a run with train --save FILE, and give that file as the policy")
    settings = Settings("policy-evaluation", policy=policy)
    if epsilon or method != "fastest":
        raise InputError(f"{policy_name(settings)} is evaluated directly; leave out epsilon and method")
    table = given_policy(world, settings)
    assert table is not None
    return Solved(world, gamma, policy_name(settings), evaluate(world.mdp, gamma, table), evaluated=table)
