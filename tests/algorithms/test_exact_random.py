"""Exact answers on random levels, against policy iteration in 150-digit arithmetic and against each other."""

from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np
import pytest

from algorithms.exact import linear, methods
from algorithms.exact.model import move_chances
from algorithms.exact.solve import METHODS, evaluate, solve
from algorithms.jit import compiler
from algorithms.mdp import FALL, ONWARD
from simulator.settings import Rules
from simulator.world.level import Level, Tile
from simulator.world.tiles import GRASS, START, TERMINAL


def random_level(rng, rows, columns, shares=(0.45, 0.06, 0.1, 0.07, 0.17, 0.1, 0.05)):
    tiles = (*map(Tile, range(5)), Tile(GRASS, rng.choice([-3, 0, 0.5, 1])), Tile(TERMINAL, -2.0))
    cells = rng.choice(len(tiles), (rows, columns), p=shares).astype(np.int32)
    cells[rng.integers(rows), rng.integers(columns)] = START
    rules = Rules(
        step=rng.choice([-1, -1, -0.25, 0, 0, 0.5]),
        pit=rng.choice([-100, -1, 0, 2]),
        terminal=rng.choice([-5, 0, 1, 100]),
        slip=rng.choice([0, 0, 0.25, 0.5, 1]),
        payout=str(rng.choice(["arrival", "exit"])),
    )
    return Level("random", cells, tiles, rules, tuple(rng.integers(3, size=columns)) if rng.random() < 0.25 else ())


def precise_values(mdp, gamma, epsilon):
    """γ = 1 is taken as the limit. A state that can reach one that gains for ever counts as gaining too."""
    exact, n = np.vectorize(Decimal, otypes=[object]), len(mdp.states)
    number = {s: i for i, s in enumerate(mdp.states)}
    moves = np.full((n, 4, n), Decimal(0))
    for i, s in enumerate(mdp.states):
        for m in range(4):
            following = {ONWARD: [mdp.landing[s, m]], FALL: mdp.starts}.get(mdp.event[s, m], [])
            for t in following:
                moves[i, m, number[t]] += Decimal(1) / len(following)
    chance = (1 - Decimal(epsilon)) * exact(move_chances(mdp)[:, :, 0]) + Decimal(epsilon) / 4
    p = (chance @ moves) * min(Decimal(gamma), 1 - Decimal("1e-50"))
    r, actions, each = exact(mdp.reward[mdp.states]) @ chance.T, np.zeros(n, int), np.arange(n)
    while True:
        system = np.column_stack([exact(np.eye(n)) - p[each, actions], r[each, actions]])
        for i in each:
            row = system[i] / system[i, i]
            system -= np.outer(system[:, i], row)
            system[i] = row
        v = system[:, -1]
        q = r + p @ v
        better = q.max(axis=1) > v + Decimal("1e-80")
        if not better.any():
            break
        actions = np.where(better, q.argmax(axis=1), actions)
    v = v.astype(float)
    for _ in each:
        v[(p[:, :, v > 1e30] > 0).any(axis=(1, 2))] = np.inf
    return np.where(v < -1e30, -np.inf, v)


def check_against_precise_values(seed, names):
    rng = np.random.default_rng(seed)
    mdp = random_level(rng, rng.integers(1, 5), rng.integers(2, 6)).mdp
    gamma, epsilon = rng.choice([0, 0.5, 0.99, 0.999999, 1, 1, 1, 1]), rng.choice([0, 0, 0, 0.125, 1])
    with localcontext(prec=150):
        truth = precise_values(mdp, gamma, epsilon)
    finite = np.isfinite(truth)
    size = np.abs(truth[finite]).max(initial=0)
    for method in names:
        solution = solve(mdp, gamma, epsilon, method)
        assert solution.error < (1e-6 if size < 1e8 else 1e-12 * size)
        np.testing.assert_allclose(solution.v[mdp.states], truth, rtol=0, atol=solution.error + 1e-20)
        assert solution.best[solution.policy > 0].all()
        attained = evaluate(mdp, gamma, (1 - epsilon) * solution.policy + epsilon / 4).v[mdp.states]
        np.testing.assert_allclose(attained[finite], truth[finite], rtol=1e-12, atol=1e-6)
        assert not (attained[truth == np.inf] < np.inf).any()


@pytest.mark.parametrize("seed", range(80))
def test_every_method_is_within_its_bound(seed):
    check_against_precise_values(seed, METHODS)


@pytest.mark.parametrize("seed", range(80, 160))
def test_the_way_for_large_levels_is_within_its_bound(seed, monkeypatch):
    monkeypatch.setattr(methods, "SMALL", 0)
    monkeypatch.setattr(linear, "SMALL", 0)
    check_against_precise_values(seed, ["fastest"])


@pytest.mark.parametrize("gamma", [0.95, 1])
@pytest.mark.parametrize("seed", range(10))
def test_mirroring_and_rotating_change_nothing(seed, gamma):
    level = replace(random_level(np.random.default_rng(seed), 7, 9), wind=())
    original = solve(level.mdp, gamma)
    for turn, actions in ((np.fliplr, [0, 3, 2, 1]), (np.rot90, [1, 2, 3, 0])):
        turned = solve(replace(level, cells=turn(level.cells)).mdp, gamma)
        np.testing.assert_allclose(turned.v, turn(original.v.reshape(7, 9)).ravel(), atol=1e-9)
        np.testing.assert_array_equal(turned.best, turn(original.best.reshape(7, 9, 4)).reshape(-1, 4)[:, actions])


@pytest.mark.parametrize("gamma", [0.99, 1])
@pytest.mark.parametrize("seed", range(2))
def test_large_levels_come_out_the_same_with_numpy_alone(seed, gamma, monkeypatch):
    level = random_level(np.random.default_rng(seed), 70, 48, (0.86, 0.001, 0.03, 0.002, 0.1, 0.0, 0.007))
    mdp = level.changed({"step": -1.0, "pit": -20.0, "slip": 0.2}).mdp
    fast = solve(mdp, gamma)
    monkeypatch.setattr(compiler, "available", lambda: False)
    monkeypatch.setattr(linear, "SMALL", np.inf)
    np.testing.assert_allclose(solve(mdp, gamma).v, fast.v, rtol=0, atol=1e-6)
    np.testing.assert_allclose(fast.q.max(axis=1), fast.v, rtol=0, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_free_steps_among_pits_end_in_values_that_their_policy_attains(seed):
    """With no hurry, thousands of actions tie to within rounding."""
    level = random_level(np.random.default_rng(seed), 130, 130, (0.95, 0, 0.05, 0, 0, 0, 0))
    level.cells[-1, -1] = TERMINAL
    mdp = replace(level, rules=Rules(step=0.0, terminal=1.0, slip=0.2), wind=()).mdp
    solution = solve(mdp, 1)
    assert solution.error < 1e-6
    assert solution.iterations < 500
    np.testing.assert_allclose(solution.q.max(axis=1), solution.v, rtol=0, atol=1e-6)
    np.testing.assert_allclose(evaluate(mdp, 1, solution.policy).v, solution.v, rtol=0, atol=1e-6)
