"""What the second lesson says is what its runs do."""

import math
from functools import partial

import numpy as np
import pytest
from pytest import approx

from simulator.lessons.moments import trail_of
from tests.lessons.scenes import SEEDS, facts_of, values_of

pytestmark = pytest.mark.usefixtures("plain")
seeds = pytest.mark.parametrize("seed", SEEDS)
facts = partial(facts_of, "temporal-differences")
WALK = np.arange(-2, 3) / 3


def curves(found):
    """For each learner, [mark, state]: its values as the episodes went by."""
    return [runner.history.values for runner in found.session.runners]


def test_the_values_of_the_walk():
    found = facts("Can we learn")
    assert [found[f"v 0 {column}"] for column in range(1, 6)] == approx(WALK, abs=1e-9)


def test_monte_carlo_moves_every_cell_of_a_walk_and_td_the_last():
    alone, both = facts("Monte Carlo waits"), facts("TD(0) looks")
    assert values_of(alone) == values_of(both, 1) == {(0, column): 0.5 for column in (2, 3, 4, 5)}
    assert (alone["old"], alone["target"], alone["new"]) == (0, 1, 0.5)
    assert values_of(both) == {(0, 5): 0.5}


def test_td_bootstraps_before_the_walk_ends():
    found = facts("A guess learns")
    assert [found[name] for name in ("episodes", "reward", "future", "new")] == [1, 0, 0.5, 0.25]


@pytest.mark.parametrize(("heading", "columns"), [("Monte Carlo waits", [3, 2, 3, 4, 5, 6]), ("A guess", [3, 4, 5])])
def test_a_trail_is_the_last_episode_that_was_driven(heading, columns):
    found = facts(heading)
    assert trail_of(found.scene, found.session).states.tolist() == columns
    assert found.session.tick == len(found.scene.moment)


def test_a_moment_without_driven_moves_has_no_trail():
    found = facts("Can we learn")
    assert trail_of(found.scene, found.session) is None


@seeds
def test_td_mostly_has_the_lower_error(seed):
    found = facts("One step holds", seed)
    td, monte_carlo = (np.linalg.norm(each - WALK, axis=1) for each in curves(found))
    assert found["episodes"] == found["second.episodes"]
    assert (td < monte_carlo).mean() > 0.6


@seeds
def test_a_large_step_is_quick_and_a_small_one_calm(seed):
    found = facts("How large", seed)
    large, small = curves(found)
    assert found["exact 0 1"] == 5
    assert large[:30].max() > 5 > 2 * small[:30].max()
    assert large[-100:].std() > 1.5 > 3 * small[-100:].std()


def test_one_over_k_takes_the_mean():
    found = facts("Start large")
    assert (found["old"], found["new"]) == (np.mean([2, 4, 6]), np.mean([2, 4, 6, 12]))


@seeds
def test_one_over_k_converges_and_never_forgets(seed):
    steady, changed = facts("Why does 1/k", seed), facts("But a mean", seed)
    assert steady["v 0 1"] == approx(steady["total-reward"] / steady["episodes"]) == approx(5, abs=0.5)
    assert f"= {math.pi**2 / 6:.2f}" in steady.scene.working
    assert changed["exact 0 1"] == 15 == approx(curves(changed)[0][-100:].mean(), abs=1.2)
    assert changed["second.v 0 1"] == approx(10, abs=0.7)


@seeds
def test_policy_iteration_with_td(seed):
    before, after = facts("From predicting", seed), facts("Improving from V", seed)
    assert before["chance 2 0 up"] == 0.25
    assert before["v 2 0"] < 0.05 < 0.3 < after["v 2 0"]
    assert after["episodes"] == 3 * after["evaluation-episodes"]
    assert after["value"] == approx(after["best-value"], abs=0.04)


@seeds
def test_samples_find_what_q_value_iteration_does(seed):
    planned, sampled = facts("Q-value iteration"), facts("Sample the sum", seed)
    assert planned["best 2 0"] == "up"
    assert planned["q 2 0 up"] == approx(sampled["exact 2 0"]) == approx(sampled["v 2 0"], abs=0.04)
    assert sampled["error"] < 0.06


@seeds
def test_softmax_avoids_the_pit_that_epsilon_greedy_steps_into(seed):
    blind, soft = facts("ε-greedy explores", seed), facts("Softmax explores", seed)
    assert blind["q 0 1 down"] < -10
    assert [blind[f"chance 0 1 {move}"] for move in ("up", "right", "down", "left")] == approx([0.05, 0.85, 0.05, 0.05])
    assert soft["chance 0 1 down"] < 0.01 < soft["chance 0 1 left"] < soft["chance 0 1 up"] < soft["chance 0 1 right"]
    assert 5 * soft["falls"] < soft["second.falls"]


def test_the_traces_shown_are_those_that_pass_the_reward_back():
    runner, found = facts("A trace remembers").session.runners[0], facts("How far back")
    way = [(1, 3), (1, 2), (2, 2), (2, 1), (2, 0)]
    traces = runner.view("traces", runner.world.all_states).max(axis=1).reshape(runner.world.shape)
    assert runner.world.cell(runner.position) == way[0]
    assert [traces[cell] for cell in way] == approx([0, 0.72, 0.72**2, 0.72**3, 0.72**4])
    assert values_of(found) == {way[0]: 0.5}
    assert values_of(found, 1) == approx({cell: 0.5 * 0.72**back for back, cell in enumerate(way)})


def test_tiles_teach_cells_that_were_never_visited():
    found = facts("Too many states")
    assert values_of(found) == {(2, 3): 0.5}
    assert sum(found[f"second.visits {row} {column}"] == 0 for row, column in values_of(found, 1)) > 10


def test_a_block_gives_one_value_to_both_sides_of_a_wall():
    found = facts("Shared weights")
    assert (found["v 0 0"], found["v 1 1"]) == approx((-7, -1), abs=0.01)
    assert found["second.v 0 0"] == found["second.v 1 1"] < -2


def test_the_summary_shows_a_good_policy():
    found = facts("One rule")
    assert found["value"] == approx(found["best-value"], abs=0.1)
