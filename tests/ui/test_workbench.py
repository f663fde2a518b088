"""Comparing, options, rewinding, many seeds, driving, the quiz and large levels."""

import re
from unittest import mock

import numpy as np
import pytest

from algorithms.methods import OWN_METHODS
from simulator.experiments.training import train
from simulator.explain.cell import cell_facts
from simulator.own_code.loading import load_algorithm
from simulator.ui.screens import seeds
from simulator.ui.window.keys import press


def test_side_by_side_has_two_boards_and_a_click_picks_one(user):
    user.learn(500).press("c")
    first, second = user.window.boards.rects.values()
    assert first.size == second.size
    assert not first.colliderect(second)
    scenes = user.app.display.scenes(user.session.runners, user.window.boards.view, [None, None])
    assert scenes[0].scale == scenes[1].scale
    user.click(second.center)
    assert user.app.display.shown == 1


def test_one_algorithm_under_two_settings(user):
    user.press("a", "down", "return", "up", "up")
    assert [(each.settings.algorithm, each.settings.epsilon) for each in user.session.runners] == [
        ("sarsa", 0.2),
        ("sarsa", 0.1),
    ]
    assert user.sees("SARSA ε 0.2")


def test_options_change_the_run_live_and_mark_the_chart(user):
    user.learn(3000).press("o", "left")
    assert [runner.settings.gamma for runner in user.session.runners] == [0.99, 0.99]
    assert (user.session.tick, user.sees("γ 0.99")) == (3000, True)
    user.click_on("−100").type("fifty")
    assert user.sees("pit must be a number")
    user.press(*["backspace"] * 5).type("-50")
    assert (user.app.dialog, user.app.runner.mdp.reward[36, 1]) == (None, -50)


def test_options_list_only_what_applies(user):
    assert not user.press("o").sees("Temperature")
    user.click_on("epsilon-greedy")
    assert user.sees("Temperature")
    assert not user.sees("ε falls with")
    assert user.click_on("Temperature").sees("--temperature")


def test_a_learners_policy_can_be_evaluated(user):
    user.learn(9000).press("tab", "a").click_on("Policy evaluation")
    user.press("o").click_on("random").click_on("optimal")
    assert user.app.runner.settings.policy == "learner"
    assert user.learn(2000).app.runner.state_values(np.array([36]))[0] == pytest.approx(88)


def test_back_and_forward_restore_the_same_bits_across_changes(user):
    user.learn(50).press("up", "n", "n", "e")
    user.click(user.at(1, 1))
    user.press("escape", "n", "d", "up", "right", "d", "n")
    present = user.state()
    user.press(*["b"] * 8)
    assert (user.session.tick, user.app.runner.settings.epsilon, user.session.level.kinds[1, 1]) == (48, 0.1, 0)
    assert user.press(*["n"] * 8).state() == present
    assert user.press("shift+b", "end").state() == present


def test_a_click_on_the_chart_goes_to_that_episode_and_a_change_goes_on_from_there(user):
    user.learn(3000).press("space")
    episodes = max(runner.counters.episodes for runner in user.session.runners)
    user.click(user.chart().center)
    user.until(lambda: user.app.goal is None)
    assert user.app.runner.counters.episodes == pytest.approx(episodes / 2, abs=1)
    assert (user.app.runner.counters.episode_steps, user.session.in_the_past) == (0, True)
    assert not user.press("up").session.in_the_past


def test_pointing_at_a_cell_gives_values_visits_and_chances(user):
    user.press("d", "right", "d")
    user.move(user.at(3, 0))
    facts = cell_facts(user.app.runner, None, 36)
    _, q, visits, chances = facts.table
    assert (facts.heading, facts.best, user.sees("50.00")) == ("[3, 0] start", (0, 2, 3), True)
    assert (q[2], visits[1:], chances[1:]) == ("50.00", ("0", "1", "0", "0"), ("32.5%", "2.5%", "32.5%", "32.5%"))
    assert user.window._frame._covered[1].collidepoint(user.at(3, 0))


def test_many_seeds_agree_with_train(user, monkeypatch):
    monkeypatch.setattr(seeds, "SEEDS", 4)
    user.press("m", "left", "left").until(lambda: user.app.mode.finished)
    trained = train(user.session.level, user.session.runners[1].settings, 100, 4, curves=True)
    found = user.app.mode.surveys[1]
    assert found.curves["return"].mean[-1] == pytest.approx(trained.returns[:, -10:].mean())
    assert (found.moves[found.moves[:, 0] == 36].tolist(), user.sees("SARSA, 4 seeds")) == ([[36, 24]], True)


def test_many_seeds_can_be_cancelled(user):
    user.press("m", "space").until(lambda: user.app.mode.finished)
    assert user.sees("cancelled")
    assert user.app.mode.work.exception(timeout=10) is None


def test_both_learners_update_from_driven_moves(open_window):
    user = open_window(alpha=0.5, initial_q=0.0).press("d", "up")
    q_learning, sarsa = (runner.agent.q for runner in user.session.runners)
    assert (q_learning[36, 0], sarsa[36, 0]) == (-0.5, 0)  # SARSA waits for A′
    user.click(user.at(3, 0))
    user.press("up", "down")
    assert (q_learning[36, 0], sarsa[36, 0]) == (-0.75, -1.125)
    assert user.wait(5).session.tick == 4


@pytest.mark.parametrize(
    ("moves", "keys", "clicks", "end"),
    [
        (2, "right up right left", [(0, 2), (2, 4)], (2, 3)),
        (8, "9 9 down 1", [(1, 3), (1, 3)], (1, 3)),
        (9, "5 3", [(3, 2), (1, 4)], (2, 3)),
    ],
)
def test_driving_with_other_moves(open_window, own_level, moves, keys, clicks, end):
    own_level.write_text(f"moves: {moves}\n\n.....\n.....\n.S...\n....T\n", encoding="utf-8")
    user = open_window(own_level).press("d", *keys.split())
    for cell in clicks:
        user.click(user.at(*cell))
    assert (user.session.level.cell(user.app.runner.position), user.app.runner.settings.epsilon) == (end, 0.1)


def test_a_planner_cannot_be_driven(open_window):
    user = open_window("book").press("d")
    assert (user.app.mode, user.sees("no agent to drive")) == (None, True)


@pytest.mark.parametrize("level", ["cliff", "book", "frozen-lake"])
def test_quiz_answers_can_be_worked_out_from_the_working(open_window, level):
    user = open_window(level).learn(2000).press("z")
    quiz = user.app.mode
    for _ in range(6):
        question = quiz.question
        assert len(set(question.choices)) == len(question.choices) > 1
        for left, right in re.findall(r"^([−\d].*) = (\S+)$", question.working, re.MULTILINE):
            value = eval(left.translate(str.maketrans({"−": "-", "×": "*", "[": "*(", "]": ")"})))
            assert value == pytest.approx(float(right.replace("−", "-")), abs=0.006)
            assert right in question.choices[question.right]
        user.press(str(question.right + 1), "return")
    assert (quiz.score, quiz.answered) == (6, 6)


def test_the_quiz_knows_which_path_is_sarsas(user):
    user.press("z", "return", "return")
    question = user.app.mode.question
    assert (question.paths[question.right].steps, question.paths[1 - question.right].steps) == (15, 13)
    assert user.press(str(2 - question.right)).sees("Wrong")


def test_panning_straight_after_asking_for_the_whole_map(user):
    """No map is drawn between the two keys."""
    for key in ("]", "0", "shift+right"):
        press(user.app, key)
    assert user.app.camera.zoom == 1


def test_zoom_pan_and_follow_on_a_large_level(open_window, tmp_path):
    (tmp_path / "large.txt").write_text("T" + "." * 199 + "\n" + ("." * 200 + "\n") * 198 + "." * 199 + "S\n")
    user = open_window("large.txt").learn(200).press("space")
    boards = user.window.boards
    assert len(boards.view.rows) == 200
    user.move(at := user.at(50, 60))
    for _ in range(12):
        user.scroll(1)
    assert len(boards.view.rows) < 20
    assert boards.locate(at).cell == (pytest.approx(50, abs=1), pytest.approx(60, abs=1))
    left = boards.view.columns.start
    user.drag(at, (at[0] + 100, at[1]))
    assert boards.view.columns.start < left
    row, column = user.press("f").session.level.cell(user.app.runner.position)
    assert (row in boards.view.rows, column in boards.view.columns) == (True, True)
    assert len(user.press("0").window.boards.view.rows) == 200


def test_sarsas_late_update_is_written_out_while_driving(open_window):
    user = open_window(alpha=0.5, initial_q=0.0).press("d", "up", "up")
    assert user.sees("SARSA, a move behind, read 0 and went from 0 to −0.5.")
    assert user.press("tab").sees("This update is for the move before.")


def test_a_long_wait_is_announced_on_the_screen(open_window, monkeypatch):
    monkeypatch.setattr("simulator.ui.state.app.SLOW_TO_SOLVE", 10)
    user, drawn = open_window(algorithm="td0").press("o"), []
    user.app.show_now = lambda: drawn.append((user.app.message.text, user.app.runner.settings.policy))
    user.click_on("random")
    assert (drawn, user.app.message.text) == ([("Working out the optimal policy…", "random")], "")


def test_a_policy_that_cannot_be_worked_out_is_refused_and_changes_nothing(open_window, monkeypatch):
    def too_long(*_):
        raise OverflowError("episodes last too long")

    user = open_window(algorithm="td0", policy="optimal").learn(50)
    before = user.session.setup, user.state()
    monkeypatch.setattr("simulator.session.create_runner.solve", too_long)
    user.press("e").click(user.at(0, 1))
    assert user.sees("episodes last too long")
    assert (user.session.setup, user.state(), user.app.document.unsaved) == (*before, False)


def test_side_by_side_names_each_learners_own_target(user):
    user.press("c", "x").until(lambda: all(user.app.answers))
    assert user.sees("for Q-learning: the optimal values")
    assert user.sees("for SARSA: the best ε-greedy policy")


def test_the_tooltip_leaves_a_planners_sums_in_sight(open_window):
    user = open_window("book").press("return", "return")
    user.move(user.at(0, 3))
    assert not user.window._card._covered
    user.press("x").until(lambda: all(user.app.answers))
    assert not user.window._card._covered[1].colliderect(user.window._layout.panels)


@pytest.mark.parametrize("body", ["while True: pass", "update(q, s, a)", "1 / 0"])
def test_a_rule_that_fails_or_never_returns_leaves_the_window_usable(open_window, monkeypatch, tmp_path, body):
    monkeypatch.setattr("simulator.own_code.watchdog.MAX_SECONDS", 0.2)
    (tmp_path / "broken.py").write_text(f"def update(q, s, a):\n    {body}\n")
    with mock.patch.dict(OWN_METHODS):
        user = open_window(algorithm=load_algorithm("broken.py")).wait(1)
        assert (user.sees("broken.py, line"), user.app.pace.paused) == (True, True)
        with mock.patch.object(user.session, "pursue", wraps=user.session.pursue) as pursue:
            user.hold("n", 20)
        assert pursue.call_count == 1
        assert user.press("d", "up").sees("broken.py, line")
        assert user.press("d", "a").click_on("SARSA").press("n", "n").session.tick == 2
