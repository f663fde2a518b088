"""The exact answer that each runner should approach."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.exact.solve import BEYOND_EXACT, Solution, evaluate
from algorithms.greedy import row_max
from algorithms.mdp import Floats
from algorithms.method import Method
from simulator.session.create_runner import optimum
from simulator.session.runner import Runner
from simulator.settings import Settings
from simulator.world.given_policy import GivenPolicy
from simulator.world.world import World


class Target(NamedTuple):
    description: str
    world: World
    gamma: float
    epsilon: float = 0.0
    policy: Floats | None = None

    def solution(self) -> Solution:
        if self.policy is not None:
            return evaluate(self.world.mdp, self.gamma, self.policy)
        return optimum(self.world, self.gamma, self.epsilon)


def start_value(world: World, v: Floats) -> float:
    values: list[float] = v[world.mdp.starts].tolist()
    return sum(values) / len(values)


def best_value_of(world: World, gamma: float) -> float:
    """The exact value of the start under an optimal policy; NaN where the world is beyond exact answers."""
    try:
        return start_value(world, optimum(world, gamma, 0.0).v)
    except BEYOND_EXACT:
        return math.nan


def policy_name(settings: Settings) -> str:
    """Of the policy that a predictor evaluates."""
    if isinstance(settings.policy, GivenPolicy):
        return f"the given policy ({settings.policy})"
    whose = {"random": "the random", "optimal": "the optimal", "learner": "the learner's"}[settings.policy]
    return f"{whose} policy"


def lasting_epsilon(used: Settings) -> float:
    """What ε is in the end."""
    return used.epsilon if used.epsilon_decay == "none" else min(used.epsilon_floor, used.epsilon)


def target_of(runner: Runner) -> Target:
    used, method = runner.settings.in_effect, runner.method
    star = "V*" if method.has_state_values else "Q*"
    epsilon, policy = 0.0, None
    if method.target == "policy":
        description, policy = f"the values of {policy_name(used)}", runner.policy
    elif method.target == "optimal":
        description = f"the optimal values, {star}"
    elif used.exploration != "epsilon-greedy" and (used.temperature_decay == "none" or used.temperature_floor):
        description = f"{star}, since {'UCB' if used.exploration == 'ucb' else 'softmax'} has no single exact target"
    elif used.temperature_decay != "none" or (used.epsilon_decay != "none" and not lasting_epsilon(used)):
        description = f"{star}, the limit as exploration dies away"
    else:
        epsilon = lasting_epsilon(used)
        description = f"the best ε-greedy policy at ε {epsilon:g}"
    if used.features not in ("table", "one-hot"):
        description += ", which these features can only approximate"
    if not method.built_in and method.target != "policy":
        description += ", as a guess at this rule's target"
    return Target(description, runner.world, used.gamma, epsilon, policy)


def differ(exact: Sequence[Floats]) -> bool:
    """Whether errors against these values are errors against different targets."""
    return not all(np.allclose(each, exact[0], rtol=1e-9, atol=1e-6, equal_nan=True) for each in exact[1:])


def rms_error(values: Floats, exact: Floats, weights: Floats | None = None) -> Floats:
    """The root mean square error along the last axis, over the states that have a finite exact value."""
    finite = np.isfinite(exact)
    if not finite.any():
        return np.full(values.shape[:-1], np.nan)
    weight = finite * weights if weights is not None and weights[finite].any() else finite * 1.0
    with np.errstate(all="ignore"):
        squares = weight * np.square(np.where(finite, values - exact, 0.0))
        error: Floats = np.sqrt(squares.cumsum(axis=-1)[..., -1] / weight.sum())
    return error


def exact_state_values(method: Method, solution: Solution) -> Floats:
    """[s]: what `Runner.state_values` should approach: V, or max over a of Q."""
    return solution.v if method.has_state_values else row_max(solution.q)
