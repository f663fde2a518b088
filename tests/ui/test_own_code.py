from pathlib import Path

import numpy as np
import pytest

from algorithms.methods import OWN_METHODS
from simulator.own_code.loading import load_algorithm
from simulator.session.timeline import Goal
from simulator.ui.actions import files
from tests.commands.test_own_agent import EXPLORER, MANUAL


@pytest.fixture
def open_with(open_window):
    def open_file(text):
        Path("mine.py").write_text(text)
        return open_window(algorithm=load_algorithm("mine.py"), alpha=0.5)

    yield open_file
    OWN_METHODS.clear()


def save(user, text):
    Path("mine.py").write_text(text)
    user.app.next_file_check = 0
    files.reload_if_changed(user.app)


@pytest.mark.parametrize("name", MANUAL)
def test_the_window_shows_and_rewinds_it(open_with, name):
    user = open_with(MANUAL[name])
    user.session.pursue(Goal(200))
    user.press("n", "b", "q", "v", "tab", "tab", "o", "down", "down", "down", "right", "escape").wait(0.1)
    assert user.app.runner.method.title == "mine.py" and not user.app.message.is_error


def test_saving_the_file_loads_it_again(open_with):
    user = open_with(EXPLORER)
    user.session.pursue(Goal(50))
    old, states = user.session, user.app.runner.mdp.states
    q = user.app.runner.action_values(states)
    save(user, EXPLORER + "oops(")
    assert user.session is old and "SyntaxError" in user.app.message.text
    save(user, EXPLORER.replace("np.zeros", "np.ones"))
    assert user.session.tick == 0 and user.app.runner.action_values(states).all()
    user.press("ctrl+z")
    save(user, EXPLORER.replace("np.zeros", "np.ones"))
    assert user.session is old
    old.pursue(old.rewind(0))
    old.pursue(Goal(50))
    assert np.array_equal(old.runners[0].action_values(states), q)
