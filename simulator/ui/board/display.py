"""What the viewer has chosen to see, and the scenes that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from algorithms.mdp import NONE
from algorithms.update import Update
from simulator.errors import InputError
from simulator.judging.answers import ExactAnswer
from simulator.judging.verdicts import Verdict
from simulator.session.paths import Stream
from simulator.session.runner import Runner
from simulator.ui.board.board import Scene
from simulator.ui.board.camera import View
from simulator.ui.board.overlays import Layer, natural_layer, overlay_of, scale_for
from simulator.ui.board.routes import Route
from simulator.ui.drawing.theme import LEARNERS, WHITE


@dataclass
class Display:
    shown: int = 0  # the slot in front
    layer: Layer | None = None  # None lets the algorithm decide
    paths: bool = True
    exact: bool = False
    side_by_side: bool = False
    chart: str = ""
    theme: str = "dark"
    large_type: bool = False
    size_in_window: tuple[int, int] | None = None  # to return to from full screen

    def slots(self, runners: Sequence[Runner]) -> list[int]:
        """The slots of the runners that have a board."""
        return list(range(len(runners))) if self.side_by_side else [self.shown]

    def layer_for(self, runners: Sequence[Runner]) -> Layer:
        natural = {natural_layer(runners[slot], self.exact) for slot in self.slots(runners)}
        return self.layer or ("v" if "v" in natural else "q")

    def scenes(
        self,
        runners: Sequence[Runner],
        view: View,
        answers: Sequence[ExactAnswer | None],
        step_by_step: bool = False,
        verdicts: Sequence[Verdict | None] = (),
    ) -> list[Scene]:
        """A scene for each board, all on one colour scale."""
        level, layer, slots = runners[0].level, self.layer_for(runners), self.slots(runners)
        exact = all(answers[slot] for slot in slots)
        overlays = [
            overlay_of(runners[slot], layer, view, answers[slot] if exact else None, step_by_step) for slot in slots
        ]
        present = [overlay for overlay in overlays if overlay]
        scale = scale_for(present, layer, view, level.kinds, exact) if present else None
        scenes, streams = [], {slot: each.stream for slot, each in enumerate(verdicts) if each}
        for slot, overlay in zip(slots, overlays, strict=True):
            runner, answer = runners[slot], answers[slot]
            others = [] if self.side_by_side else [other for other in range(len(runners)) if other != slot]
            drawn = [each for each in [*others, slot] if self.paths and runners[each].counters.steps]
            routes = [_route(runners[each], each, each == slot, streams.get(each)) for each in drawn]
            if answer and self.paths:
                routes.append(Route(answer.path, WHITE, slot, "dotted", answer.stream))
            updated = _updated_state(runner)
            outlined = ((updated, WHITE),) if step_by_step and updated != NONE else ()
            scenes.append(Scene(level, overlay, scale, tuple(routes), outlined=outlined))
        return scenes


def _route(runner: Runner, slot: int, in_front: bool, stream: Stream | None) -> Route:
    return Route(runner.greedy_path(), LEARNERS[slot], slot, "solid" if in_front else "dashed", stream)


def _updated_state(runner: Runner) -> int:
    update = runner.last_update()
    written = update.write if isinstance(update, Update) else update
    return written.s if written else NONE


def check_layer(layer: Layer | None, runner: Runner) -> None:
    if layer == "visits" and runner.method.plans:
        raise InputError(f"{runner.method.title} sweeps every cell, so it has no visits to show.")
    if layer == "traces" and "traces" not in runner.method.views:
        raise InputError(f"{runner.method.title} keeps no traces. Choose an algorithm with λ.")
