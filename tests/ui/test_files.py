"""Editing, saving, opening and quitting: nothing is lost."""

import os
from pathlib import Path

import numpy as np
import pygame
import pytest

from simulator.world.level import GRASS, PIT, ROCK, START, TERMINAL
from simulator.world.loading import find_level, load_level


def rewrite(user, path, text):
    path.write_text(text, encoding="utf-8")
    os.utime(path, ns=(0, path.stat().st_mtime_ns + 1_000_000))
    user.app._next_watch = 0
    user.wait(0)


@pytest.fixture
def editing(open_window, own_level):
    """A user who has painted one rock."""
    user = open_window(own_level).press("e")
    user.click(user.at(0, 0))
    return user


def test_painting_keeps_what_was_learned_and_can_be_undone(user):
    table = user.learn(2000).press("e", "3").app.runner.agent.table.q.copy()
    user.drag(user.at(1, 2), user.at(1, 6))
    assert user.session.level.kinds[1].tolist() == [GRASS] * 2 + [PIT] * 5 + [GRASS] * 5
    assert np.array_equal(user.app.runner.agent.table.q, table)
    assert (user.press("ctrl+z").session.level.kinds[1] == GRASS).all()
    assert not user.app.document.unsaved
    assert user.press("ctrl+y").session.level.kinds[1, 4] == PIT


def test_moving_rewards_resizing_and_the_keyboard(user):
    user.press("e", "6").drag(user.at(3, 0), user.at(0, 0))
    user.press("4", "=").type("7").press("down", "down", "right", "return", "ctrl+down", "ctrl+left")
    level = user.session.level
    assert (level.kinds[0, 0], level.kinds[3, 0], level.kinds[1, 1], level.rewards[1, 1]) == (START, GRASS, TERMINAL, 7)
    assert level.cells.shape == (5, 11)
    user.press("2").click(user.at(0, 0))
    assert user.sees("a level needs a start")


def test_saving_keeps_comments_and_settings(editing, own_level):
    editing.press("ctrl+s")
    assert own_level.read_text(encoding="utf-8") == "# Keep me.\ntitle: Mine\nepsilon: 0.2\n\n#...\n....\nSXXT\n"
    assert not editing.press("escape", "escape", "return").app.running


def test_a_shipped_level_is_saved_under_a_new_name_and_no_file_is_replaced_unasked(user):
    shipped = find_level("cliff").read_bytes()
    Path("taken.txt").write_text("precious")
    user.press("e").click(user.at(0, 0))
    user.press("ctrl+s").type("taken").press("return")
    assert (Path("taken.txt").read_text(), user.app.document.unsaved) == ("precious", True)
    user.press("ctrl+s").type("taken").press("r")
    assert load_level("taken.txt").kinds[0, 0] == ROCK
    assert find_level("cliff").read_bytes() == shipped


def test_a_failed_save_says_so_and_keeps_the_work(editing):
    editing.press("ctrl+shift+s").type("no/such/folder")
    assert editing.sees("cannot write")
    assert editing.press("escape").app.document.unsaved


@pytest.mark.parametrize("leave", ["escape", "close", "drop", "menu", "blank"])
def test_leaving_unsaved_edits_asks_first(editing, leave):
    {
        "escape": lambda: editing.press("escape", "escape"),
        "close": lambda: editing.send(pygame.QUIT),
        "drop": lambda: editing.drop(find_level("maze")),
        "menu": lambda: editing.press("l").click_on("Maze"),
        "blank": lambda: editing.press("ctrl+n"),
    }[leave]()
    assert editing.sees("unsaved edits")
    editing.press("escape")
    assert (editing.app.running, editing.session.level.kinds[0, 0]) == (True, ROCK)


def test_save_on_quitting(editing, own_level):
    editing.send(pygame.QUIT)
    editing.press("return")
    assert (editing.app.running, load_level(own_level).kinds[0, 0]) == (False, ROCK)


def test_a_file_changed_elsewhere_reloads_and_a_broken_one_leaves_the_run(open_window, own_level):
    user = open_window(own_level).learn(300)
    before = user.state()
    rewrite(user, own_level, "....\n..?.\nSXXT\n")
    assert (user.sees("line 2, column 3"), user.state() == before) == (True, True)
    rewrite(user, own_level, "epsilon: 0.3\npit: -5\n....\n.#..\nSXXT\n")
    level = user.session.level
    assert (level.kinds[1, 1], level.rules.pit, user.app.runner.settings.epsilon) == (ROCK, -5, 0.3)
    assert (user.app.runner.now.steps, user.app.document.unsaved) == (300, False)


def test_edits_on_both_sides_overwrite_neither(editing, own_level):
    rewrite(editing, own_level, "S..T\n")
    editing.press("return", "ctrl+s")
    assert (editing.session.level.kinds[0, 0], own_level.read_text()) == (ROCK, "S..T\n")
    assert editing.sees("Save the level as")


def test_the_level_menu_lists_files_beside_the_open_one(open_window, own_level):
    (own_level.parent / "other.txt").write_text("S.T\n")
    user = open_window(own_level).press("l").click_on("other.txt")
    assert user.session.level.cells.shape == (1, 3)


def test_a_saved_run_goes_on_from_where_it_stopped(open_window):
    user = open_window().learn(500).press("tab", "up", "ctrl+s", "ctrl+s")
    unbroken = user.learn(500).state()
    assert sorted(path.name for path in Path().iterdir()) == ["cliff-1.cliffwalk", "cliff-2.cliffwalk"]
    user = open_window("maze")
    user.drop("cliff-1.cliffwalk")
    assert (user.app.display.shown, user.learn(500).state() == unbroken) == (1, True)


def test_a_file_that_cannot_be_opened_leaves_the_run(user):
    Path("bad.cliffwalk").write_bytes(b"PK nonsense")
    before = user.learn(100).state()
    user.drop("bad.cliffwalk")
    assert (user.sees("damaged"), user.state() == before) == (True, True)


def test_f12_saves_the_window(user):
    user.press("f12")
    assert pygame.image.load("cliff-1.png").get_size() == (1280, 720)


def test_a_picture_asked_for_in_the_help_is_without_the_help(user):
    user.press("space", "f12", "h", "f12")
    assert Path("cliff-2.png").read_bytes() == Path("cliff-1.png").read_bytes()


def test_undo_and_redo_go_on_from_the_map_that_a_rewind_shows(editing):
    def rocks():
        return int((editing.session.level.kinds == ROCK).sum())

    for column in (1, 2):
        editing.press("n").click(editing.at(0, column))
    editing.press("b", "b")
    assert rocks() == 1
    editing.press("ctrl+z")
    assert rocks() == 0
    editing.press("ctrl+y", "ctrl+y", "ctrl+y")
    assert rocks() == 3


def test_saving_an_earlier_map_keeps_the_later_one_to_redo(editing, own_level):
    editing.press("n").click(editing.at(0, 1))
    editing.press("b", "ctrl+s", "ctrl+y")
    assert load_level(own_level).kinds[0].tolist() == [ROCK, GRASS, GRASS, GRASS]
    assert (editing.session.level.kinds[0, 1], editing.app.document.unsaved) == (ROCK, True)


def test_a_long_message_is_shown_whole_in_readable_type_until_it_is_clicked(open_window, tmp_path):
    folder = tmp_path / ("long" * 50)
    folder.mkdir()
    (folder / "broken.txt").write_text("S.?T\n")
    user = open_window(size=(900, 600))
    user.drop(folder / "broken.txt")
    lines = [(text, rect, clip) for text, rect, clip in user.words() if text in user.app.message.text and len(text) > 3]
    assert user.app.message.text.replace(" ", "") in "".join(text for text, _, _ in user.words()).replace(" ", "")
    assert all(clip.contains(rect) for _, rect, clip in lines)
    assert max(rect.height for _, rect, _ in lines) >= 10
    user.click(user.window._layout.note.center)
    assert not user.sees("broken")


def test_a_held_key_does_not_answer_the_question_that_it_raised(editing):
    editing.press("escape").hold("escape")
    assert editing.sees("unsaved edits")
