"""Every rule of the world can be painted, by mouse and by keyboard, and then undone, rewound and saved."""

from pathlib import Path

import numpy as np
import pytest

from simulator.ui.screens.editor.brushes import FURTHER
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level
from simulator.world.tiles import GRASS, ROCK
from tests.ui.monkey import ODD_LEVELS, run_monkey

PLAIN = "....\n....\nS..T\n"
STAGED = f"{PLAIN}\nafter 1000 steps:\n"


@pytest.fixture
def edit(open_window):
    def open_editor(text=PLAIN, size=(900, 600)):
        Path("mine.txt").write_text(text, encoding="utf-8")
        return open_window("mine.txt", size).learn(20).press("space", "e")

    return open_editor


def click_edge(user, cell, other, to=None):
    point = tuple((0.6 * np.array(user.at(*cell)) + 0.4 * np.array(user.at(*other))).astype(int).tolist())
    user.drag(point, *([user.at(*to)] if to else []))


def click_beside(user, label, sign):
    row = next(rect for word, rect, _ in user.words() if word == label)
    user.click(
        next(rect.center for word, rect, _ in user.words() if word == sign and abs(rect.centery - row.centery) < 9)
    )


def by_keys(user, script):
    """A word in quotes is typed."""
    for index, part in enumerate(script.split("'")):
        user.type(part) if index % 2 else user.press(*part.split())


def further(name):
    return "7 " * (FURTHER.index(name) + 1)


def paints(name):
    return lambda user: user.click_on("7 More").click_on(name).click(user.at(0, 1))


def jump(user):
    user.click_on("7 More").click_on("jump").click(user.at(0, 0))
    user.click(user.at(1, 1))


def own_bump(user):
    user.click_on("usual").type("-12 or 10").click(user.at(0, 0))


# What the level becomes, and how by keyboard and by mouse.
EDITS = {
    **{
        name: (f"a: {name}\n.a..\n....\nS..T", further(name) + "up right return", paints(name))
        for name in ("item", "key", "door", "chest")
    },
    "jump": ("A: jump a\nA...\n.a..\nS..T", further("jump") + "return down right return", jump),
    "wind": (f"wind: 0 1 0 0\n{PLAIN}", further("wind") + "up right return", paints("wind")),
    "wall": (
        f"walls: [0,0]-[1,0]\n{PLAIN}",
        further("wall") + "return down",
        lambda user: click_edge(user.click_on("7 More").click_on("wall"), (1, 0), (0, 0)),
    ),
    "random bump": ("W: rock -12 or 10\nW...\n....\nS..T", "= '-12 or 10' return", own_bump),
    "rule": (
        f"bump: -1 +- 2\n{PLAIN}",
        "8" + " down" * 6 + " return '-1 +- 2'",
        lambda user: user.click_on("8 Rules").click_on("none").type("-1 +- 2"),
    ),
    "stage": (STAGED + PLAIN, "9 return", lambda user: user.click_on("9 Stages").click_on("Add a stage")),
}


@pytest.mark.parametrize("name", EDITS)
def test_each_edit_by_keyboard_and_by_mouse_is_undone_rewound_and_saved(edit, name):
    text, script, by_mouse = EDITS[name]
    user, plain, wanted = edit(), parse_level(PLAIN), parse_level(text)
    known = user.app.runner.agent.q[:12].copy()
    by_keys(user, script)
    assert user.session.level.same_world(wanted)
    assert np.array_equal(user.app.runner.agent.q[:12], known)
    assert user.press("ctrl+z", "escape", "e").session.level.same_world(plain)
    by_mouse(user.press("n"))
    later = user.press("n").state()
    assert user.press("b", "b").session.level.same_world(plain)
    assert user.press("end", "ctrl+s").state() == later
    assert load_level("mine.txt").same_world(wanted)


def test_a_wall_keeps_to_its_line_and_a_second_stroke_removes_it(edit):
    user = edit().press(*further("wall").split())
    click_edge(user, (0, 1), (0, 2), to=(2, 3))
    assert user.session.level.walls == tuple(((row, 1), (row, 2)) for row in range(3))
    click_edge(user, (1, 2), (1, 1))
    assert len(user.session.level.walls) == 2


def test_wind_takes_a_push_and_is_calmed_by_a_second_stroke(edit):
    user = edit().press(*further("wind").split(), "=").type("2")
    for wind in ((0, 2, 2, 0), ()):
        user.drag(user.at(0, 1), user.at(1, 2))
        assert user.session.level.wind == wind


def test_a_jump_can_be_dragged_and_cancelled(edit):
    user = edit().press(*further("jump").split(), "return", "escape")
    user.drag(user.at(1, 1), user.at(0, 3))
    assert user.session.level.jumps == {(1, 1): (0, 3)}


def test_undo_after_a_rewind_goes_on_from_the_walls_on_the_screen(edit):
    user = edit().press(*further("wall").split())
    user.press("return", "down", "n", "return", "right", "n", "right", "return", "right", "b", "b")
    assert len(user.session.level.walls) == 1
    assert user.press("ctrl+z").session.level.walls == ()
    assert len(user.press("ctrl+y", "ctrl+y", "ctrl+y").session.level.walls) == 3


def test_other_moves_restart_the_learners_until_that_is_undone(edit):
    user = edit().learn(300)
    known = user.app.runner.agent.q.copy()
    click_beside(user.press("8"), "Moves", "+")
    assert (user.app.runner.agent.q.shape[1], user.app.runner.counters.steps) == (8, 0)
    user.learn(40).press("ctrl+s", "ctrl+z")
    assert np.array_equal(user.app.runner.agent.q, known)
    assert load_level(user.press("ctrl+s").app.document.path).rules.moves == 4
    assert user.press("ctrl+y").app.runner.counters.steps == 40


def test_stages_are_chosen_painted_retimed_and_removed(edit):
    user = edit().press("9", "return")
    user.click(user.at(0, 0))
    assert user.sees("stage 2 of 2")
    by_keys(user, "down down return '50' down right")
    assert user.session.level.same_world(parse_level(f"{PLAIN}\nafter 50 episodes:\n#...\n....\nS..T"))
    user.press("up", "up", "left").click_on("Remove stage 1")
    assert user.session.level.same_world(parse_level("#...\n....\nS..T"))


def test_the_stage_that_the_run_is_in_is_painted_unless_another_is_chosen(edit):
    user = edit(STAGED + PLAIN).learn(1000)
    user.click(user.at(0, 0))
    assert [stage.kinds[0, 0] for stage in user.session.level.all_stages] == [GRASS, ROCK]


def test_what_has_been_collected_stays_in_sight(edit):
    user = edit("k: key\nSkT\n").press("d", "right", "right", "right", "e")
    assert user.window.boards.holding(0) == 0
    assert user.press("escape").app.display.holding is None


@pytest.mark.parametrize(
    ("text", "script", "message"),
    [
        (PLAIN, further("wall") + "return up", "edge of the map"),
        (".#T\nS..", further("jump") + "return right return", "cannot lead into a rock"),
        (".ST", further("door") + "up right return", "needs a start"),
        (PLAIN, "5 =", "no reward of its own"),
        (PLAIN, "= '1 or'", "is random as in"),
        (f"{STAGED}{PLAIN}\nafter 2000 steps:\n{PLAIN}", "9 down right down right", "use a larger number"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(edit, text, script, message):
    user = edit(text)
    before = user.state()
    by_keys(user, script)
    assert user.sees(message)
    assert (user.state(), user.app.document.unsaved) == (before, False)


def test_a_stroke_past_the_limit_on_states_is_refused(edit):
    user = edit("S" + "." * 25 + "T").press("7")
    user.drag(user.at(0, 1), user.at(0, 25))
    assert (user.sees("too many states"), user.app.document.unsaved) == (True, False)


def test_rules_are_listed_where_they_apply(edit):
    rare = ("A slip goes to", "Chance of a gust", "An episode ends at")
    assert not any(map(edit().press("8").sees, rare))
    assert all(map(edit(ODD_LEVELS["everything"]).press("8").sees, rare))


@pytest.mark.parametrize("large", ["", "u"])
def test_every_page_is_legible_in_a_small_window(edit, faults, large):
    user, found = edit("step: -12 or 10 or 1000 or 0.25\n" + ODD_LEVELS["everything"]).press(*large), []
    for key in [*"123456", *"7" * len(FURTHER), "8", *["down"] * 9, "9", *["down"] * 4, "up", "up", "return"]:
        found += [(key, each) for each in faults(user.press(key))]
    assert found == []


@pytest.mark.parametrize("level", ["everything", "line"])
def test_the_quiz_asks_about_any_world(edit, level):
    user = edit(ODD_LEVELS[level]).learn(300).press("z")
    for _ in range(9):
        user.press(str(user.app.mode.question.right + 1), "return")
    assert user.sees("9 of 9 correct")


def test_errors_are_drawn_after_an_edit_has_left_no_finite_value(edit):
    user = edit("algorithm: value-iteration\n...T\nS...", (1280, 720)).press("8", *["down"] * 5, "left", "escape")
    user.learn(300).press("x").app.display.layer = "q"
    user.until(lambda: all(user.app.answers))
    assert user.sees("none")


def test_building_worlds_at_random_breaks_nothing(open_window):
    assert "Editor" in run_monkey(80, 0, worlds=True)[1]
