"""What the tests of learners, planners and sessions share."""

from typing import NamedTuple

from algorithms.jit.compiler import Compilable
from algorithms.mdp import NONE
from algorithms.methods import METHODS
from simulator.experiments.experiment import Experiment, run_experiments
from simulator.session.checkpoints import Setup
from simulator.session.create_runner import start
from simulator.session.timeline import Goal, Session
from simulator.settings import LEARNER_SETTINGS
from simulator.world.format.parse import parse_level

LEARNERS = [name for name, method in METHODS.items() if not method.plans]
PLANNERS = [name for name, method in METHODS.items() if method.plans]

# Slips, a pit, a rock, two starts, two terminals, and a cap that is often reached.
YARD = parse_level("slip: 0.2\ngamma: 0.9\npit: -5\nmax-steps: 12\n\nS . . 3\n. # X .\nS . . -2")


class Experience(NamedTuple):
    s: int
    a: int
    outcome: int
    r: float
    s_next: int
    a_next: int | None
    done: bool
    capped: bool


def named(keywords):
    """A keyword is a setting's name with underscores, and `lambda_` for λ."""
    settings = {name.rstrip("_").replace("_", "-"): value for name, value in keywords.items()}
    assert settings.keys() <= LEARNER_SETTINGS.keys()
    return settings


def settings_on(world, algorithm, **settings):
    return world.settings.changed(named(settings) | {"algorithm": algorithm})


def runner_on(world, algorithm, **settings):
    return start(world, settings_on(world, algorithm, **settings))


def session_on(level, *algorithms, **settings):
    return Session.start(Setup(level, tuple(settings_on(level, each, **settings) for each in algorithms)))


def go_on(session, ticks):
    session.pursue(Goal(session.tick + ticks))
    return session


def runs_on(level, algorithm, runs, episodes, jobs=1, **options):
    experiment = Experiment(level, settings_on(level, algorithm), runs, episodes, **options)
    run_experiments([experiment], jobs)
    return experiment.results


def compiled(runner):
    """A loop that does not compile would run plain, and pass for compiled."""
    runner.batch.compile()
    assert runner.batch.code.fast, runner.batch.code.failure
    return runner


def experience_of(learner, steps):
    """Advance a learner, and note each step that it takes."""
    noted = []
    for _ in range(steps):
        learner.advance(1)
        update = learner.last_update()
        s, a, outcome, r, s_next, _, done, capped = update.step
        noted.append(
            Experience(s, a, outcome, r, s_next, None if update.a_next == NONE else update.a_next, done, capped)
        )
    return noted


def table_of(learner):
    return learner.estimates(learner.world.all_states)


def bits(runner):
    """Everything that a runner holds, in a form that == compares exactly."""
    history = runner.history
    arrays = runner.arrays() | {f"history.{name}": array for name, array in history.arrays().items()}
    held = {name: array.tobytes() for name, array in arrays.items()}
    return held | {"stride": history.stride, "settings": runner.settings}


def bits_after(runner, *chunks):
    for steps in chunks:
        runner.advance(steps)
    return bits(runner)


def assert_plain_equals_compiled(world, algorithm, **settings):
    slow, fast = runner_on(world, algorithm, **settings), compiled(runner_on(world, algorithm, **settings))
    slow.batch.code = Compilable(slow.batch.code.plain, None)
    assert bits_after(slow, 1500) == bits_after(fast, 1, 700, 799)


def session_bits(session):
    return session.tick, tuple(session.born), session.level.kinds.tolist(), *map(bits, session.runners)
