"""A priority queue of pairs: a binary heap, with the highest priority first and each pair in it at most once."""

from algorithms.jit.kernel import kernel
from algorithms.mdp import NONE
from algorithms.memory import Ints, Pairs, append, length, pair_at


@kernel
def push(queue: Pairs, slot: Ints, s: int, a: int, priority: float) -> None:
    """Add a pair, or raise its priority. `slot` says where each pair stands in the heap."""
    i = int(slot[s, a])
    if i == NONE:
        i = append(queue, s, a, priority, 0.0)
    elif queue.value[i] >= priority:
        return
    while i > 0 and queue.value[(i - 1) // 2] < priority:
        i = _fill(queue, slot, i, (i - 1) // 2)
    queue.s[i], queue.a[i], queue.value[i], slot[s, a] = s, a, priority, i


@kernel
def pop(queue: Pairs, slot: Ints) -> tuple[int, int]:
    """Take out the pair with the highest priority. The last pair sinks from the top to its place."""
    s, a = pair_at(queue, 0)
    i, last = 0, length(queue) - 1
    while 2 * i + 1 < last:
        child = 2 * i + 1
        child += 1 if child + 1 < last and queue.value[child + 1] > queue.value[child] else 0
        if queue.value[child] <= queue.value[last]:
            break
        i = _fill(queue, slot, i, child)
    _fill(queue, slot, i, last)
    queue.size[0], slot[s, a] = last, NONE
    return s, a


@kernel
def _fill(queue: Pairs, slot: Ints, gap: int, source: int) -> int:
    """Move an entry into a gap, and return the gap that it leaves."""
    s, a = pair_at(queue, source)
    queue.s[gap], queue.a[gap], queue.value[gap], slot[s, a] = s, a, queue.value[source], gap
    return source
