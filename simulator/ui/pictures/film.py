"""Learning with no display, and the pictures taken along the way."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pygame

from simulator.experiments.training import episodes_needed, train_runner
from simulator.explain.names import names
from simulator.explain.standing import standing
from simulator.judging.answers import answer_to
from simulator.judging.targets import target_of
from simulator.judging.verdicts import verdict_on
from simulator.reports.look import DEFAULT_FRAMES
from simulator.session.timeline import Session
from simulator.ui.board.creatures import colours_of
from simulator.ui.board.display import Display, check_layer
from simulator.ui.panels.data import PanelData
from simulator.ui.panels.note import exact_legend
from simulator.ui.pictures.poster import Caption, Poster, Sheet, check_holding, pixels_of, png_of, stage_captions
from simulator.ui.state.app import App
from simulator.ui.state.document import Document
from simulator.ui.state.pace import BEATS, FASTEST_WATCHABLE, SPEEDS, Pace
from simulator.ui.window.window import Window

if TYPE_CHECKING:
    from simulator.ui.pictures.gif import Frame

FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 120, 2500
SLOW_MILLISECONDS, FAST_MILLISECONDS, ENDING_MILLISECONDS = 100, 400, 6000  # the frames of the opening story


class Film:
    """The map alone. `kind` is the suffix of the file to make."""

    def __init__(self, session: Session, display: Display, kind: str, width: int, alone: bool, title: str) -> None:
        shown = session.runners[display.shown]
        check_layer(display.layer, shown)
        check_holding(session.level, display.holding or 0)
        self._session, self.runners = session, [shown] if alone else session.runners
        self.notices: list[str] = []
        self._display, self._kind, self._title = replace(display, shown=self.runners.index(shown)), kind, title
        self._before = [runner.counters.episodes for runner in self.runners]
        self._poster = Poster(session.level, display.theme, width, wraps=kind != ".gif")
        self._poster.check(kind)

    def document(self, episodes: int | None, frames: int | None) -> bytes:
        if self._kind == ".gif":
            from simulator.ui.pictures.gif import gif_of

            return gif_of(self._frames(episodes, frames))
        self._learn(self._length(episodes))
        return png_of(self._surface()) if self._kind == ".png" else self._poster.document(self._sheet(), self._kind)

    def _frames(self, episodes: int | None, frames: int | None) -> Iterator["Frame"]:
        """The frames lie closer together at first, where most happens."""
        moments = np.unique((np.linspace(1, 0, frames or DEFAULT_FRAMES) ** 2 * self._length(episodes)).round())
        for moment in moments.tolist():
            self._learn(int(moment))
            yield pixels_of(self._surface()), LAST_FRAME_MILLISECONDS if moment == moments[-1] else FRAME_MILLISECONDS

    def _surface(self) -> pygame.Surface:
        return self._poster.surface(self._sheet())

    def _sheet(self) -> Sheet:
        runners, display, titles = self.runners, self._display, names(self.runners)
        shown, verdicts = runners[display.shown], [*map(verdict_on, runners)]
        answer = answer_to(target_of(shown), shown.method) if display.exact else None
        holdings = {display.shown: display.holding or 0}
        (scene,) = display.scenes(runners, self._poster.view, [answer] * 2, verdicts=verdicts, holdings=holdings)
        captions: list[Caption] = [
            (f"{title}: {standing(runner, verdict)}", colour)
            for title, runner, verdict, colour in zip(titles, runners, verdicts, colours_of(runners), strict=True)
        ]
        if answer:
            data = PanelData(
                self._session, replace(display, shown=self._session.runners.index(shown)), [answer] * 2, []
            )
            captions.append((exact_legend(data, answer, self._poster.view), None))
        captions += stage_captions(shown.full_world, shown.stage)
        return Sheet(self._title or f"{shown.level.title}: {titles[display.shown]}", scene, captions)

    def _length(self, episodes: int | None) -> int:
        """Without a number, as many episodes as it takes."""
        if episodes is None:
            episodes, self.notices = episodes_needed(self.runners)
        return episodes

    def _learn(self, episodes: int) -> None:
        for runner, before in zip(self.runners, self._before, strict=True):
            if (more := before + episodes - runner.counters.episodes) > 0:
                train_runner(runner, more)


class WindowFilm(Film):
    """The whole window. A GIF of no given length tells the story that the window opens with."""

    def __init__(self, session: Session, display: Display, kind: str, width: int) -> None:
        super().__init__(session, display, kind, width, alone=False, title="")
        self._app = App(session, Document(session.level), display)
        self._window = Window(self._app, pygame.Surface((width, width * 9 // 16)), live=False)

    def _frames(self, episodes: int | None, frames: int | None) -> Iterator["Frame"]:
        app, pace = self._app, self._app.pace
        if episodes is not None or frames is not None:
            yield from super()._frames(episodes, frames)
            return
        while pace.tour is not None:
            is_slow = pace.watchable and (BEATS[pace.beat].still or app.shows_working)
            milliseconds = SLOW_MILLISECONDS if is_slow else FAST_MILLISECONDS
            yield pixels_of(self._drawn()), milliseconds
            if not is_slow:
                for runner in self.runners:
                    runner.compile().result()
            for _ in range(milliseconds // SLOW_MILLISECONDS):
                app.advance(SLOW_MILLISECONDS / 1000, SLOW_MILLISECONDS / 1000)
            if pace.paused:  # a run has diverged, or a user's code has failed
                break
        self.notices = [app.message.text]
        yield pixels_of(self._surface()), ENDING_MILLISECONDS

    def _surface(self) -> pygame.Surface:
        """As the story ends: with the standings, and no step under way."""
        if any(runner.counters.steps for runner in self.runners):
            speed = next(each for each in SPEEDS if each > FASTEST_WATCHABLE)
            self._app.pace = Pace(speed, tour=None, beat="result", summing_up=True)
        return self._drawn()

    def _drawn(self) -> pygame.Surface:
        self._app.solve_now()
        self._window.invalidate()
        self._window.draw()
        self._window.take_changes()
        return self._window.ui.canvas.surface
