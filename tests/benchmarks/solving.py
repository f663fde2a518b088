"""Times `solve` beside QuantEcon's methods, in one process. Run by hand: python -m tests.benchmarks.solving"""

import importlib.util
import random
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

from algorithms.exact.model import move_chances
from algorithms.exact.solve import solve
from algorithms.mdp import END, Floats, Mdp
from simulator.settings import Rules
from simulator.world.level import Level, Tile
from simulator.world.moves import MOVES
from simulator.world.tiles import GRASS, PIT, ROCK, START, TERMINAL

GAMMA = 0.99
Row = tuple[str, str, str, str]


def make_world(kind: str, side: int, slip: float = 0.2) -> Mdp:
    """An open grid, a maze or a field of pits, from one corner to the other. Steps and the terminal pay -1."""
    cells = np.full((side, side), ROCK if kind == "maze" else GRASS, np.int32)
    if kind == "pits":
        cells[np.random.default_rng(side).random(cells.shape) < 0.05] = PIT
    rng, trail = random.Random(side), [(0, 0)] if kind == "maze" else []
    while trail:
        row, column = trail[-1]
        cells[row, column] = GRASS
        beyond = [(row + 2 * down, column + 2 * right) for _, (down, right), _ in MOVES[4]]
        if unseen := [cell for cell in beyond if min(cell) >= 0 and max(cell) < side and cells[cell] == ROCK]:
            trail.append(rng.choice(unseen))
            cells[(row + trail[-1][0]) // 2, (column + trail[-1][1]) // 2] = GRASS
        else:
            trail.pop()
    cells[:2, :2] = cells[-2:, -2:] = GRASS
    cells[0, 0], cells[-1, -1] = START, TERMINAL
    return Level(kind, cells, tuple(map(Tile, range(5))), Rules(terminal=-1.0, slip=slip)).mdp


def quantecon_solver(mdp: Mdp) -> Callable[[str], Floats]:
    """A world without pits in QuantEcon's sparse form: the acting states, and one more that absorbs."""
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    size, chance = len(mdp.states), move_chances(mdp)[:, :, 0]
    target = np.where(mdp.event[mdp.states] == END, size, np.searchsorted(mdp.states, mdp.landing[mdp.states]))
    pairs = np.arange(size * mdp.actions + 1)
    chances = np.append(np.tile(chance.ravel(), size), 1)
    columns = np.append(np.repeat(target, mdp.actions, axis=0), size)
    transitions = csr_matrix((chances, (np.arange(len(chances)) // mdp.actions, columns)))
    transitions.eliminate_zeros()
    rewards = np.append(mdp.reward[mdp.states] @ chance.T, 0)
    problem = DiscreteDP(rewards, transitions, GAMMA, pairs // mdp.actions, pairs % mdp.actions)
    # Its values are within half of `epsilon`.
    return lambda method: problem.solve(method, epsilon=2e-6, max_iter=100_000).v[:size]


def least_seconds(work: Callable[[], object]) -> float:
    """The best of as many runs as begin within two seconds."""
    times: list[float] = []
    while sum(times) < 2:
        times.append(timeit.timeit(work, number=1))
    return min(times)


def beside_quantecon(kind: str, side: int) -> Row:
    mdp, work = make_world(kind, side), f"solve {kind} {side} × {side}, slip 0.2, γ {GAMMA}"
    v = solve(mdp, GAMMA).v[mdp.states]
    ours = least_seconds(partial(solve, mdp, GAMMA))
    if not importlib.util.find_spec("quantecon"):
        return work, f"{ours * 1000:.1f} ms", "QuantEcon is not installed", ""
    peer = quantecon_solver(mdp)
    np.testing.assert_allclose(peer("vi"), v, rtol=0, atol=2e-6)
    theirs, method = min((least_seconds(partial(peer, each)), each) for each in ("mpi", "vi"))
    return work, f"{ours * 1000:.1f} ms", f"QuantEcon {method.upper()} {theirs * 1000:.0f} ms", f"{theirs / ours:.1f}×"


def alone(kind: str, slip: float, gamma: float) -> Row:
    solution = solve(make_world(kind, 1000, slip), gamma)
    work = f"solve {kind} 1,000 × 1,000, slip {slip}, γ {gamma}"
    return work, f"{solution.seconds:.1f} s", "", f"error under {solution.error:.0e}"


def rows() -> list[Row]:
    compared = [beside_quantecon(kind, side) for kind in ("open", "maze") for side in (100, 300)]
    large = ("open", 0.2, GAMMA), ("open", 0.2, 1), ("open", 0, 1), ("maze", 0.2, 1), ("pits", 0.2, GAMMA)
    return compared + [alone(*each) for each in large]


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ")
