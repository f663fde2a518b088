"""A finite Markov decision process, as the arrays that learners sample and planners sweep."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.uint32]

ACTIONS = 4

# What follows a move: go on from where it landed, go on from a start, or end the episode.
ONWARD, FALL, END = 0, 1, 2


class Mdp(NamedTuple):
    """Action a makes move m with probability `chance[a, m]`, and each move has one result."""

    chance: Floats  # [a, m]
    landing: Indices  # [s, m]
    reward: Floats  # [s, m]
    event: NDArray[np.uint8]  # [s, m]: ONWARD, FALL or END
    starts: Indices  # one is drawn uniformly for each episode and after each fall
    states: Indices  # the states in which the agent acts, ascending; no other state has a value
