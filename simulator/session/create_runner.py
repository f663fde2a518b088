"""Starting the right kind of runner, with the policy that it is to evaluate."""

from functools import lru_cache

import numpy as np

from algorithms.exact.solve import Solution, solve
from algorithms.mdp import Floats
from simulator.errors import InputError
from simulator.own_code.own_method import OwnMethod
from simulator.session.learner import Learner
from simulator.session.own_learner import AgentLearner, OwnLearner
from simulator.session.own_planner import OwnPlanner
from simulator.session.planner import Planner
from simulator.session.runner import Runner, State, greedy_policy
from simulator.settings import Settings
from simulator.world.given_policy import GivenPolicy
from simulator.world.world import World


def given_policy(world: World, settings: Settings, teacher: Runner | None = None) -> Floats | None:
    """[s, a]: the policy that the settings name. One that has learned nothing, like no teacher, acts at random."""
    if "policy" not in settings.applicable:
        return None
    if isinstance(settings.policy, GivenPolicy):
        return settings.policy.table(world)
    if settings.policy == "optimal":
        return _optimal_policy(world, settings.gamma).copy()
    if settings.policy == "learner" and teacher is not None:
        return greedy_policy(teacher)
    return np.full((world.mdp.size, world.mdp.actions), 1 / world.mdp.actions)


def check_policy(world: World, settings: Settings) -> None:
    """Refuse, before anything is changed, settings whose policy cannot be worked out."""
    if settings.in_effect.policy == "optimal":
        _optimal_policy(world, settings.gamma)


@lru_cache(maxsize=2)
def optimum(world: World, gamma: float, epsilon: float) -> Solution:
    """The values of the best ε-greedy policy."""
    return solve(world.mdp, gamma, epsilon)


@lru_cache(maxsize=2)
def _optimal_policy(world: World, gamma: float) -> Floats:
    try:
        policy = np.nan_to_num(optimum(world, gamma, 0.0).policy)
    except OverflowError as error:
        raise InputError(f"there is no optimal policy to evaluate: {error}; lower gamma") from None
    policy[policy.sum(axis=1) == 0] = 1 / world.mdp.actions
    return np.ascontiguousarray(policy)


def start(world: World, settings: Settings, teacher: Runner | None = None) -> Runner:
    return kind_of(settings)(world, settings, given_policy(world, settings, teacher))


def blank(world: World, settings: Settings) -> Runner:
    """A runner of the right shape, for a State to be put into."""
    return kind_of(settings)(world, settings)


def resume(world: World, settings: Settings, state: State) -> Runner:
    return blank(world, settings).restore(state)


def retuned(runner: Runner, world: World, settings: Settings, teacher: Runner | None = None) -> Runner:
    """The same runner under a new world or settings or, if they rule that out, a fresh one."""
    if not runner.can_take(world, settings):
        return start(world, settings, teacher)
    same_optimum = world is runner.world and settings.gamma == runner.settings.gamma
    runner.retune(world, settings)
    if runner.policy is not None and settings.in_effect.policy not in ("random", "learner") and not same_optimum:
        runner.policy[...] = given_policy(world, settings)
    return runner


def kind_of(settings: Settings) -> type[Learner] | type[Planner]:
    method = settings.method
    if method.plans:
        return Planner if method.built_in else OwnPlanner
    return learner_type(settings)


def learner_type(settings: Settings) -> type[Learner]:
    method = settings.method
    return Learner if not isinstance(method, OwnMethod) else AgentLearner if method.kind == "Agent" else OwnLearner
