"""Planners and TD policy iteration end on the solver's answer, also on levels that make it hard."""

import numpy as np
import pytest

from algorithms.exact.solve import evaluate, solve
from algorithms.methods import METHODS
from simulator.judging.targets import target_of
from simulator.session.snapshot.file import load_snapshot, save_snapshot
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level
from tests.algorithms.test_exact_random import random_level
from tests.session.support import PLANNERS, compiled, go_on, runner_on, session_bits, session_on

OPTIMIZERS = [name for name in PLANNERS if METHODS[name].target == "optimal"]
SEALED = "S.T#.\n...#."


def settled(level, algorithm, **settings):
    planner = runner_on(level, algorithm, **settings)
    if level.rules.slip < 1:  # moves that always slip would be one more loop to compile
        compiled(planner)
    planner.advance(until_episode=50_000)
    assert planner.stopped
    return planner


def assert_exact(planner):
    states, exact = planner.mdp.states, target_of(planner).solution().v
    np.testing.assert_allclose(planner.state_values(states), exact[states], rtol=1e-7, atol=1e-6)
    if planner.method.target == "optimal":
        earned = evaluate(planner.mdp, planner.settings.gamma, np.eye(4)[planner.report().greedy]).v
        np.testing.assert_allclose(earned[np.isfinite(exact)], exact[np.isfinite(exact)], rtol=0, atol=1e-6)


@pytest.mark.parametrize("algorithm", OPTIMIZERS)
@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("gamma: 0.9\n\nS" + "." * 248 + "T", 249),
        ("gamma: 0.5\n\nS" + "." * 248 + "T", 249),
        ("gamma: 0.9\nstep: 0\n\nS" + "." * 398 + "T", 399),
        ("step: 0\n\nS..\n..T", 3),
        ("step: -0.001\nterminal: 0\npit: -1e9\n\nS..\nX.T", 3),
    ],
    ids=["row", "short sight", "free row", "free steps", "huge pit"],
)
def test_ties_go_towards_the_end(algorithm, text, steps):
    path = settled(parse_level(text), algorithm).greedy_path()
    assert path.reaches_terminal and path.steps == steps


@pytest.mark.parametrize("algorithm", PLANNERS)
@pytest.mark.parametrize("initial_values", ["zero", "random"])
@pytest.mark.parametrize(
    "text",
    [
        "step: 0\npit: 2\nwind: 0 2 0\nterminal: 1\nA: grass -3\nB: terminal -2\n\nS.B\nBA.\n.XS\n..X",
        "step: 0\nterminal: -5\n\nS..\n..T",
        "step: 0\nterminal: 0\n\nS.T#.",
        "terminal: -9\nA: grass 1\n\nS..\n.A.\n..T",
    ],
)
def test_loops_that_cost_nothing_keep_no_false_value(algorithm, initial_values, text):
    assert_exact(settled(parse_level(text), algorithm, initial_values=initial_values))


@pytest.mark.parametrize("seed", range(100))
def test_planners_match_the_solver_on_random_levels(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng, rng.integers(1, 5), rng.integers(2, 6))
    settings = {
        "gamma": float(rng.choice([0, 0.5, 0.9, 1, 1, 1, 1])),
        "sweeps": str(rng.choice(["synchronous", "in-place"])),
        "initial_values": str(rng.choice(["zero", "random"])),
        "policy": str(rng.choice(["random", "optimal"])),
    }
    for algorithm in PLANNERS:
        assert_exact(settled(level, algorithm, **settings))


@pytest.mark.parametrize("algorithm", PLANNERS)
def test_sealed_cells_are_named_and_cost_no_sweeps(algorithm):
    sealed, without = (settled(parse_level(text), algorithm) for text in (SEALED, "S.T\n..."))
    assert sealed.state_values(np.array([4, 9])).tolist() == [-np.inf, -np.inf]
    assert sealed.counters.episodes == without.counters.episodes
    assert_exact(sealed)


@pytest.mark.parametrize("algorithm", PLANNERS)
def test_a_room_that_is_opened_or_sealed_gets_its_new_values(algorithm):
    planner = settled(parse_level(SEALED), algorithm)
    for text in ("S.T#.\n.....", SEALED, "S#T..\n#....\n....."):
        planner.retune(parse_level(text), planner.settings)
        planner.advance(until_episode=50_000)
        assert_exact(planner)


@pytest.mark.parametrize("algorithm", PLANNERS)
@pytest.mark.parametrize("text", [SEALED, "S#.T", "step: 0\nterminal: -5\n\nS.T"])
def test_such_runs_are_saved_and_go_on_the_same(algorithm, text, tmp_path):
    session, path = go_on(session_on(parse_level(text), algorithm, initial_values="random"), 5), tmp_path / "run"
    save_snapshot(path, session)
    assert session_bits(go_on(load_snapshot(path).session(), 900)) == session_bits(go_on(session, 900))


def test_td_policy_iteration_improves_once_in_k_episodes():
    learner = runner_on(load_level("maze"), "td-policy-iteration", max_steps=100)
    for episodes in range(1, 62):
        before = learner.policy.copy()
        learner.advance(until_episode=episodes)
        assert (learner.policy != before).any() == (episodes % 20 == 0)


def near_and_far(rows, columns):
    cells = np.full((rows, columns), ".")
    cells[0, :3], cells[-1, -1] = list("A.S"), "T"
    return parse_level("A: terminal 10\n\n" + "\n".join(map("".join, cells)))


@pytest.mark.parametrize(
    "level", [near_and_far(1, 40), near_and_far(6, 6), near_and_far(20, 20), *map(load_level, ("maze", "cliff"))]
)
def test_td_policy_iteration_finds_the_best_terminal(level):
    for seed in range(10):
        learner = compiled(runner_on(level, "td-policy-iteration", seed=seed))
        learner.advance(until_episode=500)
        mdp = learner.mdp
        best = evaluate(mdp, 1, solve(mdp, 1, learner.settings.epsilon).policy).v[mdp.starts[0]]
        assert learner.greedy_path().paid == pytest.approx(best)
