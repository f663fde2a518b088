"""A user at the window: everything goes in as pygame events, and through the real frame loop."""

import time

import pygame

from simulator.session.checkpoints import Setup
from simulator.session.timeline import Goal, Session
from simulator.ui.board.display import Display
from simulator.ui.state.app import App
from simulator.ui.state.document import Document
from simulator.ui.window.desktop import Desktop
from simulator.ui.window.loop import FrameLoop
from simulator.world.loading import find_level, load_level

MODIFIERS = {"ctrl": pygame.KMOD_LCTRL, "shift": pygame.KMOD_LSHIFT}


class User:
    def __init__(self, level="cliff", size=(1280, 720), theme="dark", **settings):
        path = find_level(level)
        level = load_level(path)
        chosen = level.settings.changed({name.replace("_", "-"): value for name, value in settings.items()})
        self.app = App(
            Session.start(Setup(level, (chosen, chosen.rival()))), Document(level, path), Display(theme=theme)
        )
        self.loop = FrameLoop(self.app, Desktop(size))
        self.window = self.loop.window
        pygame.event.clear()
        self.wait(0)

    @property
    def session(self):
        return self.app.session

    def send(self, kind, **details):
        pygame.event.post(pygame.event.Event(kind, **details))
        self.loop.show()

    def press(self, *names):
        for name in names:
            *held, last = name.split("+") if name != "+" else ["+"]
            key, mod = pygame.key.key_code(last.replace("page", "page ")), sum(MODIFIERS[each] for each in held)
            self.strike(key, last if len(last) == 1 else "", mod)
        return self

    def strike(self, key, text, mod=0, repeats=1):
        """As SDL does, it sends the text too while text input is on."""
        for _ in range(repeats):
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key, mod=mod, unicode=text, scancode=0))
            if text and not mod & pygame.KMOD_CTRL and self.loop.input.reads_text:
                pygame.event.post(pygame.event.Event(pygame.TEXTINPUT, text=text))
            self.loop.show()
        self.send(pygame.KEYUP, key=key, mod=mod, unicode="", scancode=0)

    def hold(self, name, repeats=5):
        self.strike(pygame.key.key_code(name), name if len(name) == 1 else "", repeats=repeats)
        return self

    def type(self, text):
        for letter in text:
            self.strike(pygame.K_UNKNOWN, letter)
        return self.press("return")

    def move(self, at):
        before = self.window.ui.pointer
        self.send(pygame.MOUSEMOTION, pos=at, rel=(at[0] - before[0], at[1] - before[1]), buttons=(0, 0, 0))

    def drag(self, *points):
        self.move(points[0])
        self.send(pygame.MOUSEBUTTONDOWN, pos=points[0], button=1)
        for point in points[1:]:
            self.move(point)
        self.send(pygame.MOUSEBUTTONUP, pos=points[-1], button=1)

    click = drag

    def at(self, row, column):
        """Where a cell is in the window."""
        boards = self.window.boards
        x, y = boards.view.centre(row * self.session.level.columns + column)
        left, top = boards.rects[self.app.display.shown].topleft
        return round(left + x), round(top + y)

    def chart(self):
        """The part of the chart in which a click goes to a moment."""
        hits = [hit for region in self.window._regions.values() for hit in region.hits]
        return next(hit.rect for hit in hits if hit.hint.startswith("Click"))

    def scroll(self, up):
        self.send(pygame.MOUSEWHEEL, x=0, y=up)

    def drop(self, path):
        self.send(pygame.DROPFILE, file=str(path))

    def resize(self, size):
        pygame.display.set_mode(size, pygame.RESIZABLE)
        self.send(pygame.VIDEORESIZE, size=size, w=size[0], h=size[1])

    def wait(self, seconds, frame=0.1):
        """Let the window's own time pass, as fast as it can be computed."""
        for _ in range(round(seconds / frame)):
            self.app.advance(frame, 10.0 if self.app.pace.speed < 1e6 else 0.01)
        self.loop.input.poll()
        self.loop.show()
        return self

    def check_file(self):
        """Without waiting for the window's next check."""
        self.app.next_file_check = 0
        return self.wait(0)

    def until(self, condition, patience=60):
        """Run real frames until something has happened."""
        deadline = time.monotonic() + patience
        while not condition():
            assert time.monotonic() < deadline
            self.loop.frame()
        self.loop.show()

    def learn(self, ticks):
        self.app.pace.tour = None
        self.session.pursue(Goal(self.session.tick + ticks))
        self.app.revision += 1
        return self.wait(0)

    def written(self):
        """Every piece of text in the window, as the canvas recorded it."""
        canvas = self.window.ui.canvas
        canvas.texts = texts = []
        self.send(pygame.WINDOWEXPOSED)
        canvas.texts = None
        return texts

    def words(self):
        """Each text, the rectangle that it takes up, and the one that it is confined to."""
        return [each[:3] for each in self.written()]

    def sees(self, text):
        return text in "".join(word for word, _, _ in self.words())

    def click_on(self, text):
        self.click([rect for word, rect, _ in self.words() if word == text][-1].center)
        return self

    def state(self):
        """All the bits of both runners."""
        saved = [runner.save() for runner in self.session.runners]
        return [{name: array.tobytes() for name, array in each.arrays.items()} for each in saved]
