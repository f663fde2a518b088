"""Two runners in step, on a timeline that can be rewound.

Time is counted in ticks, and in one tick each runner takes one step. A run is fixed by its origin and by what was
done to it at which tick, so any earlier moment is reached by replaying from a checkpoint.
"""

import bisect
import copy
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from algorithms.engine.batch import FOR_EVER
from simulator.errors import InputError
from simulator.formatting import counted
from simulator.session.checkpoints import Checkpoint, Checkpoints, Setup
from simulator.session.create_runner import check_policy, resume, retuned, start
from simulator.session.history import History
from simulator.session.learner import Learner
from simulator.session.runner import Runner
from simulator.session.stride import Stride
from simulator.world.level import Level

CHECKPOINT_SECONDS = 0.015  # of computing between checkpoints, which is what a step back may have to redo
COASTING_TICKS = 2048
MAX_NOTES = 200
MAX_EVENTS = 20_000
MAX_EVENT_CELLS = 20_000_000  # of the maps that edits leave behind


class Entry(NamedTuple):
    """A state's row of values, typed in by hand. It is for those runners in `slots` whose rows have its length."""

    slots: tuple[int, ...]
    state: int
    values: tuple[float, ...]


class Change(NamedTuple):
    """Applies on arriving at its tick."""

    tick: int
    setup: Setup
    entry: Entry | None = None  # in place of a change to the setup


class Move(NamedTuple):
    """The step that leaves this tick is driven."""

    slot: int
    action: int


class Note(NamedTuple):
    """A change, as the chart marks it."""

    tick: int
    episodes: tuple[int, ...]
    label: str


class Goal(NamedTuple):
    """Stop at this tick, or when the runner in this slot has finished so many episodes or improvements."""

    tick: int = FOR_EVER
    slot: int = 0
    episodes: int = FOR_EVER
    improvements: int | None = None  # of a planner's policy


class Session:
    tick: int
    last_tick: int  # the furthest reached
    setup: Setup
    born: list[int]

    def __init__(self, origin: Checkpoint, notes: Sequence[Note] = ()) -> None:
        self.runners: list[Runner] = []
        self.notes = list(notes)
        self.interventions = 0  # counts all that has been done to it by hand
        self._begin_at(origin)
        self._restore(origin)

    @classmethod
    def start(cls, setup: Setup) -> "Session":
        return cls(Checkpoint(0, setup, (), (0,) * len(setup.settings)))

    @property
    def level(self) -> Level:
        return self.setup.level

    @property
    def first_tick(self) -> int:
        return self._origin.tick

    @property
    def in_the_past(self) -> bool:
        return self.tick < self.last_tick

    @property
    def stopped(self) -> bool:
        return not self.in_the_past and all(runner.stopped for runner in self.runners)

    @property
    def setups_ahead(self) -> list[Setup]:
        """Those that a rewind has left in the future."""
        return [change.setup for change in self._changes[self._changes_up_to(self.tick) :]]

    @property
    def size(self) -> int:
        """Roughly the bytes that it holds."""
        tables = sum(array.nbytes for runner in self.runners for array in runner.arrays().values())
        return tables + self._checkpoints.size + self._origin.size

    def copy(self) -> "Session":
        """The same run at the same moment, with its past and future. A change to one does not reach the other."""
        twin = copy.copy(self)
        twin.notes, twin._checkpoints, twin._changes = self.notes.copy(), self._checkpoints.copy(), self._changes.copy()
        twin._moves, twin._move_ticks, twin.runners = self._moves.copy(), self._move_ticks.copy(), []
        twin._restore(self.checkpoint())
        return twin

    def whole_history(self, slot: int) -> History:
        """A runner's history, with the part that a rewind has left ahead."""
        if self.in_the_past and self._furthest[slot][0] == self._lineage(slot):
            return self._furthest[slot][1]
        return self.runners[slot].history

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.tick, self.setup, tuple(runner.save() for runner in self.runners), tuple(self.born))

    def reached(self, goal: Goal) -> bool:
        runner = self.runners[goal.slot]
        if goal.improvements is not None and (runner.stopped or runner.counters.improvements >= goal.improvements):
            return True
        waits_in_vain = goal.episodes != FOR_EVER and runner.stopped and not self.in_the_past
        return self.tick >= goal.tick or runner.counters.episodes >= goal.episodes or waits_in_vain or self.stopped

    def pursue(self, goal: Goal, seconds: float = math.inf) -> bool:
        """Go forward, for about so long at most. Returns whether the goal was reached."""
        deadline = time.perf_counter() + seconds
        while not self.reached(goal):
            began, before = time.perf_counter(), self.tick
            self._advance(min(self._stride.steps, goal.tick - self.tick), goal)
            ended = time.perf_counter()
            self._stride.took(self.tick - before, ended - began)
            self._unsaved_seconds += ended - began
            if self._unsaved_seconds > max(CHECKPOINT_SECONDS, 100 * self._saving_seconds):
                self._save()
            if ended > deadline:
                break
        return self.reached(goal)

    def coast(self) -> None:
        """End a fast stretch a little past a checkpoint, so that stepping back is quick even where they are rare."""
        if self._unsaved_seconds > 2 * CHECKPOINT_SECONDS and not self.in_the_past:
            self._save()
            self.pursue(Goal(self.tick + COASTING_TICKS), CHECKPOINT_SECONDS)

    def rewind(self, tick: int) -> Goal:
        """Jump to the last checkpoint up to a tick. Pursuing the goal returned arrives there exactly."""
        tick = max(tick, self.first_tick)
        checkpoint = self._checkpoints.latest(tick) or self._origin
        if tick < self.tick or checkpoint.tick > self.tick:
            self._leave_for(checkpoint)
        self._save_at = tick - 256 if tick - self.tick > COASTING_TICKS else -1  # so that further steps back are quick
        return Goal(tick)

    def rewind_to_episode(self, slot: int, episodes: int) -> Goal:
        """Likewise, to the moment at which a runner had finished so many episodes."""
        born = self.born[slot]
        earlier = [
            each.tick
            for each in self._checkpoints.saved
            if each.born[slot] == born and each.states[slot].episodes < episodes
        ]
        self.pursue(self.rewind(max(earlier, default=born)))
        return Goal(self.last_tick, slot, episodes)

    def change(self, setup: Setup, label: str) -> None:
        """Go on from here under a new level or settings. Whatever a rewind had left ahead is dropped."""
        for runner, settings in zip(self.runners, setup.settings, strict=True):
            check_policy(setup.level, settings)
            if not settings.method.built_in and (settings.method.plans or not runner.can_take(setup.level, settings)):
                start(setup.level, settings)  # if a user's code refuses it, nothing has changed yet
        self._edited_cells += setup.level.cells.size * len(setup.level.maps) if setup.level is not self.level else 0
        self._record(Change(self.tick, setup), label)

    def enter(self, entry: Entry) -> None:
        """Go on from here with some values replaced. Whatever a rewind had left ahead is dropped."""
        if not (takers := tuple(slot for slot in entry.slots if self.runners[slot].row_length == len(entry.values))):
            runner = self.runners[entry.slots[0]]
            has = (
                f"has {counted(runner.row_length, 'value')} in a cell"
                if runner.row_length
                else "has no table to type in"
            )
            raise InputError(f"{runner.method.title} {has}")
        if not all(self.runners[slot].mdp.acts_in(entry.state) for slot in takers):
            raise InputError("no move is made from this cell, so it has no values")
        self._record(Change(self.tick, self.setup, entry._replace(slots=takers)), "typed")

    def script(self) -> tuple[Checkpoint, list[tuple[int, Change | Move]]]:
        """All that it takes to come to the present moment: the origin, and what was done at which tick."""
        done: list[tuple[int, Change | Move]] = [(each.tick, each) for each in self._changes if each.tick <= self.tick]
        done += [(tick, move) for tick, move in self._moves.items() if tick < self.tick]
        return self._origin, sorted(done, key=lambda pair: pair[0])

    def _record(self, change: Change, label: str) -> None:
        self._cut_future()
        self._checkpoints.drop_from(self.tick)
        self._changes.append(change)
        self._carry_out(change)
        self.notes = [note for note in self.notes[1 - MAX_NOTES :] if note.tick < self.tick]
        self.notes.append(Note(self.tick, tuple(runner.counters.episodes for runner in self.runners), label))
        self._forget_if_crowded()

    def drive(self, slot: int, action: int) -> None:
        """One step, chosen by hand from where the learner in `slot` stands, that every learner learns from."""
        self._cut_future()
        self._moves[self.tick] = Move(slot, action)
        self._move_ticks.append(self.tick)
        self._advance(1, Goal())
        self._forget_if_crowded()

    def _begin_at(self, origin: Checkpoint) -> None:
        self._origin, self.last_tick = origin, origin.tick
        self._checkpoints = Checkpoints()
        self._changes: list[Change] = []
        self._moves: dict[int, Move] = {}
        self._move_ticks: list[int] = []
        self._furthest: list[tuple[object, History]] = []
        self._edited_cells, self._save_at = 0, -1
        self._unsaved_seconds = 0.0
        self._saving_seconds = origin.setup.level.cells.size * 5e-8  # a first guess

    def _forget_if_crowded(self) -> None:
        if len(self._changes) + len(self._moves) > MAX_EVENTS or self._edited_cells > MAX_EVENT_CELLS:
            self._begin_at(self.checkpoint())

    def _cut_future(self) -> None:
        tick = self.last_tick = self.tick
        self.interventions += 1
        self._checkpoints.drop_from(tick + 1)
        del self._changes[self._changes_up_to(tick) :]
        while self._move_ticks and self._move_ticks[-1] >= tick:
            del self._moves[self._move_ticks.pop()]
        self.notes = [note for note in self.notes if note.tick <= tick]

    def _changes_up_to(self, tick: int) -> int:
        return bisect.bisect_right(self._changes, tick, key=lambda change: change.tick)

    def _leave_for(self, checkpoint: Checkpoint) -> None:
        if not self.in_the_past:
            self._furthest = [(self._lineage(slot), runner.history) for slot, runner in enumerate(self.runners)]
        self._restore(checkpoint)

    def _lineage(self, slot: int) -> object:
        """Equal at two moments if they have the same runner, and number the states alike."""
        return self.born[slot], self.level.shape, self.level.holdings

    def _restore(self, checkpoint: Checkpoint) -> None:
        level, settings = checkpoint.setup
        if checkpoint.states and self.runners and checkpoint.setup == self.setup:
            for runner, state in zip(self.runners, checkpoint.states, strict=True):
                runner.restore(state)
        else:
            self.runners = []  # so that the old tables are freed first
            if checkpoint.states:
                self.runners = [resume(level, *pair) for pair in zip(settings, checkpoint.states, strict=True)]
            else:
                self.runners = [start(level, each) for each in settings]
        self.tick, self.setup, self.born = checkpoint.tick, checkpoint.setup, list(checkpoint.born)
        self._stride, self._unsaved_seconds = Stride(0.002), 0.0
        if checkpoint is self._origin:  # the one checkpoint that comes before the changes of its own tick
            self._arrive()

    def _save(self) -> None:
        began = time.perf_counter()
        self._checkpoints.make_room()
        self._checkpoints.add(self.checkpoint())
        self._unsaved_seconds = 0.0
        self._saving_seconds = (self._saving_seconds + min(time.perf_counter() - began, 2 * self._saving_seconds)) / 2

    def _carry_out(self, change: Change) -> None:
        if entry := change.entry:
            for slot in entry.slots:
                self.runners[slot].write_row(entry.state, entry.values)
        else:
            self._apply(change.setup)

    def _apply(self, setup: Setup) -> None:
        # Those that keep their knowledge go first, as one that starts afresh may take its policy from them.
        slots = sorted(
            range(len(self.runners)),
            key=lambda slot: not self.runners[slot].can_take(setup.level, setup.settings[slot]),
        )
        for slot in slots:
            old, other = self.runners[slot], self.runners[slot - 1]
            teacher = other if other is not old and other.full_world is setup.level else None
            self.runners[slot] = retuned(old, setup.level, setup.settings[slot], teacher)
            if self.runners[slot] is not old:
                self.born[slot] = self.tick
        self.setup, self._stride = setup, Stride(0.002)

    def _arrive(self) -> None:
        for change in self._changes[self._changes_up_to(self.tick - 1) : self._changes_up_to(self.tick)]:
            self._carry_out(change)

    def _advance(self, ticks: int, goal: Goal) -> None:
        """Go forward by at most so many ticks, stopping wherever something was done to the run."""
        if self.tick in self._moves:
            self._driven_step(self._moves[self.tick])
            ticks = 1
        else:
            changes, moves = self._changes_up_to(self.tick), bisect.bisect_right(self._move_ticks, self.tick)
            stops = [change.tick for change in self._changes[changes : changes + 1]]
            stops += [*self._move_ticks[moves : moves + 1], self._save_at, self.last_tick]
            ticks = min([ticks, *(stop - self.tick for stop in stops if stop > self.tick)])
            lead = self.runners[goal.slot]
            episodes = goal.episodes if goal.improvements is None else lead.counters.episodes + 1
            taken = lead.advance(ticks, episodes)
            ticks = taken if lead.counters.episodes >= episodes else ticks
            taken = max([taken, *(runner.advance(ticks) for runner in self.runners if runner is not lead)])
            ticks = ticks if self.in_the_past else max(taken, 1)
        self.tick += ticks
        self.last_tick = max(self.last_tick, self.tick)
        self._arrive()
        if self.tick == self._save_at:
            self._save()

    def _driven_step(self, move: Move) -> None:
        lead = self.runners[move.slot]
        assert isinstance(lead, Learner)
        made = lead.draw_move(move.action)
        for runner in self.runners:
            if not isinstance(runner, Learner):
                runner.advance(1)
            elif not runner.stopped:
                runner.drive(*made)
