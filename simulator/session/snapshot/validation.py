"""Checks on a state read from a file. Compiled code tests no index, so each one must be in range beforehand."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.learning.agent import DRIVEN, NONE, Progress
from algorithms.learning.dice import MODULUS
from algorithms.mdp import ACTIONS
from algorithms.planning.sweep import IMPROVING, Sweep
from simulator.session.history import Mark
from simulator.session.learner import Learner
from simulator.session.planner import Planner
from simulator.session.runner import Runner
from simulator.settings import MAX_EPISODE_STEPS

LARGEST = 1e150  # no run comes near it, and sums of such numbers stay finite
LARGEST_COUNT = 2**60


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
            "update_detail": range(2 if "halves" in runner.method.memory else MAX_EPISODE_STEPS + 2),
            "traces": range(len(agent.traces.s) + 1),
            "model": range(len(agent.model.s) + 1),
            "episode": range(MAX_EPISODE_STEPS + 1 if keeps_episode else 1),
            "settled_steps": range(now.episode + 1),
        }
        require(not keeps_episode or now.episode == now.episode_steps)
        require(now.held_move == NONE or now.a != NONE)
    else:
        allowed |= {"position": range(len(runner.mdp.states))}
        allowed |= dict.fromkeys(("phase", "last_phase"), range(IMPROVING + 1))
    for name, value in vars(now).items():
        if isinstance(value, int):
            require(value in allowed.get(name, range(LARGEST_COUNT)))
        else:
            unbounded = name == "v_start" or (name.startswith("update_") and not runner.method.built_in)
            require(unbounded or abs(value) < LARGEST)


def check_tables(runner: Runner) -> None:
    arrays, states = runner.arrays(), runner.level.cells.size
    require(_within(runner.policy, 0, 1) and _within(runner.policy.sum(axis=1), 1 - 1e-9, 1 + 1e-9))
    tables, past = [*arrays.values()], runner.history.values
    if isinstance(runner, Planner):  # its values are infinite where the solver's are, or were before an edit
        past = past[np.isfinite(past)]
        if runner.endless().states.any():
            tables = [table[np.isfinite(table)] for table in tables]
        else:
            require(abs(runner.now.v_start) < LARGEST)
    if runner.method.built_in:  # a user's rule may have written anything
        require(all(array.dtype.kind != "f" or _within(array, -LARGEST, LARGEST) for array in (*tables, past)))
    for name in Mark._fields:
        totals = runner.history.column(name)
        require(_within(totals[~np.isnan(totals)] if name == "greedy_return" else totals, -LARGEST, LARGEST))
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
        require(_within(arrays[f"{name}.alpha"], 0, 1))
    require(_within(arrays["traces.value"], -LARGEST_COUNT, LARGEST_COUNT))
    require(_within(agent.model_next, NONE, states - 1))
    require(all(_within(counts, 0, LARGEST_COUNT) for counts in (agent.visits, agent.returns_seen, agent.lengths)))
    if "model" in runner.method.memory:
        require(np.array_equal(np.sort(agent.place[agent.place != NONE]), np.arange(now.model)))


def _within(array: NDArray[Any], low: float, high: float) -> bool:
    """False for NaN too."""
    return not array.size or bool(low <= array.min() and array.max() <= high)
