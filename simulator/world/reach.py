"""Where the agent can get to, and what a reader should be told about a level."""

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.chain import Chain
from algorithms.exact.graph import SMALL, Ints, reached_from
from algorithms.exact.model import Model, policy_moves, without_layers
from algorithms.exact.solve import solve
from algorithms.mdp import END, FALL, ONWARD, Indices, Mask, Mdp
from simulator.settings import show_value
from simulator.world.level import Level, Tile
from simulator.world.tiles import KIND_NAMES, PIT, TERMINAL

_WORTH_COMPILING = 500_000  # moves; a search of fewer is over before Numba has loaded


def remarks(level: Level, gamma: float | None = None) -> list[str]:
    """The level's notices, and anything about its map that is likely to surprise. `gamma` overrules the level's."""
    reached = _reached(level.mdp, level.mdp.starts)
    said = [*level.notices, _out_of_reach(level, _on_map(level, reached))]
    if (level.settings.gamma if gamma is None else gamma) == 1:
        said.append(_endless_pay(level, reached))
    return [remark for remark in said if remark]


def reachable(level: Level) -> Mask:
    """[row, column]: whether some run of moves from a start lands there."""
    return _on_map(level, _reached(level.mdp, level.mdp.starts))


def reachable_among(kinds: NDArray[np.uint8]) -> Mask:
    """The same for a bare map of kinds."""
    return reachable(Level("", kinds.astype(np.int32), tuple(map(Tile, range(len(KIND_NAMES))))))


def _out_of_reach(level: Level, reached: Mask) -> str:
    terminals = level.kinds == TERMINAL
    if not terminals.any():
        return "the level has no terminal, so every episode runs until the step cap"
    cut_off = np.argwhere(terminals & ~reached)
    if len(cut_off) == 0:
        return ""
    if len(cut_off) == terminals.sum():
        return "no terminal can be reached from the start, so every episode runs until the step cap"
    others = f" and {len(cut_off) - 1:,} more" if len(cut_off) > 1 else ""
    return f"the terminal at {cut_off[0].tolist()}{others} cannot be reached from the start"


def _endless_pay(level: Level, reached: Ints) -> str:
    if (move := _paying_move(level.mdp, reached)) is None:
        return ""
    cell = level.cell(level.mdp.landing[move])
    return (
        f"the {'pit' if level.kinds[cell] == PIT else 'grass'} at {list(cell)} pays "
        f"{show_value(float(level.mdp.reward[move]))} again and again, so with gamma 1 "
        "it may pay never to finish; make it a terminal, or set gamma below 1"
    )


def _paying_move(mdp: Mdp, reached: Ints) -> tuple[int, int] | None:
    """The state and outcome that pay most in some loop that gains for ever."""
    pays = (mdp.reward > 0) & (mdp.event != END)
    paying = np.intersect1d(np.flatnonzero(pays) // pays.shape[1], reached) if pays.any() else reached[:0]
    if not len(paying):
        return None
    if len(reached) > SMALL:  # a remark must be quick, so only the surroundings of the best rewards are solved
        onward = np.where(mdp.event == END, -np.inf, mdp.reward)
        in_two_moves = (onward[paying] + onward.max(axis=1)[mdp.landing[paying]]).max(axis=1)
        best = np.argsort(-in_two_moves, kind="stable")[: SMALL // 10]
        reached = _reached(mdp, paying[best].astype(np.uint32))[:SMALL]
    part = mdp._replace(states=np.union1d(np.intersect1d(reached, mdp.states), mdp.starts).astype(np.uint32))
    model = Model.of(part, 1.0)
    chain = Chain(model, policy_moves(model.chance, solve(part, 1.0).policy[part.states].T))
    seeds = part.states[chain.anchors[chain.lap_rewards > 0][:1]]
    if not len(seeds):
        return None
    flat = without_layers(mdp)
    made = np.zeros(flat.landing.shape, np.bool_)
    made[part.states] = chain.moves.T > 0
    onward = made & (flat.event == ONWARD)
    loop = reached_from(seeds, flat.landing, onward, large=False)
    if (made[loop] & (flat.event[loop] == FALL)).any():
        loop = reached_from(mdp.starts, flat.landing, onward, large=False)
    i, m = divmod(int(np.where(made[loop], flat.reward[loop], 0).argmax()), flat.landing.shape[1])
    return int(loop[i]), m % mdp.landing.shape[1]


def _reached(mdp: Mdp, seeds: Indices) -> Ints:
    """Pits and terminals land on themselves, so every move is followed. With layers, so is the restart after a fall."""
    landing = np.hstack([mdp.landing, without_layers(mdp).landing]) if mdp.layer else mdp.landing
    return reached_from(seeds, landing, np.ones(landing.shape, np.bool_), landing.size > _WORTH_COMPILING)


def _on_map(level: Level, states: Ints) -> Mask:
    cells = np.zeros(level.shape, np.bool_)
    cells[tuple(level.coordinates()[:, states])] = True
    return cells
