"""Changing what is in view. None of this touches the run."""

from typing import get_args

from simulator.errors import InputError
from simulator.explain.charts import chart_after, offered_charts
from simulator.ui.board.display import check_layer, state_in_hand
from simulator.ui.board.overlays import Layer, further_layers
from simulator.ui.drawing.theme import THEMES
from simulator.ui.state.app import App
from simulator.ui.state.screen import Stage

CELLS_WHEN_FOLLOWING = 14  # along the map's longer side
PANS_ACROSS_VIEW = 6


def show_other(app: App) -> None:
    app.display.shown = 1 - app.display.shown


def next_chart(app: App) -> None:
    app.display.chart = chart_after(offered_charts(app.runner, app.display.exact), app.display.chart)


def toggle(app: App, name: str) -> None:
    """Turn one of the display's switches on or off."""
    setattr(app.display, name, not getattr(app.display, name))
    if name == "exact":
        app.display.chart, app.display.layer = "", None


def toggle_layer(app: App, layer: Layer) -> None:
    if app.display.layer_for(app.session.runners) == layer:
        app.display.layer = "none" if layer == "v" else None
    else:
        check_layer(layer, app.runner)
        app.display.layer = layer


def next_q_layer(app: App) -> None:
    """The best Q-value of each cell, all of them, none."""
    app.display.layer = {"best": "q", "q": "none"}.get(app.display.layer_for(app.session.runners), "best")


def next_further_layer(app: App) -> None:
    runner, display = app.runner, app.display
    if not (layers := further_layers(runner)):
        raise InputError(f"{runner.method.title} keeps no traces, second table, chances or tilings to show.")
    display.layer = dict(zip(layers, [*layers[1:], None], strict=True)).get(display.layer or "", layers[0])


def next_holding(app: App) -> None:
    """Each holding in turn, and then the agent's own again."""
    level, display = app.runner.level, app.display
    if level.layers == 1:
        raise InputError("This level has nothing to pick up, so there are no other holdings to show.")
    own, following = level.holding_of(state_in_hand(app.runner)), (display.holding_for(app.runner) + 1) % level.layers
    display.holding = None if following == own else following
    app.tell(f"Holding {level.holdings.name(following)}{', as the agent does' * (following == own)}.")


def next_stage(app: App) -> None:
    stages = get_args(Stage)
    app.stage = stages[(stages.index(app.stage) + 1) % len(stages)]


def next_theme(app: App) -> None:
    app.display.theme = next(name for name in THEMES if name != app.display.theme)


def zoom(app: App, factor: float) -> None:
    app.camera.zoom = max(1.0, app.camera.zoom * factor)


def follow(app: App) -> None:
    app.camera.follows = not app.camera.follows
    if app.camera.follows and app.camera.zoom == 1:
        app.camera.zoom = max(app.session.level.cells.shape) / CELLS_WHEN_FOLLOWING


def pan(app: App, down: int, right: int) -> None:
    level, camera = app.session.level, app.camera
    stride = max(1.0, max(level.cells.shape) / camera.zoom / PANS_ACROSS_VIEW)
    camera.row, camera.column, camera.follows = camera.row + down * stride, camera.column + right * stride, False
