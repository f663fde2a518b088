"""All that a runner knows about one cell, as text."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from simulator.explain.numbers import brief, count, number, place, useful_decimals
from simulator.formatting import counted
from simulator.judging.answers import ExactAnswer
from simulator.session.runner import Runner
from simulator.settings import RandomReward
from simulator.world.level import Level
from simulator.world.tiles import KIND_NAMES


class Facts(NamedTuple):
    heading: str
    remarks: tuple[str, ...] = ()
    table: tuple[tuple[str, ...], ...] = ()  # columns, each with a title and then a row for each action
    best: tuple[int, ...] = ()  # the greedy actions, unless all are tied


def cell_facts(runner: Runner, answer: ExactAnswer | None, s: int) -> Facts:
    """About the cell of state `s`, for an agent that holds what it does in that state."""
    level, here = runner.level, np.array([s], np.uint32)
    cell, holding = level.cell(s), level.holding_of(s)
    kind = int(level.kinds_with(holding)[cell] if holding else level.kinds[cell])
    heading, reward = f"{place(cell)} {KIND_NAMES[kind]}", level.reward_of(level.tiles[level.cells[cell]])
    if reward is not None and kind == level.kinds[cell] and (reward != level.rules.step or not runner.mdp.acts_in(s)):
        heading += f", pays {brief(reward, 6, signed=True)}" + " on average" * isinstance(reward, RandomReward)
    if not runner.mdp.acts_in(s):
        return Facts(heading)

    v, q = float(runner.state_values(here)[0]), runner.action_values(here)[0].tolist()
    exact = answer.q[s].tolist() if answer else []
    decimals = useful_decimals(v, *q, *exact)

    def written(value: float) -> str:
        return number(value, decimals) if decimals <= 4 else brief(value, 3)

    shown = runner.method.keeps_values
    values = [f"value {written(v)}"] * shown + ([f"exact {written(answer.v[s])}"] if answer else [])
    remarks = [", ".join(values)] * bool(values) + [_holding_in_words(level, holding)] * (level.layers > 1)
    table = [("", *(action.name for action in level.actions)), *[("Q", *map(written, q))] * shown]
    if answer:
        table.append(("exact", *map(written, exact)))
    if (visits := runner.visits(here)) is not None:
        table.append(("visits", *(f"{n:,}" if n < 1e7 else count(n) for n in visits[0].tolist())))
    if (chances := runner.action_chances(s)) is not None:
        table.append(("chance", *(f"{number(100 * chance, 1)}%" for chance in chances.tolist())))
    best = runner.best_actions(here)[0]
    return Facts(heading, tuple(remarks), tuple(table), () if best.all() else tuple(np.flatnonzero(best).tolist()))


def _holding_in_words(level: Level, holding: int) -> str:
    held = Counter(KIND_NAMES[kind] for _, kind in level.holdings.held(holding))
    return f"with {', '.join(counted(many, name) for name, many in held.items()) or 'nothing'} collected"
