"""A run's learning curves, in bounded memory."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.storage import Arrays
from algorithms.mdp import Floats, Indices, Mdp

MAX_MARKS = 512
MAX_PROBES = 128


class Mark(NamedTuple):
    """Running totals at the end of an episode, so that the mean between any two marks is exact."""

    episodes: float
    steps: float
    total_return: float = 0.0
    falls: float = 0.0
    change: float = math.nan  # a planner's largest in that sweep
    greedy_return: float = math.nan  # NaN unless the greedy path reaches a terminal


@dataclass(frozen=True, eq=False)
class History:
    """A mark every `stride` episodes. When there are too many, every other one goes and the stride doubles."""

    probes: Indices  # the states whose values are kept: all, or an even sample on a large level
    rows: tuple[Floats, ...] = ()  # a Mark, then the value of each probe
    stride: int = 1

    @classmethod
    def begin(cls, mdp: Mdp) -> "History":
        picks = np.linspace(0, len(mdp.states) - 1, min(len(mdp.states), MAX_PROBES))
        return cls(mdp.states[picks.round().astype(int)])

    @classmethod
    def from_arrays(cls, arrays: Arrays, stride: int) -> "History":
        """A column that is missing has its default."""
        missing = {name: np.full(len(arrays["values"]), usual) for name, usual in Mark._field_defaults.items()}
        table = np.column_stack([*((missing | arrays)[name] for name in Mark._fields), arrays["values"]])
        return cls(
            arrays["probes"].astype(np.uint32).reshape(arrays["values"].shape[1]), (*table.astype(float),), stride
        )

    def arrays(self) -> Arrays:
        return {name: self.column(name) for name in Mark._fields} | {"values": self.values, "probes": self.probes}

    def renumbered(self, numbers: NDArray[np.int64]) -> "History":
        """For a world in which each state has a new number, or -1 if it is gone."""
        probes = numbers[self.probes]
        columns = np.concatenate([np.ones(len(Mark._fields), bool), probes >= 0])
        return History(probes[probes >= 0].astype(np.uint32), tuple(row[columns] for row in self.rows), self.stride)

    @property
    def next_episode(self) -> int:
        return len(self.rows) * self.stride

    def added(self, mark: Mark, values: Floats) -> "History":
        rows = (*self.rows, np.concatenate([mark, values]))
        if len(rows) > MAX_MARKS:
            return replace(self, rows=rows[::2], stride=2 * self.stride)
        return replace(self, rows=rows)

    @cached_property
    def table(self) -> Floats:
        return np.array(self.rows)

    def column(self, name: str) -> Floats:
        return self.table[:, Mark._fields.index(name)]

    @property
    def values(self) -> Floats:
        """[mark, probe]."""
        return self.table[:, len(Mark._fields) :]

    def per_episode(self, total: str, marks: int = 1) -> Floats:
        """At each mark but the first: the mean an episode of a running total, over the last so many marks."""
        ends = np.arange(1, len(self.rows))
        begins = np.maximum(ends - marks, 0)
        totals = self.column(total)
        return (totals[ends] - totals[begins]) / ((ends - begins) * self.stride)
