"""A world that is given by a table of transitions, such as the `P` of Gymnasium's Taxi."""

import numpy as np

from algorithms.mdp import Mask, Mdp
from algorithms.transitions import Starts, Table, from_transitions
from simulator.settings import Value
from simulator.world.world import Action, World


class TableWorld(World):
    """It has no map, so its states lie in one row: state s is the cell (0, s)."""

    def __init__(self, table: Table, starts: Starts, title: str = "Table", **options: Value) -> None:
        self._mdp, self.title, self.options = from_transitions(table, starts), title, options

    @property
    def mdp(self) -> Mdp:
        return self._mdp

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(Action(str(a)) for a in range(self._mdp.actions))

    @property
    def shape(self) -> tuple[int, int]:
        return 1, self._mdp.size

    @property
    def table_shape(self) -> tuple[int]:
        return (self._mdp.size,)

    @property
    def terminals(self) -> Mask:
        return np.isin(self.all_states, self._mdp.states, invert=True)
