"""What a Gymnasium environment renders."""

import pygame

from simulator.ui.board.board import Board, Scene
from simulator.ui.board.camera import Camera
from simulator.ui.board.walker import Pose, figures_of
from simulator.ui.drawing.canvas import PixelCanvas
from simulator.ui.drawing.theme import ORANGE
from simulator.ui.pictures.poster import Pixels, pixels_of
from simulator.ui.window.desktop import open_display
from simulator.world.level import Level


class Viewer:
    """The bare map with an agent on it."""

    def __init__(self, level: Level) -> None:
        self.view = Camera().view(level.cells.shape, min(64 * level.columns, 1024), min(64 * level.rows, 1024))
        self.board = Board()
        self.board.show(Scene(level), self.view)
        self._window: pygame.Surface | None = None

    def _surface(self, state: int) -> pygame.Surface:
        surface, (figure,) = self.board.image.copy(), figures_of(self.view, [(Pose(state, state), ORANGE)], False)
        canvas = PixelCanvas(surface)
        self.board.paint(canvas, surface.get_rect(), figure.blocks)
        figure.draw(canvas)
        return surface

    def frame(self, state: int) -> Pixels:
        return pixels_of(self._surface(state))

    def show(self, state: int) -> None:
        if self._window is None or not self._owns_display():
            self._window = open_display((self.view.width, self.view.height))
        pygame.event.pump()
        self._window.blit(self._surface(state), (0, 0))
        pygame.display.flip()

    def close(self) -> None:
        if self._owns_display():
            pygame.display.quit()
        self._window = None

    def _owns_display(self) -> bool:
        """Another environment may have closed it, or resized it for itself."""
        shown = pygame.display.get_surface()
        return shown is not None and shown is self._window and shown.get_size() == (self.view.width, self.view.height)
