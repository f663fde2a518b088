"""One map with its rules: what the dynamics are built from. `Level` adds its later maps and its text."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.settings import Rules
from simulator.world.moves import Cell, Wall
from simulator.world.tiles import KINDS, Tile


@dataclass(frozen=True, eq=False)
class Layout:
    title: str
    cells: NDArray[np.int32]  # [row, column]: indices into `tiles`
    tiles: tuple[Tile, ...]
    rules: Rules = field(default_factory=Rules)
    wind: tuple[int, ...] = ()  # one upward push a column, or empty
    walls: tuple[Wall, ...] = ()  # sorted

    @property
    def rows(self) -> int:
        return int(self.cells.shape[0])

    @property
    def columns(self) -> int:
        return int(self.cells.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return np.array([tile.kind for tile in self.tiles], np.uint8)[self.cells]

    @property
    def bump(self) -> float | None:
        """What a blocked move pays, or None if it pays as the cell does."""
        return None if isinstance(self.rules.bump, str) else self.rules.bump

    def reward_of(self, tile: Tile) -> float | None:
        """Its own reward, or else the rule's. None for a rock or door that has neither."""
        if tile.reward is not None:
            return tile.reward
        usual = self.rules.get(KINDS[tile.kind].pays)
        return None if isinstance(usual, str) else usual

    @cached_property
    def jumps(self) -> dict[Cell, Cell]:
        """Where each jump on this map leads."""
        jumps: dict[Cell, Cell] = {}
        for index, tile in enumerate(self.tiles):
            if tile.target and (sources := self.cells_with([index])):
                jumps |= dict.fromkeys(sources, self.cells_marked(tile.target)[0])
        return jumps

    def cells_marked(self, symbol: str) -> list[Cell]:
        """The cells that a jump to this symbol could lead to. In a valid level there is one."""
        return self.cells_with([at for at, tile in enumerate(self.tiles) if tile.is_target and tile.symbol == symbol])

    def cells_with(self, tiles: list[int]) -> list[Cell]:
        return [(row, column) for row, column in np.argwhere(np.isin(self.cells, tiles)).tolist()]
