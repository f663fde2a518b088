"""Steering by hand while both learners update from the moves."""

import math
from collections.abc import Sequence
from functools import partial

from simulator.errors import InputError
from simulator.ui.drawing.widgets import Key
from simulator.ui.state.app import App
from simulator.ui.state.screen import Mode
from simulator.world.world import Cell

# By direction: a cap and its names. The digits lie as on a number pad.
STEERING = {
    (-1, 0): ("↑", "up 8"),
    (-1, 1): ("9", "9 pageup"),
    (0, 1): ("→", "right 6"),
    (1, 1): ("3", "3 pagedown"),
    (1, 0): ("↓", "down 2"),
    (1, -1): ("1", "1 end"),
    (0, -1): ("←", "left 4"),
    (-1, -1): ("7", "7 home"),
    (0, 0): ("5", "5"),
}


class Drive(Mode):
    holds_run = takes_cells = True
    hint = "You are driving: steer with the keys below, or click where to go. Both learners update from your moves."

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
        """An arrow that is no move here does nothing, rather than change ε."""
        actions = self.app.runner.world.actions
        keys = [
            Key(*STEERING[action.direction], action.name, partial(self.steer, a), repeats=True)
            for a, action in enumerate(actions)
        ]
        *arrows, last = (key for key in keys if not key.cap.isdigit())
        digits = [key for key in keys if key.cap.isdigit()]
        steering = [*(key._replace(label="") for key in arrows), last._replace(label="steer")]
        return [*steering, *digits, Key("", "up down", "", lambda: None)]

    def steer(self, action: int) -> None:
        self.position()
        self.app.goal, self.app.pace.phase = None, 0.0
        self.app.session.drive(self.app.display.shown, action)

    def press(self, cell: Cell, side: Cell) -> None:
        """Take the move that points most nearly at the cell. A click on the agent stays, if that is a move."""
        world = self.app.runner.world
        here, ways = world.cell(self.position()), [action.direction for action in world.actions]
        down, right = cell[0] - here[0], cell[1] - here[1]
        gains = [(down * way[0] + right * way[1]) / (math.hypot(*way) or 1) for way in ways]
        if max(gains) > 0:
            self.steer(gains.index(max(gains)))
        elif cell == here and (0, 0) in ways:
            self.steer(ways.index((0, 0)))
