"""A seed gives the results that it always gave, and stored snapshots go on as they always did.

The numbers were recorded from the engine of version 1. They are never recorded again; a new method needs none.
"""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from algorithms.methods import OWN_METHODS
from simulator.own_code.loading import load_algorithm
from simulator.session.snapshot.file import load_snapshot
from simulator.world.loading import load_level
from tests.session.support import YARD, go_on, runner_on

pytestmark = pytest.mark.usefixtures("plain")

HERE = Path(__file__).parent
SEEDED = json.loads((HERE / "seeded.json").read_text())
CONTINUED = json.loads((HERE / "format-1/continued.json").read_text())

FALLING = {
    "alpha": 0.4,
    "alpha_decay": "time",
    "half_life": 5,
    "temperature_decay": "visits",
    "epsilon_decay": "visits",
}
CASES = {
    "yard": (YARD, {}),
    "cliff": (load_level("cliff"), {"max_steps": 60, "seed": 7}),
    "book": (load_level("book"), {"policy": "optimal", "initial_q": "auto"}),
    "windy": (
        load_level("windy"),
        {
            "max_steps": 50,
            "sweeps": "in-place",
            "initial_values": "random",
            "n_steps": 2,
            "planning_steps": 3,
            "lambda_": 0.5,
        },
    ),
    "softmax": (
        YARD,
        FALLING | {"exploration": "softmax", "traces": "accumulating", "sweeps": "in-place", "evaluation_episodes": 3},
    ),
    "tiles": (YARD, FALLING | {"features": "tiles"}),
    "lake": (load_level("frozen-lake"), {"features": "coordinates", "sampling": "uniform", "alpha": "1/k"}),
}


def summary(runner):
    """Its steps and episodes, then weighted sums of its values and curves, with the signs kept apart."""
    states, history = runner.mdp.states, runner.history
    curves = [history.column(name) for name in ("steps", "total_return", "falls", "greedy_return")]
    numbers = [runner.counters.steps, runner.counters.episodes]
    for parts in ([runner.action_values(states), runner.state_values(states)], [*curves, history.values]):
        values = np.nan_to_num(np.concatenate([part.ravel() for part in parts]), nan=0.5, posinf=7, neginf=-7)
        weighted = values * np.sqrt(np.arange(len(values)) + 1)
        numbers += [math.fsum(weighted[weighted > 0]), math.fsum(weighted[weighted < 0])]
    return numbers


def as_recorded(numbers):
    """Counts must be exact. Another platform's exp may differ in the last bits."""
    return pytest.approx(numbers, rel=1e-12, abs=1e-12)


@pytest.mark.parametrize("name", SEEDED)
def test_a_seed_gives_what_it_always_gave(name):
    algorithm, case = name.split()
    level, settings = CASES[case]
    runner = runner_on(level, algorithm, **settings)
    runner.advance(500)
    assert summary(runner) == as_recorded(SEEDED[name])


@pytest.fixture
def my_rule():
    yield load_algorithm(HERE / "format-1/my_rule.py")
    OWN_METHODS.clear()


@pytest.mark.parametrize("name", CONTINUED)
def test_a_snapshot_of_format_1_opens_and_goes_on_as_it_always_did(my_rule, name):
    session = load_snapshot(HERE / f"format-1/{name}.cliffwalk").session()
    found = [number for ticks in (0, 200) for runner in go_on(session, ticks).runners for number in summary(runner)]
    assert found == as_recorded(CONTINUED[name])
