"""The moves that an agent has, the chances of slipping, and where each move comes to rest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import Floats, Indices, Mask
from simulator.settings import Rules

Cell = tuple[int, int]
Wall = tuple[Cell, Cell]  # the upper or left cell first


class Action(NamedTuple):
    name: str
    direction: Cell = (0, 0)  # down, right
    arrow: str = ""


_COMPASS = (
    Action("up", (-1, 0), "^"),
    Action("up-right", (-1, 1), "↗"),
    Action("right", (0, 1), ">"),
    Action("down-right", (1, 1), "↘"),
    Action("down", (1, 0), "v"),
    Action("down-left", (1, -1), "↙"),
    Action("left", (0, -1), "<"),
    Action("up-left", (-1, -1), "↖"),
)
STAY = Action("stay", (0, 0), "o")
MOVES = {2: _COMPASS[2::4], 4: _COMPASS[::2], 8: _COMPASS, 9: (*_COMPASS, STAY)}


class Ways(NamedTuple):
    """[cell, outcome], with the cells numbered row by row."""

    landing: Indices
    blocked: Mask


def gust_sizes(rules: Rules, wind: tuple[int, ...]) -> tuple[int, ...]:
    """What may be added to the wind. Outcome number `gust × moves + move` is that move with that gust."""
    return (0, -1, 1) if rules.gusts and any(wind) else (0,)


def chances(rules: Rules, wind: tuple[int, ...]) -> tuple[Indices, Floats]:
    """`Mdp.outcomes` and `Mdp.chance`."""
    directions = sum(action != STAY for action in MOVES[rules.moves])
    straight = np.eye(directions)
    if rules.slip_to == "sides":
        astray, count = np.roll(straight, 1, axis=1) + np.roll(straight, -1, axis=1), 2
    else:
        astray, count = 1 - straight, directions - 1
    table = np.eye(rules.moves)
    table[:directions, :directions] = (1 - rules.slip) * straight + rules.slip / count * astray
    if len(gust_sizes(rules, wind)) > 1:
        table = np.hstack([share * table for share in (1 - rules.gusts, rules.gusts / 2, rules.gusts / 2)])

    # Staying has fewer outcomes than the other actions, so its last one is repeated with no chance.
    possible = [np.flatnonzero(row) for row in table]
    width = max(*map(len, possible), 2 if rules.slip else 1)  # a width of 1 would say that no move slips
    outcomes, chance = np.empty((rules.moves, width), np.uint32), np.zeros((1, rules.moves, width))
    for a, found in enumerate(possible):
        outcomes[a] = found[-1]
        outcomes[a, : len(found)], chance[0, a, : len(found)] = found, table[a, found]
    return outcomes, chance


def ways(blocks: Mask, rules: Rules, wind: tuple[int, ...], walls: tuple[Wall, ...]) -> Ways:
    """Each move from each cell: one step, and then the wind of the column just left."""
    steps = [_step(blocks, walls, action.direction) for action in MOVES[rules.moves]]
    landing, blocked = (np.stack(each, axis=1) for each in zip(*steps, strict=True))
    if not any(wind):
        return Ways(landing, blocked)
    above, _ = _step(blocks, walls, (-1, 0))
    usual, gusts = np.tile(np.array(wind, np.int64), len(blocks)), gust_sizes(rules, wind)
    blown = [_blown(landing.copy(), usual + gust * (usual > 0), above) for gust in gusts]
    return Ways(np.hstack(blown), np.tile(blocked, len(gusts)))


def _step(blocks: Mask, walls: tuple[Wall, ...], direction: Cell) -> tuple[Indices, Mask]:
    """[cell]: where one step ends, and whether it was blocked."""
    (rows, columns), (down, right) = blocks.shape, direction
    here = np.arange(blocks.size, dtype=np.uint32).reshape(blocks.shape)
    aimed = np.s_[1 + down : 1 + down + rows, 1 + right : 1 + right + columns]
    blocked = np.pad(blocks, 1, constant_values=True)[aimed]
    for wall in walls:
        for (row, column), other in (wall, wall[::-1]):
            if (row + down, column + right) == other:
                blocked[row, column] = True
    return np.where(blocked, here, np.pad(here, 1)[aimed]).ravel(), blocked.ravel()


def _blown(landing: Indices, pushes: NDArray[np.int64], above: Indices) -> Indices:
    """Push upwards by 1, 2, 4, ... cells at a time, so that a strong wind takes few rounds."""
    while pushes.any():
        pushed = pushes % 2 == 1
        landing[pushed] = above[landing[pushed]]
        pushes, above = pushes // 2, above[above]
    return landing
