"""Keeps the window going: events, drawing, and then learning in whatever is left of the frame."""

import sys
import time

import pygame

from simulator.errors import InputError
from simulator.ui.drawing.fonts import printable
from simulator.ui.state.app import App
from simulator.ui.window.desktop import Desktop, open_desktop
from simulator.ui.window.events import Input
from simulator.ui.window.window import Window

FRAME = 1 / 60
RESTING_FRAME = 1 / 40
SETTLING = 0.5  # seconds of drawing after the last change, for the regions that lag
MIN_LEARNING = 0.003  # seconds a frame, however slow the drawing
LONGEST_FRAME = 0.25  # the run does not make up for a longer stall


def title_of(app: App) -> str:
    title = f"{app.session.level.title[:200]} - {app.runner.method.title} - ε {app.runner.settings.epsilon:.2f}"
    return printable(title) + " - paused" * app.pace.paused + " - unsaved" * app.document.unsaved


class FrameLoop:
    def __init__(self, app: App, desktop: Desktop) -> None:
        self.app, self.desktop, self.window = app, desktop, Window(app, desktop.surface)
        self.input, self._title = Input(app, self.window), ""
        self._last = self._deadline = self._busy_until = time.perf_counter()
        self._revision, self._full_screen = -1, False
        desktop.read_text(None)
        app.show_now = self._present

    def show(self) -> None:
        """Handle what the user has done, and put the result on the screen."""
        app, events = self.app, pygame.event.get()
        self._follow_surface()
        for event in events:
            self.input.handle(self.desktop.in_pixels(event))
        with app.reporting():
            self._follow_full_screen()
        now = time.perf_counter()
        if events or not app.at_rest or app.revision != self._revision:
            self._revision, self._busy_until = app.revision, now + SETTLING
        if now <= self._busy_until:
            self._present()

    def _follow_full_screen(self) -> None:
        display = self.app.display
        if display.full_screen != self._full_screen:
            try:
                self.desktop.set_full_screen(display.full_screen)
            except pygame.error as error:
                display.full_screen = self._full_screen
                raise InputError(f"Full screen is not available here: {error}") from None
            self._full_screen = display.full_screen

    def _follow_surface(self) -> None:
        surface, canvas = self.desktop.surface, self.window.ui.canvas
        if surface is not canvas.surface:
            canvas.surface = surface
            self.window.invalidate()

    def _present(self) -> pygame.Surface:
        app, window = self.app, self.window
        self._follow_surface()
        window.draw()
        if changes := window.take_changes():
            self.desktop.update(changes)
        field = app.dialog.field if app.dialog else None
        if bool(field) != self.input.reads_text:
            self.input.reads_text = bool(field)
            self.desktop.read_text(field)
        if (title := title_of(app)) != self._title:
            self._title = title
            self.desktop.set_title(title)
        return window.ui.canvas.surface

    def frame(self) -> None:
        self.show()
        self.input.poll()
        now = time.perf_counter()
        self._deadline = max(self._deadline + (RESTING_FRAME if self.app.at_rest else FRAME), now - FRAME)
        passed, self._last = min(now - self._last, LONGEST_FRAME), now
        self.app.advance(passed, max(self._deadline - now - 0.001, MIN_LEARNING))
        time.sleep(max(0.0, self._deadline - time.perf_counter()))


def run_window(app: App, size: tuple[int, int] | None = None) -> None:
    loop = FrameLoop(app, open_desktop(size))
    pygame.key.set_repeat(400, 60)
    # The compiler works in a thread. Python would otherwise let it keep the window waiting 5 ms at every turn.
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        while app.running:
            loop.frame()
    finally:
        app.open(None)
        sys.setswitchinterval(usual_interval)
        pygame.display.quit()
