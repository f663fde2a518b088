"""Gymnasium's form of a model, `P[s][a]`: a world that is given by one, such as Taxi, and any world as one."""

import numpy as np

from algorithms.mdp import END, FALL, NONE, Mask, Mdp, layer_start
from algorithms.transitions import Starts, Table, from_transitions
from simulator.settings import Value
from simulator.world.world import Action, World

Transition = tuple[float, int, float, bool]  # chance, next state, reward, terminated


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


def branches(mdp: Mdp, s: int, a: int) -> list[tuple[Transition, int]]:
    """Each transition with its outcome. A state in which the agent never acts ends the episode for nothing."""
    if not mdp.acts_in(s):
        return [((1.0, s, 0.0, True), NONE)]
    found = []
    for chance, outcome in mdp.branches(s, a):
        landing, r, event = mdp.landing.item(s, outcome), mdp.reward.item(s, outcome), mdp.event.item(s, outcome)
        places = (mdp.starts + layer_start(mdp, landing)).tolist() if event == FALL else [landing]
        found += [((chance / len(places), place, r, event == END), outcome) for place in places]
    return found


def table_of(mdp: Mdp) -> dict[int, dict[int, list[Transition]]]:
    return {s: {a: [each for each, _ in branches(mdp, s, a)] for a in range(mdp.actions)} for s in range(mdp.size)}
