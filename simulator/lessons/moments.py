"""Takes a scene's run from its start to its moment."""

from collections.abc import Callable
from itertools import takewhile

import numpy as np

from algorithms.learning.shared.exploration import EXPLORATORY
from algorithms.mdp import FALL
from algorithms.update import Update
from simulator.errors import InputError
from simulator.explain.update import changes_a_value
from simulator.lessons.fields import naming
from simulator.lessons.lesson import Count, Event, Go, Leg, Scene
from simulator.session.checkpoints import Setup
from simulator.session.paths import FINISHES, GreedyPath
from simulator.session.runner import Runner
from simulator.session.timeline import Entry, Goal, Session

MAX_STEPS = 1_000_000  # of a whole moment
MAX_SEARCH = 20_000  # steps, for an event that has to be looked for after each one
PLAIN_SECONDS = 1.0  # a longer run is worth compiling for


def _explores(runner: Runner) -> bool:
    return isinstance(update := runner.last_update(), Update) and update.how == EXPLORATORY


def _is_beside_pit(runner: Runner, s: int) -> bool:
    return bool((runner.mdp.event[s] == FALL).any())


def _explores_by_pit(runner: Runner) -> bool:
    return bool((step := runner.last_step()) and _is_beside_pit(runner, step.s) and _explores(runner))


# For each event, whether the runner's last step was such a step.
STEP_EVENTS: dict[str, Callable[[Runner], bool]] = {
    "fall": lambda runner: bool((step := runner.last_step()) and step.fell),
    "terminal": lambda runner: bool((step := runner.last_step()) and step.done),
    "exploration": _explores,
    "exploration beside a pit": _explores_by_pit,
    "value change": lambda runner: changes_a_value(runner.last_update()),
}
EVENTS = (*STEP_EVENTS, "improvement", "new map", "settled")


def play(scene: Scene) -> Session:
    """A new run, at the scene's moment."""
    with naming(scene.place):
        session = Session.start(scene.setup)
        for leg in scene.moment:
            _take(session, leg)
        asked = session.runners[scene.view.front - 1].last_update()
        if scene.hide == "update" and not scene.example and not changes_a_value(asked):
            raise InputError('it asks about an update that changes nothing; end its moment with "value change"')
        if scene.hide == "names" and len({each.greedy_path().states.tobytes() for each in session.runners}) == 1:
            raise InputError("it asks which path is whose, but the two paths are the same")
    return session


def trail_of(scene: Scene, session: Session) -> GreedyPath | None:
    """The path of the driven moves at the end of a scene's moment, from the agent's last return to a start."""
    moves = [*takewhile(lambda leg: isinstance(leg, Go), reversed(scene.moment))]
    replay, states = session.copy(), list[int]()
    for tick in range(session.tick, session.tick - len(moves), -1):
        replay.pursue(replay.rewind(tick))
        runner = replay.runners[scene.view.front - 1]
        if not (step := runner.last_step()) or (states and (step.done or step.fell or step.capped)):
            break
        states = [step.s, *(states or [runner.mdp.landing.item(step.s, step.outcome)])]
    return GreedyPath(np.array(states, np.uint32), FINISHES, 0.0) if states else None


def _take(session: Session, leg: Leg) -> None:
    match leg:
        case Setup():
            session.change(leg, "changed")
        case Entry():
            session.enter(leg)
        case Go(slot, action):
            session.drive(slot, action)
        case Count(_, amount, "step"):
            _pursue(session, Goal(session.tick + amount))
        case Count(slot, amount, _):
            _pursue(session, Goal(slot=slot, episodes=session.runners[slot].counters.episodes + amount))
        case Event(slot, "settled"):
            _pursue(session, Goal(slot=slot, episodes=MAX_STEPS))
        case Event(slot, "improvement"):
            _pursue(session, Goal(slot=slot, improvements=session.runners[slot].counters.improvements + 1))
        case Event(slot, "new map"):
            _reach_new_map(session, slot)
        case Event(slot, name):
            _search(session, session.runners[slot], name)


def _pursue(session: Session, goal: Goal) -> None:
    while not session.pursue(goal._replace(tick=min(goal.tick, MAX_STEPS)), PLAIN_SECONDS):
        for runner in session.runners:
            runner.compile()
    if not session.reached(goal):
        raise InputError(f"its moment is more than {MAX_STEPS:,} steps away")


def _reach_new_map(session: Session, slot: int) -> None:
    runner = session.runners[slot]
    if runner.method.plans or runner.stage == len(runner.full_world.stages):
        raise InputError(f"no new map lies ahead of {runner.method.title}")
    unit, count, _ = runner.full_world.stages[runner.stage]
    by_steps = Goal(session.tick + count - runner.counters.steps)
    _pursue(session, by_steps if unit == "steps" else Goal(slot=slot, episodes=count))


def _search(session: Session, runner: Runner, event: str) -> None:
    for _ in range(MAX_SEARCH):
        if runner.stopped:
            break
        _pursue(session, Goal(session.tick + 1))
        if STEP_EVENTS[event](runner):
            return
    raise InputError(f"{runner.method.title} comes to no {event} within {MAX_SEARCH:,} steps")
