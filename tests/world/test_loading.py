import re
from pathlib import Path

import numpy as np
import pytest

from simulator.errors import InputError
from simulator.world.format.parse import LARGEST_FILE, parse_level
from simulator.world.format.writing import level_text
from simulator.world.loading import find_level, load_level, shipped_levels
from simulator.world.reach import remarks
from tests.world.support import dense_model

MANUAL = (Path(__file__).parents[2] / "docs" / "levels.md").read_text(encoding="utf-8")


def optimal_q(level):
    (chances, rewards), v = dense_model(level.mdp), np.zeros(level.mdp.size)
    for _ in range(1500):
        q = rewards + level.settings.gamma * chances @ v
        v = q.max(axis=1)
    return q[level.mdp.starts[0]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("cliff", 88),
        ("cliff-book", -13),
        ("book", 0.4907),
        ("small-grid", -3),
        ("windy", -15),
        ("dyna-maze", 0.95**13),
        ("frozen-lake", 0.542026),
        ("frozen-lake-8x8", 0.414640),
    ],
)
def test_value_of_the_start(name, value):
    assert optimal_q(load_level(name)).max() == pytest.approx(value, abs=5e-5)


@pytest.mark.parametrize(("slip", "first_move"), [(0.1, 0), (0.01, 1)])
def test_the_bridge_is_worth_it_only_on_firm_ground(slip, first_move):
    assert optimal_q(load_level("bridge").changed({"slip": slip})).argmax() == first_move


@pytest.mark.parametrize("name", shipped_levels())
def test_shipped_level(name):
    level = load_level(name)
    assert 0 < len(level.note) <= 105
    assert len(remarks(level)) == (not level.terminals.any())
    assert level_text(level) == level.text
    assert f"`{name}`" in MANUAL.partition("## Shipped levels")[2]


@pytest.mark.parametrize("example", re.findall(r"```level\n(.*?)```", MANUAL, re.DOTALL))
def test_example_in_the_manual(example):
    assert remarks(parse_level(example)) == []


def test_a_file_beats_a_shipped_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_level("cliff.txt") == find_level("levels/cliff.txt") == shipped_levels()["cliff"]
    Path("cliff.txt").write_text("ST")
    assert load_level("cliff.txt").columns == 2


def test_refusals(tmp_path):
    (tmp_path / "latin.txt").write_bytes(b"ST\n# caf\xe9")
    (tmp_path / "huge.txt").write_bytes(bytes(LARGEST_FILE + 1))
    for path, message in [
        ("clif", r"did you mean cliff\?"),
        ("x" * 5000, "no such file"),
        (tmp_path, "folder"),
        (tmp_path / "latin.txt", "line 2, column 6: this is not UTF-8"),
        (tmp_path / "huge.txt", "16 MB"),
    ]:
        with pytest.raises(InputError, match=message):
            load_level(path)
