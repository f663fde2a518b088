"""Level -> MDP arrays. State s is row × columns + column; actions are up, right, down, left."""

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import END, FALL, ONWARD, Floats, Mdp
from simulator.settings import Rules
from simulator.world.tiles import GRASS, PIT, ROCK, START, TERMINAL
from simulator.world.world import Action

OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
ACTION_NAMES = ("up", "right", "down", "left")
ACTIONS = tuple(map(Action, ACTION_NAMES, OFFSETS))


def build_mdp(grid: NDArray[np.uint8], rewards: Floats, rules: Rules, wind: tuple[int, ...]) -> Mdp:
    (rows, columns), kinds, tile_reward = grid.shape, grid.ravel(), rewards.ravel()
    here = np.arange(kinds.size, dtype=np.uint32).reshape(grid.shape)
    is_terminal = kinds == TERMINAL

    # One step each way, unless a rock or the edge is there.
    blocked, padded = np.pad(grid == ROCK, 1, constant_values=True), np.pad(here, 1)
    windows = [np.s_[1 + down :, 1 + right :] for down, right in OFFSETS]
    size = np.s_[:rows, :columns]
    landing = np.stack([np.where(blocked[way][size], here, padded[way][size]).ravel() for way in windows], axis=1)

    # Then the wind of the column just left pushes upwards, in jumps of 1, 2, 4, ... cells.
    pushes, above = np.tile(np.array(wind, np.int64), rows), landing[:, 0].copy()
    while pushes.any():
        pushed = pushes % 2 == 1
        landing[pushed] = above[landing[pushed]]
        pushes, above = pushes // 2, above[above]

    acts = (kinds == GRASS) | (kinds == START)
    landing[~acts] = here.reshape(-1, 1)[~acts]
    arrival_event = np.where(kinds == PIT, FALL, ONWARD).astype(np.uint8)
    if rules.payout == "exit":
        reward, event = np.where(is_terminal, rules.step, tile_reward)[landing], arrival_event[landing]
        reward[is_terminal], event[is_terminal] = tile_reward[is_terminal, None], END
        acts |= is_terminal
    else:
        arrival_event[is_terminal] = END
        reward, event = tile_reward[landing], arrival_event[landing]

    straight = np.eye(len(ACTIONS))
    sideways = np.roll(straight, 1, axis=1) + np.roll(straight, -1, axis=1)
    chance = (1 - rules.slip) * straight + rules.slip / 2 * sideways
    outcomes = np.array([np.flatnonzero(row) for row in chance], np.uint32)
    chance = np.take_along_axis(chance, outcomes, axis=1)[None]
    return Mdp(outcomes, chance, landing, reward, event, here.ravel()[kinds == START], here.ravel()[acts])
