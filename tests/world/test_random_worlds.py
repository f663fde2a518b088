"""Seeded worlds that mix all the rules."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from algorithms.engine.sampling import draw_next_state, draw_outcome, draw_reward
from algorithms.exact.solve import solve
from algorithms.mdp import END
from algorithms.rng import Rng, seeded
from simulator.errors import InputError
from simulator.settings import RandomReward
from simulator.world import editing
from simulator.world.format.parse import parse_level
from simulator.world.format.writing import level_text
from simulator.world.map_keys import walls_between
from simulator.world.tiles import CHEST, DOOR, GRASS, ITEM, JUMP, KEY, KINDS, PIT, ROCK, START, TERMINAL, Tile
from tests.world.support import dense_model

GAMMA = 0.9
seeds = pytest.mark.parametrize("seed", range(40))


def random_level(seed):
    """It is made by the editor's operations, from a text with comments."""
    rng = random.Random(seed)
    rows, columns = rng.randint(1, 4), rng.randint(3, 4)
    wind = " ".join(rng.choices("0012", k=columns)) if rng.random() < 0.5 else "none"
    level = parse_level(f"# first\nwind: {wind}\n{'S':.<{columns}}\n# last\n")
    level = editing.resize(level, rows, columns)
    choices = {
        "moves": (2, 4, 8, 9),
        "slip": (0.0, 0.3),
        "slip-to": ("sides", "others"),
        "gusts": (0.0, 0.4),
        "bump": ("none", -3.0, RandomReward((-4.0, 0.0))),
        "step": (-1.0, 0.0, RandomReward((-1.0,), 2.0)),
        "payout": ("arrival", "exit"),
        "ends": ("terminal", "items"),
    }
    level = level.changed({name: rng.choice(values) for name, values in choices.items()})

    def cell():
        return rng.randrange(rows), rng.randrange(columns)

    for stage in range(1, rng.choice((2, 2, 3))):
        level = editing.add_stage(level, rng.choice(("steps", "episodes")), 10) if stage > 1 else level
        for kind in rng.sample(range(len(KINDS)), 8 if stage == 1 else 2):
            reward, (row, column) = rng.choice((None, 2.5, RandomReward((-12.0, 10.0)))), cell()
            with suppress(InputError):
                level = editing.toggle_walls(level, [((row, column), cell())])
            with suppress(InputError):
                if kind == JUMP:
                    level = editing.place_jump(level, (row, column), cell(), reward, stage)
                else:
                    level = editing.paint(level, [(row, column)], Tile(kind, reward), stage)
    return level


def by_the_manual(level, cell, held, direction, gust):
    """One move, written plainly: the cell and holding that it leads to, its reward, and whether it ends."""
    rules, has_key = level.rules, any(kind == KEY for _, kind in held)

    def tile(at):
        found = level.tiles[level.cells[at]]
        is_grass = (at, found.kind) in held or found.kind == (DOOR if has_key else CHEST)
        return Tile(GRASS) if is_grass else found

    def step(at, down, right):
        """Where it ends, and what it hit."""
        to = at[0] + down, at[1] + right
        if not (0 <= to[0] < level.rows and 0 <= to[1] < level.columns) or (min(at, to), max(at, to)) in level.walls:
            return at, Tile(ROCK)
        return (at, tile(to)) if tile(to).kind in (ROCK, DOOR) and to != at else (to, None)

    if tile(cell).kind == TERMINAL:
        return cell, held, level.reward_of(tile(cell)), True
    to, hit = step(cell, *direction)
    push = level.wind[cell[1]] if level.wind else 0
    for _ in range(push and push + gust):
        to, _ = step(to, -1, 0)
    to = level.jumps.get(cell, to)
    kind = tile(to).kind
    ends = kind == TERMINAL and rules.payout == "arrival"
    reward = rules.step if kind == JUMP or (kind == TERMINAL and not ends) else level.reward_of(tile(to))
    if cell in level.jumps:
        reward = level.reward_of(tile(cell))
    elif hit and level.reward_of(hit) is not None and not ends and kind not in (PIT, ITEM, KEY, CHEST):
        reward = level.reward_of(hit)
    held = held | {(to, kind)} if kind in (ITEM, KEY, CHEST) else held
    wanted = {(at, kind) for at, kind in np.ndenumerate(level.kinds) if kind in (ITEM, CHEST)}
    return to, held, reward, ends or (rules.ends == "items" and bool(wanted) and wanted <= held)


@seeds
def test_every_outcome_is_as_the_manual_says(seed):
    for level in random_level(seed).all_stages:
        mdp, held = level.mdp, [set(level.holdings.held(holding)) for holding in range(level.layers)]
        assert set(level.cells_of(mdp.starts)) == set(map(tuple, np.argwhere(level.kinds == START).tolist()))
        for s in mdp.states.tolist():
            for m, landing in enumerate(mdp.landing[s].tolist()):
                gust = (0, -1, 1)[m // mdp.actions]
                *where, reward, ends = by_the_manual(
                    level, level.cell(s), held[level.holding_of(s)], level.direction_of(m), gust
                )
                assert [level.cell(landing), held[level.holding_of(landing)]] == where
                assert (mdp.reward[s, m], mdp.event[s, m] == END) == (float(reward), ends)
                assert isinstance(reward, RandomReward) == bool(len(mdp.noise) and mdp.noise[s, m])


@seeds
def test_solve_agrees_with_a_linear_solve(seed):
    for level in random_level(seed).all_stages:
        mdp, solution = level.mdp, solve(level.mdp, GAMMA)
        (chances, rewards), states = dense_model(mdp), mdp.states
        assert not np.delete(chances, states, axis=2).any()  # the agent acts wherever it may go on from
        chances, rewards, policy = (
            chances[states][:, :, states],
            rewards[states],
            solution.policy[states].argmax(axis=1),
        )
        each = np.arange(len(states))
        v = np.linalg.solve(np.eye(len(states)) - GAMMA * chances[each, policy], rewards[each, policy])
        assert solution.v[states] == pytest.approx(v, abs=1e-7)
        assert (rewards + GAMMA * chances @ v).max(axis=1) == pytest.approx(v, abs=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_sampled_moves_agree_with_the_model(seed):
    mdp, pick, draws = random_level(seed).mdp, random.Random(seed), 1000
    (chances, rewards), rng = dense_model(mdp), Rng(seeded(seed))
    for _ in range(4):
        s, a, seen, paid = int(pick.choice(mdp.states)), pick.randrange(mdp.actions), Counter(), []
        for _ in range(draws):
            m = draw_outcome(mdp, rng, s, a)
            paid.append(draw_reward(mdp, rng, s, m))
            seen[draw_next_state(mdp, rng, s, m)] += mdp.event[s, m] != END
        assert [seen[each] / draws for each in range(mdp.size)] == pytest.approx(chances[s, a], abs=2.5 / draws**0.5)
        assert np.mean(paid) == pytest.approx(rewards[s, a], abs=1e-9 + 5 * np.std(paid) / draws**0.5)


@seeds
def test_the_text_gives_the_same_arrays_and_keeps_its_comments(seed):
    level = random_level(seed)
    for _ in range(2):
        text = level_text(level)
        read = parse_level(text)
        assert "# first" in text
        assert "# last" in text
        assert read.same_world(level)
        for ours, theirs in zip(level.all_stages, read.all_stages, strict=True):
            assert all(map(np.array_equal, ours.mdp[:7], theirs.mdp[:7]))
        level = editing.resize(read, 3, 2)


@seeds
def test_mirroring_leaves_the_values(seed):
    level = random_level(seed)

    def flip(cell):
        return cell[0], level.columns - 1 - cell[1]

    def values(level, turn):
        v, held = solve(level.mdp, GAMMA).v, level.holdings.held
        return {
            (turn(level.cell(s)), *sorted((turn(at), kind) for at, kind in held(level.holding_of(s)))): v[s]
            for s in level.mdp.states.tolist()
        }

    mirrored = replace(
        level,
        cells=np.fliplr(level.cells),
        later=tuple(each._replace(cells=np.fliplr(each.cells)) for each in level.later),
        wind=level.wind[::-1],
        walls=walls_between({(flip(one), flip(other)) for one, other in level.walls}),
    )
    assert values(mirrored, flip) == pytest.approx(values(level, tuple), abs=1e-7)
