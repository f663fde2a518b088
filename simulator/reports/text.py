"""Maps, numbers and tables as plain text."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from algorithms.exact.outcome import Policy, flows
from algorithms.mdp import Floats, Mask
from simulator.formatting import number
from simulator.session.choices import readable
from simulator.session.paths import GreedyPath
from simulator.settings import Value
from simulator.world.format.writing import map_symbols
from simulator.world.level import Level
from simulator.world.tiles import GRASS, TERMINAL

LONGEST_PRINTED_SIDE = 100


def columns(rows: Sequence[Sequence[str]], left: int = 0, gap: str = "  ") -> str:
    """Aligned to the right, but for the first `left` columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ([(cell.ljust if i < left else cell.rjust)(widths[i]) for i, cell in enumerate(row)] for row in rows)
    return "\n".join(gap.join(line).rstrip() for line in lines)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def wrapped(phrases: Iterable[str], separator: str, width: int = 100) -> str:
    """A line never breaks inside a phrase."""
    text = separator.join(phrase.replace(" ", "\0") for phrase in phrases)
    return textwrap.fill(text, width, break_on_hyphens=False).replace("\0", " ")


def listed(values: Mapping[str, Value]) -> str:
    """Settings as they would be typed."""
    return wrapped((f"{name} {readable(value)}" for name, value in values.items()), ", ")


def is_printable(level: Level) -> bool:
    return max(level.rows, level.columns) <= LONGEST_PRINTED_SIDE


def path_map(level: Level, path: GreedyPath | None = None) -> str:
    """The map, with an arrow on the grass for each move of the path."""
    if not is_printable(level):
        return f"(a map of {level.rows:,} x {level.columns:,} cells is too large to print)"
    symbols, cells = map_symbols(level), path.cells(level) if path else []
    arrows = {(0, 0): "o"} | {each.direction: each.arrow for each in level.actions}
    for (row, column), (next_row, next_column) in pairwise(cells):
        if level.kinds[row, column] == GRASS:
            down, right = np.sign([next_row - row, next_column - column]).tolist()
            # Wind can carry the agent in a direction that no action has.
            symbols[row][column] = arrows.get((down, right)) or ("<>"[right > 0] if right else "^v"[down > 0])
    return columns(symbols, gap=" ")


def visits_map(level: Level, policy: Policy) -> str:
    """Where a policy goes, slips included: its action in each cell, after the visits that an episode pays there."""
    if not is_printable(level):
        return path_map(level)
    symbols, (states, made) = map_symbols(level), flows(level.mdp, policy)
    for s, visits in zip(states.tolist(), made.sum(axis=1).tolist(), strict=True):
        row, column = level.cell(s)
        if visits >= 0.005 and level.kinds[row, column] != TERMINAL:
            actions = [int(policy[s])] if policy.ndim == 1 else np.flatnonzero(policy[s]).tolist()
            amount = f"{visits:.2f}" if visits < 100 else number(visits, 3)
            symbols[row][column] = amount + "".join(level.actions[a].arrow for a in actions)
    return f"Expected visits an episode, and the action taken:\n{columns(symbols)}"


def value_map(level: Level, values: Floats) -> str:
    """A cell that has no value shows its symbol."""
    finite = values[np.isfinite(values)]
    largest = np.abs(finite).max(initial=0)
    decimals = 0 if np.allclose(finite, finite.round(), rtol=0, atol=1e-6) else 4 if largest < 10 else 2
    style = "z.4g" if largest >= 1e9 or 0 < largest < 0.01 else f"z.{decimals}f"
    symbols = map_symbols(level)
    for (row, column), value in np.ndenumerate(values):
        if not math.isnan(value):
            symbols[row][column] = format(value, style) if math.isfinite(value) else number(value)
    return columns(symbols)


def policy_map(level: Level, best: Mask) -> str:
    """Every best action of each cell."""
    symbols = map_symbols(level)
    for row, column in np.argwhere(best.any(axis=-1)):
        symbols[row][column] = "".join(level.actions[a].arrow for a in np.flatnonzero(best[row, column]))
    return columns(symbols)
