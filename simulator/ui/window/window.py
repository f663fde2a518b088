"""The whole window. Each region is drawn again only when what it shows has changed."""

import time
from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import pygame
from pygame import Rect

from simulator.explain.cell import cell_facts
from simulator.explain.names import progress
from simulator.explain.update import Span
from simulator.judging.verdicts import Judge, Verdict
from simulator.ui.actions import playback
from simulator.ui.drawing.theme import THEMES
from simulator.ui.drawing.widgets import Hit, Painter, Ui, columns, rows
from simulator.ui.panels import bars
from simulator.ui.panels.curves import draw_curves
from simulator.ui.panels.data import PanelData
from simulator.ui.panels.note import draw_note, height_of_note
from simulator.ui.panels.pseudocode import draw_pseudocode
from simulator.ui.panels.tooltip import Tooltip
from simulator.ui.panels.update import draw_update
from simulator.ui.state.app import App
from simulator.ui.window.boards import Boards
from simulator.ui.window.keys import footer_keys, keys_by_cap
from simulator.ui.window.layout import CAPTION, GAP, ROOM_FOR_ALL_PANELS, Layout, Needs, arrange, unit_for, width_inside
from simulator.ui.window.note import note_of

BAR_SECONDS, PANEL_SECONDS = 0.12, 0.2  # between redraws, while the run is too fast to follow


class Panel(NamedTuple):
    share: float  # of the room for panels
    painter: Painter
    data: object = None  # the panel is redrawn when this changes


class Region(NamedTuple):
    appearance: Hashable  # when this changes, the region is redrawn at once
    data: object  # when this changes, it is redrawn once it is due
    due: float
    hits: list[Hit]


class Window:
    def __init__(self, app: App, surface: pygame.Surface, live: bool = True) -> None:
        """A window that is not `live` is drawn for a picture, and waits for whatever it shows."""
        self.app, self.boards = app, Boards(app)
        self.ui = Ui(surface, THEMES[app.display.theme], 1.0)
        self._regions: dict[str, Region] = {}
        self._changed: list[Rect] = []
        self._needs: Needs | None = None
        self._page: Hashable = None
        self._layout: Layout
        self._hovered: Hit | None = None
        self._tooltip = Tooltip()
        self._judges = [Judge(app.redraw if live else None) for _ in range(2)]
        self._verdicts: list[Verdict | None] = []

    @property
    def _data(self) -> PanelData:
        return PanelData(self.app.session, self.app.display, self.app.answers, self._verdicts)

    def invalidate(self) -> None:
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
        app, ui = self.app, self.ui
        self._tooltip.erase(ui)
        moment, urgent = (app.revision, app.session.tick), app.step_by_step or app.at_rest
        judged = zip(self._judges, app.session.runners, strict=False)
        self._verdicts = [judge.verdict(runner, moment, urgent) for judge, runner in judged]
        note = note_of(app, self._data, self.boards.view)
        layout = self._arrange(note[0])
        view_before = self.boards.view
        self.boards.place(ui, layout.boards)
        if self.boards.view != view_before:
            note = note_of(app, self._data, self.boards.view)
        self.point(ui.pointer)
        panels = self._panels(layout)
        places = tuple(map(tuple, self.boards.rects.values()))
        page = (self._needs, ui.theme, places, len(panels), app.dialog, app.runner)
        fresh = page != self._page
        if fresh:
            self._page, self._regions, ui.shrunk = page, {}, {}
            self.boards.invalidate()
            self._changed.append(ui.canvas.surface.fill(ui.theme.page))
        if fresh or not app.dialog:
            self._changed += self.boards.draw(ui, self._verdicts)
            self._draw_bars(layout, note)
            self._draw_panels(layout, panels)
        if app.dialog:
            self._draw_dialog(fresh)
        self._draw_tooltip()

    def take_changes(self) -> list[Rect]:
        changed, self._changed = self._changed, []
        return changed

    def _arrange(self, note: str) -> Layout:
        app, ui, mode, runners = self.app, self.ui, self.app.mode, self.app.session.runners
        size = ui.canvas.surface.get_size()
        ui.theme, ui.unit = THEMES[app.display.theme], unit_for(size, app.display.large_type)
        needs = Needs(
            size,
            ui.unit,
            app.session.level.cells.shape,
            boards=len(app.display.slots(runners)),
            drawer=mode.drawer if mode else 0,
            panels=not mode or mode.has_panels,
            sums=any(runner.method.plans for runner in runners),
            note=height_of_note(ui, note, width_inside(size[0], ui.unit)),
        )
        if needs != self._needs:
            self._needs, self._layout = needs, arrange(needs)
        return self._layout

    def _panels(self, layout: Layout) -> dict[str, Panel]:
        app, tick, below = self.app, self.app.session.tick, layout.panels_below
        if not (layout.panels.width and layout.panels.height):
            return {}
        if app.mode and (own := app.mode.panels()):
            return {f"own {index}": Panel(1.0, painter) for index, painter in enumerate(own)}
        histories = tuple(runner.history for runner in app.session.runners)
        chart = Panel(1.0, partial(draw_curves, self._data, partial(playback.go_to_episode, app)), histories)
        if below and layout.panels.width < self.ui.px(ROOM_FOR_ALL_PANELS):
            return {"chart": chart}
        plans, held = app.runner.method.plans, app.mode is not None and app.mode.holds_run
        update = Panel(
            1.3 if below or plans else 0.9,
            partial(draw_update, self._data, app.pointed, app.pace.paused, held),
            (tick, plans and app.pointed, self._verdicts),
        )
        if layout.drawer.width or not (app.pace.paused or held):
            return {"update": update, "chart": chart}
        code = Panel(0.8 if below else 0.7, partial(draw_pseudocode, app.runner.method.pseudocode))
        return {"update": update, "code": code, "chart": chart}

    def _draw_bars(self, layout: Layout, note: Span) -> None:
        app, ui, scale = self.app, self.ui, self.boards.scale
        if self._hovered and self._hovered.hint and not app.message.text:
            note = self._hovered.hint, "ink"
        pace, on_click = (app.pace.label, app.pace.paused), app.clear_message if app.message.text else None

        def draw_header(ui: Ui, rect: Rect) -> None:
            bars.draw_header(self._data, *pace, keys_by_cap(app), ui, rect)

        self._region("header", layout.header, draw_header, (progress(app.runner), pace), BAR_SECONDS)
        self._region("note", layout.note, partial(draw_note, note, scale, on_click), (note, scale), BAR_SECONDS)
        self._region("footer", layout.footer, lambda ui, rect: bars.draw_footer(footer_keys(app), ui, rect))
        if app.display.side_by_side:
            for slot, rect in self.boards.rects.items():
                above = Rect(rect.left, rect.top - ui.px(CAPTION), rect.width, ui.px(CAPTION))
                painter = partial(bars.draw_caption, self._data, slot, app.mode is None or app.mode.shows_run)
                self._region(f"caption {slot}", above, painter, (app.session.tick, self._verdicts[slot]), PANEL_SECONDS)

    def _draw_panels(self, layout: Layout, panels: dict[str, Panel]) -> None:
        split, mode = columns if layout.panels_below else rows, self.app.mode
        places = split(layout.panels, [panel.share for panel in panels.values()], self.ui.px(GAP))
        for (name, panel), place in zip(panels.items(), places, strict=False):
            self._region(name, place, panel.painter, panel.data, PANEL_SECONDS)
        if mode and mode.drawer:
            self._region("drawer", layout.drawer, mode.draw)

    def _region(self, name: str, rect: Rect, paint: Painter, data: object = None, interval: float = 0.0) -> None:
        app, ui, hovered, now = self.app, self.ui, self._hovered, time.perf_counter()
        lit = tuple(hovered.rect) if hovered and rect.collidepoint(ui.pointer) else None
        appearance, last = (app.revision, lit), self._regions.get(name)
        if last and last.appearance == appearance and (last.data == data or (now < last.due and not app.step_by_step)):
            return
        surface, ui.hits = ui.canvas.surface, []
        surface.set_clip(rect)
        if name != "dialog":
            surface.fill(ui.theme.page)
        paint(ui, rect.copy())
        surface.set_clip(None)
        self._regions[name] = Region(appearance, data, now + interval, ui.hits)
        self._changed.append(rect)

    def _draw_tooltip(self) -> None:
        app, mode = self.app, self.app.mode
        wanted = not app.dialog and (mode is None or (mode.shows_run and not mode.takes_cells))
        place = self.boards.locate(self.ui.pointer) if wanted else None
        facts = cell_facts(app.session.runners[place.slot], app.answers[place.slot], place.cell) if place else None
        cell, edge = self.boards.rect_of(place) if place else Rect(0, 0, 0, 0), self._layout.boards[-1].right
        self._changed += self._tooltip.draw(self.ui, facts, cell, edge)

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
