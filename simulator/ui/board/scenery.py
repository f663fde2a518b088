"""The drawings of the ground. Their coordinates are in cells, from the middle of the cell."""

import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from simulator.ui.board.creatures import oval
from simulator.ui.board.terrain import Ground
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Box, Canvas, Point
from simulator.ui.drawing.theme import BLACK, EARTH, GOAL, WHITE, WOOD, Colour, mix

PORTAL = (-0.33, -0.33)  # where a jump begins and ends
_POLE = (44, 34, 8)
_MIDDLE = (-0.22, -0.22, 0.44, 0.44)


class Pen(NamedTuple):
    canvas: Canvas
    centre: Point
    size: float

    def _placed(self, points: Sequence[Point]) -> list[Point]:
        return [(self.centre[0] + x * self.size, self.centre[1] + y * self.size) for x, y in points]

    def fill(self, colour: Colour, *points: Point, opacity: float = 1) -> None:
        self.canvas.fill(colour, self._placed(points), opacity)

    def stroke(self, colour: Colour, width: float, *points: Point, opacity: float = 1) -> None:
        self.canvas.stroke(colour, self._placed(points), max(1.0, width * self.size), opacity)

    def oval(self, colour: Colour, x: float, y: float, across: float, down: float, opacity: float = 1) -> None:
        self.fill(colour, *oval(x, y, across, down), opacity=opacity)

    def ring(self, colour: Colour, width: float, x: float, y: float, radius: float) -> None:
        points = oval(x, y, radius, radius)
        self.stroke(colour, width, *points, points[0])

    def box(self, colour: Colour, x: float, y: float, across: float, down: float, radius: float = 0) -> None:
        corner, size = self._placed([(x, y)])[0], self.size
        self.canvas.box(colour, (*corner, across * size, down * size), radius * size)


def draw_tufts(pen: Pen, ground: Ground) -> None:
    dice, colour = random.Random(ground.variant), mix(ground.colour, theme.MAP_INK, 0.2)
    for side in (-1, 1)[: 1 + (ground.variant % 3 > 0)]:
        x, y = dice.uniform(-0.36, 0.36), side * dice.uniform(0.14, 0.38) * (-1) ** ground.variant + 0.04
        for lean, height in ((-0.04, 0.055), (0, 0.08), (0.04, 0.055)):
            pen.stroke(colour, 0.013, (x + lean / 3, y), (x + lean, y - height))


def draw_scenery(pen: Pen, ground: Ground) -> None:
    if ground.look in _DRAWINGS:
        _DRAWINGS[ground.look](pen, ground)
    if ground.is_target:
        pen.ring(WHITE, 0.02, *PORTAL, 0.125)
    if _is_windy(ground):
        for push in range(_chevrons(ground)):
            y, is_gust = 0.43 - 0.085 * push, push >= min(ground.wind, 4)
            chevron = (0.27, y), (0.35, y - 0.07), (0.43, y)
            pen.stroke(WHITE, 0.062, *chevron, opacity=0.4 if is_gust else 0.85)
            pen.stroke(mix(theme.WATER, theme.BLUE, 0.5), 0.03, *chevron, opacity=0.3 if is_gust else 1)


def _is_windy(ground: Ground) -> bool:
    return bool(ground.wind) and ground.look not in ("rock", "pit", "door")


def _chevrons(ground: Ground) -> int:
    """One for each cell that the wind pushes, and a faint one for gusts."""
    return min(ground.wind, 4) + ground.gusty


def room_taken(ground: Ground) -> list[Box]:
    """The parts of the cell that numbers keep clear of."""
    boxes, height = [_ROOM[ground.look]] if ground.look in _ROOM else [], 0.085 * _chevrons(ground)
    return boxes + [(0.26, 0.45 - height, 0.19, height)] * _is_windy(ground)


def _rock(pen: Pen, ground: Ground) -> None:
    dice, corners = random.Random(ground.variant), 8
    turns = [(step + dice.uniform(-0.22, 0.22)) * math.tau / corners for step in range(corners)]
    reaches = [dice.uniform(0.38, 0.45) for _ in turns]
    rim = [(r * math.cos(turn), min(0.33, 0.92 * r * math.sin(turn))) for r, turn in zip(reaches, turns, strict=True)]
    top = [(0.52 * x - 0.05, 0.46 * y - 0.1) for x, y in rim]
    stone = mix(theme.ROCK, theme.DANGER, 0.4 * bool(ground.rewards))
    pen.oval(theme.MAP_INK, 0.02, 0.31, 0.43, 0.12, 0.3)
    pen.fill(mix(stone, BLACK, 0.12), *rim)
    for at, turn in enumerate(turns):
        light = -math.cos(turn + math.pi / corners - 0.9)
        shade = mix(stone, WHITE if light > 0 else (20, 24, 40), 0.32 * abs(light))
        pen.fill(shade, rim[at], rim[(at + 1) % corners], top[(at + 1) % corners], top[at])
    pen.fill(mix(stone, WHITE, 0.2), *top)


def _pit(pen: Pen, ground: Ground) -> None:
    """Layers of earth fall away from each edge, and deepest from the far one."""
    dice = random.Random(ground.variant)
    layers = ((0.84, 0.36, 0.07), (0.6, 0.25, 0.05), (0.3, 0.16, 0.035), (0, 0.09, 0.02))
    for dark, depth, roughness in (*layers, (-1, 0.035, 0.022)):
        colour = mix(EARTH, BLACK, dark) if dark >= 0 else mix(theme.GRASS, BLACK, 0.14)
        teeth = 5 if dark >= 0 else 12
        for side in (side for side, is_edge in enumerate(ground.edges) if is_edge):
            jags = [0, *(dice.uniform(0.2, 1) * roughness * (-1) ** step for step in range(teeth - 1)), 0]
            share = (1, 0.36, 0.24, 0.36)[side] if dark >= 0 else (1, 0.7, 0.7, 0.7)[side]
            points = [(0.5, -0.5), (-0.5, -0.5)]
            points += [(step / teeth - 0.5, (depth + jag) * share - 0.5) for step, jag in enumerate(jags)]
            for _ in range(side):
                points = [(-y, x) for x, y in points]
            pen.fill(colour, *points)


def _flag(pen: Pen, ground: Ground) -> None:
    x, top = 0.16, -0.38 if ground.look == "goal" else -0.24
    cloth = (top, top + (0.24 if ground.look == "goal" else 0.16))
    pen.oval(_POLE, x, 0.08, 0.09, 0.028, 0.3)
    pen.fill(WHITE, (x, cloth[0]), (x + 1.15 * (cloth[1] - top), sum(cloth) / 2), (x, cloth[1]))
    pen.stroke(_POLE, 0.022, (x, cloth[0]), (x + 1.15 * (cloth[1] - top), sum(cloth) / 2), (x, cloth[1]))
    pen.stroke(_POLE, 0.036, (x, top), (x, 0.07))


def _hole(pen: Pen, ground: Ground) -> None:
    dice, corners = random.Random(ground.variant), 14
    turns = [step * math.tau / corners for step in range(corners)]
    reaches = [dice.uniform(0.26, 0.3) + 0.05 * (step % 2) for step in range(corners)]
    rim = [(1.08 * r * math.cos(turn), 0.8 * r * math.sin(turn) - 0.04) for r, turn in zip(reaches, turns, strict=True)]
    for x, y in rim[1::4]:
        pen.stroke(WHITE, 0.014, (x, y), (1.2 * x + 0.02, 1.2 * y - 0.02), (1.24 * x, 1.45 * y))
    pen.fill(mix(theme.ICE, theme.WATER, 0.35), *rim)
    pen.fill(theme.WATER, *((0.94 * x, max(y, 0.86 * y + 0.02)) for x, y in rim))
    for x, y in ((-0.16, -0.06), (0.02, 0.05)):
        pen.stroke(
            mix(theme.WATER, theme.ICE, 0.4), 0.016, (x, y), (x + 0.05, y - 0.02), (x + 0.1, y), (x + 0.15, y - 0.02)
        )


def _trap(pen: Pen, ground: Ground) -> None:
    """A skull."""
    bone = mix(ground.colour, WHITE, 0.8)
    pen.oval(bone, 0, -0.14, 0.17, 0.155)
    pen.box(bone, -0.095, -0.06, 0.19, 0.15, 0.035)
    for side in (-1, 1):
        pen.oval(ground.colour, 0.068 * side, -0.12, 0.045, 0.05)
        pen.stroke(ground.colour, 0.014, (0.032 * side, 0.04), (0.032 * side, 0.09))
    pen.fill(ground.colour, (0, -0.06), (0.024, -0.012), (-0.024, -0.012))


def _dead_end(pen: Pen, ground: Ground) -> None:
    for radius in (0.17, 0.08):
        pen.ring(mix(ground.colour, WHITE, 0.5), 0.03, 0, -0.08, radius)


def _portal(pen: Pen, ground: Ground) -> None:
    pen.oval(theme.WATER, *PORTAL, 0.135, 0.135)
    pen.ring(WHITE, 0.02, *PORTAL, 0.135)


def _gem(pen: Pen, ground: Ground) -> None:
    rim = (-0.22, -0.07), (-0.12, -0.2), (0.12, -0.2), (0.22, -0.07), (0, 0.2)
    pen.oval(theme.MAP_INK, 0, 0.2, 0.15, 0.04, 0.3)
    pen.fill(GOAL, *rim)
    pen.fill(mix(GOAL, WHITE, 0.55), *rim[:4])
    pen.fill(mix(GOAL, WOOD, 0.45), (0.08, -0.07), *rim[3:])
    pen.stroke(_POLE, 0.018, *rim, rim[0])


def _key(pen: Pen, ground: Ground) -> None:
    for colour, width in ((_POLE, 0.1), (GOAL, 0.06)):
        pen.ring(colour, width, -0.16, 0, 0.095)
        pen.stroke(colour, width, (-0.06, 0), (0.26, 0), (0.26, 0.11))
        pen.stroke(colour, width, (0.14, 0), (0.14, 0.085))


def _keyhole(pen: Pen, x: float, y: float) -> None:
    pen.oval(GOAL, x, y, 0.075, 0.085)
    pen.oval(_POLE, x, y - 0.018, 0.026, 0.026)
    pen.fill(_POLE, (x, y - 0.02), (x + 0.024, y + 0.05), (x - 0.024, y + 0.05))


def _door(pen: Pen, ground: Ground) -> None:
    pen.box(mix(theme.ROCK, BLACK, 0.2), -0.44, -0.46, 0.88, 0.92, 0.1)
    pen.oval(WOOD, 0, -0.08, 0.31, 0.3)
    pen.box(WOOD, -0.31, -0.08, 0.62, 0.54)
    for x, top in ((-0.155, -0.32), (0, -0.36), (0.155, -0.32)):
        pen.stroke(mix(WOOD, BLACK, 0.3), 0.014, (x, top), (x, 0.45))
    _keyhole(pen, 0.155, 0.1)


def _chest(pen: Pen, ground: Ground) -> None:
    pen.oval(theme.MAP_INK, 0, 0.19, 0.28, 0.05, 0.3)
    pen.box(_POLE, -0.255, -0.205, 0.51, 0.41, 0.07)
    pen.box(mix(WOOD, WHITE, 0.12), -0.235, -0.185, 0.47, 0.15, 0.055)
    pen.box(WOOD, -0.235, -0.015, 0.47, 0.2, 0.03)
    for x in (-0.18, 0.14):
        pen.box(GOAL, x, -0.185, 0.04, 0.37)
    _keyhole(pen, 0, -0.01)


_DRAWINGS: dict[str, Callable[[Pen, Ground], None]] = {
    "rock": _rock,
    "pit": _pit,
    "goal": _flag,
    "prize": _flag,
    "hole": _hole,
    "trap": _trap,
    "dead end": _dead_end,
    "jump": _portal,
    "item": _gem,
    "key": _key,
    "door": _door,
    "chest": _chest,
}
_ROOM: dict[str, Box] = {
    **dict.fromkeys(("goal", "prize"), (0.12, -0.4, 0.34, 0.5)),
    **dict.fromkeys(("trap", "dead end"), (-0.18, -0.3, 0.36, 0.4)),
    "hole": (-0.22, -0.24, 0.44, 0.44),
    "item": _MIDDLE,
    "key": (-0.3, -0.15, 0.6, 0.3),
    "chest": (-0.26, -0.21, 0.52, 0.42),
}
