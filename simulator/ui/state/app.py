"""The state of the window, and how it moves on from frame to frame."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from simulator.errors import InputError
from simulator.explain.caveats import divergence
from simulator.judging.answers import BackgroundSolver, ExactAnswer
from simulator.session.checkpoints import Setup
from simulator.session.learner import Learner
from simulator.session.runner import Runner
from simulator.session.timeline import Goal, Session
from simulator.settings import Settings
from simulator.ui.actions import files as filing
from simulator.ui.board.camera import Camera
from simulator.ui.board.display import Display
from simulator.ui.board.walker import is_eventful
from simulator.ui.state.document import Document
from simulator.ui.state.pace import Pace
from simulator.ui.state.remarks import Remarks
from simulator.ui.state.runs import Run, Runs
from simulator.ui.state.screen import Screen
from simulator.ui.window import desktop
from simulator.world.level import Level
from simulator.world.world import Cell

WATCH_SECONDS = 0.4  # between looks at the level file
LEAST_MESSAGE_SECONDS, LETTERS_A_SECOND = 5, 12
SLOW_TO_SOLVE = 10_000  # cells


class Message(NamedTuple):
    text: str = ""
    is_error: bool = False
    until: float = 0.0


def wait_for(level: Level, settings: Sequence[Settings]) -> str:
    """What a run has to wait for before it can go on under these settings; usually nothing."""
    solves = any(each.in_effect.policy == "optimal" for each in settings)
    return "Working out the optimal policy…" if solves and level.cells.size > SLOW_TO_SOLVE else ""


class App:
    session: Session
    document: Document
    solved: list[ExactAnswer | None]  # the latest for each slot

    def __init__(self, session: Session, document: Document, display: Display) -> None:
        self.display, self.running = display, True
        self.mode: Screen | None = None  # a drawer, or a way of using the map
        self.dialog: Screen | None = None
        self.pointed: Cell | None = None
        self.both = True  # whether a changed setting applies to both runners
        self.revision = 0  # counts everything that calls for a redraw, other than the run going on
        self._oracles = (BackgroundSolver(), BackgroundSolver())
        self._next_watch = 0.0
        self._warned: set[str] = set()
        self._remarks, self.remark = Remarks(), ""
        self.show_now: Callable[[], None] = lambda: None  # draws without waiting for the frame to end
        self.runs = Runs()
        self._begin(session, document, display.shown)

    def begin(self, session: Session, document: Document, shown: int = 0) -> None:
        """Go over to another level or snapshot."""
        self.runs.keep(self._run)
        self._begin(session, document, shown)

    def return_to_run(self, back: bool) -> None:
        run = self.runs.swap(self._run, back)
        self._begin(run.session, run.document, run.shown)
        self.both, self.pace, self.camera = run.both, run.pace, run.camera
        self.pace.phase = 1.0

    @property
    def _run(self) -> Run:
        return Run(self.session, self.document, self.display.shown, self.both, self.pace, self.camera)

    def _begin(self, session: Session, document: Document, shown: int) -> None:
        self.session, self.document, self.display.shown = session, document, shown
        self.pace, self.camera, self.message = Pace(tour=None if session.tick else 0.0), Camera(), Message()
        self.goal: Goal | None = None  # being sought, whatever the pace
        self.pointed, self.solved = None, [None, None]
        self.both = session.runners[0].method != session.runners[1].method
        if self.mode and not self.mode.outlives_level:
            self.open(None)
        self.revision += 1

    @property
    def runner(self) -> Runner:
        return self.session.runners[self.display.shown]

    @property
    def answers(self) -> list[ExactAnswer | None]:
        """The exact answers to show."""
        return [
            each if each and self.display.exact and each.level is self.session.level else None for each in self.solved
        ]

    @property
    def held(self) -> bool:
        """Whether something open keeps the run from going on."""
        return self.dialog is not None or (self.mode is not None and self.mode.holds_run)

    @property
    def step_by_step(self) -> bool:
        return self.held or self.pace.watchable

    @property
    def at_rest(self) -> bool:
        return (self.pace.paused or self.held or self.session.stopped) and self.goal is None and self.pace.phase >= 1

    def tell(self, text: str, is_error: bool = False, lasting: bool = False) -> None:
        """Show a message for long enough to read it or, if `lasting`, until it is clicked or replaced."""
        seconds = math.inf if lasting else LEAST_MESSAGE_SECONDS + len(text) / LETTERS_A_SECOND
        self.message = Message(text, is_error, time.monotonic() + seconds)
        self.revision += 1

    def clear_message(self) -> None:
        self.message = Message()
        self.revision += 1

    @contextmanager
    def reporting(self, lasting: bool = False) -> Iterator[None]:
        """Bad input ends in a message, and the run goes on."""
        try:
            yield
        except InputError as error:
            self.tell(str(error), is_error=True, lasting=lasting)

    @contextmanager
    def announcing(self, work: str) -> Iterator[None]:
        """Name work, if there is any, that will keep the window from answering."""
        if work:
            self.tell(work)
            self.show_now()
        try:
            yield
        finally:
            if work and self.message.text == work:
                self.clear_message()

    def open(self, mode: Screen | None) -> None:
        if self.mode:
            self.mode.close()
        self.mode = mode

    def toggle(self, kind: type[Screen]) -> None:
        self.open(None if isinstance(self.mode, kind) else kind(self))

    def ask(self, dialog: Screen | None) -> None:
        self.dialog = dialog
        self.revision += 1

    def escape(self) -> None:
        if self.mode:
            self.open(None)
        elif self.display.size_in_window:
            desktop.toggle_full_screen(self.display)
        else:
            filing.ask_to_leave(self)

    def go_on(self, seconds: float, budget: float) -> None:
        """Let so many seconds of the window's time pass, computing for about `budget` at most."""
        session, pace, runner = self.session, self.pace, self.runner
        if not self.held and self.goal is None and (shortfall := pace.follow_tour(seconds, session.runners)):
            self.tell(shortfall)
        eventful = isinstance(runner, Learner) and is_eventful(runner)
        due = pace.due(seconds, eventful, held=self.held or self.goal is not None or session.stopped)
        before = [each.stopped for each in session.runners]
        try:
            if self.goal and self.dialog is None:
                self.goal = None if session.pursue(self.goal, budget) else self.goal
            elif due:
                session.pursue(Goal(session.tick + due), budget)
        except InputError as error:  # from the user's own rule
            self.goal, pace.paused = None, True
            self.tell(str(error), is_error=True, lasting=True)
        for each, had_stopped in zip(session.runners, before, strict=True):
            if not had_stopped and (explanation := divergence(each)):
                self.goal, pace.paused = None, True
                self.tell(explanation, is_error=True)

    def poll(self) -> None:
        """Take up what has happened in the background: compiling, solving, and changes to the level file."""
        self._follow_compiler()
        answers = [
            oracle.answer(runner) if self.display.exact else None
            for oracle, runner in zip(self._oracles, self.session.runners, strict=True)
        ]
        remark = self._remarks.on(self.session.level, self.runner.settings.gamma)
        if remark != self.remark or any(new is not old for new, old in zip(answers, self.solved, strict=True)):
            self._announce_remark(remark)
            self.solved, self.remark, self.revision = answers, remark, self.revision + 1
        if self.message.text and time.monotonic() > self.message.until:
            self.clear_message()
        self._watch_file()
        if self.mode:
            self.mode.poll()

    def _announce_remark(self, remark: str) -> None:
        """A new remark is shown at once, even where a hint has its usual place. It never hides another message."""
        if remark != self.remark and self.message.text in ("", self.remark):
            self.tell(remark, is_error=True)

    def _follow_compiler(self) -> None:
        for runner in self.session.runners:
            runner.compile()
            if (
                runner.batch.code.failure
                and runner.batch.code.failure not in self._warned
                and self.pace.speed == math.inf
            ):
                self._warned.add(runner.batch.code.failure)
                self.tell(f"Running as plain Python, which is slower: {runner.batch.code.failure}")

    def _watch_file(self) -> None:
        if time.monotonic() < self._next_watch or self.dialog:
            return
        self._next_watch = time.monotonic() + WATCH_SECONDS
        if self.document.changed_on_disk():
            with self.reporting(lasting=True):
                filing.reload_level(self)

    @property
    def solving(self) -> str:
        """Why there is no exact answer to show yet."""
        return self._oracles[self.display.shown].failure or "Working out the exact answer…"

    def change(self, setup: Setup, label: str) -> None:
        """Go on under another level or settings. If a runner has to start afresh, that can be undone."""
        self.goal, session, before = None, self.session, self.session.level
        goes_on = all(
            runner.can_take(setup.level, each) for runner, each in zip(session.runners, setup.settings, strict=True)
        )
        replaced = None if goes_on else self._run._replace(session=session.copy())
        with self.announcing(wait_for(*setup)):
            session.change(setup, label)
        self.document.derive(before, setup.level)
        if replaced:
            self.runs.keep(replaced)
        self.revision += 1

    def start(self, setup: Setup) -> Session:
        with self.announcing(wait_for(*setup)):
            return Session.start(setup)

    def restart(self, setup: Setup | None = None) -> None:
        old, new = self.session, self.start(setup or self.session.setup)
        if old.last_tick or old.setup != new.setup:
            self.runs.keep(self._run)
        self.session, self.goal, self.pace.phase = new, None, 1.0
        self.tell("Started afresh. Ctrl+Z brings back the run that this replaced." if old.last_tick else "")
