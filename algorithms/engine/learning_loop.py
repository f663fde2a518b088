"""The one episode loop that every learning method runs on. docs/developing.md has the same loop written plainly.

Read it from `run` upwards. A step is `shown` if it is the last before the loop returns; only then are notes kept.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from algorithms.engine.agent import Agent, Counters, Form, Hyperparameters
from algorithms.engine.sampling import draw_next_state, draw_outcome, draw_reward, draw_start
from algorithms.engine.symbols import bound, exploration_rate, list_clearer, width_test
from algorithms.jit.kernel import kernel
from algorithms.learning.shared import log
from algorithms.learning.shared.exploration import GREEDY, SAMPLED
from algorithms.learning.shared.features import compute_row, descend
from algorithms.learning.shared.schedules import scheduled, state_visits, stretched
from algorithms.mdp import END, FALL, NONE, Mdp
from algorithms.method import parameters
from algorithms.rng import one_of
from algorithms.update import Step


class Loop(NamedTuple):
    """`run` goes until a count of steps or episodes is reached. The rest are its parts, for a driver to call."""

    run: Callable[[Mdp, Agent, Hyperparameters, int, int], None]
    choose: Callable[[Agent, Hyperparameters, int], tuple[int, int]]
    learn: Callable[[Mdp, Agent, Hyperparameters, Step, int, int, int, bool], bool]
    needs_next_action: bool


@cache
def make_loop(form: Form) -> Loop:
    method, actions = form.method, form.actions
    linear, samples_pairs, noisy = form.linear, form.samples_pairs, form.noisy
    needs_next_action, moves_weights = "a_next" in parameters(method.rule), "weights" in parameters(method.rule)
    state_values = method.has_state_values

    act = bound(form, form.behaviour.act, "agent, hyper, s")
    update = bound(form, method.rule, "mdp, agent, hyper, step, a_next, alpha", state="step.s_next")
    refresh_row = bound(form, compute_row if linear else nothing, "agent, hyper, s")
    move_weights = bound(form, descend if linear and not moves_weights else nothing, "agent, hyper, s, a, alpha_delta")
    begin_log = bound(form, log.begin if "log" in form.memory else nothing, "agent, shown")
    clear_lists, has_widths = list_clearer(form), width_test(form)

    @kernel
    def choose(agent: Agent, hyper: Hyperparameters, s: int) -> tuple[int, int]:
        refresh_row(agent, hyper, s)
        choice: tuple[int, int] = act(agent, hyper, s)
        return choice

    @kernel
    def step_size(agent: Agent, hyper: Hyperparameters, s: int, a: int) -> float:
        counters = agent.counters
        if not state_values:
            return scheduled(hyper.step_sizes, counters.episodes, agent.visits[s, a])
        step_sizes = stretched(hyper.step_sizes, hyper.gamma, counters.steps, counters.episodes)
        return scheduled(step_sizes, counters.episodes, state_visits(agent.visits, s))

    @kernel
    def learn(
        mdp: Mdp, agent: Agent, hyper: Hyperparameters, step: Step, how: int, a_next: int, how_next: int, shown: bool
    ) -> bool:
        """Update from one step, count it, and stand where it led. Returns whether the episode goes on."""
        counters, last, q = agent.counters, agent.last, agent.q
        s, column = step.s, 0 if state_values else step.a
        alpha = step_size(agent, hyper, s, step.a)
        agent.visits[s, step.a] += 1
        if counters.episode_steps == 0:  # only now, so that the finished episode could still be shown
            clear_lists(agent)
        begin_log(agent, shown)
        refresh_row(agent, hyper, s)
        refresh_row(agent, hyper, step.s_next)
        if shown:
            for each in range(q.shape[1]):
                agent.next_values[each] = q[step.s_next, each]

        old = q[s, column]
        target = update(mdp, agent, hyper, step, a_next, alpha)
        if linear:  # the semi-gradient form of the rule (sections 9.3 and 10.1)
            move_weights(agent, hyper, s, column, alpha * (target - old))
            refresh_row(agent, hyper, s)

        if shown:
            last.s, last.a, last.outcome, last.r, last.s_next = s, step.a, step.outcome, step.r, step.s_next
            last.capped, last.how, last.a_next = 1 if step.capped else 0, how, a_next
            last.alpha, last.gamma, last.epsilon = alpha, hyper.gamma, exploration_rate(agent, hyper, step.s_next)
            last.old, last.target, last.new = old, target, q[s, column]
        sound = abs(q[s, column]) <= counters.largest_value  # false for NaN too
        if not sound:
            counters.stopped, last.s, last.new = 1, NONE, q[s, column]

        counters.s, counters.a, counters.how = step.s_next, a_next, how_next
        counters.steps += 1
        counters.episode_steps += 1
        counters.episode_return += step.r
        if step.fell:
            counters.falls += 1
        if ends_episode(mdp, counters.episode_steps, step):
            slot = counters.episodes % len(agent.returns)
            agent.returns[slot], agent.lengths[slot] = counters.episode_return, counters.episode_steps
            counters.total_return += counters.episode_return
            counters.capped += 1 if step.capped else 0
            counters.episodes += 1
            begin_episode(counters, draw_start(mdp, counters))
            return False
        return bool(sound)

    @kernel
    def ends_episode(mdp: Mdp, steps: int, step: Step) -> bool:
        """Sampled pairs form no episodes, so as many samples as there are pairs count as one."""
        return steps >= actions * len(mdp.states) if samples_pairs else step.done or step.capped

    @kernel
    def run_episode(mdp: Mdp, agent: Agent, hyper: Hyperparameters, stop_step: int, is_last: bool) -> None:
        # The widths and the masks change nothing. They let the compiler unroll loops and index cheaply.
        assert agent.q.shape[1] == (1 if state_values else actions)
        assert has_widths(mdp, agent, hyper)
        counters = agent.counters
        s, a, how = counters.s & 0xFFFFFFFF, counters.a, counters.how
        for steps_left in range(stop_step - counters.steps, 0, -1):
            if samples_pairs:
                s = int(mdp.states[one_of(counters, len(mdp.states))])
                a, how = one_of(counters, actions), SAMPLED
            elif not needs_next_action or a == NONE:
                a, how = choose(agent, hyper, s)
            a &= 0xFFFF

            outcome = draw_outcome(mdp, counters, s, a)
            s_next = draw_next_state(mdp, counters, s, outcome) & 0xFFFFFFFF
            r = draw_reward(mdp, counters, s, outcome) if noisy else float(mdp.reward[s, outcome])
            step = make_step(mdp, s, a, outcome, r, s_next, counters.episode_steps + 1 >= hyper.max_steps)

            a_next, how_next = NONE, GREEDY
            if needs_next_action and not step.done:
                a_next, how_next = choose(agent, hyper, s_next)
            over = ends_episode(mdp, counters.episode_steps + 1, step)
            shown = steps_left == 1 or (over and is_last)
            if not learn(mdp, agent, hyper, step, how, a_next, how_next, shown):
                break
            s, a, how = s_next, a_next, how_next

    @kernel
    def run(mdp: Mdp, agent: Agent, hyper: Hyperparameters, stop_step: int, stop_episode: int) -> None:
        counters = agent.counters
        while counters.steps < stop_step and counters.episodes < stop_episode and not counters.stopped:
            run_episode(mdp, agent, hyper, stop_step, counters.episodes + 1 == stop_episode)

    return Loop(run, choose, learn, needs_next_action)


@kernel
def nothing() -> None:
    """In place of a part that this form of loop does not need."""


@kernel
def make_step(mdp: Mdp, s: int, a: int, outcome: int, r: float, s_next: int, at_cap: bool) -> Step:
    event = int(mdp.event[s, outcome])
    return Step(s, a, outcome, r, s_next, event == FALL, event == END, at_cap and event != END)


@kernel
def begin_episode(counters: Counters, s: int) -> None:
    """No chosen action or waiting move of the episode before carries over."""
    counters.s, counters.a, counters.how, counters.held_outcome = s, NONE, GREEDY, NONE
    counters.episode_steps, counters.episode_return = 0, 0.0
