import pytest

from simulator.world.reach import reachable, remarks
from tests.world.support import read


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("S..", "has no terminal"),
        ("S#T", "no terminal can be reached"),
        ("SXT", "no terminal can be reached"),
        ("wind: 1 1|S.|.T", "no terminal can be reached"),
        ("STT", "terminal at [0, 2] cannot"),
        ("a: item|Sa", "add 'ends: items'"),
        ("a: item|ends: items|Sa#a", "cannot all be collected"),
        ("a: item|ends: items|Sa#T", "terminal at [0, 3] cannot"),
        ("C: chest|SCT", "no key"),
        ("A: jump S 10|TSA", "the jump at [0, 2] pays 10 again"),
        ("bump: 2|ST", "a bump at [0, 0] pays 2 again"),
        ("S.T|after 5 steps:|S#T", "after 5 steps: no terminal can be reached"),
    ],
)
def test_remark(text, remark):
    [said] = remarks(read(text))
    assert remark in said


@pytest.mark.parametrize("text", ["a: item|ends: items|aSa", "k: key|D: door|XkSDT", "A: jump a|SA#aT"])
def test_no_remark(text):
    assert remarks(read(text)) == []


def test_search_crosses_wide_rooms_and_narrow_doors():
    room = ["." * 60] * 40
    level = read("|".join(["S" + "#" * 59, *room, "#" * 59 + ".", *room, "#" * 60, *room]))
    assert reachable(level).sum() == 2 * 40 * 60 + 2
