"""With no count of episodes, a run goes on until it is finished, or says how far it got."""

import numpy as np
import pytest

from algorithms.exact.solve import evaluate
from simulator import api
from simulator.experiments import budget
from simulator.experiments.budget import Need, common_count
from simulator.experiments.training import episodes_needed, train_runner
from simulator.session.create_runner import start
from simulator.ui.state.pace import TOUR_CLOSING, TOUR_EPISODES, TOUR_LONGEST_SECONDS, Pace
from tests.benchmarks.defaults import KINDS, draw_level, is_finished
from tests.session.support import compiled, runner_on

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def empty(side):
    return api.parse_level("\n".join(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "T"]))


def test_an_empty_grid_is_learned_by_every_seed_as_if_that_count_were_given():
    learned = api.train(empty(20), runs=20)
    (count,) = {run.episodes for run in learned.runs}
    assert learned.notices == [f"500 episodes were not enough, so it went on to {count:,}"]
    assert all(run.path.reaches_terminal and run.outcome.value >= 59 for run in learned.runs)
    given = api.train(empty(20), runs=20, episodes=count)
    assert given.notices == []
    np.testing.assert_array_equal(given.q, learned.q)
    np.testing.assert_array_equal(given.returns, learned.returns)


@pytest.mark.parametrize("algorithm", ["q-learning", "td0"])
def test_one_run_is_the_same_with_curves_without_them_and_with_its_count_given(algorithm):
    level = empty(20) if algorithm == "q-learning" else "maze"
    learned = api.train(level, algorithm=algorithm, curves=False)
    count = learned.runs[0].episodes
    assert count > 500
    for options in ({}, {"episodes": count}):
        np.testing.assert_array_equal(api.train(level, algorithm=algorithm, **options).v, learned.v)


def test_td0_finds_the_value_of_the_maze():
    learned = api.train("maze", algorithm="td0", runs=5)
    assert learned.runs[0].outcome.value == pytest.approx(-2779)
    assert learned.v[:, 0, 0] == pytest.approx(np.full(5, -2779), rel=0.1)
    assert learned.v[:, 0, 0].mean() == pytest.approx(-2779, rel=0.05)


@pytest.mark.parametrize("level", ["random-walk", "frozen-lake"])
def test_td0_averages_out_the_noise_of_short_episodes(level):
    assert api.train(level, algorithm="td0", runs=10).shortfall == ""


def test_a_step_size_that_stays_noisy_is_given_up_and_named(monkeypatch):
    monkeypatch.setattr(budget, "EVALUATION_STEPS_A_STATE", 100_000)
    learned = api.train("random-walk", alpha=0.9, runs=5)
    assert "set alpha to decay" in learned.shortfall
    assert learned.runs[0].steps < 1.1 * 100_000 * 5


@pytest.mark.parametrize("seed", [0, 100, 200])
def test_a_few_noisy_seeds_do_not_prolong_the_classic_examples(seed):
    assert api.compare("cliff-book", runs=20, seed=seed).episodes == 500
    assert api.train("cliff", algorithm="sarsa", runs=100, seed=seed).returns.shape == (100, 500)


def test_a_comparison_has_one_count_and_a_hopeless_variant_does_not_set_it(monkeypatch):
    monkeypatch.setattr(budget, "STEPS_A_STATE", 20_000)
    compared = api.compare(empty(20), algorithm="q-learning", alpha=[0.5, 0], runs=2)
    assert {run.episodes for each in compared.variants for run in each.training.runs} == {compared.episodes}
    assert compared.episodes == api.train(empty(20), alpha=0.5, runs=2).runs[0].episodes > 500
    assert [bool(each.training.shortfall) for each in compared.variants] == [False, True]


def test_no_count_is_past_the_budget_of_any_algorithm():
    assert common_count([Need(500, True), Need(4000, True), Need(90_000, False)]) == 4000
    assert common_count([Need(4000, True), Need(120, False)]) == 120
    assert common_count([Need(9000, False), Need(7000, False)]) == 7000


@pytest.mark.parametrize("curves", [False, True])
def test_a_spent_budget_is_reported_with_the_distance_and_a_remedy(monkeypatch, curves):
    monkeypatch.setattr(budget, "STEP_BUDGET", 100_000)
    learned = api.train("maze", algorithm="td0", curves=curves)
    (run,) = learned.runs
    assert run.episodes < 500 and run.steps < 125_000
    assert f"stopped after {run.episodes} of 500" in learned.notices[0]
    assert f"start at {learned.v[0, 0, 0]:.4g}, where the exact value is -2,779" in learned.notices[1]
    assert "lower gamma" in learned.notices[1]
    np.testing.assert_array_equal(api.train("maze", algorithm="td0", episodes=run.episodes).v, learned.v)


def test_an_evaluation_stops_early_when_its_progress_shows_that_the_budget_cannot_suffice(monkeypatch):
    monkeypatch.setattr(budget, "STEP_BUDGET", 20_000_000)
    corridor = api.parse_level("S" + "." * 300 + "T")  # TD(0) needs about 300 million steps
    learned = api.train(corridor, algorithm="td0", curves=False)
    assert learned.runs[0].steps < 5_000_000 and "lower gamma" in learned.shortfall


def test_a_given_count_is_kept_and_its_shortfall_told():
    with pytest.warns(UserWarning, match="unfinished after 500 episodes.*never ends.*the best is worth 63"):
        assert api.train(empty(20), episodes=500).runs[0].episodes == 500


def test_a_worse_terminal_is_no_finished_answer(monkeypatch):
    monkeypatch.setattr(budget, "STEPS_A_STATE", 2000)
    learned = api.train(api.parse_level("10 S . . . . . . . 100"), initial_q=0, epsilon=0.01)
    assert "is worth 10, where the best is worth 93" in learned.shortfall
    assert "initial-q" in learned.shortfall


def test_without_a_finite_answer_there_is_nothing_to_go_on_for():
    level = api.parse_level("max-steps: 10\n\nS.#T")
    assert api.train(level).runs[0].episodes == 500
    assert "may never end" in api.train(level, algorithm="td0").shortfall


def test_where_delay_is_free_ties_are_shared_and_the_policy_finishes():
    level = api.parse_level("step: 0\n\nS..\n..T")
    for curves in (False, True):
        (run,) = api.train(level, curves=curves).runs
        assert (run.episodes, run.outcome.finishes, run.outcome.value) == (500, 1, pytest.approx(100))


@pytest.mark.parametrize("algorithm", ["sarsa", "td-policy-iteration", "td0"])
def test_a_batch_and_a_runner_report_the_same_exact_outcome(plain, algorithm):
    learned = api.train("book", algorithm=algorithm, episodes=25)
    runner, run = start(learned.level, learned.settings), learned.runs[0]
    runner.advance(until_episode=25)
    assert runner.report().outcome == run.outcome
    policy = np.eye(4)[run.policy.actions] if run.policy.actions.ndim == 1 else run.policy.actions
    assert run.outcome.value == pytest.approx(evaluate(runner.mdp, 0.9, policy).v[runner.mdp.starts[0]])
    assert learned.best_value == pytest.approx(0.490684)


def test_a_rehearsal_finds_one_count_and_leaves_the_runners_alone():
    runners = [runner_on(empty(20), algorithm) for algorithm in ("q-learning", "sarsa")]
    count, notices = episodes_needed(runners)
    assert [runner.counters.steps for runner in runners] == [0, 0]
    assert notices == [f"500 episodes were not enough, so it went on to {count:,}"]
    assert all(train_runner(runner, count).runs[0].path.reaches_terminal for runner in runners)


def test_the_tour_keeps_its_speed_until_the_learner_is_finished():
    learner, pace = compiled(runner_on(empty(25), "q-learning")), Pace()
    while pace.tour is not None:
        assert pace.follow_tour(0.1, [learner]) == ""
        learner.advance(min(pace.due(0.1, False), 20_000))
    assert learner.counters.episodes > TOUR_EPISODES and learner.greedy_path().reaches_terminal
    assert pace.speed == TOUR_CLOSING


def test_a_tour_that_runs_out_of_time_says_how_far_it_got():
    learner, pace, said = runner_on(empty(5), "q-learning"), Pace(), ""
    assert pace.follow_tour(TOUR_LONGEST_SECONDS - 1, [learner]) == "" and pace.speed > 1e6
    while pace.tour is not None:
        said = pace.follow_tour(1, [learner])
    assert "unfinished" in said and "the best is worth 93" in said


@pytest.mark.parametrize("kind", KINDS)
def test_random_levels_are_finished_or_say_so(kind):
    rng = np.random.default_rng(7)
    for level in (draw_level(rng, kind, 12) for _ in range(3)):
        for algorithm in ("q-learning", "sarsa", "td0"):
            learned = api.train(level, algorithm=algorithm, curves=False)
            assert is_finished(learned) or learned.shortfall
