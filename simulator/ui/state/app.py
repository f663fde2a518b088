"""The state of the window, and how it moves on from frame to frame."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pygame import Surface

from simulator.background import Latest
from simulator.errors import InputError
from simulator.explain.caveats import divergence, level_remarks
from simulator.explain.charts import is_charted_against_exact
from simulator.judging.answers import BackgroundSolver, ExactAnswer, answer_to
from simulator.judging.targets import target_of
from simulator.session.checkpoints import Setup
from simulator.session.runner import Runner
from simulator.session.timeline import Goal, Session
from simulator.settings import Settings
from simulator.ui.board.camera import Camera
from simulator.ui.board.display import Display
from simulator.ui.board.walker import is_eventful
from simulator.ui.state.document import Document
from simulator.ui.state.pace import Pace
from simulator.ui.state.runs import KeptRun, Runs
from simulator.ui.state.screen import Dialog, Mode, Stage
from simulator.world.level import Level
from simulator.world.world import Cell

MIN_MESSAGE_SECONDS, LETTERS_A_SECOND = 5, 12
FASTEST_READABLE = 2  # steps a second
SLOW_TO_SOLVE = 10_000  # cells


class Message(NamedTuple):
    text: str = ""
    is_error: bool = False
    until: float = 0.0


def slow_start_notice(level: Level, settings: Sequence[Settings]) -> str:
    """Names the slow work that these settings need before the run can start; usually there is none."""
    solves = any(each.in_effect.policy == "optimal" for each in settings)
    return "Working out the optimal policy…" if solves and level.cells.size > SLOW_TO_SOLVE else ""


class App:
    session: Session
    document: Document
    solved: list[ExactAnswer | None]  # the latest for each slot

    def __init__(self, session: Session, document: Document, display: Display) -> None:
        self.display, self.running = display, True
        self.mode: Mode | None = None  # a drawer, or a way of using the map
        self.lesson: Mode | None = None  # the open lesson, which is the mode whenever no other is
        self.lesson_file = Path("my-lesson.toml")  # the last that a scene was added to
        self.dialog: Dialog | None = None
        self.stage: Stage = "everything"
        self.pointed: Cell | None = None
        self.both = True  # whether a changed setting applies to both runners
        self.revision = 0  # counts everything that calls for a redraw, other than the run going on
        self._solvers = (BackgroundSolver(), BackgroundSolver())
        self.next_file_check = 0.0
        self._warned: set[str] = set()
        self._remarks, self.remark = Latest[str](patience=0.005), ""
        self.show_now: Callable[[], Surface | None] = lambda: None  # draws the window at once, and returns it
        self.let_go: Callable[[], None] | None = None  # in a notebook, Esc gives back the keyboard and does not quit
        self.runs = Runs()
        self._begin(session, document, display.shown)

    def begin(self, session: Session, document: Document, shown: int = 0, keep: bool = True) -> None:
        """Go over to another level or snapshot. If the old run is kept, that can be undone."""
        if keep:
            self.runs.keep(self._run)
        self._begin(session, document, shown)

    def return_to_run(self, back: bool) -> None:
        run = self.runs.swap(self._run, back)
        self._begin(run.session, run.document, run.shown)
        self.both, self.pace, self.camera = run.both, run.pace, run.camera
        self.pace.phase = 1.0

    @property
    def _run(self) -> KeptRun:
        return KeptRun(self.session, self.document, self.display.shown, self.both, self.pace, self.camera)

    def _begin(self, session: Session, document: Document, shown: int) -> None:
        self.session, self.document, self.display.shown = session, document, shown
        self.pace, self.camera, self.message = Pace(tour=None if session.tick else 0.0), Camera(), Message()
        self.goal: Goal | None = None  # a moment to reach as fast as possible, whatever the pace
        self.pointed, self.solved = None, [None, None]
        self.both = session.runners[0].method != session.runners[1].method
        if self.mode and not self.mode.outlives_level:
            self.open(None)
        self.redraw()

    @property
    def runner(self) -> Runner:
        return self.session.runners[self.display.shown]

    @property
    def answers(self) -> list[ExactAnswer | None]:
        """The exact answers to show on the map."""
        return [each if self.display.exact else None for each in self.targets]

    @property
    def targets(self) -> list[ExactAnswer | None]:
        """The exact answers that are known. A predictor's chart needs one even when the map does not show it."""
        pairs = zip(self.solved, self.session.runners, strict=True)
        return [each if each and each.world is runner.world else None for each, runner in pairs]

    @property
    def held(self) -> bool:
        """Whether something open keeps the run from going on."""
        return self.dialog is not None or (self.mode is not None and self.mode.holds_run)

    @property
    def step_by_step(self) -> bool:
        return self.held or self.pace.watchable

    @property
    def shows_working(self) -> bool:
        """Whether a step lasts long enough to read the numbers of its update."""
        return self.held or self.pace.paused or self.pace.speed <= FASTEST_READABLE

    @property
    def at_rest(self) -> bool:
        return (self.pace.paused or self.held or self.session.stopped) and self.goal is None and self.pace.phase >= 1

    def redraw(self) -> None:
        self.revision += 1

    def tell(self, text: str, is_error: bool = False, lasting: bool = False) -> None:
        """Show a message for long enough to read it or, if `lasting`, until it is clicked or replaced."""
        seconds = math.inf if lasting else MIN_MESSAGE_SECONDS + len(text) / LETTERS_A_SECOND
        self.message = Message(text, is_error, time.monotonic() + seconds)
        self.redraw()

    def clear_message(self) -> None:
        self.message = Message()
        self.redraw()

    @contextmanager
    def reporting(self, lasting: bool = False) -> Iterator[None]:
        """Bad input ends in a message, and the run goes on."""
        try:
            yield
        except InputError as error:
            self.tell(str(error), is_error=True, lasting=lasting)

    @contextmanager
    def announcing(self, work: str) -> Iterator[None]:
        """Show this message, unless it is empty, during work that blocks the window."""
        if work:
            self.tell(work)
            self.show_now()
        try:
            yield
        finally:
            if work and self.message.text == work:
                self.clear_message()

    def open(self, mode: Mode | None) -> None:
        if self.mode:
            self.mode.close()
        self.mode = mode or self.lesson
        if mode:
            mode.dismiss = lambda: self.open(None) if self.mode is mode else None

    def ask(self, dialog: Dialog | None) -> None:
        self.dialog = dialog
        self.redraw()
        if dialog:
            dialog.dismiss = lambda: self.ask(None) if self.dialog is dialog else None

    def advance(self, seconds: float, budget: float) -> None:
        """Let so many seconds of the window's time pass, computing for about `budget` at most."""
        session, pace, runner = self.session, self.pace, self.runner
        if not self.held and self.goal is None and (shortfall := pace.follow_tour(seconds, session.runners)):
            self.tell(shortfall)
        due = pace.due(seconds, is_eventful(runner), held=self.held or self.goal is not None or session.stopped)
        before = [each.stopped for each in session.runners]
        try:
            if self.goal and self.dialog is None:
                self.goal = None if session.pursue(self.goal, budget) else self.goal
            elif due:
                pace.take(due, session, self.display.shown, budget)
        except InputError as error:  # from the user's own rule
            self.goal, pace.paused = None, True
            self.tell(str(error), is_error=True, lasting=True)
        for each, had_stopped in zip(session.runners, before, strict=True):
            if not had_stopped and (explanation := divergence(each)):
                self.goal, pace.paused = None, True
                self.tell(explanation, is_error=True)

    def poll(self) -> None:
        """Take up what has happened in the background: compiling, solving, and remarks on the level."""
        self._follow_compiler()
        answers = [
            solver.answer(runner) if self._needs_answer(runner) else None
            for solver, runner in zip(self._solvers, self.session.runners, strict=True)
        ]
        subject = self.session.level, self.runner.settings.gamma
        remark = self._remarks.get(subject, partial(level_remarks, *subject)) or ""
        if remark != self.remark or any(new is not old for new, old in zip(answers, self.solved, strict=True)):
            self._announce_remark(remark)
            self.solved, self.remark, self.revision = answers, remark, self.revision + 1
        if self.message.text and time.monotonic() > self.message.until:
            self.clear_message()
        if self.mode:
            self.mode.poll()

    def solve_now(self) -> None:
        """Wait for the exact answers, as a picture must."""
        self.solved = [
            answer_to(target_of(runner), runner.method) if self._needs_answer(runner) else None
            for runner in self.session.runners
        ]

    def _needs_answer(self, runner: Runner) -> bool:
        return self.display.exact or is_charted_against_exact(runner)

    def _announce_remark(self, remark: str) -> None:
        """A new remark is shown at once, even where a hint has its usual place. It never hides another message."""
        if remark != self.remark and self.message.text in ("", self.remark):
            self.tell(remark, is_error=True)

    def _follow_compiler(self) -> None:
        for runner in self.session.runners:
            runner.compile()
            if (failure := runner.compile_failure) and failure not in self._warned and self.pace.speed == math.inf:
                self._warned.add(failure)
                self.tell(f"Running as plain Python, which is slower: {failure}")

    @property
    def solving(self) -> str:
        """Why there is no exact answer to show yet."""
        return self._solvers[self.display.shown].failure or "Working out the exact answer…"

    def keeps_learning(self, setup: Setup) -> list[bool]:
        """For each runner, whether it could go on under this setup with what it has learned."""
        pairs = zip(self.session.runners, setup.settings, strict=True)
        return [runner.can_take(setup.level, settings) for runner, settings in pairs]

    def change(self, setup: Setup, label: str) -> None:
        """Go on under another level or settings. If a runner has to start afresh, that can be undone."""
        self.goal, session, before = None, self.session, self.session.level
        replaced = None if all(self.keeps_learning(setup)) else self._run._replace(session=session.copy())
        with self.announcing(slow_start_notice(*setup)):
            session.change(setup, label)
        self.document.derive(before, setup.level)
        if replaced:
            self.runs.keep(replaced)
        self.redraw()

    def start(self, setup: Setup) -> Session:
        with self.announcing(slow_start_notice(*setup)):
            return Session.start(setup)

    def restart(self, setup: Setup | None = None) -> None:
        old, new = self.session, self.start(setup or self.session.setup)
        if old.last_tick or old.setup != new.setup:
            self.runs.keep(self._run)
        self.session, self.goal, self.pace.phase = new, None, 1.0
        self.tell("Started afresh. Ctrl+Z brings back the run that this replaced." if old.last_tick else "")
