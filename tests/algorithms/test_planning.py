"""The step-by-step planners, against textbook tables and the exact solver."""

import numpy as np
import pytest

from simulator.judging.targets import target_of
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level
from tests.session.support import PLANNERS, YARD, runner_on

pytestmark = pytest.mark.usefixtures("plain")


def values_after(level, algorithm, k, **settings):
    planner = runner_on(level, algorithm, **settings)
    planner.advance(until_episode=k)
    return planner.state_values(planner.mdp.states)


@pytest.mark.parametrize(
    ("k", "top_rows"),
    [
        (1, [-1, -1, -1, -1, -1, -1, -1]),
        (2, [-1.75, -2, -2, -1.75, -2, -2, -2]),
        (3, [-2.4, -2.9, -3, -2.4, -2.9, -3, -2.9]),
        (10, [-6.1, -8.4, -9, -6.1, -7.7, -8.4, -8.4]),
        (1000, [-14, -20, -22, -14, -18, -20, -20]),
    ],
)
def test_policy_evaluation_gives_sutton_and_bartos_figure_4_1(k, top_rows):
    assert values_after(load_level("small-grid"), "policy-evaluation", k)[:7] == pytest.approx(top_rows, abs=0.05)


@pytest.mark.parametrize("algorithm", ["value-iteration", "q-iteration"])
@pytest.mark.parametrize(
    ("k", "table"),
    [
        (1, [0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0]),
        (2, [0, 0, 0.72, 1, 0, 0, -1, 0, 0, 0, 0]),
        (3, [0, 0.52, 0.78, 1, 0, 0.43, -1, 0, 0, 0, 0]),
        (4, [0.37, 0.66, 0.83, 1, 0, 0.51, -1, 0, 0, 0.31, 0]),
        (5, [0.51, 0.72, 0.84, 1, 0.27, 0.55, -1, 0, 0.22, 0.37, 0.13]),
        (100, [0.645, 0.7444, 0.8478, 1, 0.5663, 0.5719, -1, 0.4907, 0.4308, 0.4755, 0.2773]),
    ],
)
def test_value_iteration_gives_berkeleys_tables(algorithm, k, table):
    assert values_after(load_level("book"), algorithm, k) == pytest.approx(table, abs=5e-5 if k == 100 else 5e-3)


def test_sweeps_in_place_read_the_newest_values():
    level = parse_level("T..S")
    assert values_after(level, "value-iteration", 1).tolist() == [100, -1, -1]
    assert values_after(level, "value-iteration", 1, sweeps="in-place").tolist() == [100, 99, 98]


@pytest.mark.parametrize("settings", [{}, {"sweeps": "in-place", "initial_values": "random", "policy": "optimal"}])
@pytest.mark.parametrize("level", [YARD, load_level("small-grid"), parse_level("step: 0\nterminal: 0\n\nS.T")])
@pytest.mark.parametrize("algorithm", PLANNERS)
def test_planners_settle_on_the_exact_answer(algorithm, level, settings):
    planner = runner_on(level, algorithm, **settings, gamma=level.settings.gamma if level.rules.step else 0.5)
    planner.advance(100_000)
    exact, states = target_of(planner).solution(), planner.mdp.states
    assert planner.stopped and planner.advance(10) == 0
    assert planner.state_values(states) == pytest.approx(exact.v[states], abs=1e-6)
    assert planner.action_values(states) == pytest.approx(exact.q[states], abs=1e-6)


def test_rounding_hides_no_tied_arrow():
    planner = runner_on(parse_level("slip: 0.3\nstep: -0.1\n\nS..\n...\n..T"), "value-iteration", sweeps="in-place")
    planner.advance()
    assert planner.best_actions(np.array([0, 4])).tolist() == [[False, True, True, False]] * 2


def test_policy_iteration_alternates_its_phases_and_does_not_flip_between_equals():
    planner, phases = runner_on(parse_level("S..\n...\n..T"), "policy-iteration", gamma=0.9), ["Evaluating"]
    while planner.advance(1) and len(phases) < 20:
        if (doing := planner.last_update().doing) != phases[-1]:
            phases.append(doing)
    assert planner.stopped and phases == ["Evaluating", "Improving"] * planner.counters.improvements


def test_a_sealed_room_does_not_stall_policy_iteration():
    planner = runner_on(parse_level("S.T#."), "policy-iteration")
    planner.advance(until_episode=500)
    assert planner.counters.improvements >= 2
    assert planner.state_values(np.array([0, 1])).tolist() == [99, 100]


def test_mirroring_a_level_mirrors_its_values():
    values = [values_after(parse_level(f"slip: 0.2\n\n{row}"), "value-iteration", 20) for row in ("S...T", "T...S")]
    assert values[0] == pytest.approx(values[1][::-1])
