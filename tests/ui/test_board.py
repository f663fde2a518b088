"""The map: what its colours mean, where its numbers lie, and that every kind of world is drawn."""

import itertools
from xml.etree import ElementTree

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms.methods import METHODS
from simulator.ui.board.board import Board
from simulator.ui.board.camera import View
from simulator.ui.board.creatures import method_colours
from simulator.ui.board.grid import parts
from simulator.ui.board.placement import free_spot
from simulator.ui.board.scale import fences, value_scale
from simulator.ui.board.terrain import tile_grounds
from simulator.ui.board.walker import Pose, figures_of
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import PixelCanvas
from simulator.ui.drawing.svg import SvgCanvas
from simulator.world.moves import MOVES
from simulator.world.tiles import TERMINAL

EVERYTHING = """
moves: {moves}
gamma: 0.95
terminal: 20
wind: 0 0 0 0 1 0 0 0 0
gusts: 0.2
walls: [0,1]-[0,2] [2,3]-[3,3]
k: key
D: door
C: chest 5
i: item 3
~: grass -1 +- 2
m: terminal 4
n: terminal 8
z: terminal 0
b: terminal -9
W: rock -5
J: jump j

Sk.i.#C.m
..~~.D..n
.XX..#.W.
.XXJ.#j.b
.X..z#..T
"""


@pytest.fixture
def mixed_level(tmp_path):
    def write(moves=4):
        (path := tmp_path / "mixed.txt").write_text(EVERYTHING.format(moves=moves))
        return path

    return write


def scene_of(user, opens_agents_cell=False, pointed=None):
    runners, view = user.session.runners, user.window.boards.view
    return user.app.display.scenes(runners, view, [None, None], opens_agents_cell, pointed=pointed)[0]


def board_of(user, **how):
    board = Board()
    board.show(scene_of(user, **how), user.window.boards.view, user.window.ui.unit)
    return board


def texts_in(user, cell, **how):
    view = user.window.boards.view
    return [each.text for each in board_of(user, **how).labels if view.cell_at(each.rect.center) == cell and each.text]


def colour_of(scale, value):
    return scale.colours[scale.shades(np.array([value], float))[0]]


def scale_of(*values, reward_scale=1):
    values = np.array(values, float)
    return value_scale("value", values, fences(values, reward_scale), 2, reward_scale, 0.0)


def test_before_learning_the_map_is_grass_with_no_values_and_no_paths(user):
    assert sorted(each.text for each in board_of(user).labels) == ["+100", "S", "T", "the cliff: −100, and back to S"]
    assert scene_of(user).routes == ()
    assert not scene_of(user).scale.legend.ramp


def test_a_cell_shows_its_best_value_and_its_dangers_until_it_is_pointed_at(open_window):
    user = open_window(algorithm="q-iteration").learn(2000).press("p")
    assert sorted(texts_in(user, (2, 5))) == ["94", "−12"]
    assert sorted(texts_in(user, (2, 5), pointed=(2, 5))) == ["92", "92", "94", "−12"]
    assert len(texts_in(user.press("q"), (2, 5))) == 4
    assert texts_in(user.press("q"), (2, 5)) == []
    assert len(texts_in(user.press("q"), (2, 5))) == 2


@pytest.mark.parametrize("level", ["cliff", "book", "windy", "maze"])
def test_all_four_numbers_are_written_beside_the_paths(open_window, level):
    user = open_window(level, (1920, 1080), algorithm="q-iteration").learn(5000).press("q")
    world, view = user.session.level, user.window.boards.view
    cells = [view.cell_at(each.rect.center) for each in board_of(user).labels if each.text not in ("", "S")]
    assert scene_of(user).routes
    assert {cells.count(at) for at in world.cells_of(world.mdp.states) if world.kinds[at] != TERMINAL} == {4}


@pytest.mark.parametrize("size", [(900, 600), (1280, 720)])
@pytest.mark.parametrize("level", ["cliff", "windy-king", "key-and-door"])
def test_no_label_touches_a_path_or_another_label(open_window, level, size):
    user = open_window(level, size, algorithm="q-iteration").learn(9000)
    board, bare = board_of(user), Board()
    bare.show(scene_of(user)._replace(routes=()), user.window.boards.view)
    on_path = (pygame.surfarray.array3d(board.image) != pygame.surfarray.array3d(bare.image)).any(axis=2)
    rects = [each.rect for each in board.labels]
    assert on_path.any()
    assert not any(on_path[each.left : each.right, each.top : each.bottom].any() for each in rects)
    assert not any(one.colliderect(other) for one, other in itertools.combinations(rects, 2))
    assert min(each.size for each in board.labels if each.text) >= 13


def test_no_number_is_drawn_under_a_walking_creature(user):
    user.learn(3000).press("space", "q")
    boards = user.window.boards
    for phase in np.linspace(0, 1, 8):
        user.app.pace.phase = phase
        numbers = [rect for text, rect, _ in user.words() if text[-1].isdigit() and boards.rects[0].contains(rect)]
        centres = [
            pygame.Rect(each.centre, (0, 0)).inflate(each.radius, each.radius) for each in boards._figures(0, phase)
        ]
        assert len(centres) == 2
        assert all(each.move(boards.rects[0].topleft).collidelist(numbers) < 0 for each in centres)


def test_larger_type_reaches_the_map(open_window):
    user = open_window("book").learn(200)
    before = max(each.size for each in board_of(user).labels) / user.window.boards.view.size
    assert max(each.size for each in board_of(user.press("u")).labels) / user.window.boards.view.size > before


@settings(derandomize=True, max_examples=150, database=None)
@given(st.lists(st.tuples(*[st.integers(0, 80)] * 2, *[st.integers(1, 30)] * 2), max_size=5), st.integers(5, 60))
def test_a_free_spot_is_inside_its_cell_and_free(taken, width):
    spot = free_spot(80, (0, 0), (width, 12), tuple(taken), (0, 0))
    assert spot or taken
    assert not spot or (pygame.Rect(0, 0, 80, 80).contains(spot) and pygame.Rect(spot).collidelist(taken) < 0)


def test_an_outlier_does_not_flatten_the_scale():
    usual = list(range(88, 101))
    plain, with_outlier = scale_of(*usual, reward_scale=100), scale_of(-1e6, *usual, 1e9, reward_scale=100)
    assert (plain.low, plain.high) == (with_outlier.low, with_outlier.high) == (88, 100)
    assert colour_of(with_outlier, -1e6) == theme.DANGER
    assert with_outlier.legend.swatches == (("far below", theme.DANGER),)


def test_negative_values_have_their_own_hue_only_beside_positive_ones():
    assert colour_of(scale_of(-2, -1, 1, 3), -1) in theme.PLUMS
    assert colour_of(scale_of(-4, -3, -2, -1), -1) in theme.GREENS
    assert max(map(theme.luminance, (*theme.PLUMS, theme.DANGER))) < theme.luminance(theme.GRASS)


@pytest.mark.parametrize("values", [(0,), (0, 0.5), (-3, -1e-9), (-1, 0, 1), (-5, 0)])
def test_zero_is_never_the_brightest(values):
    assert colour_of(scale_of(*values), 0) != theme.GREENS[-1]


def test_a_method_keeps_its_colour_in_either_slot_and_differs_from_its_partner():
    for one, other in itertools.product(METHODS, repeat=2):
        colours = method_colours([one, other])
        assert colours[0] != colours[1]
        assert one == other or colours == method_colours([other, one])[::-1]
        assert (colours[0] == theme.ORANGE, colours[0] == theme.BLUE) == (one == "q-learning", one == "sarsa")


def test_creatures_that_meet_step_apart():
    left, right = figures_of(View((1, 2), 200, 100, 100), [(Pose(0, 0), theme.ORANGE), (Pose(0, 0), theme.BLUE)], True)
    assert right.centre[0] - left.centre[0] >= 0.99 * (left.radius + right.radius)


def test_no_paths_in_prediction_and_no_other_learner_over_a_planner(open_window):
    assert scene_of(open_window("random-walk").learn(500)).routes == ()
    user = open_window(algorithm="value-iteration").learn(3000)
    assert [each.lane for each in scene_of(user).routes] == [0]


@pytest.mark.parametrize("moves", MOVES)
def test_the_parts_of_a_cell_fill_it(moves):
    pairs = [np.array(part).T for part in parts(MOVES[moves])]
    assert sum(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in pairs) == pytest.approx(1)


@pytest.mark.parametrize("moves", MOVES)
def test_every_rule_is_drawn_in_every_layer_and_at_every_size(open_window, mixed_level, moves):
    user = open_window(mixed_level(moves), algorithm="sarsa-lambda", exploration="softmax").learn(150).press("space")
    for size in ((1280, 720), (420, 380)):
        user.resize(size)
        pictures = {pygame.image.tobytes(board_of(user.press(key)).picture(), "RGB") for key in "qqviy"}
        assert len(pictures) >= 4
    user.resize((1280, 720))
    assert [scene_of(user.press("t")).overlay.meaning for _ in range(3)] == ["traces", "chances", "Q-value"]


def test_terminals_that_pay_differently_look_different(open_window, mixed_level):
    level = open_window(mixed_level()).session.level
    looks = [
        ground.colour for ground, tile in zip(tile_grounds(level), level.tiles, strict=False) if tile.kind == TERMINAL
    ]
    assert len(set(looks)) == 5


def test_the_map_shows_one_holding_and_names_it(open_window):
    user = open_window("key-and-door", algorithm="value-iteration").learn(5000).press("space")
    behind_door = (1, 6)
    assert user.sees("holding nothing")
    assert texts_in(user, behind_door) == []
    assert user.press("shift+h").sees("holding key")
    assert texts_in(user, behind_door) != []
    assert user.press("shift+h").app.display.holding is None


def test_the_map_is_that_of_the_present_stage(open_window, tmp_path):
    (path := tmp_path / "stages.txt").write_text("S.#.\n...T\n\nafter 5 steps:\nS...\n.#.T\n")
    user = open_window(path)
    assert scene_of(user).level is user.session.level
    assert scene_of(user.learn(6)).level is user.session.level.stage(2)


@pytest.mark.parametrize(
    ("options", "meanings"),
    [
        ({"algorithm": "double-q"}, ["Q₁", "Q₂"]),
        ({"algorithm": "actor-critic"}, ["π"]),
        ({"features": "tiles"}, ["tiles in common"]),
    ],
)
def test_one_key_goes_through_what_a_method_keeps(open_window, options, meanings):
    user = open_window(**options).learn(300)
    overlays = [scene_of(user.press("t")).overlay for _ in meanings]
    assert [each.meaning for each in overlays] == meanings
    assert all(each.known.any() for each in overlays)
    assert user.press("t").app.display.layer is None


def test_an_svg_has_the_same_words_as_the_pixels(user):
    view, board = user.learn(3000).window.boards.view, Board()
    canvas = SvgCanvas(view.width, view.height)
    board.draw_shapes(canvas, scene_of(user), view)
    texts = [each.text for each in ElementTree.fromstring(canvas.document()) if each.tag.endswith("text")]
    assert texts == [each.text for each in board_of(user).labels if each.text]


def test_a_stroke_of_no_width_draws_nothing():
    canvas = PixelCanvas(pygame.Surface((9, 9)))
    canvas.stroke((255, 255, 255), [(1, 1), (7, 7)], 0)
    assert not pygame.surfarray.array3d(canvas.surface).any()
