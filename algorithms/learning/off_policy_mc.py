"""Off-policy Monte Carlo control (section 5.7): weighted importance sampling makes exploring returns greedy ones.

The book leaves the first values arbitrary, as the first return replaces them. But learning stops at a move that is not
greedy, so an action whose hopeful first value was never replaced would block it for ever. Here such an action ranks
below those of its state that have had a return.

A state is *grounded* once a return from it has reached the end of an episode. Until then it also learns from episodes
that were cut short in a state that is not grounded, whose returns end in a mere guess.
"""

import math

from algorithms.greedy import best_value
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report, reads_best_action, whole_return
from algorithms.learning.shared.exploration import greedy_chance
from algorithms.learning.shared.log import CAPACITY, Log, move_towards
from algorithms.learning.shared.schedules import Schedule, scheduled, state_visits
from algorithms.mdp import Floats, Mask
from algorithms.memory import Array, Ints, PairList, Pairs, append, length, pair_at
from algorithms.method import EPSILON, FALLING, Method, View
from algorithms.update import Formula, Step, Update

CAVEAT = "It learns only from the greedy ends of episodes and never forgets a return, so its path may loop for long."
MAX_WEIGHT = 1e100  # a product of many ratios must stay finite


@kernel
def update(
    q: Floats,
    c: Floats,
    grounded: Mask,
    step: Step,
    gamma: float,
    exploration: Schedule,
    episodes: int,
    visits: Ints,
    episode: Pairs,
    log: Log,
) -> float:
    epsilon = scheduled(exploration, episodes, state_visits(visits, step.s) - 1)  # as it was when A was chosen
    b = epsilon / q.shape[1] + (1 - epsilon) * greedy_chance(q, step.s, step.a)
    last = append(episode, step.s, step.a, step.r, b)
    if not (step.done or step.capped):
        return math.nan

    g = 0.0 if step.done else best_value(q, step.s_next)  # an episode that was cut short still has a future
    w, is_guess = 1.0, not (step.done or grounded[step.s_next])
    for t in range(last, -1, -1):
        s, a = pair_at(episode, t)
        if is_guess and grounded[s]:
            break
        if not (is_guess or grounded[s]):
            grounded[s], c[s] = True, 0.0  # guesses carry no weight beside a real return

        g = episode.value[t] + gamma * g
        c[s, a] += w
        move_towards(q, s, a, g, w / c[s, a], log)
        if grounded[s]:
            rank_untried_below(q, c, s, a)

        pi, b = greedy_chance(q, s, a), episode.alpha[t]
        if pi == 0 or b == 0:  # the greedy policy would not have come this way
            break
        w = min(max(w * pi / b, 1 / MAX_WEIGHT), MAX_WEIGHT)
    return g


@kernel
def rank_untried_below(q: Floats, c: Floats, s: int, a: int) -> None:
    for other in range(q.shape[1]):
        if c[s, other] == 0:
            q[s, other] = min(q[s, other], q[s, a] - 1e-9 * abs(q[s, a]))


def explain(report: Report, episode: Pairs) -> Update:
    """The update shown is the first one to the state furthest back."""
    states = [each.write.s for each in report.log[: CAPACITY - 1]]
    shown = states.index(list(dict.fromkeys(states))[-1]) if states else 0
    update = whole_return(reads_best_action(report), report, episode, "max Q(Sₙ,a)", length(episode) - 1 - shown, shown)
    if update.write:
        some = len(report.log) not in (length(episode), CAPACITY)
        reach = f" Only the last {len(states):,} of {length(episode):,} steps tell it about the greedy policy." * some
        return update._replace(remark=f"Here α is W / C.{reach}")
    if update.step.capped:
        return update._replace(remark="No update: it was cut short in a state whose value is only a guess.")
    return update


METHOD = Method(
    name="off-policy-mc",
    title="Off-policy Monte Carlo",
    summary="the greedy tails of episodes, reweighted",
    section="5.7",
    family="control",
    target="optimal",
    table="Q",
    rule=update,
    formula=Formula("", rewards="R₁ + γ R₂ + …", discount=""),
    explain=explain,
    pseudocode=(
        "Play an episode using b, ε-greedy in Q;  W ← 1",
        "From the last step: G ← R + γ G;  C ← C + W",
        "Move Q(S,A) towards G, by W / C",
        "Stop if A is not greedy;  W ← W π(A|S) / b(A|S)",
    ),
    settings=("seed", "gamma", "initial-q", "max-steps", *EPSILON, *FALLING),
    memory={
        "episode": PairList("steps", per_episode=True),  # its `alpha` holds b(A|S)
        "c": Array(),
        "grounded": Array(("states",), holds="flag"),  # whether its values go back to the end of an episode
    },
    views={"C": View("The sum of the weights of the returns so far", lambda c, states: c[states], "amounts")},
    caveat=lambda mdp, settings: CAVEAT,
)
