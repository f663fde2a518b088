"""The captions of the first half minute. Each is made from the run as it stands, so none can go stale."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np

from algorithms.update import Backup
from simulator.explain.names import listed, names
from simulator.explain.numbers import brief, place
from simulator.explain.standing import edge_share
from simulator.explain.task import goal_name, has_pits, pays, terminal_name
from simulator.explain.update import changes_a_value
from simulator.formatting import counted
from simulator.session.hyperparameters import initial_value
from simulator.session.runner import Runner
from simulator.world.level import Level
from simulator.world.tiles import TERMINAL, having

Beat = Literal["cast", "guess", "search", "event", "numbers", "faster", "change", "result"]

_OTHER_LAYERS = {
    "policy": "The arrows are the moves that {name} now thinks best.",
    "visits": "How often {name} has tried each move.",
    "chances": "The chance that {name} picks each move.",
    "tilings": "The tiles that hold one cell; point at another. The more a cell has in common, the more it learns too.",
}


def caption(beat: Beat, runners: Sequence[Runner], shown: int, layer: str) -> str:
    """`layer` is what the map shows. Empty where there is nothing to say."""
    front, name = runners[shown], names(runners)[shown]
    match beat:
        case "cast":
            return _cast(runners, shown)
        case "guess":
            return _first_guess(front, name)
        case "search":
            return _search(front, name)
        case "event" if is_event(front):
            return _event(front, name)
        case "faster" | "change":
            return change_of_map(front) or _faster(front)
        case "result":
            return _contrast(runners)
    return _numbers(front, name, layer)


def is_event(runner: Runner) -> bool:
    """Whether the last step is one to stop on: a fall or, without pits, an ending or a backup that has an effect."""
    if step := runner.last_step():
        if has_pits(runner.level):
            return step.fell
        if not step.done or step.r:
            return step.done
    return changes_a_value(runner.last_update())


def _numbers(runner: Runner, name: str, layer: str) -> str:
    """What the numbers on the map mean."""
    reward = f"the total {'discounted ' * (runner.settings.gamma < 1)}reward that it expects"
    if layer in ("best", "q"):
        return f"{name} has a number for each move, its Q-value: {reward} if it goes that way."
    if layer == "v":
        return f"{name} has a number for each cell, its value: {reward} from there on."
    if view := runner.method.views.get(layer):
        return f"{layer}: {view.help[0].lower()}{view.help[1:]}."
    return _OTHER_LAYERS.get(layer, "").format(name=name)


def change_of_map(runner: Runner) -> str:
    """The latest, if there has been one."""
    return _change(runner.full_world, runner.stage) if runner.stage else ""


@lru_cache(maxsize=2)
def _change(whole: Level, number: int) -> str:
    stage, (before, after) = whole.later[number - 1], whole.all_stages[number - 1 : number + 1]
    was, now = having("blocks", before.kinds), having("blocks", after.kinds)
    changes = {"opened": was & ~now, "closed": now & ~was, "changed": (before.cells != after.cells) & (was == now)}
    parts = [f"{_cells(np.argwhere(where).tolist())} {verb}" for verb, where in changes.items() if where.any()]
    what = f": {listed(parts)}" if parts else ""
    return f"The map changed after {counted(stage.after, stage.unit[:-1])}{what}. What was learned before is kept."


def _cells(cells: list[list[int]]) -> str:
    return place((cells[0][0], cells[0][1])) if len(cells) == 1 else counted(len(cells), "cell")


def _cast(runners: Sequence[Runner], shown: int) -> str:
    front, titles = runners[shown], names(runners)
    if front.method.plans:
        return f"{titles[shown]} is given the rules, so it need not walk: it works out the cells one at a time."
    predicts = front.method.target == "policy"
    alike = [
        title
        for title, each in zip(titles, runners, strict=True)
        if not each.method.plans and (each.method.target == "policy") == predicts
    ]
    who = f"{listed(alike)} each learn" if len(alike) > 1 else f"{alike[0]} learns"
    if predicts:
        return f"{who} by following the policy and seeing what it pays. Nobody is trying to win."
    return f"{who} by trial and error: try a move, see what it pays, and correct a guess."


def _first_guess(runner: Runner, name: str) -> str:
    settings, thing = runner.settings, "cell" if runner.method.has_state_values else "move"
    if runner.method.plans and settings.initial_values == "random":
        return f"Every {thing} starts with a random guess of its worth. The sweeps correct any start."
    guess = 0.0 if runner.method.plans else initial_value(runner.full_world, settings)
    start = f"{name} starts by guessing that every {thing} is worth {brief(guess)}"
    if guess > 0 and guess >= runner.full_world.best_ending and runner.method.target != "policy":
        return f"{start} (plain grass). Such high hopes make it try them all."
    why = "as the settings ask" if guess else "since it knows nothing yet"
    return f"{start} (plain grass), {why}."


def _search(runner: Runner, name: str) -> str:
    if runner.method.plans:
        return f"{name} looks one move ahead from each cell. Watch for a value that changes."
    if has_pits(runner.level):
        return f"{name} finds out which moves are dangerous only by falling. Watch for the next fall."
    return f"{name} wanders on, and is never told where {goal_name(runner.level) or 'a reward'} is."


def _event(runner: Runner, name: str) -> str:
    update, step, level = runner.last_update(), runner.last_step(), runner.level
    if isinstance(update, Backup):
        cell = place(level.cell(update.s))
        return f"{name} looks one move ahead from {cell}, and {_moves('the value there', update.old, update.new)}."
    assert step is not None
    if step.fell:
        happened = f"{name} fell! That {pays([step.r])} and leads back to S"
    else:
        end = level.cell(int(level.mdp.landing[step.s, step.outcome]))
        tile = level.tiles[level.cells[end]]
        where = f"reached {terminal_name(level, tile)}" if tile.kind == TERMINAL else "finished"
        happened = f"{name} {where}, which {pays([step.r])}"
    if not (update and (write := update.write) and write.s == step.s and write.new != write.old):
        return f"{happened}."
    move = "" if runner.method.has_state_values else f"going {level.actions[write.a].name} at "
    return f"{happened}. It {_moves(f'its guess for {move}{place(level.cell(write.s))}', write.old, write.new)}."


def _moves(what: str, old: float, new: float) -> str:
    digits = next((n for n in range(3, 12) if brief(old, n) != brief(new, n)), 12)
    return f"{'raises' if new > old else 'lowers'} {what} from {brief(old, digits)} to {brief(new, digits)}"


def _faster(runner: Runner) -> str:
    if runner.method.plans and runner.stopped:
        return f"After {counted(runner.counters.episodes, 'sweep')} the values have settled."
    if runner.method.plans:
        return "Now faster: the same look ahead, sweep after sweep, until no value changes."
    return "Now faster: the same small corrections, episode after episode. Watch the numbers settle."


def _contrast(runners: Sequence[Runner]) -> str:
    """Why the two differ, where their rules and their paths bear that out."""
    titles, shares = names(runners), [edge_share(each) for each in runners]
    for one, other in ((0, 1), (1, 0)):
        (bold, wary), exposed, sheltered = (runners[one], runners[other]), shares[one], shares[other]
        if bold.method.plans and not wary.method.plans:
            steps = counted(wary.counters.steps, "step")
            return f"{titles[one]} was given the rules. {titles[other]} had only its own {steps} to go by."
        explores = wary.method.target == "exploring" and bold.method.target == "optimal" and wary.exploration()
        if explores and exposed is not None and sheltered is not None and exposed > 2 * sheltered:
            return (
                f"Both try a random move now and then. {titles[other]} allows for that. "
                f"{titles[one]} learns as if it never would."
            )
    return ""
