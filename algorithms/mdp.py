"""A finite Markov decision process, as the arrays that learners sample and planners sweep.

Each state has some possible *outcomes*, numbered m = 0, 1, ... An outcome lands somewhere, pays a reward and may end
the episode. An action leads to one of a few outcomes by chance. On a slippery grid the outcomes are the four moves,
and the action "up" has three of them: up, right and left.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.jit.kernel import kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.uint32]
Mask = NDArray[np.bool_]

NONE = -1  # in place of a state or an action

# What follows an outcome: go on from where it landed, go on from a start, or end the episode.
ONWARD, FALL, END = 0, 1, 2


class Mdp(NamedTuple):
    """In state s, action a has outcome `outcomes[a, j]` with probability `chance[s, a, j]`.

    Outcome a is the one that action a aims for. Where nothing is left to chance, it is the only one.
    """

    outcomes: Indices  # [a, j]
    chance: Floats  # [s, a, j]; a single row serves all the states if they share their chances
    landing: Indices  # [s, m]
    reward: Floats  # [s, m]
    event: NDArray[np.uint8]  # [s, m]: ONWARD, FALL or END
    starts: Indices  # ascending, and may repeat; one is drawn uniformly for each episode and after each fall
    states: Indices  # ascending; the states in which the agent acts. No other state has a value.
    # Where a reward is random, `reward` holds its mean, which is all that exact answers need.
    noise: Indices = np.zeros((0, 0), np.uint32)  # [s, m]: a row of `noises`; empty if every reward is sure
    noises: Floats = np.zeros((0, 2))  # each row: a normal deviation, then a count of rewards to draw from, then those
    # States may come in layers of this size, one for each set of things collected. A fall then keeps to its layer.
    layer: int = 0

    @property
    def size(self) -> int:
        """The number of states, including those in which the agent never acts."""
        return len(self.landing)

    @property
    def actions(self) -> int:
        return len(self.outcomes)

    @property
    def deterministic(self) -> bool:
        """Whether each action has one outcome. There may still be several starts."""
        return bool(self.outcomes.shape[1] == 1)

    @property
    def ends_in_place(self) -> bool:
        """Whether an episode can end in a state in which the agent acts."""
        return bool(np.isin(self.landing[self.states][self.event[self.states] == END], self.states).any())

    def acts_in(self, s: int) -> bool:
        place = int(self.states.searchsorted(np.uint32(s)))
        return place < len(self.states) and bool(self.states[place] == s)

    def branches(self, s: int, a: int) -> list[tuple[float, int]]:
        """The chance and the outcome of each thing that the action may do."""
        pairs = zip(self.chance[chance_row(self, s), a].tolist(), self.outcomes[a].tolist(), strict=True)
        return [(chance, outcome) for chance, outcome in pairs if chance > 0]


@kernel
def chance_row(mdp: Mdp, s: int) -> int:
    """The row of `mdp.chance` that holds for state s."""
    return s if len(mdp.chance) > 1 else 0


@kernel
def layer_start(mdp: Mdp, s: int) -> int:
    """The first state of the layer that holds s. After a fall at s, this is added to the start."""
    return s // mdp.layer * mdp.layer if mdp.layer else 0
