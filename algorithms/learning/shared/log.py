"""Writing to other entries than the step's own. The engine cannot see those writes, so they are noted here."""

import math
from typing import NamedTuple

from algorithms.jit.kernel import kernel
from algorithms.mdp import NONE, Floats
from algorithms.memory import Ints, PairList

CAPACITY = 1024  # of more writes, the first ones and the very last are kept


class Log(NamedTuple):
    size: Ints  # [1]: NONE on the steps that nobody will see
    s: Ints
    a: Ints
    old: Floats
    new: Floats
    target: Floats
    alpha: Floats


LOG = PairList(CAPACITY, columns=Log)


@kernel
def begin(log: Log, shown: bool) -> None:
    log.size[0] = 0 if shown else NONE


@kernel
def move_towards(table: Floats, s: int, a: int, target: float, alpha: float, log: Log) -> None:
    """table[s, a] ← table[s, a] + α [target − table[s, a]]"""
    old = table[s, a]
    table[s, a] = old + alpha * (target - old)
    if log.size[0] != NONE:
        _note(log, s, a, old, table[s, a], target, alpha)


@kernel
def add_to(table: Floats, s: int, a: int, change: float, log: Log) -> None:
    """table[s, a] ← table[s, a] + change"""
    old = table[s, a]
    table[s, a] = old + change
    if log.size[0] != NONE:
        _note(log, s, a, old, table[s, a], math.nan, math.nan)


@kernel
def _note(log: Log, s: int, a: int, old: float, new: float, target: float, alpha: float) -> None:
    i = min(int(log.size[0]), CAPACITY - 1)
    log.s[i], log.a[i], log.old[i], log.new[i], log.target[i], log.alpha[i] = s, a, old, new, target, alpha
    log.size[0] = i + 1
