"""Where each entry of a table lies on the map, for any number of actions."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

from algorithms.mdp import NONE
from simulator.ui.board.camera import View
from simulator.ui.drawing.canvas import Box, Canvas, Point
from simulator.ui.drawing.widgets import SMALLEST_TYPE
from simulator.world.world import Action

SQUARE = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))


class Marks(NamedTuple):
    """Something drawn over the cells and the creatures, in the board's coordinates."""

    paint: Callable[[Canvas], None]
    stamp: Hashable  # it is painted again when this changes
    covers: tuple[Box, ...] = ()  # the map's own numbers that touch these are left out
    area: Box | None = None  # holds all that it paints, unless that may be anywhere
    paint_under: Callable[[Canvas], None] | None = None  # what lies beneath the map's numbers and the creatures


class Grid(NamedTuple):
    view: View
    actions: tuple[Action, ...]
    unit: float = 1.0  # the scale of type

    @property
    def smallest_type(self) -> int:
        return max(SMALLEST_TYPE, round(SMALLEST_TYPE * min(self.unit, 1.25)))

    @property
    def type_size(self) -> int:
        """Of a cell's main number."""
        return max(self.smallest_type, round(min(self.view.size * 0.26, (6 + self.view.size * 0.125) * self.unit**0.5)))

    def polygon(self, state: int, a: int = NONE) -> list[Point]:
        """An action's part of its cell, or the whole cell."""
        return [self.point(state, each) for each in (SQUARE if a == NONE else parts(self.actions)[a])]

    def anchor(self, state: int, a: int = NONE) -> Point:
        """The middle of its number."""
        down, right = (0, 0) if a == NONE else self.actions[a].direction
        return self.point(state, (right * (0.3 if len(self.actions) <= 4 else 0.33), down * 0.35))

    def point(self, state: int, offset: Point) -> Point:
        """`offset` is in cells, from the middle of the state's own."""
        (x, y), size = self.view.centre(state), self.view.size
        return x + offset[0] * size, y + offset[1] * size

    def box(self, state: int) -> Box:
        return *self.view.corner(state), self.view.size, self.view.size


@cache
def parts(actions: tuple[Action, ...]) -> tuple[tuple[Point, ...], ...]:
    """Each action's part of a cell that is 1 wide, around the origin. Staying has the middle."""
    hole = 1 / 3 if any(each.direction == (0, 0) for each in actions) else 0
    reach, found = 1 / 2 if len(actions) <= 4 else 1 / 6, []
    for down, right in (each.direction for each in actions):
        x, y = right / 2, down / 2
        if not (down or right):
            found.append(tuple((x * hole, y * hole) for x, y in SQUARE))
        elif len(actions) == 2:
            found.append(((x, -0.5), (x, 0.5), (0, 0.5), (0, -0.5)))
        else:
            side = [(x - down * reach, y - right * reach), (x + down * reach, y + right * reach)]
            rim = [(x / 3, y), (x, y), (x, y / 3)] if down and right else side
            inner = [(x * hole, y * hole) for x, y in reversed(rim)] if hole else [(0.0, 0.0)]
            found.append((*rim, *inner))
    return tuple(found)
