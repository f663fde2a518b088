"""Step sizes, ε and temperatures that stay constant or fall."""

import math
from typing import NamedTuple

from algorithms.jit.kernel import kernel
from algorithms.memory import Ints

CONSTANT, BY_TIME, BY_VISITS, LINEARLY, BY_FACTOR = range(5)


class Schedule(NamedTuple):
    start: float
    by: int = CONSTANT
    half_life: float = 1.0
    floor: float = 0.0
    stretch: float = 0.0  # the half-life is at least stretch × H√H, up to 10 H, where a return sums over H steps
    pace: float = 1.0  # the episodes that a linear fall takes, or the factor of each episode


ONE_OVER_K = Schedule(1.0, BY_VISITS, half_life=1.0)

# Large at first, to learn fast; then small, to average out noise; never zero, to follow a change.
DECAY = Schedule(0.5, BY_VISITS, half_life=100.0, floor=0.02)

# A policy's values need at least as many updates as a return has steps, so α must stay large for longer than that.
# Then it falls further, as the values themselves are the answer, and not only their order.
PATIENT_DECAY = DECAY._replace(stretch=0.25, floor=0.001)
SHORT_EPISODE = 50  # steps; up to here, its stretch changes nothing
MAX_HORIZONS = 10.0  # in a stretched half-life. With more, a large α would leave long returns biased.


@kernel
def stretched(schedule: Schedule, gamma: float, steps: int, episodes: int) -> Schedule:
    """The schedule with the half-life that suits returns as long as those seen so far."""
    if not schedule.stretch or steps < SHORT_EPISODE * episodes:
        return schedule
    horizon = 1 / max(1 - gamma, (episodes + 1) / (steps + 1))
    half_life = max(schedule.half_life, horizon * min(schedule.stretch * math.sqrt(horizon), MAX_HORIZONS))
    return Schedule(schedule.start, schedule.by, half_life, schedule.floor, 0.0, schedule.pace)


@kernel
def scheduled(schedule: Schedule, episodes: int, visits: int) -> float:
    """The value after so many episodes, or visits. It never falls below its floor."""
    if schedule.by == CONSTANT:
        return schedule.start
    if schedule.by <= BY_VISITS:
        k = episodes if schedule.by == BY_TIME else int(visits)
        value = schedule.start * schedule.half_life / (schedule.half_life + k)
    elif schedule.by == LINEARLY:
        value = schedule.floor + (schedule.start - schedule.floor) * (1 - episodes / schedule.pace)
    else:
        value = schedule.start * math.pow(schedule.pace, float(episodes))
    return value if value > schedule.floor else schedule.floor


@kernel
def state_visits(visits: Ints, s: int) -> int:
    total = 0
    for a in range(visits.shape[1]):
        total += visits[s, a]
    return total
