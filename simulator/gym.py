"""Any level as a Gymnasium environment: `gymnasium.make("simulator.gym:Cliffwalk-v0", level="cliff")`."""

import math
import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from algorithms.mdp import NONE, Floats, layer_start
from simulator.api import LevelLike, load_level
from simulator.errors import InputError
from simulator.reports.text import columns
from simulator.settings import Value
from simulator.world.editing import paint
from simulator.world.format.writing import map_symbols
from simulator.world.level import Level
from simulator.world.table import Transition, branches, table_of
from simulator.world.tiles import GRASS, Tile

if TYPE_CHECKING:
    from simulator.ui.pictures.viewer import Viewer


class CliffwalkEnv(gymnasium.Env[int, int]):
    """The state is row × columns + column, plus rows × columns for each holding after the first.

    The steps and episodes that bring on a later map are counted from the last reset with a seed.
    """

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 4}  # noqa: RUF012
    stage = 0  # the map in force, counted from 1
    _has_moved = False  # in this episode; one with no step does not count
    _shown_at = -math.inf  # when the last frame went to the window

    def __init__(
        self, level: LevelLike = "cliff", render_mode: str | None = None, legend: Sequence[str] = (), **rules: Value
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode must be one of {', '.join(self.metadata['render_modes'])}")
        self.level, self.render_mode = load_level(level, legend, **rules), render_mode
        self._begin_run()
        self.observation_space: gymnasium.Space[Any] = Discrete(self.mdp.size)
        self.action_space: gymnasium.Space[Any] = Discrete(self.mdp.actions)
        self._viewer: Viewer | None = None
        self._viewed = (0, 0)  # the stage and holding that the viewer shows
        self.s = int(self.mdp.starts[0])

    @cached_property
    def P(self) -> dict[int, dict[int, list[Transition]]]:  # noqa: N802
        """P[s][a] on the present map, as in Gymnasium's toy-text environments. A random reward is given by its mean."""
        return table_of(self.mdp)

    @property
    def initial_state_distrib(self) -> Floats:
        return np.bincount(self.mdp.starts, minlength=self.mdp.size) / len(self.mdp.starts)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._begin_run()
        self._done["episodes"] += self._has_moved
        self._has_moved = False
        self._change_map()
        return self._arrive(int(self.np_random.choice(self.mdp.starts))), {"prob": 1 / len(self.mdp.starts)}

    def step(self, action: int) -> tuple[int, SupportsFloat, bool, bool, dict[str, Any]]:
        if action not in range(self.mdp.actions):
            *most, last = (f"{a} ({each.name})" for a, each in enumerate(self.level.actions))
            raise InputError(f"an action is {', '.join(most)} or {last}, not {action!r}")
        u = self.np_random.random()
        for (chance, s_next, reward, terminated), outcome in branches(self.mdp, self.s, int(action)):  # noqa: B007
            u -= chance
            if u < 0:
                break
        if len(self.mdp.noise) and outcome != NONE:
            reward = self._draw_reward(reward, self.mdp.noises[self.mdp.noise[self.s, outcome]])
        self._done["steps"] += 1
        self._has_moved = True
        if self._change_map() and not terminated and not self.mdp.acts_in(s_next):
            s_next = int(self.np_random.choice(self.mdp.starts)) + layer_start(self.mdp, s_next)
        return self._arrive(s_next), reward, terminated, False, {"prob": chance}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        cell, holding = self.level.cell(self.s), self.level.holding_of(self.s)
        if self.render_mode == "ansi":
            symbols = map_symbols(self._present_map(holding))
            symbols[cell[0]][cell[1]] = "@"
            return columns(symbols, gap=" ") + "\n"
        if self._viewer is None or self._viewed != (self.stage, holding):
            from simulator.ui.pictures.viewer import Viewer

            self._viewer, self._viewed = Viewer(self._present_map(holding)), (self.stage, holding)
        s = self.level.state_at(cell)
        if self.render_mode == "rgb_array":
            return self._viewer.frame(s)
        time.sleep(max(0.0, self._shown_at + 1 / self.metadata["render_fps"] - time.monotonic()))
        self._shown_at = time.monotonic()
        self._viewer.show(s)
        return None

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def _begin_run(self) -> None:
        self._done = {"steps": 0, "episodes": 0}
        self._has_moved = False
        if self.stage != 1:
            self._enter_stage(1)

    def _enter_stage(self, stage: int) -> None:
        self.stage, self.mdp = stage, self.level.stage(stage).mdp
        self.__dict__.pop("P", None)

    def _change_map(self) -> bool:
        """Move on to each later map whose time has come, and say whether there was one."""
        before = self.stage
        for unit, count, _ in self.level.later[before - 1 :]:
            if self._done[unit] < count:
                break
            self._enter_stage(self.stage + 1)
        return self.stage != before

    def _draw_reward(self, mean: float, noise: Floats) -> float:
        deviation, choices = noise[0], noise[2 : 2 + int(noise[1])]
        return float(self.np_random.choice(choices) if len(choices) else self.np_random.normal(mean, deviation))

    def _present_map(self, holding: int) -> Level:
        level = self.level.stage(self.stage)
        gone = np.argwhere(level.kinds != level.kinds_with(holding))
        return paint(level, map(tuple, gone), Tile(GRASS))

    def _arrive(self, s: int) -> int:
        self.s = s
        if self.render_mode == "human":
            self.render()
        return s


gymnasium.register("Cliffwalk-v0", entry_point="simulator.gym:CliffwalkEnv")
