"""The exact answer that each runner should approach."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.exact.solve import Solution, evaluate, solve
from algorithms.mdp import Floats
from algorithms.table import Algorithm
from simulator.session.hyperparameters import mdp_of
from simulator.session.runner import Runner, row_max
from simulator.settings import Settings
from simulator.world.level import Level


class Target(NamedTuple):
    description: str
    level: Level
    gamma: float
    epsilon: float = 0.0
    policy: Floats | None = None

    def solution(self) -> Solution:
        if self.policy is not None:
            return evaluate(mdp_of(self.level), self.gamma, self.policy)
        return solve(mdp_of(self.level), self.gamma, self.epsilon)


def policy_name(settings: Settings) -> str:
    """Of the policy that a predictor evaluates."""
    whose = {"random": "the random", "optimal": "the optimal", "learner": "the learner's"}[settings.policy]
    return f"{whose} policy"


def target_of(runner: Runner) -> Target:
    used, method = runner.settings.in_effect, runner.method
    star = "V*" if method.has_state_values else "Q*"
    epsilon, policy = 0.0, None
    if method.target == "policy":
        description, policy = f"the values of {policy_name(used)}", runner.policy
    elif method.target == "optimal":
        description = f"the optimal values, {star}"
    elif used.epsilon_decay != "none" or used.temperature_decay != "none":
        description = f"{star}, the limit as exploration dies away"
    elif used.exploration == "softmax":
        description = f"{star}, since softmax has no single exact target"
    else:
        description, epsilon = f"the best ε-greedy policy at ε {used.epsilon:g}", used.epsilon
    if used.features not in ("table", "one-hot"):
        description += ", which these features can only approximate"
    if not method.built_in:
        description += ", as a guess at this rule's target"
    return Target(description, runner.level, used.gamma, epsilon, policy)


def differ(exact: Sequence[Floats]) -> bool:
    """Whether errors against these values are errors against different targets."""
    return not all(np.allclose(each, exact[0], rtol=1e-9, atol=1e-6, equal_nan=True) for each in exact[1:])


def rms_error(values: Floats, exact: Floats) -> Floats:
    """The root mean square error along the last axis, over the states that have a finite exact value."""
    finite = np.isfinite(exact)
    with np.errstate(all="ignore"):
        error: Floats = np.sqrt(np.square(values[..., finite] - exact[finite]).sum(axis=-1) / finite.sum())
    return error


def exact_state_values(method: Algorithm, solution: Solution) -> Floats:
    """[s]: what `Runner.state_values` should approach: V, or max over a of Q."""
    return solution.v if method.has_state_values else row_max(solution.q)
