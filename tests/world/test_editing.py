import pytest

from simulator.errors import InputError
from simulator.world.editing import (
    add_stage,
    blank_level,
    move_tile,
    paint,
    place_jump,
    remove_stage,
    resize,
    retime_stage,
    toggle_walls,
)
from simulator.world.format.parse import parse_level
from simulator.world.format.writing import level_text, map_symbols
from simulator.world.level import Tile
from simulator.world.tiles import GRASS, ITEM, JUMP, PIT, ROCK, TERMINAL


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


def test_a_jump_follows_its_target_and_goes_with_it():
    level = place_jump(parse_level("S...T\n"), (0, 1), (0, 3), 10.0)
    assert level_text(level) == "J: jump j 10\n\nSJ.jT\n"
    assert move_tile(level, (0, 3), (0, 2)).jumps == {(0, 1): (0, 2)}
    assert picture(paint(level, [(0, 3)], Tile(PIT))) == "S..XT"
    assert picture(resize(level, 1, 3)) == "S.."
    assert parse_level(level_text(place_jump(level, (0, 2), (0, 4)))).jumps == {(0, 1): (0, 3), (0, 2): (0, 4)}
    with pytest.raises(InputError, match="into a rock"):
        place_jump(parse_level("S.#"), (0, 1), (0, 2))
    with pytest.raises(InputError, match="leads to"):
        paint(level, [(0, 2)], Tile(JUMP))


def test_jumps_can_be_chained_and_go_both_ways():
    level, wanted = add_stage(parse_level("S....T\n"), "steps", 5), {}
    for source, target in ((1, 2), (2, 3), (3, 1), (4, 3), (3, 4)):
        level = place_jump(level, (0, source), (0, target), float(source), stage=2)
        wanted[0, source] = (0, target)
        read = parse_level(level_text(level))
        assert (read.jumps, read.stage(2).jumps) == ({}, wanted)
    assert read.stage(2).rewards[0, 1:5].tolist() == [1, 2, 3, 4]


def test_walls():
    level = toggle_walls(parse_level("S..\n..T\n"), [((0, 1), (0, 0)), ((0, 2), (1, 2))])
    assert level_text(level) == "walls: [0,0]-[0,1] [0,2]-[1,2]\n\nS..\n..T\n"
    assert toggle_walls(level, [((0, 0), (0, 1))]).walls == (((0, 2), (1, 2)),)
    assert resize(level, 2, 2).walls == (((0, 0), (0, 1)),)
    with pytest.raises(InputError, match="share a side"):
        toggle_walls(level, [((0, 0), (1, 1))])


def test_stages_are_edited_and_written_among_their_comments():
    level = parse_level("# shut\nS#T\n\nAfter 10 steps:  # soon\n# open\nS.T\n")
    three = paint(add_stage(level, "episodes", 1), [(0, 1)], Tile(PIT), stage=3)
    assert level_text(three) == f"{level.text}\nafter 1 episode:\nSXT\n"
    assert level_text(retime_stage(level, 2, "steps", 7)) == level.text.replace("After 10", "after 7")
    assert level_text(remove_stage(level, 2)) == "# shut\nS#T\n\n# open\n"
    assert [picture(each) for each in resize(remove_stage(three, 1), 2, 2).all_stages] == ["S./..", "SX/.."]
    with pytest.raises(InputError, match="larger number"):
        add_stage(level, "steps", 10)
    with pytest.raises(InputError, match="no stage 3"):
        paint(level, [(0, 1)], Tile(PIT), stage=3)


def test_an_edit_past_the_limit_on_states_is_refused():
    with pytest.raises(InputError, match="too many states"):
        paint(blank_level(10, 10), [(row, column) for row in (3, 4) for column in range(10)], Tile(ITEM))
