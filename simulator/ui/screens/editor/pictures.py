"""The picture of each brush: a piece of a tiny level, drawn as the map is."""

from functools import lru_cache

from pygame import Surface

from simulator.ui.board.board import Board, Scene
from simulator.ui.board.camera import View
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import PixelCanvas, arrow, pill
from simulator.world.format.parse import parse_level

# A level, and the square to show of it: its left, top and side, in cells.
_SAMPLES = {
    "jump": ("A: jump a\n\nA.S\n.a.", 0.0, 0.0, 1.35),
    "wall": ("walls: [0,0]-[0,1]\n\n..S", 0.7, 0.2, 0.6),
    "wind": ("wind: 3 0\n\n.S", 0.66, 0.63, 0.36),
    **dict.fromkeys(("start", "move"), ("..S", 0.0, 0.0, 1.0)),
}


@lru_cache(maxsize=32)
def picture_of(brush: str, side: int) -> Surface:
    text, left, top, cells = _SAMPLES.get(brush, (f"a: {brush}\n\nS..\n.a.\n...", 1.0, 1.0, 1.0))
    level, board, size = parse_level(text), Board(), round(side / cells)
    board.show(Scene(level), View(level.shape, side, side, size, -round(left * size), -round(top * size)))
    canvas = PixelCanvas(board.image)
    if brush == "start":
        pill(canvas, "S", (side / 2, side / 2), 0.42 * side, theme.MAP_INK)
    elif brush == "move":
        arrow(canvas, theme.WHITE, [(0.2 * side, 0.8 * side), (0.8 * side, 0.2 * side)], 0.07 * side)
    return board.image
