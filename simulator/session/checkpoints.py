"""Saved states to rewind to, in bounded memory: close together near the present and sparse far from it."""

import bisect
from typing import NamedTuple

import numpy as np

from simulator.session.runner import State
from simulator.settings import Settings
from simulator.world.level import Level

MAX_CHECKPOINTS = 1024
MAX_BYTES = 150_000_000  # but one is always kept


class Setup(NamedTuple):
    level: Level
    settings: tuple[Settings, ...]


class Checkpoint(NamedTuple):
    tick: int
    setup: Setup
    states: tuple[State, ...]  # empty for a run that has not begun
    born: tuple[int, ...]  # the tick at which each runner started

    @property
    def size(self) -> int:
        programs = sum(state.program.size for state in self.states if state.program)
        return programs + sum(array.nbytes for state in self.states for array in state.arrays.values())


class Checkpoints:
    def __init__(self) -> None:
        self.saved: list[Checkpoint] = []
        self._ticks: list[int] = []
        self.size = 0  # in bytes

    def add(self, checkpoint: Checkpoint) -> None:
        place = bisect.bisect_left(self._ticks, checkpoint.tick)
        if self._ticks[place : place + 1] == [checkpoint.tick]:
            return
        self.saved.insert(place, checkpoint)
        self._ticks.insert(place, checkpoint.tick)
        self.size += checkpoint.size
        while len(self.saved) > 1 and (len(self.saved) > MAX_CHECKPOINTS or self.size > MAX_BYTES):
            # Drop the one that leaves the smallest gap, where gaps near the newest checkpoint count for more.
            ticks = np.array([0, *self._ticks, 2 * self._ticks[-1]], np.float64)
            distance = np.abs(ticks[1:-1] - checkpoint.tick)
            missed = (ticks[2:] - ticks[:-2]) / np.sqrt(distance + 1)
            self._drop(int(np.where(distance == 0, np.inf, missed).argmin()))

    def copy(self) -> "Checkpoints":
        twin = Checkpoints()
        twin.saved, twin._ticks, twin.size = self.saved.copy(), self._ticks.copy(), self.size
        return twin

    def make_room(self) -> None:
        """If there is no room for a second, drop the first before the second is made."""
        if len(self.saved) == 1 and 2 * self.size > MAX_BYTES:
            self._drop(0)

    def latest(self, tick: int) -> Checkpoint | None:
        place = bisect.bisect_right(self._ticks, tick)
        return self.saved[place - 1] if place else None

    def drop_from(self, tick: int) -> None:
        while self._ticks and self._ticks[-1] >= tick:
            self._drop(-1)

    def _drop(self, place: int) -> None:
        self.size -= self.saved.pop(place).size
        del self._ticks[place]
