"""A setting that changes in mid-run takes effect at once, and no update is explained by numbers that it did not use."""

import numpy as np
import pytest

from simulator.session.create_runner import retuned
from simulator.settings import LEARNER_SETTINGS
from tests.session.support import LEARNERS, YARD, runner_on, table_of

pytestmark = pytest.mark.usefixtures("plain")


def change(learner, name, value):
    assert retuned(learner, YARD, learner.settings.changed({name: value})) is learner


@pytest.mark.parametrize("algorithm", ["q-learning", "dyna-q", "dyna-q-plus", "prioritized-sweeping"])
def test_a_step_size_of_zero_stops_replays_too(algorithm):
    learner = runner_on(YARD, algorithm, alpha=0.5)
    learner.advance(100)
    change(learner, "alpha", 0.0)
    before = table_of(learner)
    learner.advance(20)
    assert np.array_equal(table_of(learner), before)


@pytest.mark.parametrize("exploration", ["epsilon-greedy", "softmax", "ucb"])
@pytest.mark.parametrize("algorithm", LEARNERS)
def test_the_last_update_still_adds_up_after_any_change(algorithm, exploration):
    learner = runner_on(YARD, algorithm, exploration=exploration, alpha=0.3)
    for name in learner.settings.applicable:
        setting, value = LEARNER_SETTINGS[name], learner.settings.get(name)
        for other in () if setting.restarts else (setting.after(value, 3), setting.after(value, -9), value):
            learner.advance(11)
            change(learner, name, other)
            if (update := learner.last_update()) and update.write:
                rewards = sum(each.weight * each.r for each in update.rewards) + update.more_rewards
                assert update.target == pytest.approx(rewards + update.discount * update.future), name


@pytest.mark.parametrize("algorithm", ["actor-critic", "reinforce"])
def test_a_policy_that_cannot_move_is_not_said_to(algorithm):
    learner = runner_on(YARD, algorithm, policy_alpha=0.0)
    learner.advance(until_episode=3)
    assert "as likely as it was" in learner.last_update().remark
