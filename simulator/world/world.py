"""What a run works on: an MDP, and what its states and actions are. A `Level` is one kind of world."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import END, Indices, Mask, Mdp
from simulator.settings import Settings, Value
from simulator.world.holdings import Holdings
from simulator.world.moves import Action, Cell

__all__ = ["Action", "Cell", "Stage", "World"]


class Stage(NamedTuple):
    """A change of the world during a run. It has the same states and actions afterwards."""

    unit: str  # "steps" or "episodes"
    count: int  # type: ignore[assignment]  # from the beginning of the run
    world: "World"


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
    def table_shape(self) -> tuple[int, ...]:
        """How the tables that users see are indexed."""
        return self.shape

    @property
    @abstractmethod
    def terminals(self) -> Mask:
        """In `table_shape`: where episodes end."""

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

    @property
    def stages(self) -> tuple[Stage, ...]:
        """The later changes, which take place in this order."""
        return ()

    @property
    def holdings(self) -> Holdings:
        """State s is holding × cells + row × columns + column."""
        return Holdings()

    @property
    def layers(self) -> int:
        """The number of holdings."""
        return len(self.holdings.bits)

    def direction_of(self, outcome: int) -> Cell:
        """The way that an outcome sets off, before any wind."""
        return self.actions[outcome % len(self.actions)].direction

    def state_at(self, cell: Cell, holding: int = 0) -> int:
        rows, columns = self.shape
        return (holding * rows + cell[0]) * columns + cell[1]

    def holding_of(self, state: int) -> int:
        rows, columns = self.shape
        return int(state) // (rows * columns)

    def cell(self, state: int) -> Cell:
        rows, columns = self.shape
        return divmod(int(state) % (rows * columns), columns)

    def cells_of(self, states: Indices) -> list[Cell]:
        rows, columns = self.shape
        return [divmod(state % (rows * columns), columns) for state in states.tolist()]

    def by_holding(self, table: NDArray[Any]) -> NDArray[Any]:
        """[s, ...] as users see it: for each holding, in `table_shape`."""
        return table.reshape(self.layers, *self.table_shape, *table.shape[1:])

    def summed_by_cell(self, amounts: Mapping[int, float]) -> dict[Cell, float]:
        """Amounts by state, such as the chances of ending there, added up over the holdings."""
        sums: dict[Cell, float] = {}
        for state, amount in amounts.items():
            sums[self.cell(state)] = sums.get(self.cell(state), 0.0) + amount
        return sums

    def coordinates(self) -> NDArray[np.int32]:
        """[2, s]: the row and column of each state."""
        return np.tile(np.indices(self.shape, np.int32).reshape(2, -1), self.layers)

    def renumbered_from(self, old: "World") -> NDArray[np.int64] | None:
        """[old state]: its number in this world, or -1 if it is gone. None if the two number their states alike."""
        if (old.shape, old.holdings) == (self.shape, self.holdings):
            return None
        (rows, columns), (row, column) = self.shape, old.coordinates().astype(np.int64)
        holding = self.holdings.renumbered_from(old.holdings).repeat(old.shape[0] * old.shape[1])
        kept = (row < rows) & (column < columns) & (holding >= 0)
        return np.where(kept, (holding * rows + row) * columns + column, -1)
