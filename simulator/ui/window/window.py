"""The whole window. Each region is drawn again only when what it shows has changed."""

import time
from collections.abc import Hashable
from functools import partial
from typing import NamedTuple
from weakref import ref

import pygame
from pygame import Rect

from simulator.explain.cell import cell_facts
from simulator.explain.names import progress
from simulator.explain.task import task_lines
from simulator.explain.update import travelled
from simulator.judging.verdicts import Judge, Verdict
from simulator.ui.actions import playback
from simulator.ui.drawing.theme import THEMES
from simulator.ui.drawing.widgets import Hit, Painter, Ui, columns, rows
from simulator.ui.panels import bars, tooltip
from simulator.ui.panels.curves import draw_curves
from simulator.ui.panels.data import PanelData
from simulator.ui.panels.note import draw_note
from simulator.ui.panels.standings import draw_standings
from simulator.ui.panels.update import Slide, draw_last_update
from simulator.ui.state.app import App
from simulator.ui.state.screen import Stage
from simulator.ui.window.boards import Boards
from simulator.ui.window.keys import footer_keys, keys_by_cap
from simulator.ui.window.layout import CAPTION, GAP, RULER, Layout, Needs, arrange, place_panels, unit_for
from simulator.ui.window.note import note_of

BAR_SECONDS, PANEL_SECONDS = 0.2, 0.25  # between redraws, while the run is too fast to follow
HOVER_SECONDS = 4  # while the run goes on, a pointer that has rested so long is ignored until it moves


class Panel(NamedTuple):
    rect: Rect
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
        self._pointed_at: float | None = None  # the time when the pointer last moved; None once it is ignored
        self._pointed_in = ref(app.session)
        self._slide: Slide | None = None  # of the update panel
        self._slid = 1.0  # how far the number on it has travelled
        self._message, self._frame, self._card = (tooltip.Floating() for _ in range(3))
        self._message_hit: Hit | None = None
        self._judges = [Judge(app.redraw if live else None) for _ in range(2)]
        self._verdicts: list[Verdict | None] = []

    @property
    def _data(self) -> PanelData:
        return PanelData(self.app.session, self.app.display, self.app.answers, self._verdicts)

    def invalidate(self) -> None:
        """Have everything drawn afresh."""
        self._page = None

    def hit_at(self, at: tuple[int, int]) -> Hit | None:
        if self._message_hit and self._message_hit.rect.collidepoint(at):
            return self._message_hit
        regions = [each for name, each in self._regions.items() if (name == "dialog") == bool(self.app.dialog)]
        return next((hit for region in regions for hit in reversed(region.hits) if hit.rect.collidepoint(at)), None)

    def point(self, at: tuple[int, int]) -> None:
        self.ui.pointer, self._pointed_at, self._pointed_in = at, time.perf_counter(), ref(self.app.session)
        self._follow_pointer()

    def _follow_pointer(self) -> None:
        is_idle = self._pointed_at is None or time.perf_counter() > self._pointed_at + HOVER_SECONDS
        if is_idle and not (self.app.pace.paused or self.app.held or self.app.at_rest):
            self._pointed_at = None
        if self.app.lesson and self._pointed_in() is not self.app.session:  # it has rested since an earlier scene
            self._pointed_at = None
        pinned = self.app.mode.pinned if self.app.mode else None
        if self._pointed_at is None:
            self.app.pointed, self._hovered = pinned, None
            return
        at = self.ui.pointer
        place = None if self.app.dialog else self.boards.locate(at)
        self.app.pointed, self._hovered = place.cell if place else pinned, self.hit_at(at)

    def draw(self) -> None:
        app, ui = self.app, self.ui
        for floating in (self._card, self._frame, self._message):
            floating.erase(ui)
        moment, urgent = (app.revision, app.session.tick), app.step_by_step or app.at_rest
        judged = zip(self._judges, app.session.runners, strict=False)
        self._verdicts = [judge.verdict(runner, moment, urgent) for judge, runner in judged]
        layout = self._arrange()
        if layout.boards:
            self.boards.place(ui, layout.boards)
        else:
            self.boards.rects = {}
        self._follow_pointer()
        panels = self._panels(layout)
        places = tuple(map(tuple, [*self.boards.rects.values(), *(each.rect for each in panels.values())]))
        page = (self._needs, ui.theme, places, app.dialog, app.runner)
        fresh = page != self._page
        if fresh:
            self._page, self._regions = page, {}
            self.boards.invalidate()
            self._changed.append(ui.canvas.surface.fill(ui.theme.page))
        if fresh or not app.dialog:
            self._changed += self.boards.draw(ui, self._verdicts) if layout.boards else []
            self._draw_bars(layout)
            self._draw_panels(layout, panels)
        if app.dialog:
            self._draw_dialog(fresh)
        self._draw_message(layout)
        self._draw_tooltip(has_update="update" in panels)

    def take_changes(self) -> list[Rect]:
        changed, self._changed = self._changed, []
        return changed

    @property
    def _stage(self) -> Stage:
        """A mode has everything, unless it asks for less."""
        return (self.app.mode.stage or "everything") if self.app.mode else self.app.stage

    @property
    def _phase(self) -> float:
        return self.app.pace.phase if self.app.shows_working else 1.0

    def _arrange(self) -> Layout:
        app, ui, mode = self.app, self.ui, self.app.mode
        size, on_stage = ui.canvas.surface.get_size(), not mode and app.stage != "everything"
        ui.theme, ui.unit = THEMES[app.display.theme], unit_for(size, app.display.large_type or on_stage)
        needs = Needs(
            size,
            ui.unit,
            app.session.level.cells.shape,
            boards=len(app.display.slots(app.session.runners)),
            drawer=mode.drawer if mode else 0,
            stage=self._stage,
            heading=bool(mode and mode.heading()),
            bare=on_stage,
        )
        if needs != self._needs:
            self._needs, self._layout = needs, arrange(needs)
        return self._layout

    def _panels(self, layout: Layout) -> dict[str, Panel]:
        app, tick, data = self.app, self.app.session.tick, self._data
        if not layout.panels:
            return {}
        if app.mode and (own := app.mode.panels()):
            places = (columns if layout.panels_below else rows)(layout.panels, [1] * len(own), self.ui.px(GAP))
            return {f"own {index}": Panel(place, own[index]) for index, place in enumerate(places)}
        held = app.mode is not None and app.mode.holds_run

        def draw_update(ui: Ui, rect: Rect) -> None:
            self._slide = draw_last_update(data, app.pointed, app.pace.paused, held, self._phase, ui, rect)
            self._slid = travelled(self._phase)

        contents: dict[str, tuple[Painter, object]] = {
            "update": (draw_update, (tick, app.runner.method.plans and app.pointed)),
            "standings": (partial(draw_standings, data), (tick, self._verdicts)),
            "chart": (
                partial(draw_curves, data, app.targets, partial(playback.go_to_episode, app)),
                (tuple(runner.history for runner in app.session.runners), app.session.level.later and tick),
            ),
        }
        asks_for_update = held or (app.runner.method.plans and app.pointed and app.step_by_step)
        first = "standings" if app.pace.shows_standings and not asks_for_update else "update"
        if self._stage == "everything":
            rects = place_panels(layout, self.ui.unit, first)
            nothing_to_chart = not any(len(app.session.whole_history(slot).rows) > 1 for slot in (0, 1))
            if nothing_to_chart and rects.keys() == {"update", "chart"}:
                rects["standings"] = rects.pop("chart")
        else:
            rects = {"chart" if self._stage == "chart" else first: layout.panels}
        return {name: Panel(rect, *contents[name]) for name, rect in rects.items() if name in contents}

    def _draw_bars(self, layout: Layout) -> None:
        app, ui, pace = self.app, self.ui, (self.app.pace.label, self.app.pace.paused)
        heading = app.mode.heading() if app.mode else None

        def draw_header(ui: Ui, rect: Rect) -> None:
            if heading:
                bars.draw_heading(*heading, ui, rect)
            elif layout.footer:
                bars.draw_header(self._data, *pace, keys_by_cap(app), ui, rect)
            else:
                bars.draw_stage_header(self._data, keys_by_cap(app), ui, rect)

        def draw_keys(ui: Ui, rect: Rect) -> None:
            bars.draw_footer(footer_keys(app), ui, rect)

        self._region("header", layout.header, draw_header, heading or (progress(app.runner), pace), BAR_SECONDS)
        if layout.note:
            self._draw_note(layout.note)
        if layout.footer:
            self._region("footer", layout.footer, (app.mode and app.mode.footer()) or draw_keys)
        if app.display.side_by_side:
            for slot, rect in self.boards.rects.items():
                above = Rect(rect.left, rect.top - ui.px(RULER) - ui.px(CAPTION), rect.width, ui.px(CAPTION))
                painter = partial(bars.draw_caption, self._data, slot, app.mode is None or app.mode.shows_run)
                self._region(f"caption {slot}", above, painter, (app.session.tick, self._verdicts[slot]), PANEL_SECONDS)

    def _draw_note(self, rect: Rect) -> None:
        app, legend = self.app, self.boards.scale.legend if self.boards.scale and self.boards.rects else None
        note = note_of(app, self._data, self.boards.view)
        shown = task_lines(app.runner.level, app.runner.settings), note, legend
        self._region("note", rect, partial(draw_note, *shown), shown, BAR_SECONDS)

    def _draw_panels(self, layout: Layout, panels: dict[str, Panel]) -> None:
        mode = self.app.mode
        for name, panel in panels.items():
            self._region(f"panel {panel.rect.topleft}", panel.rect, panel.painter, panel.data, PANEL_SECONDS, name)
        if "update" in panels and self._slide and travelled(self._phase) != self._slid:
            self._slid = travelled(self._phase)
            self._changed.append(self._slide(self._phase))
        if mode and mode.drawer:
            self._region("drawer", layout.drawer, mode.draw)

    def _region(
        self, name: str, rect: Rect, paint: Painter, data: object = None, interval: float = 0.0, kind: str = ""
    ) -> None:
        """Panels of several kinds may take turns in one region."""
        app, ui, hovered, now = self.app, self.ui, self._hovered, time.perf_counter()
        lit = tuple(hovered.rect) if hovered and rect.collidepoint(ui.pointer) else None
        appearance, last = (app.revision, lit, kind), self._regions.get(name)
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

    def _draw_message(self, layout: Layout) -> None:
        """A message lies over the note, and moves nothing. Without one, the control under the pointer is explained."""
        app, ui, hovered = self.app, self.ui, self._hovered
        text, is_error = app.message.text, app.message.is_error
        if text and not app.dialog:
            rect = tooltip.place_message(ui, text, layout.note or layout.header)
            self._message_hit = Hit(rect, app.clear_message)
        elif hovered and hovered.hint and not app.dialog:
            text, is_error, self._message_hit = hovered.hint, False, None
            rect = tooltip.place_hint(ui, text, hovered.rect)
        else:
            self._changed += self._message.hide()
            self._message_hit = None
            return
        self._changed += self._message.draw(ui, rect, partial(tooltip.draw_message, text, is_error), (text, is_error))

    def _draw_tooltip(self, has_update: bool) -> None:
        app, ui, mode = self.app, self.ui, self.app.mode
        wanted = not (app.dialog or self._hovered) and (
            mode is None or (mode.shows_run and not (mode.takes_cells or mode.hides_update))
        )
        place = self.boards.locate(ui.pointer) if wanted and app.pointed else None
        if place is None:
            self._changed += self._frame.hide() + self._card.hide()
            return
        runner, cell = app.session.runners[place.slot], self.boards.rect_of(place).clip(self.boards.rects[place.slot])
        explained = has_update and runner is app.runner and runner.method.plans and runner.mdp.acts_in(place.state)
        if explained and not app.answers[place.slot]:  # a card would only hide the outcomes that the map shows
            self._changed += self._frame.hide() + self._card.hide()
            return
        self._changed += self._frame.draw(ui, cell, tooltip.draw_cell_frame, None)
        facts = cell_facts(runner, app.answers[place.slot], place.state)
        card = tooltip.place_facts(ui, facts, cell, self._layout.boards[-1].right)
        self._changed += self._card.draw(ui, card, partial(tooltip.draw_facts, facts), facts)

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
