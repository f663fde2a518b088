"""Drawing what happens in an MDP."""

from algorithms.engine.kernel import kernel
from algorithms.engine.rng import Rng, one_of, uniform
from algorithms.learning.shared.exploration import weighted_choice
from algorithms.mdp import FALL, Mdp, chance_row


@kernel
def draw_start(mdp: Mdp, rng: Rng) -> int:
    return int(mdp.starts[one_of(rng, len(mdp.starts))])


@kernel
def draw_outcome(mdp: Mdp, rng: Rng, s: int, a: int) -> int:
    if mdp.outcomes.shape[1] == 1:
        return a
    return int(mdp.outcomes[a, weighted_choice(mdp.chance[chance_row(mdp, s), a], uniform(rng))])


@kernel
def draw_next_state(mdp: Mdp, rng: Rng, s: int, outcome: int) -> int:
    return draw_start(mdp, rng) if int(mdp.event[s, outcome]) == FALL else int(mdp.landing[s, outcome])
