"""All that a runner knows about one cell, as text."""

import numpy as np

from simulator.explain.numbers import brief, count, number, place
from simulator.judging.answers import ExactAnswer
from simulator.session.runner import Runner
from simulator.world.dynamics import ACTION_NAMES
from simulator.world.tiles import KIND_NAMES, ROCK
from simulator.world.world import Cell

Facts = tuple[str, list[list[str]]]


def cell_facts(runner: Runner, answer: ExactAnswer | None, cell: Cell) -> Facts:
    """A heading, and columns with a row for each action."""
    level = runner.level
    s, kind = level.state_at(cell), int(level.kinds[cell])
    heading, here = f"{place(cell)} {KIND_NAMES[kind]}", np.array([s], np.uint32)
    if not runner.mdp.acts_in(s):
        return heading + ("" if kind == ROCK else f", pays {brief(level.rewards[cell], 6, signed=True)}"), []

    def exactly(value: float) -> str:
        return number(value, 6) if 1e-3 <= abs(value) < 1e4 or not value else brief(value, 7)

    heading += f"   V {exactly(runner.state_values(here)[0])}" + (f", exact {exactly(answer.v[s])}" if answer else "")
    table = [["", *ACTION_NAMES], ["Q", *map(exactly, runner.action_values(here)[0].tolist())]]
    if answer:
        table.append(["exact", *map(exactly, answer.q[s].tolist())])
    if (visits := runner.visits(here)) is not None:
        table.append(["visits", *(f"{n:,}" if n < 1e7 else count(n) for n in visits[0].tolist())])
    if (chances := runner.action_chances(s)) is not None:
        table.append(["chance", *(f"{number(100 * chance, 1)}%" for chance in chances.tolist())])
    return heading, table
