"""Chooses the one thing most worth saying above the map."""

from simulator.explain.caveats import caveat
from simulator.explain.update import Span
from simulator.formatting import counted
from simulator.ui.board.camera import View
from simulator.ui.panels.data import PanelData
from simulator.ui.panels.note import exact_legend
from simulator.ui.state.app import App


def note_of(app: App, data: PanelData, view: View) -> Span:
    answer, message, session = app.answers[app.display.shown], app.message, app.session
    if message.text:
        return message.text, "warning" if message.is_error else "ink"
    if app.goal:
        return "On the way there… Space stops.", "ink"
    if app.mode and app.mode.hint:
        return app.mode.hint, "ink"
    if session.in_the_past:
        return (
            f"{counted(session.last_tick - session.tick, 'step')} back. End returns; a change goes on from here.",
            "ink",
        )
    if answer:
        return exact_legend(data, answer, view), "ink"
    if app.display.exact:
        return app.solving, "quiet"
    if warning := " ".join(filter(None, [app.remark, caveat(app.runner)])):
        return warning, "warning"
    return session.level.note, "quiet"
