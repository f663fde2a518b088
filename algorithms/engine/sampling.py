"""Drawing what happens in an MDP."""

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.exploration import weighted_choice
from algorithms.mdp import FALL, Mdp, chance_row, layer_start
from algorithms.rng import Rng, normal, one_of, uniform


@kernel
def draw_start(mdp: Mdp, rng: Rng) -> int:
    return int(mdp.starts[one_of(rng, len(mdp.starts))])


@kernel
def draw_outcome(mdp: Mdp, rng: Rng, s: int, a: int) -> int:
    if mdp.outcomes.shape[1] == 1:
        return a
    return int(mdp.outcomes[a, weighted_choice(mdp.chance[chance_row(mdp, s), a], uniform(rng))])


@kernel
def draw_reward(mdp: Mdp, rng: Rng, s: int, outcome: int) -> float:
    mean = float(mdp.reward[s, outcome])
    if len(mdp.noise) == 0:
        return mean
    noise = mdp.noises[mdp.noise[s, outcome]]
    deviation, choices = float(noise[0]), int(noise[1])
    if choices:
        return float(noise[2 + one_of(rng, choices)])
    return mean + deviation * normal(rng) if deviation else mean


@kernel
def draw_next_state(mdp: Mdp, rng: Rng, s: int, outcome: int) -> int:
    landing = int(mdp.landing[s, outcome])
    return draw_start(mdp, rng) + layer_start(mdp, landing) if int(mdp.event[s, outcome]) == FALL else landing
