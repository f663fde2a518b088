"""One cell, drawn in full."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from algorithms.mdp import ACTIONS, Floats
from simulator.ui.board.camera import View
from simulator.ui.board.readings import Reading, Scale
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, Point, arrowhead, frame, scaled
from simulator.ui.drawing.numbers import MOST_DECIMALS, brief, squeezed
from simulator.ui.drawing.theme import Colour, ink_on, mix
from simulator.world.dynamics import OFFSETS
from simulator.world.level import PIT, ROCK, START, TERMINAL, Level

SMALLEST_FOUR_NUMBERS = 58  # cell sizes, in pixels
SMALLEST_ONE_NUMBER = 38
SMALLEST_THREE_LINES = 62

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


class Ground(NamedTuple):
    """What a cell shows whatever has been learned."""

    kind: int
    colour: Colour
    reward: float | None  # None if there is no need to write it
    wind: int


class Look(NamedTuple):
    """All that decides a cell's pixels, so that a cell is redrawn only when this changes."""

    ground: Ground
    colours: tuple[Colour, ...] = ()
    texts: tuple[str, ...] = ()
    best: tuple[bool, ...] = ()
    wrong: tuple[bool, ...] = ()
    moved: float = 0


@lru_cache(maxsize=4)
def tile_grounds(level: Level) -> tuple[Ground, ...]:
    """One for each of the level's tiles."""
    usual = {PIT: level.rules.pit, TERMINAL: level.rules.terminal}
    richest = level.rewards[level.kinds == TERMINAL].max(initial=-np.inf)
    grounds = []
    for kind, own_reward, _ in level.tiles:
        reward = usual.get(kind) if own_reward is None else own_reward
        colour = {PIT: theme.BLACK, ROCK: theme.ROCK_GROUND}.get(kind, theme.GRASS)
        if kind == TERMINAL:
            colour = theme.GOAL if reward == richest else theme.LESSER_GOAL
        elif kind <= START and own_reward is not None and own_reward != level.rules.step:
            colour = mix(colour, theme.GOAL if own_reward > level.rules.step else (130, 100, 60), 0.5)
        grounds.append(Ground(kind, colour, None if kind == ROCK else reward, 0))
    return tuple(grounds)


def shows_numbers(view: View, reading: Reading | None) -> int:
    """How many numbers each cell has room for: 4, 1 or 0."""
    if reading is None:
        return 0
    parts = reading.numbers.shape[1]
    return parts if view.size >= (SMALLEST_FOUR_NUMBERS if parts > 1 else SMALLEST_ONE_NUMBER) else 0


def _small_type(size: float) -> int:
    return round(max(9.5, min(size * 0.14, 6 + size * 0.082)))


def looks(level: Level, view: View, reading: Reading | None, scale: Scale | None) -> Iterator[tuple[int, Look]]:
    """Each state in view, with its look."""
    states, tiles = view.states().ravel(), tile_grounds(level)
    grounds = [tiles[tile] for tile in level.cells.ravel()[states].tolist()]
    if level.wind:
        grounds = [
            ground._replace(wind=level.wind[s % level.columns])
            for ground, s in zip(grounds, states.tolist(), strict=True)
        ]
    if reading is None or scale is None:
        yield from zip(states.tolist(), map(Look, grounds), strict=True)
        return

    shades, numbers = scale.shades(reading.amounts).tolist(), _rounded(reading.numbers, scale.decimals)
    best = reading.best.tolist() if reading.best is not None else [()] * len(states)
    room, size = shows_numbers(view, reading), view.size
    ems = round(0.385 * size / _small_type(size), 2) if room > 1 else 3.3
    for i, (state, ground) in enumerate(zip(states.tolist(), grounds, strict=True)):
        if ground.kind > START:
            exits = ground.kind == TERMINAL and level.rules.payout == "exit" and room and not reading.signed
            yield state, Look(ground, texts=(squeezed(max(numbers[i]), scale.decimals, 3.6),) if exits else ())
            continue
        texts = tuple(squeezed(value, scale.decimals, ems, reading.signed) for value in numbers[i]) if room else ()
        if scale.hides_zeros:
            texts = tuple(text if value else "" for text, value in zip(texts, numbers[i], strict=False))
        if room and reading.exact is not None:
            exact, error = float(reading.exact[i]), float(reading.numbers[i, 0]) - float(reading.exact[i])
            lines = (texts[0], squeezed(exact, scale.decimals, 3.3), squeezed(error, scale.decimals, 4.0, True))
            texts = lines if size >= SMALLEST_THREE_LINES else lines[2:]
        undecided = bool(best[i]) and all(best[i])
        plain = undecided and scale.flipped
        yield (
            state,
            Look(
                ground,
                (ground.colour,) * ACTIONS if plain else tuple(scale.ramp[shade] for shade in shades[i]),
                texts,
                () if undecided else tuple(best[i]),
                () if reading.wrong is None else tuple(reading.wrong[i].tolist()),
                0 if reading.moved is None else round(float(reading.moved[i]), 1),
            ),
        )


def _rounded(numbers: Floats, decimals: int) -> list[list[float]]:
    rows: list[list[float]] = (numbers.round(decimals + 1) if decimals <= MOST_DECIMALS else numbers).tolist()
    return rows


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
    elif len(look.colours) == ACTIONS:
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
    for a in range(1, ACTIONS):
        if look.colours[a] != look.colours[0]:
            canvas.polygon(look.colours[a], (corners[a], corners[a + 1], middle))
    type_size = _small_type(size)
    edge, side = size / 2 - 0.85 * type_size - 0.02 * size, 0.28 * size
    for a, (dx, dy) in enumerate(((0, -edge), (side, 0), (0, edge), (-side, 0))):
        ink, best = ink_on(look.colours[a]), bool(look.best) and look.best[a]
        if look.texts:
            canvas.text(look.texts[a], (middle[0] + dx, middle[1] + dy), type_size, ink, bold=best)
        if best:
            _draw_arrow(
                canvas,
                middle,
                look,
                a,
                ink,
                size * (0.07 if look.texts else 0.17),
                size * (0.025 if look.texts else 0.3),
            )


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
        canvas.text(look.texts[0], centre, max(10, size * 0.165), ink, bold=size > 60)
    for a, best in enumerate(look.best):
        if best:
            _draw_arrow(
                canvas,
                centre,
                look,
                a,
                ink,
                size * (0.11 if look.texts else 0.24),
                size * (0.39 if look.texts else 0.2),
            )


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
