"""The window as the desktop sees it: its first size and its icon."""

import os

import pygame

from simulator.errors import InputError
from simulator.ui.drawing.theme import BLACK, GRASS, ORANGE

DEFAULT_SIZE, DEFAULT_DESKTOP = (1280, 720), (1920, 1080)


def open_display(size: tuple[int, int] | None = None) -> pygame.Surface:
    try:
        pygame.display.init()
        invisible = pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER")
    except pygame.error:
        invisible = True
    if invisible:
        raise InputError("there is no display to open a window on; `cliffwalk train` learns without one")
    if pygame.display.get_driver() == "x11":  # OpenGL would slow the start, and copy the whole window every frame
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    pygame.display.set_icon(_icon())
    pygame.display.set_caption("Cliffwalk")
    return pygame.display.set_mode(size or _first_size(), pygame.RESIZABLE)


def _first_size() -> tuple[int, int]:
    """The usual size, but smaller on a desktop that cannot hold it, and larger on a very fine one."""
    across, down = pygame.display.get_desktop_sizes()[0]
    fits, in_proportion = (min(across / width, down / height) for width, height in (DEFAULT_SIZE, DEFAULT_DESKTOP))
    scale = max(min(fits, 1.0), in_proportion)
    return round(DEFAULT_SIZE[0] * scale), round(DEFAULT_SIZE[1] * scale)


def _icon() -> pygame.Surface:
    icon = pygame.Surface((32, 32))
    icon.fill(GRASS)
    icon.fill(BLACK, (0, 22, 32, 10))
    pygame.draw.circle(icon, ORANGE, (16, 13), 8)
    return icon
