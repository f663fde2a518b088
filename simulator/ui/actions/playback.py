"""Pausing, stepping and rewinding."""

from simulator.errors import InputError
from simulator.session.timeline import Goal
from simulator.ui.state.app import App


def _leave_top_speed(app: App) -> None:
    if not app.pace.watchable:
        app.session.coast()


def pause(app: App) -> None:
    _leave_top_speed(app)
    app.pace.paused, app.goal = app.goal is not None or not app.pace.paused, None


def seek(app: App, goal: Goal, animated: bool = False) -> None:
    """Pause, and go to a moment: at once if it is near, and otherwise over the next frames."""
    app.pace.paused, app.pace.phase = True, 0.0 if animated else 1.0
    app.goal, app.pace.summing_up = goal, False
    app.advance(0.0, 0.03)


def step(app: App) -> None:
    _leave_top_speed(app)
    seek(app, Goal(app.session.tick + 1), animated=True)


def finish_episode(app: App) -> None:
    seek(app, Goal(slot=app.display.shown, episodes=app.runner.counters.episodes + 1))


def next_improvement(app: App) -> None:
    """Go to the end of the next sweep that improves a planner's policy."""
    runner = app.runner
    if not (runner.method.plans and runner.method.greedy_in):
        raise InputError(f"{runner.method.title} has no improvement sweeps to jump to. Policy iteration has.")
    if runner.stopped:
        app.tell("The policy is stable: there is nothing left to improve.")
    seek(app, Goal(slot=app.display.shown, improvements=runner.counters.improvements + 1))


def step_back(app: App) -> None:
    _leave_top_speed(app)
    tick = app.goal.tick if app.goal and app.goal.tick <= app.session.last_tick else app.session.tick
    if tick <= app.session.first_tick:
        app.tell("This is as far back as the run goes.")
    seek(app, app.session.rewind(tick - 1))


def go_to_episode(app: App, episodes: int) -> None:
    seek(app, app.session.rewind_to_episode(app.display.shown, max(0, episodes)))


def episode_back(app: App) -> None:
    go_to_episode(app, app.runner.counters.episodes - (0 if app.runner.steps_into_episode else 1))


def go_to_present(app: App) -> None:
    seek(app, app.session.rewind(app.session.last_tick))
