"""What a method can keep from step to step. Allocating, resizing, saving and checking follow from it."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats

Ints = NDArray[np.int64]

# The lengths that depend on the world or the settings.
Axis = Literal[
    "states",
    "actions",
    "columns",  # of the method's table of values: the actions for Q, and 1 for V
    "features",  # the states, for a table
    "pairs",  # states × actions
    "weights",  # features × columns
    "steps",  # the most in an episode
    "episodes",  # those whose returns are kept
]

# What a number may be, which a snapshot is checked against. A "state", "action" or "pair" may also be NONE, a "chance"
# is part of a row that sums to 1, and "any" may be infinite or NaN.
Kind = Literal["value", "any", "chance", "count", "flag", "state", "action", "outcome", "pair"]

State = Annotated[int, "state"]
Action = Annotated[int, "action"]
Flag = Annotated[int, "flag"]
AnyNumber = Annotated[float, "any"]  # infinite or NaN, too


class Array(NamedTuple):
    """A table of numbers. A "first guess" is the run's initial value, and "uniform" is 1 / actions."""

    shape: tuple[Axis | int, ...] = ("states", "actions")
    first: float | Literal["first guess", "uniform"] = 0
    holds: Kind = "value"
    saved: bool = True  # False for scratch space


POLICY = Array(first="uniform", holds="chance")


@dataclass
class Record:
    """A few named ints and floats. Declare one as a dataclass with defaults, and list the class in the memory."""


class Pairs(NamedTuple):
    """A list of state-action pairs with two numbers each."""

    size: Ints  # [1]: how many are in use
    s: Ints
    a: Ints
    value: Floats  # such as a reward or a trace
    alpha: Floats  # the pair's step size when it was listed


class PairList(NamedTuple):
    """Declares `Pairs`, empty at first. A list of "weights" holds features and columns in place of s and a."""

    capacity: Literal["pairs", "weights", "steps"] | int
    per_episode: bool = False  # whether each episode begins with it empty
    columns: type[Any] = Pairs  # or another NamedTuple that begins with size, s and a


Declaration = Array | PairList | type[Record]


@kernel
def length(pairs: Pairs) -> int:
    return int(pairs.size[0])


@kernel
def clear(pairs: Pairs) -> None:
    pairs.size[0] = 0


@kernel
def append(pairs: Pairs, s: int, a: int, value: float, alpha: float) -> int:
    """Add a pair, and return its place. Compiled code checks no index, so a full list reuses its last place."""
    i = min(length(pairs), len(pairs.s) - 1)
    pairs.s[i], pairs.a[i], pairs.value[i], pairs.alpha[i] = s, a, value, alpha
    pairs.size[0] = i + 1
    return i


@kernel
def pair_at(pairs: Pairs, i: int) -> tuple[int, int]:
    return int(pairs.s[i]), int(pairs.a[i])
