"""The state of the window, and what can be done to the run."""

import math
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from algorithms.planning.sweep import Sweep
from algorithms.table import find_algorithm
from simulator.errors import InputError
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, Value
from simulator.training.answers import Answer, Oracle
from simulator.training.caveats import divergence
from simulator.training.checkpoints import Setup
from simulator.training.learner import Learner
from simulator.training.runner import Runner
from simulator.training.session import Goal, Session
from simulator.ui import filing
from simulator.ui.board.camera import Camera
from simulator.ui.board.walker import is_eventful
from simulator.ui.display import Display, describe
from simulator.ui.document import Document
from simulator.ui.pace import TOUR_EPISODES, Pace
from simulator.ui.screens.screen import Screen
from simulator.world.level import Cell, Level
from simulator.world.reach import remarks

WATCH_SECONDS = 0.4  # between looks at the level file


class Message(NamedTuple):
    text: str = ""
    is_error: bool = False
    until: float = 0.0


class App:
    session: Session
    document: Document
    solved: list[Answer | None]  # the latest for each slot

    def __init__(self, session: Session, document: Document, display: Display) -> None:
        self.display, self.running = display, True
        self.mode: Screen | None = None  # a drawer, or a way of using the map
        self.dialog: Screen | None = None
        self.pointed: Cell | None = None
        self.both = True  # whether a changed setting applies to both runners
        self.revision = 0  # counts everything that calls for a redraw, other than the run going on
        self._oracles = (Oracle(), Oracle())
        self._next_watch = 0.0
        self._warned: set[str] = set()
        self._remarked: tuple[Level | None, list[str]] = (None, [])
        self._looking: threading.Thread | None = None
        self.begin(session, document, display.shown)

    def begin(self, session: Session, document: Document, shown: int = 0) -> None:
        """Go over to another level or snapshot."""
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
    def answers(self) -> list[Answer | None]:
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

    def tell(self, text: str, is_error: bool = False, seconds: float = 6) -> None:
        self.message = Message(text, is_error, time.monotonic() + seconds)
        self.revision += 1

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Bad input ends in a message, and the run goes on."""
        try:
            yield
        except InputError as error:
            self.tell(str(error), is_error=True, seconds=12)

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
        else:
            filing.leave(self)

    def go_on(self, seconds: float, budget: float) -> None:
        """Let so many seconds of the window's time pass, computing for about `budget` at most."""
        session, pace, runner = self.session, self.pace, self.runner
        if not self.held and self.goal is None:
            pace.follow_tour(
                seconds, all(each.stopped or each.now.episodes >= TOUR_EPISODES for each in session.runners)
            )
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
            self.tell(str(error), is_error=True, seconds=math.inf)
        for each, had_stopped in zip(session.runners, before, strict=True):
            if not had_stopped and (explanation := divergence(each)):
                self.goal, pace.paused = None, True
                self.tell(explanation, is_error=True, seconds=30)

    def look_around(self) -> None:
        """Take up what has happened in the background: compiling, solving, and changes to the level file."""
        runners, now = self.session.runners, time.monotonic()
        for runner in runners:
            runner.hurry(wait=False)
            if runner.engine.failure and runner.engine.failure not in self._warned and self.pace.speed == math.inf:
                self._warned.add(runner.engine.failure)
                self.tell(f"Running as plain Python, which is slower: {runner.engine.failure}")
        answers = [
            oracle.answer(runner) if self.display.exact else None
            for oracle, runner in zip(self._oracles, runners, strict=True)
        ]
        if any(new is not old for new, old in zip(answers, self.solved, strict=True)):
            self.solved, self.revision = answers, self.revision + 1
        self._look_for_remarks()
        if self.message.text and now > self.message.until:
            self.message, self.revision = Message(), self.revision + 1
        if now >= self._next_watch and self.dialog is None:
            self._next_watch = now + WATCH_SECONDS
            if self.document.changed_on_disk():
                try:
                    filing.reload_level(self)
                except InputError as error:
                    self.tell(str(error), is_error=True, seconds=math.inf)
        if self.mode:
            self.mode.look_around()

    def _look_for_remarks(self) -> None:
        """Whether a terminal can be reached takes a moment to find out on a large level."""

        def look(level: Level) -> None:
            self._remarked = level, remarks(level)
            self.revision += 1

        if self._remarked[0] is not self.session.level and not (self._looking and self._looking.is_alive()):
            self._looking = threading.Thread(target=look, args=(self.session.level,), daemon=True)
            self._looking.start()
            self._looking.join(0.005)

    @property
    def remarks(self) -> list[str]:
        level, found = self._remarked
        return found if level is self.session.level else []

    @property
    def solving(self) -> str:
        """Why there is no exact answer to show yet."""
        return self._oracles[self.display.shown].failure or "Working out the exact answer…"

    def change(self, setup: Setup, label: str) -> None:
        self.goal = None
        self.session.change(setup, label)
        self.revision += 1

    def value_of(self, name: str) -> Value:
        return self.session.level.rules.get(name) if name in RULE_SETTINGS else self.runner.settings.get(name)

    def set(self, name: str, value: Value) -> None:
        """Change one setting of the level, or of the runners that changes apply to."""
        level, settings = self.session.setup
        if name in RULE_SETTINGS:
            changed = Setup(level.changed({name: value}), settings) if value != level.rules.get(name) else None
            label = f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        else:
            changed, label = self._with({name: value}), describe(self.runner.settings.changed({name: value}), name)
        if changed and changed != self.session.setup:
            both_restart = not any(
                runner.can_take(each) for runner, each in zip(self.session.runners, changed.settings, strict=True)
            )
            if both_restart and changed.settings[self.display.shown].in_effect.policy != "learner":
                self.restart(changed)
            else:
                self.change(changed, label)

    def _with(self, values: Mapping[str, Value]) -> Setup:
        level, settings = self.session.setup
        reached = [self.both or slot == self.display.shown for slot in range(len(settings))]
        return Setup(
            level, tuple(each.changed(values) if yes else each for each, yes in zip(settings, reached, strict=True))
        )

    def nudge(self, name: str, by: int) -> None:
        """Go to a setting's next word or stop."""
        value = self.value_of(name)
        self.set(
            name, max(0, min(int(value) + by, 2**32 - 1)) if name == "seed" else ALL_SETTINGS[name].after(value, by)
        )

    @property
    def exploration_setting(self) -> str:
        """The setting that ↑ and ↓ change."""
        return "temperature" if "temperature" in self.runner.settings.applicable else "epsilon"

    def explore(self, by: int) -> None:
        name = self.exploration_setting
        if name not in self.runner.settings.applicable:
            raise InputError(f"{self.runner.method.title} makes no use of ε here.")
        self.nudge(name, by)

    def choose_algorithm(self, name: str) -> None:
        """Both start afresh, for a fair race; but one that evaluates a policy leaves the other what it knows."""
        level, settings = self.session.setup
        pair = tuple(
            replace(each, algorithm=name) if slot == self.display.shown else each for slot, each in enumerate(settings)
        )
        self.both = pair[0].algorithm != pair[1].algorithm
        if find_algorithm(name).target == "policy" and name != self.runner.settings.algorithm:
            self.change(Setup(level, pair), find_algorithm(name).title)
        else:
            self.restart(Setup(level, pair))
        if not self.both:
            self.tell("Both are the same algorithm, so a changed setting now applies only to the one in front.")

    def restart(self, setup: Setup | None = None) -> None:
        self.session, self.goal, self.pace.phase = Session.start(setup or self.session.setup), None, 1.0
        self.message = Message()
        self.revision += 1

    def reseed(self) -> None:
        level, settings = self.session.setup
        seed = (settings[0].seed + 1 + secrets.randbelow(9999)) % 10_000
        self.restart(Setup(level, tuple(replace(each, seed=seed) for each in settings)))

    def pause(self) -> None:
        self.pace.paused, self.goal = self.goal is not None or not self.pace.paused, None

    def seek(self, goal: Goal, animated: bool = False) -> None:
        """Pause, and go to a moment: at once if it is near, and otherwise over the next frames."""
        self.pace.paused, self.pace.phase = True, 0.0 if animated else 1.0
        self.goal = goal
        self.go_on(0.0, 0.03)

    def step(self) -> None:
        self.seek(Goal(self.session.tick + 1), animated=True)

    def finish_episode(self) -> None:
        self.seek(Goal(slot=self.display.shown, episodes=self.runner.now.episodes + 1))

    def step_back(self) -> None:
        tick = self.goal.tick if self.goal and self.goal.tick <= self.session.last_tick else self.session.tick
        if tick <= self.session.first_tick:
            self.tell("This is as far back as the run goes.")
        self.seek(self.session.rewind(tick - 1))

    def go_to_episode(self, episodes: int) -> None:
        self.seek(self.session.rewind_to_episode(self.display.shown, max(0, episodes)))

    def episode_back(self) -> None:
        now = self.runner.now
        under_way = now.position if isinstance(now, Sweep) else now.episode_steps
        self.go_to_episode(now.episodes - (0 if under_way else 1))

    def go_to_present(self) -> None:
        self.seek(self.session.rewind(self.session.last_tick))
