"""Outcomes of policies, against known answers and against dense matrices on random MDPs."""

from itertools import product

import numpy as np
import pytest

from algorithms.exact import chain, linear, spread
from algorithms.exact.outcome import flows, outcome
from algorithms.exact.solve import evaluate, solve
from algorithms.mdp import END, FALL, ONWARD, Mdp, layer_start
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level
from tests.algorithms.test_exact_random import random_level


def optimal_outcome(level):
    mdp, gamma = level.mdp, level.settings.gamma
    return outcome(mdp, gamma, solve(mdp, gamma).policy)


def test_the_best_policy_on_the_frozen_lake():
    found = optimal_outcome(load_level("frozen-lake"))
    assert found.finishes == 1
    assert found.ends[15] == pytest.approx(0.8235, abs=5e-5)
    assert found.value == pytest.approx(0.542026, abs=5e-7)


def test_a_small_lake_is_always_crossed():
    assert optimal_outcome(parse_level("SFG\nHFF")).ends == {2: pytest.approx(1)}


def test_the_middle_row_of_the_cliff():
    actions = np.ones((4, 12), int)
    actions[2:, 0], actions[:, -1] = 0, 2
    assert outcome(load_level("cliff-book").mdp, 1, actions.ravel()) == (-15, 1, {47: 1}, 15, 0)


@pytest.mark.parametrize(("action", "falls"), [(0, 0), (1, np.inf)])
def test_a_policy_that_never_finishes(action, falls):
    assert outcome(parse_level("SXT").mdp, 1, np.full(3, action)) == (-np.inf, 0, {}, np.inf, falls)


def check_against_dense_matrices(mdp, gamma, policy):
    """Visits are summed over 2³⁰ steps, so a count in the millions stands for an endless one."""
    chances = np.eye(mdp.actions)[policy] if policy.ndim == 1 else policy
    size, moves = mdp.size, np.zeros(mdp.landing.shape)
    for s, a in product(mdp.states, range(mdp.actions)):
        for chance, m in mdp.branches(s, a):
            moves[s, m] += chances[s, a] * chance
    p, ending = np.zeros((2, size, size))
    for s in mdp.states:
        for m, chance in enumerate(moves[s]):
            if mdp.event[s, m] == FALL:
                p[s, mdp.starts + layer_start(mdp, s)] += chance / len(mdp.starts)
            else:
                (ending if mdp.event[s, m] == END else p)[s, mdp.landing[s, m]] += chance
    visits = np.bincount(mdp.starts, minlength=size) / len(mdp.starts)
    for _ in range(30):
        visits, p = visits + visits @ p, p @ p
    steps, falls = visits.sum(), visits @ (moves * (mdp.event == FALL)).sum(axis=1)
    found = outcome(mdp, gamma, policy)
    assert found.ends == pytest.approx({s: chance for s, chance in enumerate(visits @ ending) if chance > 0})
    assert found.finishes == pytest.approx((visits @ ending).sum())
    assert found.steps == pytest.approx(steps if steps < 1e7 else np.inf)
    assert found.falls == pytest.approx(falls if steps < 1e7 or falls < 1e4 else np.inf)
    with np.errstate(invalid="ignore"):
        value = evaluate(mdp, gamma, chances).v[mdp.starts].mean()
    assert found.value == pytest.approx(value, abs=1e-9, nan_ok=True)
    if steps < 1e7:
        states, made = flows(mdp, policy)
        np.testing.assert_allclose(made, (moves * visits[:, None])[states], rtol=1e-6)


@pytest.mark.parametrize("seed", range(150))
def test_random_policies_on_random_levels(seed):
    rng = np.random.default_rng(seed)
    mdp = random_level(rng, rng.integers(1, 5), rng.integers(2, 6)).mdp
    gamma, size = rng.choice([0, 0.9, 1, 1]), len(mdp.landing)
    for policy in (rng.integers(4, size=size), rng.dirichlet(np.ones(4), size), solve(mdp, gamma).policy):
        check_against_dense_matrices(mdp, gamma, policy)


@pytest.mark.parametrize("small", [0, np.inf], ids=["sparse", "banded"])
def test_levels_of_several_blocks(small, monkeypatch):
    monkeypatch.setattr(linear, "SMALL", small)
    rng = np.random.default_rng(0)
    mdp = random_level(rng, 14, 13, (0.87, 0.01, 0.03, 0.02, 0.05, 0.0, 0.02)).mdp
    check_against_dense_matrices(mdp, 0.9, rng.dirichlet(np.ones(4), len(mdp.landing)))


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("passes", [1, 100_000], ids=["giving up", "to the end"])
@pytest.mark.parametrize("seed", range(10))
def test_the_way_for_very_large_levels(seed, passes, monkeypatch):
    monkeypatch.setattr(chain, "VERY_LARGE", 0)
    monkeypatch.setattr(spread, "PASSES_A_STATE", passes)
    rng = np.random.default_rng(seed)
    mdp = random_level(rng, 3, 4).mdp
    check_against_dense_matrices(mdp, 0.9, rng.dirichlet(np.ones(4), len(mdp.landing)))


@pytest.mark.parametrize("seed", range(12))
def test_a_fall_keeps_to_its_layer(seed):
    rng, states = np.random.default_rng(seed), np.arange(12, dtype=np.uint32)
    event = rng.choice(np.array([ONWARD, FALL, END], np.uint8), (12, 3), p=[0.6, 0.3, 0.1])
    landing = np.where(event == FALL, states[:, None], rng.choice(states, event.shape))
    outcomes, chance = np.array([[0, 2], [1, 2]], np.uint32), rng.dirichlet([1, 1], (12, 2))
    mdp = Mdp(outcomes, chance, landing, -rng.random(event.shape), event, states[: 1 + seed % 3], states, layer=4)
    for gamma in (0.9, 1):
        check_against_dense_matrices(mdp, gamma, rng.integers(2, size=12))
    v = solve(mdp, 0.9).v
    restart = v.reshape(3, 4)[:, mdp.starts].mean(axis=1)[landing // 4]
    returns = mdp.reward + 0.9 * np.choose(event, [v[landing], restart, 0])
    np.testing.assert_allclose((returns[:, outcomes] * chance).sum(axis=2).max(axis=1), v)
