"""Where the agent can get to, and what a reader should be told about a level."""

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.chain import Chain
from algorithms.exact.graph import SMALL, Ints, reached_from
from algorithms.exact.model import Model, policy_moves, without_layers
from algorithms.exact.solve import solve
from algorithms.mdp import END, FALL, ONWARD, Indices, Mask, Mdp
from simulator.settings import show_value
from simulator.world.dynamics import WORTH_COMPILING
from simulator.world.level import Level, Tile
from simulator.world.tiles import BASIC_KINDS, GRASS, KINDS, PIT, TERMINAL, having

NO_TERMINAL = "the level has no terminal, so every episode runs until the step cap"


def remarks(level: Level, gamma: float | None = None) -> list[str]:
    """The level's notices, and anything about its map that is likely to surprise. `gamma` overrules the level's."""
    undiscounted = (level.settings.gamma if gamma is None else gamma) == 1
    said: dict[str, str] = {}  # each remark, and the heading of the first map that it is about
    for heading, stage in zip(["", *(f"{each.heading} " for each in level.later)], level.all_stages, strict=True):
        reached = _reached(stage.mdp, stage.mdp.starts)
        for remark in [*_out_of_reach(stage, reached), _endless_pay(stage, reached) if undiscounted else ""]:
            said.setdefault(remark, heading)
    return [*level.notices, *(heading + remark for remark, heading in said.items() if remark)]


def reachable(level: Level) -> Mask:
    """[row, column]: whether some run of moves from a start lands there."""
    return _on_map(level, _reached(level.mdp, level.mdp.starts))


def reachable_among(kinds: NDArray[np.uint8]) -> Mask:
    """The same for a bare map of kinds, on which doors, jumps and things to collect count as grass."""
    cells = np.where(np.isin(kinds, BASIC_KINDS), kinds, GRASS).astype(np.int32)
    return reachable(Level("", cells, tuple(map(Tile, BASIC_KINDS))))


def _out_of_reach(level: Level, reached: Ints) -> list[str]:
    visited, said = _on_map(level, reached), []
    terminals, wanted = level.kinds == TERMINAL, having("collected", level.kinds) & ~having("unlocks", level.kinds)
    cut_off = np.argwhere(terminals & ~visited)
    if level.rules.ends == "items" and wanted.any() and not (terminals & visited).any():
        if not (level.mdp.event[np.intersect1d(reached, level.mdp.states)] == END).any():
            said.append("the items cannot all be collected, so every episode runs until the step cap")
    elif not terminals.any():
        mend = "; add 'ends: items' to end it with the last item" if wanted.any() else ""
        said.append(NO_TERMINAL + mend)
    elif len(cut_off) == terminals.sum():
        said.append("no terminal can be reached from the start, so every episode runs until the step cap")
    if len(cut_off) and (len(cut_off) < terminals.sum() or not said):
        others = f" and {len(cut_off) - 1:,} more" if len(cut_off) > 1 else ""
        said.append(f"the terminal at {cut_off[0].tolist()}{others} cannot be reached from the start")
    if having("locked", level.kinds).any() and not any(KINDS[kind].unlocks for _, kind in level.holdings.things):
        said.append("the level has no key, so its doors and chests never open")
    return said


def _endless_pay(level: Level, reached: Ints) -> str:
    if (move := _paying_move(level.mdp, reached)) is None:
        return ""
    here, there = level.cell(move[0]), level.cell(level.mdp.landing[move])
    paid = float(level.mdp.reward[move])
    payer, mend = f"a bump at {list(here)}", ""
    if here in level.jumps:
        payer = f"the jump at {list(here)}"
    elif paid in (level.rewards[there], float(level.rules.step)):
        payer = f"the {'pit' if level.kinds[there] == PIT else 'grass'} at {list(there)}"
        mend = "make it a terminal, or "
    return (
        f"{payer} pays {show_value(paid)} again and again, so with gamma 1 it may pay never to finish; "
        f"{mend}set gamma below 1"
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
    return reached_from(seeds, landing, np.ones(landing.shape, np.bool_), landing.size > WORTH_COMPILING)


def _on_map(level: Level, states: Ints) -> Mask:
    cells = np.zeros(level.shape, np.bool_)
    cells[tuple(level.coordinates()[:, states])] = True
    return cells
