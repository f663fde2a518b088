"""Moving in the world, and keeping count of steps and episodes."""

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import GREEDY, NONE, Agent, Progress, Step, Update
from algorithms.learning.dice import one_of, uniform
from algorithms.learning.exploration import weighted_choice
from algorithms.mdp import END, FALL, Mdp


@kernel
def draw_start(mdp: Mdp, now: Progress) -> int:
    return int(mdp.starts[one_of(now, len(mdp.starts))])


@kernel
def draw_move(mdp: Mdp, now: Progress, a: int) -> int:
    if mdp.chance[0, 0] == 1:
        return a
    return weighted_choice(mdp.chance[a], uniform(now))


@kernel
def draw_next_state(mdp: Mdp, now: Progress, s: int, move: int) -> int:
    return draw_start(mdp, now) if int(mdp.event[s, move]) == FALL else int(mdp.landing[s, move])


@kernel
def make_step(mdp: Mdp, agent: Agent, s: int, a: int, move: int, s_next: int) -> Step:
    event = int(mdp.event[s, move])
    capped = event != END and agent.now.episode_steps + 1 >= agent.rates.max_steps
    return Step(s, a, move, float(mdp.reward[s, move]), s_next, event == FALL, event == END, capped)


@kernel
def begin_episode(now: Progress, s: int) -> None:
    """Nothing of the episode before carries over: no chosen action, no trace, no step that waits."""
    now.s, now.a, now.how, now.held_move = s, NONE, GREEDY, NONE
    now.episode_steps, now.episode_return = 0, 0.0
    now.traces = now.episode = now.settled_steps = 0


@kernel
def end_episode(mdp: Mdp, agent: Agent) -> None:
    now = agent.now
    slot = now.episodes % len(agent.returns)
    agent.returns[slot], agent.lengths[slot] = now.episode_return, now.episode_steps
    now.total_return += now.episode_return
    now.episodes += 1
    begin_episode(now, draw_start(mdp, now))


@kernel
def report(now: Progress, step: Step, how: int, a_next: int, terms: Update) -> None:
    now.last_s, now.last_a, now.last_how, now.last_move, now.last_r = step.s, step.a, how, step.move, step.r
    now.last_s_next, now.last_a_next, now.last_capped = step.s_next, a_next, 1 if step.capped else 0
    now.update_s, now.update_a, now.update_old, now.update_alpha = terms.s, terms.a, terms.old, terms.alpha
    now.update_reward, now.update_discount, now.update_future = terms.reward, terms.discount, terms.future
    now.update_target, now.update_new = terms.target, terms.new
