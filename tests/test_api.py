import json

import numpy as np
import pytest

from simulator import api
from simulator.commands.main import main

pytestmark = pytest.mark.usefixtures("plain")


def test_train_gives_the_commands_results_as_arrays(capsys):
    learned = api.train("book", algorithm="sarsa-lambda", lambda_=0.5, initial_q=0, slip=0.1, episodes=8, runs=2)
    flags = "--algorithm sarsa-lambda --lambda 0.5 --initial-q 0 --slip 0.1 --episodes 8 --runs 2 --tables --json"
    main(["train", "book", *flags.split()])
    printed = json.loads(capsys.readouterr().out)["runs"][1]
    assert learned.q[1, 2].tolist() == printed["q"][2]
    assert learned.returns[1].mean() == pytest.approx(printed["final_return"])
    assert learned.lengths[1].sum() == printed["steps"]
    assert np.isnan(learned.v[:, 1, 1]).all()


def test_a_planner_reaches_the_solution():
    level = api.load_level("book", step=-0.04)
    exact = api.solve(level, gamma=1)
    assert exact.start_value == pytest.approx(0.7053, abs=1e-4)
    np.testing.assert_allclose(api.train(level, gamma=1).v[0], exact.values, atol=1e-6)
    assert exact.best[0, 0].tolist() == [False, True, False, False]


def test_plot_draws_the_means(tmp_path):
    comparison = api.compare("book", algorithm="sarsa", alpha=np.array([0.5, 0.1]), episodes=5, runs=3, metric="steps")
    lines = api.plot(comparison).axes[0].lines
    for line, variant in zip(lines, comparison.variants, strict=True):
        np.testing.assert_allclose(line.get_ydata(), variant.training.lengths.mean(axis=0))
    (sweep,) = api.plot(comparison, api.Look("sweep")).axes[0].lines
    np.testing.assert_allclose(
        sweep.get_xydata(), [[0.1, lines[1].get_ydata().mean()], [0.5, lines[0].get_ydata().mean()]]
    )
    api.save(comparison, tmp_path / "runs.csv", per="run")
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 7


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (api.train, {"epsilom": 0.1}, "did you mean epsilon"),
        (api.train, {"episodes": 0}, "episodes must be"),
        (api.solve, {"gamma": 2}, "gamma must be"),
        (api.solve, {"method": "guess"}, "method must be"),
        (api.load_level, {"alpha": 0.1}, "not one of a level's rules"),
        (api.compare, {"alpha": []}, "combinations"),
        (api.compare, {"metric": "joy"}, "metric must be"),
    ],
)
def test_bad_input_is_refused(function, options, words):
    with pytest.raises(api.InputError, match=words):
        function("cliff", **options)


def test_a_setting_without_effect_is_a_warning():
    with pytest.warns(UserWarning, match="n-steps has no effect"):
        api.train("cliff", n_steps=3)


def test_a_legend_explains_a_file_without_changing_it(tmp_path):
    path, legend = tmp_path / "map.txt", ["0: grass", "1: rock"]
    path.write_text("S 0 1\n1 0 0\n1 1 T\n")
    assert api.solve(path, legend=legend).start_value == 97
    assert api.train(path, legend=legend).runs[0].outcome.value == 97
    with pytest.raises(api.InputError, match="read already"):
        api.load_level(api.load_level("cliff"), legend)
