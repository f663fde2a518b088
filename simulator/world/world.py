"""What a run works on: an MDP, and what its states and actions are. A `Level` is one kind of world."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import END, Indices, Mdp
from simulator.settings import Settings, Value

Cell = tuple[int, int]


class Action(NamedTuple):
    name: str
    direction: Cell = (0, 0)  # down, right


class World(ABC):
    title: str
    options: Mapping[str, Value]  # the learner settings that it names, gamma among them

    @property
    @abstractmethod
    def mdp(self) -> Mdp: ...

    @property
    @abstractmethod
    def actions(self) -> tuple[Action, ...]: ...

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """The rows and columns of cells that the states lie on."""

    @property
    def settings(self) -> Settings:
        """The defaults, overruled by this world's options."""
        return Settings().changed(self.options)

    @property
    def reward_scale(self) -> float:
        """The size of the largest reward, or 1 if all are zero."""
        return float(np.abs(self.mdp.reward).max()) or 1.0

    @property
    def best_ending(self) -> float:
        """The most that ending an episode can pay, or 0 if that is more."""
        return float(self.mdp.reward[self.mdp.event == END].max(initial=0.0))

    @property
    def delay_is_free(self) -> bool:
        """Whether an ordinary step costs nothing."""
        return False

    @property
    def all_states(self) -> Indices:
        return np.arange(self.mdp.size, dtype=np.uint32)

    def state_at(self, cell: Cell) -> int:
        return cell[0] * self.shape[1] + cell[1]

    def cell(self, state: int) -> Cell:
        return divmod(int(state), self.shape[1])

    def cells_of(self, states: Indices) -> list[Cell]:
        columns = self.shape[1]
        return [divmod(state, columns) for state in states.tolist()]

    def coordinates(self) -> NDArray[np.int32]:
        """[2, s]: the row and column of each state."""
        return np.indices(self.shape, np.int32).reshape(2, -1)

    def renumbered_from(self, old: "World") -> NDArray[np.int64] | None:
        """[old state]: its number in this world, or -1 if it is gone. None if the two number their states alike."""
        if old.shape == self.shape:
            return None
        row, column = old.coordinates().astype(np.int64)
        return np.where((row < self.shape[0]) & (column < self.shape[1]), row * self.shape[1] + column, -1)
