"""What the panels draw."""

from typing import NamedTuple

from simulator.explain.names import names
from simulator.judging.answers import ExactAnswer
from simulator.judging.verdicts import Verdict
from simulator.session.runner import Runner
from simulator.session.timeline import Session
from simulator.ui.board.display import Display


class PanelData(NamedTuple):
    session: Session
    display: Display
    answers: list[ExactAnswer | None]  # by slot
    verdicts: list[Verdict | None]

    @property
    def runner(self) -> Runner:
        """The one in front."""
        return self.session.runners[self.display.shown]

    @property
    def names(self) -> list[str]:
        return names(self.session.runners)
