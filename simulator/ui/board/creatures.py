"""The colour of each runner, and the creature that stands for it."""

import math
import zlib
from collections.abc import Sequence
from functools import lru_cache

from simulator.session.runner import Runner
from simulator.ui.drawing.canvas import Canvas, Point
from simulator.ui.drawing.theme import BLACK, BLUE, INDIGO, MAP_INK, ORANGE, ROSE, TEAL, WHITE, Colour, mix
from simulator.world.world import Cell

_RESERVED = {"q-learning": ORANGE, "sarsa": BLUE}


def colours_of(runners: Sequence[Runner]) -> list[Colour]:
    """One for each slot. `Theme.legible` turns it into a colour for text."""
    return method_colours([runner.method.name for runner in runners])


def method_colours(names: Sequence[str]) -> list[Colour]:
    """A method keeps its colour in either slot. Of two, one is warm and one cool, so anyone can tell them apart."""
    colours = [_RESERVED.get(name) or (TEAL, INDIGO)[zlib.crc32(name.encode()) % 2] for name in names]
    if len(names) == 2 and (colours[0] == ORANGE) == (colours[1] == ORANGE):
        yielding = max((0, 1), key=lambda slot: (names[slot] not in _RESERVED, names[slot], slot))
        colours[yielding] = TEAL if colours[0] == ORANGE else ROSE
    return colours


def draw_creature(canvas: Canvas, centre: Point, radius: float, colour: Colour, facing: Cell = (0, 1)) -> None:
    """It reaches `radius` to each side, and a fifth more downwards. `facing` is (down, right)."""
    for tint, outline in _figure(max(1, round(radius)), colour, facing):
        canvas.shape(tint, centre, outline)


def oval(x: float, y: float, across: float, down: float) -> tuple[Point, ...]:
    turns = (step * math.tau / 36 for step in range(36))
    return tuple((x + across * math.cos(turn), y + down * math.sin(turn)) for turn in turns)


@lru_cache(maxsize=128)
def _figure(r: int, colour: Colour, facing: Cell) -> list[tuple[Colour, tuple[Point, ...]]]:
    (down, right), rim, dark = facing, max(1.0, 0.09 * r), mix(colour, BLACK, 0.25)
    body, feet = r - rim, [side * 0.42 * r for side in (-1, 1)] if r >= 7 else []
    figure = [(WHITE, oval(x, 0.9 * r, 0.28 * r + rim, 0.17 * r + rim)) for x in feet]
    figure += [(WHITE, oval(0, 0, r, r)), *((dark, oval(x, 0.9 * r, 0.28 * r, 0.17 * r)) for x in feet)]
    figure += [(dark, oval(0, 0, body, body)), (colour, oval(0, -0.07 * body, 0.97 * body, 0.93 * body))]
    for side in (-1, 1) if feet else ():
        x, y = r * (0.34 * side + 0.1 * right), r * (-0.16 + 0.13 * down)
        figure.append((WHITE, oval(x, y, 0.28 * r, 0.32 * r)))
        figure.append((MAP_INK, oval(x + 0.1 * r * right, y + 0.12 * r * down, 0.15 * r, 0.17 * r)))
    return figure
