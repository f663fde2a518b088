"""Gives a built-in rule the same table and experience as another rule, update by update."""

from typing import Any, NamedTuple

import numpy as np

from algorithms.learning.agent import NONE, Step, Update
from algorithms.learning.loop import make_loop
from algorithms.learning.wiring import signature, wire
from algorithms.table import ALGORITHMS, Algorithm
from simulator.errors import InputError
from simulator.experiments.training import teacher_for
from simulator.session.create_runner import start
from simulator.session.hyperparameters import reward_scale
from simulator.session.learner import Learner
from simulator.session.runner import FOR_EVER
from simulator.settings import Settings
from simulator.world.level import TERMINAL, Level

# The rules whose update depends on the table and one step alone.
REFERENCES = tuple(
    name
    for name, each in ALGORITHMS.items()
    if not (each.plans or each.memory or each.improves_policy or "lam" in each.symbols)
)


class Difference(NamedTuple):
    step: Step
    a_next: int
    terms: Update  # of the built-in rule
    entry: tuple[int, int]  # the state and action whose values differ
    before: float
    expected: float
    found: float


class Replay(NamedTuple):
    """Counts of what agreed, and then the first difference, if any."""

    steps: int
    episodes: int
    difference: Difference | None


class _DifferenceError(Exception):
    pass


def replay(level: Level, settings: Settings, reference: Algorithm, episodes: int) -> Replay:
    method = settings.method
    if method.built_in:
        raise InputError("--against checks a rule of your own; name its file with --algorithm")
    if method.has_state_values != reference.has_state_values:
        fitting = [name for name in REFERENCES if ALGORITHMS[name].has_state_values == method.has_state_values]
        raise InputError(f"{method.title} and {reference.title} keep different tables; try {' or '.join(fitting)}")
    learner = start(level, settings, teacher_for(level, settings))
    assert isinstance(learner, Learner)
    table, rounding = learner.agent.table.q, 1e-9 * reward_scale(level)
    own, given = wire(method.rule, reports=False), ("mdp", "agent", "step", "a_next", "alpha")
    # The loop chooses A′ early, or keeps traces, for a rule that names them.
    symbols = [*{"mdp", "agent", "step", "alpha", *method.symbols, *reference.symbols} - {"now"}]
    terminals = level.kinds.ravel() == TERMINAL if level.rules.payout != "exit" else []

    def both(*arguments: Any) -> Update:
        named, before = dict(zip(symbols, arguments, strict=True)), table.copy()
        terms: Update = reference.rule(*map(named.get, reference.symbols))
        expected, table[...] = table.copy(), before
        own(*(named.get(name, NONE) for name in given))
        agrees = np.abs(table - expected) <= rounding + 1e-9 * abs(terms.new)
        agrees[terminals] = True  # zero for a user's rule, and unused by a built-in one
        if not agrees.all():
            own_entry = terms.s, terms.a
            s, a = np.argwhere(~agrees)[0].tolist() if agrees[own_entry] else own_entry
            values = (float(each[s, a]) for each in (before, expected, table))
            raise _DifferenceError(Difference(named["step"], named.get("a_next", NONE), terms, (s, a), *values))
        return terms

    both.__signature__ = signature(symbols)  # type: ignore[attr-defined]
    difference = None
    try:
        make_loop(both).run(learner.mdp, learner.agent, FOR_EVER, episodes)
    except _DifferenceError as found:
        difference = found.args[0]
    return Replay(learner.now.steps, learner.now.episodes, difference)
