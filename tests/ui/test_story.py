"""Left alone, the window tells what the task is, what the numbers mean and how the learners differ."""

import threading

import pytest

from algorithms.jit.compiler import Compilable
from simulator.explain.charts import offered_charts

CHANGING = "step: 0\nterminal: 1\ngamma: 0.95\n\n..T\n.##\n..S\n\nafter 600 steps:\n..T\n##.\n..S\n"


def wait_for(user, beat):
    """Returns the seconds of the window's time that it took."""
    for frame in range(1200):
        if user.app.pace.beat == beat:
            user.wait(0)
            return frame * 0.05
        user.app.advance(0.05, 10.0 if user.app.pace.speed < 1e6 else 0.01)
    raise AssertionError(f"the story never came to {beat}")


@pytest.fixture
def changing(tmp_path):
    (tmp_path / "changing.txt").write_text(CHANGING)
    return "changing.txt"


def test_the_first_half_minute_on_the_cliff(user):
    assert user.sees("Get from S to T. A step costs 1, a fall costs 100, and T pays 100.")
    seconds = 0
    for beat, words in [
        ("guess", "every move is worth 100"),
        ("event", "Q-learning fell!"),
        ("numbers", "its Q-value: the total reward"),
        ("faster", "Now faster"),
        ("result", "SARSA allows for that"),
    ]:
        seconds += wait_for(user, beat)
        assert user.sees(words) and not user.sees("loops")
    assert seconds < 30
    assert user.sees("Q-learning takes the edge") and user.sees("SARSA keeps its distance")
    assert user.press("space").sees("takes the edge")
    assert not user.press("n").sees("SARSA allows for that")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("level", ["cliff", "dyna-maze"])
def test_any_seed_dwells_on_a_fall_or_an_arrival(open_window, level, seed):
    user = open_window(level, seed=seed)
    wait_for(user, "event")
    step, tick = user.app.runner.last_step(), user.session.tick
    assert step.fell if level == "cliff" else step.done
    assert user.wait(3).session.tick == tick
    assert user.state() == open_window(level, seed=seed).learn(tick).state()


def test_a_speed_key_takes_over(user):
    wait_for(user, "event")
    tick = user.press("right").session.tick
    assert user.wait(20).app.pace.speed == 4 and user.session.tick > tick + 40
    assert not user.sees("fell!")


def test_a_note_is_for_the_run_that_its_file_sets_up(open_window, tmp_path):
    (tmp_path / "noted.txt").write_text("note: Mind the gap.\n\n....\nSXXT\n")
    assert open_window("noted.txt", seed=5).learn(10).sees("Mind the gap.")
    assert not open_window("noted.txt", algorithm="dyna-q").learn(10).sees("Mind the gap.")
    assert not open_window("noted.txt").learn(10).press("up").sees("Mind the gap.")


def test_a_change_of_the_map_is_announced_and_marked(open_window, changing):
    user = open_window(changing)
    wait_for(user, "change")
    assert all(map(user.sees, ["The map changed after 600 steps", "Reward so far", "new map"]))
    user.press("space").click_on("new map")
    user.until(lambda: user.app.goal is None)
    assert 450 < user.session.tick <= user.session.last_tick


@pytest.mark.parametrize(
    ("level", "charts"),
    [
        ("cliff", ["return", "greedy", "falls", "steps"]),
        ("dyna-maze", ["steps"]),
        ("frozen-lake", ["return", "steps"]),
        ("book", ["change", "value", "greedy"]),
        ("random-walk", ["error", "value"]),
    ],
)
def test_only_charts_that_say_something_are_offered(open_window, level, charts):
    assert offered_charts(open_window(level).app.runner, False) == charts


def many_seeds(user, monkeypatch):
    monkeypatch.setattr("simulator.ui.screens.seeds.SEEDS", 2)
    user.press("m", "left", "left").until(lambda: user.app.mode.finished)
    return user.app.mode.surveys


def test_many_seeds_chart_what_suits_the_level(open_window, monkeypatch, changing):
    user = open_window("random-walk")
    errors = many_seeds(user, monkeypatch)[0].curves["error"].mean
    assert user.sees("RMS error") and errors[-1] < errors[0] / 2

    user = open_window(changing)
    found = many_seeds(user, monkeypatch)[0]
    assert user.sees("Reward so far") and found.curves["cumulative"].mean[-1] > 10
    assert user.press("g").sees("Steps in an episode")


def test_many_seeds_do_not_wait_for_the_compiler(open_window, monkeypatch, own_level):
    user, release = open_window(str(own_level)), threading.Event()
    monkeypatch.setattr(Compilable, "decided", False)
    monkeypatch.setattr(Compilable, "compile", lambda *_: release.wait(30))
    user.press("m").until(lambda: len(user.app.mode.surveys) == 2, patience=20)
    assert user.sees("compiling…") and not user.app.mode.finished
    user.press("escape")
    release.set()
