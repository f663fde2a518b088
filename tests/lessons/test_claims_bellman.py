"""What the first lesson says is what its runs do."""

from functools import partial

import pytest

from simulator.lessons.reader import load_lesson
from tests.lessons.scenes import SEEDS, facts_of

pytestmark = pytest.mark.usefixtures("plain")
facts = partial(facts_of, "bellman")


def test_the_random_policy_and_quiz_1():
    found, moves = facts("Quiz 1"), ("up", "right", "down", "left")
    assert facts("A state's value")["v 2 3"] < 0 < found["v 0 2"] == pytest.approx(found["exact 0 2"])
    assert found["v 0 2"] == pytest.approx(sum(found[f"q 0 2 {move}"] for move in moves) / 4)
    ahead = 0.8 * found["v 0 3"] + 0.1 * found["v 0 2"] + 0.1 * found["v 1 2"]
    assert found["q 0 2 right"] == pytest.approx(0.9 * ahead)


def test_value_iteration():
    assert facts("Moves do not")["value"] == pytest.approx(facts("Moves do not")["best-value"])
    assert facts("Value iteration")["v 0 2"] == pytest.approx(0.72)
    assert facts("Each value")["v 0 2"] == pytest.approx(0.7848)
    assert facts("Each value")["best 0 2"] == "right"
    spread = facts("Value spreads")
    assert spread["v 2 0"] > 0
    spread.session.pursue(spread.session.rewind_to_episode(0, spread["sweeps"] - 1))
    assert spread["v 2 0"] == 0
    settled = facts("When nothing")
    assert (settled["v 2 0"], settled["best 2 1"]) == (pytest.approx(0.4907, abs=1e-4), "left")


def test_quiz_2():
    found = facts("Quiz 2")
    assert [found[name] for name in ("new", "second.new", "future", "second.future")] == [1.75, 1.25, 3, 1]


@pytest.mark.parametrize("seed", SEEDS)
def test_learning_from_samples(seed):
    one, many, fall = (facts(heading, seed) for heading in ("One sample", "Enough samples", "The cliff"))
    assert one["old"] != one["new"] == pytest.approx((one["old"] + one["target"]) / 2)
    assert many["v 2 0"] == pytest.approx(many["exact 2 0"], abs=0.06)
    assert fall["reward"] == -100
    assert fall["target"] < fall["new"] < fall["old"]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_cliff(seed):
    found = facts("Quiz 3", seed)
    assert found["path-steps"] == 13 < found["second.path-steps"]
    assert found["second.v 2 1"] + 1 < found["v 2 1"] == pytest.approx(90, abs=0.1)
    assert found["mean-return"] < found["second.mean-return"]
    assert found["falls"] > found["second.falls"]
    greedy = facts("Without random", seed)
    assert greedy["path-steps"] == greedy["second.path-steps"] == 13


def test_the_scenes_after_quiz_3_show_its_run():
    runs = {(each.setup.settings, each.moment) for each in load_lesson("bellman").scenes[15:18]}
    assert len(runs) == 1
