"""The numbers that each layer lays on the cells in view."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from algorithms.greedy import row_max
from algorithms.mdp import Floats, Indices, Mask
from simulator.explain.numbers import decimals_for
from simulator.judging.answers import ExactAnswer
from simulator.session.hyperparameters import features_for
from simulator.session.runner import Runner
from simulator.ui.board.camera import View
from simulator.ui.board.scale import LARGE_LOSS, Scale, amount_scale, fences, stakes_of, value_scale
from simulator.ui.drawing.theme import GREENS
from simulator.world.level import Level
from simulator.world.tiles import TERMINAL

LAYERS = ("best", "q", "v", "policy", "visits", "none")
Layer = str  # one of those, or of a runner's `further_layers`

SMALLEST_PARTS = 12  # cell sizes, in pixels
SMALLEST_DETAIL = 24
MAX_DETAILED_CELLS = 900
FAINTEST = 0.005  # a smaller amount, such as an old trace, is not shown


class Overlay(NamedTuple):
    """One row for each state in view, and one column for each action or a single one."""

    meaning: str
    holds: str  # "values", "chances", "amounts", "errors" or "arrows"
    numbers: Floats
    known: Mask  # the entries that have been learned; the others stay grass
    acts: Mask  # [state]: whether the agent can be there
    best: Mask | None = None  # [state, action]: the arrows
    only_best: bool = False  # whether a cell shows just its best value and its dangers
    writes_all: bool = False  # whether the entries that have not been learned are written too
    exact: Floats | None = None  # [state]
    wrong: Mask | None = None  # [state, action]: greedy, but not a best action
    tiles: tuple[tuple[int, int], ...] = ()  # the first and last state of some features' tiles
    guess: float = 0.0  # what the values started from

    @property
    def has_several_numbers(self) -> bool:
        """In each cell."""
        every_action = self.numbers.shape[1] > 1 and not self.only_best and self.holds != "arrows"
        return every_action or self.exact is not None

    @property
    def amounts(self) -> Floats:
        """What the shades stand for."""
        if self.holds != "errors":
            return self.numbers
        with np.errstate(all="ignore"):
            return np.abs(self.numbers if self.exact is None else self.numbers - self.exact[:, None])


def is_detailed(view: View) -> bool:
    """Whether cells are drawn one by one, rather than as one image."""
    return view.size >= SMALLEST_DETAIL and len(view.rows) * len(view.columns) <= MAX_DETAILED_CELLS


@lru_cache(maxsize=4)
def states_in_view(level: Level, view: View, holding: int) -> Indices:
    return view.states().ravel() + np.uint32(level.state_at((0, 0), holding))


def natural_layer(runner: Runner, exact: bool) -> Layer:
    return "v" if exact or runner.method.has_state_values else "best"


def further_layers(runner: Runner) -> list[Layer]:
    """What else it has to show: its method's views, the chances of its actions, and its tiles."""
    settings, views = runner.settings.in_effect, runner.method.views
    has_chances = settings.exploration == "softmax" or runner.policy is not None
    has_chances &= not any(each.holds == "chances" for each in views.values())
    return [*views, *["chances"] * has_chances, *["tilings"] * (settings.features in ("tiles", "blocks"))]


@lru_cache(maxsize=2)
def _acts_in(level: Level) -> Mask:
    acts = np.zeros(level.mdp.size, np.bool_)
    acts[level.mdp.states] = True
    return acts


def overlay_of(
    runner: Runner, layer: Layer, view: View, holding: int, answer: ExactAnswer | None, focus: int
) -> Overlay | None:
    """None if the runner has no such layer. `focus` is the state whose tiles are shown."""
    states = states_in_view(runner.level, view, holding)
    acts, by_action = _acts_in(runner.level).take(states), view.size >= SMALLEST_PARTS
    if layer in ("best", "q", "v", "policy"):
        layer = layer if runner.method.keeps_values else "policy"
        overlay = _values(runner, layer if by_action else "v", states, acts, by_action)
        if layer == "policy":
            overlay = overlay._replace(meaning="policy", holds="arrows", known=np.zeros_like(overlay.known))
        return _against(answer, overlay, states) if answer else overlay
    if layer == "visits" and (visits := runner.visits(states)) is not None:
        meaning, holds, numbers = layer, "amounts", visits.astype(float)
    elif layer not in further_layers(runner):
        return None
    elif declared := runner.method.views.get(layer):
        meaning, holds, numbers = layer, declared.holds, runner.view(layer, states)
    elif layer == "tilings":
        return _tilings(runner, states, acts, focus)
    elif is_detailed(view):
        rows = [runner.action_chances(s) if here else None for s, here in zip(states.tolist(), acts, strict=True)]
        numbers = np.array([np.zeros(runner.mdp.actions) if row is None else row for row in rows])
        meaning = holds = layer
    else:
        return None
    if not by_action:
        numbers = (numbers @ np.ones(numbers.shape[1]) if holds == "amounts" else row_max(numbers))[:, None]
    blank = {"values": runner.batch.storage.first_guess, "chances": 1 / runner.mdp.actions, "amounts": 0}[holds]
    known = (np.abs(numbers - blank) > (FAINTEST if holds == "amounts" else 1e-9)) & acts[:, None]
    return Overlay(meaning, holds, numbers, known, acts, writes_all=holds == "chances")


def _values(runner: Runner, layer: Layer, states: Indices, acts: Mask, with_arrows: bool) -> Overlay:
    method, guess, per_state = runner.method, runner.batch.storage.first_guess, layer == "v"
    numbers = runner.state_values(states)[:, None] if per_state else runner.action_values(states)
    own = numbers  # the entries that it really keeps, which tell what has been learned
    if method.has_state_values and not (per_state or method.plans):
        own = runner.state_values(states)[:, None]
    known = (np.abs(own - guess) > 1e-12 * abs(guess)) & acts[:, None]
    best = None
    if with_arrows:
        best, visits = runner.best_actions(states), runner.visits(states)
        if visits is not None and not runner.settings.approximates:
            tried = visits > 0 if own.shape == visits.shape else visits.any(axis=1, keepdims=True)
            if per_state and not method.has_state_values:
                tried = (best & (visits > 0)).any(axis=1, keepdims=True)
            known = known | (tried & acts[:, None] & bool(guess))
        decided = acts & ~best.all(axis=1)
        best = best & decided[:, None] & (known | bool(method.greedy_in or runner.stopped))
        if layer != "policy" and method.target == "policy" and not method.plans:  # it never acts on its values
            best = None
    return Overlay(
        "value" if per_state else "Q-value",
        "values",
        numbers,
        np.broadcast_to(known, numbers.shape),
        acts,
        best,
        only_best=layer == "best",
        writes_all=layer == "q" or (per_state and method.plans),
        guess=guess,
    )


def _against(answer: ExactAnswer, overlay: Overlay, states: Indices) -> Overlay:
    """With errors in place of values, and its wrong arrows marked."""
    overlay = overlay._replace(wrong=None if overlay.best is None else overlay.best & ~answer.best[states])
    if overlay.holds == "arrows":
        return overlay
    known = np.broadcast_to(overlay.acts[:, None], overlay.numbers.shape)
    overlay = overlay._replace(meaning="error", holds="errors", known=known, only_best=False)
    if overlay.numbers.shape[1] == 1:
        return overlay._replace(exact=answer.v[states])
    with np.errstate(all="ignore"):
        errors = overlay.numbers - answer.q[states]
    return overlay._replace(numbers=errors, known=known & ~np.isnan(errors))


def _tilings(runner: Runner, states: Indices, acts: Mask, focus: int) -> Overlay:
    active = features_for(runner.full_world, runner.settings).active
    shared = active[states] == active[focus]
    tiles = tuple((int(inside[0]), int(inside[-1])) for each in shared.T if len(inside := states[each]))
    numbers = shared.sum(axis=1, keepdims=True, dtype=float)
    return Overlay("tiles in common", "amounts", numbers, (numbers > 0) & acts[:, None], acts, tiles=tiles)


def scale_for(overlays: Sequence[Overlay], view: View, level: Level) -> Scale:
    """One scale for all the boards."""
    meaning, holds, guess, stakes = overlays[0].meaning, overlays[0].holds, overlays[0].guess, stakes_of(level)
    if level.rules.payout == "exit":  # its terminals have values, but keep their own colours
        shaded_cells = level.kinds.ravel().take(states_in_view(level, view, 0))[:, None] != TERMINAL
        overlays = [each._replace(known=each.known & shaded_cells) for each in overlays]
    if holds == "arrows":
        return Scale(meaning)
    if holds == "chances":
        return Scale(meaning, GREENS, decimals=2, in_percent=True)
    amounts = np.concatenate([each.amounts[each.known] for each in overlays])
    written = [each.numbers[each.known] for each in overlays if is_detailed(view)]
    truths = [each.exact[each.acts & np.isfinite(each.exact)] for each in overlays if each.exact is not None]
    # Nudged, so that a largest value of exactly 1 does not cost the others a digit.
    decimals = decimals_for(np.nextafter(np.concatenate([*written, *truths]), 0)) if written else 0
    if holds != "values":
        high = float(amounts.max(initial=0, where=np.isfinite(amounts)))
        if holds == "amounts":
            return amount_scale(meaning, high, min(decimals, 2), max(high, 10))
        size = max((float(np.abs(each).max(initial=0)) for each in truths), default=0)
        return amount_scale(meaning, max(high, size / 20), min(decimals, 4), 20)
    if overlays[0].numbers.shape[1] == 1:
        scale = value_scale(meaning, amounts, fences(amounts, stakes), decimals, stakes, guess)
        return scale._replace(decimals=decimals) if overlays[0].writes_all else scale  # a planner's are exact
    limits = fences(np.concatenate([row_max(each.numbers)[each.known.any(axis=1)] for each in overlays]), stakes)
    shaded = np.concatenate([each.numbers[shown_entries(each, limits[0], stakes)[0]] for each in overlays])
    return value_scale(meaning, shaded, limits, decimals, stakes, guess)


def shown_entries(overlay: Overlay, fence: float, stakes: float) -> tuple[Mask, Mask]:
    """The entries that have a shade of their own, and the dangers among them."""
    numbers, known = overlay.numbers, overlay.known
    if not overlay.only_best:
        return known, np.zeros_like(known)
    top = row_max(numbers)[:, None]
    is_top, costly = numbers >= top, numbers < top - LARGE_LOSS * stakes
    dangers = known & costly & ((numbers < fence) | ((numbers < -LARGE_LOSS * stakes) & (top > 0)))
    return dangers | (known & is_top), dangers
