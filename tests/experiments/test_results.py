"""What the learners achieve over many seeds, with the book's settings and with the defaults."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import algorithms
from algorithms.exact.solve import evaluate, solve
from simulator.errors import InputError
from simulator.experiments.experiment import Experiment, run_experiments
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level, shipped_levels
from tests.session.support import compiled, runner_on, runs_on


def cliff(rows, columns):
    return np.array([["."] * columns] * (rows - 1) + [["S", *"X" * (columns - 2), "T"]])


def shares(cells, algorithm, runs, episodes):
    """Of the seeds whose greedy path is the edge, and of those whose path is a longer one."""
    level = parse_level("\n".join(map("".join, cells)))
    paths = [run.path for run in runs_on(level, algorithm, runs, episodes)]
    extra = np.array([path.steps - max(cells.shape) - 1 for path in paths if path.reaches_terminal])
    return (extra == 0).sum() / runs, (extra > 0).sum() / runs


def assert_the_books_mean_return(algorithm, mean):
    runs = runs_on(load_level("cliff-book"), algorithm, 2000, 500, jobs=2)
    assert np.mean([run.final_return for run in runs]) == pytest.approx(mean, abs=0.7)


OTHER_CLIFFS = [cliff(3, 8), cliff(6, 16), cliff(4, 12)[::-1, ::-1], cliff(4, 12).T, cliff(5, 10).T[::-1, ::-1]]


def test_q_learning_takes_the_edge_and_pays_for_it():
    assert_the_books_mean_return("q-learning", -50.4)
    assert shares(cliff(4, 12), "q-learning", 1000, 500)[0] >= 0.99
    assert min(shares(cells, "q-learning", 200, 2000)[0] for cells in OTHER_CLIFFS) >= 0.99


def test_sarsa_takes_a_safe_path():
    assert_the_books_mean_return("sarsa", -26.9)
    assert shares(cliff(4, 12), "sarsa", 1000, 500)[1] >= 0.97
    assert shares(cliff(4, 12), "sarsa", 1000, 2000)[1] >= 0.99
    assert min(shares(cells, "sarsa", 200, 2000)[1] for cells in OTHER_CLIFFS) >= 0.97


def test_expected_sarsa_earns_most():
    assert_the_books_mean_return("expected-sarsa", -20.8)


def test_q_learning_comes_within_5_percent_of_the_optimum_on_slippery_levels():
    for level in (level for level in map(load_level, shipped_levels()) if level.rules.slip):
        mdp, gamma, start = level.mdp, level.settings.gamma, level.mdp.starts[0]
        tables = [np.nan_to_num(run.table) for run in runs_on(level, "q-learning", 21, 5000, tables=True)]
        values = [evaluate(mdp, gamma, np.eye(4)[q.argmax(axis=1)]).v[start] for q in tables]
        assert np.median(values) == pytest.approx(solve(mdp, gamma).v[start], rel=0.05), level.title


def test_sarsa_follows_a_change_of_epsilon_after_a_long_run():
    level = load_level("cliff")
    learner = compiled(runner_on(level, "sarsa"))
    for epsilon, value_of_start in ((0.1, 80.29), (0.3, 62.10), (0.05, 83.48)):
        learner.retune(level, learner.settings.changed({"epsilon": epsilon}))
        values = []
        for _ in range(40):
            learner.advance(100_000)
            values.append(learner.estimates(learner.mdp.starts)[0] @ learner.action_chances(36))
        assert np.mean(values[10:]) == pytest.approx(value_of_start, abs=3)


def test_results_do_not_depend_on_the_number_of_jobs():
    one, three = (runs_on(load_level("cliff"), "q-learning", 50, 100, jobs, tables=True) for jobs in (1, 3))
    assert [run.table.tobytes() for run in one] == [run.table.tobytes() for run in three]


def test_a_stopped_experiment_keeps_its_finished_runs():
    level, stop = load_level("cliff"), threading.Event()
    experiment = Experiment(level, level.settings, 1_000_000, 500)
    run_experiments([experiment], 1, stop, lambda: experiment.results and stop.set())
    assert 0 < len(experiment.results) < 1_000_000
    assert {run.episodes for run in experiment.results} == {500}


def test_work_past_the_limits_is_refused():
    level = load_level("cliff")
    with pytest.raises(InputError, match="the limit is"):
        Experiment(level, level.settings, 1000, 10**6, curves=True)


SWEEP_ONCE = """
from tests.session.support import YARD, compiled, runner_on
planner = compiled(runner_on(YARD, "value-iteration"))
planner.advance(1)
print(planner.state_values(planner.mdp.states)[0], bool(planner.batch.code.fast.stats.cache_hits))
"""


def test_the_disk_cache_is_used_until_a_rule_is_edited(tmp_path):
    package = Path(algorithms.__file__).parent
    shutil.copytree(package, tmp_path / "algorithms", ignore=shutil.ignore_patterns("__pycache__"))

    def value_and_cache_hits():
        script = f"import sys; sys.path[:0] = {[str(tmp_path), str(package.parent)]}\n{SWEEP_ONCE}"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()

    value_and_cache_hits()
    assert value_and_cache_hits() == ["-1.0", "True"]
    rule = tmp_path / "algorithms/planning/value_iteration.py"
    rule.write_text(rule.read_text("utf-8").replace("return best_value", "return 8 + best_value"), "utf-8")
    assert value_and_cache_hits() == ["7.0", "False"]
