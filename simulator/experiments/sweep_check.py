"""Holds a user's `sweep` to the Bellman equation, sweep by sweep. It may read the last sweep's values or the newest."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from algorithms.greedy import row_max
from algorithms.mdp import Floats
from simulator.experiments.training import teacher_for
from simulator.own_code.sweep_function import transitions_of
from simulator.session.create_runner import start
from simulator.settings import Settings
from simulator.world.world import World

ORDERS = ("synchronous", "in-place")
FURTHER_SWEEPS = 3  # after the first difference, to tell one slip from another


class Equation(NamedTuple):
    term: Callable[[float, float, float, float, bool], float] = lambda p, r, gamma, v, end: (
        p * (r + gamma * v * (not end))
    )
    choice: Callable[[Floats], float] | None = None  # among the actions, in place of the right one


SLIPS = {
    "a missing gamma": Equation(lambda p, r, gamma, v, end: p * (r + v * (not end))),
    "gamma on the reward too": Equation(lambda p, r, gamma, v, end: p * gamma * (r + v * (not end))),
    "a missing chance": Equation(lambda p, r, gamma, v, end: r + gamma * v * (not end)),
    "the chance does not weigh the reward": Equation(lambda p, r, gamma, v, end: r + p * gamma * v * (not end)),
    "the chance weighs the reward alone": Equation(lambda p, r, gamma, v, end: p * r + gamma * v * (not end)),
    "a wrong sign on the reward": Equation(lambda p, r, gamma, v, end: p * (gamma * v * (not end) - r)),
    "a wrong sign on the future": Equation(lambda p, r, gamma, v, end: p * (r - gamma * v * (not end))),
    "bootstrapping past the end: when terminated, the future is 0": Equation(
        lambda p, r, gamma, v, end: p * (r + gamma * v)
    ),
    "min over the actions": Equation(choice=np.min),
    "max over the actions": Equation(choice=np.max),
    "the mean over the actions": Equation(choice=np.mean),
    "the sum over the actions": Equation(choice=np.sum),
    "a search for the best action that starts from 0": Equation(choice=lambda q: max(q.max(), 0.0)),
}


class SweepDifference(NamedTuple):
    entry: tuple[int, int]  # the state, and the action or 0
    q: list[float]  # the right value of each action there
    before: float
    expected: float
    found: float
    slips: tuple[str, ...]


class SweepCheck(NamedTuple):
    sweeps: int  # that agreed
    order: str
    difference: SweepDifference | None


def check_sweeps(world: World, settings: Settings, sweeps: int) -> SweepCheck:
    planner = start(world, settings, teacher_for(world, settings))
    table, states, policy = transitions_of(world), world.mdp.states.tolist(), planner.policy
    by_state = settings.method.has_state_values

    def values() -> Floats:
        found = planner.state_values(world.all_states)[:, None] if by_state else planner.action_values(world.all_states)
        return found * np.isin(world.all_states, states)[:, None]

    def first_difference(before: Floats, after: Floats, order: str, equation: Equation) -> SweepDifference | None:
        read = before.copy()
        v = row_max(read).copy()
        for s in states:
            q = np.zeros(world.mdp.actions)
            for a, transitions in table[s].items():
                q[a] = sum(equation.term(p, r, settings.gamma, v[s_next], end) for p, s_next, r, end in transitions)
                if order == "in-place" and not by_state:
                    read[s, a] = after[s, a]
                    v[s] = read[s].max()
            right = q.max() if policy is None else policy[s] @ q
            expected = np.array([equation.choice(q) if equation.choice else right]) if by_state else q
            if len(wrong := np.flatnonzero(~np.isclose(after[s], expected, 1e-9, 1e-9 * world.reward_scale))):
                a = int(wrong[0])
                return SweepDifference((s, a), q.tolist(), before[s, a], expected[a], after[s, a], ())
            v[s] = after[s].max() if order == "in-place" else v[s]
        return None

    def next_sweep() -> tuple[Floats, Floats]:
        before = values()
        planner.advance(until_episode=planner.counters.episodes + 1)
        return before, values()

    orders = [*ORDERS]
    while (agreed := planner.counters.episodes) < sweeps and not planner.stopped:
        seen = [next_sweep()]
        differences = {order: found for order in orders if (found := first_difference(*seen[0], order, Equation()))}
        if len(differences) < len(orders):
            orders = [order for order in orders if order not in differences]
            continue
        seen += [next_sweep() for _ in range(FURTHER_SWEEPS) if not planner.stopped]
        fitting = [
            (slip, order)
            for slip, equation in SLIPS.items()
            for order in orders
            if not any(first_difference(*each, order, equation) for each in seen)
        ]
        order = fitting[0][1] if fitting else max(differences, key=lambda order: differences[order].entry)
        return SweepCheck(agreed, order, differences[order]._replace(slips=tuple(dict(fitting))))
    return SweepCheck(agreed, orders[0], None)
