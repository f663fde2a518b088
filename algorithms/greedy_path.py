"""Where the greedy policy leads from the first start, if nothing slips. It draws no random number."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.kernel import kernel
from algorithms.greedy import first_best
from algorithms.learning.linear import Table, refresh
from algorithms.mdp import ACTIONS, END, FALL, Indices, Mdp
from algorithms.planning.bellman import action_value, value_of_start

FINISHES, FALLS, LOOPS = range(3)


class Trail(NamedTuple):
    """Room for one path."""

    states: Indices
    seen: NDArray[np.bool_]  # [s]; all false between walks


def new_trail(mdp: Mdp) -> Trail:
    return Trail(np.zeros(len(mdp.states) + 1, np.uint32), np.zeros(len(mdp.landing), np.bool_))


@kernel
def greedy_action(mdp: Mdp, table: Table, v_start: float, gamma: float, s: int) -> int:
    """The first best action: by its value, or by looking one step ahead if the table has state values alone."""
    if table.q.shape[1] == ACTIONS:
        refresh(table, s)
        return first_best(table.q, s)[0]
    for move in range(ACTIONS):
        refresh(table, int(mdp.landing[s, move]))
    action, best = 0, -np.inf
    for a in range(ACTIONS):
        value = action_value(mdp, table.v, v_start, gamma, s, a)
        if value > best:
            action, best = a, value
    return action


@kernel
def walk(mdp: Mdp, table: Table, gamma: float, trail: Trail) -> tuple[int, int, float]:
    """Fill the trail. Returns its number of states, how it ends, and the sum of its rewards."""
    for start in mdp.starts:
        refresh(table, start)
    v_start = value_of_start(mdp, table.v) if table.q.shape[1] == 1 else 0.0
    s, length, ending, paid = int(mdp.starts[0]), 1, LOOPS, 0.0
    trail.states[0] = s
    while not trail.seen[s]:
        trail.seen[s] = True
        a = greedy_action(mdp, table, v_start, gamma, s)
        event, landing = mdp.event[s, a], int(mdp.landing[s, a])
        paid += mdp.reward[s, a]
        if event != END or landing != s:  # the exit from a terminal goes nowhere
            trail.states[length] = landing
            length += 1
        if event in (END, FALL):
            ending = FINISHES if event == END else FALLS
            break
        s = landing
    for i in range(length):
        trail.seen[trail.states[i]] = False
    return length, ending, paid
