"""Exact answers against published tables, closed forms and degenerate worlds."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from algorithms.exact.solve import METHODS, evaluate, solve
from algorithms.mdp import END, ONWARD
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level

every_method = pytest.mark.parametrize("method", METHODS)
BOOK = ". . . +1\n. # . -1\nS . . ."
INF = np.inf


def world(rows, **rules):
    return parse_level("".join(f"{key}: {value}\n" for key, value in rules.items()) + "\n" + rows).mdp


def shipped(name, **rules):
    return load_level(name).changed(rules).mdp


def uniform(mdp):
    return np.full((mdp.size, mdp.actions), 1 / mdp.actions)


def path_length(mdp, solution):
    s = mdp.starts[0]
    for steps in range(1, len(mdp.states) + 1):
        a = solution.policy[s].argmax()
        if mdp.event[s, a] != ONWARD:
            return steps if mdp.event[s, a] == END else None
        s = mdp.landing[s, a]
    return None


@every_method
@pytest.mark.parametrize(
    ("epsilon", "value", "steps"),
    [(0, 88, 13), (0.01, 85.5592, 15), (0.05, 83.4808, 15), (0.1, 80.2923, 15), (0.2, 72.3662, 17), (0.3, 62.1031, 17)],
)
def test_best_epsilon_greedy_policy_on_the_cliff(method, epsilon, value, steps):
    mdp = shipped("cliff")
    solution = solve(mdp, 1, epsilon, method)
    assert solution.v[36] == pytest.approx(value, abs=5e-5)
    assert path_length(mdp, solution) == steps
    mixed = (1 - epsilon) * solution.q.max(axis=1) + epsilon * solution.q.mean(axis=1)
    np.testing.assert_allclose(mixed, solution.v, rtol=0, atol=1e-6)


@every_method
@pytest.mark.parametrize(
    ("step", "gamma", "payout", "values"),
    [
        (0, 0.9, "exit", [0.6450, 0.7444, 0.8478, 0.5663, 0.5719, 0.4907, 0.4308, 0.4755, 0.2773]),
        (-0.04, 1, "exit", [0.8116, 0.8678, 0.9178, 0.7616, 0.6603, 0.7053, 0.6553, 0.6114, 0.3879]),
        (-0.04, 1, "arrival", [0.8516, 0.9078, 0.9578, 0.8016, 0.7003, 0.7453, 0.6953, 0.6514, 0.4279]),
    ],
)
def test_four_by_three_grid(method, step, gamma, payout, values):
    v = solve(world(BOOK, step=step, slip=0.2, payout=payout), gamma, method=method).v
    assert v[[0, 1, 2, 4, 6, 8, 9, 10, 11]] == pytest.approx(values, abs=5e-5)
    np.testing.assert_allclose(v[[3, 7]], [1, -1] if payout == "exit" else np.nan)


def test_random_policy_on_the_small_grid_and_the_random_walk():
    grid, walk = shipped("small-grid"), shipped("random-walk")
    solution = evaluate(grid, 1, uniform(grid))
    assert solution.v[1:4] == pytest.approx([-14, -20, -22])
    assert solution.q[[11, 7], 2] == pytest.approx([-1, -15])
    assert evaluate(walk, 1, uniform(walk)).v[1:6] == pytest.approx(np.arange(1, 6) / 6)


@every_method
@pytest.mark.parametrize(("name", "gamma", "steps"), [("windy", 1, 15), ("dyna-maze", 0.95, 14), ("dyna-maze", 1, 14)])
def test_shortest_paths(method, name, gamma, steps):
    mdp = shipped(name)
    assert path_length(mdp, solve(mdp, gamma, method=method)) == steps


@every_method
@pytest.mark.parametrize(
    ("name", "value"), [("frozen-lake", 0.542026), ("frozen-lake-8x8", 0.414640), ("cliff-book", -46.352672)]
)
def test_slippery_levels_of_gymnasium(method, name, value):
    mdp = shipped(name, slip=2 / 3)
    assert solve(mdp, 0.99, method=method).v[mdp.starts[0]] == pytest.approx(value, abs=1e-6)


@every_method
def test_ties_survive_rounding_and_do_not_make_iteration_flip(method):
    solution = solve(world("\n".join(["S......"] + ["......."] * 5 + ["......T"]), slip=0.3), 0.97, method=method)
    assert solution.best[0:48:8].tolist() == [[False, True, True, False]] * 6
    assert solution.iterations < 200


def test_only_states_that_act_have_values_and_arrows():
    solution = solve(world("S.#\n.XT"), 0.9)
    assert np.isnan(solution.v).tolist() == [False, False, True, False, True, True]
    assert np.isnan(solution.q[[2, 4, 5]]).all()
    assert not solution.best[[2, 4, 5]].any()
    assert solution.policy.sum(axis=1).tolist() == [1, 1, 0, 1, 0, 0]


@every_method
@pytest.mark.parametrize(
    ("rows", "rules", "gamma", "values"),
    [
        ("S..T", {}, 1, [98, 99, 100]),
        ("S..T", {}, 0, [-1, -1, 100]),
        ("S..", {}, 1, [-INF] * 3),
        ("S..", {}, 0.999999, [-1 / (1 - 0.999999)] * 3),
        ("S..", {"step": 0}, 1, [0] * 3),
        ("S#.T", {}, 1, [-INF, 100]),
        ("S#.T", {"step": 0}, 1, [0, 100]),
        ("S..T", {"step": 0, "terminal": -1}, 1, [0] * 3),
        ("S..T", {"step": 0, "terminal": 0}, 1, [0] * 3),
        ("S..T", {"step": 0, "terminal": 0}, 0.9, [0] * 3),
        ("S..T", {"step": 1}, 1, [INF] * 3),
        ("SX#.T", {"pit": 1}, 1, [INF, 100]),
        ("XXX\nXSX\nXXT", {}, 1, [-INF]),
        ("XXX\nXSX\nXXT", {}, 0.5, [-200]),
        ("S..T", {"step": -1e100, "terminal": 1e100}, 1, [-1e100, 0, 1e100]),
        ("S..T", {"step": -1e-100, "terminal": 4e-100}, 0.5, [-0.5e-100, 1e-100, 4e-100]),
        ("S.X", {"pit": 1.5}, 1, [INF] * 2),
        ("S.X", {"pit": 0.5}, 1, [-INF] * 2),
        ("S.X", {"pit": 1}, 1, [-0.5, 0.5]),
        ("TS.X", {"pit": 1, "terminal": -0.75}, 1, [-0.5, 0.5]),
        ("TS.X", {"pit": 1, "terminal": 3}, 1, [3, 4]),
    ],
)
def test_degenerate_worlds(method, rows, rules, gamma, values):
    mdp = world(rows, **rules)
    solution = solve(mdp, gamma, method=method)
    np.testing.assert_allclose(solution.v[mdp.states], values, rtol=1e-9)
    np.testing.assert_allclose(evaluate(mdp, gamma, solution.policy).v, solution.v, rtol=1e-9)
    assert solution.never_finishes.tolist() == mdp.states[np.equal(values, -INF)].tolist()
    assert solution.pays_for_ever.tolist() == mdp.states[np.equal(values, INF)].tolist()


def test_a_policy_that_may_end_up_gaining_or_losing_for_ever_has_no_value():
    mdp = world("+: grass 1\n\n+S.")
    policy = np.array([[0, 0, 0, 1], [0, 0.5, 0, 0.5], [0, 1, 0, 0]])
    np.testing.assert_array_equal(evaluate(mdp, 1, policy).v, [INF, np.nan, -INF])


@every_method
def test_a_random_walk_down_a_long_corridor(method):
    solution = solve(world("T" + "." * 998 + "S", terminal=-1), 1, 1, method)
    assert solution.v[999] == pytest.approx(-2 * 999 * 1000, abs=1e-6)


def test_episodes_too_long_for_an_ordinary_linear_solve():
    mdp = world("T" + "." * 59 + "S", terminal=-1)
    away = np.tile([0, 0.9, 0, 0.1], (61, 1))
    steps_back = [10.0]  # from the wall, then from each cell before it
    for _ in range(59):
        steps_back.append(10 + 9 * steps_back[-1])
    assert evaluate(mdp, 1, away).v[60] == pytest.approx(-sum(steps_back), rel=1e-10)


@pytest.mark.parametrize("arguments", [(1.5,), (np.nan,), (1, -0.1), (1, 0, "guessing")])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        solve(world("S.T"), *arguments)


def test_small_levels_import_neither_numba_nor_scipy():
    script = """
import sys
from algorithms.exact.solve import METHODS, solve
from simulator.world.format.parse import parse_level
mdp = parse_level("slip: 0.2\\nS" + ("." * 29 + "\\n.") * 29 + "." * 28 + "T").mdp
assert all(solve(mdp, 1, 0.1, method).policy.sum() == 899 for method in METHODS)
assert not {"numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
