"""The whole window. Each region is drawn again only when what it shows has changed."""

import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import pygame
from pygame import Rect

from simulator.ui.app import App
from simulator.ui.boards import Boards
from simulator.ui.drawing.theme import THEMES
from simulator.ui.drawing.widgets import Hit, Ui, columns, rows
from simulator.ui.layout import CAPTION, GAP, ROOM_FOR_ALL_PANELS, Layout, arrange, unit_for
from simulator.ui.panels import bars
from simulator.ui.panels.curves import draw_curves
from simulator.ui.panels.pseudocode import draw_pseudocode
from simulator.ui.panels.tooltip import Tooltip, cell_facts
from simulator.ui.panels.update import draw_update

Painter = Callable[[Ui, Rect], None]


class Region(NamedTuple):
    setting: Hashable  # a change shows at once
    data: Hashable  # a change shows when it is next due
    due: float
    hits: list[Hit]


class Window:
    def __init__(self, app: App, surface: pygame.Surface) -> None:
        self.app, self.boards = app, Boards(app)
        self.ui = Ui(surface, THEMES[app.display.theme], 1.0)
        self._regions: dict[str, Region] = {}
        self._changed: list[Rect] = []
        self._arrangement: Hashable = None
        self._page: Hashable = None
        self._layout: Layout
        self._hovered: Hit | None = None
        self._tooltip = Tooltip()

    def forget(self) -> None:
        """Have everything drawn afresh."""
        self._page = None

    def hit_at(self, at: tuple[int, int]) -> Hit | None:
        regions = [each for name, each in self._regions.items() if (name == "dialog") == bool(self.app.dialog)]
        return next((hit for region in regions for hit in reversed(region.hits) if hit.rect.collidepoint(at)), None)

    def point(self, at: tuple[int, int]) -> None:
        self.ui.pointer = at
        place = None if self.app.dialog else self.boards.locate(at)
        self.app.pointed, self._hovered = place.cell if place else None, self.hit_at(at)

    def draw(self) -> None:
        app, ui, mode = self.app, self.ui, self.app.mode
        self._tooltip.lift(ui)
        layout = self._arrange()
        self.boards.place(ui, layout.boards)
        self.point(ui.pointer)
        painters = self._panels(layout)
        page = (self._arrangement, ui.theme, tuple(map(tuple, self.boards.rects.values())), len(painters), app.dialog)
        fresh = page != self._page
        if fresh:
            self._page, self._regions = page, {}
            self.boards.forget()
            self._changed.append(ui.canvas.surface.fill(ui.theme.page))
        if fresh or not app.dialog:
            tick, hint = app.session.tick, self._hovered.hint if self._hovered else ""
            self._changed += self.boards.draw(ui)
            self._region("header", layout.header, partial(bars.draw_header, app), bars.header_stamp(app), 0.12)
            note = bars.note_of(app, hint)
            self._region(
                "note", layout.note, partial(bars.draw_note, note, self.boards.scale), (note, self.boards.scale), 0.1
            )
            self._region("footer", layout.footer, partial(bars.draw_footer, app))
            for slot, rect in self.boards.rects.items() if len(self.boards.rects) > 1 else ():
                above = Rect(rect.left, rect.top - ui.px(CAPTION), rect.width, ui.px(CAPTION))
                self._region(f"caption {slot}", above, partial(bars.draw_caption, app, slot), tick, 0.2)
            for name, (rect, painter, data) in painters.items():
                self._region(name, rect, painter, data, 0.2)
            if mode and mode.drawer:
                self._region("drawer", layout.drawer, mode.draw)
        if app.dialog:
            self._draw_dialog(fresh)
        self._draw_tooltip()

    def take_changes(self) -> list[Rect]:
        changed, self._changed = self._changed, []
        return changed

    def _arrange(self) -> Layout:
        app, ui, mode = self.app, self.ui, self.app.mode
        size = ui.canvas.surface.get_size()
        ui.theme, ui.unit = THEMES[app.display.theme], unit_for(size, app.display.large_type)
        boards = len(app.display.slots(app.session.runners))
        wanted = (
            size,
            ui.unit,
            app.session.level.cells.shape,
            boards,
            mode.drawer if mode else 0,
            not mode or mode.has_panels,
        )
        if wanted != self._arrangement:
            self._arrangement, self._layout = wanted, arrange(*wanted)
        return self._layout

    def _panels(self, layout: Layout) -> dict[str, tuple[Rect, Painter, Hashable]]:
        """Each panel's place, painter and data."""
        app, ui, tick = self.app, self.ui, self.app.session.tick
        own = app.mode.panels() if app.mode else None
        planned = app.pointed if app.runner.method.plans else None
        chart = (1.0, partial(draw_curves, app), tuple(runner.history for runner in app.session.runners))
        share = 1.3 if layout.panels_below or app.runner.method.plans else 0.9
        panels: dict[str, tuple[float, Painter, Hashable]] = {
            "update": (share, partial(draw_update, app), (tick, planned))
        }
        if own is not None:
            panels = {f"own {i}": (1.0, painter, None) for i, painter in enumerate(own)}
        elif layout.panels_below and layout.panels.width < ui.px(ROOM_FOR_ALL_PANELS):
            panels = {"chart": chart}
        else:
            if (app.pace.paused or (app.mode and app.mode.holds_run)) and not layout.drawer.width:
                lit = min(int(app.pace.phase * 3), 2)
                panels["code"] = (0.8 if layout.panels_below else 0.7, partial(draw_pseudocode, app), (tick, lit))
            panels["chart"] = chart
        if not panels or not (layout.panels.width and layout.panels.height):
            return {}
        places = (columns if layout.panels_below else rows)(
            layout.panels, [share for share, _, _ in panels.values()], ui.px(GAP)
        )
        return {
            name: (place, painter, data)
            for place, (name, (_, painter, data)) in zip(places, panels.items(), strict=True)
        }

    def _region(self, name: str, rect: Rect, paint: Painter, data: Hashable = None, interval: float = 0.0) -> None:
        app, ui, hovered, now = self.app, self.ui, self._hovered, time.perf_counter()
        lit = tuple(hovered.rect) if hovered and rect.collidepoint(ui.pointer) else None
        setting, last = (app.revision, lit), self._regions.get(name)
        if last and last.setting == setting and (last.data == data or (now < last.due and not app.step_by_step)):
            return
        surface, ui.hits = ui.canvas.surface, []
        surface.set_clip(rect)
        if name != "dialog":
            surface.fill(ui.theme.page)
        paint(ui, rect.copy())
        surface.set_clip(None)
        self._regions[name] = Region(setting, data, now + interval, ui.hits)
        self._changed.append(rect)

    def _draw_tooltip(self) -> None:
        app, mode = self.app, self.app.mode
        wanted = not app.dialog and (mode is None or (mode.shows_run and not mode.takes_cells))
        place = self.boards.locate(self.ui.pointer) if wanted else None
        facts = cell_facts(app.session.runners[place.slot], app.answers[place.slot], place.cell) if place else None
        self._changed += self._tooltip.lay(self.ui, facts, self.boards.rect_of(place) if place else Rect(0, 0, 0, 0))

    def _draw_dialog(self, fresh: bool) -> None:
        dialog, surface = self.app.dialog, self.ui.canvas.surface
        assert dialog is not None
        if fresh:
            veil = pygame.Surface(surface.get_size())
            veil.set_alpha(150)
            surface.blit(veil, (0, 0))
        whole = surface.get_rect()
        rect = Rect((0, 0), dialog.size(self.ui))
        rect.center = whole.center
        self._region("dialog", rect.clip(whole.inflate(-self.ui.px(24), -self.ui.px(24))), dialog.draw)
