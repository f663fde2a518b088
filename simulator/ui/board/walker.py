"""The agent on the map: it walks, bumps, falls and comes back."""

import math
from typing import NamedTuple

from simulator.session.runner import Runner
from simulator.ui.board.camera import View
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas
from simulator.ui.drawing.theme import Colour
from simulator.world.dynamics import OFFSETS


class Pose(NamedTuple):
    """Part of the way from one state to another."""

    origin: int
    target: int
    along: float = 1.0
    facing: int = 1
    size: float = 1.0
    lean: float = 0.0  # cells towards what it bumped into


def is_eventful(runner: Runner) -> bool:
    """Whether the last step ended in a pit or ended the episode, which takes longer to show."""
    step = runner.last_step()
    if step is None or not runner.has_episodes:
        return False
    return bool(step.fell or not (runner.steps_into_episode or runner.held_step()))


def pose_of(runner: Runner, phase: float) -> Pose | None:
    """Where to draw its agent, if it has one, `phase` of the way through showing its last step."""
    step, here = runner.last_step(), runner.position
    if here is None:
        return None
    if step is None:
        return Pose(here, here)
    s, move, landing = step.s, step.outcome, int(runner.mdp.landing[step.s, step.outcome])
    if is_eventful(runner):
        if phase >= 0.75:
            return Pose(here, here, size=_eased((phase - 0.75) / 0.25))
        if phase >= 0.3:
            swell = 0 if step.fell else 0.9 * math.sin((phase - 0.3) / 0.45 * math.pi)
            return Pose(landing, landing, facing=move, size=1 - _eased((phase - 0.3) / 0.45) + swell)
        phase /= 0.3
    along = _eased(min(1.0, phase * 1.2))
    return Pose(s, landing, along, move, lean=0.14 * math.sin(along * math.pi) if landing == s else 0.0)


def _eased(share: float) -> float:
    return share * share * (3 - 2 * share)


def draw_walker(canvas: Canvas, view: View, pose: Pose, colour: Colour, lane: int, numbers: int) -> None:
    """While the cells show numbers, it keeps to the corner on the side of its lane."""
    (x0, y0), (x1, y1) = view.centre(pose.origin), view.centre(pose.target)
    (down, right), aside = OFFSETS[pose.facing], (2 * lane - 1) * view.size * bool(numbers)
    x = x0 + (x1 - x0) * pose.along + right * pose.lean * view.size + 0.32 * aside
    y = y0 + (y1 - y0) * pose.along + down * pose.lean * view.size + (0.26 if numbers > 1 else 0.32) * aside
    radius = max(4.5, view.size * (0.128 if numbers else 0.3)) * pose.size
    if radius < 1:
        return
    canvas.disc(theme.WHITE, (x, y), radius + max(1.0, radius * 0.13))
    canvas.disc(colour, (x, y), radius)
    if radius >= 7:
        for side in (-1, 1):
            eye = (x + radius * (0.36 * side + 0.12 * right), y + radius * (-0.14 + 0.14 * down))
            canvas.disc(theme.WHITE, eye, radius * 0.3)
            canvas.disc(theme.BLACK, (eye[0] + radius * 0.12 * right, eye[1] + radius * 0.12 * down), radius * 0.15)
