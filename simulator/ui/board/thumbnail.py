"""A small picture of a level."""

from functools import lru_cache

import pygame

from simulator.ui.board.board import Board, Scene
from simulator.ui.board.camera import Camera
from simulator.world.level import Level


@lru_cache(maxsize=64)
def thumbnail(level: Level, width: int, height: int) -> pygame.Surface:
    """As large as fits, with no text."""
    board = Board()
    board.show(Scene(level), Camera().view(level.shape, width, height))
    return board.image
