"""The lines on the map: paths, streams, jumps, thin walls and tiles."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from pygame import Rect

from algorithms.mdp import Indices
from simulator.session.paths import FALLS, LOOPS, GreedyPath, Stream
from simulator.ui.board.camera import View
from simulator.ui.board.grid import Grid
from simulator.ui.board.scenery import PORTAL
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, Point, arc, between, pill, pill_box
from simulator.ui.drawing.theme import Colour
from simulator.world.level import Level
from simulator.world.world import Action, Cell

MAX_SEGMENTS, MAX_JUMPS = 3000, 100
LEAST_DRAWN_SHARE, LEAST_WRITTEN_SHARE = 0.08, 0.15  # of the episodes, or of the seeds
SMALLEST_SMOOTH = 12  # cell size, in pixels
JUMP_BEND, LAST_STEP = 0.16, 0.76  # a path stops this far along its last step
Style = Literal["solid", "dashed", "dotted"]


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


class Line(NamedTuple):
    points: tuple[Point, ...]
    width: float
    colour: Colour
    style: Style = "solid"
    end: Literal["", "arrow", "cross"] = ""
    edge: Colour | None = theme.WHITE
    name: str = ""

    @property
    def border(self) -> int:
        return 0 if self.edge is None else 1 if self.width < 6 else 2


def route_lines(level: Level, view: View, routes: Sequence[Route], thin: bool) -> list[Line]:
    """Two paths keep to the two sides of the middle. Where paths can double back, all keep to the right."""
    usual = min(view.size * 0.075, 3 + view.size * 0.04)
    width = max(2, round(0.6 * usual)) if thin or view.size < SMALLEST_SMOOTH else max(3, round(usual))
    lines: list[Line] = []
    pitch, paired = width + (1 if width < 6 else 2), len({each.lane for each in routes if each.style != "dotted"}) > 1
    right = _right_lane(view, routes)
    for route in routes:
        aside = (0.5 if route.lane == right else -0.5) * pitch * paired
        aside = (0.5 + (route.lane == right) * paired) * pitch if level.layers > 1 else aside
        if route.stream:
            lines += _stream_lines(view, route, route.stream, width, aside)
        elif route.path.steps:
            points = _shifted(_course(level, view, route.path), aside)
            end: Literal["", "arrow", "cross"] = "cross" if route.path.ending == FALLS else "" if paired else "arrow"
            end, edge = ("", theme.MAP_INK) if route.style == "dotted" else (end, theme.WHITE)
            lines.append(Line(points, width, route.colour, route.style, end, edge, route.name))
    return lines


def _right_lane(view: View, routes: Sequence[Route]) -> int:
    """The lane of the path that turns off to the right where two part, so that they do not cross there."""
    if len(routes) < 2:
        return 0
    one, other = (each.path.states[: min(routes[0].path.steps, routes[1].path.steps) + 1] for each in routes[:2])
    if (at := int((one != other).argmax())) < 2:
        return 0
    before, here, *onward = (complex(*view.centre(state)) for state in (*one[at - 2 : at + 1], other[at]))
    turns = [cmath.phase((each - here) * (here - before).conjugate()) for each in onward]
    return routes[turns.index(max(turns))].lane


def _course(level: Level, view: View, path: GreedyPath) -> list[Point]:
    """Its corners, thinned if there are very many. A jump is an arc."""
    cells = path.states.astype(np.int64) % level.cells.size
    if level.jumps and path.steps < MAX_SEGMENTS:
        points = [view.centre(cells.item(0))]
        for here, there in pairwise(cells.tolist()):
            end = view.centre(there)
            points += arc(points[-1], end, JUMP_BEND)[1:] if level.cell(here) in level.jumps else [end]
    else:
        places = np.stack(np.divmod(cells, level.columns))
        corners = cells[[0, *(np.flatnonzero(np.diff(places, 2).any(axis=0)) + 1), -1]]
        rows, columns = np.divmod(
            np.append(corners[: -1 : len(corners) // MAX_SEGMENTS + 1], corners[-1]), level.columns
        )
        across, down = view.x + (columns + 0.5) * view.size, view.y + (rows + 0.5) * view.size
        points = list(zip(across.tolist(), down.tolist(), strict=True))
    points = [points[0], *(point for before, point in pairwise(points) if point != before)]
    if len(points) > 1 and path.ending != LOOPS:
        points[-1] = _short_of(view, points[-2], points[-1])
    return points


def _short_of(view: View, before: Point, last: Point) -> Point:
    return between(last, before, min(0.9, (1 - LAST_STEP) * view.size / math.dist(before, last)))


def _shifted(points: Sequence[Point], aside: float) -> tuple[Point, ...]:
    """The line beside it, so many pixels to its right."""
    ways = [complex(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(points)] or [1j]
    normals, shifted = [1j * way / abs(way) for way in (ways[0], *ways, ways[-1])], []
    for (x, y), (before, after) in zip(points, pairwise(normals), strict=False):
        alike = (before * after.conjugate()).real
        for shift in ((before + after) / (1 + alike),) if alike > -0.8 else (before, after):
            shifted.append((round(x + aside * shift.real), round(y + aside * shift.imag)))
    return tuple(shifted)


def _stream_lines(view: View, route: Route, stream: Stream, widest: float, aside: float) -> Iterator[Line]:
    """A line for each move, the wider the more episodes make it."""
    moves = stream.moves[stream.shares >= LEAST_DRAWN_SHARE][:MAX_SEGMENTS].tolist()
    left = {here for here, _ in moves}
    for (here, there), share in zip(moves, stream.shares.tolist(), strict=False):
        start, end = ((round(x + aside), round(y + aside)) for x, y in map(view.centre, (here, there)))
        if start != end:
            width, goes_on = max(2, round(widest * math.sqrt(share))), there in left
            points = (start, end if goes_on else _short_of(view, start, end))
            edge = theme.MAP_INK if route.style == "dotted" else theme.WHITE
            yield Line(points, width, route.colour, route.style, "" if goes_on else "arrow", edge)


def fixture_lines(level: Level, view: View) -> Iterator[Line]:
    """Its jumps and thin walls."""
    size = view.size
    for source, target in list(level.jumps.items())[:MAX_JUMPS]:
        start, end = (Grid(view, level.actions).point(level.state_at(cell), PORTAL) for cell in (source, target))
        if start != end:
            curve = arc(start, end, -JUMP_BEND / 2, 48)
            outside = [
                each for each in curve if min(math.dist(each, curve[0]), math.dist(each, curve[-1])) > 0.15 * size
            ]
            yield Line(tuple(outside or curve), max(2, round(size * 0.025)), theme.WATER, end="arrow", edge=None)
    for (row, column), (other_row, other_column) in level.walls if size >= 3 else ():
        if other_row >= view.rows.start and row < view.rows.stop and column < view.columns.stop:
            x, y = view.corner(level.state_at((other_row, other_column)))
            end = (x + size, y) if other_row > row else (x, y + size)
            yield Line(((x, y), end), max(2, round(size * 0.05)), theme.ROCK, edge=theme.MAP_INK)


def tile_lines(view: View, tiles: Sequence[tuple[int, int]]) -> Iterator[Line]:
    """Each a little further in, so that shared sides can be told apart."""
    for index, (first, last) in enumerate(tiles):
        inset = 2 + round(index * min(4, 0.2 * view.size / len(tiles)))
        left, top = (round(each + inset) for each in view.corner(first))
        right, bottom = (round(each + view.size - inset) for each in view.corner(last))
        corners = (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
        yield Line(corners, 2, theme.WATER, edge=None)


def draw_lines(canvas: Canvas, grid: Grid, lines: Sequence[Line]) -> None:
    """All the borders come first, so that lines that meet run into one another."""
    if grid.view.size < SMALLEST_SMOOTH:
        for line in lines:
            for start, end in pairwise(line.points):
                canvas.line(line.colour, start, end, line.width)
        return
    for line in lines:
        if line.edge and line.style != "dotted":
            _draw_line(canvas, line, line.edge, line.border)
    for line in lines:
        if line.edge and line.style == "dotted":
            _draw_line(canvas, line, line.edge, 1)
        _draw_line(canvas, line, line.colour, 0)
    for line in lines:
        if line.name:
            middle = len(line.points) // 2
            at = between(line.points[middle - 1], line.points[middle], 0.5)
            pill(canvas, line.name, at, grid.type_size, line.colour)


def _draw_line(canvas: Canvas, line: Line, colour: Colour, border: int) -> None:
    points, width = list(line.points), line.width + 2 * border
    if line.end == "arrow" and len(points) > 1 and points[-2] != points[-1]:
        head, points[-1] = _head(points[-2], points[-1], line.width)
        canvas.fill(colour, head)
        if border:
            canvas.stroke(colour, [*head, head[0]], 2 * border)
    elif line.end == "cross":
        (x, y), reach = points[-1], 1.5 * line.width
        for lean in (-reach, reach):
            canvas.stroke(colour, [(x - reach, y - lean), (x + reach, y + lean)], max(width - 2, 1))
    for start, end in pairwise(points):
        if line.style == "solid":
            canvas.stroke(colour, (start, end), width)
            continue
        pieces = min(400, max(1, round(math.dist(start, end) / (line.width * 3.4))))
        for piece in range(pieces):
            if line.style == "dashed":
                canvas.stroke(colour, [between(start, end, (piece + at) / pieces) for at in (0.25, 0.75)], width)
            else:
                canvas.disc(colour, between(start, end, piece / pieces), 0.35 * line.width + border + 0.5)


def _head(before: Point, tip: Point, width: float) -> tuple[list[Point], Point]:
    """An arrowhead's corners, and the middle of its base."""
    x, y = base = between(tip, before, (5 + 1.3 * width) / math.dist(before, tip))
    dx, dy = 0.62 * (y - tip[1]), 0.62 * (tip[0] - x)
    return [tip, (x + dx, y + dy), (x - dx, y - dy)], base


def blocks_of(lines: Sequence[Line], view: View) -> list[Rect]:
    """Rectangles that cover the lines in view."""
    blocks, sight = [], Rect(0, 0, view.width, view.height).inflate(view.size, view.size)
    for line in lines:
        reach = math.ceil(line.width / 2) + line.border
        for start, end in pairwise(line.points):
            if sight.clipline(start, end):
                slant = min(abs(start[0] - end[0]), abs(start[1] - end[1]))
                pieces = max(1, math.ceil(slant / (0.09 * view.size)))
                for (x0, y0), (x1, y1) in pairwise(between(start, end, at / pieces) for at in range(pieces + 1)):
                    blocks.append(
                        Rect(min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0)).inflate(2 * reach, 2 * reach)
                    )
        if line.end and len(line.points) > 1 and line.points[-2] != line.points[-1]:
            first, *others = (Rect(corner, (0, 0)) for corner in _head(line.points[-2], line.points[-1], line.width)[0])
            blocks.append(first.unionall(others).inflate(2 * line.border + 2, 2 * line.border + 2))
    return blocks


def _traffic_lines(grid: Grid, traffic: Traffic) -> tuple[list[Line], list[tuple[float, Point]]]:
    """Also the shares that differ from that of the move before, with their places."""
    view, moves = grid.view, list(zip(traffic.moves[:MAX_SEGMENTS].tolist(), traffic.shares, strict=False))
    arriving, left = {there: share for (_, there), share in reversed(moves)}, {here for (here, _), _ in moves}
    aside, lines, labels = (0.2 * traffic.lane - 0.1,) * 2, [], []
    for (here, there), share in moves:
        start, end = (grid.point(state, aside) for state in (here, there))
        if start == end:
            continue
        width = max(1, round(share * max(3, view.size * 0.12)))
        edge = theme.WHITE if width > 2 else None
        if there in left:
            lines.append(Line((start, end), width, traffic.colour, edge=edge))
        else:
            lines.append(Line((start, _short_of(view, start, end)), width, traffic.colour, end="arrow", edge=edge))
        if view.size >= 48 and share >= LEAST_WRITTEN_SHARE and abs(arriving.get(here, 1) - share) > 0.1:
            labels.append((share, between(start, end, 0.5)))
    return lines, labels


def draw_traffic(canvas: Canvas, grid: Grid, traffic: Sequence[Traffic]) -> list[Rect]:
    """The largest shares are written first, each where it touches no other. Returns where."""
    shares = []
    for each in traffic:
        lines, labels = _traffic_lines(grid, each)
        draw_lines(canvas, grid, lines)
        shares += [(share, at, each.colour) for share, at in labels]
    written: list[Rect] = []
    for share, at, colour in sorted(shares, reverse=True):
        if Rect(pill_box(f"{share:.0%}", at, grid.smallest_type)).inflate(6, 6).collidelist(written) < 0:
            written.append(Rect(pill(canvas, f"{share:.0%}", at, grid.smallest_type, colour)))
    return written


def direction(origin: Cell, target: Cell, actions: Sequence[Action]) -> int:
    """The action that points most nearly from one cell to another."""
    down, right = target[0] - origin[0], target[1] - origin[1]
    ways = [action.direction for action in actions]
    return int(np.argmax([(down * y + right * x) / (math.hypot(y, x) or 1) for y, x in ways]))
