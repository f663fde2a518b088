"""Where a planner stands."""

from dataclasses import dataclass
from typing import Annotated

from algorithms.jit.kernel import kernel
from algorithms.mdp import NONE
from algorithms.memory import AnyNumber, Flag, Record, State
from algorithms.planning.bellman import NOISE


@dataclass
class Counters(Record):
    steps: int = 0
    episodes: int = 0
    position: Annotated[int, "position"] = 0  # of the next state in mdp.states
    v_start: AnyNumber = 0.0
    change: AnyNumber = 0.0  # the largest in this sweep
    last_change: AnyNumber = 0.0  # the largest in the last whole sweep
    stopped: Flag = 0  # because it has settled
    improvements: int = 0  # of its policy, if it keeps one
    last_s: State = NONE
    last_old: AnyNumber = 0.0


@kernel
def note_change(counters: Counters, old: float, new: float) -> None:
    """Keep the largest change of the sweep. Rounding is no change."""
    if abs(new - old) > NOISE * abs(new):
        counters.change = max(counters.change, abs(new - old))
