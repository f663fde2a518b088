"""A planner's backup on the map: its outcomes fan out from the cell, with their chances."""

import math
from functools import lru_cache

from algorithms.mdp import END, FALL, ONWARD
from algorithms.update import Backup, Branch
from simulator.explain.backup import outcomes_of, rounding_of
from simulator.explain.numbers import brief
from simulator.explain.rounding import factor
from simulator.explain.update import UNKNOWN
from simulator.ui.board.callouts import Callout, around, draw_callouts, draw_leaders, fitting_type, placed, touches
from simulator.ui.board.grid import Grid, Marks
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, Point, arrow, between
from simulator.world.world import World

SMALLEST_FOR_CHANCES = 4.5  # type sizes; on smaller cells the widths of the arrows tell the chances
CROSS = ((0.9, 0.2), (0.2, 0.9))  # in cells: where the arrows run, so that the map leaves its numbers out
LOOP = 0.13  # the radius, in cells, of the arrow for an outcome that stays where it is


@lru_cache(maxsize=4)
def backup_marks(world: World, grid: Grid, backup: Backup, hidden: bool, numbers: bool) -> Marks:
    """Without `numbers`, the cell is only framed."""
    size, view, s, text = min(grid.type_size, 24 * grid.unit), grid.view, backup.s, rounding_of(backup).text
    size = fitting_type(text(backup.new), size, grid.smallest_type, 0.5 * view.size)
    small, here, outcomes = max(grid.smallest_type, 0.78 * size), view.centre(s), outcomes_of(backup)
    wanted = [Callout(UNKNOWN if hidden else text(backup.new), theme.WRITTEN, 1.1 * size, here)]
    for each in outcomes:
        there = view.centre(each.landing)
        if each.event != END and each.landing != s:
            wanted.append(Callout(text(each.value), theme.READ, size, there, reach=1.5))
        if each.r and (each.event != ONWARD or len(outcomes) == 1):
            wanted.append(Callout(f"r {brief(each.r, signed=True)}", theme.REWARD, size, there, reach=1.5))
    plates = placed(wanted, view) if numbers else []

    moves = [each for each in outcomes if numbers and (each.landing != s or each.event != END)]
    ways = [_way(world, grid, s, each, plates) for each in moves]
    wanted = []
    for each, way in zip(moves, ways, strict=True):
        middle = way[len(way) // 2]
        if view.size < SMALLEST_FOR_CHANCES * small:
            break
        if each.chance < 1:
            wanted.append(Callout(factor(each.chance), theme.CHANCE, small, middle, reach=2))
        if each.landing == s:
            wanted.append(Callout(text(each.value), theme.READ, small, middle, reach=2.6))
    widths = [max(2.0, view.size * (0.02 + 0.055 * each.chance)) for each in moves]
    clear = [(point, width / 2 + 2) for way, width in zip(ways, widths, strict=True) for point in way]
    plates = placed(wanted, view, clear, plates) if numbers else []

    def paint_under(canvas: Canvas) -> None:
        corners = grid.polygon(s)
        canvas.fill(theme.WRITTEN, corners, 0.22)
        canvas.stroke(theme.WRITTEN, [*corners, corners[0]], max(2.0, view.size * 0.035))
        draw_leaders(canvas, plates)

    def paint(canvas: Canvas) -> None:
        for each, way, width in zip(moves, ways, widths, strict=True):
            arrow(canvas, theme.CHANCE if each.event == FALL else theme.MAP_INK, way, width)  # a pit is black
        draw_callouts(canvas, plates)

    cells = [grid.box(state) for state in {s, *(each.landing for each in outcomes)}]
    onward = {s, *(each.landing for each in outcomes if each.event == ONWARD)} if numbers else ()
    covers = [
        (*grid.point(state, (-w / 2, -h / 2)), w * view.size, h * view.size) for state in onward for w, h in CROSS
    ]
    covers += [each.box for each in plates]
    return Marks(paint, (backup, hidden, numbers), tuple(covers), around([*cells, *covers], size), paint_under)


def _way(world: World, grid: Grid, s: int, outcome: Branch, plates: list[Callout]) -> list[Point]:
    """The points of an outcome's arrow, which stops short of the plates at its ends."""
    if world.cell(outcome.landing) == world.cell(s):
        down, right = world.direction_of(outcome.outcome)
        turn = math.atan2(down, right) if down or right else -math.pi / 2
        x, y = 0.29 * math.cos(turn), 0.29 * math.sin(turn)
        turns = [turn + step * 0.2 for step in range(-12, 13)]
        points = [grid.point(s, (x + LOOP * math.cos(each), y + LOOP * math.sin(each))) for each in turns]
    else:
        start, end = grid.view.centre(s), grid.view.centre(outcome.landing)
        pieces = min(round(30 * math.dist(start, end) / grid.view.size), 240)
        points = [between(start, end, step / pieces) for step in range(4, pieces - 3)]
    free = [point for point in points if not any(touches(each.box, (point, 5)) for each in plates)]
    return free if len(free) > 2 else points
