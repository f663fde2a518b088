"""Maps, numbers and tables as plain text."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from algorithms.exact.outcome import Policy, flows
from algorithms.mdp import Floats, Mask
from simulator.formatting import counted, number
from simulator.session.choices import readable
from simulator.session.paths import GreedyPath
from simulator.settings import Value
from simulator.world.format.writing import map_symbols
from simulator.world.level import Level
from simulator.world.tiles import GRASS, JUMP

LONGEST_PRINTED_SIDE = 100
MAX_PRINTED_HOLDINGS = 16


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
    """The map, with an arrow on the grass for each move of the path. A cell that is left twice has both."""
    if not is_printable(level):
        return f"(a map of {level.rows:,} x {level.columns:,} cells is too large to print)"
    symbols, cells = map_symbols(level), path.cells(level) if path else []
    arrows, moves = {(0, 0): "o"} | {each.direction: each.arrow for each in level.actions}, defaultdict(list)
    for (row, column), (next_row, next_column) in pairwise(cells):
        if level.kinds[row, column] == GRASS:
            down, right = np.sign([next_row - row, next_column - column]).tolist()
            # Wind can carry the agent in a direction that no action has.
            moves[row, column].append(arrows.get((down, right)) or ("<>"[right > 0] if right else "^v"[down > 0]))
    for (row, column), made in moves.items():
        symbols[row][column] = "".join(dict.fromkeys(made))
    return columns(symbols, gap=" ")


def visits_map(level: Level, policy: Policy) -> str:
    """Where a policy goes, slips included: each cell's expected visits in an episode, and then its actions."""
    if not is_printable(level):
        return path_map(level)
    symbols, (states, made) = map_symbols(level), flows(level.mdp, policy)
    visits, taken = np.zeros(level.mdp.size), chosen_actions(level, policy)
    visits[states] = made.sum(axis=1)
    visits = level.by_holding(visits)
    totals, taken = visits.sum(axis=0), (taken & (visits >= 0.005)[..., None]).max(axis=0)
    for row, column in np.argwhere(taken.any(axis=-1) & ~level.terminals):
        amount = f"{totals[row, column]:.2f}" if totals[row, column] < 100 else number(totals[row, column], 3)
        symbols[row][column] = amount + "".join(level.actions[a].arrow for a in np.flatnonzero(taken[row, column]))
    return f"Expected visits an episode, and the action taken:\n{columns(symbols)}"


def chosen_actions(level: Level, policy: Policy) -> Mask:
    """[holding, row, column, action]: those that a policy may take."""
    chosen, states = np.zeros((level.mdp.size, level.mdp.actions), np.bool_), level.mdp.states
    chosen[states] = policy[states, None] == np.arange(level.mdp.actions) if policy.ndim == 1 else policy[states] > 0
    return level.by_holding(chosen)


def value_maps(level: Level, values: Floats) -> str:
    """From [holding, row, column]. A cell that has no value shows its symbol."""
    style = _style(values)

    def one(holding: int) -> str:
        symbols = map_symbols(level)
        for (row, column), value in np.ndenumerate(values[holding]):
            if not math.isnan(value):
                symbols[row][column] = style(value)
        return columns(symbols)

    return _each_holding(level, one)


def policy_maps(level: Level, best: Mask) -> str:
    """From [holding, row, column, action]: every best action of each cell. On a terminal or a jump, all are alike."""
    has_choice = ~level.terminals & (level.kinds != JUMP)

    def one(holding: int) -> str:
        symbols = map_symbols(level)
        for row, column in np.argwhere(best[holding].any(axis=-1) & has_choice):
            symbols[row][column] = "".join(level.actions[a].arrow for a in np.flatnonzero(best[holding, row, column]))
        return columns(symbols)

    return _each_holding(level, one)


def q_table(level: Level, q: Floats, heading: str = "Action values") -> str:
    """From [s, a]: a line for each state in which the agent acts."""
    states, holds = level.mdp.states, level.layers > 1
    shown = states[np.isin(states // level.cells.size, _holdings(level)[:MAX_PRINTED_HOLDINGS])]
    style, rows = _style(q[shown]), [[*["holding"] * holds, "cell", *(action.name for action in level.actions)]]
    for s in shown.tolist():
        holding = [level.holdings.name(level.holding_of(s))] * holds
        rows.append([*holding, str(list(level.cell(s))), *map(style, q[s].tolist())])
    return paragraphs(f"{heading}:\n{columns(rows, left=1 + holds)}", _more_holdings(level))


def iterations_text(iterations: int, sweeps: int | None) -> str:
    """Policy iteration makes many sweeps in each."""
    return f"{iterations:,}" + (f", in {counted(sweeps, 'sweep')}" if sweeps and sweeps != iterations else "")


def _style(values: Floats) -> Callable[[float], str]:
    """One number of decimals for all of them."""
    finite = values[np.isfinite(values)]
    largest = np.abs(finite).max(initial=0)
    decimals = 0 if np.allclose(finite, finite.round(), rtol=0, atol=1e-6) else 4 if largest < 10 else 2
    style = "z.4g" if largest >= 1e9 or 0 < largest < 0.01 else f"z.{decimals}f"
    return lambda value: format(value, style) if math.isfinite(value) else number(value)


def _holdings(level: Level) -> list[int]:
    """Those with which the agent may have to act."""
    holdings: list[int] = np.unique(level.mdp.states // level.cells.size).tolist()
    return holdings


def _each_holding(level: Level, text_of: Callable[[int], str]) -> str:
    later = _holdings(level)[1:MAX_PRINTED_HOLDINGS]
    parts = (f"Holding {level.holdings.name(holding)}:\n{text_of(holding)}" for holding in later)
    return paragraphs(text_of(0), *parts, _more_holdings(level))


def _more_holdings(level: Level) -> str:
    more = len(_holdings(level)) - MAX_PRINTED_HOLDINGS
    return f"(and {counted(more, 'more holding')}, which --json has)" * (more > 0)
