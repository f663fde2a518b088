"""The episode loop for a user's `Agent`. It is the engine's loop, written for the speed of plain Python."""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from operator import itemgetter
from typing import Any

import numpy as np

from algorithms.engine.agent import Agent, Form, Hyperparameters
from algorithms.engine.learning_loop import Loop, begin_episode, make_step
from algorithms.engine.sampling import draw_next_state, draw_reward, draw_start
from algorithms.learning.shared.exploration import BY_POLICY, DRIVEN, EXPLORATORY, GREEDY, TIE
from algorithms.mdp import END, FALL, NONE, Mdp, layer_start
from algorithms.method import parameters
from algorithms.update import Step, Write
from simulator.errors import InputError
from simulator.own_code.agent_class import STEP, entry_of, read_rows
from simulator.own_code.own_method import OwnMethod
from simulator.own_code.program import FAILURES, Program
from simulator.own_code.update_rule import next_row
from simulator.own_code.watchdog import WATCHDOG

MAX_WATCHED_STATES = 2500  # up to here a shown step is followed through the whole table
MAX_WRITES = 64
MAX_KNOWN_WORLDS = 8

# For one state and action: the chances added up, and for each outcome its number, S′, R and event. S′ is NONE where
# it or R is left to chance.
Moves = tuple[list[float], list[tuple[int, int, float, int]]]


@cache
def make_agent_loop(form: Form) -> Loop:
    method, actions = form.method, form.actions
    assert isinstance(method, OwnMethod)
    needs_next_action, call_learn = "a_next" in parameters(method.rule), _caller(method.rule)
    known: dict[int, tuple[Mdp, dict[int, Moves]]] = {}  # for the latest MDPs, by identity

    def checked(program: Program, a: Any, s: int) -> int:
        if not isinstance(a, (np.integer, int)) or not 0 <= (action := int(a)) < actions:
            place = program.source.place(program.entry.act)
            raise InputError(
                f"{place}: act returned {repr(a)[:40]} in state {s}; an action is an int from 0 to {actions - 1}"
            )
        return action

    def choose(agent: Agent, hyper: Hyperparameters, s: int) -> tuple[int, int]:
        program = program_of(agent)
        return checked(program, program.instance.act(s), s), GREEDY

    def learn(
        mdp: Mdp, agent: Agent, hyper: Hyperparameters, step: Step, how: int, a_next: int, how_next: int, shown: bool
    ) -> bool:
        """A step that is driven or shown. Returns whether the episode goes on."""
        counters, program, (s, a, _, r, s_next, fell, done, capped) = agent.counters, program_of(agent), step
        finish_showing = _show(agent, method, mdp, step, how, a_next) if program.writes is not None else None
        call_learn(program.instance, s, a, r, next_row(agent.q, step), done, a_next, capped)
        agent.visits[s, a] += 1
        counters.s, counters.a = s_next, a_next
        counters.steps += 1
        counters.episode_steps += 1
        counters.episode_return += r
        counters.falls += fell
        if done or capped:
            end_episode(mdp, agent, program, s, a, counters.episode_steps, counters.episode_return, capped)
        if finish_showing:
            finish_showing()
        return not (done or capped)

    def end_episode(
        mdp: Mdp, agent: Agent, program: Program, s: int, a: int, steps: int, paid: float, capped: bool
    ) -> None:
        counters = agent.counters
        if hasattr(program.instance, "end_episode"):
            program.instance.end_episode()
        slot = counters.episodes % len(agent.returns)
        agent.returns[slot], agent.lengths[slot] = paid, steps
        counters.total_return += paid
        counters.episodes += 1
        if capped:
            counters.capped += 1
        begin_episode(counters, mdp.starts.item(0) if len(mdp.starts) == 1 else draw_start(mdp, counters))
        if not abs(entry_of(program, method, s, a, actions)) <= counters.largest_value:
            _check_values(agent, method, mdp)

    def run(mdp: Mdp, agent: Agent, hyper: Hyperparameters, stop_step: int, stop_episode: int) -> None:
        """Steps are counted in local variables. The last of all is to be shown, and goes through `learn`."""
        counters, program, dog = agent.counters, program_of(agent), WATCHDOG
        instance, visits, end_row = program.instance, agent.visits.reshape(-1).data, len(agent.q) - 1
        if len(known) > MAX_KNOWN_WORLDS:
            known.clear()
        moves, act, uniform = known.setdefault(id(mdp), (mdp, {}))[1], instance.act, program.slips.random
        steps, episodes_left = counters.steps, stop_episode - counters.episodes
        while steps < stop_step and episodes_left > 0 and not counters.stopped:
            s, a, paid, a_next, before = counters.s, counters.a, counters.episode_return, NONE, counters.episode_steps
            to_stop, to_cap, taken = stop_step - steps - 1, hyper.max_steps - before - 1, 0
            most, episodes_left = to_stop if to_stop < to_cap else to_cap, episodes_left - 1
            try:
                while True:
                    dog.seconds = 0.0
                    if a == NONE:
                        a = act(s)
                        if type(a) is not int or not 0 <= a < actions:
                            a = checked(program, a, s)
                    pair = s * actions + a
                    try:
                        chances, outcomes = moves[pair]
                    except KeyError:
                        chances, outcomes = moves[pair] = _moves(mdp, s, a)
                    outcome, s_next, r, event = outcomes[bisect_right(chances, uniform()) if chances else 0]
                    if s_next == NONE:
                        s_next, r = draw_next_state(mdp, counters, s, outcome), draw_reward(mdp, counters, s, outcome)
                    if needs_next_action:
                        a_next = NONE if event == END else checked(program, act(s_next), s_next)
                    if event == END or taken >= most:
                        break
                    call_learn(instance, s, a, r, s_next, False, a_next, False)
                    visits[pair] += 1
                    if event == FALL:
                        counters.falls += 1
                    taken += 1
                    paid += r
                    s, a = s_next, a_next
                if taken < to_stop and episodes_left and event == END:
                    call_learn(instance, s, a, r, end_row if s_next == s else s_next, True, NONE, False)
                    visits[pair] += 1
                    steps, before, taken = steps + taken + 1, before + taken + 1, 0
                    counters.steps = steps
                    end_episode(mdp, agent, program, s, a, before, paid + r, False)
                    continue
                counters.steps, counters.episode_steps, counters.episode_return = steps + taken, before + taken, paid
                counters.s = s
                step = make_step(mdp, s, a, outcome, r, s_next, taken >= to_cap)
                learn(mdp, agent, hyper, step, GREEDY, a_next, GREEDY, True)
                steps = counters.steps
            except FAILURES as error:
                if counters.steps == steps:  # it stays where the step that failed began
                    counters.steps, counters.episode_steps = steps + taken, before + taken
                    counters.s, counters.a, counters.episode_return = s, NONE, paid
                error.add_note(f"in step {steps + taken + 1:,}, from state {s}{_nan_hint(program, method, mdp)}")
                raise

    return Loop(run, choose, learn, needs_next_action)


def program_of(agent: Agent) -> Program:
    counters: Any = agent.counters
    program: Program = counters.program
    return program


def _caller(learn: Callable[..., Any]) -> Callable[..., Any]:
    """A function of the instance and the whole STEP, which passes on what `learn` names."""
    names = [name for name in parameters(learn)[1:] if name in STEP]
    in_order = [*learn.__code__.co_varnames[1 : learn.__code__.co_argcount]] == names  # which is quicker to call
    named = ", ".join(name if in_order else f"{name}={name}" for name in names)
    caller: Callable[..., Any] = eval(f"lambda self, {', '.join(STEP)}: self.learn({named})")
    return caller


def _moves(mdp: Mdp, s: int, a: int) -> Moves:
    branches = mdp.branches(s, a)

    def result(outcome: int) -> tuple[int, int, float, int]:
        event, s_next = mdp.event.item(s, outcome), mdp.landing.item(s, outcome)
        if event == FALL:
            s_next = mdp.starts.item(0) + layer_start(mdp, s_next) if len(mdp.starts) == 1 else NONE
        return outcome, NONE if len(mdp.noise) else s_next, mdp.reward.item(s, outcome), event

    return [*accumulate(map(itemgetter(0), branches[:-1]))], [result(outcome) for _, outcome in branches]


def _show(agent: Agent, method: OwnMethod, mdp: Mdp, step: Step, how: int, a_next: int) -> Callable[[], None]:
    """Note what can be seen of a step from outside. The function returned notes the rest, once it is learned."""
    program, last, column = program_of(agent), agent.last, 0 if method.has_state_values else step.a
    states = mdp.states if len(mdp.states) <= MAX_WATCHED_STATES else np.array([step.s], np.uint32)
    before, row = read_rows(program, method, "values", states, mdp.actions), int(states.searchsorted(step.s))
    best = before[row] == before[row].max()
    if how != DRIVEN:
        by_values = method.table == "Q" and not method.greedy_in and method.target != "policy"
        how = BY_POLICY if not by_values else EXPLORATORY if not best[column] else TIE if best.sum() > 1 else GREEDY

    def finish() -> None:
        after = read_rows(program, method, "values", states, mdp.actions)
        last.s, last.a, last.outcome, last.r, last.s_next = step[:5]
        last.capped, last.how, last.a_next = step.capped, how, a_next
        last.old, last.target, last.new = before[row, column], math.nan, after[row, column]
        changed = after != before
        changed[row, column] = False
        program.writes = tuple(
            Write(
                method.table,
                int(states[i]),
                NONE if method.has_state_values else a,
                before.item(i, a),
                after.item(i, a),
            )
            for i, a in np.argwhere(changed)[:MAX_WRITES].tolist()
        )

    return finish


def _tables(program: Program, method: OwnMethod, mdp: Mdp) -> dict[str, Any]:
    return {name: read_rows(program, method, role, mdp.states, mdp.actions) for role, name in method.attributes.items()}


def _check_values(agent: Agent, method: OwnMethod, mdp: Mdp) -> None:
    """Values that have grown without bound stop the run. Any other NaN is a mistake in the code."""
    program = program_of(agent)
    sizes = np.abs(np.concatenate([table.ravel() for table in _tables(program, method, mdp).values()]))
    if (sizes[np.isfinite(sizes)] > agent.counters.largest_value).any():
        agent.counters.stopped = 1
    elif hint := _nan_hint(program, method, mdp):
        place = program.source.place(method.rule)
        raise InputError(f"{place}: learn has gone wrong by episode {agent.counters.episodes:,}{hint}")


def _nan_hint(program: Program, method: OwnMethod, mdp: Mdp) -> str:
    for name, table in _tables(program, method, mdp).items():
        if len(rows := np.flatnonzero(np.isnan(table).any(axis=1))):
            cause = "look for 0/0, inf - inf, or the root or logarithm of a negative number"
            return f"; self.{name} has NaN in state {mdp.states[rows[0]]}: {cause}"
    return ""
