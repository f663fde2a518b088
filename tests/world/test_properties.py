from contextlib import suppress
from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator.errors import InputError
from simulator.world.editing import paint, resize
from simulator.world.format.header import one_line
from simulator.world.format.parse import parse_level
from simulator.world.format.writing import level_text
from simulator.world.level import Tile
from simulator.world.tiles import ROCK, START

quick = settings(max_examples=100, derandomize=True, database=None, deadline=None)

PIECES = [*'SSTX..##_FHGw:=,; \t"\r10-/%γ\0', *["\n"] * 5, "title", "slip: ", "wind:", "rock", "terminal ", "Maze"]
PIECES += ["\nafter 2 steps:\n", "\nw: jump ", "\nw: item", "\nwalls: [0,0]-[0,1]", " or ", "+-", "\nmoves: 8\n"]
TEXTS = [
    "S.X\n.#T",
    "My maze\n# a comment\n#\n# 4 x 3\n#####\n#S.T#\n# between\n#####\nslip: 0.1 # icy\n",
    "SFF\nFHG",
    "wind: 0 1 0\nt: terminal 5\n=: grass -2\nS = t\n# . 0,5\n",
    '"title: a, b",,\r\n1: rock,,\r\nS,1,-1\r\n',
]
cells = st.tuples(st.integers(0, 3), st.integers(0, 4))
tiles = st.tuples(st.integers(0, 4), st.sampled_from([None, None, 0.0, -2.5, 1e20])).map(lambda pair: Tile(*pair))


@st.composite
def edited_levels(draw):
    level = parse_level(draw(st.sampled_from(TEXTS)))
    level = resize(level, draw(st.integers(1, 4)), draw(st.integers(1, 5)))
    for where, tile in draw(st.lists(st.tuples(st.lists(cells, max_size=5), tiles), max_size=4)):
        with suppress(InputError):
            level = paint(level, where, tile)
    return level.changed(draw(st.sampled_from([{}, {"slip": 1 / 3}, {"payout": "exit", "alpha": "1/k"}])))


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join) | st.text())
def test_any_text_gives_a_level_or_a_refusal_with_a_place(text):
    try:
        level = parse_level(text)
    except InputError as error:
        assert str(error).startswith("level, line ")
    else:
        assert (level.kinds == START).any()
        assert (level.title + level.note).isprintable()


@quick
@given(edited_levels(), st.text('a ,;"#:', max_size=5).map(one_line))
def test_written_text_parses_back(level, words):
    level = replace(level, title=words or level.title, note=words)
    read = parse_level(level_text(level))
    for name in ("title", "note", "rules", "wind", "options"):
        assert getattr(read, name) == getattr(level, name)
    assert np.array_equal(read.kinds, level.kinds)
    assert np.array_equal(read.rewards[read.kinds != ROCK], level.rewards[level.kinds != ROCK])


@quick
@given(edited_levels())
def test_rotating_the_map_does_the_same_to_the_mdp(level):
    level, moves = replace(level, wind=()), [1, 2, 3, 0]
    mdp, turned = level.mdp, replace(level, cells=np.rot90(level.cells)).mdp
    was = np.rot90(np.arange(level.cells.size).reshape(level.shape)).ravel()
    assert np.array_equal(was[turned.landing], mdp.landing[was][:, moves])
    assert np.array_equal(turned.reward, mdp.reward[was][:, moves])
    assert np.array_equal(turned.event, mdp.event[was][:, moves])
    assert sorted(was[turned.starts]) == mdp.starts.tolist()
