"""Where a policy goes, for drawing: its greedy path or, where that says little, its stream."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from algorithms.exact.outcome import Outcome, Policy, flows
from algorithms.mdp import END, FALL, Floats, Indices, Mdp
from simulator.formatting import counted
from simulator.world.world import Cell, World

FINISHES, FALLS, LOOPS = range(3)
MOSTLY_SLIPS = 0.5  # from this chance of a slip, no path without slips is typical
MIN_SHARE = 0.02  # of a stream; thinner branches are left out


class GreedyPath(NamedTuple):
    """From the first start, without slips. It stops at a terminal, in a pit, or on the first cell met twice."""

    states: Indices
    ending: int  # FINISHES, FALLS or LOOPS
    paid: float  # the undiscounted return

    @property
    def steps(self) -> int:
        return len(self.states) - 1

    @property
    def reaches_terminal(self) -> bool:
        return self.ending == FINISHES

    def cells(self, world: World) -> list[Cell]:
        return world.cells_of(self.states)

    def __str__(self) -> str:
        steps = counted(self.steps, "step")
        if self.reaches_terminal:
            return f"{steps}, return {round(self.paid, 10) + 0.0:.6g}"
        return f"{'falls' if self.ending == FALLS else 'loops'} after {steps}"


@dataclass(frozen=True, eq=False)
class Stream:
    """Where episodes go, slips included: the expected moves between two cells, less those back the other way."""

    moves: Indices  # [move, 2]: from a state to a state, the commonest first
    shares: Floats  # [move]: up to 1, for a move that every episode makes


def stream_of(mdp: Mdp, policy: Policy) -> Stream:
    states, made = flows(mdp, policy)
    size, there = len(mdp.landing), mdp.landing[states].astype(np.int64)
    here = states.astype(np.int64)[:, None]
    pairs, which = np.unique((np.minimum(here, there) * size + np.maximum(here, there)).ravel(), return_inverse=True)
    net = np.bincount(which, (made * np.sign(there - here)).ravel())
    order = np.argsort(-np.abs(net), kind="stable")[: np.count_nonzero(np.abs(net) >= MIN_SHARE)]
    moves = np.stack(np.divmod(pairs[order], size), axis=1).astype(np.uint32)
    return Stream(np.where(net[order, None] > 0, moves, moves[:, ::-1]), np.minimum(np.abs(net[order]), 1))


def is_only_path(world: World) -> bool:
    """Whether a greedy policy always takes its greedy path."""
    return world.mdp.deterministic and len(world.mdp.starts) == 1


def mostly_slips(mdp: Mdp) -> bool:
    """A slip is a move that misses the outcome that it aims for."""
    misses = mdp.outcomes != np.arange(mdp.actions)[:, None]
    return not mdp.deterministic and bool((mdp.chance * misses).sum(axis=-1).mean() >= MOSTLY_SLIPS)


def is_typical(world: World, path: GreedyPath, found: Outcome | None) -> bool:
    """Whether most moves go as on the path, and it comes to the end that is likeliest for its policy."""
    if found is None:  # there is nothing better to draw
        return True
    never = 1 - found.finishes
    ends = world.summed_by_cell(found.ends)
    chance = ends.get(world.cell(path.states[-1]), 0.0) if path.reaches_terminal else never
    return not mostly_slips(world.mdp) and chance >= max([never, *ends.values()]) - 1e-9


def walk(mdp: Mdp, action_in: Callable[[int], int]) -> GreedyPath:
    """Where the actions lead if each has the outcome that it aims for."""
    s, paid, ending = mdp.starts.item(0), 0.0, LOOPS
    states, seen = [s], set()
    while s not in seen and ending == LOOPS:
        seen.add(s)
        move = s, action_in(s)
        event, landing = mdp.event.item(move), mdp.landing.item(move)
        paid, ending = paid + mdp.reward.item(move), {END: FINISHES, FALL: FALLS}.get(event, LOOPS)
        if event != END or landing != s:  # the exit from a terminal goes nowhere
            states.append(landing)
        s = landing
    return GreedyPath(np.array(states, np.uint32), ending, paid)


def greedy_path_of(mdp: Mdp, policy: Floats) -> GreedyPath:
    return walk(mdp, policy.argmax(axis=1).item)
