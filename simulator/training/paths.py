"""A greedy path, and its description."""

from typing import NamedTuple

from algorithms.greedy_path import FALLS, FINISHES, Trail, new_trail, walk
from algorithms.learning.linear import Table
from algorithms.mdp import Indices, Mdp
from simulator.world.level import Cell, Level


class GreedyPath(NamedTuple):
    """From the first start, without slips. It stops at a terminal, in a pit, or on the first cell met twice."""

    states: Indices
    ending: int  # FINISHES, FALLS or LOOPS
    paid: float  # the undiscounted return

    @property
    def steps(self) -> int:
        return len(self.states) - 1

    @property
    def reaches_terminal(self) -> bool:
        return self.ending == FINISHES

    def cells(self, level: Level) -> list[Cell]:
        return level.cells_of(self.states)

    def __str__(self) -> str:
        steps = f"{self.steps:,} step{'' if self.steps == 1 else 's'}"
        if self.reaches_terminal:
            return f"{steps}, return {round(self.paid, 10) + 0.0:.6g}"
        return f"{'falls' if self.ending == FALLS else 'loops'} after {steps}"


def traced(trail: Trail, walked: tuple[int, int, float]) -> GreedyPath:
    length, ending, paid = walked
    return GreedyPath(trail.states[:length].copy(), ending, float(paid))


def greedy_path_of(mdp: Mdp, table: Table, gamma: float) -> GreedyPath:
    trail = new_trail(mdp)
    return traced(trail, walk(mdp, table, gamma, trail))
