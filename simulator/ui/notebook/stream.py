"""Keeps the window going for a page: its events come in, and the changed parts of the picture go out.

Each message from the page is answered with a frame. More follow unasked, until the page falls silent or falls behind.
"""

import asyncio
import base64
import io
import time
from collections.abc import Callable

import numpy as np
import pygame
from PIL import Image

from simulator.ui.notebook.events import Message, pygame_events
from simulator.ui.pictures.poster import pixels_of
from simulator.ui.state.app import App
from simulator.ui.window.events import Input
from simulator.ui.window.loop import LONGEST_FRAME, MIN_LEARNING, SETTLING
from simulator.ui.window.window import Window

FRAME, GAP = 1 / 30, 0.012  # seconds; in the gap between frames the kernel reads its messages
LEASE = 1.2  # seconds of frames for one message; the page sends two a second while it is in sight
MAX_UNSEEN = 400_000  # bytes on their way to the page
FIRST_SIZE, SMALLEST, LARGEST = (1024, 600), (900, 600), (2560, 1440)
BAND = 16  # rows; changes that lie further apart are sent as separate parts


class Stream:
    def __init__(self, app: App, send: Callable[[Message], None]) -> None:
        self.app, self._send = app, send
        self.window = Window(app, pygame.Surface(FIRST_SIZE))
        self._input = Input(app, self.window)
        self._shown = np.zeros((0, 0), np.uint32)  # what the page has been sent
        self.sent = self._seen = 0  # bytes
        self._last = self._lease = self._busy_until = 0.0
        self._revision = -1
        self._timer: asyncio.TimerHandle | None = None
        app.show_now, app.let_go = self._show_now, lambda: send({"leave": True})
        self.window.draw()

    @property
    def surface(self) -> pygame.Surface:
        return self.window.ui.canvas.surface

    def receive(self, message: Message) -> None:
        now = time.perf_counter()
        if now > self._lease:  # the time during which nobody looked does not count
            self._last = now
        self._lease, self._seen = now + LEASE, max(self._seen, message["seen"])
        if size := message.get("size"):  # a new view of it, or one that has been resized
            self.window.ui.canvas.surface = pygame.Surface(np.clip(size, SMALLEST, LARGEST).tolist())
            self._shown, self._seen = self._shown[:0], self.sent
            self.window.invalidate()
        self.app.display.full_screen = message["full"]
        try:
            for event in message["events"]:
                for each in pygame_events(event, self.window.ui.pointer):
                    self._input.handle(each)
            self._present(bool(size or message["events"]))
        finally:
            self._send({"answers": message["view"], "full": self.app.display.full_screen})
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(GAP, self._frame)

    def close(self) -> None:
        self._lease = 0.0
        self.app.open(None)

    def _frame(self) -> None:
        began, self._timer = time.perf_counter(), None
        if began > self._lease or self.sent - self._seen > MAX_UNSEEN:
            return
        passed, self._last = min(began - self._last, LONGEST_FRAME), began
        self._input.poll()
        self.app.advance(passed, max(MIN_LEARNING, (FRAME - GAP) / 2))
        self._present()
        pause = max(GAP, began + FRAME - time.perf_counter())
        self._timer = asyncio.get_running_loop().call_later(pause, self._frame)

    def _show_now(self) -> pygame.Surface:
        self._present(touched=True)
        return self.surface

    def _present(self, touched: bool = False) -> None:
        app, now = self.app, time.perf_counter()
        if touched or not app.at_rest or app.revision != self._revision:
            self._revision, self._busy_until = app.revision, now + SETTLING
        if now > self._busy_until:
            return
        self.window.draw()
        if self.window.take_changes() and (parts := [[*at.topleft, self.encoded(at)] for at in self._changes()]):
            self.sent += sum(len(str(part[2])) for part in parts)
            self._send({"sent": self.sent, "size": self.surface.get_size(), "parts": parts})

    def _changes(self) -> list[pygame.Rect]:
        """Where the picture differs from the last one sent."""
        before, self._shown = self._shown, pygame.surfarray.pixels2d(self.surface).T.copy()
        if before.shape != self._shown.shape:
            return [self.surface.get_rect()]
        differs, found = before != self._shown, []
        for top, bottom in _spans(differs.any(axis=1), BAND):
            columns = _spans(differs[top:bottom].any(axis=0), 4 * BAND)
            found += [pygame.Rect(left, top, right - left, bottom - top) for left, right in columns]
        return found

    def encoded(self, rect: pygame.Rect) -> str:
        """A PNG in base64, which passes through every host. Pillow can compress less than pygame, and so faster."""
        Image.fromarray(pixels_of(self.surface.subsurface(rect))).save(file := io.BytesIO(), "PNG", compress_level=1)
        return base64.b64encode(file.getvalue()).decode()


def _spans(marked: np.typing.NDArray[np.bool_], gap: int) -> list[tuple[int, int]]:
    """The starts and stops of the marked stretches. A shorter gap does not end one."""
    places = np.flatnonzero(marked)
    groups = np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)
    return [(int(group[0]), int(group[-1]) + 1) for group in groups if group.size]
