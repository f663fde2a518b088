"""The ground and the shades of each cell in view. Its numbers are in `labels`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.greedy import row_max
from simulator.ui.board.grid import Grid
from simulator.ui.board.overlays import Overlay, shown_entries
from simulator.ui.board.scale import Scale
from simulator.ui.board.scenery import Pen, draw_scenery, draw_tufts, draw_wind
from simulator.ui.board.terrain import Ground, is_plain
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, between, frame
from simulator.ui.drawing.theme import Colour, mix

UNSHADED = 255
TERMINAL_LOOKS = ("goal", "prize", "hole", "trap", "dead end")
DANGER_DEPTH = 0.7  # how far a danger reaches from its edge to the middle


class CellStyle(NamedTuple):
    """All that decides a cell's pixels, so that a cell is redrawn only when this changes."""

    ground: Ground
    colours: tuple[Colour, ...]  # of each action's part, or of the whole
    dangers: tuple[bool, ...] = ()  # the parts that lie as wedges on the rest
    moved: float = 0

    @property
    def base(self) -> Colour:
        """The colour in the middle."""
        return self.colours[self.dangers.index(False)] if any(self.dangers) else self.colours[-1]


def shades_of(overlay: Overlay, scale: Scale, reward_scale: float, opened: list[int]) -> NDArray[np.uint8]:
    """[cell, part]: places in the scale's colours, or UNSHADED. The `opened` cells show all their entries."""
    shades = np.where(overlay.known, scale.shades(overlay.amounts), np.uint8(UNSHADED))
    if not overlay.only_best:
        return shades
    shown, dangers = shown_entries(overlay, scale.fence, reward_scale)
    whole = (shown & (overlay.numbers >= row_max(overlay.numbers)[:, None])).any(axis=1)
    whole[opened] = False
    return np.where(whole[:, None] & ~dangers, scale.shades(row_max(overlay.numbers))[:, None], shades)


def cell_styles(
    grounds: list[Ground], overlay: Overlay | None, scale: Scale | None, reward_scale: float, opened: list[int]
) -> list[CellStyle]:
    if overlay is None or scale is None:
        return [CellStyle(ground, (ground.colour,)) for ground in grounds]
    colours, shades = dict(enumerate(scale.colours)), shades_of(overlay, scale, reward_scale, opened).tolist()
    dangers = shown_entries(overlay, scale.fence, reward_scale)[1]
    dangers[opened] = False
    moved = [0] * len(grounds) if overlay.moved is None else overlay.moved.round(1).tolist()
    return [
        CellStyle(ground, (ground.colour,))
        if ground.look in TERMINAL_LOOKS
        else CellStyle(ground, tuple([colours.get(shade, ground.colour) for shade in row]), tuple(wedges), reach)
        for ground, row, wedges, reach in zip(grounds, shades, dangers.tolist(), moved, strict=True)
    ]


def draw_cell(canvas: Canvas, grid: Grid, state: int, style: CellStyle) -> None:
    ground, base, size = style.ground, style.base, grid.view.size
    (x, y), pen = grid.view.corner(state), Pen(canvas, grid.view.centre(state), size)
    canvas.box(base, (x, y, size, size))
    if is_plain(ground) and not ground.wind and all(colour == ground.colour for colour in style.colours):
        draw_tufts(pen, ground)
    for a, colour in enumerate(style.colours):
        if colour != base:
            points = grid.polygon(state, a)
            if style.dangers[a] and len(points) == 3:
                points[2] = between(between(points[0], points[1], 0.5), points[2], DANGER_DEPTH)
            canvas.fill(colour, points)
    if ground.wind and ground.colour == theme.GRASS and ground.look != "rock":
        draw_wind(pen, ground, base)
    if ground.rewards and ground.look in ("grass", "start") and base != ground.colour:
        frame(canvas, ground.colour, (x, y, size, size), max(2, round(size * 0.05)))
    if ground.look != "pit":
        line = mix(base, theme.MAP_INK, 0.2 if size > 40 else 0.12)
        canvas.box(line, (x, y, size, 1))
        canvas.box(line, (x, y, 1, size))
    draw_scenery(pen, ground)
    if style.moved and is_plain(ground):
        frame(canvas, theme.WRITTEN, (x + 1, y + 1, size - 1, size - 1), max(1, round(style.moved * size * 0.04)))
