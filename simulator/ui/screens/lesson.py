"""Plays a lesson. Each scene sets up the real window, whose keys all go on working."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from simulator.errors import InputError
from simulator.explain.charts import offered_charts
from simulator.explain.names import exploration_setting, exploring, names, progress
from simulator.lessons.facts import Facts, path_letters
from simulator.lessons.fields import naming, one_of
from simulator.lessons.lesson import Lesson, Scene
from simulator.lessons.moments import trail_of
from simulator.lessons.preparing import PATIENCE, Preparer
from simulator.lessons.reader import load_lesson
from simulator.session.paths import GreedyPath
from simulator.session.timeline import Session
from simulator.ui.actions.files import CHECK_SECONDS, after_asking
from simulator.ui.board import board
from simulator.ui.board.creatures import colours_of
from simulator.ui.board.display import Display, check_layer
from simulator.ui.board.routes import Route
from simulator.ui.drawing import theme
from simulator.ui.drawing.widgets import Key, Painter
from simulator.ui.panels.lesson import draw_example, draw_progress, draw_words
from simulator.ui.panels.update import draw_update
from simulator.ui.screens.quiz import lettered_route
from simulator.ui.state.app import App
from simulator.ui.state.document import Document
from simulator.ui.state.screen import Mode, Stage
from simulator.world.world import Cell

SPEED = 4  # steps a second, once Space is pressed


class LessonPlayer(Mode):
    """The window's mode whenever no other is open."""

    outlives_level = True
    presenting = True  # False for slides, which need no word about keys

    def __init__(self, app: App, lesson: Lesson, seed: int | None = None) -> None:
        self.app, self.seed = app, seed
        self.index, self.revealed = 0, False
        self.wanted: tuple[int, bool] | None = None  # a page that is being prepared
        self.failure = ""  # why the present scene cannot be shown
        self._began: tuple[Session, int, int] | None = None  # the scene's run, its tick and its interventions
        self._words: dict[str, str] = {}  # as the scene began
        self._live: tuple[int, dict[str, str]] = (-1, {})  # at a later tick
        self._trail: GreedyPath | None = None
        self._next_check = 0.0
        self._take(lesson)
        self.shown = lesson.scenes[0]

    def _take(self, lesson: Lesson) -> None:
        self.lesson, self.preparer = lesson, Preparer(lesson.scenes)
        self._versions = _versions_of(lesson)

    def begin(self, patience: float | None = PATIENCE) -> None:
        self.app.lesson = self
        self._words = {"heading": self.lesson.title, "caption": "", "panel": "", "answer": "", "working": ""}
        self.app.open(None)
        self.wanted = 0, False
        self.arrive(patience)

    def end(self) -> None:
        """Close the lesson, and leave its run in the window."""
        self.app.lesson, self.app.stage, self.app.display.alone = None, "everything", False
        self.app.open(None)
        self.app.tell("The lesson is closed, and its run is yours. K opens a lesson.")

    def close(self) -> None:
        """Cancel the page that is being prepared, as it would replace any edits made in the next mode."""
        self.wanted = None

    def turn(self, by: int) -> None:
        """A question and its answer are two pages."""
        index = self.wanted[0] if self.wanted else self.index
        if not self.wanted and self.shown.hide and self.revealed == (by < 0) and self._at_moment:
            self.app.open(None)
            self.revealed = by > 0
        elif 0 <= index + by < len(self.lesson.scenes):
            self.go(index + by, revealed=by < 0)
        else:
            self.app.tell("This is the last scene. Esc closes the lesson." if by > 0 else "This is the first scene.")

    def go(self, index: int, revealed: bool = False) -> None:
        def set_off() -> None:
            self.app.open(None)
            self.wanted = index, revealed
            self.arrive()

        after_asking(self.app, "leave this scene", set_off)

    def arrive(self, patience: float | None = PATIENCE) -> None:
        """Show the wanted page, if it is ready."""
        assert self.wanted
        (index, revealed), app = self.wanted, self.app
        scene = self.lesson.scenes[index]
        try:
            if (prepared := self.preparer.ready(index, patience)) is None:
                return
            session = prepared.copy()
            display = _display_for(scene, session, app.display)
        except InputError as error:
            self.failure, self._began = str(error), None
        else:
            keep, app.display, app.stage = not self._at_moment, display, cast(Stage, scene.view.stage)
            app.begin(session, Document(session.level), display.shown, keep)
            app.pace.tour, app.pace.paused, app.pace.speed = None, True, SPEED
            self.failure, self._began = "", (session, session.tick, session.interventions)
            self._words, self._live = _words_of(scene, session), (-1, {})
            self._trail = trail_of(scene, session) if scene.view.trail else None
        self.wanted, self.index, self.shown, self.revealed = None, index, scene, revealed
        app.redraw()

    @property
    def _same_run(self) -> bool:
        """Whether this is still the scene's run, unchanged, at its moment or later."""
        if self._began is None:
            return False
        (began, tick, interventions), session = self._began, self.app.session
        return session is began and session.interventions == interventions and session.tick >= tick

    @property
    def _at_moment(self) -> bool:
        return self._same_run and self._began is not None and self.app.session.tick == self._began[1]

    @property
    def _asking(self) -> str:
        """What is being hidden."""
        return self.shown.hide if self._at_moment and not self.revealed else ""

    @property
    def words(self) -> dict[str, str]:
        tick = self.app.session.tick
        if self._at_moment or self._is_outdated:
            return self._words
        if self._live[0] != tick:
            self._live = tick, _words_of(self.shown, self.app.session)
        return self._live[1]

    def heading(self) -> tuple[str, str]:
        if self.failure:
            return "This scene has a mistake", self.failure.removeprefix(f"{self.lesson.path}: ")
        words = self.words
        caption = words["caption"] if self._asking else words["answer"] or words["caption"]
        return words["heading"], "As the scene began: " * bool(caption and self._is_outdated) + caption

    @property
    def _is_outdated(self) -> bool:
        return not (self._at_moment or (self.shown.live and self._same_run))

    @property
    def stage(self) -> Stage:  # type: ignore[override]
        if self._at_moment and self.shown.example:
            return "chart"
        if self._asking not in ("", "nothing") or self.panels():
            return "equation" if self.panels() else "map"
        return self.app.stage

    @property
    def holds_run(self) -> bool:  # type: ignore[override]
        return bool(self._asking or self.wanted)

    @property
    def shows_run(self) -> bool:  # type: ignore[override]
        return self._asking not in ("values", "names")

    @property
    def hides_agent(self) -> bool:  # type: ignore[override]
        return self._at_moment and not self.shown.view.agent

    @property
    def hides_update(self) -> bool:  # type: ignore[override]
        return self._asking == "update"

    @property
    def pinned(self) -> Cell | None:  # type: ignore[override]
        return self.shown.view.point if not self._is_outdated and not self.hides_update else None

    def panels(self) -> Sequence[Painter] | None:
        runner, words, hidden = self.app.runner, self.words, bool(self._asking)
        if self._at_moment and self.shown.example:
            return [partial(draw_example, runner.world, self.shown.example, names(self.app.session.runners), hidden)]
        if self.hides_update and (update := runner.last_update()):
            return [partial(draw_update, runner.world, update, hidden=True)]
        if (words["panel"] or words["working"]) and not self._is_outdated and self.app.stage == self.shown.view.stage:
            return [partial(draw_words, words["panel"], words["working"], not hidden)]
        return None

    def scene(self, usual: board.Scene, slot: int) -> board.Scene:
        if self._asking not in ("", "nothing"):
            usual = board.Scene(usual.level, holding=usual.holding)
        if self.shown.hide == "names" and self._at_moment:
            usual = usual._replace(routes=self._lettered_routes())
        if self._trail and self._at_moment:
            usual = usual._replace(routes=(Route(self._trail, theme.MAP_INK, slot, "dashed"),))
        if self.hides_agent:
            usual = usual._replace(opened=usual.opened[: self.app.pointed is not None])
        if cell := self.pinned:
            usual = usual._replace(outlined=((usual.level.state_at(cell, usual.holding), theme.WHITE),))
        return usual

    def _lettered_routes(self) -> tuple[Route, ...]:
        """With the answer, they take their learners' colours."""
        runners, routes = self.app.session.runners, []
        for runner, letter, colour in zip(runners, path_letters(self.shown), colours_of(runners), strict=True):
            route = lettered_route(runner.greedy_path(), "AB".index(letter))
            routes.append(route._replace(colour=colour, style="solid") if self.revealed else route)
        return tuple(routes)

    def stamp(self) -> Hashable:
        return self._asking, self._at_moment

    def footer(self) -> Painter:
        app, scenes, title = self.app, self.lesson.scenes, self.lesson.title
        if self.wanted:
            wordings = [f"Preparing scene {self.wanted[0] + 1}…"]
        elif not self._at_moment:
            settings, back = app.runner.settings, "Home returns to the scene"
            now = [app.runner.method.title, progress(app.runner)]
            now += [exploring(settings)] * (exploration_setting(settings) in settings.applicable)
            wordings = [f"Now: {', '.join(now)}, {app.pace.label}.  {back}", f"{', '.join(now)}.  {back}", back]
        elif self.presenting and (self._asking or self.index == 0):
            keys = "PageDown shows the answer" if self._asking else "PageDown goes on, H lists the keys, Esc closes"
            wordings = [f"{title}  ·  {keys}", keys]
        else:
            wordings = [title]
        return partial(draw_progress, wordings, self.index, [each.heading for each in scenes], self.go)

    def page_keys(self) -> Sequence[Key]:
        return [Key("", name, "", partial(self.turn, by)) for name, by in (("pagedown", 1), ("pageup", -1))]

    def bindings(self) -> Sequence[Key]:
        keys = [Key("", "escape", "", self.end), Key("", "home", "", partial(self.go, self.index))]
        return keys + [Key("", "return space n", "", partial(self.turn, 1))] * bool(self._asking)

    def poll(self) -> None:
        if self.wanted and not self.app.dialog:
            self.arrive(0)
        self.preparer.work_around(self.wanted[0] if self.wanted else self.index)
        if time.monotonic() >= self._next_check and not self.app.dialog:
            self._next_check = time.monotonic() + CHECK_SECONDS
            with self.app.reporting(lasting=True):
                self.reload_if_changed()

    def reload_if_changed(self) -> None:
        """A run that has been changed since its scene began stays on the screen."""
        seen, self._versions = self._versions, _versions_of(self.lesson)
        if seen == self._versions:
            return
        self._take(load_lesson(self.lesson.path, self.seed))
        self.index, self.wanted = min(self.index, len(self.lesson.scenes) - 1), None
        if self._at_moment or self.failure:
            self.go(self.index, self.revealed)
        self.app.tell("The lesson was loaded again.")


def _versions_of(lesson: Lesson) -> list[tuple[int, int]]:
    try:
        return [(each.st_mtime_ns, each.st_size) for each in map(Path.stat, lesson.files)]
    except OSError:
        return []


def _words_of(scene: Scene, session: Session) -> dict[str, str]:
    facts = Facts(scene, session)
    return {name: facts.fill(getattr(scene, name)) for name in ("heading", "caption", "panel", "answer", "working")}


def _display_for(scene: Scene, session: Session, before: Display) -> Display:
    """Only the theme, the type size and full screen carry over."""
    view = scene.view
    runner = session.runners[view.front - 1]
    with naming(f"{scene.place}: view"):
        check_layer(view.overlay, runner)
        if view.chart:
            one_of(view.chart, offered_charts(runner, view.exact), f"chart for {runner.method.title} called")
    shown = Display(view.front - 1, view.overlay or None, view.paths, view.exact, view.side_by_side, view.chart)
    kept = {name: getattr(before, name) for name in ("theme", "large_type", "full_screen")}
    return replace(shown, holding=view.holding, alone=scene.alone, **kept)
