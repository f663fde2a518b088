"""Training, comparing and judging need no map, and take any number of actions."""

import numpy as np
import pytest

from simulator.errors import InputError
from simulator.experiments.comparison import Comparison
from simulator.experiments.survey import survey
from simulator.experiments.training import train
from simulator.judging.answers import answer_to
from simulator.judging.targets import target_of
from simulator.judging.verdicts import verdict_on
from simulator.reports.records import comparison_record
from simulator.session.create_runner import start
from simulator.world.table import TableWorld

pytestmark = pytest.mark.usefixtures("plain")


def chain(actions):
    """Only the last action moves on, and every step costs 1, so the start is worth -3."""
    stay = {s: {a: [(1.0, s, -1.0, False)] for a in range(actions)} for s in range(3)}
    table = {s: moves | {actions - 1: [(1.0, s + 1, -1.0, s == 2)]} for s, moves in stay.items()}
    return TableWorld(table | {3: {a: [(1.0, 3, 0.0, True)] for a in range(actions)}}, [0])


@pytest.mark.parametrize("actions", [1, 3, 7])
@pytest.mark.parametrize("curves", [False, True])
def test_training_finishes(actions, curves):
    world = chain(actions)
    learned = train(world, world.settings, curves=curves, tables=True)
    assert (learned.runs[0].outcome.value, learned.best_value, learned.notices) == (-3, -3, [])
    assert learned.q.shape == (1, 4, actions)
    if curves:
        assert survey(world, learned.runs).routes == [("3 steps, return -3", 1)]


def test_a_planner_is_judged_against_the_exact_answer():
    world = chain(7)
    planner = start(world, world.settings.changed({"algorithm": "value-iteration"}))
    planner.advance()
    assert verdict_on(planner).outcome.value == -3
    np.testing.assert_allclose(answer_to(target_of(planner), planner.method).v[:3], [-3, -2, -1])


def test_a_comparison_measures_errors_and_refuses_the_rules_of_a_map():
    compared = Comparison(chain(7), {"alpha": [0.5, 1.0], "algorithm": ["q-learning"]}, 2, 100, "error")
    compared.run()
    for variant in comparison_record(compared)["variants"]:
        assert variant["curves"]["error"]["mean"][-1] == pytest.approx(0, abs=1e-3)
    with pytest.raises(InputError, match="slip is a rule of a level"):
        Comparison(chain(7), {"slip": [0.1]}, 2, 100)
