"""Which states lead to which, whatever the probabilities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.kernel import kernel
from algorithms.exact.clock import run

Mask = NDArray[np.bool_]
Ints = NDArray[np.intp]
Bits = NDArray[np.uint8]

# Up to this many states, loading Numba or SciPy takes longer than solving without them.
SMALL = 2500


class Search(NamedTuple):
    order: Ints  # the nodes that were found, nearest first
    depth: Ints  # [node]: rises along `order`; 0 if not found
    roots: Ints  # the seeds that no earlier seed had found


class Graph:
    """The nodes are the states, then the end, then the fall. The edges are the moves, then fall → each start."""

    def __init__(self, target: Ints, starts: Ints) -> None:
        self.size, self.restarts = target.shape[1], len(starts)
        heads = np.append(target, starts)
        self.tail = np.concatenate([np.arange(self.size)] * len(target) + [np.full(len(starts), self.size + 1)])
        self.first, self.following = np.full(self.size + 2, -1), np.empty_like(heads)
        run(_link, self.size > SMALL, heads, self.first, self.following)

    def search(self, seeds: Ints, moves: Mask | Bits, ways_out: Bits | None = None, together: bool = True) -> Search:
        """Go backwards from the seeds, `together` or one after another, along the moves [m, s] that are marked.

        With `ways_out`, a move's mark holds the bits that it strikes off, and a state is found when none is left.
        """
        marks = np.append(moves.view(np.uint8), np.ones(self.restarts, np.uint8))
        left = np.ones(self.size + 2, np.uint8)
        if ways_out is not None:
            left[: self.size] = ways_out
        order, depth, is_root = np.empty_like(self.first), np.zeros_like(self.first), np.zeros(len(seeds), np.bool_)
        edges = self.first, self.following, self.tail, marks
        found = run(_search, self.size > SMALL, seeds, together, edges, left, order, depth, is_root)
        return Search(order[:found], depth, seeds[is_root])

    def leads_to(self, seeds: Ints, moves: Mask) -> Mask:
        return self.search(seeds, moves).depth[: self.size] > 0

    def one_of_each_loop(self, candidates: Ints, moves: Mask) -> Ints:
        """The first candidate of each class of states that is never left. No move may lead out of the candidates."""
        roots = self.search(candidates, moves, together=False).roots
        return self.search(roots[::-1].copy(), moves, together=False).roots


@kernel
def _link(heads: Ints, first: Ints, following: Ints) -> None:
    """Chain together the edges that enter each node."""
    for edge in range(len(heads)):
        following[edge], first[heads[edge]] = first[heads[edge]], edge


@kernel
def _search(
    seeds: Ints,
    together: bool,
    edges: tuple[Ints, Ints, Ints, Bits],
    left: Bits,
    order: Ints,
    depth: Ints,
    is_root: Mask,
) -> int:
    first, following, tail, marks = edges
    found = done = deepest = 0
    for i in range(len(seeds)):
        if depth[seeds[i]] == 0:
            order[found], depth[seeds[i]], is_root[i] = seeds[i], deepest + 1, True
            found += 1
        while done < found and (not together or i == len(seeds) - 1):
            edge, deepest = first[order[done]], depth[order[done]]
            done += 1
            while edge >= 0:
                node = tail[edge]
                if depth[node] == 0:
                    left[node] &= ~marks[edge]
                    if left[node] == 0:
                        order[found], depth[node] = node, deepest + 1
                        found += 1
                edge = following[edge]
    return found
