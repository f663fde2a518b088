"""Finding room in a cell for a number, clear of paths, creatures and the other numbers."""

import itertools
from functools import lru_cache

from pygame import Rect

from simulator.ui.drawing.canvas import Point
from simulator.world.world import Cell

Block = tuple[int, int, int, int]  # left, top, width and height, from the cell's top left corner

EDGE, GAP = 2, 2  # pixels between a label and the edge of its cell, or anything else


@lru_cache(maxsize=8192)
def free_spot(size: int, wish: Point, extent: tuple[int, int], taken: tuple[Block, ...], side: Cell) -> Block | None:
    """The free place nearest to `wish`, in cells from the middle. It keeps to a `side`, unless that is (0, 0)."""
    if max(extent) > size - 2 * EDGE:
        return None
    x, y = (min(max(round((wish[at] + 0.5) * size - extent[at] / 2), EDGE), size - EDGE - extent[at]) for at in (0, 1))
    wanted = Rect(x, y, *extent)
    in_way = wanted.inflate(2 * GAP, 2 * GAP).collidelistall(taken)
    if not in_way:
        return x, y, *extent
    across, down = (_stops(size, wanted, taken, in_way, axis) for axis in (0, 1))
    spots = sorted((1.15 * x_cost + y_cost, y, -x) for (x_cost, x), (y_cost, y) in itertools.product(across, down))
    for _, y, mirrored in spots:
        rect = Rect(-mirrored, y, *extent)
        if rect.inflate(2 * GAP, 2 * GAP).collidelist(taken) < 0 and _is_on(side, rect, size):
            return rect.x, rect.y, *extent
    return None


def _stops(size: int, wanted: Rect, taken: tuple[Block, ...], in_way: list[int], axis: int) -> list[tuple[float, int]]:
    """Along one axis: the places worth trying, each with its cost. The middle of a gap is better than its end."""
    start, length = wanted.topleft[axis], wanted.size[axis]
    last = size - EDGE - length
    before, after = [each[axis] - GAP - length for each in taken], [each[axis] + each[axis + 2] + GAP for each in taken]
    middles = {start, *((EDGE + before[at]) // 2 for at in in_way), *((after[at] + last + 1) // 2 for at in in_way)}
    return [
        (round(abs(at - start) / size + 0.2 * (at not in middles) + 0.1 * (axis and at > start), 2), at)
        for at in middles | {EDGE, last, *before, *after}
        if EDGE <= at <= last
    ]


def _is_on(side: Cell, rect: Rect, size: int) -> bool:
    (down, right), x, y = side, rect.centerx / size - 0.5, rect.centery / size - 0.5
    if down and right:
        return min(x * right, y * down) > 0.15
    return side == (0, 0) or x * right + y * down >= max(0.15, abs(x * down + y * right))
