"""A board, some moves, and the board that they lead to. A | separates lines, and @ is the agent."""

import numpy as np
import pytest

from algorithms.engine.sampling import draw_outcome
from algorithms.exact.outcome import outcome
from algorithms.mdp import END, FALL
from algorithms.rng import Rng
from simulator.world.editing import paint, resize
from simulator.world.format.writing import map_symbols
from simulator.world.tiles import GRASS, ITEM, Tile
from tests.world.support import read


def play(rules, board, moves):
    """The board and what each move paid. The agent begins on a start; ! marks the end of the episode."""
    level = read(f"{rules}|{board.replace('@', 'S')}")
    mdp, names, paid = level.mdp, [action.name for action in level.actions], []
    s = int(mdp.starts[0])
    for move in moves.split():
        assert mdp.acts_in(s)
        at = s, names.index(move)
        paid.append(mdp.reward[at])
        s = int(mdp.landing[at])
        if mdp.event[at] == FALL:
            s = level.state_at(level.cell(mdp.starts[0]), level.holding_of(s))
    symbols = np.array(map_symbols(level))
    symbols[(symbols == "S") | (level.kinds != level.kinds_with(level.holding_of(s)))] = "."
    symbols[level.cell(s)] = "!" if mdp.event[at] == END else "@"
    return "|".join(map("".join, symbols)), paid


KEYED = "k: key|D: door|C: chest 2"


@pytest.mark.parametrize(
    ("rules", "before", "moves", "after", "paid"),
    [
        ("", "@.", "right", ".@", [-1]),
        ("", "@.", "up", "@.", [-1]),
        ("~: grass -5", "@~#", "right right", ".@#", [-5, -5]),
        ("", "@.X", "right right", "@.X", [-1, -100]),
        ("", "T@", "left", "!.", [100]),
        ("payout: exit", "@T", "right", ".@", [-1]),
        ("payout: exit", "@T", "right left", ".!", [-1, 100]),
        ("wind: 2 0", "..|..|..|@.", "right", "..|.@|..|..", [-1]),
        ("wind: 0 2", "..|..|@.", "right", "..|..|.@", [-1]),
        ("wind: 3 0", "..|.#|..|@.", "right", "..|.#|.@|..", [-1]),
        ("wind: 9 0", "..|.X|@T", "right", ".@|.X|.T", [-1]),
        ("moves: 2", "@..", "right right left", ".@.", [-1, -1, -1]),
        ("moves: 8", "#.|@#", "up-right", "#@|.#", [-1]),
        ("moves: 8", "..|@.", "down-right", "..|@.", [-1]),
        ("moves: 9|bump: -7", "@.", "stay up", "@.", [-1, -7]),
        ("moves: 9|wind: 1 0", "..|@.", "stay", "@.|..", [-1]),
        ("bump: -7|W: rock -5", "#@W", "left right up", "#@W", [-7, -5, -7]),
        ("W: rock -5", "#@W", "left right", "#@W", [-1, -5]),
        ("bump: -7|wind: 1 0", "T.|..|@.", "left left", "!.|..|..", [-7, 100]),
        ("bump: -7|wind: 1 0", "@.", "right", ".@", [-1]),
        ("walls: [0,1]-[0,0]|bump: -7", "@.|..", "right down right up left", ".@|..", [-7, -1, -1, -1, -7]),
        ("walls: [0,0]-[0,1]|W: rock -5", "@W", "right", "@W", [-1]),
        ("walls: [0,0]-[0,1] [0,0]-[1,0]|moves: 8", "@.|..", "down-right", "..|.@", [-1]),
        ("walls: [0,1]-[1,1]|wind: 2 0", "..|..|@.", "right", "..|.@|..", [-1]),
        ("A: jump a 10|bump: -7", "@A#a", "right up", ".A#@", [-1, 10]),
        ("A: jump a 10|wind: 0 1 1", "@A.|..a", "right left", ".A.|..@", [-1, 10]),
        ("A: jump T 10", "@A#T", "right left", ".A#!", [-1, 10]),
        ("A: jump k 10|" + KEYED, "D@A#k", "right left", "..A#@", [-1, 10]),
        ("a: item 3", "@a.", "right up right left", ".@.", [3, -1, -1, -1]),
        ("a: item 3", "@aX", "right right right", ".@X", [3, -100, -1]),
        ("a: item 3|wind: 2 0", "..|.a|@.", "right", ".@|.a|..", [-1]),
        (KEYED, "k@D", "right", "k@D", [-1]),
        (KEYED, "k@D", "left right right", "..@", [-1, -1, -1]),
        ("k: key 4|D: door -5", "k@D", "right left right right", "..@", [-5, 4, -1, -1]),
        (KEYED, "@Ck", "right right left left right", ".@.", [-1, -1, 2, -1, -1]),
        ("a: item 1|ends: items", "a@a", "left right right", "..!", [1, -1, 1]),
        ("ends: items|" + KEYED, "kC@k", "right left left", "k!..", [-1, -1, 2]),
    ],
)
def test_moves(rules, before, moves, after, paid):
    assert play(rules, before, moves) == (after, paid)


@pytest.mark.parametrize(
    ("rules", "move", "chances"),
    [
        ("", "up", {"up": 0.7, "right": 0.15, "left": 0.15}),
        ("slip-to: others", "up", {"up": 0.7, "right": 0.1, "down": 0.1, "left": 0.1}),
        ("moves: 2", "left", {"left": 0.7, "right": 0.3}),
        ("moves: 9", "up", {"up": 0.7, "up-right": 0.15, "up-left": 0.15}),
        ("moves: 9|slip-to: others", "stay", {"stay": 1}),
    ],
)
def test_slips(rules, move, chances):
    level = read(f"slip: 0.3|{rules}|ST")
    names = [action.name for action in level.actions]
    assert {names[m]: chance for chance, m in level.mdp.branches(0, names.index(move))} == pytest.approx(chances)


def test_a_move_that_always_slips_is_sampled_and_judged_as_the_model_has_it():
    mdp = read("moves: 2|slip: 1||1 S 5").mdp
    assert mdp.branches(1, 0) == [(1.0, 1)] and draw_outcome(mdp, Rng(), 1, 0) == 1
    assert outcome(mdp, 1.0, np.zeros(3, int)).value == 1


def test_gusts_blow_only_where_there_is_wind():
    level = read("wind: 0 1 0|gusts: 0.4|...|...|...|SS.")
    for column, rows in ((0, [3, 3, 3]), (1, [2, 3, 1])):
        s = level.state_at((3, column))
        chances, outcomes = zip(*level.mdp.branches(s, 1), strict=True)
        assert chances == pytest.approx((0.6, 0.2, 0.2))
        assert level.cells_of(level.mdp.landing[s, outcomes]) == [(row, column + 1) for row in rows]
        assert {level.direction_of(outcome) for outcome in outcomes} == {(0, 1)}


def test_starts_and_states():
    mdp = read("S.X|#TS").mdp
    assert (mdp.starts.tolist(), mdp.states.tolist()) == ([0, 5], [0, 1, 5])


def test_only_reachable_holdings_get_a_layer():
    level = read("k: key|a: item|SkaaT")
    names = ["nothing", "key", "key, item [0, 2]", "key, item [0, 2], item [0, 3]"]
    assert [level.holdings.name(holding) for holding in range(level.layers)] == names
    assert level.mdp.size == level.coordinates().shape[1] == 20
    assert (level.state_at((0, 3), 2), level.holding_of(13), level.cell(13)) == (13, 2, (0, 3))
    assert level.summed_by_cell({3: 0.25, 13: 0.25, 4: 0.5}) == {(0, 3): 0.5, (0, 4): 0.5}


def test_an_edit_keeps_each_state_by_its_cell_and_holding():
    old = read("a: item|.Sa")
    more = paint(old, [(0, 0)], Tile(ITEM))
    assert more.renumbered_from(old).tolist() == [0, 1, 2, 6, 7, 8]
    assert paint(old, [(0, 2)], Tile(GRASS)).renumbered_from(old).tolist() == [0, 1, 2, -1, -1, -1]
    assert resize(old, 1, 4).renumbered_from(old).tolist() == [0, 1, 2, 4, 5, 6]
    assert old.changed({"step": -2.0}).renumbered_from(old) is None


def test_stages_share_their_states():
    level = read("k: key|a: item 1 or 2|Sk#T|after 9 steps:|S#aT")
    [(unit, count, later)] = level.stages
    assert (unit, count, later.renumbered_from(level), level.stage(2)) == ("steps", 9, None, later)
    for name in ("landing", "reward", "event", "noise", "noises"):
        assert getattr(later.mdp, name).shape == getattr(level.mdp, name).shape
    # The new rock sends an agent that stands on the key back to the start, with the key.
    assert later.mdp.acts_in(level.state_at((0, 0), 1))
