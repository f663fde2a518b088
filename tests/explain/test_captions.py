"""Captions and standings are true of the run, whatever its level, algorithms and seed."""

import re
from typing import get_args

import numpy as np
import pytest

from algorithms.methods import METHODS
from simulator.explain.standing import standing, summaries
from simulator.explain.story import Beat, caption, is_event
from simulator.judging.verdicts import verdict_on
from simulator.world.tiles import PIT
from tests.session.support import runner_on
from tests.world.support import read
from tests.world.test_random_worlds import random_level

pytestmark = pytest.mark.usefixtures("plain")
CLIFF = read("......\n......\n......\nSXXXXT")


def judged(runners):
    return summaries(runners, [verdict_on(each) for each in runners])


def numbers_in(text):
    return [float(each.replace("−", "-")) for each in re.findall(r"−?[0-9.]*[0-9]", text)]


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "expected-sarsa", "sarsa-lambda"])
@pytest.mark.parametrize("seed", range(3))
def test_a_fall_is_told_with_the_numbers_of_the_table(algorithm, seed):
    runner = runner_on(CLIFF, algorithm, seed=seed)
    while not is_event(runner):
        before = runner.action_values(CLIFF.all_states).copy()
        runner.advance(1)
    text, step = caption("event", [runner], 0, "q"), runner.last_step()
    cost, row, column, old, new = numbers_in(text)
    assert (runner.counters.falls, cost, (row, column)) == (1, 100, CLIFF.cell(step.s))
    assert f"going {CLIFF.actions[step.a].name} " in text
    after = runner.action_values(CLIFF.all_states)
    assert [old, new] == pytest.approx([before[step.s, step.a], after[step.s, step.a]], rel=0.01)


@pytest.mark.parametrize("algorithm", METHODS)
def test_the_first_guess_is_what_the_table_holds(algorithm):
    runner = runner_on(CLIFF, algorithm)
    said = caption("guess", [runner], 0, "q").removeprefix(runner.method.title)
    assert set(runner.state_values(CLIFF.mdp.states)) == set(numbers_in(said))


@pytest.mark.parametrize("seed", range(4))
def test_the_edge_and_the_distance_are_measured_on_the_map(seed):
    runners = [runner_on(CLIFF, each, seed=seed) for each in ("q-learning", "sarsa")]
    pits = np.argwhere(CLIFF.kinds == PIT)
    for runner in runners:
        runner.advance(3000)
    for runner, (headline, facts) in zip(runners, judged(runners), strict=True):
        cells = runner.greedy_path().cells(CLIFF)
        near = [np.abs(pits - cell).sum(axis=1).min() == 1 for cell in cells[1:-1]]
        assert ("takes the edge" in headline) == (np.mean(near) >= 1 / 3)
        assert ("keeps its distance" in headline) == (not any(near))
        assert [numbers_in(each)[0] for each in facts[:2]] == [len(cells) - 1, runner.counters.falls]


def test_exploring_is_blamed_only_where_it_makes_the_difference():
    def ending(*algorithms, **settings):
        runners = [runner_on(CLIFF, each, **settings) for each in algorithms]
        for runner in runners:
            runner.advance(6000)
        return caption("result", runners, 0, "q")

    assert "SARSA allows for that" in ending("q-learning", "sarsa", epsilon=0.2)
    assert ending("q-learning", "sarsa", epsilon=0) == ending("q-learning", "dyna-q") == ""


def test_slips_that_stumble_on_the_goal_are_not_a_path():
    runner = runner_on(read("slip: 0.2\nstep: 0\ngamma: 0.9\n\n...T\n....\nS..."), "q-learning", initial_q=0)
    runner.advance(2)
    assert verdict_on(runner).outcome.finishes == 1
    assert judged([runner])[0].headline == "Q-learning has no path to T yet"


def test_a_change_of_the_map_names_the_cells():
    runner = runner_on(read("..T\n.##\n..S\n\nafter 30 steps:\n..T\n##.\n..S"), "q-learning")
    runner.advance(30)
    assert caption("faster", [runner], 0, "q").startswith(
        "The map changed after 30 steps: [1, 2] opened and [1, 0] closed."
    )


@pytest.mark.parametrize("seed", range(2 * len(METHODS)))
def test_any_pair_on_any_level_has_sound_words(seed):
    level, methods = random_level(seed), [*METHODS]
    runners = [runner_on(level, methods[each % len(methods)]) for each in (seed, 7 * seed + 3)]
    for steps in (0, 1, 300):
        for runner in runners:
            runner.advance(steps)
        words = [caption(beat, runners, shown, "q") for beat in get_args(Beat) for shown in (0, 1)]
        words += [text for headline, facts in judged(runners) for text in (headline, *facts)]
        text = " ".join([*words, *(standing(each, verdict_on(each)) for each in runners)])
        assert not re.search(r"\b(nan|None|inf)\b|loops after", text)
        assert any((each.kinds == PIT).any() for each in level.all_stages) or not re.search("fall|fell|edge", text)
