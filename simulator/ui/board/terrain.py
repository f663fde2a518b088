"""What lies in each cell, whatever has been learned."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.explain.numbers import brief, count
from simulator.settings import RandomReward
from simulator.ui.board.camera import View
from simulator.ui.drawing import theme
from simulator.ui.drawing.theme import Colour, mix
from simulator.world.level import Level
from simulator.world.moves import MOVES
from simulator.world.tiles import KINDS, PIT, START, TERMINAL, Tile

VARIANTS = 8


class Ground(NamedTuple):
    look: str  # the name of its kind; a terminal is a goal, prize, hole, trap or dead end
    colour: Colour = theme.GRASS
    letter: str = ""
    rewards: tuple[str, ...] = ()  # ever shorter ways to write what it pays, if that is worth writing
    is_target: bool = False  # of a jump
    edges: tuple[bool, ...] = ()  # of a pit: whether land lies above, right, below and left
    variant: int = 0
    wind: int = 0
    gusty: bool = False


@lru_cache(maxsize=4)
def tile_grounds(level: Level) -> tuple[Ground, ...]:
    """One for each of the level's tiles, and then plain grass."""
    ends = [float(level.reward_of(tile) or 0) for tile in level.used_tiles if tile.kind == TERMINAL]
    return *(_ground_of(level, tile, max(ends, default=0.0)) for tile in level.tiles), Ground("grass")


def _ground_of(level: Level, tile: Tile, richest: float) -> Ground:
    kind, reward, step = KINDS[tile.kind], level.reward_of(tile), level.rules.step
    usual = level.bump if kind.blocks else step if kind.pays == "step" else None
    rewards = () if reward is None or reward == usual else _ways_to_write(reward)
    letter = tile.symbol if len(tile.symbol) == 1 and tile.symbol.isalpha() else ""
    look, colour, pays = kind.name, theme.GRASS, float(reward or 0)
    if tile.kind == TERMINAL:
        if pays >= richest:
            look, colour = "goal", theme.GOAL
        elif pays > 0:
            look, colour = "prize", mix(theme.LESSER_GOAL, theme.GOAL, 0.4 * pays / richest)
        elif letter == "H":
            look, colour = "hole", theme.ICE
        elif pays < 0:
            look, colour = "trap", mix(theme.DANGER, theme.BLACK, 0.35 * -pays / level.reward_scale - 0.2)
        else:
            look, colour = "dead end", theme.DEAD_END
    elif tile.kind == PIT:
        colour = theme.BLACK
    elif tile.kind <= START and rewards:
        colour = mix(colour, theme.GOAL if pays > step else theme.EARTH, 0.55)
    named = tile.kind == TERMINAL or kind.jumps or tile.is_target
    return Ground(look, colour, letter if named else "", rewards, tile.is_target)


def _ways_to_write(reward: float) -> tuple[str, ...]:
    if not isinstance(reward, RandomReward):
        return brief(reward, signed=True), count(reward)
    choices, spread = [brief(each, 3, True) for each in reward.choices], f"±{brief(reward.deviation, 2)}"
    ways = [word.join(choices) + spread * bool(reward.deviation) for word in (" or ", "|")]
    return *ways, f"≈{count(reward)}"


def tiles_in_view(level: Level, view: View, holding: int) -> NDArray[np.int32]:
    """[row, column]: places in `tile_grounds`. What has been collected or opened is grass."""
    cells = view.states()
    tiles = level.cells.ravel().take(cells)
    if holding:
        tiles[(level.kinds_with(holding) != level.kinds).ravel().take(cells)] = len(level.tiles)
    return tiles


@lru_cache(maxsize=4)
def grounds_in_view(level: Level, view: View, holding: int) -> tuple[list[Ground], list[int]]:
    """The different grounds, and the place among them of each cell in view."""
    rows, columns = np.divmod(view.states().ravel().astype(np.int64), level.columns)
    pits = np.pad(level.kinds == PIT, 1, constant_values=True)
    ways = [action.direction for action in MOVES[4]]
    edges = [pits[rows + 1, columns + 1] & ~pits[rows + 1 + down, columns + 1 + right] for down, right in ways]
    variants = ((rows * 73 + columns * 19 + 5) ** 2 // 11) % VARIANTS
    wind = np.array(level.wind or [0] * level.columns)[columns]
    traits = np.stack([tiles_in_view(level, view, holding).ravel(), variants, wind, *edges])
    _, first, places = np.unique(
        np.ravel_multi_index(tuple(traits), traits.max(axis=1) + 1), return_index=True, return_inverse=True
    )
    tiles, gusty = tile_grounds(level), bool(level.rules.gusts)
    grounds = [
        tiles[tile]._replace(variant=variant, wind=push, gusty=gusty, edges=tuple(map(bool, sides)))
        for tile, variant, push, *sides in traits[:, first].T.tolist()
    ]
    return grounds, places.tolist()


@lru_cache(maxsize=4)
def chasms(level: Level, view: View) -> list[tuple[int, int]]:
    """For each group of joined pits in view that pay alike: the first cell of its widest row, and that row's length."""
    cells = view.states().ravel()
    tiles = {cell: level.cells.item(cell) for cell in cells[level.kinds.ravel()[cells] == PIT].tolist()}
    left, columns, found = set(tiles), level.columns, []
    while left:
        group = [min(left)]
        left.remove(group[0])
        for cell in group:
            beside = [cell - 1] * (cell % columns > 0) + [cell + 1] * (cell % columns < columns - 1)
            joined = [at for at in (*beside, cell - columns, cell + columns) if at in left and tiles[at] == tiles[cell]]
            left.difference_update(joined)
            group += joined
        runs: dict[int, int] = {}  # by their last cell
        for cell in sorted(group):
            runs[cell] = 1 + (runs.pop(cell - 1, 0) if cell % columns else 0)
        last = max(runs, key=lambda cell: (runs[cell], cell))
        found.append((last - runs[last] + 1, runs[last]))
    return found


def is_plain(ground: Ground) -> bool:
    return ground.look in ("grass", "start") and not ground.is_target
