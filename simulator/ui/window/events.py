"""Turns pygame's events into actions."""

from pathlib import Path
from typing import Literal

import pygame

from simulator.lessons.reader import SUFFIX
from simulator.ui.actions import files
from simulator.ui.screens.lesson_files import open_lesson
from simulator.ui.state.app import App
from simulator.ui.state.screen import Screen
from simulator.ui.window import keys
from simulator.ui.window.keyboard import key_name
from simulator.ui.window.window import Window


class Input:
    def __init__(self, app: App, window: Window) -> None:
        self.app, self.window = app, window
        self.reads_text = False  # whether what is typed comes as TEXTINPUT events; otherwise the keys bring it
        self._held: int | None = None  # the key that is down
        self._held_in: tuple[Screen | None, ...] = ()  # what was open when it went down
        self._held_under = app.message  # the message that was showing then
        self._dragging: Literal["", "cells", "map"] = ""

    def poll(self) -> None:
        """Take up what comes with no event: a changed level file, and the results of background work."""
        files.reload_if_changed(self.app)
        self.app.poll()

    def handle(self, event: pygame.event.Event) -> None:
        app = self.app
        with app.reporting():
            if event.type == pygame.MOUSEMOTION:
                self._move(event.pos, event.rel)
                return
            if event.type in (pygame.KEYUP, pygame.WINDOWFOCUSLOST):
                if event.type == pygame.WINDOWFOCUSLOST or event.key == self._held:
                    self._held = None
                return
            app.redraw()
            if event.type == pygame.KEYDOWN:
                self._key(event)
            elif event.type == pygame.TEXTINPUT and self.reads_text and not self._held_too_long():
                self._write(event.text)
            elif event.type == pygame.TEXTEDITING and app.dialog:
                app.dialog.composing = event.text
                if event.text:  # an input method may keep a key's release to itself
                    self._held = None
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button <= pygame.BUTTON_RIGHT:
                self._press(event.pos, event.button == pygame.BUTTON_LEFT)
            elif event.type == pygame.MOUSEBUTTONUP and event.button <= pygame.BUTTON_RIGHT:
                dragged, self._dragging = self._dragging, ""
                if dragged == "cells" and app.mode:
                    app.mode.release()
            elif event.type == pygame.MOUSEWHEEL and event.y:
                self._scroll(1 if event.y > 0 else -1)
            elif event.type == pygame.DROPFILE:
                app.ask(None)
                path = Path(event.file)
                (open_lesson if path.suffix.lower() == SUFFIX else files.open_file)(app, path)
            elif event.type == pygame.QUIT:
                files.leave(app)
            elif event.type == pygame.WINDOWLEAVE:
                self.window.point((-1, -1))
            elif event.type == pygame.WINDOWEXPOSED:
                self.window.invalidate()

    def _held_too_long(self) -> bool:
        """A held key does not go on into a screen that it has opened or uncovered, or past an error."""
        app = self.app
        failed = app.message.is_error and app.message is not self._held_under
        return self._held is not None and (failed or (app.dialog, app.mode) != self._held_in)

    def _key(self, event: pygame.event.Event) -> None:
        app, repeated = self.app, event.key == self._held
        if repeated and self._held_too_long():
            return
        self._held, self._held_in, self._held_under = event.key, (app.dialog, app.mode), app.message
        name = key_name(event)
        if app.dialog:
            if app.dialog.composing:  # the key is the input method's
                return
            if not (self.reads_text or name.startswith("ctrl+")):
                self._write(event.unicode)
            self.window.draw()  # a menu's arrows follow its layout, even in the frame in which it opens
        keys.press(app, name, repeated)

    def _write(self, text: str) -> None:
        if self.app.dialog and text and text.isprintable():
            self.app.dialog.composing = ""
            self.app.dialog.write(text)

    def _press(self, at: tuple[int, int], primary: bool) -> None:
        app, window = self.app, self.window
        window.draw()  # what is clicked must be what the last event left on the screen
        window.point(at)
        app.redraw()
        hit, place = window.hit_at(at), window.boards.locate(at)
        if hit and primary:
            hit.action()
        elif place and not app.dialog:
            if primary and app.mode and app.mode.takes_cells:
                self._dragging = "cells"
                app.mode.press(place.cell, window.boards.view.side_at(place.offset))
            else:
                self._dragging, app.display.shown = "map", place.slot

    def _move(self, at: tuple[int, int], by: tuple[int, int]) -> None:
        app, window = self.app, self.window
        if not any(by):  # the window has opened under the pointer
            return
        window.point(at)
        if self._dragging == "cells" and app.mode and app.pointed:
            app.mode.drag(app.pointed)
        elif self._dragging == "map":
            app.camera.pan(window.boards.view, -by[0], -by[1])

    def _scroll(self, up: int) -> None:
        app, window = self.app, self.window
        place = window.boards.locate(window.ui.pointer)
        if app.dialog:
            app.dialog.scroll(-up)
        elif place:
            app.camera.magnify(window.boards.view, 1.25**up, place.offset)
        elif app.mode:
            app.mode.scroll(-up)
