"""A level: its maps, its rules and the learner settings that its file names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.mdp import Floats, Mask, Mdp
from simulator.errors import InputError
from simulator.settings import LEARNER_SETTINGS, RULE_SETTINGS, RandomReward, Setting, Value
from simulator.world.dynamics import Model, build_model
from simulator.world.given_policy import GivenPolicy
from simulator.world.holdings import Holdings
from simulator.world.layout import Layout
from simulator.world.map_keys import LONGEST_SIDE, MAP_KEYS
from simulator.world.moves import MOVES, Action, gust_sizes
from simulator.world.tiles import GRASS, KINDS, TERMINAL, Tile, having
from simulator.world.world import Stage, World

__all__ = ["LONGEST_SIDE", "STAGE_COUNT", "LaterMap", "Level", "Tile", "check_moments"]

MAX_OUTCOMES = 12_000_000  # in all the states of all the maps
MAX_STAGES = 100
STAGE_COUNT = Setting("the count", 1, "steps or episodes before a later map", limits=(1, 10**12), whole=True)


class LaterMap(NamedTuple):
    unit: str  # "steps" or "episodes"
    after: int  # how many of them, counted from the beginning of the run
    cells: NDArray[np.int32]

    @property
    def heading(self) -> str:
        return f"after {self.after} {self.unit.removesuffix('s' * (self.after == 1))}:"


def check_moments(moments: Sequence[tuple[str, int]]) -> None:
    """Refuse the (unit, count) of some later maps unless they are in order."""
    if len(moments) >= MAX_STAGES:
        raise InputError(f"a level has at most {MAX_STAGES} maps")
    latest: dict[str, int] = {}
    for unit, count in moments:
        if count <= latest.get(unit, 0):
            earlier = f"an earlier map comes after {latest.get(unit, 0):,}"
            raise InputError(f"{unit} count from the beginning of the run, and {earlier}; use a larger number")
        latest[unit] = count


@dataclass(frozen=True, eq=False)
class Level(Layout, World):
    """Never changed in place: an edit makes a new one."""

    options: Mapping[str, Value] = field(default_factory=dict)  # learner settings, gamma among them
    note: str = ""  # what to watch for
    text: str = ""  # the text it was read from, whose comments a save keeps
    notices: tuple[str, ...] = ()  # what the reader should be told about how the text was understood
    later: tuple[LaterMap, ...] = ()  # they share `tiles` with the first map
    # Of a later stage: the whole level, whose numbering of states it shares, and the place of its map there.
    _origin: "tuple[Level, int] | None" = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        outcomes = self.rules.moves * len(gust_sizes(self.rules, self.wind))
        size, things = self.cells.size * len(self.maps) * outcomes, self._count_things()
        if size << min(things, 64) > MAX_OUTCOMES:
            factors = [f"{self.cells.size:,} cells", f"{outcomes} outcomes"]
            factors += [f"{len(self.maps)} maps"] * bool(self.later)
            factors += [f"2^{things} sets of items, keys and chests"] * bool(things)
            raise InputError(
                f"this level has too many states: {' × '.join(factors)} is more than {MAX_OUTCOMES:,}; "
                f"use {'fewer things to collect or ' * bool(things)}a smaller map"
            )

    @property
    def maps(self) -> list[NDArray[np.int32]]:
        """The `cells` of every stage."""
        return [self.cells, *(each.cells for each in self.later)]

    @property
    def all_stages(self) -> tuple["Level", ...]:
        """This level, which stands for its first map, and then a level for each later one."""
        return self, *self._later_levels

    @property
    def stages(self) -> tuple[Stage, ...]:
        pairs = zip(self.later, self._later_levels, strict=True)
        return tuple(Stage(each.unit, each.after, level) for each, level in pairs)

    def stage(self, number: int) -> "Level":
        """The level as it is in one of its stages, counted from 1."""
        self.check_stage(number)
        return self.all_stages[number - 1]

    def check_stage(self, number: int) -> None:
        if not 1 <= number <= len(self.maps):
            has = f"the stages 1 to {len(self.maps)}" if self.later else "one map"
            raise InputError(f"there is no stage {number}; this level has {has}")

    @property
    def mdp(self) -> Mdp:
        whole, place = self._origin or (self, 0)
        return _model_of(whole).mdps[place]

    @cached_property
    def holdings(self) -> Holdings:
        whole, _ = self._origin or (self, 0)
        return _model_of(whole).holdings if whole._count_things() else Holdings()

    @property
    def actions(self) -> tuple[Action, ...]:
        return MOVES[self.rules.moves]

    @property
    def terminals(self) -> Mask:
        mask: Mask = self.kinds == TERMINAL
        return mask

    def kinds_with(self, holding: int) -> NDArray[np.uint8]:
        """`kinds` as they are for an agent with this holding: what it has collected, and an open door, is grass."""
        kinds, held = self.kinds.copy(), self.holdings.held(holding)
        if any(KINDS[kind].unlocks for _, kind in held):
            kinds[having("locked", kinds) & having("blocks", kinds)] = GRASS
        for cell, kind in held:
            if kinds[cell] == kind:
                kinds[cell] = GRASS
        return kinds

    @property
    def rewards(self) -> Floats:
        """[row, column]: what each tile pays on average."""
        return np.array([self.reward_of(tile) or 0.0 for tile in self.tiles], np.float64)[self.cells]

    @cached_property
    def reward_scale(self) -> float:
        rewards = [self.reward_of(tile) for tile in self.used_tiles] + [self.bump]
        if any(KINDS[tile.kind].collected or KINDS[tile.kind].jumps for tile in self.used_tiles):
            rewards.append(self.rules.step)
        sizes = [each.size if isinstance(each, RandomReward) else abs(each or 0.0) for each in rewards]
        return float(max(sizes)) or 1.0

    @property
    def best_ending(self) -> float:
        """What is collected on the way counts too."""
        rewards = self.rewards
        collected = rewards[having("collected", self.kinds)].clip(min=0.0).sum()
        return float(rewards[self.kinds == TERMINAL].max(initial=0.0) + collected)

    @property
    def delay_is_free(self) -> bool:
        return float(self.rules.step) == 0

    @cached_property
    def used_tiles(self) -> list[Tile]:
        """Those that stand on any of the maps."""
        counts = sum(np.bincount(cells.ravel(), minlength=len(self.tiles)) for cells in self.maps)
        return [self.tiles[index] for index in np.flatnonzero(counts)]

    @property
    def applicable_rules(self) -> tuple[str, ...]:
        """The names of the rules that can have an effect, given the map and the other rules."""
        kinds = [KINDS[tile.kind] for tile in self.used_tiles]
        applies = {
            "slip-to": self.rules.slip > 0 and self.rules.moves > 2,
            "gusts": any(self.wind),
            "ends": any(kind.collected and not kind.unlocks for kind in kinds),
        }
        return tuple(name for name in RULE_SETTINGS if applies.get(name, True))

    @property
    def stated_rules(self) -> tuple[str, ...]:
        """The applicable rules that a summary names: the rarer ones only where they differ from the default."""
        rare = ("moves", "bump", "slip-to", "gusts", "ends")
        usual = [name for name in rare if self.rules.get(name) == RULE_SETTINGS[name].default]
        return tuple(name for name in self.applicable_rules if name not in usual)

    def changed(self, values: Mapping[str, Value]) -> "Level":
        """A copy with some rules or learner settings overruled by parsed `values`. It never names a policy's file."""
        options = {
            name: value
            for name, value in values.items()
            if name in LEARNER_SETTINGS and not isinstance(value, GivenPolicy)
        }
        return replace(self, rules=self.rules.changed(values), options={**self.options, **options})

    def same_world(self, other: "Level") -> bool:
        """Whether the two have the same maps and rules, however they are written."""
        if any(getattr(self, name) != getattr(other, name) for name in ("shape", "rules", *MAP_KEYS)):
            return False
        if [each.heading for each in self.later] != [each.heading for each in other.later]:
            return False
        numbers: dict[tuple[int, float | None], int] = {}
        mine, theirs = (
            np.array([numbers.setdefault((tile.kind, tile.reward), len(numbers)) for tile in level.tiles])
            for level in (self, other)
        )
        pairs = zip(self.all_stages, other.all_stages, strict=True)
        return all(np.array_equal(mine[a.cells], theirs[b.cells]) and a.jumps == b.jumps for a, b in pairs)

    @cached_property
    def _later_levels(self) -> list["Level"]:
        levels = [replace(self, cells=each.cells, later=()) for each in self.later]
        for place, level in enumerate(levels, 1):
            object.__setattr__(level, "_origin", (self, place))
        return levels

    def _count_things(self) -> int:
        count = 0
        for kind in {tile.kind for tile in self.tiles if KINDS[tile.kind].collected}:
            is_kind = np.array([tile.kind == kind for tile in self.tiles])
            count += int(np.logical_or.reduce([is_kind[cells] for cells in self.maps]).sum())
        return count


@lru_cache(maxsize=2)
def _model_of(level: Level) -> Model:
    """Kept for the latest levels alone, since undo holds many."""
    return build_model(level.all_stages)
