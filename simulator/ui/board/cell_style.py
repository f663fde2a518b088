"""What each cell in view shows: its colours, numbers and marks."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simulator.explain.numbers import squeezed
from simulator.ui.board.camera import View
from simulator.ui.board.overlays import Overlay, Scale
from simulator.ui.drawing import theme
from simulator.ui.drawing.theme import Colour, mix
from simulator.world.dynamics import OFFSETS
from simulator.world.level import Level
from simulator.world.tiles import PIT, ROCK, START, TERMINAL

SMALLEST_FOUR_NUMBERS = 58  # cell sizes, in pixels
SMALLEST_ONE_NUMBER = 38
SMALLEST_THREE_LINES = 62
VALUE_EMS, WIDE_EMS = 3.3, 4.0  # the room for a state's value, and for a number in smaller type


class Ground(NamedTuple):
    """What a cell shows whatever has been learned."""

    kind: int
    colour: Colour
    reward: float | None  # None if there is no need to write it
    wind: int


class CellStyle(NamedTuple):
    """All that decides a cell's pixels, so that a cell is redrawn only when this changes."""

    ground: Ground
    colours: tuple[Colour, ...] = ()
    texts: tuple[str, ...] = ()
    best: tuple[bool, ...] = ()
    wrong: tuple[bool, ...] = ()
    moved: float = 0


@lru_cache(maxsize=4)
def tile_grounds(level: Level) -> tuple[Ground, ...]:
    """One for each of the level's tiles."""
    usual = {PIT: level.rules.pit, TERMINAL: level.rules.terminal}
    richest = level.rewards[level.kinds == TERMINAL].max(initial=-np.inf)
    grounds = []
    for kind, own_reward, *_ in level.tiles:
        reward = usual.get(kind) if own_reward is None else own_reward
        colour = {PIT: theme.BLACK, ROCK: theme.ROCK_GROUND}.get(kind, theme.GRASS)
        if kind == TERMINAL:
            colour = theme.GOAL if reward == richest else theme.LESSER_GOAL
        elif kind <= START and own_reward is not None and own_reward != level.rules.step:
            colour = mix(colour, theme.GOAL if own_reward > level.rules.step else theme.MUD, 0.5)
        grounds.append(Ground(kind, colour, None if kind == ROCK else reward, 0))
    return tuple(grounds)


def shows_numbers(view: View, overlay: Overlay | None) -> int:
    """How many numbers each cell has room for: 4, 1 or 0."""
    if overlay is None:
        return 0
    parts = overlay.numbers.shape[1]
    return parts if view.size >= (SMALLEST_FOUR_NUMBERS if parts > 1 else SMALLEST_ONE_NUMBER) else 0


def small_type(size: float) -> int:
    return round(max(9.5, min(size * 0.14, 6 + size * 0.082)))


def cell_styles(
    level: Level, view: View, overlay: Overlay | None, scale: Scale | None
) -> Iterator[tuple[int, CellStyle]]:
    """Each state in view, with its style."""
    states, tiles = view.states().ravel(), tile_grounds(level)
    grounds = [tiles[tile] for tile in level.cells.ravel()[states].tolist()]
    if level.wind:
        grounds = [
            ground._replace(wind=level.wind[s % level.columns])
            for ground, s in zip(grounds, states.tolist(), strict=True)
        ]
    if overlay is None or scale is None:
        yield from zip(states.tolist(), map(CellStyle, grounds), strict=True)
        return

    shades, numbers = scale.shades(overlay.amounts).tolist(), overlay.numbers.tolist()
    best = overlay.best.tolist() if overlay.best is not None else [()] * len(states)
    room, size, decimals = shows_numbers(view, overlay), view.size, scale.decimals
    ems = round(0.385 * size / small_type(size), 2) if room > 1 else VALUE_EMS
    shows_exits = level.rules.payout == "exit" and room and not overlay.signed

    def texts_of(i: int) -> tuple[str, ...]:
        texts = tuple(
            squeezed(value, decimals, ems, overlay.signed) if value or not scale.hides_zeros else ""
            for value in numbers[i]
        )
        if overlay.exact is None:
            return texts
        exact = float(overlay.exact[i])
        error = squeezed(float(overlay.numbers[i, 0]) - exact, decimals, WIDE_EMS, True)
        return (texts[0], squeezed(exact, decimals, ems), error) if size >= SMALLEST_THREE_LINES else (error,)

    for i, (state, ground) in enumerate(zip(states.tolist(), grounds, strict=True)):
        if ground.kind > START:
            exits = shows_exits and ground.kind == TERMINAL
            yield state, CellStyle(ground, texts=(squeezed(max(numbers[i]), decimals, WIDE_EMS),) if exits else ())
            continue
        undecided = bool(best[i]) and all(best[i])
        plain = undecided and scale.flipped
        style = CellStyle(
            ground,
            colours=(ground.colour,) * len(OFFSETS) if plain else tuple(scale.ramp[shade] for shade in shades[i]),
            texts=texts_of(i) if room else (),
            best=() if undecided else tuple(best[i]),
            wrong=() if overlay.wrong is None else tuple(overlay.wrong[i].tolist()),
            moved=0 if overlay.moved is None else round(float(overlay.moved[i]), 1),
        )
        yield state, style
