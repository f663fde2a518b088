"""Learning with no display, and the pictures taken along the way."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pygame

from simulator.experiments.training import episodes_needed, train_runner
from simulator.judging.answers import answer_to
from simulator.judging.targets import target_of
from simulator.session.timeline import Session
from simulator.ui.board.display import Display, check_layer
from simulator.ui.pictures.poster import Poster, pixels_of
from simulator.ui.state.app import App
from simulator.ui.state.document import Document
from simulator.ui.window.window import Window

FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 120, 2500


class Film:
    def __init__(self, session: Session, display: Display, width: int, alone: bool, whole_window: bool) -> None:
        shown = session.runners[display.shown]
        check_layer(display.layer, shown)
        self.runners = [shown] if alone else session.runners
        self.answer = answer_to(target_of(shown), shown.method) if display.exact else None
        display = replace(display, shown=self.runners.index(shown))
        self._poster = Poster(session.level, display, width, len(self.runners) + display.exact)
        self._window = None
        if whole_window:
            app = App(session, Document(session.level), display)
            app.solved = [answer_to(target_of(each), each.method) if display.exact else None for each in self.runners]
            self._window = Window(app, pygame.Surface((width, width * 9 // 16)), live=False)
        self.notices: list[str] = []
        self._before = [runner.counters.episodes for runner in self.runners]

    def write_svg(self, path: Path, episodes: int | None) -> None:
        self._poster.check_svg()
        self._learn(self._length(episodes))
        path.write_bytes(self._poster.svg(self.runners, self.answer))

    def write_png(self, path: Path, episodes: int | None) -> None:
        self._learn(self._length(episodes))
        with path.open("wb") as file:
            pygame.image.save(self._surface(), file, "png")

    def write_gif(self, path: Path, episodes: int | None, frames: int) -> None:
        """The frames lie closer together at first, where most happens."""
        from PIL import Image

        moments = np.unique((np.linspace(1, 0, frames) ** 2 * self._length(episodes)).round()).tolist()

        def images() -> Iterator[Image.Image]:
            for moment in moments:
                self._learn(int(moment))
                yield Image.fromarray(pixels_of(self._surface())).quantize(method=Image.Quantize.FASTOCTREE)

        first, *rest = images()
        durations = [FRAME_MILLISECONDS] * len(rest) + [LAST_FRAME_MILLISECONDS]
        first.save(path, "GIF", save_all=True, append_images=rest, duration=durations if rest else 0, loop=0)

    def _surface(self) -> pygame.Surface:
        if self._window is None:
            return self._poster.surface(self.runners, self.answer)
        self._window.invalidate()
        self._window.draw()
        return self._window.ui.canvas.surface

    def _length(self, episodes: int | None) -> int:
        """Without a number, as many episodes as it takes."""
        if episodes is None:
            episodes, self.notices = episodes_needed(self.runners)
        return episodes

    def _learn(self, episodes: int) -> None:
        for runner, before in zip(self.runners, self._before, strict=True):
            if (more := before + episodes - runner.counters.episodes) > 0:
                train_runner(runner, more)
