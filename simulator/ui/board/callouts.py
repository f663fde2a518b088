"""Numbers on plates, placed so that they touch neither each other, nor a creature, nor the edge of the map."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from simulator.ui.board.camera import View
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Box, Canvas, Point, pill, pill_box
from simulator.ui.drawing.theme import Colour

Circle = tuple[Point, float]

GAP = 3  # pixels around a plate
RIM = 1.5
_WAYS = [(math.sin(turn * math.pi / 8), -math.cos(turn * math.pi / 8)) for turn in range(16)]


class Callout(NamedTuple):
    text: str
    colour: Colour
    size: float  # of its type
    about: Point  # what it refers to
    reach: float = 5.0  # how far it may move, in its own heights; it is left out if there is no room so near
    outward: Point = (0, 0)  # the way in which it would rather move
    smaller: float = 0  # a type size that it takes rather than move another way
    at: Point = (0, 0)  # its middle, once it is placed

    @property
    def box(self) -> Box:
        return pill_box(self.text, self.at, self.size)


def fitting_type(text: str, size: float, smallest: float, width: float) -> float:
    """A type size between these two at which a plate is no wider than `width`, if there is one."""
    return max(smallest, min(size, size * width / pill_box(text, (0, 0), size)[2]))


def placed(
    callouts: Sequence[Callout], view: View, keep_clear: Sequence[Circle] = (), fixed: Sequence[Callout] = ()
) -> list[Callout]:
    """Those that are `fixed` already, and then each at the nearest free spot. The earlier ones choose first."""
    done = list(fixed)
    for callout in callouts:
        taken = [each.box for each in done]
        for candidate in _candidates(callout, view):
            box = around([candidate.box], GAP)
            if not any(overlap(box, each) for each in taken) and not any(touches(box, each) for each in keep_clear):
                done.append(candidate)
                break
    return done


def _candidates(callout: Callout, view: View) -> Iterator[Callout]:
    """The callout at each spot on the map that it may take, the best first."""
    (x, y), rings = callout.about, range(int(6 * callout.reach) + 1)
    if not (0 <= x <= view.width and 0 <= y <= view.height):
        return
    outward, anywhere = [*product(rings[:10], [callout.outward])], product(rings, _WAYS)
    for size, moves in ((callout.size, outward), (callout.smaller, outward), (callout.size, anywhere)):
        if size:
            _, _, width, height = pill_box(callout.text, (0, 0), size)
            for ring, (right, down) in moves:
                across = min(max(x + right * ring * height / 6, width / 2), view.width - width / 2)
                along = min(max(y + down * ring * height / 6, height / 2), view.height - height / 2)
                yield callout._replace(size=size, at=(across, along))


def overlap(one: Box, other: Box) -> bool:
    return all(one[i] < other[i] + other[i + 2] and other[i] < one[i] + one[i + 2] for i in (0, 1))


def touches(box: Box, circle: Circle) -> bool:
    """Whether a plate, with its round ends, touches a circle."""
    (left, top, width, height), ((x, y), radius) = box, circle
    nearest = min(max(x, left + height / 2), left + width - height / 2), top + height / 2
    return math.dist(nearest, (x, y)) < radius + height / 2


def around(boxes: Sequence[Box], margin: float) -> Box:
    left, top = (min(box[i] for box in boxes) - margin for i in (0, 1))
    right, bottom = (max(box[i] + box[i + 2] for box in boxes) + margin for i in (0, 1))
    return left, top, right - left, bottom - top


def draw_leaders(canvas: Canvas, callouts: Sequence[Callout]) -> None:
    """A value that had to move away has a line to its entry."""
    for each in callouts:
        if each.colour in (theme.WRITTEN, theme.READ) and not touches(each.box, (each.about, each.size * 0.8)):
            canvas.stroke(theme.MAP_INK, (each.about, each.at), 4)
            canvas.stroke(each.colour, (each.about, each.at), 2)


def draw_callouts(canvas: Canvas, callouts: Sequence[Callout]) -> None:
    for each in callouts:
        left, top, width, height = each.box
        canvas.box(theme.MAP_INK, (left - RIM, top - RIM, width + 2 * RIM, height + 2 * RIM), height / 2 + RIM)
        pill(canvas, each.text, each.at, each.size, each.colour)
