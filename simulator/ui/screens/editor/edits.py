"""The level that is being edited: which of its stages is meant, and how a change reaches the run and is undone."""

from simulator.session.checkpoints import Setup
from simulator.ui.state.app import App
from simulator.world.level import Level


class Edits:
    def __init__(self, app: App) -> None:
        self.app = app
        self._chosen = app.document, 0

    @property
    def level(self) -> Level:
        return self.app.session.level

    @property
    def stage(self) -> int:
        """Counted from 1. Until one is chosen for this level, it is the one that the run is in."""
        document, chosen = self._chosen
        return min(
            chosen if chosen and document is self.app.document else self.app.runner.stage + 1, len(self.level.maps)
        )

    def choose_stage(self, stage: int) -> None:
        self.level.check_stage(stage)
        self._chosen = self.app.document, stage

    def apply(self, level: Level) -> None:
        app, before = self.app, self.level
        if level is before:
            return
        hidden = app.document.hides_edits(before)
        app.change(Setup(level, app.session.setup.settings), "edit")
        app.document.record(before, level)
        if hidden:
            app.tell("You have edited an earlier map. Undo twice to get the later one back.")
        elif level.actions != before.actions:
            app.tell("With other moves, the learners start afresh. Ctrl+Z brings back what they knew.")
        elif app.message.is_error and app.message.text != app.remark:
            app.clear_message()

    def travel(self, back: bool) -> None:
        """Undo or redo. Over a change of the moves, that also brings back the run that it replaced."""
        app, shown, kept = self.app, self.level, self.app.runs.next(back)
        with app.document.travelling(shown, back) as level:
            if kept and kept.document is app.document and kept.session.level.actions == level.actions != shown.actions:
                app.return_to_run(back)
            app.change(Setup(level, app.session.setup.settings), "undo" if back else "redo")
