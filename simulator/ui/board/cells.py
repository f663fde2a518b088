"""The ground and the shades of each cell in view. Its numbers are in `labels`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.greedy import row_max
from simulator.ui.board.creatures import oval
from simulator.ui.board.grid import Grid
from simulator.ui.board.overlays import Overlay, shown_entries
from simulator.ui.board.scale import Scale
from simulator.ui.board.scenery import Pen, draw_scenery, draw_tufts
from simulator.ui.board.terrain import Ground, is_plain
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, Point, frame
from simulator.ui.drawing.theme import Colour, mix
from simulator.world.world import Cell

UNSHADED = 255
TERMINAL_LOOKS = ("goal", "prize", "hole", "trap", "dead end")
DANGER_WEDGE, SMALL_WEDGE = (0.5, 0.35), (0.2, 0.17)  # half its base, and its depth


class CellStyle(NamedTuple):
    """All that decides a cell's pixels, so that a cell is redrawn only when this changes."""

    ground: Ground
    base: Colour
    colours: tuple[Colour, ...] = ()  # of each action's part, where the cell is divided
    wedges: tuple[tuple[int, Colour, bool], ...] = ()  # otherwise: an action, its colour and whether it is a danger


def shades_of(overlay: Overlay, scale: Scale) -> NDArray[np.uint8]:
    """[cell, entry]: places in the scale's colours, or UNSHADED."""
    return np.where(overlay.known, scale.shades(overlay.amounts), np.uint8(UNSHADED))


def best_shades(overlay: Overlay, shades: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """[cell]: the shade of its best entry, or UNSHADED while that is a first guess."""
    is_best = overlay.numbers >= row_max(overlay.numbers)[:, None]
    best: NDArray[np.uint8] = np.where(is_best, shades, np.uint8(UNSHADED)).min(axis=1)
    return best


def cell_styles(
    grounds: list[Ground], overlay: Overlay | None, scale: Scale | None, stakes: float, opened: list[int]
) -> Iterator[CellStyle]:
    """The `opened` cells show all their entries."""
    if overlay is None or scale is None:
        yield from (CellStyle(ground, ground.colour) for ground in grounds)
        return
    colours, shades = dict(enumerate(scale.colours)), shades_of(overlay, scale)
    dangers = shown_entries(overlay, scale.fence, stakes)[1]
    best = best_shades(overlay, shades)
    wedged = (dangers | (overlay.known & (best == UNSHADED)[:, None])).tolist()
    for at, (ground, row, top) in enumerate(zip(grounds, shades.tolist(), best.tolist(), strict=True)):
        plain = ground.colour
        if ground.look in TERMINAL_LOOKS:
            yield CellStyle(ground, plain)
        elif len(row) == 1:
            yield CellStyle(ground, colours.get(row[0], plain))
        elif overlay.only_best and at not in opened:
            wedges = [
                (a, colours[row[a]], True) if dangers.item(at, a) else (a, theme.TRODDEN, False)
                for a, is_wedged in enumerate(wedged[at])
                if is_wedged
            ]
            yield CellStyle(ground, colours.get(top, plain), (), tuple(wedges))
        else:
            each = tuple([colours.get(shade, plain) for shade in row]) if overlay.acts[at] else ()
            yield CellStyle(ground, plain if UNSHADED in row else colours.get(top, plain), each)


def draw_cell(canvas: Canvas, grid: Grid, state: int, style: CellStyle) -> None:
    ground, base, size = style.ground, style.base, grid.view.size
    (x, y), pen = grid.view.corner(state), Pen(canvas, grid.view.centre(state), size)
    canvas.box(base, (x, y, size, size))
    if is_plain(ground) and base == ground.colour:
        draw_tufts(pen, ground)
    for a, colour in enumerate(style.colours):
        if colour != base:
            canvas.fill(colour, grid.polygon(state, a))
    for a, colour, is_danger in style.wedges:
        half, depth = DANGER_WEDGE if is_danger and len(grid.actions) <= 4 else SMALL_WEDGE
        pen.fill(colour, *_wedge(grid.actions[a].direction, half, depth))
    if ground.rewards and is_plain(ground) and base != ground.colour:
        frame(canvas, ground.colour, (x, y, size, size), max(2, round(size * 0.05)))
    if ground.look != "pit":
        line = mix(base, theme.MAP_INK, 0.5 if style.colours else 0.2 if size > 40 else 0.12)
        canvas.box(line, (x, y, size, 1))
        canvas.box(line, (x, y, 1, size))
    draw_scenery(pen, ground)


def _wedge(direction: Cell, half: float, depth: float) -> tuple[Point, ...]:
    """It stands on the side or in the corner that an action leads to."""
    down, right = direction
    x, y = right / 2, down / 2
    if down and right:
        return (x, y), (x - right * half, y), (x, y - down * half)
    if down or right:
        return (
            (x - down * half, y - right * half),
            (x + down * half, y + right * half),
            (x - right * depth, y - down * depth),
        )
    return oval(0, 0, depth / 2, depth / 2)
