"""What the viewer has chosen to see, and the scenes that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from algorithms.mdp import END
from simulator.errors import InputError
from simulator.judging.answers import ExactAnswer
from simulator.judging.verdicts import Verdict
from simulator.session.runner import Runner
from simulator.ui.board.board import Scene
from simulator.ui.board.camera import View
from simulator.ui.board.creatures import colours_of
from simulator.ui.board.overlays import (
    LAYERS,
    Layer,
    further_layers,
    is_detailed,
    natural_layer,
    overlay_of,
    scale_for,
)
from simulator.ui.board.routes import Route
from simulator.ui.drawing.theme import WHITE, Colour
from simulator.world.level import Level
from simulator.world.world import Cell

# A stream is drawn once this share of its episodes end, and its policy has this share of the best value.
LEAST_FINISHES, LEAST_WORTH = 0.5, 0.25
LONGEST_HOLDING = 40  # letters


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
    holding: int | None = None  # None follows the agent
    alone: bool = False  # whether the runner behind is kept out of sight
    full_screen: bool = False

    def slots(self, runners: Sequence[Runner]) -> list[int]:
        """The slots of the runners that have a board."""
        return list(range(len(runners))) if self.side_by_side else [self.shown]

    def company(self, runners: Sequence[Runner], slot: int) -> list[int]:
        """The slots whose creatures and paths belong on a slot's board."""
        own = runners[slot]
        alone = self.alone or self.side_by_side or own.method.plans
        return [each for each, other in enumerate(runners) if each == slot or (not alone and other.stage == own.stage)]

    def layer_for(self, runners: Sequence[Runner]) -> Layer:
        """A further layer that no board has gives way to the usual one."""
        shown = [runners[slot] for slot in self.slots(runners)]
        if self.layer and any(self.layer in (*LAYERS, *further_layers(each)) for each in shown):
            return self.layer
        return "v" if any(natural_layer(each, self.exact) == "v" for each in shown) else "best"

    def holding_for(self, runner: Runner) -> int:
        if self.holding is not None and self.holding < runner.world.layers:
            return self.holding
        return runner.world.holding_of(state_in_hand(runner))

    def scenes(
        self,
        runners: Sequence[Runner],
        view: View,
        answers: Sequence[ExactAnswer | None],
        opens_agents_cell: bool = False,
        verdicts: Sequence[Verdict | None] = (),
        pointed: Cell | None = None,
        holdings: Mapping[int, int] | None = None,
    ) -> list[Scene]:
        """A scene for each board, all on one colour scale. `holdings` overrules what the slots hold."""
        layer, slots, scenes = self.layer_for(runners), self.slots(runners), []
        exact = all(answers[slot] for slot in slots)
        for slot in slots:
            runner, answer, level = runners[slot], answers[slot], runners[slot].level
            holding = holdings[slot] if holdings else self.holding_for(runner)
            opened = [level.state_at(pointed, holding)] if pointed else []
            if opens_agents_cell and runner.position is not None and level.holding_of(runner.position) == holding:
                opened.append(runner.position)
            focus = opened[0] if opened else state_in_hand(runner)
            overlay = overlay_of(runner, layer, view, holding, answer if exact else None, focus)
            routes = self._routes(runners, slot, dict(enumerate(verdicts))) if self.paths else []
            own = [each.path.states for each in routes if each.lane == slot and not each.stream and is_detailed(view)]
            if answer and self.paths and runner.method.target != "policy":
                routes.append(Route(answer.path, WHITE, slot, "dotted", answer.stream))
            scene = Scene(level, overlay, routes=tuple(routes), holding=holding, opened=tuple(opened))
            scenes.append(scene._replace(followed=frozenset(own[0].tolist() if own else ())))
        present = [scene.overlay for scene in scenes if scene.overlay]
        scale = scale_for(present, view, scenes[0].level) if present else None
        if scale and (level := scenes[0].level).layers > 1:
            held = " | ".join(dict.fromkeys(level.holdings.name(scene.holding) for scene in scenes))
            scale = scale._replace(holding=held if len(held) <= LONGEST_HOLDING else f"{held[:LONGEST_HOLDING]}…")
        return [scene._replace(scale=scale) for scene in scenes]

    def _routes(self, runners: Sequence[Runner], slot: int, verdicts: Mapping[int, Verdict | None]) -> list[Route]:
        colours, company = colours_of(runners), self.company(runners, slot)
        routes = [route for at in company if (route := _route(runners[at], at, colours[at], verdicts.get(at)))]
        return [each for each in routes if each.lane == slot or not each.stream]  # two streams would be a tangle


def state_in_hand(runner: Runner) -> int:
    """Where its agent stands, or the state that a planner is at."""
    if runner.position is not None:
        return runner.position
    return runner.mdp.starts.item(0) if runner.stopped else max(int(runner.counters.last_s), 0)


def _route(runner: Runner, slot: int, colour: Colour, verdict: Verdict | None) -> Route | None:
    """None until it has a policy that gets somewhere, and for a method that only predicts."""
    ends = _has_ending(runner.level)
    if runner.method.target == "policy" or not (runner.counters.episodes if ends else runner.counters.steps):
        return None
    if runner.best_actions(runner.mdp.starts[:1]).all() and not runner.stopped:
        return None
    path = runner.greedy_path()
    if verdict and verdict.stream:
        is_poor = verdict.best_value > 0 and verdict.outcome.value < LEAST_WORTH * verdict.best_value
        arrives = verdict.outcome.finishes >= LEAST_FINISHES and not is_poor
        return Route(path, colour, slot, stream=verdict.stream) if arrives or not ends else None
    return Route(path, colour, slot) if path.reaches_terminal or (not ends and path.steps > 2) else None


@lru_cache(maxsize=2)
def _has_ending(level: Level) -> bool:
    return bool((level.mdp.event[level.mdp.states] == END).any())


def check_layer(layer: Layer | None, runner: Runner) -> None:
    title, further = runner.method.title, further_layers(runner)
    if layer == "visits" and runner.method.plans:
        raise InputError(f"{title} sweeps every cell, so it has no visits to show.")
    if layer == "traces" and layer not in further:
        raise InputError(f"{title} keeps no traces. Choose an algorithm with λ.")
    if layer and layer not in (*LAYERS, *further):
        raise InputError(f"{title} has no overlay {layer!r}. Choose from {', '.join((*LAYERS, *further))}.")
