"""The header keys that belong to the map, in one table. Each is the field of `Level` with the same name."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from simulator.errors import InputError
from simulator.settings import Setting
from simulator.world.moves import Cell, Wall

LONGEST_SIDE = 1000
MAX_WALLS = 2450  # they must fit on one line


class MapKey(NamedTuple):
    """A value is a tuple. The empty one is written `none`, and the functions never see it."""

    parse: Callable[[str], tuple[Any, ...]]
    show: Callable[[Any], str]  # one entry of the tuple
    misfit: Callable[[Any, Cell], str]  # why it does not suit a map of this shape, or nothing
    resized: Callable[[Any, Cell], tuple[Any, ...]]

    def text(self, value: tuple[Any, ...]) -> str:
        return " ".join(map(self.show, value)) or "none"


PUSH = Setting("wind", 0, "upward push", limits=(0, LONGEST_SIDE), whole=True)


def _parse_wind(text: str) -> tuple[int, ...]:
    pushes = re.sub(r'[,;"]', " ", text).split(maxsplit=LONGEST_SIDE)
    try:
        return tuple(int(PUSH.parse(push)) for push in pushes or [text])
    except InputError:
        raise InputError(f"wind is none, or {PUSH.allowed} for each column, as in 'wind: 0 1 2 0'") from None


def _wind_misfit(wind: tuple[int, ...], shape: Cell) -> str:
    mend = "write one number for each column, with spaces between"
    return f"the map has {shape[1]} columns, but wind gives {len(wind)}; {mend}" if len(wind) != shape[1] else ""


def _resized_wind(wind: tuple[int, ...], shape: Cell) -> tuple[int, ...]:
    return (wind + (0,) * shape[1])[: shape[1]]


_CELL = r"[\[(] *+([0-9]{1,9}) *+, *+([0-9]{1,9}) *+[\])]"
_WALL = re.compile(rf"{_CELL} *+[-–−] *+{_CELL}")


def walls_between(pairs: set[Wall]) -> tuple[Wall, ...]:
    """`Level.walls`, from pairs of cells in any order."""
    walls = sorted({(min(pair), max(pair)) for pair in pairs})
    for wall in walls:
        if abs(wall[0][0] - wall[1][0]) + abs(wall[0][1] - wall[1][1]) != 1:
            raise InputError(f"a wall stands between two cells that share a side, and {_show_wall(wall)} does not")
    if len(walls) > MAX_WALLS:
        raise InputError(f"a level has at most {MAX_WALLS:,} thin walls; use rocks for a larger maze")
    return tuple(walls)


def _parse_walls(text: str) -> tuple[Wall, ...]:
    if not text or _WALL.sub("", text).strip(' \t,;"'):
        raise InputError("walls is none, or pairs of cells [row,column], as in 'walls: [0,0]-[0,1] [1,1]-[2,1]'")
    return walls_between({((int(a), int(b)), (int(c), int(d))) for a, b, c, d in _WALL.findall(text)})


def _show_wall(wall: Wall) -> str:
    return "-".join(f"[{row},{column}]" for row, column in wall)


def _walls_misfit(walls: tuple[Wall, ...], shape: Cell) -> str:
    outside = sorted(set(walls).difference(_walls_inside(walls, shape)))
    size = f"{shape[0]} × {shape[1]} map; rows and columns count from 0"
    return f"the wall {_show_wall(outside[0])} is outside the {size}" if outside else ""


def _walls_inside(walls: tuple[Wall, ...], shape: Cell) -> tuple[Wall, ...]:
    return tuple(wall for wall in walls if all(0 <= row < shape[0] and 0 <= at < shape[1] for row, at in wall))


MAP_KEYS = {
    "wind": MapKey(_parse_wind, str, _wind_misfit, _resized_wind),
    "walls": MapKey(_parse_walls, _show_wall, _walls_misfit, _walls_inside),
}
