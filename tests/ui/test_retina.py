"""The window that a Mac gets. SDL is real here, but its two pixels to a point are simulated."""

import pygame
import pytest

from simulator.ui.window.desktop import RetinaDesktop


@pytest.fixture
def retina(open_window, monkeypatch):
    class Doubled(pygame.Window):
        def __init__(self, title, size, **flags):
            assert flags["allow_high_dpi"]
            super().__init__(title, (2 * size[0], 2 * size[1]), **flags)

        size = property(lambda window: tuple(each // 2 for each in window.get_surface().get_size()))

    monkeypatch.setattr(pygame, "Window", Doubled)
    monkeypatch.setattr("tests.ui.user.Desktop", RetinaDesktop)
    user = open_window(size=(900, 600))
    yield user
    user.loop.desktop._window.destroy()


def test_it_draws_every_pixel_and_a_click_lands_on_its_cell(retina):
    assert retina.window.ui.canvas.surface.get_size() == (1800, 1200)
    x, y = retina.press("e", "2").at(1, 9)
    before = retina.session.level.cells.copy()
    retina.click((x // 2, y // 2))
    assert [*zip(*(retina.session.level.cells != before).nonzero(), strict=True)] == [(1, 9)]
