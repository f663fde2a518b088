"""One cell, drawn in full."""

from simulator.explain.numbers import brief, squeezed
from simulator.ui.board.cell_style import SMALLEST_ONE_NUMBER, SMALLEST_THREE_LINES, CellStyle, small_type
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, Point, arrowhead, frame, scaled
from simulator.ui.drawing.theme import Colour, ink_on, mix
from simulator.world.dynamics import OFFSETS
from simulator.world.tiles import PIT, ROCK, START, TERMINAL

_BOULDER = (
    (-0.38, 0.3),
    (-0.4, 0.02),
    (-0.24, -0.27),
    (0.06, -0.36),
    (0.3, -0.2),
    (0.41, 0.1),
    (0.34, 0.33),
    (0, 0.37),
)
_FACET = ((-0.4, 0.02), (-0.24, -0.27), (0.06, -0.36), (0.12, -0.1), (-0.12, 0.08))
_TUFT = ((-0.06, 0.04), (-0.08, -0.04), (-0.03, 0.01), (0, -0.07), (0.03, 0.01), (0.08, -0.04), (0.06, 0.04))
_CHEVRON = ((-0.06, 0.025), (0, -0.03), (0.06, 0.025), (0.06, 0.05), (0, -0.003), (-0.06, 0.05))


def draw_cell(canvas: Canvas, corner: Point, size: float, style: CellStyle) -> None:
    (x, y), kind = corner, style.ground.kind
    centre = (x + size / 2, y + size / 2)
    colour = style.colours[0] if style.colours else style.ground.colour
    canvas.box(colour, (x, y, size, size))
    if kind == ROCK:
        canvas.shape(theme.ROCK, centre, scaled(_BOULDER, size))
        canvas.shape(mix(theme.ROCK, theme.WHITE, 0.25), centre, scaled(_FACET, size))
        return
    if kind == PIT:
        if size >= SMALLEST_ONE_NUMBER:
            canvas.text(_reward(style, 4.4), centre, max(9, size * 0.15), theme.PIT_INK)
        return

    if kind == TERMINAL:
        _draw_terminal(canvas, centre, size, style)
    elif len(style.colours) == len(OFFSETS):
        _draw_actions(canvas, corner, size, style)
    elif style.colours:
        _draw_value(canvas, centre, size, style)
    else:
        canvas.shape(mix(colour, theme.GRASS_LINE, 0.3), (x + size * 0.7, y + size * 0.76), scaled(_TUFT, size))
    frame(canvas, mix(colour, theme.MAP_INK, 0.5 if size > 40 else 0.25), (x, y, size, size), 1)
    if kind <= START:
        _draw_marks(canvas, corner, size, style)


def _reward(style: CellStyle, ems: float) -> str:
    reward = style.ground.reward or 0.0
    text = brief(reward, signed=True)
    return text if len(text) * 0.7 <= ems else squeezed(reward, 0, ems)


def _draw_terminal(canvas: Canvas, centre: Point, size: float, style: CellStyle) -> None:
    (x, y), ink = centre, ink_on(style.ground.colour)
    if size < SMALLEST_ONE_NUMBER:
        canvas.text("T", centre, size * 0.6, ink, bold=True)
        return
    lift = 0.08 * size if style.texts else 0
    canvas.text("T", (x, y - 0.1 * size - lift), size * 0.3, ink, bold=True)
    canvas.text(_reward(style, 3.4), (x, y + 0.18 * size - lift), max(9, size * 0.15), ink)
    if style.texts and size >= SMALLEST_THREE_LINES:
        canvas.text(f"V {style.texts[0]}", (x, y + 0.33 * size), max(9, size * 0.105), ink)


def _draw_actions(canvas: Canvas, corner: Point, size: float, style: CellStyle) -> None:
    (x, y), far = corner, size - 1
    middle = (x + far / 2, y + far / 2)
    corners = ((x, y), (x + far, y), (x + far, y + far), (x, y + far), (x, y))
    for a in range(1, len(OFFSETS)):
        if style.colours[a] != style.colours[0]:
            canvas.polygon(style.colours[a], (corners[a], corners[a + 1], middle))
    type_size = small_type(size)
    edge, side = size / 2 - 0.85 * type_size - 0.02 * size, 0.28 * size
    among_numbers = (0.07, 0.025) if sum(style.best) == 1 else (0.048, 0.052)  # tied arrows must not merge
    arrow, offset = among_numbers if style.texts else (0.17, 0.3)
    for a, (dx, dy) in enumerate(((0, -edge), (side, 0), (0, edge), (-side, 0))):
        ink, best = ink_on(style.colours[a]), bool(style.best) and style.best[a]
        if style.texts:
            canvas.text(style.texts[a], (middle[0] + dx, middle[1] + dy), type_size, ink, bold=best)
        if best:
            _draw_arrow(canvas, middle, style, a, ink, size * arrow, size * offset)


def _draw_arrow(
    canvas: Canvas, centre: Point, style: CellStyle, a: int, ink: Colour, size: float, offset: float
) -> None:
    """A wrong action's arrow is circled."""
    if style.wrong and style.wrong[a]:
        (down, right), size, ink = OFFSETS[a], 0.8 * size, theme.WHITE
        canvas.disc(theme.WRONG, (centre[0] + right * offset, centre[1] + down * offset), size + 0.5)
    canvas.shape(ink, centre, arrowhead(a, size, offset))


def _draw_value(canvas: Canvas, centre: Point, size: float, style: CellStyle) -> None:
    (x, y), ink = centre, ink_on(style.colours[0])
    if len(style.texts) == 3:
        type_size = size * 0.145
        canvas.text(style.texts[0], (x, y - 0.17 * size), type_size, ink, bold=True)
        canvas.text(style.texts[1], (x, y), type_size, ink)
        canvas.text(style.texts[2], (x, y + 0.165 * size), type_size * 0.82, mix(ink, style.colours[0], 0.2))
    elif style.texts:
        canvas.text(style.texts[0], centre, max(10, size * 0.155), ink, bold=size > 60)
    arrow, offset = (0.11, 0.39) if style.texts else (0.24, 0.2)
    for a, best in enumerate(style.best):
        if best:
            _draw_arrow(canvas, centre, style, a, ink, size * arrow, size * offset)


def _draw_marks(canvas: Canvas, corner: Point, size: float, style: CellStyle) -> None:
    """Around the edge: wind, a reward, the start, and the reach of an update."""
    (x, y), ground = corner, style.ground
    near, far = 0.135 * size, 0.865 * size
    ink = ink_on(style.colours[0] if style.colours else ground.colour)
    if ground.reward is not None and size >= SMALLEST_ONE_NUMBER:
        canvas.text(_reward(style, 2.6), (x + size - 3, y + far), max(8, size * 0.1), ink, anchor="right")
    for push in range(min(ground.wind, 3)):
        at = (x + near, y + size * (0.08 + 0.06 * push))
        canvas.shape(theme.WIND if ink != theme.WHITE else ink, at, scaled(_CHEVRON, size))
    if style.moved:
        frame(canvas, theme.WHITE, (x + 1, y + 1, size - 2, size - 2), max(1, round(style.moved * size * 0.05)))
    if ground.kind == START:
        badge, radius = (
            ((x + near, y + far), max(6, size * 0.1)) if style.colours else ((x + size / 2, y + size / 2), size * 0.24)
        )
        canvas.disc(theme.MAP_INK, badge, radius)
        canvas.text("S", badge, radius * 1.3, theme.WHITE, bold=True)
