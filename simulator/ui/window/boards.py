"""The one or two boards in the window, with the agent that moves over them."""

import time
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from pygame import Rect

from simulator.explain.update import update_to_show
from simulator.judging.verdicts import Verdict
from simulator.ui.board.board import Board
from simulator.ui.board.camera import View
from simulator.ui.board.grid import Grid, Marks
from simulator.ui.board.overlays import Scale
from simulator.ui.board.update_marks import glow_of, update_marks
from simulator.ui.board.walker import Pose, draw_walker, pose_of
from simulator.ui.drawing.canvas import PixelCanvas, Point
from simulator.ui.drawing.theme import LEARNERS
from simulator.ui.drawing.widgets import Ui
from simulator.ui.state.app import App
from simulator.ui.window.layout import CAPTION
from simulator.world.world import Cell

FASTEST_REFRESH = 1 / 15  # seconds; numbers that change faster cannot be read anyway
REST = 5  # after a refresh, wait so many times as long as it took


class Place(NamedTuple):
    slot: int
    cell: Cell
    offset: Point  # within the board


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
        self._poses: dict[int, Pose | None] = {}

    def invalidate(self) -> None:
        self._appearance = None

    def place(self, ui: Ui, rooms: list[Rect]) -> None:
        """Aim the camera, and put each board in the middle of its room."""
        app, caption = self.app, ui.px(CAPTION) if len(rooms) > 1 else 0
        level, runner = app.session.level, app.runner
        size = (min(room.width for room in rooms), min(room.height for room in rooms) - caption)
        self.view = app.camera.view(level.cells.shape, *size)
        if app.camera.follows and (app.step_by_step or time.perf_counter() >= self._next_refresh):
            state = max(runner.counters.last_s, 0) if runner.position is None else runner.position
            app.camera.keep_in_sight(self.view, level.cell(state))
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
                return Place(slot, cell, offset)
        return None

    def draw(self, ui: Ui, verdicts: Sequence[Verdict | None]) -> list[Rect]:
        """Returns the parts of the window that have changed."""
        app, refreshed = self.app, self._refresh(verdicts)
        shows_run = app.mode is None or app.mode.shows_run
        changed = []
        for slot, rect in self.rects.items():
            runner, board, before = app.session.runners[slot], self._boards[slot], self._poses.get(slot)
            pose = pose_of(runner, app.pace.phase) if shows_run else None
            self._poses[slot] = pose
            moved = [self._around(each) for each in (before, pose) if each and pose != before]
            marks = self._marks(slot, Grid(self.view, runner.world.actions, ui.unit)) if shows_run else None
            parts = [board.image.get_rect()] if refreshed or marks else moved
            if parts and ui.canvas.surface.get_rect().contains(rect):
                surface = ui.canvas.surface.subsurface(rect)
                changed += [surface.blit(board.image, part, part).move(rect.topleft) for part in parts]
                if pose:
                    draw_walker(PixelCanvas(surface), self.view, pose, LEARNERS[slot], slot, board.numbers)
                if marks:
                    marks.paint(ui.canvas.within(rect))
        return changed

    def _marks(self, slot: int, grid: Grid) -> Marks | None:
        app, runner = self.app, self.app.session.runners[slot]
        pointed = app.pointed if runner.method.plans else None
        if not (app.step_by_step or pointed) or app.goal:
            return None
        if (update := update_to_show(runner, pointed, foresee=not app.held)) is None:
            return None
        walkers = [runner] if app.display.side_by_side else app.session.runners
        return update_marks(
            runner.world,
            grid,
            update,
            app.pace.phase if app.shows_working else 1.0,
            numbers=app.shows_working or pointed is not None,
            colour=LEARNERS[slot],
            creatures=tuple(each.position for each in walkers if each.position is not None),
            glow=glow_of(runner, grid.view),
        )

    def rect_of(self, place: Place) -> Rect:
        corner = self.view.corner(self.app.session.level.state_at(place.cell))
        return Rect(*corner, self.view.size, self.view.size).move(self.rects[place.slot].topleft)

    def _around(self, pose: Pose) -> Rect:
        first, second = (Rect(*self.view.corner(state), self.view.size, self.view.size) for state in pose[:2])
        margin = 24 + self.view.size // 2
        return first.union(second).inflate(margin, margin).clip(0, 0, self.view.width, self.view.height)

    def _refresh(self, verdicts: Sequence[Verdict | None]) -> bool:
        """Redraw the maps: at once after the user's action, and at intervals as the run goes on."""
        app, began = self.app, time.perf_counter()
        appearance = (app.revision, self.view, app.step_by_step, app.mode and app.mode.stamp())
        data = (app.session.tick, [each and each.stream for each in verdicts])
        if appearance == self._appearance and (data == self._data or began < self._next_refresh):
            return False
        scenes = app.display.scenes(app.session.runners, self.view, app.answers, app.step_by_step, verdicts)
        for slot, usual in zip(self.rects, scenes, strict=True):
            scene = app.mode.scene(usual, slot) if app.mode else usual
            self._boards[slot].show(scene, self.view)
            self.scale = scene.scale
        self._appearance, self._data = appearance, data
        rest = REST * (time.perf_counter() - began)
        self._next_refresh = began + (min(rest, 0.25) if app.step_by_step else max(rest, FASTEST_REFRESH))
        return True
