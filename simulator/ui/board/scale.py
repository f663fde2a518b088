"""The colours that stand for numbers."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import Floats
from simulator.explain.numbers import count, round_up
from simulator.ui.drawing.theme import DANGER, GREENS, MAGNITUDES, PLUMS, SHADES, Colour
from simulator.world.level import Level

MAX_SAMPLES = 4000
STEPS_WRITTEN = 35  # the decimals tell at least so many values on the scale apart
LARGE_LOSS, LEAST_SPAN = 0.25, 0.05  # of the stakes
STEPS_AT_STAKE = 20


class Legend(NamedTuple):
    meaning: str
    ramp: tuple[Colour, ...]  # empty if no cell is shaded
    ends: tuple[str, str]
    swatches: tuple[tuple[str, Colour], ...] = ()  # the colours outside the ramp, with their meanings


class Scale(NamedTuple):
    meaning: str
    ramp: tuple[Colour, ...] = ()
    low: float = 0
    high: float = 1
    decimals: int = 0
    bend: float = 0  # above 0 the scale is logarithmic, and spans this factor
    lowest: float = 0  # if below 0, negative values lie beside positive ones, and have their own hue
    fence: float = -math.inf  # values under it are far below the rest
    has_dangers: bool = False
    in_percent: bool = False
    holding: str = ""  # the name of the one that is shown, in a world that has several

    @property
    def colours(self) -> tuple[Colour, ...]:
        return *(self.ramp or GREENS), *PLUMS, DANGER

    def shades(self, amounts: Floats) -> NDArray[np.uint8]:
        """Places in `colours`."""
        with np.errstate(all="ignore"):
            share = np.fmin(np.fmax((amounts - self.low) / (self.high - self.low), 0), 1)
            if self.bend:
                share = np.log1p(share * self.bend) / math.log1p(self.bend)
            shades: NDArray[np.uint8] = (share * (SHADES - 1) + 0.5).astype(np.uint8)
            if self.lowest:
                negative = amounts < 0
                shades[negative] = SHADES + np.fmin(amounts[negative] / self.lowest, 1) * (len(PLUMS) - 1)
        shades[amounts < self.fence] = SHADES + len(PLUMS)
        return shades

    @property
    def legend(self) -> Legend:
        swatches = [("far below", DANGER)] * self.has_dangers + [("negative", PLUMS[4])] * bool(self.lowest)
        meaning = f"{self.meaning}, holding {self.holding}" if self.holding else self.meaning
        ends = ("0", "100%") if self.in_percent else (count(self.low), count(self.high))
        return Legend(meaning, self.ramp, ends, tuple(swatches))


def stakes_of(level: Level) -> float:
    """What counts as a large amount: the largest reward or, where steps are all that counts, a long walk."""
    return max(level.reward_scale, -STEPS_AT_STAKE * level.rules.step)


def amount_scale(meaning: str, high: float, decimals: int, bend: float) -> Scale:
    return Scale(meaning, MAGNITUDES, 0, round_up(high), decimals, bend)


def fences(best: Floats, stakes: float) -> tuple[float, float]:
    """Beyond these, a value is an outlier among the states' best values."""
    best = best[:: len(best) // MAX_SAMPLES + 1]
    best = np.sort(best[np.isfinite(best)])
    if not best.size:
        return -math.inf, math.inf
    lower, upper = best.item(len(best) // 4), best.item(len(best) * 3 // 4)
    reach = max(3 * (upper - lower), LARGE_LOSS * stakes)
    return lower - reach, max(upper + reach, stakes)


def value_scale(
    meaning: str, shaded: Floats, limits: tuple[float, float], decimals: int, stakes: float, guess: float
) -> Scale:
    """It spans the values that are shaded, but for those beyond the `limits`. `guess` is what they started from."""
    fence, ceiling = limits
    usual = shaded[(shaded >= fence) & (shaded <= ceiling) & np.isfinite(shaded)]
    scale = Scale(meaning, decimals=decimals, fence=fence, has_dangers=bool((shaded < fence).any()))
    if not usual.size:
        return scale._replace(low=guess - LEAST_SPAN * stakes, high=guess + LEAST_SPAN * stakes)
    low, high = float(usual.min()), float(usual.max())
    lowest = -round_up(max(-low, high / 2)) if low < 0 < high else 0
    if lowest or 0 <= low < 0.3 * high or low == high > guess == 0:
        low = 0
    elif (lacking := LEAST_SPAN * stakes - (high - low)) > 0:  # values that hardly differ get the middle of the ramp
        low, high = (0, high) if 0 < low < lacking / 2 else (low - lacking / 2, high + lacking / 2)
    step = round_up(high - low) / 20
    low, high = math.floor(low / step) * step, math.ceil(high / step - 1e-9) * step
    if high == 0:  # zero is never the brightest
        high = 2 * step
    decimals = min(decimals, max(0, math.ceil(math.log10(STEPS_WRITTEN / (high - min(low, lowest or low))))))
    return scale._replace(ramp=GREENS, decimals=decimals, low=low, high=high, lowest=lowest)
