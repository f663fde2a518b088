"""Changing what is in view. None of this touches the run."""

from typing import TYPE_CHECKING

from simulator.ui.drawing.theme import THEMES
from simulator.ui.panels.curves import chart_after

if TYPE_CHECKING:
    from simulator.ui.state.app import App

CELLS_WHEN_FOLLOWING = 14  # along the map's longer side
PANS_ACROSS_VIEW = 6


def show_other(app: "App") -> None:
    app.display.shown = 1 - app.display.shown


def next_chart(app: "App") -> None:
    app.display.chart = chart_after(app)


def next_theme(app: "App") -> None:
    app.display.theme = next(name for name in THEMES if name != app.display.theme)


def zoom(factor: float, app: "App") -> None:
    app.camera.zoom *= factor


def follow(app: "App") -> None:
    app.camera.follows = not app.camera.follows
    if app.camera.follows and app.camera.zoom == 1:
        app.camera.zoom = max(app.session.level.cells.shape) / CELLS_WHEN_FOLLOWING


def pan(down: int, right: int, app: "App") -> None:
    level, camera = app.session.level, app.camera
    stride = max(1.0, max(level.cells.shape) / camera.zoom / PANS_ACROSS_VIEW)
    camera.row, camera.column, camera.follows = camera.row + down * stride, camera.column + right * stride, False
