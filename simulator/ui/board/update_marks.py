"""An update on the map: the entry written and the entries read are lit in the colours of their terms."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from algorithms.mdp import NONE
from algorithms.update import Backup, Reward, Update
from simulator.explain.numbers import brief
from simulator.explain.rounding import factor
from simulator.explain.update import UNKNOWN, policy_change, rounding_of, travelled, value_on_the_way
from simulator.session.runner import Runner
from simulator.ui.board.backup_marks import backup_marks
from simulator.ui.board.callouts import Callout, Circle, around, draw_callouts, draw_leaders, fitting_type, placed
from simulator.ui.board.camera import View
from simulator.ui.board.grid import Grid, Marks
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Box, Canvas, Point, arc, arrow, between
from simulator.ui.drawing.theme import Colour
from simulator.world.world import World

ARRIVED = 0.4  # the phase by which the creature has made its move
CREATURE = 0.25  # the radius, in cells, that is kept clear for it
MAX_GLOWS = 400
MAX_ARROWS = 30  # a longer episode is drawn as a dashed line
MAX_REWARDS = 4  # that get a callout


class Light(NamedTuple):
    """An entry that is lit. In a table of state values, `a` is NONE."""

    s: int
    a: int
    colour: Colour
    strength: float = 1.0


def update_marks(
    world: World,
    grid: Grid,
    update: Update | Backup,
    phase: float = 1.0,
    *,
    hidden: bool = False,
    numbers: bool = True,
    colour: Colour = theme.ORANGE,
    creatures: tuple[Circle, ...] = (),
    glow: tuple[Light, ...] = (),
) -> Marks:
    """`hidden` keeps the answer back. The next action, if the update names one, is marked in the learner's `colour`.

    Callouts keep clear of the state that the step led to, and of any further `creatures`.
    """
    if isinstance(update, Backup):
        return backup_marks(world, grid, update, hidden, numbers)
    planned = callouts_of(world, grid, update, colour, creatures, hidden) if numbers else []
    arrived, along = numbers and phase >= ARRIVED, 0.0 if hidden else travelled(phase)
    now = UNKNOWN if hidden else value_on_the_way(update, phase)
    callouts = [each._replace(text=now) if each.colour == theme.WRITTEN else each for each in planned if arrived]
    lights = [each for each in lights_of(update) if phase >= ARRIVED or each.colour == theme.WRITTEN]
    glows, sparks = (*glow, *_flashes(update, along)), _sparks(callouts, along)

    link = _link(grid, update) if arrived else []

    def paint_under(canvas: Canvas) -> None:
        for at in link:
            canvas.disc(theme.MAP_INK, at, 0.14 * grid.type_size + 1)
            canvas.disc(theme.READ, at, 0.14 * grid.type_size)
        for each in glows:
            canvas.fill(each.colour, grid.polygon(each.s, each.a), (0.45 if each.a == NONE else 0.85) * each.strength)
        _draw_episode(canvas, world, grid, update)
        for each in lights:
            _draw_light(canvas, grid, each, solid=numbers)
        if update.a_next != NONE and arrived:
            corners, width = grid.polygon(update.step.s_next, update.a_next), max(2.0, grid.view.size * 0.045)
            canvas.stroke(theme.WHITE, [*corners, corners[0]], width + 2)
            canvas.stroke(colour, [*corners, corners[0]], width)
        draw_leaders(canvas, callouts)

    def paint(canvas: Canvas) -> None:
        for at, tint in sparks:
            canvas.disc(theme.MAP_INK, at, 0.35 * grid.type_size + 1.5)
            canvas.disc(tint, at, 0.35 * grid.type_size)
        draw_callouts(canvas, callouts)

    covers = [each.box for each in planned]
    covers += [_number_room(grid, each) for each in lights_of(update) if numbers]
    if numbers and update.step.s == update.step.s_next:  # the callouts of both entries fill this cell
        covers.append(grid.box(update.step.s))
    states = {each.s for part in (lights, glows, update.rewards, update.waiting) for each in part}
    boxes = [
        *covers,
        *map(grid.box, {*states, update.step.s_next}),
        *((*at, 0, 0) for at, _ in sparks),
        *((*at, 0, 0) for at in link),
    ]
    stamp = update, phase >= ARRIVED, numbers, along, hidden, colour, creatures, glow
    return Marks(paint, stamp, tuple(covers), around(boxes, grid.type_size), paint_under)


def _number_room(grid: Grid, light: Light) -> Box:
    """Where the map may have written this entry's number, which its callout replaces."""
    if light.a == NONE:
        return grid.box(light.s)
    (x, y), (down, right) = grid.anchor(light.s, light.a), grid.actions[light.a].direction
    reach = 0.24 * grid.view.size * (len(grid.actions) <= 4)  # it steps aside for a creature or a path
    across, along = reach * abs(down), reach * abs(right)
    return x - across, y - along, 2 * across + 1, 2 * along + 1


def lights_of(update: Update) -> list[Light]:
    heaviest = max((each.weight for each in update.reads), default=1.0)
    lights = [Light(each.s, each.a, theme.READ, each.weight / heaviest) for each in update.reads if each.weight]
    return lights + ([Light(update.write.s, update.write.a, theme.WRITTEN)] if update.write else [])


def glow_of(runner: Runner, view: View) -> tuple[Light, ...]:
    """The other entries in view that the last update reached, by traces or by shared features."""
    step = runner.last_step()
    if step is None or view.size < 8:
        return ()
    states = view.states().ravel() + np.uint32(runner.world.state_at((0, 0), runner.world.holding_of(step.s)))
    if (shared := runner.feature_reach(states)) is not None:
        reach = shared[:, None] * np.isin(states, runner.mdp.states)[:, None]
    elif "traces" in runner.method.views:
        reach = np.minimum(np.abs(runner.view("traces", states)), 1.0) ** 0.6
    else:
        return ()
    rows, actions = np.unravel_index(np.argsort(-reach, axis=None)[:MAX_GLOWS], reach.shape)
    return tuple(
        Light(int(states[row]), int(a) if reach.shape[1] > 1 else NONE, theme.CHANCE, float(reach[row, a]))
        for row, a in zip(rows, actions, strict=True)
        if reach[row, a] > 0.04
    )


@lru_cache(maxsize=4)
def callouts_of(
    world: World, grid: Grid, update: Update, colour: Colour, creatures: tuple[Circle, ...], hidden: bool
) -> list[Callout]:
    """The written entry's has room for every number that it passes through."""
    step, size, text = update.step, max(grid.smallest_type, 0.92 * grid.type_size), rounding_of(update).text
    small, landing = max(grid.smallest_type, 0.8 * size), int(world.mdp.landing[step.s, step.outcome])
    reads, wanted = [each for each in update.reads if each.weight], []

    def on_entry(text: str, colour: Colour, size: float, s: int, a: int, reach: float = 5.0) -> Callout:
        down, right = (-1, 0) if a == NONE else grid.actions[a].direction
        size = fitting_type(text, size, grid.smallest_type, 0.62 * grid.view.size)
        if a == NONE and s == step.s_next:  # the creature has the middle
            down = 1 if colour == theme.READ and update.write and update.write.s == s else -1
            return Callout(text, colour, size, grid.point(s, (0, 0.35 * down)), reach, (0, down), grid.smallest_type)
        return Callout(text, colour, size, grid.anchor(s, a), reach, (right, down), grid.smallest_type)

    if write := update.write:
        widest = max((value_on_the_way(update, phase / 20) for phase in range(21)), key=len)
        wanted.append(on_entry(widest, theme.WRITTEN, size, write.s, write.a))
    if len(reads) == 1:
        wanted.append(on_entry(text(reads[0].value), theme.READ, size, reads[0].s, reads[0].a))
    else:
        for each in sorted(reads, key=lambda each: -each.weight):
            weight = factor(round(each.weight, 3))
            wanted.append(on_entry(weight, theme.CHANCE, small, each.s, each.a, reach=1.5 + 3 * each.weight))
    if update.a_next != NONE and [each.a for each in reads] != [update.a_next]:  # otherwise its frame says enough
        wanted.append(on_entry("next", colour, grid.smallest_type, step.s_next, update.a_next, reach=2))
    if (change := policy_change(update)) and not hidden:
        wanted.append(Callout(change[1], theme.CHANCE, small, grid.anchor(change[0].s, change[0].a)))
    wanted += _reward_callouts(world, grid, update, landing, small)

    radius = max(6.0, CREATURE * grid.view.size)
    clear = [(grid.view.centre(step.s_next), radius), *creatures]
    clear.append((grid.view.centre(landing), radius * (0.75 if step.fell else 1)))  # it shrinks as it falls
    return placed(wanted, grid.view, clear)


def _reward_callouts(world: World, grid: Grid, update: Update, landing: int, size: float) -> list[Callout]:
    """One reward lies beside its move, or in the pit. Of a sum, those that count most lie on their steps."""
    step, rewards = update.step, update.rewards
    if len(rewards) <= 1:
        s, a, r, _ = rewards[0] if rewards else Reward(step.s, step.a, step.r)
        is_last = (s, a) == (step.s, step.a)
        down, right = world.direction_of(step.outcome if is_last else a)
        beside = (0.5 * right, 0.5 * down) if down and right else (0.3, 0.62 * down) if down else (0.5 * right, 0.36)
        at = grid.point(landing, (0, 0.3)) if is_last and step.fell else _in_view(grid.view, grid.point(s, beside))
        return [Callout(f"R {brief(r, signed=True)}", theme.REWARD, size, at)]
    ends = [*(each.s for each in rewards[1:]), rewards[-1].s if update.more_rewards else landing]
    paying = [(each, end) for each, end in zip(rewards, ends, strict=True) if each.r]
    callouts: dict[Point, Callout] = {}
    for each, end in sorted(paying, key=lambda pair: -abs(pair[0].r * pair[0].weight))[:MAX_REWARDS]:
        at = _midway(world, grid, each.s, each.a, end)
        callouts.setdefault(at, Callout(brief(each.r, signed=True), theme.REWARD, size, at, reach=1.2))
    return list(callouts.values())


def _in_view(view: View, point: Point) -> Point:
    """A point just outside the map, moved onto its edge."""
    near, ends = view.size / 4, (view.width, view.height)
    x, y = (min(max(at, 0), end) if -near <= at <= end + near else at for at, end in zip(point, ends, strict=True))
    return x, y


def _leads_on(world: World, s: int, s_next: int) -> bool:
    """Whether one move leads to that other state, rather than a fall or a bump."""
    return s != s_next and s_next in world.mdp.landing[s]


def _midway(world: World, grid: Grid, s: int, a: int, s_next: int) -> Point:
    if _leads_on(world, s, s_next):
        return between(grid.view.centre(s), grid.view.centre(s_next), 0.5)
    return grid.anchor(s, a)


def _draw_light(canvas: Canvas, grid: Grid, light: Light, solid: bool) -> None:
    """A whole cell, or an entry whose number is left to the map, is framed and only tinted."""
    corners, solid = grid.polygon(light.s, light.a), solid and light.a != NONE
    canvas.fill(light.colour, corners, (1 if solid else 0.45) * (0.3 + 0.7 * light.strength))
    if solid and light.strength == 1:
        canvas.stroke(theme.MAP_INK, [*corners, corners[0]], 1.5)
    else:
        canvas.stroke(light.colour, [*corners, corners[0]], max(2.0, grid.view.size * (0.01 + 0.025 * light.strength)))


def _flashes(update: Update, along: float) -> list[Light]:
    """The further writes light up one after another, brightly if they changed anything. A queue glows faintly."""
    writes = [each for each in update.other_writes if each.table != "θ" or each.new > each.old][:MAX_GLOWS]
    brightest = min(1.0, 0.25 + 8 / max(len(writes), 1))  # many would wash the map out
    lit: dict[tuple[int, int], Light] = {}
    for each in writes[: round(along * len(writes))]:
        if each.new != each.old or (each.s, each.a) not in lit:
            colour = theme.CHANCE if each.table == "θ" else theme.WRITTEN
            lit[each.s, each.a] = Light(each.s, each.a, colour, brightest if each.new != each.old else brightest / 4)
    queued = [Light(each.s, each.a, theme.CHANCE, 0.6) for each in update.waiting[:MAX_GLOWS] if update.write]
    return [*queued, *lit.values()]


def _draw_episode(canvas: Canvas, world: World, grid: Grid, update: Update) -> None:
    """The steps whose rewards are summed, or that wait for their update."""
    steps, colour = (update.rewards, theme.REWARD) if update.write else (update.waiting, theme.WRITTEN)
    if update.write and len(steps) == 1:
        return
    states = [each.s for each in steps] + [update.step.s_next] * (not update.more_rewards)
    width = max(1.5, grid.view.size * 0.035)
    for s, s_next in dict.fromkeys(pairwise(states)):
        if _leads_on(world, s, s_next):
            start, end = grid.view.centre(s), grid.view.centre(s_next)
            points = [between(start, end, 0.3), between(start, end, 0.7)]
            if len(steps) <= MAX_ARROWS:
                arrow(canvas, colour, points, width)
            else:
                canvas.stroke(colour, points, width)


def _link(grid: Grid, update: Update) -> list[Point]:
    """Dots from the entry read to the entry written, when a fall or a jump has put them far apart."""
    if not (update.write and update.reads and len(update.rewards) == 1):
        return []
    read = max(update.reads, key=lambda each: each.weight)
    start, end = grid.anchor(read.s, read.a), grid.anchor(update.write.s, update.write.a)
    length = math.dist(start, end)
    return arc(start, end, -0.05, min(1 + int(length / grid.type_size), 200)) if length > 2 * grid.view.size else []


def _sparks(callouts: Sequence[Callout], along: float) -> list[tuple[Point, Colour]]:
    """While the number travels, a spark flies to it from each term."""
    if not (0 < along < 1 and callouts and callouts[0].colour == theme.WRITTEN):
        return []
    terms = [each for each in callouts if each.colour in (theme.READ, theme.REWARD, theme.CHANCE)]
    return [(arc(each.at, callouts[0].at, 0.25, 40)[round(40 * along)], each.colour) for each in terms]
