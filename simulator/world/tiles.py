"""The kinds of tile, in one table. The reader, the writer, the dynamics and `check` all follow from it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import END, FALL, ONWARD, Mask


class Kind(NamedTuple):
    name: str  # in a legend
    symbol: str  # the usual one
    pays: str  # the rule that gives its reward, unless the tile has its own
    then: int = ONWARD  # what follows a move into it
    blocks: bool = False  # it cannot be entered, and its reward is for bumping into it
    collected: bool = False  # entering picks it up, and it is grass from then on
    locked: bool = False  # it is collected, or stops blocking, only once a key is held
    unlocks: bool = False
    jumps: bool = False  # every action taken in it leads to one cell, and its reward is for that


KINDS = (
    Kind("grass", ".", pays="step"),
    Kind("start", "S", pays="step"),
    Kind("pit", "X", pays="pit", then=FALL),
    Kind("terminal", "T", pays="terminal", then=END),
    Kind("rock", "#", pays="bump", blocks=True),
    Kind("jump", "J", pays="step", jumps=True),
    Kind("item", "I", pays="terminal", collected=True),
    Kind("key", "K", pays="step", collected=True, unlocks=True),
    Kind("door", "D", pays="bump", blocks=True, locked=True),
    Kind("chest", "C", pays="terminal", collected=True, locked=True),
)
GRASS, START, PIT, TERMINAL, ROCK, JUMP, ITEM, KEY, DOOR, CHEST = range(len(KINDS))
KIND_NAMES = tuple(kind.name for kind in KINDS)
BASIC_KINDS = (GRASS, START, PIT, TERMINAL, ROCK)  # their symbols need no legend


class Tile(NamedTuple):
    kind: int
    reward: float | None = None  # None pays what the rules say for this kind
    symbol: str = ""  # as it stands in the file; empty if it has none yet
    target: str = ""  # of a jump: the symbol of the cell that it leads to
    is_target: bool = False  # whether a jump leads here, so that no other cell may share the symbol

    @property
    def meaning(self) -> tuple[object, ...]:
        """Equal for tiles that differ only in how they are written."""
        return self.kind, self.reward, self.target, self.symbol if self.is_target else ""


def having(trait: str, kinds: NDArray[np.uint8]) -> Mask:
    """Where `kinds` have one of the traits in `Kind`, such as "blocks"."""
    return np.array([getattr(kind, trait) for kind in KINDS], np.bool_)[kinds]
