"""How a comparison or a map is to be drawn."""

from dataclasses import replace
from typing import NamedTuple

from simulator.errors import InputError
from simulator.experiments.comparison import Comparison
from simulator.settings import Setting
from simulator.world.level import Level

PLOTS = ("curves", "sweep", "timeline")
DEFAULT_FRAMES = 60  # of a GIF
PICTURE_WIDTH = Setting("width", 1280, "the most pixels across a picture of a map", limits=(200, 8000), whole=True)
THEME = Setting("theme", "light", "of the page around a map", words=("light", "dark"))


def map_alone(level: Level, stage: int) -> Level:
    """One of a level's maps, counted from 1, as a level that never changes."""
    return replace(level.stage(stage), later=(), title=level.title + f", map {stage}" * bool(level.later))


class Look(NamedTuple):
    plot: str = "curves"
    title: str = ""  # the level's, if empty
    ylim: tuple[float, float] | None = None
    smooth: int | None = None  # episodes or steps in each point of a curve; by default, enough to calm a noisy one
    first: int = 0  # a sweep also shows the score over so many first episodes

    def swept(self, comparison: Comparison) -> str:
        """The setting along a sweep: the one with the most values."""
        return max(comparison.swept, key=lambda name: len(comparison.lists[name]))

    def check(self, comparison: Comparison) -> None:
        if self.plot not in PLOTS:
            raise InputError(f"plot must be one of {', '.join(PLOTS)}, not {self.plot!r}")
        if self.plot == "sweep" and not comparison.swept:
            raise InputError("a sweep needs a setting with several values, as in --alpha 0.1 0.5 0.9")
        if self.plot == "timeline" and comparison.has_planners:
            raise InputError("a timeline shows episodes, and a planner has none; leave out --plot")
        if self.first and self.plot != "sweep":
            raise InputError("first applies to a sweep alone; add --plot sweep")
        if self.ylim and not self.ylim[0] < self.ylim[1]:
            raise InputError("ylim must be a low number and then a higher one")
