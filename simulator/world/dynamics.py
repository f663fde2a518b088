"""Maps and rules -> MDP arrays.

State s is holding × cells + row × columns + column. `_Table` says what each outcome does on one map, whatever has been
collected. If there is anything to collect, the tables are then stacked, one layer for each holding.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.graph import reached_from
from algorithms.mdp import END, FALL, ONWARD, Floats, Indices, Mask, Mdp
from simulator.settings import RandomReward
from simulator.world.holdings import Holdings, Thing, things_on
from simulator.world.layout import Layout
from simulator.world.moves import chances, ways
from simulator.world.tiles import KINDS, START, having

WORTH_COMPILING = 500_000  # moves; a search of fewer is over before Numba has loaded

# A reward is kept as its place in the list of `_rewards`: these two, and then one for each tile.
_STEP, _BUMP, _FIRST_TILE = range(3)


class Model(NamedTuple):
    holdings: Holdings
    mdps: list[Mdp]  # one for each map


class _Table(NamedTuple):
    landing: Indices  # [s, m]
    paid: NDArray[np.int32]  # [s, m]: a place in `_rewards`
    event: NDArray[np.uint8]  # [s, m]
    acts: Mask  # [s]


def build_model(layouts: Sequence[Layout]) -> Model:
    """The maps of one level, which share their tiles and rules, and get one numbering of states."""
    things = things_on([layout.kinds for layout in layouts])
    if not things:
        return Model(Holdings(), _mdps(layouts, [_table(layout, has_key=False) for layout in layouts]))
    tables = [_all_layers(layout, things) for layout in layouts]
    reached = _reached(layouts, tables)
    size = layouts[0].cells.size
    landed = [np.unique(table.landing[reached] // size) for table in tables]
    bits = sorted({0, *np.concatenate(landed).tolist()}, key=lambda each: (each.bit_count(), each))
    return Model(Holdings(things, tuple(bits)), _mdps(layouts, [_kept(each, reached, bits, size) for each in tables]))


def _table(layout: Layout, has_key: bool) -> _Table:
    """One layer, in which nothing is left to collect."""
    kinds, rules = layout.kinds.ravel(), layout.rules
    blocks = having("blocks", kinds) & ~(having("locked", kinds) & has_key)
    then = np.array([kind.then for kind in KINDS], np.uint8)[kinds]
    own = layout.cells.ravel() + _FIRST_TILE
    pays_step = having("collected", kinds) | having("jumps", kinds) | having("blocks", kinds) & ~blocks
    exits = (then == END) & (rules.payout == "exit")  # such a terminal is entered like grass, and pays when left
    then[exits] = ONWARD

    landing, blocked = ways(blocks.reshape(layout.shape), rules, layout.wind, layout.walls)
    acts = ~blocks & (then == ONWARD)
    stuck = np.flatnonzero(~acts | exits)
    landing[stuck], blocked[stuck] = stuck[:, None], False
    jumps = np.array([[row * layout.columns + at for row, at in pair] for pair in layout.jumps.items()], np.intp)
    sources, targets = jumps.reshape(-1, 2).T
    landing[sources] = targets[:, None]

    paid, event = np.where(pays_step | exits, _STEP, own)[landing], then[landing]
    _pay_bumps(paid, blocked & (event == ONWARD), layout, has_key)
    paid[sources] = own[sources, None]
    paid[exits], event[exits] = own[exits, None], END
    return _Table(landing, paid, event, acts)


def _pay_bumps(paid: NDArray[np.int32], bumped: Mask, layout: Layout, has_key: bool) -> None:
    """A bump pays the reward of the rock that it hits, or else `bump`, or else as the cell does."""
    if layout.bump is not None:
        paid[bumped] = _BUMP
    kinds = [KINDS[tile.kind] for tile in layout.tiles]
    pays = np.array([tile.reward is not None for tile in layout.tiles])
    pays &= [kind.blocks and not (kind.locked and has_key) for kind in kinds]
    if pays.any():
        # With no rocks in the way, a move lands on the cell that it aims at, unless a thin wall comes first.
        aimed = ways(np.zeros(layout.shape, np.bool_), layout.rules, (), layout.walls).landing
        hit = np.tile(layout.cells.ravel()[aimed], paid.shape[1] // aimed.shape[1])
        np.copyto(paid, hit + _FIRST_TILE, where=bumped & pays[hit])


def _all_layers(layout: Layout, things: tuple[Thing, ...]) -> _Table:
    """A layer for every set of things, whether or not it can be held. Layer number h holds the bits of h."""
    size, kinds, own = layout.cells.size, layout.kinds.ravel(), layout.cells.ravel() + _FIRST_TILE
    bit_at = np.zeros(layout.shape, np.uint32)
    for index, (cell, kind) in enumerate(things):
        if layout.kinds[cell] == kind:
            bit_at[cell] = 1 << index
    keys = sum(1 << index for index, thing in enumerate(things) if KINDS[thing.kind].unlocks)
    wanted = int(bit_at.sum()) & ~keys if layout.rules.ends == "items" else 0

    held = np.arange(1 << len(things), dtype=np.uint32)
    has_key = (held & keys > 0).astype(np.intp)
    locked, unlocked = _table(layout, has_key=False), _table(layout, has_key=True)
    pairs: Iterable[tuple[Any, Any]] = zip(locked, unlocked, strict=True)
    landing, paid, event, acts = (np.stack(pair)[has_key] for pair in pairs)
    gains = [(bit_at.ravel() * ~having("locked", kinds))[locked.landing], bit_at.ravel()[unlocked.landing]]
    after = held[:, None, None] | np.stack(gains)[has_key]
    np.copyto(paid, own[landing], where=(after != held[:, None, None]) & ~having("jumps", kinds)[:, None])
    if wanted:
        event[after & wanted == wanted] = END
    landing += after * np.uint32(size)
    flat = (-1, landing.shape[2])
    return _Table(landing.reshape(flat), paid.reshape(flat), event.reshape(flat), acts.ravel())


def _reached(layouts: Sequence[Layout], tables: list[_Table]) -> Mask:
    """[s]: whether the agent can stand there. Any map may apply at any step, as it changes under the agent's feet."""
    size, here = layouts[0].cells.size, np.arange(len(tables[0].acts), dtype=np.uint32)[:, None]
    onward = np.hstack([np.where((each.event == ONWARD) & each.acts[:, None], each.landing, here) for each in tables])
    # An agent whose cell is taken away by a new map goes on as after a fall.
    falls = np.logical_or.reduce([(each.event == FALL).any(axis=1) | ~each.acts for each in tables])
    starts = np.unique(np.concatenate([_starts(layout) for layout in layouts]))
    reached, seeds = np.zeros(len(here), np.bool_), starts
    while not reached[seeds].all():
        reached[reached_from(seeds, onward, ~reached[onward], large=onward.size > WORTH_COMPILING)] = True
        layers = np.unique(here[reached & falls] // size)  # a fall leads to the starts of its own layer
        seeds = (layers[:, None] * size + starts).ravel()
    return reached


def _kept(table: _Table, reached: Mask, bits: list[int], size: int) -> _Table:
    """Only the layers `bits`, in that order. The agent does not act in a state that it can never be in."""
    old = (np.array(bits)[:, None] * size + np.arange(size)).ravel()
    numbers = np.zeros(len(reached), np.uint32)
    numbers[old] = here = np.arange(len(old), dtype=np.uint32)
    acts = (table.acts & reached)[old]
    landing = np.where(acts[:, None], numbers[table.landing[old]], here[:, None])
    return _Table(landing, table.paid[old], table.event[old], acts)


def _starts(layout: Layout) -> Indices:
    return np.flatnonzero(layout.kinds == START).astype(np.uint32)


def _rewards(layout: Layout) -> list[float]:
    rewards = (layout.rules.step, layout.bump, *map(layout.reward_of, layout.tiles))
    return [0.0 if reward is None else reward for reward in rewards]


def _mdps(layouts: Sequence[Layout], tables: list[_Table]) -> list[Mdp]:
    first, rewards = layouts[0], _rewards(layouts[0])
    outcomes, chance = chances(first.rules, first.wind)
    means, random = np.array(rewards, np.float64), [each for each in rewards if isinstance(each, RandomReward)]
    mdps = []
    for layout, (landing, paid, event, acts) in zip(layouts, tables, strict=True):
        states = np.flatnonzero(acts).astype(np.uint32)
        layer = first.cells.size if len(acts) > first.cells.size else 0
        mdp = Mdp(outcomes, chance, landing, means[paid], event, _starts(layout), states, layer=layer)
        if random:
            rows = np.array([isinstance(each, RandomReward) for each in rewards])
            mdp = mdp._replace(noise=(rows.cumsum() * rows).astype(np.uint32)[paid], noises=_noises(random))
        mdps.append(mdp)
    return mdps


def _noises(rewards: list[RandomReward]) -> Floats:
    """`Mdp.noises`. Row 0 is for the rewards that are sure."""
    noises = np.zeros((1 + len(rewards), 2 + max(len(each.choices) for each in rewards)))
    for row, reward in zip(noises[1:], rewards, strict=True):
        choices = () if reward.deviation else reward.choices
        row[: 2 + len(choices)] = reward.deviation, len(choices), *choices
    return noises
