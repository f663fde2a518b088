"""The first screen: pace, keys, the written update, overlays and the exact answer."""

import math

import numpy as np
import pygame
import pytest

from algorithms.methods import METHODS
from simulator.experiments.training import train
from simulator.explain.update import other_rule
from simulator.ui.board.update_marks import glow_of
from simulator.ui.board.walker import pose_of
from simulator.ui.state.screen import Mode
from simulator.ui.window.keys import key_groups
from simulator.ui.window.loop import title_of
from tests.session.support import go_on


def test_left_alone_it_starts_slowly_and_settles_with_both_paths(user):
    assert user.wait(4).session.tick < 20
    user.wait(26)
    assert user.app.pace.watchable
    edge, safe = (runner.greedy_path() for runner in user.session.runners)
    assert (edge.steps, edge.reaches_terminal, safe.reaches_terminal) == (13, True, True)
    assert safe.steps > 13
    assert user.sees("Greedy path: 13 steps.")


def test_a_speed_key_takes_over_from_the_tour(user):
    user.press("-").wait(30)
    assert user.app.pace.speed == 1
    assert 20 < user.session.tick <= 31
    user.press(*["right"] * 20)
    assert user.app.pace.speed == math.inf
    user.press(*["left"] * 20)
    assert user.app.pace.speed == 1


def test_the_title_follows_the_learner_epsilon_and_pausing(user):
    assert title_of(user.app) == "Cliff walk - Q-learning - ε 0.10"
    user.press("tab", "up", "up", "space")
    assert pygame.display.get_caption()[0] == "Cliff walk - SARSA - ε 0.20 - paused"
    assert user.press(*["up"] * 20).app.runner.settings.epsilon == 1
    assert [runner.settings.epsilon for runner in user.press(*["down"] * 20).session.runners] == [0, 0]


def test_one_seed_gives_one_result_at_any_speed_and_in_train(open_window):
    slow = open_window(seed=5).press("x", "c", "v")
    slow.wait(3).press(*["+"] * 5).wait(2).press("tab", "tab")
    while slow.app.runner.counters.episodes < 30:
        slow.press("return").until(lambda: slow.app.goal is None)
    level = slow.session.level
    trained = train(level, slow.app.runner.settings, 30, tables=True)
    states = slow.app.runner.mdp.states
    assert np.array_equal(trained.runs[0].table[states], slow.app.runner.action_values(states))


def test_step_finish_and_restart(user):
    user.press("n", "n", "n")
    assert (user.session.tick, user.app.pace.paused) == (3, True)
    after_three = user.state()
    user.press("return").until(lambda: user.app.goal is None)
    assert (user.app.runner.counters.episodes, user.app.runner.counters.episode_steps) == (1, 0)
    assert user.press("r", "n", "n", "n").state() == after_three
    assert user.press("shift+r", "n", "n", "n").state() != after_three
    assert len({runner.settings.seed for runner in user.session.runners} - {0}) == 1


def test_the_mouse_can_do_what_the_keys_do(user):
    user.click_on("SARSA")
    user.click_on("everything else").click_on("larger type")
    assert user.app.display.large_type
    user.click_on("everything else").click_on("one step")
    assert user.session.tick == 1
    user.press("h")
    assert all(user.sees(key.help[:12]) for group in key_groups(user.app).values() for key in group[::4])


def test_the_other_rule_is_shown_while_paused(user):
    user.learn(400).press("n")
    learner = user.app.runner
    said = "".join(text for text, _ in other_rule(learner))
    before, s_next = user.state(), learner.last_step().s_next
    assert user.sees(said)
    assert user.state() == before  # looking at the next action drew nothing from the stream
    user.press("n")
    step = learner.last_step()
    assert (step.s, ("up", "right", "down", "left")[step.a] in said) == (s_next, True)


def test_the_agent_walks_into_a_pit_shrinks_and_comes_back(user):
    user.press("d", "right")
    walking, falling, back = (pose_of(user.app.runner, phase) for phase in (0.12, 0.6, 1.0))
    assert (walking.origin, walking.target, 0 < walking.along < 1) == (36, 37, True)
    assert (falling.target, falling.size < 0.5) == (37, True)
    assert (back.target, back.size) == (36, 1)
    assert user.sees("and fell.  That was your move.")


def test_tiles_have_their_colours(user):
    user.press("q")
    surface = pygame.display.get_surface()
    grass, pit = (surface.get_at((x, y + 35))[:3] for x, y in (user.at(1, 5), user.at(3, 5)))
    assert pit == (0, 0, 0)
    assert grass[1] > max(grass[0], grass[2]) + 30


def test_each_overlay_changes_the_map_and_none_the_run(open_window):
    user = open_window(algorithm="sarsa-lambda").learn(6000).press("space")
    before, pictures = user.state(), set()
    for key in "qqvity":
        board = pygame.display.get_surface().subsurface(user.press(key).window.boards.rects[0])
        pictures.add(pygame.image.tobytes(board, "RGB"))
    assert len(pictures) == 6
    assert user.state() == before


@pytest.mark.parametrize(
    "settings", [*({"algorithm": name} for name in METHODS), {"features": "tiles"}, {"sweeps": "in-place"}], ids=str
)
def test_drawing_changes_nothing(open_window, settings):
    user = open_window("book", **settings).learn(25).press("space")
    before = user.state()
    for cell in ((0, 0), (2, 0), (0, 3)):
        user.press("tab").move(user.at(*cell))
    assert user.press("v", "c", "z", "escape").state() == before


def test_each_learner_is_held_to_its_own_target_which_follows_epsilon(user):
    user.learn(1000).press("x").until(lambda: all(user.app.answers))
    optimal, exploring = user.app.answers
    assert (optimal.v[36], optimal.path.steps, exploring.path.steps) == (pytest.approx(88), 13, 15)
    user.press("up", "up").until(lambda: all(user.app.answers) and user.app.answers[1].path.steps == 17)
    assert user.press("tab").sees("best ε-greedy policy at ε 0.2")
    assert user.sees("RMS error")


def test_a_planner_shows_the_sum_for_the_cell_under_the_pointer(open_window):
    user = open_window("book").press("return", "return")
    user.move(user.at(0, 2))
    assert user.sees("0.8 × [0 + 0.9 × 1]0.7200.1 × [0 + 0.9 × 0]0.000")


def test_policy_iteration_shows_both_phases(open_window):
    user = open_window("book", algorithm="policy-iteration").press("n")
    assert user.sees("Evaluating")
    while user.app.runner.last_update().doing == "Evaluating":
        go_on(user.session, 11)
    assert user.learn(0).sees("Improving")


def test_features_mark_the_cells_that_an_update_moves(open_window):
    user = open_window(features="blocks").press("n")
    assert sorted(each.s for each in glow_of(user.app.runner, user.window.boards.view)) == [
        24,
        25,
        36,
    ]  # the fourth cell of the block is a pit


def test_divergence_pauses_with_an_explanation_and_no_nan(open_window):
    user = open_window(algorithm="td-lambda", alpha=1.0, traces="accumulating", **{"lambda": 1.0})
    user.press(*["+"] * 8).until(lambda: user.app.pace.paused)
    assert user.sees("diverged")
    assert not user.sees("nan")


def test_a_held_key_repeats_but_not_into_another_screen(user):
    assert user.hold("n", 4).session.tick == 4
    user.press("space", "l").hold("return")
    assert (user.app.dialog, user.session.tick, user.app.pace.paused) == (None, 4, False)


def test_the_header_names_the_sweep_that_the_values_come_from(open_window):
    user = open_window("book").press("return", "return")
    assert user.sees("sweep 2")
    assert user.press("n").sees("sweep 3")


def test_leaving_a_terminal_has_one_outcome(open_window):
    user = open_window("book").press("return")
    user.move(user.at(0, 3))
    assert user.sees("1 × [1 + 0.9 × 0]1.001.00going")


def test_the_exact_legend_names_only_what_the_cells_show(user):
    user.press("x").until(lambda: all(user.app.answers))
    assert user.sees("Cells: learned, exact, error.")
    user.resize((600, 400))
    assert user.sees("Cells: errors.")
    assert not user.press("p").sees("Dotted")


def test_the_pseudocode_is_shown_on_request(user):
    assert all(map(user.press("shift+a").sees, user.app.runner.method.pseudocode))
    assert user.press("shift+a").app.dialog is None


def test_the_stage_shows_less_and_larger_and_comes_round(user):
    def parts():
        return bool(user.window.boards.rects), user.sees("target"), user.sees("Return of"), user.sees("levels")

    user.learn(3000).press("n")
    seen = [parts(), *(user.press("s") and parts() for _ in range(4))]
    everything, equation, alone, chart = (1, 1, 1, 1), (1, 1, 0, 0), (1, 0, 0, 0), (0, 0, 1, 0)
    assert seen == [everything, equation, alone, chart, everything]


def test_a_mode_can_replace_the_bars_and_the_panels(user):
    class Slide(Mode):
        def heading(self):
            return "A heading", "A caption"

        def footer(self):
            return lambda ui, rect: ui.label("A footer", rect.midleft, 14)

        def panels(self):
            return [lambda ui, rect: ui.panel(rect, "A question")]

    user.app.open(Slide())
    assert all(map(user.sees, ("A heading", "A caption", "A footer", "A question")))
    assert not any(map(user.sees, ("steps/s", "Get from", "levels")))


def test_only_the_controls_that_apply_are_shown(open_window):
    user = open_window("book")
    assert (user.sees("ε"), user.press("tab").sees("ε 0.")) == (False, True)


@pytest.mark.parametrize(("keys", "pages"), [("h", 1), ("u h", 3)])
def test_the_help_lists_every_key_in_a_small_window(open_window, keys, pages):
    user, seen = open_window(size=(900, 600)).press(*keys.split()), set()
    for _ in range(pages):
        seen |= {word for word, _, _ in user.press("pagedown").words()}
    assert {key.help for group in key_groups(user.app).values() for key in group} <= seen


def test_the_menus_reach_every_entry(open_window):
    user = open_window(size=(900, 600)).press("u")
    for key in "al":
        menu, seen = user.press(key).app.dialog, set()
        for _ in menu.items:
            seen |= {word for word, _, _ in user.press("right").words()}
        assert {item.name for item in menu.items} <= seen
        user.press("escape")


def test_escape_leaves_full_screen_before_it_quits(user):
    user.press("f11")
    assert pygame.display.get_window_size() == pygame.display.get_desktop_sizes()[0]
    user.press("escape")
    assert (user.app.running, pygame.display.get_window_size()) == (True, (1280, 720))
