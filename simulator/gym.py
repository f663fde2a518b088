"""Any level as a Gymnasium environment: `gymnasium.make("simulator.gym:Cliffwalk-v0", level="cliff")`."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsFloat

import gymnasium
from gymnasium.spaces import Discrete

from algorithms.mdp import END, FALL
from simulator.api import LevelLike, load_level
from simulator.errors import InputError
from simulator.reports.text import columns
from simulator.settings import Value
from simulator.world.format.writing import map_symbols

if TYPE_CHECKING:
    from simulator.ui.pictures.viewer import Viewer

Transition = tuple[float, int, float, bool]  # chance, next state, reward, terminated


class CliffwalkEnv(gymnasium.Env[int, int]):
    """The state is row × columns + column, and the actions are up, right, down and left."""

    metadata = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self, level: LevelLike = "cliff", render_mode: str | None = None, legend: Sequence[str] = (), **rules: Value
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode must be one of {', '.join(self.metadata['render_modes'])}")
        self.level, self.render_mode = load_level(level, legend, **rules), render_mode
        self.mdp = self.level.mdp
        self.observation_space: gymnasium.Space[Any] = Discrete(self.level.cells.size)
        self.action_space: gymnasium.Space[Any] = Discrete(self.mdp.actions)
        self._acting = set(self.mdp.states.tolist())
        self._viewer: Viewer | None = None
        self.s = int(self.mdp.starts[0])

    @cached_property
    def P(self) -> dict[int, dict[int, list[Transition]]]:  # noqa: N802
        """P[s][a], as in Gymnasium's toy-text environments."""
        return {s: {a: self.transitions(s, a) for a in range(self.mdp.actions)} for s in range(self.level.cells.size)}

    def transitions(self, s: int, a: int) -> list[Transition]:
        """A state in which the agent never acts ends the episode and pays nothing."""
        if s not in self._acting:
            return [(1.0, s, 0.0, True)]
        mdp, found = self.mdp, []
        for share, move in mdp.branches(s, a):
            event = mdp.event[s, move]
            places = mdp.starts.tolist() if event == FALL else [int(mdp.landing[s, move])]
            chance = share / len(places)
            found += [(chance, place, float(mdp.reward[s, move]), bool(event == END)) for place in places]
        return found

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        return self._arrive(int(self.np_random.choice(self.mdp.starts))), {"prob": 1 / len(self.mdp.starts)}

    def step(self, action: int) -> tuple[int, SupportsFloat, bool, bool, dict[str, Any]]:
        if action not in range(self.mdp.actions):
            raise InputError(f"an action is 0 (up), 1 (right), 2 (down) or 3 (left), not {action!r}")
        u = self.np_random.random()
        for chance, s_next, reward, terminated in self.transitions(self.s, int(action)):  # noqa: B007
            u -= chance
            if u < 0:
                break
        return self._arrive(s_next), reward, terminated, False, {"prob": chance}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self.render_mode == "ansi":
            symbols, (row, column) = map_symbols(self.level), self.level.cell(self.s)
            symbols[row][column] = "@"
            return columns(symbols, gap=" ") + "\n"
        if self._viewer is None:
            from simulator.ui.pictures.viewer import Viewer

            self._viewer = Viewer(self.level)
        return self._viewer.frame(self.s) if self.render_mode == "rgb_array" else self._viewer.show(self.s)

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def _arrive(self, s: int) -> int:
        self.s = s
        if self.render_mode == "human":
            self.render()
        return s


gymnasium.register("Cliffwalk-v0", entry_point="simulator.gym:CliffwalkEnv")
