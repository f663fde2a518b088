import pytest

from simulator.ui.dialogs.legend import LegendDialog
from simulator.world.loading import load_level
from simulator.world.tiles import GRASS, PIT, ROCK, START, TERMINAL

MAZE = "S 0 1\n1 0 1\n1 0 T\n"


@pytest.fixture
def asked(user, tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    user.drop(tmp_path / "maze.txt")
    assert isinstance(user.app.dialog, LegendDialog)
    return user


def test_enter_opens_the_map_as_proposed(asked, tmp_path):
    asked.press("return")
    assert asked.session.level.kinds[0].tolist() == [START, GRASS, ROCK]
    assert (tmp_path / "maze.txt").read_text() == MAZE


def test_keys_choose_a_kind_and_a_reward(asked):
    asked.press("down", "left", "left").type("-7")
    assert (asked.session.level.kinds[0, 2], asked.session.level.rewards[0, 2]) == (PIT, -7)


def test_the_mouse_changes_a_known_symbol_too(asked):
    asked.click_on("pit").click_on("Open (Enter)")
    assert TERMINAL not in asked.session.level.kinds


def test_it_stays_open_without_a_start_or_with_a_bad_reward(asked):
    assert asked.type("--").sees("For 0, the reward")
    assert asked.press("down", "down", "left", "return").sees("Choose a symbol as the start")


def test_save_as_writes_a_level_that_loads_alone(asked, tmp_path):
    asked.press("ctrl+s").type("mine")
    assert load_level(tmp_path / "mine.txt").kinds[0].tolist() == [START, GRASS, ROCK]


def test_escape_keeps_the_run(asked):
    assert asked.press("escape").app.dialog is None
    assert asked.session.level.columns == 12


def test_a_jump_keeps_its_target(user, tmp_path):
    (tmp_path / "jump.txt").write_text("A: jump a 10\n\nS%A\n..a\n..T\n")
    user.drop(tmp_path / "jump.txt")
    assert user.app.dialog.legend() == ["%: rock"]
    assert user.press("return").session.level.rewards[0, 2] == 10
