"""The task line follows from the rules."""

import pytest

from simulator.explain.task import task_lines
from tests.world.support import read
from tests.world.test_random_worlds import random_level


def lines_of(level):
    return task_lines(level, level.settings)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("....\nSXXT", "Get from S to T. A step costs 1, a fall costs 100, and T pays 100."),
        ("step: 0\nterminal: 1\ngamma: 0.95\n\nS.T", "Get from S to T. Steps are free, T pays 1, and γ is 0.95."),
        (
            "slip: 0.2\n\n. . +1\nS . -1",
            "Get from S to the +1 exit. A step costs 1, an exit pays −1 or 1, and 20% of moves slip.",
        ),
        (
            "SF\nHG",
            "Get from S to G. Steps are free, G pays 1, H pays nothing, 67% of moves slip, and γ is 0.99.",
        ),
        (
            "step: 0\nbump: -1\ngamma: 0.9\nA: jump a 10\n\nA.\nSa",
            "Earn as much as possible: there is no exit. Steps are free, a jump pays 10, a bump costs 1, and γ is 0.9.",
        ),
        (
            "step: -12 or 10\nterminal: 5 +- 2\nwind: 0 1 0\n\nS.T",
            "Get from S to T. A step pays −12 or 10, T pays 5 ± 2, and wind pushes up.",
        ),
        ("k: key\nD: door\n\nkSDT", "Get from S to T. A step costs 1, T pays 100, and a key opens doors."),
        ("ends: items\na: item 3\n\naSa", "Collect everything. A step costs 1 and an item pays 3."),
        (
            "S.T\n\nafter 20 episodes:\n.ST",
            "Get from S to T. A step costs 1, T pays 100, and the map changes after 20 episodes.",
        ),
        (
            "algorithm: td0\n\nS.T",
            "Predict what the random policy earns from each cell. A step costs 1 and T pays 100.",
        ),
    ],
)
def test_the_line_states_the_rules(text, line):
    assert lines_of(read(text))[0] == line


@pytest.mark.parametrize("seed", range(40))
def test_any_level_has_a_task_and_shorter_forms_admit_what_they_drop(seed):
    level = random_level(seed)
    whole, *shorter, aim = lines_of(level)
    assert ("slip" in whole) == (level.rules.slip > 0)
    assert ("wind" in whole) == any(level.wind)
    assert whole.startswith(aim) and all(each.endswith("…") and len(each) < len(whole) for each in shorter)
