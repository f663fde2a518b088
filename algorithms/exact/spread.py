"""Expected visits in a very large chain, by passing probability on until next to none is left.

Episodes often keep to a narrow band of a large level. This touches only that band, where a direct solve would
work through every state.
"""

import numpy as np

from algorithms.exact.clock import run
from algorithms.exact.graph import Ints
from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Mask

NEGLIGIBLE = 1e-20  # a chance that is not passed on
PASSES_A_STATE = 200  # about what a direct solve costs
CHUNK = 10_000_000  # passes between chances to see Ctrl+C


def spread(target: Ints, flow: Floats, begins: Floats) -> Floats | None:
    """y = begins + y P, where P takes s to `target[m, s]` with probability `flow[m, s]`. None if it is too slow."""
    size, seeds = len(begins), np.flatnonzero(begins)
    moves = np.ascontiguousarray(target.T), np.ascontiguousarray(flow.T)
    waiting, visits, queued, queue = begins.copy(), np.zeros(size), begins > 0, np.zeros(size, np.intp)
    queue[: len(seeds)] = seeds
    done, added = 0, len(seeds)
    while done < min(added, PASSES_A_STATE * size):
        stop = min(done + CHUNK, PASSES_A_STATE * size)
        done, added = run(_pass_on, True, moves, waiting, visits, queued, queue, done, added, stop)
    return visits if done == added else None


@kernel
def _pass_on(
    moves: tuple[Ints, Floats],
    waiting: Floats,
    visits: Floats,
    queued: Mask,
    queue: Ints,
    done: int,
    added: int,
    stop: int,
) -> tuple[int, int]:
    """The queue is a ring of the states in which probability is waiting."""
    target, flow = moves
    while done < added and done < stop:
        s = queue[done % len(queue)]
        done += 1
        chance, waiting[s], queued[s] = waiting[s], 0.0, False
        visits[s] += chance
        for m in range(target.shape[1]):
            if flow[s, m] > 0:
                after = target[s, m]
                waiting[after] += chance * flow[s, m]
                if waiting[after] > NEGLIGIBLE and not queued[after]:
                    queue[added % len(queue)], queued[after] = after, True
                    added += 1
    return done, added
