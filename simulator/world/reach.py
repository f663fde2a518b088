"""Where the agent can get to, and what a reader should be told about a level."""

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import ONWARD, Mdp
from simulator.settings import show_value
from simulator.world.level import Level, Tile
from simulator.world.tiles import KIND_NAMES, TERMINAL

_WIDE_FRONTIER = 24  # from here on, a step of the search is faster in NumPy than in plain Python


def remarks(level: Level, gamma: float | None = None) -> list[str]:
    """The level's notices, and anything about its map that is likely to surprise. `gamma` overrules the level's."""
    mdp = level.mdp
    reached = _reached(level, mdp)
    said = [*level.notices, _out_of_reach(level, reached)]
    if (level.settings.gamma if gamma is None else gamma) == 1:
        said.append(_endless_pay(level, mdp, reached))
    return [remark for remark in said if remark]


def reachable(level: Level) -> NDArray[np.bool_]:
    """[row, column]: whether some run of moves from a start lands there."""
    return _reached(level, level.mdp)


def reachable_among(kinds: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The same for a bare map of kinds."""
    return reachable(Level("", kinds.astype(np.int32), tuple(map(Tile, range(len(KIND_NAMES))))))


def _out_of_reach(level: Level, reached: NDArray[np.bool_]) -> str:
    terminals = level.kinds == TERMINAL
    if not terminals.any():
        return "the level has no terminal, so every episode runs until the step cap"
    cut_off = np.argwhere(terminals & ~reached)
    if len(cut_off) == 0:
        return ""
    if len(cut_off) == terminals.sum():
        return "no terminal can be reached from the start, so every episode runs until the step cap"
    others = f" and {len(cut_off) - 1:,} more" if len(cut_off) > 1 else ""
    return f"the terminal at {cut_off[0].tolist()}{others} cannot be reached from the start"


def _endless_pay(level: Level, mdp: Mdp, reached: NDArray[np.bool_]) -> str:
    """Looks for a move that gains, together with the move straight back. A bump is its own way back."""
    states = np.flatnonzero(reached.ravel()[:, None] & (mdp.reward > 0) & (mdp.event == ONWARD))
    here, move = np.divmod(states, mdp.landing.shape[1])
    there, paid = mdp.landing[here, move], mdp.reward[here, move]
    gains = (mdp.landing[there] == here[:, None]) & (mdp.event[there] == ONWARD) & (paid[:, None] > -mdp.reward[there])
    paying = there[gains.any(axis=1)]
    if len(paying) == 0:
        return ""
    cell = level.cell(paying[0])
    return (
        f"the grass at {list(cell)} pays {show_value(float(level.rewards[cell]))} again and again, so with gamma 1 "
        "it may pay never to finish; make it a terminal, or set gamma below 1"
    )


def _reached(level: Level, mdp: Mdp) -> NDArray[np.bool_]:
    """Slip adds no cells, as each slip is another action's move. Pits and terminals land on themselves."""
    unseen = np.ones(len(mdp.landing), np.bool_)
    unseen[mdp.starts] = False
    up, right, down, left = (moves.data for moves in mdp.landing.T)
    is_unseen = unseen.data
    frontier: list[int] = mdp.starts.tolist()
    while frontier:
        if len(frontier) >= _WIDE_FRONTIER:
            states = np.array(frontier)
            while len(states) >= _WIDE_FRONTIER:
                found = []
                for landed in mdp.landing[states].T.astype(np.intp):
                    found.append(landed[unseen[landed]])
                    unseen[landed] = False
                states = np.concatenate(found)
                states = np.unique(states) if level.wind else states  # only wind merges two cells' moves
            frontier = states.tolist()
            continue
        # A corridor has few cells at each distance, so walk it cell by cell until it widens.
        while frontier and len(frontier) < _WIDE_FRONTIER:
            s = frontier.pop()
            for s_next in (up[s], right[s], down[s], left[s]):
                if is_unseen[s_next]:
                    is_unseen[s_next] = False
                    frontier.append(s_next)
    return ~unseen.reshape(level.cells.shape)
