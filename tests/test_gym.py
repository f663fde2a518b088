from collections import Counter

import numpy as np
import pytest

from simulator import api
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
