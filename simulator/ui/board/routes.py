"""Paths on the map. Each keeps to a lane of its own, clear of the numbers."""

import math
from typing import Literal, NamedTuple

import numpy as np

from algorithms.mdp import Indices
from simulator.session.paths import FALLS, LOOPS, GreedyPath, Stream
from simulator.ui.board.camera import View
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, Point, arrowhead
from simulator.ui.drawing.theme import Colour
from simulator.world.dynamics import OFFSETS
from simulator.world.world import Cell

MAX_SEGMENTS = 3000
SMALLEST_STREAM_ARROWS = 24  # cell size, in pixels
Style = Literal["solid", "dashed", "dotted"]

# How far a lane lies from the middle of a cell, across and down, by how many numbers the cell shows.
_LANES = {0: (0.14, 0.14), 1: (0.315, 0.3), 4: (0.275, 0.2)}


class Route(NamedTuple):
    path: GreedyPath
    colour: Colour
    lane: int  # 0 or 1
    style: Style = "solid"
    stream: Stream | None = None  # drawn in place of the path
    name: str = ""


class Traffic(NamedTuple):
    """How often each move is part of the greedy path."""

    moves: Indices  # [move, 2]: from a state to a state
    shares: list[float]
    colour: Colour
    lane: int


def in_lane(view: View, state: int, lane: int, numbers: int) -> Point:
    (x, y), (across, down), side = view.centre(state), _LANES[numbers], view.size * (2 * lane - 1)
    return round(x + side * across), round(y + side * down)


def draw_route(canvas: Canvas, view: View, route: Route, numbers: int) -> None:
    width, states = max(2.0, min(view.size * 0.055, 3 + view.size * 0.025)), route.path.states
    width *= 0.8 if route.style == "dashed" and width > 2.5 else 1
    if route.stream:
        _draw_stream(canvas, view, route, route.stream, width, numbers)
        return
    last = int(states[-1])
    end_point = in_lane(view, last, route.lane, numbers)
    if route.path.ending != LOOPS and route.path.steps:
        end_point = _short_of(view, int(states[-2]), last, end_point)
    for here, there in _visible_stretches(view, states):
        start, end = (in_lane(view, state, route.lane, numbers) for state in (here, there))
        end = end_point if there == last else end
        for piece in _around_numbers(view, start, end, numbers):
            _stroke(canvas, route, *piece, width, width)
        if route.style == "solid" and view.size > 8:
            canvas.disc(route.colour, start, width / 2)
    if route.style != "dotted":
        _draw_ending(canvas, view, route, end_point, width)
    if route.name:
        at = in_lane(view, int(states[len(states) // 2]), route.lane, numbers)
        canvas.disc(route.colour, at, max(11, view.size * 0.2))
        canvas.text(route.name, at, max(13, view.size * 0.24), theme.WHITE, bold=True)


def _draw_stream(canvas: Canvas, view: View, route: Route, stream: Stream, widest: float, numbers: int) -> None:
    """An arrow for each move, the wider the more episodes make it."""
    moves = stream.moves[:MAX_SEGMENTS].tolist()
    left = {here for here, _ in moves}
    for (here, there), share in zip(moves, stream.shares.tolist(), strict=False):
        start, end = (in_lane(view, state, route.lane, numbers) for state in (here, there))
        width, middle = max(1.0, widest * math.sqrt(share)), ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        if there not in left:
            middle = end = _short_of(view, here, there, end)
        for piece in _around_numbers(view, start, end, numbers):
            _stroke(canvas, route, *piece, width, widest)
        if route.style != "dotted" and view.size >= SMALLEST_STREAM_ARROWS:
            canvas.shape(route.colour, middle, arrowhead(_heading(view, here, there), round(3 + 2 * width)))


def draw_traffic(canvas: Canvas, view: View, traffic: Traffic) -> None:
    """A share is written where it differs from that of the move before."""
    moves = list(zip(traffic.moves[:MAX_SEGMENTS].tolist(), traffic.shares, strict=False))
    arriving, left = {there: share for (_, there), share in reversed(moves)}, {here for (here, _), _ in moves}
    labels = []
    for (here, there), share in moves:
        start, end = (in_lane(view, state, traffic.lane, 0) for state in (here, there))
        middle = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        start = start if here in arriving else _short_of(view, there, here, start)
        end = end if there in left else _short_of(view, here, there, end)
        width = max(1.0, share * max(3, view.size * 0.15))
        canvas.line(traffic.colour, start, end, width)
        if width > 3:
            canvas.disc(traffic.colour, start, width / 2)
        if view.size >= 48 and share >= 0.02 and here != there and abs(arriving.get(here, 1) - share) > 0.1:
            labels.append((middle, f"{share:.0%}"))
    size = max(10, view.size * 0.125)
    for (x, y), text in labels:
        canvas.box(traffic.colour, (x - 1.7 * size, y - 0.8 * size, 3.4 * size, 1.6 * size), 0.8 * size)
        canvas.text(text, (x, y), size, theme.WHITE, bold=True)


def _short_of(view: View, before: int, last: int, in_its_lane: Point) -> Point:
    """The point at which a path stops: just inside its last cell, clear of that cell's text."""
    (down, right), (x, y), depth = OFFSETS[_heading(view, before, last)], view.centre(last), 0.33 * view.size
    return (round(x - right * depth), in_its_lane[1]) if right else (in_its_lane[0], round(y - down * depth))


def _visible_stretches(view: View, states: Indices) -> list[list[int]]:
    """The straight stretches of a path that touch the view, as pairs of states; thinned if there are very many."""
    points = states.astype(np.int64)
    turns = np.flatnonzero(np.diff(points, 2)) + 1
    corners = points[np.concatenate([[0], turns, [len(points) - 1]])]
    stretches = np.stack([corners[:-1], corners[1:]], axis=1)
    if len(stretches) > 50:
        rows, columns = np.divmod(stretches, view.shape[1])
        seen = np.ones(len(stretches), bool)
        for (one, other), span in ((rows.T, view.rows), (columns.T, view.columns)):
            seen &= (np.maximum(one, other) >= span.start) & (np.minimum(one, other) < span.stop)
        stretches = stretches[seen]
    if len(stretches) > MAX_SEGMENTS:
        corners = np.append(corners[:: len(corners) // MAX_SEGMENTS + 1], corners[-1])
        stretches = np.stack([corners[:-1], corners[1:]], axis=1)
    pairs: list[list[int]] = stretches.tolist()
    return pairs


def _around_numbers(view: View, start: Point, end: Point, numbers: int) -> list[tuple[Point, Point]]:
    """A stretch in pieces: a vertical one has a gap wherever it would cross a cell's left or right number."""
    if numbers <= 1 or start[0] != end[0]:
        return [(start, end)]
    x, (top, bottom) = start[0], sorted((start[1], end[1]))
    top, bottom = max(top, -view.size), min(bottom, view.height + view.size)
    gap, pieces = max(7, 0.1 * view.size), []
    middle = view.y + (math.ceil((top - view.y) / view.size - 0.5) + 0.5) * view.size
    while middle < bottom:
        pieces.append(((x, top), (x, middle - gap)))
        top, middle = middle + gap, middle + view.size
    return [*pieces, ((x, top), (x, bottom))]


def _stroke(canvas: Canvas, route: Route, start: Point, end: Point, width: float, spacing: float) -> None:
    length = math.dist(start, end)
    if route.style == "solid" or length > 4000:
        canvas.line(route.colour, start, end, width)
        return
    pieces = max(1, round(length / (spacing * (3.4 if route.style == "dashed" else 2.6))))

    def along(share: float) -> Point:
        return start[0] + (end[0] - start[0]) * share / pieces, start[1] + (end[1] - start[1]) * share / pieces

    for piece in range(pieces):
        if route.style == "dashed":
            canvas.line(route.colour, along(piece + 0.18), along(piece + 0.82), width)
        else:
            canvas.disc(theme.MAP_INK, along(piece + 0.5), width * 0.55 + 1)
            canvas.disc(route.colour, along(piece + 0.5), width * 0.55)


def _draw_ending(canvas: Canvas, view: View, route: Route, at: Point, width: float) -> None:
    """An arrow into a terminal, a cross in a pit, or a ring where the path meets itself."""
    path = route.path
    if path.ending == LOOPS:
        canvas.disc(route.colour, at, width * 1.9)
        canvas.disc(theme.WHITE, at, width * 0.9)
    elif path.ending == FALLS:
        reach = width * 1.6
        for lean in (-reach, reach):
            canvas.line(route.colour, (at[0] - reach, at[1] - lean), (at[0] + reach, at[1] + lean), width * 0.8)
    elif path.steps:
        canvas.shape(route.colour, at, arrowhead(_heading(view, *path.states[-2:].tolist()), round(width * 2.6)))


def _heading(view: View, here: int, there: int) -> int:
    return direction(divmod(here, view.shape[1]), divmod(there, view.shape[1]))


def direction(origin: Cell, target: Cell) -> int:
    """The action that points most nearly from one cell to another."""
    down, right = target[0] - origin[0], target[1] - origin[1]
    return (1 if right > 0 else 3) if abs(right) > abs(down) else (2 if down > 0 else 0)
