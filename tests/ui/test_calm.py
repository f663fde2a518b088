"""What the window leaves out, so that the rest can be read."""

import pygame
import pytest

from simulator.explain.rounding import rounding_for
from simulator.explain.task import task_lines
from simulator.ui.board.routes import Route
from simulator.ui.drawing import theme
from simulator.ui.window import window
from tests.ui.test_board import colour_of, scene_of


def pixels(user):
    return pygame.image.tobytes(user.window.ui.canvas.surface, "RGB")


def has_reward_callout(user):
    return any(word.startswith("R ") for word, _, _ in user.words())


def test_a_pointer_that_the_window_opens_under_shows_no_card(user):
    user.send(pygame.MOUSEMOTION, pos=user.at(1, 5), rel=(0, 0), buttons=(0, 0, 0))
    assert not user.sees("[1, 5] grass")
    user.move(user.at(1, 5))
    assert user.sees("[1, 5] grass")


def test_the_card_of_a_resting_pointer_goes_unless_the_run_is_paused(user, monkeypatch):
    user.press("space").move(user.at(1, 5))
    monkeypatch.setattr(window, "HOVER_SECONDS", 0)
    assert user.sees("[1, 5] grass")
    assert not user.press("space").sees("[1, 5] grass")
    assert not user.press("space").sees("[1, 5] grass")


def test_the_story_introduces_the_learners_before_it_marks_their_updates(user):
    assert not has_reward_callout(user.wait(0.4))
    assert has_reward_callout(user.press("space"))


def test_a_number_that_travels_leaves_the_same_picture_as_a_fresh_one(user):
    user.press("space", "n")
    for _ in range(8):
        drawn = pixels(user.wait(0.1))
        user.send(pygame.WINDOWEXPOSED)
        assert drawn == pixels(user)


def test_a_screen_with_other_panels_leaves_nothing_between_them(open_window, monkeypatch):
    monkeypatch.setattr("simulator.ui.screens.seeds.SEEDS", 1)
    user = open_window(size=(900, 600)).learn(30).press("m")
    user.until(lambda: user.app.mode.finished)
    drawn = pixels(user)
    user.send(pygame.WINDOWEXPOSED)
    assert drawn == pixels(user)


@pytest.mark.parametrize("level", ["windy", "cliff", "cliff-book", "maze"])
def test_the_cost_of_a_step_is_neither_a_danger_nor_the_brightest(open_window, level):
    scene = scene_of(open_window(level).learn(40))
    stepped = colour_of(scene.scale, scene.overlay.guess - 0.5)
    assert stepped in theme.GREENS[:-4]


def test_a_broken_path_stays_up_for_a_moment_at_speed(user):
    user.learn(3000).press(*"+" * 8)
    boards, scene = user.window.boards, scene_of(user)
    whole = scene._replace(routes=(Route(user.app.runner.greedy_path(), theme.ORANGE, 0),))
    broken, later = scene._replace(routes=()), 1e9
    assert boards._steadied(whole, 0, later).routes == boards._steadied(broken, 0, later + 1).routes == whole.routes
    assert boards._steadied(broken, 0, later + 2).routes == ()


def test_every_wording_of_the_task_but_the_barest_gives_the_discount(open_window):
    runner = open_window("frozen-lake").app.runner
    assert all("γ is 0.99" in each for each in task_lines(runner.level, runner.settings)[:-1])


def test_the_header_gives_the_seed_and_the_rates(open_window):
    assert open_window(seed=7, alpha=0.25, gamma=0.9).sees("seed 7    γ 0.9    α 0.25")


def test_a_further_layer_is_explained_for_as_long_as_it_is_shown(open_window):
    user = open_window(algorithm="double-q").learn(50).press("t")
    assert user.sees("Q₁: the first table.")
    assert not user.app.message.text


def test_a_snapshot_does_not_repeat_a_note_that_may_be_about_other_rules(open_window, tmp_path):
    (tmp_path / "noted.txt").write_text("note: Mind the gap.\n\n....\nSXXT\n")
    user = open_window("noted.txt").learn(10).press("ctrl+s")
    user.drop(next(each for each in tmp_path.iterdir() if each.name.startswith("noted") and each.suffix != ".txt"))
    assert user.app.document.path is None
    assert not user.sees("Mind the gap.")


def test_tiny_numbers_get_the_digits_that_make_their_sum_come_out():
    read, target = 0.0001249, 0.95 * 0.0001249
    rounding = rounding_for([read, target], lambda each: each.agrees(0.95 * each.shown(read), target))
    assert (rounding.text(read), rounding.text(target)) == ("1.25e−4", "1.19e−4")
    assert [rounding.text(each) for each in (0, 1e-4, -1.2e-4)] == ["0", "1e−4", "−1.2e−4"]


def test_the_goal_of_a_large_map_can_be_found(open_window, tmp_path):
    (tmp_path / "wide.txt").write_text("S" + "." * 199 + "\n" + ("." * 200 + "\n") * 198 + "." * 199 + "T\n")
    user = open_window("wide.txt")
    corner = user.window.boards.rects[0].move(-9, -9).bottomright
    assert user.window.ui.canvas.surface.get_at(corner)[:3] == theme.GOAL
