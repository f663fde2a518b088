"""A user's `sweep` as a method. The function does a whole sweep at once, which is then shown state by state."""

from functools import lru_cache
from typing import Any

import numpy as np

from algorithms.mdp import FALL, Floats, Mdp
from algorithms.memory import POLICY, Array
from algorithms.method import parameters
from algorithms.methods import METHODS
from simulator.errors import InputError
from simulator.own_code.own_method import OwnMethod, checked_parameters, one_table
from simulator.own_code.program import Program
from simulator.world.table import Transition, table_of
from simulator.world.world import World

SYMBOLS = ("v", "q", "P", "gamma", "policy", "states", "actions")
MAX_TRANSITIONS = 3_000_000
TRANSITIONS_A_PATIENCE = 20_000  # a sweep over so many is given as long as one update


def sweep_method(name: str, program: Program) -> OwnMethod:
    sweep, source = program.entry, program.source
    symbols = checked_parameters(sweep, source, SYMBOLS)
    table, evaluates = one_table(sweep, source, symbols), "policy" in symbols
    like = METHODS["policy-evaluation" if evaluates else "q-iteration" if table == "Q" else "value-iteration"]
    coming = {"next_q": Array(holds="any"), "next_v": Array(("states",), holds="any")}  # when the sweep is over
    return OwnMethod(
        kind="sweep",
        source=source,
        name=name,
        title=source.name,
        summary="your own planner",
        family="planning",
        target=like.target,
        table=table,
        rule=like.rule,
        formula=like.formula,
        explain=like.explain,
        pseudocode=("Call your sweep", "Show its values state by state", like.pseudocode[-1]),
        settings=tuple(each for each in like.settings if each != "sweeps"),
        memory=coming | ({"policy": POLICY} if evaluates else {}),
    )


def swept(program: Program, world: World, table: Floats, gamma: float, policy: Floats | None) -> Floats:
    """What the user's sweep makes of a table, [s] or [s, a]. The states without actions are 0 in what it is given."""
    mdp, sweep = world.mdp, program.entry
    new, place = np.zeros(table.shape), f"{program.source.place(sweep)}: {sweep.__name__}"
    new[mdp.states] = table[mdp.states]
    values = {
        "v": new,
        "q": new,
        "P": transitions_of(world),
        "gamma": gamma,
        "states": mdp.size,
        "actions": mdp.actions,
    }
    values["policy"] = None if policy is None else policy.copy()
    with program.running(patience=1 + _count(mdp) / TRANSITIONS_A_PATIENCE):
        returned = sweep(**{name: values[name] for name in parameters(sweep) if name in values})
    if len(undefined := mdp.states[np.isnan(new[mdp.states]).reshape(len(mdp.states), -1).any(axis=1)]):
        raise InputError(f"{place} wrote NaN in state {undefined[0]}; look for 0/0 or inf - inf")
    is_table = isinstance(returned, np.ndarray | list) and len(returned) == len(new)
    if is_table and np.array_equal(new[mdp.states], table[mdp.states]) and _has_other_values(returned, new):
        name = "v" if table.ndim == 1 else "q"
        raise InputError(f"{place} must change {name} in place, as with {name}[:] = new; what it returns is ignored")
    return new


def _has_other_values(returned: Any, table: Floats) -> bool:
    """As a new table of values has, unlike a policy, which is of whole numbers or of another shape."""
    found = np.asarray(returned)
    return found.shape == table.shape and found.dtype.kind == "f" and not np.array_equal(found, table)


def _count(mdp: Mdp) -> int:
    return int(mdp.size * mdp.outcomes.size + np.count_nonzero(mdp.event == FALL) * len(mdp.starts))


@lru_cache(maxsize=2)
def transitions_of(world: World) -> dict[int, dict[int, list[Transition]]]:
    """P[s][a], as in Gymnasium."""
    mdp = world.mdp
    if _count(mdp) > MAX_TRANSITIONS:
        raise InputError(
            f"P would list about {_count(mdp):,} transitions; the limit for a sweep is {MAX_TRANSITIONS:,}"
        )
    return table_of(mdp)
