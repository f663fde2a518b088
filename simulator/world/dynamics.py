"""Level -> MDP arrays. State s is row × columns + column; actions are up, right, down, left."""

import numpy as np

from algorithms.mdp import ACTIONS, END, FALL, ONWARD, Mdp
from simulator.world.level import GRASS, PIT, ROCK, START, TERMINAL, Level

OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
ACTION_NAMES = ("up", "right", "down", "left")


def build_mdp(level: Level) -> Mdp:
    rules, kinds, tile_reward = level.rules, level.kinds.ravel(), level.rewards.ravel()
    here = np.arange(kinds.size, dtype=np.uint32).reshape(level.cells.shape)
    is_terminal = kinds == TERMINAL

    # One step each way, unless a rock or the edge is there.
    blocked, padded = np.pad(level.kinds == ROCK, 1, constant_values=True), np.pad(here, 1)
    windows = [np.s_[1 + down :, 1 + right :] for down, right in OFFSETS]
    size = np.s_[: level.rows, : level.columns]
    landing = np.stack([np.where(blocked[way][size], here, padded[way][size]).ravel() for way in windows], axis=1)

    # Then the wind of the column just left pushes upwards, in jumps of 1, 2, 4, ... cells.
    pushes, above = np.tile(np.array(level.wind, np.int64), level.rows), landing[:, 0].copy()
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

    straight = np.eye(ACTIONS)
    sideways = np.roll(straight, 1, axis=1) + np.roll(straight, -1, axis=1)
    chance = (1 - rules.slip) * straight + rules.slip / 2 * sideways
    return Mdp(chance, landing, reward, event, here.ravel()[kinds == START], here.ravel()[acts])
