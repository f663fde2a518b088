"""A budget of steps, what curves can show, and planners in comparisons."""

import csv
from pathlib import Path

import numpy as np
import pytest

from algorithms.exact.outcome import outcome
from algorithms.exact.start_values import StartValues
from simulator import api
from simulator.session.create_runner import start

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("plain")]

YARD = "S..\n.X.\n..T"
CHANGING = "terminal: 10\n\nS#T\n.#.\n...\n\nafter {}:\nS.T\n.#.\n..."
KEY = "terminal: 10\nk: key\nD: door\n\nS..#T\nk..D."


def level_file(text):
    Path("own.txt").write_text(text)
    return "own.txt"


@pytest.mark.parametrize("more", ["", "--runs 3", "--save run.cliffwalk", "--algorithm value-iteration"])
def test_a_run_stops_at_exactly_its_steps(cli, more):
    assert {run["steps"] for run in cli(f"train cliff --steps 333 --json {more}").json["runs"]} == {333}


def test_a_resumed_run_takes_so_many_more_steps(cli):
    cli("train cliff --steps 200 --save run.cliffwalk")
    resumed, whole = (
        cli(f"train {words} --json --tables").json for words in ("run.cliffwalk --steps 100", "--steps 300")
    )
    assert resumed["runs"] == whole["runs"]


@pytest.mark.parametrize("command", ["train", "compare"])
def test_two_budgets_are_refused(cli, command):
    assert "episodes or of steps" in cli(f"{command} --steps 10 --episodes 10").refusal


def test_curves_against_steps_follow_the_run_step_by_step():
    level = api.parse_level(YARD)
    (variant,) = api.compare(level, algorithm="q-learning", steps=400, runs=1, metric="falls").variants
    runner, rewards, falls, latest = start(level, level.settings), [], [], [np.nan]
    for _ in range(400):
        before = runner.counters.episode_return
        runner.advance(1)
        step = runner.last_step()
        rewards.append(step.r)
        falls.append(step.fell)
        latest.append(before + step.r if step.done else latest[-1])
    np.testing.assert_array_equal(variant.curves("cumulative")[0], np.cumsum(rewards))
    np.testing.assert_array_equal(variant.curves("falls")[0], np.cumsum(falls))
    np.testing.assert_array_equal(variant.curves("return")[0], latest[1:])


def test_a_long_budget_has_round_marks_and_ends_on_its_last_step(cli):
    found = cli(f"compare {level_file(YARD)} --algorithm sarsa --steps 2003 --runs 2 --json -o out.csv").json
    assert found["marks"] == [*range(5, 2001, 5), 2003] and found["metric"] == "cumulative"
    (variant,) = found["variants"]
    last = [*csv.DictReader(Path("out.csv").read_text().splitlines())][-1]
    assert (last["time_step"], last["step"]) == ("2003", "-1")
    assert float(last["cumulative_mean"]) == variant["scores"]["cumulative"]["mean"]


@pytest.mark.parametrize("text", [YARD, "slip: 0.2\ngamma: 0.9\n\n" + YARD, KEY, CHANGING.format("5 episodes")])
def test_metrics_by_episode_agree_with_runs_that_stop_there(text):
    level, options = api.parse_level(text), {"algorithm": "sarsa", "runs": 3}
    curves = {
        metric: api.compare(level, episodes=12, metric=metric, **options).variants[0].curves(metric)
        for metric in ("greedy", "falls", "cumulative")
    }
    for episodes in (1, 4, 12):
        stopped = api.train(level, episodes=episodes, **options)
        assert curves["greedy"][:, episodes - 1] == pytest.approx([run.outcome.value for run in stopped.runs])
        assert curves["falls"][:, :episodes].sum(axis=1).tolist() == [run.falls for run in stopped.runs]
        assert curves["cumulative"][:, episodes - 1] == pytest.approx(stopped.returns.sum(axis=1))


@pytest.mark.parametrize("gamma", [0, 0.9, 1])
@pytest.mark.parametrize("rules", ["", "slip: 0.3", "step: 0", "step: 0\nslip: 0.2", "moves: 9\npayout: exit"])
@pytest.mark.parametrize("rows", ["S.\nXT", "SS.\nX.T", "Sa.\nXST", "S.#.\n.X..\n....\n#.XT\n...."])
def test_many_policies_at_once_are_worth_what_each_is(gamma, rules, rows):
    mdp, rng = api.parse_level(f"a: item 3\n{rules}\n\n{rows}").mdp, np.random.default_rng(0)
    actions = rng.integers(mdp.actions, size=(2, 8, mdp.size))
    for policies in (actions[0], np.eye(mdp.actions)[actions].mean(axis=0)):
        expected = [outcome(mdp, gamma, policy).value for policy in policies]
        np.testing.assert_allclose(StartValues(mdp, gamma)(policies), expected, rtol=1e-9, atol=1e-9)


def test_greedy_policies_with_no_finite_value_are_counted_apart(cli):
    found = cli(f"compare {level_file(YARD)} --algorithm sarsa --metric greedy --episodes 40 --runs 8 --json").json
    curve = found["variants"][0]["curves"]["greedy"]
    assert curve["runs"][0] < curve["runs"][-1] and curve["mean"][-1] == 97


def test_planners_stop_at_the_first_sweep_within_the_tolerance(cli):
    found = cli("compare book --algorithm value-iteration --tolerance 0.1 0.001 --metric change --json").json
    for variant in found["variants"]:
        (run,), tolerance = variant["runs"], variant["settings"]["tolerance"]
        changes = [each for each in variant["curves"]["change"]["mean"] if each is not None]
        assert len(changes) == run["episodes"] <= found["episodes"]
        assert min(changes[:-1]) > tolerance >= changes[-1] == variant["scores"]["change"]["mean"]


@pytest.mark.parametrize("tolerance", ["auto", "0.01"])
@pytest.mark.parametrize("method", ["value-iteration", "q-iteration", "policy-iteration"])
def test_train_solve_and_compare_count_alike(cli, method, tolerance):
    solved = cli(f"solve book --method {method} --tolerance {tolerance} --json").json
    trained = cli(f"train book --algorithm {method} --tolerance {tolerance} --json").json["runs"][0]
    compared = cli(f"compare book --algorithm {method} --tolerance {tolerance} --json").json["variants"][0]["runs"][0]
    for run in (trained, compared):
        assert (run["iterations"], run["episodes"]) == (solved["iterations"], solved["sweeps"])
    assert (solved["iterations"] < solved["sweeps"]) == (method == "policy-iteration")
    assert abs(solved["start_value"] - solved["best_value"]) <= solved["error"] < 0.1


def test_a_planner_stands_beside_a_learner_only_on_a_metric_that_both_have(cli):
    line = "compare book --algorithm value-iteration sarsa --episodes 60 --runs 2"
    planner, learner = cli(f"{line} --json").json["variants"]
    assert planner["scores"]["error"]["mean"] < 1e-9 < learner["scores"]["error"]["mean"]
    for metric in ("return", "change"):
        assert "use error or greedy" in cli(f"{line} --metric {metric}").refusal
    assert "named method" in cli("solve book --tolerance 0.1").refusal


@pytest.mark.parametrize("more", ["", "--runs 2"])
def test_a_run_is_judged_on_the_map_that_it_reached(cli, more):
    name = level_file(CHANGING.format("400 episodes"))
    early = cli(f"train {name} --episodes 100 --json {more}").json
    assert (early["best_value"], early["runs"][0]["stage"]) == (5, 1) and "before the map changes" in early["notices"][
        0
    ]
    late = cli(f"train {name} --json {more}").json
    assert (late["best_value"], late["runs"][0]["outcome"]["value"], late["runs"][0]["stage"]) == (9, 9, 2)
    assert late["runs"][0]["episodes"] >= 800
    assert "S > T" in cli(f"train {name} {more}").out


def test_errors_follow_the_map():
    level = api.parse_level(CHANGING.format("150 episodes"))
    errors = api.compare(level, algorithm="q-learning", epsilon=1, episodes=300, runs=1, metric="error").variants[0]
    before, just_after, after = errors.curves("error")[0, [148, 149, -1]]
    assert max(before, after) < 0.01 and just_after > 1


def test_tables_keep_their_shapes_and_give_the_other_holdings_apart(cli):
    name = level_file(KEY)
    solved = cli(f"solve {name} --json --tables").json
    assert (solved["actions"], solved["holdings"]) == (["up", "right", "down", "left"], ["nothing", "key"])
    assert solved["values"] == solved["values_by_holding"][0] and solved["values"][1][3] is None
    assert solved["values_by_holding"][1][1][3] == 9 and solved["q_by_holding"][1][1][4][0] == 10
    (run,) = cli(f"train {name} --json --tables").json["runs"]
    assert run["q"] == run["q_by_holding"][0] and run["q_by_holding"][1][1][4][0] == pytest.approx(10)
    assert "Holding key:" in cli(f"train {name}").out


@pytest.mark.parametrize("command", ["solve", "train"])
def test_the_q_table_is_printed(cli, command):
    lines = [
        line.split() for line in cli(f"{command} {level_file('moves: 2' + chr(10) + 'ST')} --tables").out.splitlines()
    ]
    table = lines[lines.index(["cell", "right", "left"]) + 1]
    assert table[:2] == ["[0,", "0]"] and [*map(float, table[2:])] == pytest.approx([100, 99], abs=0.01)


def test_help_shows_the_settings_that_apply(cli, capsys):
    def shown(words):
        with pytest.raises(SystemExit):
            cli(f"train {words}")
        return capsys.readouterr().out

    usual = shown("--help")
    assert "--epsilon" in usual and "--help-all" in usual and "--kappa" not in usual
    assert "--kappa" in (own := shown("--algorithm dyna-q-plus --help")) and "--tolerance" not in own
    assert "--kappa" in (every := shown("--help-all")) and "--tolerance" in every


@pytest.mark.parametrize(("typed", "meant"), [("discount", "gamma"), ("noise", "slip"), ("kapa", "kappa")])
def test_other_names_get_a_suggestion(cli, typed, meant):
    assert f"did you mean --{meant}" in cli(f"train --{typed} 0.5").refusal


def test_our_csv_is_ascii(cli):
    cli("compare book --algorithm sarsa-lambda --episodes 2 --runs 2 --metric error -o out.csv")
    text = Path("out.csv").read_text("ascii")
    assert text.startswith("label,") and "Sarsa(lambda)" in text


def test_a_noisy_curve_is_smoothed_and_says_so_and_the_classic_pair_keep_their_colours():
    compared = api.compare(api.parse_level(YARD), algorithm=["sarsa", "q-learning"], episodes=200, runs=3, epsilon=0.5)
    (smooth,), (raw,) = api.plot(compared).axes, api.plot(compared, api.Look(smooth=1)).axes
    assert "smoothed" in smooth.get_xlabel() and raw.get_xlabel() == "Episode"
    np.testing.assert_allclose(raw.lines[0].get_ydata(), compared.variants[0].training.returns.mean(axis=0))
    assert [line.get_color() for line in raw.lines] == ["#0072B2", "#D55E00"]


def test_diverged_variants_are_named_once_and_no_band_swamps_a_sweep():
    options = {"algorithm": "td-lambda", "traces": "accumulating", "lambda_": 1, "episodes": 10, "runs": 6}
    compared = api.compare("random-walk-19", alpha=[0.01, 0.02, 0.05, 0.9, 1], **options)
    (notice,) = [line for line in compared.notices if "diverged" in line]
    assert "alpha 0.9" in notice and "alpha 1" in notice and notice.count("Lower α") == 1
    low, high = api.plot(compared, api.Look("sweep")).axes[0].get_ylim()
    assert -5 < low < high < 20


def test_a_sweep_over_powers_of_ten_is_evenly_spaced_and_whole():
    compared = api.compare("book", algorithm="value-iteration", tolerance=[0.1, 0.001, 0.01])
    axes = api.plot(compared, api.Look("sweep")).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0.001", "0.01", "0.1"]
    x, y = axes.lines[0].get_data()
    assert [*x] == [0, 1, 2]
    assert axes.get_ylim()[1] > max(y)


def test_an_algorithm_has_one_colour_and_its_settings_differ_in_dashes():
    lines = api.plot(api.compare("cliff", epsilon=[0.1, 0.2], runs=1, episodes=2)).axes[0].lines
    assert [line.get_color() for line in lines] == ["#D55E00"] * 2 + ["#0072B2"] * 2
    assert [line.get_linestyle() for line in lines] == ["-", "--"] * 2


def test_one_policy_gets_one_verdict(cli):
    text = cli("compare random-walk --algorithm td0 --alpha 0.1 0.2 0.3 --runs 2 --episodes 2").out
    assert text.splitlines()[-1].startswith("all of them")
    assert text.count("50% at") == 2


def test_advice_names_only_settings_that_the_method_has():
    (notice,) = api.train("maze", algorithm="reinforce", steps=5).notices
    assert "unfinished" in notice
    assert "epsilon" not in notice


@pytest.mark.parametrize("gamma", [0, 0.9, 1 - 1e-12, 1])
def test_a_policy_that_loops_is_worth_its_geometric_series(gamma):
    mdp = api.parse_level("step: -2\n\nS..T").mdp
    value = -2 / (1 - gamma) if gamma < 1 else -np.inf
    assert outcome(mdp, gamma, np.array([1, 1, 3, 0])) == (pytest.approx(value, rel=1e-12), 0, {}, np.inf, 0)


def test_a_normal_reward_has_the_normal_shape():
    paid = api.train(api.parse_level("terminal: 0 +- 1\nmoves: 2\nstep: 0\n\nTST"), episodes=4000).returns[0]
    assert [np.mean(paid < z) for z in (-2, -1, 0, 1, 2)] == pytest.approx([0.023, 0.159, 0.5, 0.841, 0.977], abs=0.025)


@pytest.mark.parametrize(("budget", "marked"), [({"steps": 60}, 1), ({"steps": 20}, 0), ({"episodes": 40}, 0)])
def test_a_figure_marks_a_change_of_the_map_and_shows_no_negative_error(budget, marked):
    compared = api.compare(api.parse_level(CHANGING.format("30 steps")), runs=2, metric="error", **budget)
    axes = api.plot(compared).axes[0]
    assert [text.get_position()[0] for text in axes.texts] == [30] * marked
    low, high = axes.get_ylim()
    assert low >= -0.03 * high
