"""Checks on a state read from a file. Compiled code tests no index, so each one must be in range beforehand."""

import math

import numpy as np

from algorithms.learning.agent import DRIVEN, NONE, Progress
from algorithms.learning.dice import MODULUS
from algorithms.mdp import ACTIONS
from algorithms.planning.sweep import IMPROVING, Sweep
from simulator.settings import MOST_EPISODE_STEPS
from simulator.training.learner import Learner
from simulator.training.runner import Runner

LARGEST = 1e150  # no run comes near it, and sums of such numbers stay finite


def require(condition: bool) -> None:
    if not condition:
        raise ValueError("the state is not one that a run can reach")


def check_counters(runner: Runner, now: Progress | Sweep) -> None:
    state, action = range(runner.level.cells.size), range(ACTIONS)
    state_or_none, action_or_none = range(NONE, len(state)), range(NONE, ACTIONS)
    allowed = {"last_s": state_or_none}
    if isinstance(runner, Learner) and isinstance(now, Progress):
        agent, keeps_episode = runner.agent, "episode" in runner.method.memory
        allowed |= dict.fromkeys(("s", "last_s_next", "held_s_next"), state)
        allowed |= dict.fromkeys(("last_a", "last_move"), action)
        allowed |= dict.fromkeys(("a", "last_a_next", "held_move"), action_or_none)
        allowed |= dict.fromkeys(("how", "last_how"), range(DRIVEN + 1))
        allowed |= {
            "dice": range(1, MODULUS),
            "update_s": state_or_none,
            "update_a": range(agent.table.q.shape[1]),
            "update_detail": range(2 if "halves" in runner.method.memory else MOST_EPISODE_STEPS + 2),
            "traces": range(len(agent.traces.s) + 1),
            "model": range(len(agent.model.s) + 1),
            "episode": range(MOST_EPISODE_STEPS + 1 if keeps_episode else 1),
            "settled_steps": range(now.episode + 1),
        }
        require(not keeps_episode or now.episode == now.episode_steps)
        require(now.held_move == NONE or now.a != NONE)
    else:
        allowed |= {"position": range(len(runner.mdp.states))}
        allowed |= dict.fromkeys(("phase", "last_phase"), range(IMPROVING + 1))
    for name, value in vars(now).items():
        if isinstance(value, int):
            require(value in allowed.get(name, range(2**60)))
        else:
            require(abs(value) < LARGEST or (name.startswith("update_") and not math.isinf(value)) or _diverged(now))


def check_tables(runner: Runner) -> None:
    arrays, states = runner.arrays(), runner.level.cells.size
    for array in arrays.values():
        require(array.dtype.kind != "f" or _diverged(runner.now) or bool((np.abs(array) < LARGEST).all()))
    require(bool((runner.policy >= 0).all()))
    if not isinstance(runner, Learner):
        return
    agent, now = runner.agent, runner.now
    for name, shape in (
        ("traces", agent.table.weights.shape),
        ("episode", agent.visits.shape),
        ("model", agent.visits.shape),
    ):
        pairs = np.ravel_multi_index((arrays[f"{name}.s"], arrays[f"{name}.a"]), shape)  # raises if out of range
        require(name == "episode" or len(np.unique(pairs)) == len(pairs))
    require(bool(((agent.model_next >= NONE) & (agent.model_next < states)).all()))
    require(bool((agent.visits >= 0).all() and (agent.returns_seen >= 0).all()))
    if "model" in runner.method.memory:
        require(np.array_equal(np.sort(agent.place[agent.place != NONE]), np.arange(now.model)))


def _diverged(now: Progress | Sweep) -> bool:
    return isinstance(now, Progress) and bool(now.diverged)
