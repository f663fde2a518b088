"""Chooses the one thing most worth saying under the task."""

import re
from functools import lru_cache

from simulator.explain.caveats import caveat
from simulator.explain.story import caption, change_of_map
from simulator.explain.update import Span
from simulator.formatting import counted
from simulator.session.checkpoints import Setup
from simulator.ui.board.camera import View
from simulator.ui.panels.data import PanelData
from simulator.ui.panels.note import exact_legend
from simulator.ui.state.app import App
from simulator.world.level import Level


def note_of(app: App, data: PanelData, view: View) -> Span:
    answer, session, display = app.answers[app.display.shown], app.session, app.display
    if app.goal:
        return "On the way there… Space stops.", "ink"
    if app.mode and app.mode.hint:
        return app.mode.hint, "ink"
    if session.in_the_past:
        back = counted(session.last_tick - session.tick, "step")
        return f"{back} back. End returns; a change goes on from here.", "ink"
    if answer:
        return exact_legend(data, answer, view), "ink"
    if display.exact:
        return app.solving, "quiet"
    layer, beat = display.layer_for(session.runners), app.pace.telling
    run = session.runners, display.shown, layer
    if warning := caveat(app.runner):
        return warning, "warning"
    if layer not in ("best", "q", "v") and (meaning := caption("numbers", *run)):
        return meaning, "ink"
    if told := caption(beat, *run) if beat else change_of_map(app.runner):
        return told, "ink"
    if app.remark:
        return app.remark, "warning"
    note = _own_note(session.setup, app.document.on_disk, app.document.path is not None)
    return note or change_of_map(app.runner) or caption("numbers", *run), "ink" if beat else "quiet"


@lru_cache(maxsize=1)
def _own_note(setup: Setup, filed: Level, has_file: bool) -> str:
    """A file's note is about the run that the file sets up, with any seed. One just typed is about this run.

    A level with no file, such as a snapshot's, may have been changed since its note was written.
    """
    level, wanted = setup.level, filed.settings.changed({"seed": setup.settings[0].seed})
    same_run = [each.in_effect for each in setup.settings] == [wanted.in_effect, wanted.rival().in_effect]
    note = re.sub(r"(?<!\S)-(?=\d)", "−", level.note)
    return note if level.note != filed.note or (has_file and same_run and level.same_world(filed)) else ""
