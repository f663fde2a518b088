"""The numbers that an overlay lays on the cells in view, and the shades that stand for them."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.greedy import row_max
from algorithms.mdp import Floats, Indices, Mask
from simulator.explain.numbers import count, decimals_for, round_up
from simulator.judging.answers import ExactAnswer
from simulator.session.runner import Runner
from simulator.ui.board.camera import View
from simulator.ui.drawing.theme import GREENS, MAGNITUDES, SHADES, Colour
from simulator.world.tiles import START

Layer = Literal["none", "q", "v", "visits", "traces"]

SMALLEST_TRIANGLES = 10  # cell sizes, in pixels
SMALLEST_ARROWS = 12
SMALLEST_DETAIL = 24
MAX_DETAILED_CELLS = 900


class Overlay(NamedTuple):
    """One row for each state in view."""

    numbers: Floats  # [state, 4] or [state, 1]
    amounts: Floats  # what the shades stand for, in the same shape
    best: Mask | None = None  # [state, 4]
    exact: Floats | None = None  # [state]
    wrong: Mask | None = None  # [state, 4]: greedy, but not a best action
    moved: Floats | None = None  # [state]: the share of the last update that reached it through features
    signed: bool = False


class Legend(NamedTuple):
    meaning: str
    ramp: tuple[Colour, ...]  # empty if no cell is shaded
    ends: tuple[str, str]
    swatches: tuple[tuple[str, Colour], ...] = ()  # the colours outside the ramp, with their meanings


class Scale(NamedTuple):
    meaning: str
    ramp: tuple[Colour, ...]
    low: float
    high: float
    decimals: int
    bend: float = 0  # above 0 the scale is logarithmic, and spans this factor
    flipped: bool = False
    hides_zeros: bool = False

    def shades(self, amounts: Floats) -> NDArray[np.uint8]:
        with np.errstate(all="ignore"):
            share = (amounts - self.low) / (self.high - self.low) if self.high > self.low else amounts * 0 + 0.66
            share = np.fmin(np.fmax(share, 0), 1)
        if self.bend:
            share = np.log1p(share * self.bend) / math.log1p(self.bend)
        shades = (share * (SHADES - 1) + 0.5).astype(np.uint8)
        if self.flipped:  # the best action stands well apart from one that trails it by a hair
            return np.where(amounts > 0, (SHADES - 5) - shades * 0.82, SHADES - 1).astype(np.uint8)
        return shades

    @property
    def legend(self) -> "Legend":
        return Legend(self.meaning, self.ramp, self.ends)

    @property
    def ends(self) -> tuple[str, str]:
        """The labels for the two ends of the ramp."""
        return (count(self.high), count(self.low)) if self.flipped else (count(self.low), count(self.high))


def is_detailed(view: View) -> bool:
    """Whether cells are drawn one by one, rather than as one image."""
    return view.size >= SMALLEST_DETAIL and len(view.rows) * len(view.columns) <= MAX_DETAILED_CELLS


def natural_layer(runner: Runner, exact: bool) -> Layer:
    return "v" if exact or runner.method.has_state_values else "q"


def overlay_of(
    runner: Runner, layer: Layer, view: View, answer: ExactAnswer | None, show_moved: bool
) -> Overlay | None:
    states, by_action = view.states().ravel(), view.size >= SMALLEST_TRIANGLES
    if layer == "none":
        return None
    if layer in ("visits", "traces"):
        if (visits := runner.visits(states)) is None:
            return None
        numbers = visits.astype(float) if layer == "visits" else _traces(runner, states)
        numbers = numbers if by_action else (numbers @ np.ones(numbers.shape[1]))[:, None]
        return Overlay(numbers, numbers)

    best = runner.best_actions(states) if by_action else None
    if layer == "q" and by_action:
        q = runner.action_values(states)
        with np.errstate(all="ignore"):
            overlay = Overlay(q, row_max(q)[:, None] - q, best)
            if answer:
                error = q - answer.q[states]
                overlay = Overlay(error, np.abs(error), best, signed=True)
    else:
        v = runner.state_values(states)[:, None]
        overlay = Overlay(v, v, best)
        if answer:
            with np.errstate(all="ignore"):
                overlay = Overlay(v, np.abs(v - answer.v[states, None]), best, answer.v[states])
    if answer and best is not None and is_detailed(view):
        overlay = overlay._replace(wrong=best & ~answer.best[states])
    if show_moved and is_detailed(view):
        overlay = overlay._replace(moved=runner.feature_reach(states))
    return overlay


def scale_for(overlays: Sequence[Overlay], layer: Layer, view: View, kinds: NDArray[np.uint8], exact: bool) -> Scale:
    """One scale for all the boards."""
    acts = kinds.ravel().take(view.states().ravel()) <= START
    amounts = np.concatenate([each.amounts.compress(acts, axis=0).ravel() for each in overlays])
    amounts = amounts[np.isfinite(amounts)]
    low, high = (float(amounts.min()), float(amounts.max())) if amounts.size else (0.0, 0.0)
    numbers = np.concatenate([each.numbers[acts].ravel() for each in overlays]) if is_detailed(view) else amounts[:0]
    decimals = decimals_for(numbers)
    if layer == "visits":
        return Scale("visits", MAGNITUDES, 0, round_up(high), 0, max(high, 1), hides_zeros=True)
    if layer == "traces":
        return Scale("trace", MAGNITUDES, 0, round_up(max(high, 1)), 2, 10, hides_zeros=True)
    if exact:
        truths = [each.exact[np.isfinite(each.exact)] for each in overlays if each.exact is not None]
        size = max((float(np.abs(each).max(initial=0)) for each in truths), default=0)
        if is_detailed(view) and overlays[0].exact is not None:
            decimals = max(decimals, decimals_for(overlays[0].exact))
        return Scale("error", MAGNITUDES, 0, round_up(max(high, size / 20)), min(decimals, 4), 20)
    if overlays[0].numbers.shape[1] > 1:
        return Scale("behind the best action by", GREENS, 0, round_up(high), decimals, 100, flipped=True)
    step = round_up(high - low) / 20 if high > low else 0
    if step:
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    return Scale("value", GREENS, low, high, decimals)


def _traces(runner: Runner, states: Indices) -> Floats:
    return runner.view("traces", states) if "traces" in runner.method.views else np.zeros((len(states), 1))
