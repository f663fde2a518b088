"""What the tests of learners, planners and sessions share."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from algorithms.mdp import END, NONE
from algorithms.methods import METHODS
from simulator.experiments.experiment import Experiment, carry_out
from simulator.session.checkpoints import Setup
from simulator.session.create_runner import start
from simulator.session.timeline import Goal, Session
from simulator.world.format.parse import parse_level

LEARNERS = [name for name, method in METHODS.items() if not method.plans]
PLANNERS = [name for name, method in METHODS.items() if method.plans]

# Slips, a pit, a rock, two starts, two terminals, and a cap that is often reached.
YARD = parse_level("slip: 0.2\ngamma: 0.9\npit: -5\nmax-steps: 12\n\nS . . 3\n. # X .\nS . . -2")


class Experience(NamedTuple):
    s: int
    a: int
    move: int
    r: float
    s_next: int
    a_next: int | None
    done: bool
    capped: bool


def runner_on(level, algorithm, **settings):
    return start(level, replace(level.settings, algorithm=algorithm, **settings))


def session_on(level, *algorithms, **settings):
    return Session.start(Setup(level, tuple(replace(level.settings, algorithm=a, **settings) for a in algorithms)))


def go_on(session, ticks):
    session.pursue(Goal(session.tick + ticks))
    return session


def runs_on(level, algorithm, runs, episodes, jobs=1, **options):
    experiment = Experiment(level, replace(level.settings, algorithm=algorithm), runs, episodes, **options)
    carry_out([experiment], jobs)
    return experiment.results


def compiled(runner):
    """A loop that does not compile would run plain, and pass for compiled."""
    runner.hurry()
    assert runner.batch.code.fast, runner.batch.code.failure
    return runner


def experience_of(learner, steps):
    """Advance a learner, and note each step that it takes."""
    noted = []
    for _ in range(steps):
        learner.advance(1)
        now = learner.counters
        done = bool(learner.mdp.event[now.last_s, now.last_move] == END)
        step = now.last_s, now.last_a, now.last_move, now.last_r, now.last_s_next
        noted.append(Experience(*step, None if now.last_a_next == NONE else now.last_a_next, done, now.last_capped))
    return noted


def table_of(learner):
    return learner.estimates(np.arange(learner.level.cells.size, dtype=np.uint32))


def bits(runner):
    """Everything that a runner holds, in a form that == compares exactly."""
    history = runner.history
    arrays = runner.arrays() | {"history": history.table, "probes": history.probes}
    held = {name: array.tobytes() for name, array in arrays.items()}
    return held | vars(runner.counters) | {"stride": history.stride, "settings": runner.settings}


def session_bits(session):
    return session.tick, tuple(session.born), session.level.kinds.tolist(), *map(bits, session.runners)
