"""Starting the right kind of runner, with the policy that it is to evaluate."""

from functools import lru_cache

import numpy as np

from algorithms.exact.solve import Solution, solve
from algorithms.mdp import ACTIONS, Floats
from simulator.errors import InputError
from simulator.session.hyperparameters import NO_POLICY, mdp_of
from simulator.session.learner import Learner
from simulator.session.planner import Planner
from simulator.session.runner import Runner, State, greedy_policy
from simulator.settings import Settings
from simulator.world.level import Level


def given_policy(level: Level, settings: Settings, teacher: Runner | None = None) -> Floats:
    """[s, a]: the policy that the settings name. One that has learned nothing, like no teacher, acts at random."""
    if "policy" not in settings.applicable:
        return NO_POLICY
    if settings.policy == "optimal":
        return _optimal_policy(level, settings.gamma).copy()
    if settings.policy == "learner" and teacher is not None:
        return greedy_policy(teacher)
    return np.full((level.cells.size, ACTIONS), 1 / ACTIONS)


def check_policy(level: Level, settings: Settings) -> None:
    """Refuse, before anything is changed, settings whose policy cannot be worked out."""
    if settings.in_effect.policy == "optimal":
        _optimal_policy(level, settings.gamma)


@lru_cache(maxsize=2)
def optimum(level: Level, gamma: float, epsilon: float) -> Solution:
    """The values of the best ε-greedy policy."""
    return solve(mdp_of(level), gamma, epsilon)


@lru_cache(maxsize=2)
def _optimal_policy(level: Level, gamma: float) -> Floats:
    try:
        policy = np.nan_to_num(optimum(level, gamma, 0.0).policy)
    except OverflowError as error:
        raise InputError(f"there is no optimal policy to evaluate: {error}; lower gamma") from None
    policy[policy.sum(axis=1) == 0] = 1 / ACTIONS
    return np.ascontiguousarray(policy)


def start(level: Level, settings: Settings, teacher: Runner | None = None) -> Runner:
    return _kind(settings)(level, settings, given_policy(level, settings, teacher))


def blank(level: Level, settings: Settings) -> Runner:
    """A runner of the right shape, for a State to be put into."""
    policy = np.zeros((level.cells.size, ACTIONS)) if "policy" in settings.applicable else NO_POLICY
    return _kind(settings)(level, settings, policy)


def resume(level: Level, settings: Settings, state: State) -> Runner:
    return blank(level, settings).restore(state)


def retuned(runner: Runner, level: Level, settings: Settings, teacher: Runner | None = None) -> Runner:
    """The same runner under a new level or settings or, if they rule that out, a fresh one."""
    if not runner.can_take(settings):
        return start(level, settings, teacher)
    same_optimum = level is runner.level and settings.gamma == runner.settings.gamma
    runner.retune(level, settings)
    if settings.in_effect.policy == "optimal" and not same_optimum:
        runner.policy[...] = given_policy(level, settings)
    return runner


def _kind(settings: Settings) -> type[Learner] | type[Planner]:
    return Planner if settings.method.plans else Learner
