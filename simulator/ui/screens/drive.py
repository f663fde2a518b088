"""Steering by hand while both learners update from the moves."""

from collections.abc import Sequence
from functools import partial

from simulator.errors import InputError
from simulator.ui.board.routes import direction
from simulator.ui.drawing.widgets import Key
from simulator.ui.state.app import App
from simulator.ui.state.screen import Mode
from simulator.world.dynamics import ACTION_NAMES
from simulator.world.world import Cell


class Drive(Mode):
    holds_run = takes_cells = True
    hint = "You are driving: steer with the arrows, or click where to go. Both learners update from your moves."

    def __init__(self, app: App) -> None:
        self.app = app
        self.position()

    def position(self) -> int:
        """Where the agent stands. Refuses if there is none that can be driven."""
        runner = self.app.runner
        if runner.position is None:
            raise InputError(f"{runner.method.title} has no agent to drive. Show a learner first (Tab or A).")
        if runner.stopped:
            raise InputError(f"{runner.method.title} has diverged. Restart first (R).")
        return runner.position

    def bindings(self) -> Sequence[Key]:
        steering = enumerate(zip("↑→↓←", ACTION_NAMES, strict=True))
        return [Key(arrow, name, name, partial(self.steer, a), repeats=True) for a, (arrow, name) in steering]

    def steer(self, action: int) -> None:
        self.position()
        self.app.goal, self.app.pace.phase = None, 0.0
        self.app.session.drive(self.app.display.shown, action)

    def press(self, cell: Cell) -> None:
        if (here := self.app.session.level.cell(self.position())) != cell:
            self.steer(direction(here, cell))
