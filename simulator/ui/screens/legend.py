"""The dialog for a map with unknown symbols: say what each one is."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from simulator.ui.screens.dialogs import Question
from simulator.world.proposal import UnknownSymbolsError

if TYPE_CHECKING:
    from simulator.ui.app import App


class LegendDialog(Question):
    def __init__(self, app: "App", refusal: UnknownSymbolsError, accept: Callable[[list[str], bool], object]) -> None:
        answers = {"Open": lambda: accept(refusal.legend, False), "Save as": lambda: accept(refusal.legend, True)}
        super().__init__(app, ", ".join(refusal.legend), answers)
