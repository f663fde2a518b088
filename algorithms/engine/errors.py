"""The error of many runs' tables, for a curve that needs it after every episode."""

import math

from algorithms.greedy import larger
from algorithms.jit.compiler import Compilable
from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Indices


@kernel
def rms_errors(tables: Floats, states: Indices, exact: Floats, errors: Floats) -> None:
    """For each table [run, s, a]: the root mean square error of max over a of Q(s, a), against exact[s]."""
    for run in range(len(tables)):
        total = 0.0
        for s in states:
            best = tables[run, s, 0]
            for a in range(1, tables.shape[2]):
                best = larger(tables[run, s, a], best)
            total += (best - exact[s]) * (best - exact[s])
        errors[run] = math.sqrt(total / len(states)) if len(states) else math.nan


RMS_ERRORS = Compilable(rms_errors, "")
