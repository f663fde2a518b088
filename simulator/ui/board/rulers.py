"""The numbers of the rows and columns."""

from pygame import Rect

from simulator.explain.numbers import round_up
from simulator.ui.board.camera import View
from simulator.ui.drawing.canvas import Canvas
from simulator.ui.drawing.fonts import text_width
from simulator.ui.drawing.theme import Colour


def ruler_width(view: View, size: int) -> int:
    return text_width(str(view.shape[0] - 1), size) + size // 2


def draw_rulers(canvas: Canvas, view: View, board: Rect, size: int, colour: Colour) -> None:
    """Above the board and to its left. Where cells are small, only round numbers are written."""
    widest = text_width(str(view.shape[1] - 1), size)
    for column in _spaced(view.columns, (widest + 0.5 * size) / view.size):
        if widest / 2 <= (x := view.x + (column + 0.5) * view.size) <= view.width - widest / 2:
            canvas.text(str(column), (board.left + x, board.top - 0.7 * size), size, colour)
    for row in _spaced(view.rows, 1.3 * size / view.size):
        if size / 2 <= (y := view.y + (row + 0.5) * view.size) <= view.height - size / 2:
            canvas.text(str(row), (board.left - 0.4 * size, board.top + y), size, colour, anchor="right")


def _spaced(span: range, cells: float) -> range:
    step = 1 if cells <= 1 else int(round_up(2 * cells))
    return range(-(-span.start // step) * step, span.stop, step)
