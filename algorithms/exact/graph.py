"""Which states lead to which, whatever the probabilities."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.clock import run
from algorithms.jit.compiler import available
from algorithms.jit.kernel import kernel
from algorithms.mdp import Indices, Mask

Ints = NDArray[np.intp]
Bits = NDArray[np.unsignedinteger[Any]]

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
        states, restarts = np.arange(self.size, dtype=np.uint32), np.full(len(starts), self.size + 1, np.uint32)
        self.tail = np.concatenate([states] * len(target) + [restarts])
        self.first, self.following = np.full(self.size + 2, -1, np.int32), np.empty(len(heads), np.int32)
        run(_link, self.size > SMALL, heads, self.first, self.following)

    def search(self, seeds: Ints, moves: Mask | Bits, choices: Bits | None = None, together: bool = True) -> Search:
        """Go backwards from the seeds, `together` or one after another, along the moves [m, s] that are marked.

        With `choices` [s], a bit for each action, a move is marked with the bits of the actions that may make it.
        A state is then found only once all its choices may lead to what has been found.
        """
        left = np.ones(self.size + 2, np.uint8 if choices is None else choices.dtype)
        if choices is not None:
            left[: self.size] = choices
        marks = np.append(moves, np.ones(self.restarts, left.dtype))
        return _search(seeds, together, (self.first, self.following, self.tail, marks), left, self.size > SMALL)

    def leads_to(self, seeds: Ints, moves: Mask) -> Mask:
        return self.search(seeds, moves).depth[: self.size] > 0

    def one_of_each_loop(self, candidates: Ints, moves: Mask) -> Ints:
        """The first candidate of each class of states that is never left. No move may lead out of the candidates."""
        roots = self.search(candidates, moves, together=False).roots
        return self.search(roots[::-1].copy(), moves, together=False).roots


def reached_from(seeds: Indices, landing: Indices, moves: Mask, large: bool) -> Ints:
    """The states that the marked moves [s, m] lead to from the seeds, nearest first."""
    size, width = landing.shape
    following = np.arange(1, landing.size + 1, dtype=np.int32)
    following[width - 1 :: width] = -1
    edges = np.arange(size, dtype=np.int32) * width, following, landing.ravel(), moves.ravel().view(np.uint8)
    return _search(seeds.astype(np.intp), True, edges, np.ones(size, np.uint8), large).order


def _search(seeds: Ints, together: bool, edges: tuple[NDArray[Any], ...], left: Bits, large: bool) -> Search:
    order, depth, is_root = np.empty(len(left), np.intp), np.zeros(len(left), np.intp), np.zeros(len(seeds), np.bool_)
    arrays: list[Any] = [seeds, *edges, left, order, depth, is_root]
    if not (large and available()):
        arrays = [array.data for array in arrays]  # plain Python indexes these three times as fast
    found = run(_breadth_first, large, together, tuple(arrays), variant=left.dtype.name)
    return Search(order[:found], depth, seeds[is_root])


@kernel
def _link(heads: Ints, first: NDArray[np.int32], following: NDArray[np.int32]) -> None:
    """Chain together the edges that enter each node."""
    for edge in range(len(heads)):
        following[edge], first[heads[edge]] = first[heads[edge]], edge


@kernel
def _breadth_first(together: bool, arrays: tuple[Any, ...]) -> int:
    """A node's edges are `first[node]`, `following[that]`, ... until -1. Each clears its marks from `left[tail]`."""
    seeds, first, following, tail, marks, left, order, depth, is_root = arrays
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
