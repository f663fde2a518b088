"""Opens the window and keeps it going: events, drawing, and then learning in whatever is left of the frame."""

import os
import sys
import time

import pygame

from simulator.errors import InputError
from simulator.ui.app import App
from simulator.ui.drawing.fonts import printable
from simulator.ui.drawing.theme import GRASS, LEARNERS
from simulator.ui.events import Input
from simulator.ui.view import Window

FRAME = 1 / 60
RESTING_FRAME = 1 / 40
SETTLING = 0.5  # seconds of drawing after the last change, for the regions that lag
LEAST_LEARNING = 0.003  # seconds a frame, however slow the drawing
USUAL_SIZE = (1280, 720)


def open_display(size: tuple[int, int] | None = None) -> pygame.Surface:
    try:
        pygame.display.init()
        invisible = pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER")
    except pygame.error:
        invisible = True
    if invisible:
        raise InputError("there is no display to open a window on; `cliffwalk train` learns without one")
    if pygame.display.get_driver() == "x11":  # OpenGL would slow the start, and copy the whole window every frame
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    if size is None:
        across, down = pygame.display.get_desktop_sizes()[0]
        scale = max(min(across / USUAL_SIZE[0], down / USUAL_SIZE[1], 1.0), min(across / 1920, down / 1080))
        size = round(USUAL_SIZE[0] * scale), round(USUAL_SIZE[1] * scale)
    icon = pygame.Surface((32, 32))
    icon.fill(GRASS)
    icon.fill((0, 0, 0), (0, 22, 32, 10))
    pygame.draw.circle(icon, LEARNERS[0], (16, 13), 8)
    pygame.display.set_icon(icon)
    pygame.display.set_caption("Cliffwalk")
    return pygame.display.set_mode(size, pygame.RESIZABLE)


def title_of(app: App) -> str:
    title = f"{app.session.level.title[:200]} - {app.runner.method.title} - ε {app.runner.settings.epsilon:.2f}"
    return printable(title) + " - paused" * app.pace.paused


class Loop:
    def __init__(self, app: App, surface: pygame.Surface) -> None:
        self.app, self.window = app, Window(app, surface)
        self._input, self._title = Input(app, self.window), ""
        self._last = self._deadline = self._busy_until = time.perf_counter()
        self._revision = -1

    def show(self) -> None:
        """Handle what the user has done, and put the result on the screen."""
        app, window = self.app, self.window
        events = pygame.event.get()
        surface = pygame.display.get_surface()  # a resize may replace it
        if surface is not None and surface is not window.ui.canvas.surface:
            window.ui.canvas.surface = surface
            window.forget()
        for event in events:
            self._input.handle(event)
        now = time.perf_counter()
        if events or not app.at_rest or app.revision != self._revision:
            self._revision, self._busy_until = app.revision, now + SETTLING
        if now > self._busy_until:
            return
        window.draw()
        if changes := window.take_changes():
            pygame.display.update(changes)
        if (title := title_of(app)) != self._title:
            self._title = title
            pygame.display.set_caption(title)

    def frame(self) -> None:
        self.show()
        self.app.look_around()
        now = time.perf_counter()
        self._deadline = max(self._deadline + (RESTING_FRAME if self.app.at_rest else FRAME), now - FRAME)
        passed, self._last = min(now - self._last, 0.25), now
        self.app.go_on(passed, max(self._deadline - now - 0.001, LEAST_LEARNING))
        time.sleep(max(0.0, self._deadline - time.perf_counter()))


def run_window(app: App, size: tuple[int, int] | None = None) -> None:
    loop = Loop(app, open_display(size))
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
