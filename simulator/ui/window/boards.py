"""The one or two boards in the window, with the creatures that move over them."""

import time
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from pygame import Rect

from simulator.explain.update import update_to_show
from simulator.judging.verdicts import Verdict
from simulator.ui.board.board import Board, Scene
from simulator.ui.board.camera import View
from simulator.ui.board.creatures import colours_of
from simulator.ui.board.display import state_in_hand
from simulator.ui.board.grid import Grid, Marks
from simulator.ui.board.labels import SMALLEST_FOR_ALL
from simulator.ui.board.routes import Route
from simulator.ui.board.rulers import draw_rulers, ruler_width
from simulator.ui.board.scale import Scale
from simulator.ui.board.update_marks import glow_of, update_marks
from simulator.ui.board.walker import Figure, figures_of, pose_of
from simulator.ui.drawing.canvas import Point
from simulator.ui.drawing.widgets import Ui
from simulator.ui.state.app import App
from simulator.ui.window.layout import CAPTION, RULER
from simulator.world.world import Cell

FASTEST_REFRESH = 1 / 10  # seconds; numbers that change faster cannot be read anyway
REST = 5  # after a refresh, wait so many times as long as it took
BLUR = 1000  # steps a second, from which the creatures move only when the map is refreshed
PATH_SECONDS = 1.5  # at speed, a path that has broken stays up for this long, or it would blink
HOLDING_SECONDS = 2  # at speed, a board stays with one holding for this long


class Place(NamedTuple):
    slot: int
    cell: Cell
    offset: Point  # within the board
    state: int  # with the holding that is shown


class _Moving(NamedTuple):
    """What lay over a board in one frame."""

    figures: list[Figure]
    stamp: Hashable  # of the marks
    marked: Rect | None

    def changes_from(self, before: "_Moving") -> list[Rect]:
        """The parts of the board to draw again. Those that touch are joined."""
        areas = [each.area for each in (*before.figures, *self.figures)] if self.figures != before.figures else []
        if (self.stamp, self.marked) != (before.stamp, before.marked):
            areas += [each for each in (before.marked, self.marked) if each]
        parts: list[Rect] = []
        for area in areas:
            touching = area.collideobjectsall(parts)
            parts = [each for each in parts if each not in touching] + [area.unionall(touching)]
        return parts


class Boards:
    def __init__(self, app: App) -> None:
        self.app = app
        self.view = View((1, 1), 1, 1, 1.0)
        self.rects: dict[int, Rect] = {}  # by slot
        self.scale: Scale | None = None
        self._boards = (Board(), Board())
        self._appearance: Hashable = None
        self._data: object = None
        self._next_refresh = 0.0
        self._holdings: dict[int, int] = {}
        self._next_holdings = 0.0
        self._moving: dict[int, _Moving] = {}
        self._marks_at: dict[int, Callable[..., Marks]] = {}  # by slot: its step's marks at any phase
        self._routes: dict[Hashable, tuple[Route, float]] = {}  # the latest of each runner, and when it expires
        self._ruled: View | None = None

    def invalidate(self) -> None:
        self._appearance = self._ruled = None

    def place(self, ui: Ui, rooms: list[Rect]) -> None:
        """Aim the camera, and put each board in the middle of its room."""
        app, caption = self.app, ui.px(CAPTION) if len(rooms) > 1 else 0
        level, runner = app.session.level, app.runner
        size = (min(room.width for room in rooms), min(room.height for room in rooms) - caption)
        self.view = app.camera.view(level.cells.shape, *size)
        if app.camera.follows and (app.step_by_step or time.perf_counter() >= self._next_refresh):
            app.camera.keep_in_sight(self.view, level.cell(state_in_hand(runner)))
            self.view = app.camera.view(level.cells.shape, *size)
        self.rects = {
            slot: Rect(0, 0, self.view.width, self.view.height).move(
                room.centerx - self.view.width // 2, room.centery - (self.view.height - caption) // 2
            )
            for slot, room in zip(app.display.slots(app.session.runners), rooms, strict=True)
        }

    def locate(self, at: tuple[int, int]) -> Place | None:
        for slot, rect in self.rects.items():
            offset = (at[0] - rect.left, at[1] - rect.top)
            if rect.collidepoint(at) and (cell := self.view.cell_at(offset)):
                return Place(slot, cell, offset, self.app.session.level.state_at(cell, self.holding(slot)))
        return None

    def holding(self, slot: int) -> int:
        """The one that a board shows."""
        return min(self._holdings.get(slot, 0), self.app.session.level.layers - 1)

    def draw(self, ui: Ui, verdicts: Sequence[Verdict | None]) -> list[Rect]:
        """Returns the parts of the window that have changed."""
        app, window = self.app, ui.canvas.surface.get_rect()
        changed = self._draw_rulers(ui) if self.view != self._ruled else []
        refreshed = self._refresh(ui.unit, verdicts)
        if not (refreshed or app.step_by_step) and app.pace.speed >= BLUR:
            return changed
        for slot, rect in self.rects.items():
            board, whole = self._boards[slot], Rect((0, 0), rect.size)
            grid = Grid(self.view, app.session.runners[slot].world.actions, ui.unit)
            figures, marks = self._figures(slot, app.pace.phase), self._marks(slot, grid) if self._shows_agent else None
            covers = [block for each in figures for block in each.blocks] + [*map(Rect, marks.covers if marks else ())]
            now = _Moving(figures, marks and marks.stamp, Rect(marks.area or whole) if marks else None)
            before, self._moving[slot] = self._moving.get(slot, now), now
            parts = [whole] if refreshed else [board.with_labels(each).clip(whole) for each in now.changes_from(before)]
            if not window.contains(rect):
                continue
            canvas = ui.canvas.within(rect)
            for part in parts:
                board.paint(canvas, part, covers, marks)
                for figure in figures:
                    if figure.area.colliderect(part):
                        figure.draw(canvas)
                if marks and now.marked and now.marked.colliderect(part):
                    marks.paint(canvas)
            changed += [part.move(rect.topleft) for part in parts]
        return changed

    @property
    def _shows_run(self) -> bool:
        return self.app.mode is None or self.app.mode.shows_run

    @property
    def _shows_agent(self) -> bool:
        return self._shows_run and not (self.app.mode and self.app.mode.hides_agent)

    @property
    def _opens_agents_cell(self) -> bool:
        """Whether it shows the numbers of all its moves."""
        return self.app.held or self.app.pace.paused or self.app.pace.shows_steps

    def _figures(self, slot: int, phase: float) -> list[Figure]:
        """The creatures on a board."""
        app, runners = self.app, self.app.session.runners
        slots, colours = app.display.company(runners, slot) if self._shows_agent else [], colours_of(runners)
        own_first = sorted(slots, key=lambda each: each != slot)
        poses = [(pose, colours[each]) for each in own_first if (pose := pose_of(runners[each], phase))]
        return figures_of(
            self.view,
            poses,
            self.view.size >= SMALLEST_FOR_ALL and app.display.layer != "none",
            self._opens_agents_cell,
        )

    def _draw_rulers(self, ui: Ui) -> list[Rect]:
        size, strips, self._ruled = ui.type_px(13), [], self.view
        width, height = ruler_width(self.view, size), ui.px(RULER)
        for rect in self.rects.values():
            for strip in ((rect.x, rect.y - height, rect.width, height), (rect.x - width, rect.y, width, rect.height)):
                strips.append(ui.canvas.surface.fill(ui.theme.page, Rect(strip).clip(ui.canvas.surface.get_rect())))
            draw_rulers(ui.canvas, self.view, rect, size, ui.theme.quiet)
        return strips

    def _marks(self, slot: int, grid: Grid) -> Marks | None:
        app, runner = self.app, self.app.session.runners[slot]
        pointed = app.pointed if runner.method.plans else None
        if not (app.held or app.pace.shows_steps or pointed) or app.goal:
            return None
        if slot not in self._marks_at:
            s = runner.world.state_at(pointed, self.holding(slot)) if pointed else None
            if (update := update_to_show(runner, s, foresee=not app.held)) is None:
                return None
            marks_at = partial(
                update_marks,
                runner.world,
                grid,
                update,
                colour=colours_of(app.session.runners)[slot],
                creatures=tuple((each.centre, 1.12 * each.radius) for each in self._figures(slot, 1.0)),
                glow=glow_of(runner, grid.view),
            )
            self._marks_at[slot] = lru_cache(maxsize=1)(marks_at)
        phase = app.pace.phase if app.shows_working else 1.0
        hidden = bool(app.mode and app.mode.hides_update)
        return self._marks_at[slot](phase, hidden=hidden, numbers=app.shows_working or pointed is not None)

    def rect_of(self, place: Place) -> Rect:
        corner = self.view.corner(place.state)
        return Rect(*corner, self.view.size, self.view.size).move(self.rects[place.slot].topleft)

    def _steadied(self, scene: Scene, slot: int, now: float) -> Scene:
        """With the paths that were there a moment ago, unless the run is slow enough to see why they broke."""
        app, runners = self.app, self.app.session.runners
        if app.step_by_step or not app.display.paths:
            self._routes = {}
            return scene
        keys = {lane: (slot, runners[lane], scene.level) for lane in app.display.company(runners, slot)}
        present = {keys[each.lane]: (each, now + PATH_SECONDS) for each in scene.routes if each.style != "dotted"}
        self._routes = {key: kept for key, kept in self._routes.items() if kept[1] > now} | present
        steady = [self._routes[key][0] for key in keys.values() if key in self._routes]
        return scene._replace(routes=(*steady, *(each for each in scene.routes if each.style == "dotted")))

    def _refresh(self, unit: float, verdicts: Sequence[Verdict | None]) -> bool:
        """Redraw the maps: at once after the user's action, and at intervals as the run goes on."""
        app, runners, began = self.app, self.app.session.runners, time.perf_counter()
        pointed = app.pointed if self._shows_run and not (app.mode and app.mode.takes_cells) else None
        appearance = (
            app.revision,
            self.view,
            app.step_by_step,
            self._opens_agents_cell,
            app.mode and app.mode.stamp(),
            pointed,
        )
        data = (app.session.tick, [each and each.stream for each in verdicts])
        if data != self._data:
            self._marks_at = {}
        if appearance == self._appearance and (data == self._data or began < self._next_refresh):
            return False
        if app.step_by_step or appearance != self._appearance or began >= self._next_holdings:
            self._holdings = {slot: app.display.holding_for(runners[slot]) for slot in self.rects}
            self._next_holdings = began + HOLDING_SECONDS
        scenes = app.display.scenes(
            runners, self.view, app.answers, self._opens_agents_cell, verdicts, pointed, self._holdings
        )
        for slot, usual in zip(self.rects, scenes, strict=True):
            scene = app.mode.scene(usual, slot) if app.mode else self._steadied(usual, slot, began)
            standing = [block for each in self._figures(slot, 1.0) for block in each.blocks] if app.step_by_step else []
            self._boards[slot].show(scene, self.view, unit, standing)
            self.scale = scene.scale
        self._appearance, self._data, self._marks_at = appearance, data, {}
        rest = REST * (time.perf_counter() - began)
        self._next_refresh = began + (min(rest, 0.25) if app.step_by_step else max(rest, FASTEST_REFRESH))
        return True
