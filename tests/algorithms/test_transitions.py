"""MDPs that are no grids, given as tables: against direct linear solves on the tables themselves."""

import doctest

import numpy as np
import pytest

from algorithms import exact
from algorithms.exact import methods
from algorithms.exact.outcome import outcome
from algorithms.exact.solve import METHODS, evaluate, solve
from algorithms.jit import compiler
from algorithms.transitions import from_transitions
from simulator.experiments.experiment import Experiment, run_experiments
from simulator.session.planner import Planner
from simulator.world.table import TableWorld
from tests.algorithms.test_outcome import check_against_dense_matrices

PLANNERS = ("value-iteration", "q-iteration", "policy-iteration")
STOP = [(1.0, 0, 1.0, True)]


def matrices(table):
    p, r = np.zeros((len(table), len(table[0]), len(table))), np.zeros((len(table), len(table[0])))
    for s, a in np.ndindex(r.shape):
        for chance, s_next, reward, terminated in table[s][a]:
            p[s, a, s_next] += 0 if terminated else chance
            r[s, a] += chance * reward
    return p, r


def direct_values(table, gamma, policy):
    p, r = matrices(table)
    return np.linalg.solve(np.eye(len(p)) - gamma * np.einsum("sa,sat->st", policy, p), (policy * r).sum(axis=1))


def check_optimal(table, gamma, solution, epsilon=0.0):
    p, r = matrices(table)
    v = direct_values(table, gamma, (1 - epsilon) * solution.policy + epsilon / r.shape[1])
    q = r + gamma * p @ v
    np.testing.assert_allclose(solution.v, v, rtol=0, atol=1e-6)
    np.testing.assert_allclose((1 - epsilon) * q.max(axis=1) + epsilon * q.mean(axis=1), v, rtol=0, atol=1e-6)


def random_table(rng, actions, size=12):
    def transitions(a):
        chances = rng.dirichlet(np.ones(rng.integers(1, 4)))
        ends = [(a == 0 and j == 0) or rng.random() < 0.05 for j in range(len(chances))]
        return [
            (c, rng.integers(size), rng.normal(5) if e else -rng.random(), e)
            for c, e in zip(chances, ends, strict=True)
        ]

    return [[transitions(a) for a in range(actions)] for _ in range(size)]


@pytest.fixture(scope="module", params=[False, True], ids=["dry", "rainy"])
def taxi(request):
    env = pytest.importorskip("gymnasium.envs.toy_text").TaxiEnv(is_rainy=request.param)
    return env.P, TableWorld(env.P, env.initial_state_distrib, "Taxi", gamma=0.99)


@pytest.mark.parametrize("gamma", [0.99, 1])
def test_taxi_is_solved(taxi, gamma):
    table, world = taxi
    assert (world.mdp.size, world.mdp.actions, len(world.mdp.starts)) == (500, 6, 300)
    for method in METHODS:
        check_optimal(table, gamma, solve(world.mdp, gamma, method=method))


@pytest.mark.parametrize("algorithm", PLANNERS)
def test_taxi_is_planned(taxi, algorithm):
    check_planned(taxi[1], algorithm)


def check_planned(world, algorithm):
    planner = Planner(world, world.settings.changed({"algorithm": algorithm}))
    if world.mdp.size > 100:
        planner.batch.compile()
    planner.advance()
    truth = solve(world.mdp, world.settings.gamma).v
    np.testing.assert_allclose(planner.state_values(world.all_states), truth, rtol=0, atol=1e-6)


def test_taxi_is_learned_by_compiled_code(taxi):
    _, world = taxi
    settings = world.settings.changed({"algorithm": "q-learning", "alpha": 0.1, "epsilon": 0.3})
    experiment = Experiment(world, settings, 2, 30_000)
    run_experiments([experiment], jobs=1)
    assert (experiment.code.fast is not None) == compiler.available()
    best = solve(world.mdp, 0.99).v[world.mdp.starts].mean()
    assert [run.outcome.value for run in experiment.results] == pytest.approx([best] * 2, abs=0.5)


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("actions", [*range(1, 10), 20])
def test_random_tables(actions, gamma, monkeypatch):
    rng = np.random.default_rng(actions)
    table = random_table(rng, actions)
    mdp, policy = from_transitions(table, [0, 3]), rng.dirichlet(np.ones(actions), len(table))
    np.testing.assert_allclose(evaluate(mdp, gamma, policy).v, direct_values(table, gamma, policy))
    for each in (policy, policy.argmax(axis=1)):
        check_against_dense_matrices(mdp, gamma, each)
    for method in METHODS:
        for epsilon in (0, 0.2):
            check_optimal(table, gamma, solve(mdp, gamma, epsilon, method), epsilon)
    monkeypatch.setattr(methods, "SMALL", 0)
    monkeypatch.setattr(compiler, "available", lambda: True)
    monkeypatch.setattr("algorithms.exact.clock.available", lambda: False)  # the wavefront, as plain Python
    check_optimal(table, gamma, solve(mdp, gamma))


@pytest.mark.parametrize("actions", [1, 5, 9])
@pytest.mark.parametrize("algorithm", PLANNERS)
def test_random_tables_are_planned(actions, algorithm, plain):
    check_planned(TableWorld(random_table(np.random.default_rng(actions), actions), [0], gamma=0.9), algorithm)


def test_a_ninth_action_is_the_only_way_out_of_endless_cost():
    stay, lost = [(1, 0, -1, False)], [(1, 1, -1, False)]
    table = [[lost] * 4 + [stay] * 4 + [STOP], [lost] * 9]
    assert solve(from_transitions(table, [0]), 1).v.tolist() == [1, -np.inf]


def test_the_likeliest_outcome_comes_first_once_repeats_are_merged():
    mdp = from_transitions([[[(0.4, 1, 0, True), (0.3, 2, 0, True), (0, 3, 0, True), (0.3, 2, 0, True)]]], [0])
    assert [(chance, mdp.landing[0, m]) for chance, m in mdp.branches(0, 0)] == [(0.6, 2), (0.4, 1)]


@pytest.mark.parametrize("terminal", [{}, {1: {}}, {1: {0: [(1.0, 1, 0, True)]}}])
def test_the_agent_does_not_act_in_a_state_that_is_only_terminal(terminal):
    mdp = from_transitions({0: {0: [(1.0, 1, 3, True)]}} | terminal, [0])
    np.testing.assert_array_equal(solve(mdp, 1).v, [3, np.nan])


@pytest.mark.parametrize("starts", [{0: 0.3, 1: 0.7}, np.array([0.3, 0.7]), [0] * 3 + [1] * 7])
def test_starts_need_not_be_equally_likely(starts):
    found = outcome(from_transitions([[STOP], [[(1, 1, 11, True)]]], starts), 1, np.zeros(2, int))
    assert (found.value, found.ends) == (pytest.approx(8), pytest.approx({0: 0.3, 1: 0.7}))


@pytest.mark.parametrize(
    ("table", "starts", "message"),
    [
        ([], [0], "P has no state"),
        ("P", [0], "P must be a list or a dict"),
        ([[STOP], [STOP, STOP]], [0], "P[1] has 2 actions"),
        ([{1: STOP}], [0], "P[0][0] is missing"),
        ([[STOP] * 65], [0], "the limit is 64"),
        ([[[]]], [0], "P[0][0]: the chances sum to 0"),
        ([[[(1, 0, 0)]]], [0], "P[0][0][0] must be (chance"),
        ([[[(-1, 0, 0, True)]]], [0], "P[0][0][0]: the chance"),
        ([[[(1, 0.5, 0, True)]]], [0], "P[0][0][0]: the next state"),
        ([[[(1, 0, np.nan, True)]]], [0], "P[0][0][0]: the reward"),
        ([[[(1, 0, 0, "no")]]], [0], "P[0][0][0]: terminated"),
        ([[[(1, 7, 0, False)]]], [0], "P[0][0] goes on to state 7"),
        ([[STOP]], [], "starts is empty"),
        ([[STOP]], [2], "state 2 has no actions"),
        ([[STOP]], {0: 0.5}, "starts: the chances sum to 0.5"),
        ([[STOP]] * 2, [1e-9, 1 - 1e-9], "common denominator"),
    ],
)
def test_a_malformed_table_is_refused_by_entry(table, starts, message):
    with pytest.raises(ValueError) as refusal:
        from_transitions(table, starts)
    assert message in str(refusal.value)


def test_the_worked_example():
    assert doctest.testmod(exact) == (0, 5)
