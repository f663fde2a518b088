"""No text overlaps another, is cut off or is under 13 pixels, whatever the level, the method, the size and the screen.

The quick run takes an even sample of the combinations. LEGIBILITY=all takes them all.
"""

import itertools
import os

import pytest

from simulator.ui.actions.settings import choose_algorithm
from simulator.ui.screens import seeds
from simulator.ui.screens.options import Options
from simulator.world.loading import shipped_levels

EVERYTHING = os.environ.get("LEGIBILITY") == "all"
SIZES = [(900, 600), (1280, 720), (1920, 1080)]
THEMES = ["dark", "light"]
METHODS = ["value-iteration", "q-learning", "sarsa-lambda"]
EARLY, LATE = 7, 1200  # ticks
SCREENS = ["c x", "q", "v", "s", "s s", "s s s", "o", "e", "d up", "z 1", "z return 1", "h", "a", "l", "escape"]
SCREENS += [
    "shift+a",
    "k",
    "shift+k",
    "shift+q",
    "o return",
    "m",
    "u",
    "u c",
    "u o",
    "u e",
    "u h",
    "u a",
    "u l",
    "u z 1",
    "u z return 1",
]


def sample(*choices):
    """The whole product, or else each value of the first choice once, with the others taking turns."""
    if EVERYTHING:
        return list(itertools.product(*choices))
    first, *others = choices
    return [
        (value, *(other[(index + index // len(other) * turn) % len(other)] for turn, other in enumerate(others)))
        for index, value in enumerate(first)
    ]


@pytest.mark.parametrize(("level", "method", "theme"), sample(list(shipped_levels()), METHODS, THEMES))
def test_every_level_early_and_late(open_window, faults, level, method, theme):
    user, found = open_window(level, theme=theme, algorithm=method), []
    for turn, (ticks, speed) in enumerate(((EARLY, 2), (LATE, 2), (0, 1000)), len(level)):
        user.learn(ticks).app.pace.speed = speed
        for size in SIZES if EVERYTHING else [SIZES[turn % len(SIZES)]]:
            user.resize(size)
            found += [(size, user.session.tick, each) for each in faults(user)]
    assert found == []


@pytest.mark.parametrize(("size", "level"), sample(SIZES, ["cliff", "book", "four-rooms"]))
def test_every_screen(open_window, faults, monkeypatch, size, level):
    monkeypatch.setattr(seeds, "SEEDS", 2)
    user, found = open_window(level, size).learn(LATE), []
    app, display = user.app, user.app.display
    for keys in SCREENS:
        user.press(*keys.split())
        if display.exact:
            user.until(lambda: all(app.answers))
        if keys == "m":
            app.mode.episodes = 5
            app.mode.begin()
            user.until(lambda: app.mode.finished)
        found += [(keys, each) for each in faults(user)]
        app.ask(None)
        app.open(None)
        app.stage, app.display = "everything", type(display)()
        display = app.display
    assert found == []


@pytest.mark.parametrize(("size", "level"), sample(SIZES[:2], ["cliff", "blocking-maze", "book"]))
def test_the_opening_story(open_window, faults, size, level):
    user = open_window(level, size)
    assert [(second, each) for second in range(0, 18, 2) for each in faults(user.wait(2))] == []


def test_the_dialog_for_unknown_symbols(open_window, faults, own_level):
    own_level.write_text("@..~\n.%.~\n...$\n", encoding="utf-8")
    user = open_window(size=SIZES[0])
    user.drop(own_level)
    assert user.sees("What do the symbols")
    assert faults(user) == []


def test_every_option_has_room_for_its_name_and_advice(open_window, faults):
    user, found, seen = open_window(size=(900, 600), epsilon_decay="linear").press("o"), [], set()
    for method in ("q-learning", "dyna-q-plus", "sarsa-lambda", "actor-critic", "mc-prediction", "value-iteration"):
        choose_algorithm(user.app, method)
        for name in set(user.app.mode.rows()) - seen:
            user.app.mode.current = name
            found += [(name, each) for each in faults(user)]
            seen.add(name)
    assert found == []


@pytest.mark.parametrize("moves", [2, 4, 9])
def test_the_card_of_a_cell(open_window, faults, own_level, moves):
    own_level.write_text(f"moves: {moves}\nk: key\n\n....\nS.kT\n", encoding="utf-8")
    user = open_window(str(own_level), (900, 600)).learn(50)
    user.move(user.at(1, 1))
    assert faults(user) == []
    assert all(user.sees(action.name) for action in user.session.level.actions)
    assert user.sees("collected")


def test_the_maps_numbers_are_among_the_texts(user):
    board = user.learn(LATE).window.boards.rects[0]
    assert sum(board.contains(each.rect) for each in user.written()) > 30


def test_the_faults_are_found(user, faults, monkeypatch):
    def scribble(ui, rect):
        ui.label("one", rect.center, 14)
        ui.label("two", rect.center, 14)
        ui.label("edge", rect.midright, 14, anchor="centre")
        ui.label("too long for its room", rect.midleft, 14, room=40)
        ui.canvas.text("tiny", (rect.centerx, rect.top + 20), 9, ui.theme.ink)

    monkeypatch.setattr(Options, "draw", lambda _, ui, rect: scribble(ui, rect))
    expected = {"overlap: one | two", "clipped: edge", "cut short: too long for its room", "9 px: tiny"}
    assert expected <= set(faults(user.press("o")))


def test_neither_a_pause_nor_a_message_nor_the_speed_moves_the_map(user):
    before = dict(user.window.boards.rects)
    user.app.tell("A message that needs several lines. " * 12)
    for key in ("space", "space", *["right"] * 9):
        assert user.press(key).window.boards.rects == before
    user.click(user.written()[-1].clip.center)
    assert not user.app.message.text
