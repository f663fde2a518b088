"""The algorithm in a few lines, with the current one lit."""

from typing import TYPE_CHECKING

from pygame import Rect

from algorithms.learning.agent import NONE
from algorithms.planning.sweep import IMPROVING
from simulator.session.learner import Learner
from simulator.session.planner import Planner
from simulator.ui.drawing.widgets import Ui, take_top

if TYPE_CHECKING:
    from simulator.ui.app import App

Code = tuple[list[str], int]  # the lines, and which is lit


def stage_of(phase: float) -> int:
    """Which of a step's three parts is being shown."""
    return min(int(phase * 3), 2)


def learning_code(learner: Learner, phase: float) -> Code:
    """While a step is being shown, the light moves through it. It rests on the update."""
    method, now = learner.method, learner.now
    own, policy = ("V(S)", "π") if method.has_state_values else ("Q(S,A)", "Q")
    looks_ahead = learner.loop.needs_next_action
    lines = {"loop": "Loop for each step:"}
    if not looks_ahead:
        lines["choose"] = f"Choose A from S using {policy}" if learner.has_episodes else "Draw S and A at random"
    lines["move"] = "Take A; observe R, S′"
    if looks_ahead:
        lines["choose"] = "Choose A′ from S′ using Q"
    if "episode" in method.memory:
        lines["store"] = "Store S, A, R"
        lines["update"] = (
            "At the end: each Q towards its G" if "returns_seen" in method.memory else "Move Q of n steps ago towards G"
        )
    elif "lam" in method.symbols:
        cuts = method.target == "optimal"
        lines["mark"] = "Cut z if A explored; mark S, A" if cuts else f"Mark {own[2:-1]} in z"
        lines["update"] = f"{own[0]} ← {own[0]} + α δ z;  z ← γ λ z"
    else:
        lines["update"] = f"Move {own} towards R + γ {method.future}" if method.built_in else "Call your update"
    if "model" in method.memory:
        lines["plan"] = "Store it; replay n stored moves"
    if method.improves_policy:
        lines["improve"] = "Every k episodes: back up V; π ← greedy"
    lines["next"] = "S ← S′;  A ← A′" if looks_ahead else "S ← S′"

    order = ["move", "choose"] if looks_ahead else ["choose", "move"]
    lit = [*order, "store" if now.update_s == NONE and "store" in lines else "update"][stage_of(phase)]
    lit = "choose" if now.held_move != NONE else "loop" if now.last_s == NONE else lit
    return [text if name == "loop" else f"   {text}" for name, text in lines.items()], list(lines).index(lit)


def planning_code(planner: Planner) -> Code:
    method, now = planner.method, planner.now
    if method.improves_policy:
        lines = [
            "Evaluate: until V settles,",
            "   V(s) ← Σ π(a|s) q(s,a)",
            "Improve: for each s,",
            "   π(s) ← argmax q(s,a)",
        ]
        return [*lines, "Stop if π did not change"], 4 if planner.stopped else 3 if now.last_phase == IMPROVING else 1
    backup = "V(s) ← max q(s,a)" if method.has_state_values else "Q(s,·) ← q(s,·)"
    keep = "V(s) ← Σ π(a|s) q(s,a)" if method.target == "policy" else backup
    lines = [
        "Loop for each sweep, each s:",
        f"   q(s,a) ← Σ p [ r + γ {method.future} ]",
        f"   {keep}",
        "Stop when nothing changes",
    ]
    return lines, 3 if planner.stopped else 2 if now.steps else 0


def draw_pseudocode(app: "App", ui: Ui, rect: Rect) -> None:
    runner = app.runner
    assert isinstance(runner, Learner | Planner)
    lines, lit = learning_code(runner, app.pace.phase) if isinstance(runner, Learner) else planning_code(runner)
    inside = ui.panel(rect, "PSEUDOCODE")
    height = min(ui.px(26), inside.height // len(lines))
    size = ui.steady_size([[(text, "ink")] for text in lines], min(15, height / ui.unit / 1.25), inside.width)
    for index, text in enumerate(lines):
        line = take_top(inside, height)
        if index == lit:
            ui.fill(ui.theme.raised, line.inflate(ui.px(12), 0), 5)
            ui.fill(ui.theme.result, Rect(line.left - ui.px(6), line.top, ui.px(3), line.height), 0)
        ui.spans([(text, "ink" if index == lit else "quiet")], line.midleft, size)
