"""The agent on the map: it walks, bumps, falls and comes back."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pygame import SRCALPHA, Rect, Surface

from simulator.session.runner import Runner
from simulator.ui.board.camera import View
from simulator.ui.board.creatures import draw_creature, oval
from simulator.ui.drawing.canvas import PixelCanvas, Point, between
from simulator.ui.drawing.theme import MAP_INK, Colour
from simulator.world.world import Cell

WALK = 0.4  # the share of a step's time that the move takes; the rest is for its update
SMALLEST_RADIUS = 8.0  # pixels


class Pose(NamedTuple):
    """Part of the way from one state to another."""

    origin: int
    target: int
    along: float = 1.0
    facing: Cell = (0, 1)
    size: float = 1.0
    lean: float = 0.0  # cells towards what it bumped into


def is_eventful(runner: Runner) -> bool:
    """Whether the last step ended in a pit or ended the episode, which takes longer to show."""
    step = runner.last_step()
    if step is None or not runner.has_episodes:
        return False
    return bool(step.fell or not (runner.steps_into_episode or runner.held_step()))


def pose_of(runner: Runner, phase: float) -> Pose | None:
    """Where to draw its agent, if it has one, `phase` of the way through showing its last step."""
    step, here = runner.last_step(), runner.position
    if here is None:
        return None
    if step is None:
        return Pose(here, here)
    s, move, landing = step.s, runner.world.direction_of(step.outcome), int(runner.mdp.landing[step.s, step.outcome])
    if is_eventful(runner):
        if phase >= 0.75:
            return Pose(here, here, size=_eased((phase - 0.75) / 0.25))
        if phase >= 0.3:
            swell = 0 if step.fell else 0.9 * math.sin((phase - 0.3) / 0.45 * math.pi)
            return Pose(landing, landing, facing=move, size=1 - _eased((phase - 0.3) / 0.45) + swell)
        phase *= WALK / 0.3
    along = _eased(min(1.0, phase / WALK))
    return Pose(s, landing, along, move, lean=0.14 * math.sin(along * math.pi) if landing == s else 0.0)


def _eased(share: float) -> float:
    return share * share * (3 - 2 * share)


class Figure(NamedTuple):
    """A creature as it is drawn."""

    centre: Point
    radius: float
    colour: Colour
    facing: Cell

    @property
    def area(self) -> Rect:
        x, y, r = *self.centre, self.radius
        return Rect(x - r - 3, y - r - 3, 2 * r + 7, 2.35 * r + 8)

    @property
    def blocks(self) -> list[Rect]:
        """Rectangles that together have about its shape."""
        x, y, r = *self.centre, self.radius
        spans = ((1, 0.42, 0.42), (0.9, 0.72, 0.72), (0.72, 0.9, 1.18), (0.42, 1, 1))
        return [Rect(x - wide * r, y - up * r, 2 * wide * r + 1, (up + down) * r + 1) for wide, up, down in spans]

    def moved(self, right: float, down: float, scale: float) -> "Figure":
        return self._replace(centre=(self.centre[0] + right, self.centre[1] + down), radius=self.radius * scale)

    def draw(self, canvas: PixelCanvas) -> None:
        r = round(self.radius)
        canvas.surface.blit(_sprite(r, self.colour, self.facing), [round(each) - r - 1 for each in self.centre])


@lru_cache(maxsize=256)
def _sprite(r: int, colour: Colour, facing: Cell) -> Surface:
    """With its shadow. Its middle is r + 1 from the top and the left."""
    canvas = PixelCanvas(Surface((2 * r + 3, round(2.35 * r) + 3), SRCALPHA))
    canvas.fill(MAP_INK, oval(r + 1, 2.08 * r + 1, 0.9 * r, 0.22 * r), 0.3)
    draw_creature(canvas, (r + 1, r + 1), r, colour, facing)
    return canvas.surface


def figures_of(
    view: View, poses: Sequence[tuple[Pose, Colour]], among_numbers: bool, first_stays: bool = False
) -> list[Figure]:
    """Two that meet step apart. If the `first_stays` in the middle of its numbers, the other goes into a corner."""
    radius, figures = max(SMALLEST_RADIUS, view.size * (0.22 if among_numbers else 0.32)), []
    for pose, colour in poses:
        x, y = between(view.centre(pose.origin), view.centre(pose.target), pose.along)
        (down, right), lean = pose.facing, pose.lean * view.size
        hop = 0.08 * view.size * math.sin(pose.along * math.pi)
        if radius * pose.size >= 1:
            figures.append(Figure((x + right * lean, y + down * lean - hop), radius * pose.size, colour, pose.facing))
    if len(figures) < 2 or (nearness := 1 - math.dist(figures[0].centre, figures[1].centre) / (2.4 * radius)) <= 0:
        return figures
    first, other = figures
    if first_stays and among_numbers:
        shift = 0.34 * view.size * nearness
        return [first, other.moved(shift, -shift, 1 - 0.42 * nearness)]
    shift = 0.8 * radius * nearness * (1 if first.centre[0] <= other.centre[0] + 1 else -1)
    return [first.moved(-shift, 0, 1 - 0.2 * nearness), other.moved(shift, 0, 1 - 0.2 * nearness)]
