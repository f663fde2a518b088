import inspect
import json

import numpy as np
import pytest

from simulator import api
from simulator.commands.main import main
from simulator.settings import ALL_SETTINGS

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


JUNK = [object(), [None, {}], {"a": 1}, b"x", "\0", 1j, float("nan"), 10**5000, np.zeros((2, 2, 2, 2, 2)), len]


@pytest.mark.parametrize("function", ["load_level", "parse_level", "train", "solve", "compare", "plot", "save"])
def test_every_bad_argument_is_an_input_error(function, tmp_path):
    level, call = api.parse_level("S.T"), getattr(api, function)
    comparison = api.compare(level, runs=1, episodes=20)
    good = {"level": level, "text": "S.T", "comparison": comparison, "path": tmp_path / "a.csv"}
    parameters = inspect.signature(call).parameters
    needed = {name: value for name, value in good.items() if name in parameters}
    for name in {*parameters, *ALL_SETTINGS, "unknown"} - {"source"}:
        for junk in JUNK:
            with pytest.raises(api.InputError):
                call(**needed | {name: junk})
    for arguments in ((), (None,), (level,) * 5):
        with pytest.raises(api.InputError):
            call(*arguments)


@pytest.mark.parametrize("name", api.Look._fields)
def test_a_bad_look_is_an_input_error(name):
    comparison = api.compare(api.parse_level("S.T"), runs=1, episodes=20)
    with pytest.raises(api.InputError, match=name):
        api.plot(comparison, api.Look(**{name: [1, 2, 3]}))


def test_a_warning_points_at_the_caller():
    with pytest.warns(UserWarning, match="no effect") as caught:
        api.train(api.parse_level("S.T"), n_steps=3, episodes=20)
    assert caught[0].filename == __file__


def test_solve_takes_a_stage():
    level = api.parse_level("S.T\n\nafter 5 steps:\n.ST")
    assert [api.solve(level, stage=stage).start_value for stage in (1, 2)] == [99, 100]


def test_functions_and_classes_are_algorithms():
    def sweep(v, P, gamma):  # noqa: N803
        for s in range(len(v)):
            v[s] = max(sum(p * (r + (0 if end else gamma * v[t])) for p, t, r, end in P[s][a]) for a in range(4))

    class Steady:
        def __init__(self, states, actions, way=0):
            self.q, self.way = np.zeros((states, actions)), way

        def act(self, s):
            return self.way

        def learn(self, s, a, r, s_next, done):
            self.q[s, a] = r

    np.testing.assert_allclose(api.train("book", algorithm=sweep).v[0], api.solve("book").values, atol=1e-6)
    level = api.parse_level("S.T")
    found = api.compare(level, algorithm=Steady, way=[0, 1], max_steps=5, episodes=2, runs=1, jobs=1)
    assert [each.training.returns.mean() for each in found.variants] == [-5, 99]
