"""The one episode loop that every learning rule runs on."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import GREEDY, NONE, SAMPLED, Agent, Step, Update
from algorithms.learning.dice import one_of
from algorithms.learning.experience import draw_move, draw_next_state, end_episode, make_step, report
from algorithms.learning.exploration import choose_by_policy, choose_by_value, state_visits
from algorithms.learning.linear import descend, refresh
from algorithms.learning.schedules import scheduled, stretched
from algorithms.learning.wiring import Rule, parameters, wire
from algorithms.mdp import ACTIONS, Mdp


class Loop(NamedTuple):
    """`run` goes until a count of steps or episodes is reached. The rest are its parts, for a driver to call."""

    run: Callable[[Mdp, Agent, int, int], None]
    choose: Callable[[Agent, int], tuple[int, int]]
    learn: Callable[[Mdp, Agent, Step, int, int, int, bool], None]
    needs_next_action: bool


@cache
def make_loop(rule: Rule, reports: bool = True, linear: bool = False, samples_pairs: bool = False) -> Loop:
    """The loop for one rule. What is decided here is constant, so the compiler drops the branches not taken."""
    update, symbols = wire(rule, reports), parameters(rule)
    needs_next_action, predicts, has_traces = "a_next" in symbols, "v" in symbols, "lam" in symbols

    @kernel
    def choose(agent: Agent, s: int) -> tuple[int, int]:
        if predicts:
            return choose_by_policy(agent, s)
        if linear:
            refresh(agent.table, s)
        return choose_by_value(agent, s)

    @kernel
    def approximate(mdp: Mdp, agent: Agent, step: Step, a_next: int, alpha: float) -> Update:
        """The semi-gradient form of the rule (sections 9.3 and 10.1)."""
        refresh(agent.table, step.s)
        refresh(agent.table, step.s_next)
        s, a, old, alpha, r, gamma, future, target, _ = update(mdp, agent, step, a_next, alpha)
        if not has_traces:  # traces move the weights themselves
            descend(agent.table, s, a, alpha * (target - old))
        refresh(agent.table, s)
        return Update(s, a, old, alpha, r, gamma, future, target, agent.table.q[s, a])

    improve = approximate if linear else update

    @kernel
    def learn(mdp: Mdp, agent: Agent, step: Step, how: int, a_next: int, how_next: int, shown: bool) -> None:
        """Update from one step, count it, and stand where it led."""
        now, s, a = agent.now, step.s, step.a
        schedule = (
            stretched(agent.rates.alpha, agent.rates.gamma, now.steps, now.episodes) if predicts else agent.rates.alpha
        )
        alpha = scheduled(schedule, now.episodes, state_visits(agent, s) if predicts else agent.visits[s, a])
        agent.visits[s, a] += 1
        terms = improve(mdp, agent, step, a_next, alpha)

        now.s, now.a, now.how = step.s_next, a_next, how_next
        now.steps += 1
        now.episode_steps += 1
        now.episode_return += step.r
        if step.fell:
            now.falls += 1
        # Sampled pairs form no episodes, so as many samples as there are pairs count as one.
        over = now.episode_steps >= ACTIONS * len(mdp.states) if samples_pairs else step.done or step.capped
        sound = abs(float(terms.new)) <= now.largest_value
        if shown or over or not sound:
            report(now, step, how, a_next, terms)
            now.diverged = 0 if sound else 1
            if over:
                now.capped += 1 if step.capped else 0
                end_episode(mdp, agent)

    @kernel
    def run(mdp: Mdp, agent: Agent, stop_step: int, stop_episode: int) -> None:
        now = agent.now
        # These widths, and the two masks below, change nothing: they let the compiler make indexing cheap.
        assert agent.table.q.shape[1] == (1 if predicts else ACTIONS)
        assert agent.visits.shape[1] == mdp.landing.shape[1] == mdp.event.shape[1] == mdp.reward.shape[1] == ACTIONS

        while now.steps < stop_step and now.episodes < stop_episode and not now.diverged:
            s = now.s & 0xFFFFFFFF
            if samples_pairs:
                s = int(mdp.states[one_of(now, len(mdp.states))])
                a, how = one_of(now, ACTIONS), SAMPLED
            elif needs_next_action and now.a != NONE:
                a, how = now.a, now.how
            else:
                a, how = choose(agent, s)
            a &= 3

            move = draw_move(mdp, now, a)
            step = make_step(mdp, agent, s, a, move, draw_next_state(mdp, now, s, move))
            a_next, how_next = NONE, GREEDY
            if needs_next_action and not step.done:
                a_next, how_next = choose(agent, step.s_next)
            learn(mdp, agent, step, how, a_next, how_next, now.steps + 1 == stop_step)

    return Loop(run, choose, learn, needs_next_action)
