"""A thousand seeds of both learners, to show that what one run found is no luck."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from pygame import Rect

from algorithms.exact.solve import BEYOND_EXACT
from simulator.background import submit
from simulator.errors import InputError
from simulator.experiments.experiment import Experiment, run_experiments
from simulator.experiments.pacer import Pacer
from simulator.experiments.survey import Survey, survey
from simulator.explain.charts import CHARTS, chart_after, episode_charts
from simulator.explain.names import names
from simulator.formatting import counted, percent
from simulator.judging.targets import Target, target_of
from simulator.ui.board.board import Scene
from simulator.ui.board.creatures import colours_of
from simulator.ui.board.routes import Traffic
from simulator.ui.drawing.widgets import Key, Painter, Ui, columns, take_left, take_right, take_top
from simulator.ui.panels.chart import Series, draw_chart, draw_heading, draw_marks
from simulator.ui.state.app import App
from simulator.ui.state.screen import Mode
from simulator.world.level import Level

SEEDS = 1000
EPISODES = (100, 200, 500, 1000, 2000, 5000)
MAX_ROUTES = 4
FIRST_SEEDS = 10
ROUTES_HINT = "The wider a line, the more of the seeds have a greedy policy that goes that way."
COMPILERS_TURN = 0.3  # seconds; it shares the interpreter with plain runs


def _run_and_survey(
    level: Level,
    experiments: dict[int, Experiment],
    targets: dict[int, Target],
    stop: threading.Event,
    publish: Callable[[object], None],
) -> None:
    """Surveys are made in the background too, since judging a thousand policies takes longer than a frame."""
    due = 0.0

    def report(now: bool = False) -> None:
        nonlocal due
        if not stop.is_set() and (now or time.monotonic() >= due):
            publish({slot: survey(level, runs) for slot, each in experiments.items() if (runs := each.results)})
            due = time.monotonic() + 0.25

    try:
        for slot, target in targets.items():
            with suppress(*BEYOND_EXACT):
                exact = np.array([target._replace(world=each).solution().v for each in level.all_stages])
                experiments[slot].exact, experiments[slot].metric = exact, "error"
        # The first seeds take turns, one at a time. While the window compiles the loops, they run as plain Python.
        for turn in range(SEEDS):
            compiled = all(each.code.decided for each in experiments.values())
            if stop.wait(COMPILERS_TURN * (turn > 0 and not compiled)) or (compiled and turn >= FIRST_SEEDS):
                break
            for each in experiments.values():
                each.work(SEEDS, stop, Pacer(math.inf))
                report(now=not turn)
        run_experiments([*experiments.values()], stop=stop, on_progress=report)
    finally:
        report(now=True)


class ManySeeds(Mode):
    holds_run, shows_run = True, False

    def __init__(self, app: App) -> None:
        self.app = app
        self.episodes, self.chart, self.stop = 500, "", threading.Event()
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
        self.colours, runners = colours_of(session.runners), {slot: session.runners[slot] for slot in self.experiments}
        targets = {slot: target_of(each) for slot, each in runners.items() if each.method.target == "policy"}
        self.controls = len(targets) < len(runners)
        self.hint = ROUTES_HINT if self.controls else "Every seed follows the same policy, and makes its own estimates."
        measured = [each for each in episode_charts(session.level) if each in ("return", "steps", "cumulative")]
        self.charts = measured * self.controls + ["error"] * bool(targets)
        self.work = submit(_run_and_survey, session.level, self.experiments, targets, self.stop, self._latest.append)

    def bindings(self) -> Sequence[Key]:
        label, action = ("run again", self.begin) if self.finished else ("cancel", self.stop.set)
        return [
            Key("Space", "space", label, action),
            Key("←", "left", "fewer episodes", lambda: self.lengthen(-1)),
            Key("→", "right", "more episodes", lambda: self.lengthen(1)),
            *[Key("G", "g", "next chart", self.next_chart)] * (len(self.charts) > 1),
        ]

    def next_chart(self) -> None:
        self.chart = chart_after(self.charts, self.chart)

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
        traffic = tuple(Traffic(it.moves, it.shares, self.colours[each], each) for each, it in found.items())
        stage = max((each.stage for each in found.values()), default=0)
        return Scene(self.setup.level.all_stages[stage], traffic=traffic)

    def panels(self) -> Sequence[Painter]:
        return self._draw_routes, self._draw_curves

    def _draw_progress(self, ui: Ui, room: Rect) -> None:
        experiments = self.experiments.values()
        done = sum(each.episodes_done for each in experiments) / (SEEDS * self.episodes * len(experiments))
        if done < 1:
            line, compiling = take_top(room, ui.px(20)), not all(each.code.decided for each in experiments)
            text = "cancelled" if self.finished else "compiling…" if compiling else f"{done:.0%}"
            ui.label(text, take_right(line, ui.px(90)).midright, 13, ui.theme.quiet, anchor="right")
            bar = line.inflate(0, -ui.px(13))
            ui.fill(ui.theme.raised, bar, 3)
            ui.fill(ui.theme.accent, take_left(bar, round(bar.width * done)), 3)

    def _draw_routes(self, ui: Ui, rect: Rect) -> None:
        inside = ui.panel(
            rect, f"{'Greedy policies' if self.controls else 'Estimates'} after {self.episodes:,} episodes"
        )
        self._draw_progress(ui, inside)
        for slot, column in zip(self.experiments, columns(inside, [1] * len(self.experiments), ui.px(18)), strict=True):
            self._draw_column(slot, ui, column)

    def _draw_column(self, slot: int, ui: Ui, room: Rect) -> None:
        found, name, colour = self.surveys.get(slot), self.names[slot], ui.theme.legible(self.colours[slot])
        title = ui.first_fitting([f"{name}, {counted(found.runs if found else 0, 'seed')}"], 13, room.width, True)
        ui.label(title or name, take_top(room, ui.px(22)).midleft, 13, colour, room=room.width, bold=True)
        routes, most = found.routes if found else [], min(MAX_ROUTES, room.height // ui.px(20))
        if len(routes) > most:
            routes = [*routes[: most - 1], ("others", sum(share for _, share in routes[most - 1 :]))][:most]
        height = min(ui.px(26), room.height // max(most, 1))
        for route, share in routes:
            line = take_top(room, height)
            ui.fill(ui.theme.raised, Rect(line.topleft, (max(2, round(line.width * share)), height - 2)), 4)
            line.inflate_ip(-ui.px(10), -2)
            ui.label(percent(share), take_right(line, ui.px(50), ui.px(8)).midright, 13, bold=True, anchor="right")
            wordings = [route.replace("-", "−"), route.split(",")[0], route.split()[-1]]
            ui.label(ui.first_fitting(wordings, 13, line.width), line.midleft, 13)

    def _draw_curves(self, ui: Ui, rect: Rect) -> None:
        inside, name = ui.panel(rect), chart_after(self.charts, self.chart, 0)
        chart, unit = CHARTS[name], "steps" if CHARTS[name].by_steps else "episodes"
        title = f"{chart.title.split(',')[0]}, mean and 95% band"
        draw_heading(ui, inside, title, self.charts, name, partial(setattr, self, "chart"))
        series = [
            Series(self.names[slot], ui.theme.legible(self.colours[slot]), *found.curves[name])
            for slot, found in self.surveys.items()
            if name in found.curves
        ]
        if axes := draw_chart(ui, inside, series, unit, chart):
            stages = [each.count for each in self.setup.level.stages if each.unit == unit and each.count < axes.end]
            draw_marks(ui, axes, [(count, "new map") for count in stages])
