from collections import Counter

import pytest

from simulator import api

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
