"""A thousand seeds of both learners, to show that what one run found is no luck."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from pygame import Rect

from simulator.background import submit
from simulator.errors import InputError
from simulator.experiments.experiment import Experiment, run_experiments
from simulator.experiments.survey import Survey, survey
from simulator.explain.names import names
from simulator.ui.board.board import Scene
from simulator.ui.board.routes import Traffic
from simulator.ui.drawing.theme import LEARNERS
from simulator.ui.drawing.widgets import Key, Painter, Ui, columns, take_left, take_right, take_top
from simulator.ui.panels.chart import Series, draw_chart
from simulator.ui.state.app import App
from simulator.ui.state.screen import Mode
from simulator.world.level import Level

SEEDS = 1000
EPISODES = (100, 200, 500, 1000, 2000, 5000)
MAX_ROUTES = 4


def _run_and_survey(
    level: Level, experiments: dict[int, Experiment], stop: threading.Event, publish: Callable[[object], None]
) -> None:
    """Surveys are made in the background too, since judging a thousand policies takes longer than a frame."""
    due = 0.0

    def report(last: bool = False) -> None:
        nonlocal due
        if not stop.is_set() and (last or time.monotonic() >= due):
            publish({slot: survey(level, runs) for slot, each in experiments.items() if (runs := each.results)})
            due = time.monotonic() + 0.25

    try:
        run_experiments([*experiments.values()], stop=stop, on_progress=report)
    finally:
        report(last=True)


class ManySeeds(Mode):
    holds_run, shows_run = True, False
    hint = "The wider a line, the more of the seeds have a greedy policy that goes that way."

    def __init__(self, app: App) -> None:
        self.app = app
        self.episodes, self.stop = 500, threading.Event()
        self.begin()

    def begin(self) -> None:
        self.stop.set()
        session = self.app.session
        self.setup, self.names = session.setup, names(session.runners)
        self.experiments = {
            slot: Experiment(
                session.level,
                replace(runner.settings, seed=min(runner.settings.seed, 2**32 - SEEDS)),
                SEEDS,
                self.episodes,
                curves=True,
                policy=runner.policy.copy() if runner.method.target == "policy" and runner.policy is not None else None,
            )
            for slot, runner in enumerate(session.runners)
            if runner.has_episodes
        }
        if not self.experiments:
            raise InputError("Many seeds needs an algorithm that learns from episodes. Choose one with A.")
        self.surveys: dict[int, Survey] = {}
        self.stop, self.finished = threading.Event(), False
        self._latest = deque([self.surveys], maxlen=1)  # the background work appends to this
        self.work = submit(_run_and_survey, session.level, self.experiments, self.stop, self._latest.append)

    def bindings(self) -> Sequence[Key]:
        label, action = ("run again", self.begin) if self.finished else ("cancel", self.stop.set)
        return [
            Key("Space", "space", label, action),
            Key("←", "left", "fewer episodes", lambda: self.lengthen(-1)),
            Key("→", "right", "more episodes", lambda: self.lengthen(1)),
        ]

    def lengthen(self, by: int) -> None:
        self.episodes = EPISODES[min(max(EPISODES.index(self.episodes) + by, 0), len(EPISODES) - 1)]
        self.begin()

    def close(self) -> None:
        self.stop.set()

    def poll(self) -> None:
        if self.app.session.setup != self.setup:
            try:
                self.begin()
            except InputError:
                self.dismiss()
                return
        over = self.work.done() or self.stop.is_set()  # asked first, since the work reports once more before it ends
        if not self.finished and (over or self._latest[-1] is not self.surveys):
            self.surveys, self.finished = self._latest[-1], over
            self.app.redraw()
            if self.work.done():
                with self.app.reporting():
                    self.work.result()

    def scene(self, usual: Scene, slot: int) -> Scene:
        if self.app.session.setup != self.setup:
            return Scene(usual.level)
        slots = [slot] if self.app.display.side_by_side else [0, 1]
        found = {each: self.surveys[each] for each in slots if each in self.surveys}
        traffic = tuple(Traffic(it.moves, it.shares, LEARNERS[each], each) for each, it in found.items())
        return Scene(usual.level, traffic=traffic)

    def panels(self) -> Sequence[Painter]:
        return self._draw_routes, self._draw_curves

    def _draw_progress(self, ui: Ui, room: Rect) -> None:
        experiments = self.experiments.values()
        done = sum(each.episodes_done for each in experiments) / (SEEDS * self.episodes * len(experiments))
        if done < 1:
            line, compiling = take_top(room, ui.px(20)), not all(each.code.decided for each in experiments)
            text = "cancelled" if self.finished else "compiling…" if compiling and not done else f"{done:.0%}"
            ui.label(text, take_right(line, ui.px(90)).midright, 12, ui.theme.quiet, anchor="right")
            bar = line.inflate(0, -ui.px(13))
            ui.fill(ui.theme.raised, bar, 3)
            ui.fill(ui.theme.accent, take_left(bar, round(bar.width * done)), 3)

    def _draw_routes(self, ui: Ui, rect: Rect) -> None:
        inside = ui.panel(rect, f"GREEDY POLICIES AFTER {self.episodes:,} EPISODES")
        self._draw_progress(ui, inside)
        for slot, column in zip(self.experiments, columns(inside, [1] * len(self.experiments), ui.px(18)), strict=True):
            found, height = self.surveys.get(slot), min(ui.px(25), column.height // (MAX_ROUTES + 1))
            title = f"{self.names[slot]}, {found.runs if found else 0:,} seeds"
            ui.label(title, take_top(column, height).midleft, 13, ui.theme.learners[slot], room=column.width, bold=True)
            routes = found.routes if found else []
            if len(routes) > MAX_ROUTES:
                routes = [*routes[: MAX_ROUTES - 1], ("others", sum(share for _, share in routes[MAX_ROUTES - 1 :]))]
            for name, share in routes:
                line = take_top(column, height)
                bar = Rect(line.topleft, (max(2, round(line.width * share)), line.height))
                ui.fill(ui.theme.raised, bar.inflate(0, -2), 4)
                line.inflate_ip(-ui.px(10), 0)
                ui.label(f"{share:.1%}", take_right(line, ui.px(58)).midright, 13, bold=True, anchor="right")
                ui.label(name.replace("-", "−"), line.midleft, 13, room=line.width)

    def _draw_curves(self, ui: Ui, rect: Rect) -> None:
        inside = ui.panel(rect, "MEAN RETURN WHILE EXPLORING, WITH 95% BANDS")
        episodes = np.arange(1.0, self.episodes + 1)
        series = [
            Series(self.names[slot], ui.theme.learners[slot], episodes, found.mean, found.margin)
            for slot, found in self.surveys.items()
        ]
        draw_chart(ui, inside, series, "episodes")
