"""Where the agent can get to, and what a reader should be told about a level."""

import numpy as np
from numpy.typing import NDArray

from simulator.world.dynamics import build_mdp
from simulator.world.level import TERMINAL, Level

_WIDE_FRONTIER = 24  # from here on, a step of the search is faster in NumPy than in plain Python


def remarks(level: Level) -> list[str]:
    """The level's notices, and anything about its map that is likely to surprise."""
    terminals = level.kinds == TERMINAL
    if not terminals.any():
        return [*level.notices, "the level has no terminal, so every episode runs until the step cap"]
    cut_off = np.argwhere(terminals & ~reachable(level))
    if len(cut_off) == 0:
        return list(level.notices)
    if len(cut_off) == terminals.sum():
        remark = "no terminal can be reached from the start, so every episode runs until the step cap"
    else:
        others = f" and {len(cut_off) - 1:,} more" if len(cut_off) > 1 else ""
        remark = f"the terminal at {cut_off[0].tolist()}{others} cannot be reached from the start"
    return [*level.notices, remark]


def reachable(level: Level) -> NDArray[np.bool_]:
    """[row, column]: whether some run of moves from a start lands there.

    Slip adds no cells, as each slip is another action's move. Pits and terminals land on themselves.
    """
    mdp = build_mdp(level)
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
