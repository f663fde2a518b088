"""The notebook's window, with a page that is played in Python. in_browser.py has the real one."""

import asyncio
import base64
import io
import sys
import types

import numpy as np
import pygame
import pytest

from simulator import api
from simulator.ui.notebook import stream as streaming
from simulator.ui.notebook.stream import Stream

pytestmark = pytest.mark.usefixtures("plain")


class Page:
    """Its clock moves only in `wait`."""

    def __init__(self, app, monkeypatch):
        self.app, self.messages, self.timers, self.now, self.seen = app, [], [], 100.0, 0
        monkeypatch.setattr(streaming, "time", types.SimpleNamespace(perf_counter=lambda: self.now))
        monkeypatch.setattr(asyncio, "get_running_loop", lambda: self)
        self.stream, self.picture = Stream(app, self.take), pygame.Surface((1000, 600))
        self.send(size=[1000, 600])

    def call_later(self, seconds, action):
        self.timers.append((self.now + seconds, action))
        return action

    def take(self, message):
        self.messages.append(message)
        for x, y, png in message.get("parts", ()):
            self.picture.blit(pygame.image.load(io.BytesIO(base64.b64decode(png))), (x, y))
        self.seen = message.get("sent", self.seen)

    def send(self, *events, **more):
        self.stream.receive({"view": 1, "seen": self.seen, "events": events, "full": False} | more)

    def wait(self, seconds):
        end = self.now + seconds
        while self.timers and self.timers[0][0] <= end:
            self.now, action = self.timers.pop(0)
            action()
        self.now = end

    def press(self, *keys, **held):
        plain = dict.fromkeys(("repeat", "shift", "alt", "control"), False) | {"type": "keydown", "code": ""}
        self.send(*(plain | held | {"key": key} for key in keys))

    def mouse(self, kind, at, **more):
        self.send({"type": kind, "x": at[0], "y": at[1], "button": 0} | more)

    @property
    def middle(self):
        return self.stream.window.boards.rects[self.app.display.shown].move(10, 10).center


@pytest.fixture
def watch(monkeypatch, tmp_path):
    widget = types.SimpleNamespace(LiveWindow=lambda app: Page(app, monkeypatch))
    monkeypatch.setitem(sys.modules, "simulator.ui.notebook.widget", widget)
    monkeypatch.chdir(tmp_path)
    return api.watch


def test_the_parts_add_up_to_the_window(watch):
    page = watch("cliff")
    for key in ("q", "h", "Escape", "w", "Tab"):
        page.press(key)
        page.mouse("pointermove", (page.middle[0] + len(page.messages), page.middle[1]))
        page.wait(0.2)
        assert pygame.image.tobytes(page.picture, "RGB") == pygame.image.tobytes(page.stream.surface, "RGB")
    assert (page.app.display.theme, page.app.display.shown, page.app.display.layer) == ("light", 1, "q")


def test_nothing_is_done_while_nobody_looks(watch):
    page = watch("cliff")
    page.wait(60)
    tick = page.app.session.tick
    assert 0 < tick < 5 and not page.timers
    page.send()
    page.wait(0.1)
    assert page.app.session.tick - tick <= 1 and page.timers


def test_it_waits_for_a_page_that_has_fallen_behind(watch, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_UNSEEN", 1000)
    page = watch("cliff")
    count = len(page.messages)
    page.wait(1)
    assert len(page.messages) == count
    page.send()
    page.wait(0.2)
    assert len(page.messages) > count + 1


def test_a_window_at_rest_sends_no_pictures(watch):
    page = watch("cliff")
    page.press(" ")
    page.wait(1)
    sent = page.stream.sent
    page.send()
    page.wait(1)
    assert page.app.at_rest and page.stream.sent == sent


def test_keys_on_any_layout(watch):
    page = watch("cliff", epsilon=0.2)
    page.press(" ")
    page.press(" ", repeat=True)
    page.press("n", "Shift", "Dead")
    page.wait(0.1)
    page.press("ArrowUp")
    page.press("й", code="KeyQ")
    page.press("?", shift=True)
    app = page.app
    assert app.pace.paused and app.session.tick and app.runner.settings.epsilon > 0.2
    assert app.display.layer == "q" and app.dialog


def test_the_pointer_zooms_and_edits(watch):
    page = watch("cliff")
    page.mouse("wheel", page.middle, up=1)
    assert page.app.camera.zoom > 1
    page.press("0", "e")
    page.mouse("pointerdown", page.middle)
    page.mouse("pointerup", page.middle)
    assert page.app.pointed == (2, 6) and page.app.document.unsaved


def test_nothing_needs_a_display(watch, tmp_path):
    page = watch("cliff")
    pygame.quit()
    page.press("F11")
    assert page.messages[-1] == {"answers": 1, "full": True}
    page.press("Escape")
    assert {"leave": True} in page.messages and page.app.running and not page.app.dialog
    page.press("F12")
    page.press("s", control=True)
    assert {path.suffix for path in tmp_path.iterdir()} == {".png", ".cliffwalk"}
    assert not pygame.display.get_init()


def test_a_class_and_a_function_learn_in_it(watch):
    class Forward:
        def __init__(self, states, actions, way=0):
            self.q, self.way = np.zeros((states, actions)), int(way)

        def act(self, s):
            return self.way

        def learn(self, s, a, r):
            self.q[s, a] = r

    def update(q, s, a, r):
        q[s, a] = r

    page = watch(api.parse_level("S.T"), algorithm=Forward, versus=update, way=1)
    assert "cannot be saved" in page.app.message.text
    page.press("Enter")
    page.wait(0.5)
    assert page.app.runner.action_values(np.array([0, 1]))[:, 1].tolist() == [-1, 100]


@pytest.mark.parametrize("bad", [{"theme": "pink"}, {"alpha": 7}, {"episodes": 5}, {"level": 3}, {"epsilon": [0, 1]}])
def test_bad_arguments(bad):
    with pytest.raises(api.InputError):
        api.watch(**bad)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "simulator.ui.notebook.widget", raising=False)
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ModuleNotFoundError, match="%pip install anywidget"):
        api.watch()
