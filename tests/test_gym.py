import json
import time
from collections import Counter

import numpy as np
import pygame
import pytest

from simulator import api
from simulator.ui.drawing import fonts
from tests.world.support import read

gymnasium = pytest.importorskip("gymnasium")
env_checker = pytest.importorskip("gymnasium.utils.env_checker")


def make(level, **options):
    return gymnasium.make("simulator.gym:Cliffwalk-v0", level=level, **options)


def merged(transitions):
    chances = Counter()
    for chance, s_next, reward, terminated in transitions:
        chances[int(s_next), float(reward), bool(terminated)] += chance
    return dict(chances)


@pytest.mark.parametrize("level", ["cliff", "book"])
def test_it_passes_gymnasiums_checks_in_every_render_mode(level, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env_checker.check_env(make(level).unwrapped)


@pytest.mark.parametrize(
    ("level", "rules", "name", "options", "their_actions"),
    [
        ("cliff-book", {}, "CliffWalking-v1", {}, (0, 1, 2, 3)),
        ("cliff-book", {"slip": 2 / 3}, "CliffWalking-v1", {"is_slippery": True}, (0, 1, 2, 3)),
        ("frozen-lake", {}, "FrozenLake-v1", {}, (3, 2, 1, 0)),
        ("frozen-lake", {"slip": 0}, "FrozenLake-v1", {"is_slippery": False}, (3, 2, 1, 0)),
        ("frozen-lake-8x8", {}, "FrozenLake8x8-v1", {}, (3, 2, 1, 0)),
    ],
)
def test_every_transition_is_gymnasiums(level, rules, name, options, their_actions):
    ours, theirs = make(level, **rules).unwrapped, gymnasium.make(name, **options).unwrapped
    assert ours.reset(seed=0)[0] == theirs.reset(seed=0)[0]
    assert ours.observation_space == theirs.observation_space
    # Gymnasium lists moves out of the cliff and its goal too, though no agent can make them.
    for s in range(37) if level == "cliff-book" else theirs.P:
        for a, their_a in enumerate(their_actions):
            assert merged(ours.P[s][a]) == pytest.approx(merged(theirs.P[s][their_a]))


def test_steps_follow_the_table():
    env = make(api.parse_level("slip: 0.4\nSXT\n.SS\n", "three starts")).unwrapped
    env.reset(seed=0)
    seen = Counter()
    for _ in range(4000):
        env.s = 5
        seen[env.step(3)[:3]] += 1 / 4000
        env.s = 4
        seen[env.step(0)[:3]] += 1 / 4000
    assert dict(seen) == pytest.approx(merged(env.P[5][3] + env.P[4][0]), abs=0.04)
    assert merged(env.P[4][0])[0, -100, False] == pytest.approx(0.2)


def test_rendering_shows_the_agent(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    text, picture = make("book", render_mode="ansi"), make("book", render_mode="rgb_array", slip=0)
    text.reset()
    assert text.render().splitlines()[2].startswith("@")
    picture.reset()
    before = picture.render()
    picture.step(0)
    assert (picture.render() != before).any()


def test_an_action_out_of_range_is_refused():
    env = make("cliff").unwrapped
    with pytest.raises(api.InputError, match="an action is"):
        env.step(-1)


EVERYTHING = """moves: 9|slip: 0.2|wind: 0 1 0 0|gusts: 0.5|bump: -3|k: key|D: door|A: jump a 5|walls: [0,0]-[0,1]
a.#T|SkD.|AX..|after 20 steps:|a..T|SkD.|AX.."""


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_a_world_with_every_rule_passes_the_checks_and_follows_its_table(mode, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = make(read(EVERYTHING), render_mode=mode).unwrapped
    env_checker.check_env(env, skip_render_check=True)
    assert (env.observation_space.n, env.action_space.n) == (24, 9)
    s, _ = env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(60):
        a = env.action_space.sample()
        possible = merged(env.P[s][a])
        s, reward, terminated, *_ = env.step(a)
        assert (s, reward, terminated) in possible
        assert env.render() is not None
        s = env.reset()[0] if terminated else s


def test_what_is_collected_leaves_the_picture_and_outlasts_a_fall():
    env = make(read("k: key|D: door|DSkX"), render_mode="ansi")
    env.reset()
    assert [env.step(1)[0], env.step(1)[0], env.render()] == [6, 5, ". @ . X\n"]


def test_random_rewards_are_drawn_and_the_table_has_their_means():
    env = make(read("bump: -12 or 10|ST"), terminal="3 +- 2").unwrapped
    env.reset(seed=0)
    assert (env.P[0][0], env.P[0][1]) == ([(1, 0, -1, False)], [(1, 1, 3, True)])
    assert {env.step(0)[1] for _ in range(50)} == {-12, 10}
    paid = [(env.reset(), env.step(1)[1])[1] for _ in range(2000)]
    assert (np.mean(paid), np.std(paid)) == pytest.approx((3, 2), abs=0.15)


def test_the_map_changes_on_time_and_a_seed_begins_again():
    env = make(read("S.#T|after 2 steps:|S#.T|after 2 episodes:|..ST")).unwrapped
    for _ in range(2):
        env.reset(seed=0)
        assert env.P[0][1][0][1] == 1
        assert [env.step(1)[0] for _ in range(3)] == [1, 0, 0]  # the rock sends the agent back
        assert env.P[0][1][0][1] == 0
        assert [env.reset()[0], env.reset()[0], env.step(1)[0], env.reset()[0]] == [0, 0, 0, 2]


def test_the_window_keeps_to_render_fps(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = make("book", render_mode="human")
    monkeypatch.setitem(env.metadata, "render_fps", 50)
    env.reset()
    began = time.monotonic()
    for _ in range(11):
        env.step(3)
    assert time.monotonic() - began >= 10 / 50
    env.close()


def test_closing_another_environment_breaks_nothing(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    watched, filmed = make("book", render_mode="human"), make("book", render_mode="rgb_array")
    monkeypatch.setitem(watched.metadata, "render_fps", 1000)
    watched.reset(), filmed.reset()
    frame = filmed.render()
    for attempt in range(2):
        other = gymnasium.make("FrozenLake-v1", render_mode="rgb_array")
        other.reset(), other.render(), other.close()
        watched.reset()
        assert np.array_equal(pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1), frame)
        assert np.array_equal(filmed.render(), frame)
        assert fonts.rendered(f"new text {attempt}", 14, (0, 0, 0), False).get_width() > 0
    watched.close()


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize(
    ("name", "gamma", "value"), [("Taxi", 1, 7.93), ("FrozenLake", 0.99, 0.542026), ("CliffWalking", 1, -13)]
)
def test_the_api_solves_gymnasiums_tables(name, gamma, value):
    env = gymnasium.make(next(each for each in sorted(gymnasium.registry)[::-1] if each.startswith(f"{name}-v")))
    exact = api.solve(env, gamma=gamma)
    assert exact.start_value == pytest.approx(value, abs=1e-6)
    assert exact.q.shape == (env.observation_space.n, env.action_space.n)
    again = api.solve(env.unwrapped, gamma=gamma, policy=exact.q.argmax(axis=1))
    assert again.outcome.value == pytest.approx(value, abs=1e-6)


@pytest.mark.usefixtures("plain")
def test_the_api_learns_in_a_wrapped_environment(tmp_path):
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("CliffWalking-v1", max_episode_steps=50))
    learned = api.train(env, episodes=400)
    assert (learned.q.shape, learned.lengths.max(), learned.runs[0].outcome.value) == ((1, 48, 4), 50, -13)
    comparison = api.compare(gymnasium.make("FrozenLake-v1"), runs=2, episodes=3)
    for name in ("a.csv", "a.json", "a.svg"):
        api.save(comparison, tmp_path / name)
    ends = json.loads((tmp_path / "a.json").read_text())["variants"][0]["runs"][0]["outcome"]["ends"]
    assert {end["state"] for end in ends} <= {5, 7, 11, 12, 15}


def test_what_a_table_cannot_show_is_named():
    lake = gymnasium.make("FrozenLake-v1")
    with pytest.warns(UserWarning, match="TransformReward"):
        api.solve(gymnasium.wrappers.TransformReward(lake, abs))
    with pytest.raises(api.InputError, match="no table of transitions"):
        api.solve(gymnasium.make("Blackjack-v1"))
    with pytest.raises(api.InputError, match="slip is a rule of a level"):
        api.solve(lake, slip=0)


@pytest.mark.parametrize("starts", [1, 2])
def test_an_environment_that_lists_no_starts_must_have_one(starts):
    class Own(gymnasium.Env):
        P = ({0: [(1.0, 1, 2.0, False)]}, {0: [(1.0, 1, 3.0, True)]})

        def reset(self, seed=None):
            return seed % starts, {}

    if starts == 1:
        assert api.solve(Own()).start_value == 5
    else:
        with pytest.raises(api.InputError, match="initial_state_distrib"):
            api.solve(Own())
