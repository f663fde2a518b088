"""Gives a built-in rule the same table and experience as a user's rule or agent, update by update."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from algorithms.engine.learning_loop import make_step
from algorithms.learning.shared import traces
from algorithms.learning.shared.exploration import GREEDY
from algorithms.mdp import NONE, Floats
from algorithms.method import Method
from algorithms.methods import METHODS
from algorithms.update import Step, Update
from simulator.errors import InputError
from simulator.experiments.training import teacher_for
from simulator.own_code.agent_class import DEFAULT_ALPHA
from simulator.session.create_runner import given_policy, start
from simulator.session.learner import Learner
from simulator.session.own_learner import OwnLearner
from simulator.settings import Settings
from simulator.world.world import World

FURTHER_UPDATES = 300  # after the first difference, to tell one slip from another


def _has_traces(method: Method) -> bool:
    return traces.LAMBDA in method.settings


# The methods whose step depends on the table, the experience and at most their traces or the policy to evaluate.
REFERENCES = tuple(
    name
    for name, each in METHODS.items()
    if _has_traces(each) or not (each.greedy_in or each.memory.keys() - {"policy"})
)


class Difference(NamedTuple):
    step: Step
    a_next: int
    terms: Update  # of the built-in rule
    entry: tuple[int, int]  # the state and action whose values differ
    before: float
    expected: float
    found: float
    slips: tuple[str, ...]  # the mistakes that would give what was found


class RuleCheck(NamedTuple):
    """Counts of what agreed, and then the first difference, if any."""

    steps: int
    episodes: int
    difference: Difference | None


class _Seen(NamedTuple):
    step: Step
    a_next: int
    before: Floats
    after: Floats


def check_comparable(method: Method, reference: Method) -> None:
    if method.built_in:
        raise InputError("--against checks code of your own; name its file with --algorithm")

    def kind(each: Method) -> object:
        return each.plans, each.table, each.target == "policy"

    if kind(method) != kind(reference):
        fitting = " or ".join(name for name in REFERENCES if kind(METHODS[name]) == kind(method))
        why = "keep different tables" if method.table != reference.table else "are different kinds of method"
        raise InputError(f"{method.title} and {reference.title} {why}" + f"; try {fitting}" * bool(fitting))


def check_rule(world: World, settings: Settings, reference: Method, episodes: int) -> RuleCheck:
    if _has_traces(reference):  # a built-in trace keeps the α that it was laid with
        alpha = DEFAULT_ALPHA if isinstance(settings.alpha, str) else settings.alpha
        settings = replace(settings, alpha=alpha, alpha_decay="none")
    if "alpha" not in settings.applicable:
        raise InputError(f"{settings.method.title} must take alpha to be compared with {reference.title}")
    teacher = teacher_for(world, settings)
    learner, policy = start(world, settings, teacher), given_policy(world, settings, teacher)
    assert isinstance(learner, OwnLearner)
    shared = {name: settings.get(name) for name in (*settings.applicable, "lambda", "traces")}
    built_in = Settings(reference.name).changed(shared)
    twin, rivals = Learner(world, built_in, policy), {}
    for kind in {*traces.KIND.words} - {built_in.get("traces")} if traces.KIND in reference.settings else ():
        slip = f"{kind} traces; --traces {kind} compares with those"
        rivals[slip] = Learner(world, built_in.changed({"traces": kind}), policy)

    steps = finished = 0
    differences = (_difference(seen, twin, rivals) for seen in _experience(learner, episodes))
    for difference in differences:
        if difference:
            slips = {*difference.slips}
            for later in filter(None, islice(differences, FURTHER_UPDATES)):
                slips = slips & {*later.slips} or slips
            return RuleCheck(steps, finished, difference._replace(slips=tuple(sorted(slips))))
        steps, finished = twin.counters.steps, twin.counters.episodes
    return RuleCheck(steps, finished, None)


def _experience(learner: OwnLearner, episodes: int) -> Iterator[_Seen]:
    """Each step on the first map. A′ is the action that follows, if the code has not asked for it."""
    batch, counters, mdp, states = learner.batch, learner.counters, learner.mdp, learner.world.all_states

    def steps() -> Iterator[_Seen]:
        agent, after = learner.agent, learner.estimates(states)
        while counters.episodes < episodes and not counters.stopped:
            s, before, last = counters.s, after, agent.last
            with batch.program(0).running():
                batch.loop.run(mdp, agent, batch.hyper, counters.steps + 1, episodes)
            step = make_step(mdp, s, last.a, last.outcome, last.r, last.s_next, bool(last.capped))
            yield _Seen(step, last.a_next, before, after := learner.estimates(states))

    for seen, following in pairwise(chain(steps(), [None])):
        assert seen
        goes_on = following and seen.a_next == NONE and not (seen.step.done or seen.step.capped)
        yield seen._replace(a_next=following.step.a) if following and goes_on else seen


def _expected(seen: _Seen, twin: Learner) -> Floats:
    size, a_next = len(seen.before), max(seen.a_next, 0) if twin.batch.loop.needs_next_action else NONE
    twin.agent.q[:size] = seen.before
    twin.batch.loop.learn(twin.mdp, twin.agent, twin.batch.hyper, seen.step, GREEDY, a_next, GREEDY, True)
    return twin.agent.q[:size]


def _difference(seen: _Seen, twin: Learner, rivals: dict[str, Learner]) -> Difference | None:
    step, a_next, before, after = seen
    expected, others = _expected(seen, twin), {slip: _expected(seen, rival) for slip, rival in rivals.items()}
    terms, states = twin.last_update(), twin.mdp.states
    if not (terms and terms.write) or (twin.batch.loop.needs_next_action and a_next == NONE and not step.done):
        return None  # the table has diverged already, or A′ is unknown
    cut_off = 10 * traces.FAINTEST * abs(terms.target - terms.write.old) * _has_traces(twin.method)
    margin = 1e-9 * (twin.world.reward_scale + abs(terms.write.new)) + cut_off

    def differing(table: Floats) -> list[tuple[int, int]]:
        return [(int(states[i]), a) for i, a in np.argwhere(~(np.abs(after - table)[states] <= margin)).tolist()]

    if not (entries := differing(expected)):
        return None
    own = step.s, 0 if twin.method.has_state_values else step.a
    entry = own if own in entries else entries[0]
    slips = [slip for slip, table in others.items() if not differing(table)]
    if entry == own:
        slips += [slip for slip, value in _slips(terms, a_next, before).items() if abs(value - after[own]) <= margin]
    elif _has_traces(twin.method) and not slips:
        slips.append("traces that do not fade by gamma * lam, or that outlive their episode")
    shown = a_next if twin.batch.loop.needs_next_action else NONE
    return Difference(step, shown, terms, entry, before[entry], expected[entry], after[entry], tuple(slips))


def _slips(terms: Update, a_next: int, table: Floats) -> dict[str, float]:
    """The new value under each of the usual mistakes."""
    assert terms.write
    step, old, alpha, gamma, future = terms.step, terms.write.old, terms.alpha, terms.discount, terms.future
    row, delta = table[step.s_next], terms.target - terms.write.old

    def towards(future: float, r: float = step.r, gamma: float = gamma) -> float:
        return old + alpha * (r + gamma * future - old)

    slips = {
        "a missing gamma": towards(future, gamma=1.0),
        "a missing alpha": old + delta,
        "a missing reward": towards(future, r=0.0),
        "a wrong sign on the whole change": old - alpha * delta,
        "a wrong sign on the reward": towards(future, r=-step.r),
        "a wrong sign on the future": towards(-future),
        "a wrong sign on the old value": old + alpha * (terms.target + old),
        "the old value is not subtracted from the target": old + alpha * terms.target,
        "= in place of +=": alpha * delta,
        "the table is not changed": old,
    }
    if step.done:
        return slips | {"bootstrapping past the end: when done, the future is 0": towards(row.max())}
    slips["the future is read from s in place of s_next"] = towards(table[step.s].max())
    if len(row) > 1:
        right = "the action taken" if terms.a_next != NONE else "the expectation"
        slips[f"max in place of {right}"] = towards(row.max())
        if a_next != NONE:
            right = "max" if future == row.max() else "the expectation"
            slips[f"the action taken in place of {right}"] = towards(row[a_next])
    return slips
