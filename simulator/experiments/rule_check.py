"""Gives a built-in rule the same table and experience as another rule, update by update."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from algorithms.engine.batch import FOR_EVER
from algorithms.engine.binding import call_with, spelled_out
from algorithms.engine.learning_loop import make_loop
from algorithms.engine.report import worked_update
from algorithms.mdp import END, NONE
from algorithms.method import Method, parameters
from algorithms.methods import METHODS
from algorithms.update import Step, Update
from simulator.errors import InputError
from simulator.experiments.training import teacher_for
from simulator.session.create_runner import start
from simulator.session.learner import Learner
from simulator.settings import Settings
from simulator.world.world import World

# The rules whose update depends on the table and one step alone.
REFERENCES = tuple(name for name, each in METHODS.items() if not (each.plans or each.memory))


class Difference(NamedTuple):
    step: Step
    a_next: int
    terms: Update  # of the built-in rule
    entry: tuple[int, int]  # the state and action whose values differ
    before: float
    expected: float
    found: float


class RuleCheck(NamedTuple):
    """Counts of what agreed, and then the first difference, if any."""

    steps: int
    episodes: int
    difference: Difference | None


class _DifferenceError(Exception):
    pass


def check_rule(world: World, settings: Settings, reference: Method, episodes: int) -> RuleCheck:
    method = settings.method
    if method.built_in:
        raise InputError("--against checks a rule of your own; name its file with --algorithm")
    if method.has_state_values != reference.has_state_values:
        fitting = [name for name in REFERENCES if METHODS[name].has_state_values == method.has_state_values]
        raise InputError(f"{method.title} and {reference.title} keep different tables; try {' or '.join(fitting)}")
    learner = start(world, settings, teacher_for(world, settings))
    assert isinstance(learner, Learner)
    table, rounding = learner.agent.q, 1e-9 * world.reward_scale
    terminals = np.setdiff1d(world.mdp.landing[world.mdp.event == END], world.mdp.states)
    rates = ("alpha", "gamma", "epsilon", "softmax")
    # The loop chooses A′ early for a rule that names it.
    symbols = [*{*rates, *parameters(method.rule), *({"a_next"} & {*parameters(reference.rule)})}]

    def both(**named: Any) -> float:
        step, a_next, before = named["step"], named.get("a_next", NONE), table.copy()
        own_entry = step.s, 0 if method.has_state_values else step.a
        given = {name: named[name] for name in rates}
        terms = worked_update(reference, step, before[own_entry], before[step.s_next], a_next=a_next, **given)
        assert terms.write
        expected = before.copy()
        expected[own_entry] = terms.write.new
        call_with(method.rule, named)
        agrees = np.abs(table - expected) <= rounding + 1e-9 * abs(terms.write.new)
        agrees[terminals], agrees[world.mdp.size :] = True, True  # zero for a user's rule, and unused by a built-in one
        if not agrees.all():
            s, a = np.argwhere(~agrees)[0].tolist() if agrees[own_entry] else own_entry
            values = (float(each[s, a]) for each in (before, expected, table))
            raise _DifferenceError(Difference(step, a_next, terms, (s, a), *values))
        return terms.target

    rule = spelled_out(", ".join(symbols), f"both({', '.join(f'{name}={name}' for name in symbols)})", both=both)
    loop, difference = make_loop(learner.batch.form._replace(method=replace(method, rule=rule))), None
    try:
        loop.run(learner.mdp, learner.agent, learner.batch.hyper, FOR_EVER, episodes)
    except _DifferenceError as found:
        difference = found.args[0]
    return RuleCheck(learner.counters.steps, learner.counters.episodes, difference)
