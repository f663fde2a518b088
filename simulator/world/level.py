"""A level: its map, its rules and the learner settings that its file names."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import Floats, Mdp
from simulator.settings import LEARNER_SETTINGS, Rules, Value
from simulator.world.dynamics import ACTIONS, build_mdp
from simulator.world.tiles import ROCK, TERMINAL
from simulator.world.world import Action, World

LONGEST_SIDE = 1000


class Tile(NamedTuple):
    kind: int
    reward: float | None = None  # None pays what the rules say for this kind
    symbol: str = ""  # as it stands in the file; empty if it has none yet

    @property
    def meaning(self) -> tuple[int, float | None]:
        """Equal for tiles that differ only in how they are written."""
        return self.kind, None if self.kind == ROCK else self.reward


@dataclass(frozen=True, eq=False)
class Level(World):
    """Never changed in place: an edit makes a new one."""

    title: str
    cells: NDArray[np.int32]  # [row, column]: indices into `tiles`
    tiles: tuple[Tile, ...]
    rules: Rules = field(default_factory=Rules)
    wind: tuple[int, ...] = ()  # one upward push a column, or empty
    options: Mapping[str, Value] = field(default_factory=dict)  # learner settings, gamma among them
    note: str = ""  # what to watch for
    text: str = ""  # the text it was read from, whose comments a save keeps
    notices: tuple[str, ...] = ()  # what the reader should be told about how the text was understood

    @property
    def rows(self) -> int:
        return int(self.cells.shape[0])

    @property
    def columns(self) -> int:
        return int(self.cells.shape[1])

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return np.array([tile.kind for tile in self.tiles], np.uint8)[self.cells]

    @property
    def rewards(self) -> Floats:
        """[row, column]: each tile's own reward."""
        usual = (self.rules.step, self.rules.step, self.rules.pit, self.rules.terminal, 0.0)
        paid = [usual[tile.kind] if tile.reward is None else tile.reward for tile in self.tiles]
        return np.array(paid, np.float64)[self.cells]

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def mdp(self) -> Mdp:
        return _mdp_of(self)

    @property
    def actions(self) -> tuple[Action, ...]:
        return ACTIONS

    @cached_property
    def reward_scale(self) -> float:
        return float(np.abs(self.rewards).max()) or 1.0

    @property
    def best_ending(self) -> float:
        return float(self.rewards[self.kinds == TERMINAL].max(initial=0.0))

    @property
    def delay_is_free(self) -> bool:
        return self.rules.step == 0

    def changed(self, values: Mapping[str, Value]) -> "Level":
        """A copy with some rules or learner settings overruled by parsed `values`."""
        options = {name: value for name, value in values.items() if name in LEARNER_SETTINGS}
        return replace(self, rules=self.rules.changed(values), options={**self.options, **options})


@lru_cache(maxsize=2)
def _mdp_of(level: Level) -> Mdp:
    """Kept for the latest levels alone, since undo holds many."""
    return build_mdp(level.kinds, level.rewards, level.rules, level.wind)
