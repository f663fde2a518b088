"""Whole runs on the shipped levels, against figures that were computed apart from this program."""

import numpy as np
import pytest

from simulator.world.loading import load_level
from tests.session.support import compiled, runner_on


def runners(level, algorithm, runs, **settings):
    world = load_level(level)
    return (compiled(runner_on(world, algorithm, seed=seed, **settings)) for seed in range(runs))


@pytest.mark.parametrize(
    ("algorithm", "settings", "error"),
    [
        ("n-step-td", {"n_steps": 1, "alpha": 0.8}, 0.346),
        ("n-step-td", {"n_steps": 4, "alpha": 0.4}, 0.265),
        ("n-step-td", {"n_steps": 16, "alpha": 0.2}, 0.326),
        ("td-lambda", {"traces": "accumulating", "alpha": 0.3}, 0.264),
        ("td-lambda", {"traces": "accumulating", "alpha": 0.6}, 0.353),
    ],
)
def test_the_error_of_the_first_ten_episodes_on_the_walk_of_19(algorithm, settings, error):
    exact, errors = np.linspace(-0.9, 0.9, 19), []
    for learner in runners("random-walk-19", algorithm, 300, **settings):
        for episode in range(1, 11):
            learner.batch.advance(10**9, episode)
            errors.append(np.sqrt(np.mean((learner.state_values(learner.mdp.states) - exact) ** 2)))
    assert np.mean(errors) == pytest.approx(error, abs=0.015)


@pytest.mark.parametrize(("algorithm", "episodes"), [("dyna-q", 289), ("dyna-q-plus", 364)])
def test_the_episodes_finished_in_the_shortcut_maze(algorithm, episodes):
    finished = []
    for learner in runners("shortcut-maze", algorithm, 30):
        learner.advance(6000)
        finished.append(learner.counters.episodes - learner.counters.capped)
    assert np.mean(finished) == pytest.approx(episodes, rel=0.07)


@pytest.mark.parametrize(("algorithm", "low", "high"), [("q-learning", 15, 40), ("double-q", -10, 0.36)])
def test_only_q_learning_overrates_the_noisy_grid(algorithm, low, high):
    values = []
    for learner in runners("noisy-grid", algorithm, 20):
        learner.batch.advance(10**9, 100)
        values.append(learner.state_values(learner.mdp.starts)[0])
    assert low < np.mean(values) < high
