"""The ways to find optimal values. Each also returns the number of sweeps and policy evaluations that it took."""

from collections.abc import Callable
from functools import partial

import numpy as np

from algorithms.exact import synchronous
from algorithms.exact.bound import Bound
from algorithms.exact.graph import SMALL, Ints
from algorithms.exact.improvement import PolicyIteration
from algorithms.exact.model import ROUNDING, Model, SolvedValues
from algorithms.exact.routes import head_for
from algorithms.exact.wavefront import Wavefront, low_start
from algorithms.jit import compiler
from algorithms.mdp import Floats

Result = tuple[SolvedValues, int]

# What a named method may spend before the fastest one takes over.
MAX_SWEEPS, MAX_BACKUPS, MAX_EVALUATED_STATES = 5000, 300_000_000, 2_000_000
NEARLY_TIED = 1e-7  # relative


def fastest(model: Model) -> Result:
    if model.size > SMALL and compiler.available():
        return _by_wavefront(model)
    v, sweeps, _ = _sweep(synchronous.value_iteration, model, 8 * int(model.size**0.5))
    if model.size > SMALL and (solved := Bound(model).certify(v)):
        return solved, sweeps
    return _improve(PolicyIteration(model), _greedy(model, v), sweeps)


def iterate(method: Callable[[Model], synchronous.Sweeps], model: Model) -> Result:
    v, sweeps, settled = _sweep(method, model, min(MAX_SWEEPS, MAX_BACKUPS // model.size))
    if solved := Bound(model).certify(v):
        return solved, sweeps
    if settled:
        return _improve(PolicyIteration(model), _greedy(model, v), sweeps)
    solved, more = fastest(model)
    return solved, sweeps + more


def policy_iteration(model: Model) -> Result:
    iteration, actions = PolicyIteration(model), head_for(model, model.allowed, model.allowed.argmax(axis=0))
    while (iteration.rounds + 1) * model.size <= MAX_EVALUATED_STATES:
        if solved := iteration.step(actions):
            return solved, iteration.rounds
        actions = iteration.actions
    solved, more = fastest(model)
    return solved, iteration.rounds + more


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


def _by_wavefront(model: Model) -> Result:
    """Sweeps do most levels alone. Where they stall, a direct solve lifts the values and they go on from there."""
    bound, wavefront, iteration, v = Bound(model), Wavefront(model), PolicyIteration(model), low_start(model)
    for _ in range(12):
        budget = wavefront.backups + (400 + int(model.size**0.5)) * model.size  # about the cost of a direct solve
        for _ in range(8):
            before = v
            v = wavefront.sweep(v, bound.wanted_residual(v), budget)
            if solved := bound.certify(v):
                return solved, -(-wavefront.backups // model.size) + iteration.rounds
            if wavefront.backups >= budget or np.abs(v - before).max() <= bound.wanted_residual(v):
                break
        sweeps, evaluated = -(-wavefront.backups // model.size), iteration.v
        if solved := iteration.step(_greedy(model, v)):
            return solved, sweeps + iteration.rounds
        if iteration.model is not model:
            solved, more = fastest(iteration.model)
            return solved, sweeps + iteration.rounds + more
        if min(np.abs(iteration.v - earlier).max() for earlier in (v, evaluated)) <= bound.wanted_residual(v) * 1000:
            break  # the two no longer help each other
        v = iteration.v
    return _improve(PolicyIteration(model), iteration.actions, sweeps + iteration.rounds)


def _greedy(model: Model, v: Floats) -> Ints:
    q = model.only_allowed(model.action_values(v))
    best = q.max(axis=0)
    # Where steps are free, an action that is barely best may delay the end very long, so near ties head for it.
    near = NEARLY_TIED if np.isinf(Bound(model).horizon(v)) else 4 * ROUNDING
    return head_for(model, q >= best - near * np.abs(best), q.argmax(axis=0))


def _improve(iteration: PolicyIteration, actions: Ints, sweeps: int) -> Result:
    while not (solved := iteration.step(actions)):
        actions = iteration.actions
    return solved, sweeps + iteration.rounds
