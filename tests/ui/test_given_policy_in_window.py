from pathlib import Path

import numpy as np
import pytest

from simulator import api
from simulator.session.checkpoints import Setup
from simulator.ui.state.level_settings import as_set_up, left_out
from simulator.world.editing import resize
from simulator.world.format.arrows import parse_arrows
from simulator.world.format.writing import level_text

ARROWS = "vvvv\n>>>v\n^XXT"


@pytest.fixture
def watcher(open_window, own_level):
    return open_window(own_level, algorithm="td0", policy=parse_arrows(ARROWS, "mine", api.load_level(own_level)))


def test_it_is_watched_rewound_and_saved(watcher):
    state = watcher.learn(50).state()
    assert watcher.app.runner.greedy_path().steps == 5
    watcher.learn(30).session.pursue(watcher.session.rewind(50))
    assert watcher.state() == state
    filed = as_set_up(watcher.session.setup, 0)
    assert "policy" not in level_text(filed)
    assert "cannot name the policy mine" in left_out(watcher.session.setup, filed)
    watcher.press("ctrl+s")
    (saved,) = Path().glob("**/*.cliffwalk")
    assert api.solve(watcher.session.level, policy=saved).outcome.steps == 5


def test_it_outlasts_a_change_of_size(watcher):
    level, settings = watcher.learn(20).session.setup
    before = watcher.app.runner.policy.copy()
    for changed in (resize(level, 3, 6), resize(level, 3, 2), level):
        watcher.session.change(Setup(changed, settings), "edited")
        assert watcher.learn(20).app.runner.policy.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(watcher.app.runner.policy, before)
