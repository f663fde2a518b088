"""The window as the desktop sees it: its size, its pixels, its icon and its text input."""

import os
import sys
import warnings
from contextlib import suppress

import pygame

from simulator.errors import InputError
from simulator.ui.drawing.theme import BLACK, GRASS, ORANGE

DEFAULT_SIZE, DEFAULT_DESKTOP = (1280, 720), (1920, 1080)

Size = tuple[int, int]


def open_display(size: Size | None = None) -> pygame.Surface:
    _start_video()
    pygame.display.set_icon(_icon())
    pygame.display.set_caption("Cliffwalk")
    return pygame.display.set_mode(size or _first_size(), pygame.RESIZABLE)


class Desktop:
    """A window in which the desktop counts in pixels."""

    def __init__(self, size: Size | None = None) -> None:
        self._size_in_window = open_display(size).get_size()

    @property
    def surface(self) -> pygame.Surface:
        """A resize may replace it."""
        surface = pygame.display.get_surface()
        assert surface is not None
        return surface

    @property
    def density(self) -> float:
        """Pixels for each unit of the pointer's position."""
        return 1.0

    def update(self, changes: list[pygame.Rect]) -> None:
        pygame.display.update(changes)

    def set_title(self, title: str) -> None:
        pygame.display.set_caption(title)

    def set_full_screen(self, full: bool) -> None:
        """At the desktop's own resolution. Entering by pygame's toggle would change the monitor's."""
        if full:
            self._size_in_window = pygame.display.get_window_size()
            pygame.display.set_mode((0, 0), pygame.FULLSCREEN)
        else:
            with suppress(pygame.error), warnings.catch_warnings(action="ignore"):  # it may make a new window
                pygame.display.toggle_fullscreen()  # first, or the window would keep the desktop's size
            pygame.display.set_mode(self._size_in_window, pygame.RESIZABLE)

    def read_text(self, field: pygame.Rect | None) -> None:
        """Turn text input on, with the input method's list beside `field`, or off."""
        if field:
            pygame.key.set_text_input_rect([round(each / self.density) for each in field])
            pygame.key.start_text_input()
        else:
            pygame.key.stop_text_input()

    def in_pixels(self, event: pygame.event.Event) -> pygame.event.Event:
        for name in {"pos", "rel"} & event.dict.keys():
            event.dict[name] = tuple(round(each * self.density) for each in event.dict[name])
        return event


class RetinaDesktop(Desktop):
    """A window in which the desktop counts in points of several pixels. Only `pygame.Window` can ask for them all."""

    def __init__(self, size: Size | None = None) -> None:
        _start_video()
        self._window = pygame.Window("Cliffwalk", size or _first_size(), resizable=True, allow_high_dpi=True)
        self._window.set_icon(_icon())

    @property
    def surface(self) -> pygame.Surface:
        return self._window.get_surface()

    @property
    def density(self) -> float:
        return self.surface.get_width() / self._window.size[0]

    def update(self, changes: list[pygame.Rect]) -> None:
        self._window.flip()

    def set_title(self, title: str) -> None:
        self._window.title = title

    def set_full_screen(self, full: bool) -> None:
        if full:
            self._window.set_fullscreen(desktop=True)
        else:
            self._window.set_windowed()


def open_desktop(size: Size | None = None) -> Desktop:
    retina = sys.platform == "darwin" and hasattr(pygame, "Window")  # pygame-ce has it, and pygame does not
    return RetinaDesktop(size) if retina else Desktop(size)


def _start_video() -> None:
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")  # or Windows enlarges a blurred picture
    os.environ.setdefault("SDL_IME_SHOW_UI", "1")  # an input method's list of candidates
    try:
        pygame.display.init()
        invisible = pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER")
    except pygame.error:
        invisible = True
    if invisible:
        raise InputError("there is no display to open a window on; `cliffwalk train` learns without one")
    if pygame.display.get_driver() == "x11":  # OpenGL would slow the start, and copy the whole window every frame
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")


def _first_size() -> Size:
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
