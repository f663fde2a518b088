"""Reads a policy from an array: of one action a state, or of each action's chance."""

from typing import Any

import numpy as np

from algorithms.mdp import NONE, Floats
from simulator.errors import InputError
from simulator.world.given_policy import GivenPolicy
from simulator.world.world import World

SLACK = 1e-4  # by which chances may miss a sum of 1


def from_array(given: Any, name: str, world: World) -> GivenPolicy:
    """By state, or by row and column. NaN, the action -1 and a row of zeros stand for no action."""
    try:
        array = np.array(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError("a policy's array holds numbers, in rows of one length; give arrows as one text") from None
    actions, places = world.mdp.actions, [(world.mdp.size,), world.table_shape]
    by_holding = (world.layers, *world.table_shape)
    if array.shape[:-1] in (*places, by_holding) and array.shape[-1] == actions and array.shape != world.table_shape:
        return GivenPolicy.of(name, world, _chances(np.where(np.isnan(array), 0, array).reshape(-1, actions)))
    if array.shape in (*places, by_holding):
        return GivenPolicy.of(name, world, _marked(array.ravel(), world))
    shapes = [" or ".join(dict.fromkeys(str((*place, *last)) for place in places)) for last in ((), (actions,))]
    raise InputError(
        f"a policy for {world.title} is an array of actions with the shape {shapes[0]}, "
        f"or of chances with the shape {shapes[1]}; this one has {array.shape}"
    )


def _marked(choices: Floats, world: World) -> Floats:
    numbers = np.arange(world.mdp.actions)
    if len(wrong := choices[~(np.isin(choices, [NONE, *numbers]) | np.isnan(choices))]):
        raise InputError(f"the policy has the action {wrong[0]:g}, and those of {world.title} are 0 to {numbers[-1]}")
    marked: Floats = (choices[:, None] == numbers) * 1.0
    return marked


def _chances(rows: Floats) -> Floats:
    """A row of zeros and ones marks the actions that share evenly."""
    is_mask = np.isin(rows, (0, 1)).all(axis=1)
    sums_to_1 = np.abs(rows.clip(0, 2).sum(axis=1) - 1) <= SLACK
    if len(wrong := np.flatnonzero(~(is_mask | sums_to_1) | (rows < 0).any(axis=1))):
        raise InputError(
            f"the policy's chances in state {wrong[0]} are {rows[wrong[0]].tolist()}, "
            "and must be at least 0 and sum to 1; for the greedy policy of a table of values, give q.argmax(axis=-1)"
        )
    return rows
