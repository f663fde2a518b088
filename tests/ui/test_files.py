"""Editing, saving, opening and quitting: nothing is lost."""

import os
from pathlib import Path

import numpy as np
import pygame
import pytest

from simulator.commands.main import main
from simulator.ui.actions import settings
from simulator.ui.window import keys
from simulator.world.loading import find_level, load_level
from simulator.world.tiles import GRASS, PIT, ROCK, START, TERMINAL
from tests.ui.monkey import run_files_monkey


def rewrite(user, path, text):
    path.write_text(text, encoding="utf-8")
    user.check_file()


@pytest.fixture
def editing(open_window, own_level):
    """A user who has painted one rock."""
    user = open_window(own_level).press("e")
    user.click(user.at(0, 0))
    return user


def test_painting_keeps_what_was_learned_and_can_be_undone(user):
    table = user.learn(2000).press("e", "3").app.runner.agent.q.copy()
    user.drag(user.at(1, 2), user.at(1, 6))
    assert user.session.level.kinds[1].tolist() == [GRASS] * 2 + [PIT] * 5 + [GRASS] * 5
    assert np.array_equal(user.app.runner.agent.q, table)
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
    assert (user.app.runner.counters.steps, user.app.document.unsaved) == (300, False)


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
    folder = tmp_path / ("long" * 32)  # Windows allows 260 characters in all
    folder.mkdir()
    (folder / "broken.txt").write_text("slip: 7\nS..T\n")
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


NEWER = "title: Newer\nS...\n.##.\n...T\n"


@pytest.mark.parametrize("way_back", ["b", "chart", "undo", "restart"])
def test_an_old_map_does_not_overwrite_a_newer_file(open_window, own_level, way_back):
    user = open_window(own_level).learn(3000).press("space")
    if way_back == "restart":
        user.press("r")
    rewrite(user, own_level, NEWER)
    if way_back == "chart":
        user.click(user.chart().center)
        user.until(lambda: user.app.goal is None)
    user.press(*{"b": "b e", "chart": "e", "undo": "e ctrl+z", "restart": "ctrl+z"}[way_back].split())
    if way_back == "restart":
        user.press("e")
    assert (user.session.level.title, user.sees("(unsaved)")) == ("Mine", True)
    user.click(user.at(0, 0))
    assert user.press("ctrl+s").sees("mine.txt is newer than what")
    user.press("return")
    assert (own_level.read_text(), load_level("mine-1.txt").kinds[0, 0]) == (NEWER, ROCK)


def test_a_rewind_to_before_a_save_does_not_overwrite_it_but_an_undo_may(open_window, own_level):
    user = open_window(own_level).learn(10).press("e")
    user.click(user.at(0, 0))
    assert user.press("ctrl+s", "b", "ctrl+s").sees("newer than what")
    assert load_level(own_level).kinds[0, 0] == ROCK
    user.press("escape", "end", "ctrl+z", "ctrl+s")
    assert (load_level(own_level).kinds[0, 0], user.sees("(unsaved)")) == (GRASS, False)


@pytest.mark.parametrize("then", ["end", "space"])
def test_an_edit_that_a_rewind_hid_from_the_save_stays_unsaved(open_window, own_level, then):
    user = open_window(own_level).learn(10).press("e")
    user.click(user.at(0, 0))
    assert user.press("b", "ctrl+s", then).sees("(unsaved)")
    assert pygame.display.get_caption()[0].endswith("unsaved")
    user.press("escape", "escape", "return")
    assert (user.app.running, load_level(own_level).kinds[0, 0]) == (False, ROCK)


def test_a_rewind_to_before_a_saved_setting_does_not_overwrite_it(open_window, own_level):
    user = open_window(own_level).learn(10).press("up", "e", "ctrl+s", "b", "ctrl+s")
    assert (user.sees("newer than what"), load_level(own_level).settings.epsilon) == (True, 0.3)


def test_a_change_of_the_same_size_and_time_is_not_overwritten(editing, own_level):
    status, text = own_level.stat(), own_level.read_text().replace("SXXT", "SX.T")
    own_level.write_text(text)
    os.utime(own_level, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (editing.press("ctrl+s").sees("changed elsewhere"), own_level.read_text()) == (True, text)


def test_a_level_whose_file_is_gone_is_unsaved(open_window, own_level):
    user, text = open_window(own_level), own_level.read_text()
    own_level.unlink()
    user.check_file().press("escape", "return")
    assert own_level.read_text() == text


def test_a_reload_in_the_past_takes_all_of_the_files_settings(open_window, own_level):
    user = open_window(own_level).learn(10)
    rewrite(user, own_level, "gamma: 0.5\nslip: 0.1\nS..T\n")
    rewrite(user.press("b"), own_level, "gamma: 0.5\nslip: 0.1\nS...T\n")
    assert (user.app.runner.settings.gamma, user.session.level.rules.slip) == (0.5, 0.1)
    assert not user.press("e").sees("(unsaved)")


def test_a_saved_level_opens_as_it_was_set_up(open_window, own_level):
    user = open_window(own_level, gamma=0.9).press("a").click_on("Expected SARSA")
    user.press("tab", "a").click_on("Dyna-Q").press("up", "shift+r")
    settings.set_value(user.app, "planning-steps", 3)
    settings.set_value(user.app, "slip", 0.2)
    assert user.press("tab", "e").sees("(unsaved)")
    assert not user.press("ctrl+s").sees("(unsaved)")
    before = [each.in_effect for each in user.session.setup.settings]
    reopened = open_window(own_level).session
    assert ([each.in_effect for each in reopened.setup.settings], reopened.level.rules.slip) == (before, 0.2)
    assert own_level.read_text().startswith("# Keep me.\n")


def test_saving_names_what_a_level_cannot_hold(open_window, own_level):
    user = open_window(own_level, versus="q-learning").press("up", "e", "ctrl+s")
    assert (load_level(own_level).settings.epsilon, user.sees("lacks the other's ε 0.2")) == (0.3, True)


def test_the_title_and_note_can_be_edited_and_undone(editing, own_level):
    editing.press("f2").type(" ")
    assert editing.sees("needs a title")
    editing.type("# 1: a  maze").click_on("Note…").type("Watch").press("f3", "right").type(" this")
    editing.press("ctrl+s")
    assert (load_level(own_level).title, load_level(own_level).note) == ("# 1: a maze", "Watch this")
    level = editing.press("ctrl+z", "ctrl+z", "ctrl+z").session.level
    assert (level.title, level.note, level.kinds[0, 0], editing.app.document.unsaved) == ("Mine", "", ROCK, True)


def test_only_enter_quits_after_esc(user):
    for _ in range(5):
        assert user.press("escape").app.running
    assert user.press("space").app.running
    assert not user.press("return").app.running


REPLACING = {
    "restart": lambda user: user.press("r"),
    "new seed": lambda user: user.press("shift+r"),
    "algorithm": lambda user: user.press("a").click_on("Dyna-Q"),
    "evaluator": lambda user: user.press("a").click_on("Policy evaluation"),
    "setting": lambda user: user.press("o").click_on("table").press("o"),
    "level": lambda user: user.press("l").click_on("Maze"),
    "snapshot": lambda user: user.press("ctrl+s").drop("cliff-1.cliffwalk"),
}


@pytest.mark.parametrize("replace", REPLACING)
def test_a_replaced_run_comes_back_with_its_past_and_future(user, replace):
    future = user.learn(300).press("up", "n", "n").state()
    present = user.press("b").state()
    REPLACING[replace](user)
    later = user.learn(50).state()
    assert user.press("ctrl+z").state() == present != later
    assert user.press("ctrl+y").state() == later
    user.press("ctrl+z", "end").app.pace.paused = True
    user.until(lambda: user.app.goal is None)
    assert user.state() == future
    assert user.press("ctrl+z").sees("There is no restart")


def test_a_run_that_was_undone_survives_the_next_restart(user):
    long = user.press("space", "r").learn(10).press("r").learn(500).state()
    assert user.press("ctrl+z", "r", "ctrl+z", "ctrl+z").state() == long


def test_replaced_runs_are_kept_in_bounded_memory(user, monkeypatch):
    monkeypatch.setattr("simulator.ui.state.runs.MAX_BYTES", 0)
    latest = user.learn(10).press("r").learn(20).state()
    assert user.press("r", "ctrl+z", "ctrl+z").state() == latest


@pytest.mark.parametrize("menu", ["a", "l"])
def test_choosing_the_same_entry_discards_nothing(open_window, menu):
    user = open_window(gamma=0.9).learn(300).press("b")
    before = user.state()
    assert (user.press(menu, "return").state(), user.session.in_the_past) == (before, True)


def test_undoing_a_change_of_level_asks_about_edits_and_brings_back_discarded_ones(editing):
    editing.drop(find_level("cliff"))
    editing.press("d").click(editing.at(1, 1))
    assert editing.press("escape", "ctrl+z").sees("unsaved edits")
    assert (editing.press("d").session.level.kinds[0, 0], editing.app.document.unsaved) == (ROCK, True)


def test_a_remark_appears_while_editing_and_goes_when_it_is_mended(open_window):
    Path("row.txt").write_text("S..T\n")
    user = open_window("row.txt").press("e")
    user.click(user.at(0, 2))
    user.until(lambda: user.app.remark)
    assert user.sees("No terminal can be reached")
    assert not user.press("ctrl+z").wait(0).sees("No terminal")


FOREIGN = "S.w\n.wT\n...\n"


@pytest.mark.parametrize("how", ["drop", "menu"])
def test_unknown_symbols_are_asked_about_and_the_file_is_left_alone(user, how):
    Path("foreign.txt").write_text(FOREIGN)
    user.drop("foreign.txt") if how == "drop" else user.press("l").click_on("foreign.txt")
    user.press("left", "left").click_on("Open (Enter)")
    rewrite(user, Path("foreign.txt"), FOREIGN + "www\n")
    assert user.session.level.kinds[3].tolist() == [PIT] * 3
    user.press("e", "ctrl+s", "return")
    assert (Path("foreign.txt").read_text(), load_level("foreign-1.txt").kinds[3, 0]) == (FOREIGN + "www\n", PIT)


def test_a_legend_line_added_to_the_file_replaces_the_one_chosen_in_the_dialog(user):
    Path("foreign.txt").write_text(FOREIGN)
    user.drop("foreign.txt")
    assert user.press("left", "left", "return").session.level.kinds[0, 2] == PIT
    rewrite(user, Path("foreign.txt"), "w: rock\n" + FOREIGN)
    assert (user.session.level.kinds[0, 2], user.press("e").sees("(unsaved)")) == (ROCK, False)


def test_unknown_symbols_at_the_start_open_the_dialog_and_keep_the_flags(open_window, monkeypatch):
    opened = []
    Path("foreign.txt").write_text(FOREIGN)
    monkeypatch.setattr("simulator.ui.window.loop.run_window", lambda app, size: opened.append(app))
    assert main(["foreign.txt", "--gamma", "0.5", "--slip", "0.1"]) == 0
    (app,) = opened
    keys.press(app, "ctrl+s")
    keys.press(app, "return")
    level = load_level("foreign-1.txt")
    assert (level.kinds[0, 2], level.settings.gamma, level.rules.slip) == (ROCK, 0.5, 0.1)


def test_no_order_of_edits_rewinds_saves_and_reloads_loses_work(open_window):
    counts = run_files_monkey(400, seed=0).counts
    assert all(counts[each] for each in ("edits", "reloads", "saves", "leavings"))
