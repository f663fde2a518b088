"""The window judges each policy by its exact outcome, and draws where it really goes."""

import threading

from simulator.judging import verdicts
from simulator.judging.verdicts import verdict_on


def test_the_lake_is_judged_with_its_slips(open_window):
    user = open_window("frozen-lake", algorithm="value-iteration").learn(20_000).press(*["right"] * 6)
    assert user.sees("reaches G 82.4%") and user.sees("Worth 0.542, the best possible.")
    assert not user.sees("loops")
    assert 15 in user.window._verdicts[0].stream.moves[:, 1]


def test_a_sure_path_is_set_beside_the_best(user):
    user.press("space").learn(15_000).press("c")
    assert user.sees("13 steps, return 88, optimal")
    assert user.sees(", best 88")
    assert [each.stream for each in user.window._verdicts] == [None, None]


def test_the_verdict_follows_a_rewind(open_window):
    user = open_window("frozen-lake").press("space").learn(3000)
    late = user.window._verdicts[0].outcome
    user.press(*["shift+b"] * 30).until(lambda: user.app.goal is None)
    assert late != user.window._verdicts[0].outcome == verdict_on(user.app.runner).outcome


def test_a_large_level_is_judged_in_the_background(open_window, tmp_path, monkeypatch):
    (tmp_path / "wide.txt").write_text("slip: 0.2\n\nS" + "\n".join(["." * 20] * 20)[1:-1] + "T\n")
    threads, usual = [], verdicts.outcome
    monkeypatch.setattr(verdicts, "outcome", lambda *given: threads.append(threading.current_thread()) or usual(*given))
    user = open_window("wide.txt").press("space").learn(2000)
    expected = usual(user.app.runner.mdp, user.app.runner.settings.gamma, user.app.runner.report().actions)
    user.until(lambda: user.window._verdicts[0] and user.window._verdicts[0].outcome == expected)
    assert threads
    assert threading.main_thread() not in threads


def test_a_predictor_is_set_beside_the_value_of_its_policy(open_window):
    assert open_window("random-walk", algorithm="td0").press("space").learn(100).sees("The exact value is 0.5.")


def test_the_error_chart_says_when_targets_differ(user):
    user.learn(500).press("x").until(lambda: all(user.app.answers))
    assert user.sees("RMS error, each from its own target")


def test_many_seeds_on_the_lake_are_grouped_by_value(open_window, monkeypatch):
    monkeypatch.setattr("simulator.ui.screens.seeds.SEEDS", 3)
    user = open_window("frozen-lake").press("m")
    user.until(lambda: user.app.mode.finished)
    assert user.sees("worth 0.")
    assert not user.sees("loops")
