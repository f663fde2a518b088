"""The states that can be reached, without compiling anything."""

import numpy as np

from algorithms.mdp import Indices, Mask

_WIDE_FRONTIER = 24  # from here on, a step of the search is faster in NumPy than in plain Python


def mark_reached(reached: Mask, seeds: Indices, successors: Indices) -> None:
    """Mark the seeds, and all that `successors[s, :]` leads to from them. Marked states are not searched again."""
    frontier: list[int] = seeds[~reached[seeds]].tolist()
    reached[seeds] = True
    is_reached, width = reached.data, successors.shape[1]
    following = np.ascontiguousarray(successors).ravel().data
    while frontier:
        if len(frontier) >= _WIDE_FRONTIER:
            states = np.array(frontier)
            while len(states) >= _WIDE_FRONTIER:
                landed = successors[states].ravel()
                states = np.unique(landed[~reached[landed]])
                reached[states] = True
            frontier = states.tolist()
        # A corridor has few cells at each distance, so walk it cell by cell until it widens.
        while 0 < len(frontier) < _WIDE_FRONTIER:
            s = frontier.pop()
            for s_next in following[s * width : (s + 1) * width]:
                if not is_reached[s_next]:
                    is_reached[s_next] = True
                    frontier.append(s_next)
