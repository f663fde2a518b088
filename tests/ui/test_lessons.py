"""Playing lessons, writing them, and typing values in."""

import random
import re
import threading
from pathlib import Path

import pytest

from simulator.explain.questions import backup_question, update_question
from simulator.lessons import preparing
from simulator.lessons.moments import play
from simulator.lessons.reader import load_lesson, shipped_lessons
from simulator.session.snapshot.file import load_snapshot
from simulator.ui.actions.settings import choose_algorithm, set_value
from simulator.ui.window.keys import press

MINE = """format = 1
[[scene]]
heading = "First"
caption = "After {steps} steps."
moment = "20 steps"
[[scene]]
heading = "Second"
caption = "Sweep {sweeps}."
live = true
level = "book"
moment = "2 sweeps"
[[scene]]
heading = "Third"
answer = "It is {new}."
hide = "update"
level = "cliff-book"
settings = { alpha = 0.37 }
moment = "fall"
"""


def turn(user, key="pagedown"):
    user.press(key).until(lambda: not user.app.lesson.wanted)
    return user


def start(user, path):
    user.drop(path)
    user.until(lambda: not user.app.lesson.wanted)
    return user


@pytest.fixture
def mine(user):
    Path("mine.toml").write_text(MINE)
    return start(user, "mine.toml")


def bits(session):
    return [{name: array.tobytes() for name, array in each.save().arrays.items()} for each in session.runners]


@pytest.mark.parametrize("name", shipped_lessons())
def test_every_scene_is_legible_and_the_same_in_both_directions(open_window, faults, name):
    user = start(open_window(size=(900, 600)), shipped_lessons()[name])
    player, app, found = user.app.lesson, user.app, []
    scenes = player.lesson.scenes
    assert 10 <= len(scenes) <= 20

    def page():
        assert not player.failure
        assert all(text.count("none") == getattr(player.shown, key).count("none") for key, text in player.words.items())
        if player.words["panel"] and player.shown.hide != "update":  # a line with no room would be left out
            shown = "".join(word for word, _, _ in user.words()).replace(" ", "")
            assert all(line.replace(" ", "") in shown for line in player.words["panel"].splitlines())
        found.extend((player.index + 1, each) for each in faults(user))
        return player.index, player.heading(), app.stage, repr(app.display), user.session.setup, user.state()

    forwards = [page()] + [turn(user) and page() for _ in range(sum(1 + bool(each.hide) for each in scenes) - 1)]
    assert turn(user).sees("last scene")
    user.resize((1280, 720))
    for expected in forwards[-2::-1]:
        for key in ("i", "c", "tab", "b", "s"):
            with app.reporting():
                press(app, key)
        if player.shown.hide and player.index == expected[0]:
            turn(user, "home")
        else:
            turn(user, "pageup")
        assert page() == expected
    assert found == []


def test_the_first_screen_points_to_the_lessons(open_window):
    user = open_window(size=(900, 600)).click_on("lessons").press("return")
    user.until(lambda: user.sees("A world, and a choice"))
    assert user.press("escape").app.mode is None


def test_the_menu_has_room_for_each_summary(open_window, faults):
    user = open_window(size=(900, 600)).press("k")
    assert [each for _ in shipped_lessons() for each in faults(user.press("down"))] == []


def test_a_caption_follows_the_run_only_if_it_is_live(mine):
    assert mine.app.lesson.heading() == ("First", "After 20 steps.")
    assert mine.press("n").sees("As the scene began: After 20 steps.")
    assert not mine.press("b").sees("As the scene began")
    assert mine.press("up").sees("As the scene began")
    assert turn(mine).press("return").app.lesson.heading() == ("Second", "Sweep 3.")
    set_value(mine.app, "slip", 0.5)
    assert mine.sees("As the scene began: Sweep 2.")
    assert turn(mine, "home").session.level.rules.slip == 0.2


def test_a_resting_pointer_does_not_take_the_place_of_a_scenes_cell(user):
    Path("mine.toml").write_text(MINE.replace("live = true", "view.point = [0, 2]"))
    start(user, "mine.toml").move(user.at(1, 1))
    assert turn(user).app.pointed == (0, 2)
    user.move(user.at(2, 0))
    assert user.app.pointed == (2, 0)


def test_a_question_shows_its_answer_nowhere(mine):
    turn(turn(mine))
    answer = mine.app.lesson.words["answer"].removeprefix("It is ").rstrip(".")[:3]
    mine.move(mine.at(*mine.session.level.cell(mine.app.runner.last_step().s)))
    assert not mine.press("q", "s").sees(answer)
    assert mine.press("return").sees(f"It is {answer}")


def test_paging_loses_no_run_and_no_edit(user):
    Path("mine.toml").write_text(MINE)
    before = user.learn(50).state()
    start(user, "mine.toml")
    for _ in range(26):
        user.press("pagedown", "pageup")
    assert user.press("ctrl+z", "space").state() == before
    turn(user, "home").press("e").click(user.at(1, 1))
    assert user.press("pagedown").sees("unsaved edits")
    assert turn(user, "d").sees("Second")
    assert user.press("ctrl+z").app.document.unsaved


def test_a_slow_scene_leaves_the_window_working(user, monkeypatch):
    gate = threading.Event()
    monkeypatch.setattr(preparing, "play", lambda scene: (scene.heading == "First" or gate.wait(20)) and play(scene))
    Path("mine.toml").write_text(MINE)
    assert start(user, "mine.toml").press("pagedown").sees("Preparing scene 2")
    gate.set()
    user.until(lambda: user.sees("Sweep 2."))


def test_an_edited_file_reloads_and_a_broken_one_is_named(mine):
    for text, shown in (
        (MINE.replace("After", "Just after"), "Just after 20"),
        (MINE.replace("live", "lively"), "scene 2 (Second)"),
        (MINE.replace('"20 steps"', '"new map"'), "no new map lies ahead"),
        (MINE, "After 20"),
    ):
        Path("mine.toml").write_text(text)
        mine.until(lambda shown=shown: mine.sees(shown), 10)


def test_a_moment_that_is_added_plays_back_exactly(open_window):
    user = open_window("book", algorithm="sarsa").learn(70).press("up", "space").learn(30)
    user.press("shift+q").type("1 2 3 4.5")
    user.press("d", "right", "up", "escape", "tab")
    set_value(user.app, "step", -0.5)
    user.learn(5).press("e").click(user.at(2, 2))
    user.press("escape").learn(40).press("b", "v", "x")
    old = b"# Mine\r\n" + MINE.replace("\n", "\r\n").rstrip().encode()
    Path("mine.toml").write_bytes(old)
    user.press("shift+k").type('A {set} "so"').type("mine")
    assert Path("mine.toml").read_bytes().startswith(old)
    scene = load_lesson("mine.toml").scenes[3]
    assert bits(play(scene)) == bits(user.session)
    assert (scene.view.front, scene.view.exact, scene.heading) == (2, True, 'A {{set}} "so"')


def test_a_moment_goes_into_a_new_file_but_never_into_another_kind(user):
    Path("other.toml").write_text("[tool]\n")
    user.learn(1500).press("shift+k", "return").type("other")
    assert (user.sees("format = 1"), Path("other.toml").read_text()) == (True, "[tool]\n")
    user.press("escape", "shift+k", "return", "return")
    assert 'level = "cliff"' in Path("my-lesson.toml").read_text()
    start(user, "my-lesson.toml").press("n", "shift+k", "return")
    assert [play(each).tick for each in user.app.lesson.lesson.scenes] == [1500, 1501]


@pytest.mark.parametrize("method", ["q-learning", "double-q", "td0", "value-iteration", "q-iteration"])
def test_a_typed_value_is_kept_by_rewinding_and_by_snapshots(open_window, method):
    user = open_window("cliff-book", algorithm=method).learn(3).press("space")
    before = user.state()
    user.learn(1).move(user.at(0, 8))
    user.press("shift+q").type("7 8 9" if user.app.runner.row_length == 1 else "sideways 7")
    assert user.app.dialog.note
    user.press("escape", "shift+q").type("77" if user.app.runner.row_length == 1 else "down 77")
    user.move((0, 0))
    assert user.sees("77")
    later = user.press("n", "n").state()
    assert user.press("b", "b", "b").state() == before
    assert user.press("end", "ctrl+s").state() == later
    assert bits(load_snapshot(next(Path().glob("*-1.*"))).session()) == later


def test_shared_features_have_no_table_to_type_in(open_window):
    user = open_window(features="tiles")
    assert user.press("shift+q").sees("keeps no table")


@pytest.mark.parametrize("moves", [2, 4, 8, 9])
def test_the_quiz_never_asks_about_an_update_that_changes_nothing(open_window, own_level, moves):
    own_level.write_text(f"moves: {moves}\ngamma: 0.9\na: item 3\n\n.....\nS.a.T\n")
    user = open_window(str(own_level))
    choose_algorithm(user.app, "value-iteration")
    for ticks in (0, 15, 2000):
        runners = user.learn(ticks).session.runners
        for seed in range(8):
            for kind in (update_question, backup_question):
                question = kind(runners[0], runners, random.Random(seed))
                old = re.search(r" is (−?[\d.]+)\.", question.text)[1]
                new = re.findall(r"−?\d[\d.]*", question.choices[question.right])
                assert float(old.replace("−", "-")) not in [float(each.replace("−", "-")) for each in new]
