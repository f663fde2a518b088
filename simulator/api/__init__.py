"""Cliffwalk for scripts and notebooks. Importing it opens no window.

A level is a `Level`, a path or a shipped level's name; a Gymnasium environment with `P` may stand in for it. Settings
are keywords named like the flags, with underscores: `initial_q=0`, `lambda_=0.9`, `slip=0.2`.
Bad input raises `InputError`, and notices are warnings.
"""

import inspect
import os
import traceback
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import simulator.api.arguments as arguments
from simulator.api.arguments import Look, checks_call, count, optional_count
from simulator.api.environments import is_environment, world_of
from simulator.api.pictures import Picture, picture_of, show_in_notebooks
from simulator.errors import InputError
from simulator.experiments import training
from simulator.experiments.comparison import DEFAULT_RUNS, Comparison
from simulator.experiments.named_methods import solve_by
from simulator.experiments.results import Training
from simulator.explain.names import sentence
from simulator.judging.solving import Solved
from simulator.own_code.own_method import why_unsaved
from simulator.reports.look import PICTURE_WIDTH, THEME, map_alone
from simulator.reports.saving import save_comparison
from simulator.session.checkpoints import Setup
from simulator.session.choices import configure, idle_notices, parse_choices, parse_lists
from simulator.session.policy_files import policy_notice
from simulator.session.timeline import Session
from simulator.settings import RULE_SETTINGS, Value
from simulator.world import loading
from simulator.world.format import parse
from simulator.world.level import Level
from simulator.world.world import World

if TYPE_CHECKING:
    import gymnasium
    from matplotlib.figure import Figure

    from simulator.ui.notebook.widget import LiveWindow

__all__ = [
    "Comparison",
    "InputError",
    "Level",
    "Look",
    "Picture",
    "Solved",
    "Training",
    "compare",
    "load_level",
    "parse_level",
    "plot",
    "render",
    "save",
    "solve",
    "train",
    "watch",
]

LevelLike = Level | str | Path
WorldLike: TypeAlias = "LevelLike | gymnasium.Env[Any, Any]"

show_in_notebooks()


@checks_call
def load_level(level: LevelLike, legend: Sequence[str] = (), **rules: Value) -> Level:
    """A level, with any of its rules overruled.

    `legend` explains the symbols of a file, in lines such as "0: grass".
    """
    found = _level(level, legend)
    return found.changed(_rules(rules, found)) if rules else found


@checks_call
def parse_level(text: str, source: str = "level", legend: Sequence[str] = ()) -> Level:
    """A level from its text. `source` names it in messages, and is its title if it has none."""
    names = arguments.text("source", str(source) if isinstance(source, Path) else source)
    return parse.parse_level(arguments.text("text", text), names, arguments.legend_lines(legend))


@checks_call
def train(
    level: WorldLike,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    runs: int = 1,
    jobs: int | None = None,
    curves: bool = True,
    tables: bool = True,
    legend: Sequence[str] = (),
    **settings: Any,
) -> Training:
    """Learn for 500 episodes, or more while unfinished; or plan until settled.

    `steps` is a budget in place of episodes. Run i has seed + i. Leave out curves or tables to save memory.
    """
    world = _world(level, legend, settings)
    given = parse_choices(arguments.settings(settings, world))
    world, chosen = configure(world, given)
    result = training.train(
        world,
        chosen,
        optional_count("episodes", episodes),
        count("runs", runs),
        steps=optional_count("steps", steps),
        jobs=optional_count("jobs", jobs),
        curves=arguments.flag("curves", curves),
        tables=arguments.flag("tables", tables),
    )
    _warn([*idle_notices(given, [chosen]), policy_notice(world, chosen), *result.notices])
    return result


@checks_call
def solve(
    level: WorldLike,
    *,
    gamma: float | None = None,
    epsilon: float = 0.0,
    method: str = "fastest",
    policy: Any = "optimal",
    tolerance: Value = "auto",
    stage: int = 1,
    legend: Sequence[str] = (),
    **rules: Value,
) -> Solved:
    """The exact values of the optimal policy, the best ε-greedy one, the random one or a given one."""
    world = _world(level, legend, rules)
    asked = {"epsilon": epsilon, "policy": policy, "tolerance": tolerance} | ({} if gamma is None else {"gamma": gamma})
    world, chosen = configure(world, _rules(rules, world) | parse_choices(arguments.settings(asked, world)))
    if isinstance(world, Level):
        world = world.stage(count("stage", stage))
    elif count("stage", stage) > 1:
        raise InputError(f"{world.title} has one stage")
    how = arguments.text("method", method), chosen.policy, chosen.tolerance
    solved = solve_by(world, float(chosen.gamma), float(chosen.epsilon), *how)
    _warn([policy_notice(world, chosen)])
    return solved


@checks_call
def compare(
    level: WorldLike,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    runs: int = DEFAULT_RUNS,
    jobs: int | None = None,
    metric: str | None = None,
    last: int | None = None,
    legend: Sequence[str] = (),
    **settings: Any,
) -> Comparison:
    """Run every combination of the settings, each of which may be a list, over the same seeds."""
    world, cores = _world(level, legend), optional_count("jobs", jobs)
    comparison = Comparison(
        world,
        parse_lists(arguments.lists(settings, world)),
        count("runs", runs),
        optional_count("episodes", episodes),
        None if metric is None else arguments.text("metric", metric),
        optional_count("last", last),
        optional_count("steps", steps),
    )
    comparison.run(cores)
    _warn(comparison.notices)
    return comparison


@checks_call
def plot(comparison: Comparison, look: Look | None = None) -> "Figure":
    """A Matplotlib figure, to show in a notebook or to restyle."""
    from simulator.reports.figures import draw

    return draw(_comparison(comparison), arguments.look(look))


@checks_call
def save(comparison: Comparison, path: str | Path, look: Look | None = None, per: str = "episode") -> None:
    """Write .csv (a row `per` episode or run), .json, .png, .svg or .pdf."""
    how = arguments.look(look), arguments.text("per", per)
    save_comparison(_comparison(comparison), arguments.path("path", path), *how)


@checks_call
def render(
    subject: LevelLike | Solved | Training,
    *,
    overlay: str | None = None,
    paths: bool = True,
    holding: int = 0,
    stage: int | None = None,
    title: str = "",
    theme: str = "light",
    width: int = 1280,
) -> Picture:
    """A picture of a level, an exact answer, or the first run of a training.

    `overlay` is best, q, v, policy or none. `stage` chooses one of a level's maps, counted from 1.
    """
    if not isinstance(subject, Level | str | os.PathLike | Solved | Training):
        raise arguments.wrong_type("subject", "a level, a Solved or a Training", subject, "plot draws a Comparison")
    if not isinstance(subject, Solved | Training):
        subject = _level(subject, ())
        subject = subject if stage is None else map_alone(subject, count("stage", stage))
    elif stage is not None:
        raise InputError("stage is for a level; a result is drawn on its own map, which solve(stage=) chooses")
    return picture_of(
        subject,
        None if overlay is None else arguments.text("overlay", overlay),
        arguments.flag("paths", paths),
        count("holding", holding, low=0),
        arguments.text("title", title),
        str(THEME.parse(arguments.text("theme", theme))),
        int(PICTURE_WIDTH.parse(count("width", width))),
    )


@checks_call
def watch(
    level: LevelLike = "cliff", *, theme: str = "dark", legend: Sequence[str] = (), **settings: Any
) -> "LiveWindow":
    """The live window, as the value of a notebook's cell. It needs the `notebook` extra."""
    theme, filed = str(THEME.parse(arguments.text("theme", theme))), _level(level, legend)
    given = parse_choices(arguments.settings(settings, _world(filed, (), settings)))
    world, chosen = configure(filed, given)
    try:
        from simulator.ui.notebook.widget import LiveWindow
    except ModuleNotFoundError as error:
        mend = 'run "%pip install anywidget" in a cell, then reload the page and restart the kernel'
        raise ModuleNotFoundError(f"watch needs the notebook extra, and {error.name} is missing; {mend}") from None
    from simulator.ui.board.display import Display
    from simulator.ui.state.app import App
    from simulator.ui.state.document import Document

    pair, path = (chosen, chosen.rival()), None if isinstance(level, Level) else loading.find_level(Path(level))
    _warn([*idle_notices(given, pair), policy_notice(world, chosen)])
    document = Document(world, path, filed, arguments.legend_lines(legend))
    app = App(Session.start(Setup(world, pair)), document, Display(theme=theme))
    if unsaved := why_unsaved(pair[0].method) or why_unsaved(pair[1].method):
        app.tell(f"{sentence(unsaved)}.")
    return LiveWindow(app)


def _level(given: object, legend: object) -> Level:
    lines = arguments.legend_lines(legend)
    if isinstance(given, Level):
        if lines:
            raise InputError("a legend explains the symbols of a file, and this level has been read already")
        return given
    mend = "parse_level reads the text of a map" * isinstance(given, str | list | tuple)
    level = loading.load_level(arguments.path("level", given, "a name, a path or a Level", mend), lines)
    _warn(level.notices)
    return level


def _world(given: object, legend: object, settings: Mapping[str, object] = {}) -> World:
    """A level gets its `moves` at once, since they say what the numbers in a policy's array mean."""
    if not is_environment(given):
        level = _level(given, legend)
        return level.changed(_rules({"moves": settings["moves"]}, level)) if "moves" in settings else level
    if arguments.legend_lines(legend):
        raise InputError("a legend explains the symbols of a file, and an environment has none")
    world, notices = world_of(given)
    _warn(notices)
    return world


def _rules(given: Mapping[str, object], world: World) -> dict[str, Value]:
    typed = arguments.settings(given, world)
    if unknown := [name for name in typed if name not in RULE_SETTINGS]:
        raise InputError(f"{unknown[0]} is not one of a level's rules, which are {', '.join(RULE_SETTINGS)}")
    return parse_choices(typed)


def _comparison(given: object) -> Comparison:
    return arguments.instance("comparison", given, Comparison, "what compare returns")


def _warn(notices: Iterable[str]) -> None:
    """Each warning points at the caller's line."""
    frames = [frame for frame, _ in traceback.walk_stack(inspect.currentframe())]
    inside = next(depth for depth, frame in enumerate(frames) if frame.f_globals.get("__package__") != __package__)
    for line in filter(None, notices):
        warnings.warn(line, stacklevel=inside + 1)
