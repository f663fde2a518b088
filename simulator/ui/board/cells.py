"""One cell, drawn in full."""

from simulator.explain.numbers import brief, squeezed
from simulator.ui.board.cell_style import SMALLEST_ONE_NUMBER, SMALLEST_THREE_LINES, Look, small_type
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


def draw_cell(canvas: Canvas, corner: Point, size: float, look: Look) -> None:
    (x, y), kind = corner, look.ground.kind
    centre = (x + size / 2, y + size / 2)
    colour = look.colours[0] if look.colours else look.ground.colour
    canvas.box(colour, (x, y, size, size))
    if kind == ROCK:
        canvas.shape(theme.ROCK, centre, scaled(_BOULDER, size))
        canvas.shape(mix(theme.ROCK, theme.WHITE, 0.25), centre, scaled(_FACET, size))
        return
    if kind == PIT:
        if size >= SMALLEST_ONE_NUMBER:
            canvas.text(_reward(look, 4.4), centre, max(9, size * 0.15), theme.PIT_INK)
        return

    if kind == TERMINAL:
        _draw_terminal(canvas, centre, size, look)
    elif len(look.colours) == len(OFFSETS):
        _draw_actions(canvas, corner, size, look)
    elif look.colours:
        _draw_value(canvas, centre, size, look)
    else:
        canvas.shape(mix(colour, theme.GRASS_LINE, 0.3), (x + size * 0.7, y + size * 0.76), scaled(_TUFT, size))
    frame(canvas, mix(colour, theme.MAP_INK, 0.5 if size > 40 else 0.25), (x, y, size, size), 1)
    if kind <= START:
        _draw_marks(canvas, corner, size, look)


def _reward(look: Look, ems: float) -> str:
    reward = look.ground.reward or 0.0
    text = brief(reward, signed=True)
    return text if len(text) * 0.7 <= ems else squeezed(reward, 0, ems)


def _draw_terminal(canvas: Canvas, centre: Point, size: float, look: Look) -> None:
    (x, y), ink = centre, ink_on(look.ground.colour)
    if size < SMALLEST_ONE_NUMBER:
        canvas.text("T", centre, size * 0.6, ink, bold=True)
        return
    lift = 0.08 * size if look.texts else 0
    canvas.text("T", (x, y - 0.1 * size - lift), size * 0.3, ink, bold=True)
    canvas.text(_reward(look, 3.4), (x, y + 0.18 * size - lift), max(9, size * 0.15), ink)
    if look.texts and size >= SMALLEST_THREE_LINES:
        canvas.text(f"V {look.texts[0]}", (x, y + 0.33 * size), max(9, size * 0.105), ink)


def _draw_actions(canvas: Canvas, corner: Point, size: float, look: Look) -> None:
    (x, y), far = corner, size - 1
    middle = (x + far / 2, y + far / 2)
    corners = ((x, y), (x + far, y), (x + far, y + far), (x, y + far), (x, y))
    for a in range(1, len(OFFSETS)):
        if look.colours[a] != look.colours[0]:
            canvas.polygon(look.colours[a], (corners[a], corners[a + 1], middle))
    type_size = small_type(size)
    edge, side = size / 2 - 0.85 * type_size - 0.02 * size, 0.28 * size
    among_numbers = (0.07, 0.025) if sum(look.best) == 1 else (0.048, 0.052)  # tied arrows must not merge
    arrow, offset = among_numbers if look.texts else (0.17, 0.3)
    for a, (dx, dy) in enumerate(((0, -edge), (side, 0), (0, edge), (-side, 0))):
        ink, best = ink_on(look.colours[a]), bool(look.best) and look.best[a]
        if look.texts:
            canvas.text(look.texts[a], (middle[0] + dx, middle[1] + dy), type_size, ink, bold=best)
        if best:
            _draw_arrow(canvas, middle, look, a, ink, size * arrow, size * offset)


def _draw_arrow(canvas: Canvas, centre: Point, look: Look, a: int, ink: Colour, size: float, offset: float) -> None:
    """A wrong action's arrow is circled."""
    if look.wrong and look.wrong[a]:
        (down, right), size, ink = OFFSETS[a], 0.8 * size, theme.WHITE
        canvas.disc(theme.WRONG, (centre[0] + right * offset, centre[1] + down * offset), size + 0.5)
    canvas.shape(ink, centre, arrowhead(a, size, offset))


def _draw_value(canvas: Canvas, centre: Point, size: float, look: Look) -> None:
    (x, y), ink = centre, ink_on(look.colours[0])
    if len(look.texts) == 3:
        type_size = size * 0.145
        canvas.text(look.texts[0], (x, y - 0.17 * size), type_size, ink, bold=True)
        canvas.text(look.texts[1], (x, y), type_size, ink)
        canvas.text(look.texts[2], (x, y + 0.165 * size), type_size * 0.82, mix(ink, look.colours[0], 0.2))
    elif look.texts:
        canvas.text(look.texts[0], centre, max(10, size * 0.155), ink, bold=size > 60)
    arrow, offset = (0.11, 0.39) if look.texts else (0.24, 0.2)
    for a, best in enumerate(look.best):
        if best:
            _draw_arrow(canvas, centre, look, a, ink, size * arrow, size * offset)


def _draw_marks(canvas: Canvas, corner: Point, size: float, look: Look) -> None:
    """Around the edge: wind, a reward, the start, and the reach of an update."""
    (x, y), ground = corner, look.ground
    near, far = 0.135 * size, 0.865 * size
    ink = ink_on(look.colours[0] if look.colours else ground.colour)
    if ground.reward is not None and size >= SMALLEST_ONE_NUMBER:
        canvas.text(_reward(look, 2.6), (x + size - 3, y + far), max(8, size * 0.1), ink, anchor="right")
    for push in range(min(ground.wind, 3)):
        canvas.shape(
            theme.WIND if ink != theme.WHITE else ink,
            (x + near, y + size * (0.08 + 0.06 * push)),
            scaled(_CHEVRON, size),
        )
    if look.moved:
        frame(canvas, theme.WHITE, (x + 1, y + 1, size - 2, size - 2), max(1, round(look.moved * size * 0.05)))
    if ground.kind == START:
        badge, radius = (
            ((x + near, y + far), max(6, size * 0.1)) if look.colours else ((x + size / 2, y + size / 2), size * 0.24)
        )
        canvas.disc(theme.MAP_INK, badge, radius)
        canvas.text("S", badge, radius * 1.3, theme.WHITE, bold=True)
