"""Answers that were computed apart from this program. In these tests a | separates lines."""

import numpy as np
import pytest

from algorithms.exact.solve import solve
from simulator.world.loading import load_level
from tests.world.support import dense_model, read

JUMP_GRID = "step: 0|bump: -1|gamma: 0.9|A: jump a 10|B: jump b 5|.A.B.|.....|S..b.|.....|.a..."
KEY_AND_DOOR = "terminal: 10|k: key|D: door|S..#T|k..D."


def optimal_values(level):
    return solve(level.mdp, level.settings.gamma).v


@pytest.mark.parametrize(
    ("text", "top_row"),
    [
        (JUMP_GRID, [21.9775, 24.4194, 21.9775, 19.4194, 17.4775]),
        ("terminal: 10|slip: 0.3|slip-to: others|S...|....|...T", [3.3396, 4.6109, 6.0429, 7.4721]),
        ("terminal: -1|walls: [0,0]-[0,1] [1,1]-[1,2]|S..|..T", [-5, -2, -1]),
    ],
)
def test_top_row(text, top_row):
    assert optimal_values(read(text))[: len(top_row)] == pytest.approx(top_row, abs=5e-5)


def test_the_random_policy_on_the_jump_grid():
    chances, rewards = dense_model(read(JUMP_GRID).mdp)
    v = np.linalg.solve(np.eye(25) - 0.9 * chances.mean(axis=1), rewards.mean(axis=1))
    assert v[:5] == pytest.approx([3.3090, 8.7893, 4.4276, 5.3224, 1.4922], abs=5e-5)


@pytest.mark.parametrize(
    ("rules", "value"),
    [({"moves": 8}, -7), ({"moves": 9}, -7), ({"gusts": 2 / 3}, -20.6283), ({"gusts": 2 / 3, "moves": 8}, -11.8198)],
)
def test_the_windy_grid(rules, value):
    level = load_level("windy").changed(rules)
    assert optimal_values(level)[level.mdp.starts] == pytest.approx([value], abs=5e-5)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (KEY_AND_DOOR, 5),
        (f"slip: 0.2|gamma: 0.95|{KEY_AND_DOOR}", 0.8402),
        ("step: 0|gamma: 0.9|a: item 1|ends: items|a.S..a", 1.4314),
        ("terminal: -12 or 10|step: -1 +- 2|S.T", -2),
    ],
)
def test_value_of_the_start(text, value):
    level = read(text)
    assert optimal_values(level)[level.mdp.starts] == pytest.approx([value], abs=5e-5)
