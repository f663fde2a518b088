"""Some runs of one method, advanced one after another in a single call. The window's run is a batch of one."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.binding import kernel_from
from algorithms.engine.storage import Storage
from algorithms.jit.compiler import Compilable
from algorithms.jit.kernel import kernel
from algorithms.mdp import Indices, Mdp
from algorithms.memory import PairList
from algorithms.method import Rule

FOR_EVER = 2**62


class Batch:
    """`loop(mdp, memory, hyper, stop_step, stop_episode)` advances one run, whose memory is a `kind` of NamedTuple.

    The storage is declared in the order of that tuple, and what is left over goes into its last field, `own`.
    """

    def __init__(self, loop: Rule, kind: Any, mdp: Mdp, storage: Storage, hyper: Any, variant: str | None):
        self.mdp, self.storage, self.hyper, self._kind = mdp, storage, hyper, kind
        lists: tuple[Any, ...] = tuple(
            each.columns if isinstance(each, PairList) else None for each in storage.declared.values()
        )
        self._select, self.code = _compilable(loop, kind, lists, variant)
        self._plain, self._stacks = tuple(storage.plain_stacks.values()), tuple(storage.stacks.values())

    @property
    def counters(self) -> NDArray[np.void]:
        """One NumPy record a run."""
        counters: NDArray[np.void] = self._stacks[0]
        return counters

    def memory(self, run: int) -> Any:
        """A live view of one run, for plain Python."""
        return self._select(self._plain, run)

    def rows(self, name: str, states: Indices) -> NDArray[Any]:
        """[run, state, ...]: part of a declared array."""
        rows: NDArray[Any] = self.storage.stacks[name].take(states, axis=1)
        return rows

    def advance(self, stop_step: int, stop_episode: int, budget: int = FOR_EVER) -> int:
        """Bring each run to a count of steps or episodes, taking at most `budget` steps in all. Returns the steps."""
        if self.code.fast is None:
            return int(self.code.plain(self.mdp, self._plain, self.hyper, stop_step, stop_episode, budget))
        return int(self.code.fast(self.mdp, self._stacks, self.hyper, stop_step, stop_episode, budget))

    def compile(self) -> None:
        """Go over to compiled code, which gives the same bits. This may take seconds."""
        self.code.compile(self.mdp, self._stacks, self.hyper, 0, 0, 0)


@cache
def _compilable(loop: Rule, kind: Any, lists: tuple[Any, ...], variant: str | None) -> tuple[Rule, Compilable]:
    """A kernel that picks one run's memory from the stacks, and one that advances every run.

    `lists` has, for each stack, the type of its columns if it is a PairList. The cache keeps a restart compiled.
    """

    def part(i: int, columns: Any) -> str:
        if columns is None:
            return f"stacks[{i}][run], "
        return f"{columns.__name__}({''.join(f'stacks[{i}].{name}[run], ' for name in columns._fields)}), "

    # Such as Agent(stacks[0][run], ..., (Pairs(stacks[7].size[run], ...), ))
    parts, common = [part(*each) for each in enumerate(lists)], len(kind._fields) - 1
    memory = f"{kind.__name__}({''.join(parts[:common])}({''.join(parts[common:])}))"
    names = {each.__name__: each for each in (kind, *lists) if each}
    advance_run = kernel_from(
        "mdp, stacks, run, hyper, step, episode", f"loop(mdp, {memory}, hyper, step, episode)", loop=loop, **names
    )

    @kernel
    def advance(mdp: Mdp, stacks: Any, hyper: Any, stop_step: int, stop_episode: int, budget: int) -> int:
        counters, taken = stacks[0], 0
        for run in range(len(counters)):
            before = counters[run].steps
            advance_run(mdp, stacks, run, hyper, min(stop_step, before + budget - taken), stop_episode)
            taken += counters[run].steps - before
        return taken

    return kernel_from("stacks, run", memory, **names), Compilable(advance, variant)
