import pytest

from simulator.errors import InputError
from simulator.world.editing import blank_level, move_tile, paint, resize
from simulator.world.format.parse import parse_level
from simulator.world.format.writing import level_text, map_symbols
from simulator.world.level import Tile
from simulator.world.tiles import GRASS, PIT, ROCK, TERMINAL


def picture(level):
    return "/".join("".join(row) for row in map_symbols(level))


def test_paint():
    level = blank_level(2, 3)
    assert picture(paint(level, [(0, 0), (1, 1), (-1, 2), (5, 5)], Tile(ROCK))) == "#.T/S#."
    assert picture(level) == "..T/S.."
    assert paint(level, [(0, 0)], Tile(GRASS)) is level
    with pytest.raises(InputError, match="needs a start"):
        paint(level, [(1, 0)], Tile(PIT))


def test_move_tile():
    assert picture(move_tile(blank_level(2, 3), (1, 0), (0, 1))) == ".ST/..."
    with pytest.raises(InputError, match="needs a start"):
        move_tile(blank_level(2, 3), (0, 2), (1, 0))


def test_resize_keeps_a_start_and_adjusts_the_wind():
    level = resize(parse_level("wind: 1 2\nT.\nS."), 1, 3)
    assert (picture(level), level.wind) == ("TS.", (1, 2, 0))
    with pytest.raises(InputError, match="1,000"):
        resize(level, 1001, 1)


def test_writing_keeps_comments_settings_and_layout():
    level = parse_level("# mine\nSlip = 20%\nstep = -2  # costly\n\n  S;.;T\n# the end\n")
    edited = paint(level.changed({"step": -3.0, "alpha": 0.5}), [(0, 1)], Tile(PIT, -7.0))
    expected = "# mine\nSlip = 20%\nstep = -3  # costly\nalpha: 0.5\nA: pit -7\n\n  S;A;T\n# the end\n"
    assert level_text(edited) == expected


def test_a_new_reward_is_a_number_among_numbers():
    assert level_text(paint(parse_level(". S -1"), [(0, 0)], Tile(TERMINAL, 2.5))) == "+2.5 S -1"


def test_a_title_from_the_file_name_is_written_only_for_another_file():
    level = parse_level("ST\n", "mine.txt")
    assert level_text(level, "mine.txt") == "ST\n"
    assert level_text(level) == "title: mine\n\nST\n"
