"""A policy that the user gives. It is a value of the setting `policy`."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from algorithms.mdp import Floats, Indices, Mask
from simulator.errors import InputError
from simulator.formatting import counted
from simulator.world.world import World


class GivenPolicy(str):
    """As text it is its name, such as that of the file that it came from. Where it has no action, it acts at random."""

    chances: Floats  # [holding, row, column, action]; all 0 in a cell with no action
    actions: tuple[str, ...]

    def __new__(cls, name: str, chances: Floats, actions: Sequence[str]) -> Self:
        self = super().__new__(cls, name)
        self.chances, self.actions = chances, tuple(actions)
        return self

    @classmethod
    def of(cls, name: str, world: World, weights: Floats) -> Self:
        """From [s, a], for every state or for those with nothing held. It keeps nothing where nobody acts."""
        weights = np.tile(weights.astype(np.float64), (world.mdp.size // len(weights), 1))
        weights[~_ever_acts(world)] = 0
        layers = _shares(weights).reshape(world.layers, *world.shape, -1)
        return cls(name, layers, [each.name for each in world.actions])

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return GivenPolicy, (str(self), self.chances, self.actions)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, GivenPolicy) or (str(self), self.actions) != (str(other), other.actions):
            return False
        return self is other or np.array_equal(self.chances, other.chances)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(str(self))

    def table(self, world: World) -> Floats:
        """[s, a]. The world may have been edited since: cells and actions that are gone are left out."""
        table = _shares(self._weights(world))
        table[~table.any(axis=1)] = 1 / world.mdp.actions
        return table

    def check(self, world: World) -> None:
        """Refuse a world that it was not made for."""
        layers, *shape, _ = self.chances.shape
        if tuple(shape) != world.shape:
            sizes = (f"{rows:,} × {columns:,}" for rows, columns in (shape, world.shape))
            raise InputError("the policy {} is for a map of {}, and this one is {}".format(self, *sizes))
        if layers not in (1, world.layers):
            raise InputError(f"the policy {self} is for a map with other items, keys or chests")
        known = [each.name for each in world.actions]
        for a, name in enumerate(self.actions):
            if name not in known and self.chances[..., a].any():
                raise InputError(f"the policy {self} has the action {name}, and here there are only {', '.join(known)}")

    def notice(self, world: World) -> str:
        """Names the cells in which it has no action, and has a choice to make."""
        states = _with_a_choice(world)
        cells = sorted({*world.cells_of(states[~self._weights(world)[states].any(axis=1)])})
        if not cells:
            return ""
        some = " ".join(str(list(cell)) for cell in cells[:4]) + " ..." * (len(cells) > 4)
        return f"the policy {self} has no arrow in {counted(len(cells), 'cell')}, so it acts at random there: {some}"

    def _weights(self, world: World) -> Floats:
        weights = np.zeros((world.layers, *world.shape, len(world.actions)))
        rows, columns = np.minimum(world.shape, self.chances.shape[1:3])
        mine = self.chances[: world.layers if len(self.chances) == world.layers else 1, :rows, :columns]
        for a, action in enumerate(world.actions):
            if action.name in self.actions:
                weights[:, :rows, :columns, a] = mine[..., self.actions.index(action.name)]
        return weights.reshape(world.mdp.size, -1)


def _shares(weights: Floats) -> Floats:
    totals = weights.sum(axis=1, keepdims=True)
    shares: Floats = weights / np.where(totals > 0, totals, 1)
    return shares


def _ever_acts(world: World) -> Mask:
    return np.isin(world.all_states, np.concatenate([world.mdp.states, *(s.world.mdp.states for s in world.stages)]))


def _with_a_choice(world: World) -> Indices:
    """On a jump, or on a terminal that pays on exit, every action does the same."""
    mdp, states = world.mdp, world.mdp.states
    differs = [(table[states] != table[states, :1]).any(axis=1) for table in (mdp.landing, mdp.reward)]
    choosing: Indices = states[differs[0] | differs[1]]
    return choosing
