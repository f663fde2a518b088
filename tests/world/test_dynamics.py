import pytest

from algorithms.mdp import END, FALL, ONWARD
from simulator.world.dynamics import ACTION_NAMES
from simulator.world.format.parse import parse_level
from simulator.world.reach import reachable, remarks


def board(text):
    return parse_level(text.replace("/", "\n"))


@pytest.mark.parametrize(
    ("text", "cell", "move", "expected"),
    [
        ("S.", (0, 0), "right", ((0, 1), -1, ONWARD)),
        ("S.", (0, 0), "up", ((0, 0), -1, ONWARD)),
        ("~: grass -5/S~#", (0, 1), "right", ((0, 1), -5, ONWARD)),
        ("S/X", (0, 0), "down", ((1, 0), -100, FALL)),
        ("TS", (0, 1), "left", ((0, 0), 100, END)),
        ("payout: exit/ST", (0, 0), "right", ((0, 1), -1, ONWARD)),
        ("payout: exit/ST", (0, 1), "left", ((0, 1), 100, END)),
        ("wind: 2 0/../../../S.", (3, 0), "right", ((1, 1), -1, ONWARD)),
        ("wind: 0 2/../../S.", (2, 0), "right", ((2, 1), -1, ONWARD)),
        ("wind: 3 0/../.#/../S.", (3, 0), "right", ((2, 1), -1, ONWARD)),
        ("wind: 9 0/../.X/ST", (2, 0), "right", ((0, 1), -1, ONWARD)),
    ],
)
def test_move(text, cell, move, expected):
    level = board(text)
    mdp, at = level.mdp, (cell[0] * level.columns + cell[1], ACTION_NAMES.index(move))
    assert (level.cell(mdp.landing[at]), mdp.reward[at], mdp.event[at]) == expected


def test_slip_goes_half_to_each_side():
    assert board("slip: 0.2/ST").mdp.chance[0].tolist() == [0.8, 0.1, 0, 0.1]


def test_starts_and_states():
    mdp = board("S.X/#TS").mdp
    assert (mdp.starts.tolist(), mdp.states.tolist()) == ([0, 5], [0, 1, 5])


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("S..", "has no terminal"),
        ("S#T", "no terminal can be reached"),
        ("SXT", "no terminal can be reached"),
        ("wind: 1 1/S./.T", "no terminal can be reached"),
        ("STT", "terminal at [0, 2] cannot"),
    ],
)
def test_remark(text, remark):
    [said] = remarks(board(text))
    assert remark in said


def test_search_crosses_wide_rooms_and_narrow_doors():
    room = ["." * 60] * 40
    level = board("/".join(["S" + "#" * 59, *room, "#" * 59 + ".", *room, "#" * 60, *room]))
    assert reachable(level).sum() == 2 * 40 * 60 + 2
