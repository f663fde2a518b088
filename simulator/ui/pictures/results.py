"""A level, an exact answer or a finished run as the sheet of a poster."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.exact.outcome import Outcome, Policy
from algorithms.greedy import row_max
from algorithms.mdp import Floats, Mask
from simulator.errors import InputError
from simulator.experiments.results import Training
from simulator.explain.names import sentence
from simulator.explain.task import task_lines
from simulator.explain.verdict import path_text, verdict_line
from simulator.formatting import counted
from simulator.judging.solving import Solved
from simulator.judging.targets import policy_name
from simulator.session.hyperparameters import initial_value
from simulator.session.paths import GreedyPath, is_typical, stream_of
from simulator.ui.board.board import Scene
from simulator.ui.board.camera import View
from simulator.ui.board.creatures import method_colours
from simulator.ui.board.overlays import SMALLEST_PARTS, Overlay, is_detailed, scale_for, states_in_view
from simulator.ui.board.routes import Route
from simulator.ui.drawing.theme import TEAL, Colour
from simulator.ui.pictures.poster import Caption, Sheet, stage_captions
from simulator.world.level import Level

OVERLAYS = ("best", "q", "v", "policy", "none")


class Result(NamedTuple):
    """What is drawn of an exact answer or a run. The tables have a row for each state."""

    level: Level
    name: str
    colour: Colour
    overlays: tuple[str, ...]  # those that it can show, the usual one first
    v: Floats
    q: Floats
    learned: Mask  # the other states stay grass
    best: Mask
    policy: Policy
    path: GreedyPath | None  # None for a policy that is only evaluated
    outcome: Outcome | None
    caption: str
    notes: Sequence[Caption] = ()


def level_sheet(level: Level, holding: int) -> Sheet:
    captions: list[Caption] = [(task_lines(level, level.settings)[0], None), *stage_captions(level, 0)]
    return Sheet(level.title, Scene(level, holding=holding), captions)


def of_solved(solved: Solved) -> Result:
    level, found, policy = solved.level, solved.solution, np.nan_to_num(solved.policy)
    path, best = (solved.path, found.best) if solved.evaluated is None else (None, policy > 0)
    caption = f"Exact values at γ {solved.gamma:g}. The start is worth {solved.start_value + 0.0:.6g}."
    overlays = ("v", "best", "q", "policy", "none")
    tables = found.v, found.q, np.ones(len(best), np.bool_), best, policy
    return Result(level, solved.description, TEAL, overlays, *tables, path, solved.outcome, caption)


def of_training(training: Training) -> Result:
    """The result of the first run."""
    level, run, settings, method = training.level, training.stage_runs[0], training.settings, training.settings.method
    policy, predicts = run.policy.actions, method.target == "policy"
    best = policy > 0 if policy.ndim == 2 else policy[:, None] == np.arange(len(level.actions))
    table = run.table if run.table.size else np.zeros((len(best), 1))
    overlays = OVERLAYS[3:] if not run.table.size else OVERLAYS[2:] if table.shape[1] == 1 else OVERLAYS
    if table.shape[1] > 1 and not (predicts or method.greedy_in or method.plans):
        best = table >= row_max(table)[:, None]
    if run.diverged:
        verdict = "diverged"
    elif predicts:
        verdict = f"its estimates for {policy_name(settings)}"
    elif run.outcome:
        verdict = verdict_line(level, run.path, run.outcome, training.best_value)
    else:
        verdict = path_text(level, run.path)
    done = (
        counted(run.episodes, "sweep") if method.plans else f"{counted(run.episodes, 'episode')} with seed {run.seed}"
    )
    runs = f", the first of {len(training.stage_runs):,} runs" * (len(training.stage_runs) > 1)
    guess = np.nan if method.plans else initial_value(training.world, settings)
    tables = row_max(table), table, (table != guess).any(axis=1), best, policy
    ending = None if predicts else run.path, run.outcome, f"{sentence(verdict)}; {done}{runs}"
    notes = stage_captions(training.world, training.stage)
    return Result(level, method.title, method_colours([method.name])[0], overlays, *tables, *ending, notes)


def result_sheet(result: Result, view: View, layer: str | None, holding: int, paths: bool) -> Sheet:
    level, layer = result.level, layer or result.overlays[0]
    if layer not in result.overlays:
        raise InputError(f"this result has no overlay {layer!r}; choose from {', '.join(result.overlays)}")
    scene = Scene(level, holding=holding)
    if layer != "none":
        overlay = _overlay(result, view, layer, holding)
        scale = scale_for([overlay], view, level)
        scene = scene._replace(overlay=overlay, scale=scale)
    if paths and (route := _route(result)):
        followed = frozenset(route.path.states.tolist() if is_detailed(view) and not route.stream else ())
        scene = scene._replace(routes=(route,), followed=followed)
    return Sheet(
        f"{level.title}: {result.name}", scene, [(result.caption.replace(" -", " −"), result.colour), *result.notes]
    )


def _overlay(result: Result, view: View, layer: str, holding: int) -> Overlay:
    states, by_action = states_in_view(result.level, view, holding), view.size >= SMALLEST_PARTS
    acts, per_state = np.isin(states, result.level.mdp.states), layer in ("v", "policy") or not by_action
    numbers = result.v[states, None] if per_state else result.q[states]
    known = np.broadcast_to((acts & result.learned[states] & (layer != "policy"))[:, None], numbers.shape)
    best = result.best[states]
    arrows = best & (acts & ~best.all(axis=1))[:, None] if by_action else None
    if layer == "policy":
        return Overlay(layer, "arrows", numbers, known, acts, arrows)
    meaning, only_best = "value" if per_state else "Q-value", layer == "best" and not per_state
    return Overlay(meaning, "values", numbers, known, acts, arrows, only_best, writes_all=layer != "best")


def _route(result: Result) -> Route | None:
    level, path, found = result.level, result.path, result.outcome
    if path is None:
        return None
    stream = None if is_typical(level, path, found) else stream_of(level.mdp, result.policy)
    return Route(path, result.colour, 0, stream=stream) if stream or path.reaches_terminal or path.steps > 2 else None
