"""The one loop that sweeps the states for every planner. A step is a backup, and an episode is a sweep."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from algorithms.engine.binding import bind
from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Mask, Mdp
from algorithms.memory import Array, Declaration
from algorithms.method import Method
from algorithms.planning.bellman import value_of_start
from algorithms.planning.counters import Counters, note_change


class Plan(NamedTuple):
    """The memory of one run."""

    counters: Counters
    v: Floats  # the newest values
    v_before: Floats  # the values that backups read: those of the sweep before, or the newest if in place
    q: Floats  # the action values of each state's latest backup
    skipped: Mask  # the states that sweeps leave as they are
    own: tuple[Any, ...]  # what the method declares


class Hyperparameters(NamedTuple):
    gamma: float
    in_place: bool
    tolerance: float  # a change below this counts as none
    own: tuple[Any, ...]  # the method's own settings
    threshold: float = 0.0  # the values have settled when a sweep changes none by more


def memory_of(method: Method) -> dict[str, Declaration]:
    """In the order of Plan, and then of its `own`."""
    values = Array(("states",), holds="any")
    common: dict[str, Declaration] = {"counters": Counters, "v": values, "v_before": values, "q": Array(holds="any")}
    return {**common, "skipped": Array(("states",), holds="flag", saved=False), **method.memory}


def symbols_of(method: Method) -> dict[str, str]:
    """What a planner's functions may name, as expressions in `plan` and `hyper`."""
    return {
        **{name: f"plan.{name}" for name in ("counters", "q")},
        **{name: f"hyper.{name}" for name in ("gamma", "tolerance", "threshold")},
        "v": "plan.v_before",
        "v_start": "plan.counters.v_start",
        **{each.symbol: f"hyper.own[{i}]" for i, each in enumerate(method.own_settings)},
        **{name: f"plan.own[{i}]" for i, name in enumerate(method.memory)},
    }


@cache
def make_loop(method: Method, actions: int, branches: int) -> Callable[[Mdp, Plan, Hyperparameters, int, int], None]:
    symbols = symbols_of(method) | {"mdp": "mdp", "s": "s"}
    backup = bind(method.rule, "mdp, plan, hyper, s", symbols)
    after_sweep = bind(method.after_sweep or stop_if_settled, "mdp, plan, hyper", symbols)

    @kernel
    def sweep(mdp: Mdp, plan: Plan, hyper: Hyperparameters, stop_step: int, stop_sweep: int) -> None:
        counters, v = plan.counters, plan.v
        # These widths change nothing. They let the compiler unroll loops.
        assert plan.q.shape[1] == actions and mdp.outcomes.shape[1] == branches
        while counters.steps < stop_step and counters.episodes < stop_sweep and not counters.stopped:
            if counters.position == 0:
                for each in mdp.states:
                    plan.v_before[each] = v[each]
                counters.v_start, counters.change = value_of_start(mdp, v), 0.0

            s = int(mdp.states[counters.position])
            if not plan.skipped[s]:
                old, new = v[s], backup(mdp, plan, hyper, s)
                v[s] = new
                if hyper.in_place:
                    plan.v_before[s] = new
                    if is_start(mdp, s):
                        counters.v_start += (new - old) / len(mdp.starts)
                counters.last_s, counters.last_old = s, old
                note_change(counters, old, new)

            counters.steps += 1
            counters.position += 1
            if counters.position == len(mdp.states):
                counters.position, counters.last_change = 0, counters.change
                counters.episodes += 1
                after_sweep(mdp, plan, hyper)

    return sweep


@kernel
def stop_if_settled(counters: Counters, threshold: float) -> None:
    counters.stopped = 1 if counters.last_change <= threshold else 0


@kernel
def is_start(mdp: Mdp, s: int) -> bool:
    """A binary search, as the starts ascend."""
    low, high = 0, len(mdp.starts) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if mdp.starts[middle] < s else (low, middle)
    return bool(mdp.starts[low] == s)
