"""Solves x = b + P x, where each row of P falls short of 1 by a known leak.

A pivot is the sum of what leaves its state, never 1 minus what stays. So nothing cancels, and a chain that takes
10⁵⁰ steps to finish is solved as well as any other (the method of Grassmann, Taksar and Heyman).
"""

import importlib.util
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from algorithms.exact import clock
from algorithms.exact.graph import SMALL, Ints
from algorithms.mdp import Floats

MIN_LEAK = 1e-150  # keeps every sum finite
MAX_BAND = 30_000_000  # entries, of which three copies are kept


class Solver(NamedTuple):
    totals: Callable[[Floats], Floats]  # x = b + P x: the sum of b that is still to come from each state
    visits: Callable[[Floats], Floats]  # y = b + y P: how often each state is visited, if b says where walks begin


def factorize(target: Ints, flow: Floats, leak: Floats) -> Solver:
    """P takes s to `target[m, s]` with probability `flow[m, s]`."""
    size = len(leak)
    moves = (flow > 0) & (target != np.arange(size))
    rows, columns, flows = np.nonzero(moves.T)[0], target.T[moves.T], flow.T[moves.T]
    leak = np.maximum(leak, MIN_LEAK)
    width = max(int(np.abs(rows - columns).max(initial=0)), 48)
    fits = size * width <= MAX_BAND
    if not fits or (size > SMALL and importlib.util.find_spec("scipy")):
        # Sparse LU is faster, but it does subtract. Everything leaks in the end, which shows whether that did harm.
        with suppress(RuntimeError):  # a pivot cancelled to nothing
            solver = _sparse(rows, columns, flows, leak)
            if np.abs(solver.totals(leak) - 1).max() < 1e-5:
                return solver
    if not fits:
        raise OverflowError("episodes on this level last too long for their values to be computed")
    return _banded(rows, columns, flows, leak, width)


def _sparse(rows: Ints, columns: Ints, flows: Floats, leak: Floats) -> Solver:
    with clock.stopped():
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

    each = np.arange(len(leak))
    entries = np.append(-flows, leak + np.bincount(rows, flows, len(leak)))
    matrix = csc_array((entries, (np.append(rows, each), np.append(columns, each))))
    # SciPy frees the factors only in the thread that made them, so this call cannot be moved aside.
    factors: Any = splu(matrix, "MMD_AT_PLUS_A", 0.0, panel_size=4, options={"SymmetricMode": True})
    return Solver(factors.solve, lambda b: factors.solve(b, "T"))


def _banded(rows: Ints, columns: Ints, flows: Floats, leak: Floats, width: int) -> Solver:
    """Eliminate the states in blocks so wide that each touches only the one before and the one after."""
    count = -(-len(leak) // width)
    padding = (0, count * width - len(leak))
    leaks = np.pad(leak, padding, constant_values=1).reshape(count, width)
    place = ((columns // width - rows // width + 1) * count * width + rows) * width + columns % width
    bands = np.bincount(place, flows, 3 * count * width * width).astype(np.float64, copy=False)
    back, within, onward = bands.reshape(3, count, width, width)
    for i in range(count):
        if i:
            back[i] = back[i] @ within[i - 1]
            within[i] += back[i] @ onward[i - 1]
            leaks[i] += back[i] @ leaks[i - 1]
        within[i] = _visits(within[i], leaks[i] + onward[i].sum(axis=1))

    def totals(b: Floats) -> Floats:
        x = np.append(b, np.zeros(padding[1])).reshape(count, width)
        for before, i in pairwise(range(count)):
            x[i] += back[i] @ x[before]
        later = np.zeros(width)
        for i in reversed(range(count)):
            x[i] = later = within[i] @ (x[i] + onward[i] @ later)
        return x.ravel()[: len(b)]

    def visits(b: Floats) -> Floats:
        y, earlier = np.append(b, np.zeros(padding[1])).reshape(count, width), np.zeros(width)
        for i in range(count):
            y[i] = (y[i] + earlier) @ within[i]
            earlier = y[i] @ onward[i]
        for i in reversed(range(1, count)):
            y[i - 1] += y[i] @ back[i]
        return y.ravel()[: len(b)]

    return Solver(totals, visits)


def _visits(p: Floats, leak: Floats) -> Floats:
    """(I − P)⁻¹: by LAPACK if that is accurate, or else by halves."""
    if len(p) == 1:
        return 1 / leak[:, None]
    matrix = -p
    np.fill_diagonal(matrix, 0)
    np.fill_diagonal(matrix, leak - matrix.sum(axis=1))
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        visits = np.linalg.inv(matrix.T).T  # transposed, it needs no row swaps, which would mix signs
        if visits.min() >= 0 and np.abs(visits @ leak - 1).max() < 1e-13:
            return np.asarray(visits, np.float64)
    a, b = slice(len(p) // 2), slice(len(p) // 2, None)
    first = _visits(p[a, a], leak[a] + p[a, b].sum(axis=1))
    onward, back = first @ p[a, b], p[b, a] @ first
    second = _visits(p[b, b] + p[b, a] @ onward, leak[b] + back @ leak[a])
    return np.block([[first + onward @ second @ back, onward @ second], [second @ back, second]])
