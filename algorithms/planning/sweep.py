"""What a planner holds, and the loop that sweeps the states for every planner."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from algorithms.engine.kernel import Record, kernel
from algorithms.exact.graph import Mask
from algorithms.mdp import Floats, Mdp
from algorithms.planning.bellman import value_of_start

EVALUATING, IMPROVING = 0, 1
NOISE = 1e-13  # the share of a value that rounding may change from sweep to sweep


@dataclass
class Sweep(Record):
    """Where a planner stands."""

    steps: int = 0  # backups so far
    episodes: int = 0  # sweeps so far
    position: int = 0  # of the next state in mdp.states
    v_start: float = 0.0
    change: float = 0.0  # the largest in this sweep
    last_change: float = 0.0  # the largest in the last whole sweep
    settled: int = 0  # the last whole sweep changed nothing that matters
    phase: int = EVALUATING
    phase_sweeps: int = 0
    switched: int = 0  # states whose action changed in the latest improvement
    improvements: int = 0
    last_s: int = -1
    last_phase: int = EVALUATING
    last_old: float = 0.0
    last_new: float = 0.0


class Plan(NamedTuple):
    v: Floats  # the newest values
    v_before: Floats  # the values that backups read: those of the sweep before, or the newest if in place
    q: Floats  # the action values of each state's latest backup
    policy: Floats  # [s, a]: probabilities
    skipped: Mask  # [s]: the states that sweeps leave as they are
    gamma: float
    in_place: bool
    tolerance: float  # a change below this counts as none
    now: Sweep


Backup = Callable[[Mdp, Plan, int], float]
Finish = Callable[[Plan], None]


@kernel
def note_change(now: Sweep, old: float, new: float) -> None:
    """Keep the largest change of the sweep. Rounding is no change."""
    if abs(new - old) > NOISE * abs(new):
        now.change = max(now.change, abs(new - old))


@kernel
def settle(plan: Plan) -> None:
    """After a sweep: note whether the values have stopped moving."""
    plan.now.settled = 1 if plan.now.last_change <= plan.tolerance else 0


@cache
def make_sweeper(backup: Backup, finish: Finish) -> Callable[[Mdp, Plan, int, int], None]:
    """The loop for one kind of backup."""

    @kernel
    def sweep(mdp: Mdp, plan: Plan, stop_step: int, stop_sweep: int) -> None:
        now, v = plan.now, plan.v
        while now.steps < stop_step and now.episodes < stop_sweep and not now.settled:
            if now.position == 0:
                for each in mdp.states:
                    plan.v_before[each] = v[each]
                now.v_start, now.change = value_of_start(mdp, v), 0.0

            s = int(mdp.states[now.position])
            if not plan.skipped[s]:
                old, new = v[s], backup(mdp, plan, s)
                v[s] = new
                if plan.in_place:
                    plan.v_before[s] = new
                    if is_start(mdp, s):
                        now.v_start += (new - old) / len(mdp.starts)
                now.last_s, now.last_phase, now.last_old, now.last_new = s, now.phase, old, new
                note_change(now, old, new)

            now.steps += 1
            now.position += 1
            if now.position == len(mdp.states):
                now.position, now.last_change = 0, now.change
                now.episodes += 1
                finish(plan)

    return sweep


@kernel
def is_start(mdp: Mdp, s: int) -> bool:
    """A binary search, as the starts ascend."""
    low, high = 0, len(mdp.starts) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if mdp.starts[middle] < s else (low, middle)
    return bool(mdp.starts[low] == s)
