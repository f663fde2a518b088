"""The ways to an optimal answer. Each returns it with the number of sweeps and policy evaluations that it took."""

from collections.abc import Callable
from functools import partial

import numpy as np

from algorithms.engine import compiler
from algorithms.exact import synchronous
from algorithms.exact.bound import Bound
from algorithms.exact.graph import SMALL, Ints
from algorithms.exact.improvement import PolicyIteration
from algorithms.exact.model import ROUNDING, Answer, Model
from algorithms.exact.routes import head_for
from algorithms.exact.wavefront import Outward, low_start
from algorithms.mdp import Floats

Result = tuple[Answer, int]

# What a named method may spend before the fastest one takes over.
MAX_SWEEPS, MAX_BACKUPS, MAX_EVALUATED_STATES = 5000, 300_000_000, 2_000_000
NEARLY_TIED = 1e-7  # relative


def fastest(model: Model) -> Result:
    if model.size > SMALL and compiler.available():
        return _outward(model)
    v, sweeps, _ = _sweep(synchronous.value_iteration, model, 8 * int(model.size**0.5))
    if model.size > SMALL and (answer := Bound(model).certify(v)):
        return answer, sweeps
    return _improve(PolicyIteration(model), _greedy(model, v), sweeps)


def iterate(method: Callable[[Model], synchronous.Sweeps], model: Model) -> Result:
    v, sweeps, settled = _sweep(method, model, min(MAX_SWEEPS, MAX_BACKUPS // model.size))
    if answer := Bound(model).certify(v):
        return answer, sweeps
    if settled:
        return _improve(PolicyIteration(model), _greedy(model, v), sweeps)
    answer, more = fastest(model)
    return answer, sweeps + more


def policy_iteration(model: Model) -> Result:
    iteration, actions = PolicyIteration(model), head_for(model, model.allowed, model.allowed.argmax(axis=0))
    while (iteration.rounds + 1) * model.size <= MAX_EVALUATED_STATES:
        if answer := iteration.step(actions):
            return answer, iteration.rounds
        actions = iteration.actions
    answer, more = fastest(model)
    return answer, iteration.rounds + more


BY_NAME: dict[str, Callable[[Model], Result]] = {
    "fastest": fastest,
    "value-iteration": partial(iterate, synchronous.value_iteration),
    "q-iteration": partial(iterate, synchronous.q_iteration),
    "policy-iteration": policy_iteration,
}


def _sweep(method: Callable[[Model], synchronous.Sweeps], model: Model, limit: int) -> tuple[Floats, int, bool]:
    bound, sweeps, count = Bound(model), method(model), 0
    while True:
        (v, change), count = next(sweeps), count + 1
        settled = change <= bound.wanted_residual(v)
        if settled or count >= limit:
            return v, count, settled


def _outward(model: Model) -> Result:
    """Sweeps do most levels alone. Where they stall, a direct solve lifts the values and they go on from there."""
    bound, outward, iteration, v = Bound(model), Outward(model), PolicyIteration(model), low_start(model)
    for _ in range(12):
        budget = outward.backups + (400 + int(model.size**0.5)) * model.size  # about the cost of a direct solve
        for _ in range(8):
            before = v
            v = outward.sweep(v, bound.wanted_residual(v), budget)
            if answer := bound.certify(v):
                return answer, -(-outward.backups // model.size) + iteration.rounds
            if outward.backups >= budget or np.abs(v - before).max() <= bound.wanted_residual(v):
                break
        sweeps, evaluated = -(-outward.backups // model.size), iteration.v
        if answer := iteration.step(_greedy(model, v)):
            return answer, sweeps + iteration.rounds
        if iteration.model is not model:
            answer, more = fastest(iteration.model)
            return answer, sweeps + iteration.rounds + more
        if min(np.abs(iteration.v - earlier).max() for earlier in (v, evaluated)) <= bound.wanted_residual(v) * 1000:
            break  # the two no longer help each other
        v = iteration.v
    return _improve(PolicyIteration(model), iteration.actions, sweeps + iteration.rounds)


def _greedy(model: Model, v: Floats) -> Ints:
    q = model.only_allowed(model.action_values(v))
    best = q.max(axis=0)
    # Where steps are free, the best actions by a hair may dawdle for ages, which makes a poor policy to go on from.
    near = NEARLY_TIED if np.isinf(Bound(model).horizon(v)) else 4 * ROUNDING
    return head_for(model, q >= best - near * np.abs(best), q.argmax(axis=0))


def _improve(iteration: PolicyIteration, actions: Ints, sweeps: int) -> Result:
    while not (answer := iteration.step(actions)):
        actions = iteration.actions
    return answer, sweeps + iteration.rounds
