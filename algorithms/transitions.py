"""An MDP from a table in Gymnasium's form: `P[s][a] = [(chance, s_next, reward, terminated), ...]`."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.routes import MAX_ACTIONS
from algorithms.mdp import END, ONWARD, Indices, Mdp

Table = Mapping[int, Any] | Sequence[Any]
Starts = Mapping[int, float] | Sequence[int] | Sequence[float] | NDArray[Any]

MAX_STATES = 1_000_000
MAX_ENTRIES = 100_000_000  # states × actions² × the most transitions of one action: the solver holds so many chances
MAX_START_SHARES = 1_000_000
MAX_REWARD = 1e100
SLACK = 1e-6  # by which chances may miss a sum of 1


class Transition(NamedTuple):
    chance: float
    s_next: int
    reward: float
    terminated: bool


def from_transitions(table: Table, starts: Starts) -> Mdp:
    """`starts` lists equally likely states, or gives their chances: as `{state: chance}`, or as a float a state.

    A state that is only ever entered as the episode ends may be missing or empty. The agent does not act there, nor
    where every action is Gymnasium's filler for such a state, `[(1, s, 0, True)]`.
    """
    listed = {s: _actions(row, f"P[{s}]") for s, row in _numbered(table, "P").items()}
    rows = {s: row for s, row in listed.items() if row}
    if not rows:
        raise ValueError("P has no state with an action")
    first, start_states = min(rows), _start_states(starts)
    actions, entered = len(rows[first]), set(start_states.tolist())
    if missing := entered - rows.keys():
        raise ValueError(f"starts: state {min(missing)} has no actions in P")
    size, width = max(listed) + 1, 1
    for s, row in rows.items():
        if len(row) != actions:
            raise ValueError(f"P[{s}] has {len(row)} actions, but P[{first}] has {actions}")
        for a, transitions in enumerate(row):
            size, width = max(size, *(each.s_next + 1 for each in transitions)), max(width, len(transitions))
            onward = {each.s_next for each in transitions if not each.terminated}
            if missing := {s_next for s_next in onward if s_next not in rows}:
                raise ValueError(f"P[{s}][{a}] goes on to state {min(missing)}, which has no actions")
            entered |= onward
    if (entries := size * actions**2 * width) > MAX_ENTRIES:
        raise ValueError(f"states × actions² × transitions is {entries:,}; the limit is {MAX_ENTRIES:,}")
    acting = {s: row for s, row in rows.items() if s in entered or row != [[(1, s, 0, True)]] * actions}
    return _as_arrays(acting, (size, width, actions), start_states)


def _as_arrays(rows: dict[int, list[list[Transition]]], shape: tuple[int, int, int], starts: Indices) -> Mdp:
    """Transition j of action a is outcome j × actions + a. A short list is padded with its first, at chance 0."""
    size, width, actions = shape
    chance, reward, event = np.zeros(shape), np.zeros(shape), np.full(shape, END, np.uint8)
    landing = np.arange(size, dtype=np.uint32).repeat(width * actions).reshape(shape)
    chance[:, 0] = 1
    for s, row in rows.items():
        for a, transitions in enumerate(row):
            padded = transitions + [transitions[0]._replace(chance=0.0)] * (width - len(transitions))
            chance[s, :, a], landing[s, :, a], reward[s, :, a], terminated = zip(*padded, strict=True)
            event[s, :, a] = [END if each else ONWARD for each in terminated]
    states = np.array(sorted(rows), np.uint32)
    if (chance[states] == chance[states[0]]).all():
        chance = chance[states[:1]]
    outcomes = np.arange(width * actions, dtype=np.uint32).reshape(width, actions).T.copy()
    by_outcome = landing.reshape(size, -1), reward.reshape(size, -1), event.reshape(size, -1)
    return Mdp(outcomes, chance.swapaxes(1, 2).copy(), *by_outcome, starts, states)


def _numbered(items: Any, name: str) -> dict[int, Any]:
    if not isinstance(items, Mapping | list | tuple | np.ndarray):
        raise ValueError(f"{name} must be a list or a dict, not {type(items).__name__}")
    pairs = items.items() if isinstance(items, Mapping) else enumerate(items)
    return {_index(key, f"{name}: a key"): value for key, value in pairs}


def _actions(row: Any, name: str) -> list[list[Transition]]:
    by_action = _numbered(row, name)
    if len(by_action) > MAX_ACTIONS:
        raise ValueError(f"{name} has {len(by_action)} actions; the limit is {MAX_ACTIONS}")
    if missing := set(range(len(by_action))) - by_action.keys():
        raise ValueError(f"{name}[{min(missing)}] is missing")
    return [_transitions(by_action[a], f"{name}[{a}]") for a in range(len(by_action))]


def _transitions(entries: Any, name: str) -> list[Transition]:
    """The likeliest first, with repeats merged and impossible ones dropped."""
    chances: dict[tuple[int, float, bool], float] = defaultdict(float)
    for j, entry in _numbered(entries, name).items():
        if not isinstance(entry, list | tuple) or len(entry) != len(Transition._fields):
            raise ValueError(f"{name}[{j}] must be (chance, s_next, reward, terminated), not {entry!r}")
        chance, s_next, reward, terminated = entry
        if not isinstance(terminated, Integral | np.bool_) or terminated not in (0, 1):
            raise ValueError(f"{name}[{j}]: terminated must be True or False, not {terminated!r}")
        paid = _number(reward, -MAX_REWARD, MAX_REWARD, f"{name}[{j}]: the reward")
        result = _index(s_next, f"{name}[{j}]: the next state"), paid, bool(terminated)
        chances[result] += _number(chance, 0, 1 + SLACK, f"{name}[{j}]: the chance")
    total = _total(list(chances.values()), name)
    possible = [Transition(chance / total, *result) for result, chance in chances.items() if chance > 0]
    return sorted(possible, key=lambda each: -each.chance)


def _start_states(starts: Starts) -> Indices:
    """An MDP draws its start uniformly from a list, so a likelier state is listed more often."""
    given = _numbered(starts, "starts")
    if not given:
        raise ValueError("starts is empty")
    if not isinstance(starts, Mapping) and all(isinstance(each, Integral) for each in given.values()):
        return np.array(sorted(_index(s, "starts: a state") for s in given.values()), np.uint32)
    chances = {s: _number(given[s], 0, 1 + SLACK, f"starts[{s}]") for s in sorted(given)}
    _total(list(chances.values()), "starts")
    top = max(chances.values())
    ratios = {chance: Fraction(chance / top).limit_denominator(MAX_START_SHARES) for chance in set(chances.values())}
    shares = math.lcm(*(ratio.denominator for ratio in ratios.values()))
    counts = [int(ratios[chance] * shares) for chance in chances.values()]
    if sum(counts) > MAX_START_SHARES or any(chance > 0 and not ratio for chance, ratio in ratios.items()):
        raise ValueError(f"starts: the chances must be fractions with a common denominator up to {MAX_START_SHARES:,}")
    return np.repeat(np.array(list(chances), np.uint32), counts)


def _total(chances: list[float], name: str) -> float:
    if abs((total := math.fsum(chances)) - 1) > SLACK:
        raise ValueError(f"{name}: the chances sum to {total:.9g}, not 1")
    return total


def _index(value: Any, name: str) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) < MAX_STATES:
        raise ValueError(f"{name} must be a whole number from 0 to {MAX_STATES - 1:,}, not {value!r}")
    return int(value)


def _number(value: Any, low: float, high: float, name: str) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)
