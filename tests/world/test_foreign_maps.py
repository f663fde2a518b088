"""Maps as other courses and projects write them. In these tests a / separates rows."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import api
from simulator.errors import InputError
from simulator.world.editing import paint
from simulator.world.format.parse import parse_level, parse_literally
from simulator.world.format.proposal import UnknownSymbolsError
from simulator.world.format.writing import level_text
from simulator.world.level import Tile
from simulator.world.reach import remarks
from simulator.world.tiles import ROCK, START

quick = settings(max_examples=200, derandomize=True, database=None, deadline=None)


def read(text, *legend):
    return parse_level(text.replace("/", "\n"), legend=legend)


def picture(level):
    return "/".join("".join(".SXT#"[kind] for kind in row) for row in level.kinds)


def refusal(text):
    with pytest.raises(UnknownSymbolsError) as refused:
        read(text)
    return refused.value


def assert_saves_whole(level):
    again = parse_level(level_text(level))
    assert (picture(again), again.rules, again.title) == (picture(level), level.rules, level.title)
    assert np.array_equal(again.rewards[level.kinds != ROCK], level.rewards[level.kinds != ROCK])


@pytest.mark.parametrize(
    ("text", "legend", "value"),
    [
        ("S.#/..G", [], 98),
        ("#####/#S T#/#####", [], 99),
        ("S  #/ # T", [], 97),
        ("3,4/####/#ST#/####", [], 100),
        ("S 0 0/0 X 0/0 0 5", ["0: grass"], 2),
        ("S 0 1/1 0 0/1 1 T", ["0: grass", "1: rock"], 97),
    ],
)
def test_value_of_the_start(text, legend, value):
    level = read(text, *legend)
    assert np.asarray(api.solve(level).values)[level.kinds == START].tolist() == pytest.approx([value])


def test_a_listed_lake_is_the_bare_lake():
    listed, bare = read('["SFF", "FHG"]'), read("SFF/FHG")
    assert (picture(listed), listed.rules, listed.options) == (picture(bare), bare.rules, bare.options)
    assert np.array_equal(listed.rewards, bare.rewards)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S  #/ # T", "S..#/.#.T"),
        ("S #/# T", "S.#/#.T"),
        ("S  /   /  T", "S../.../..T"),
        ("S#T/   ", "S#T/..."),
        ("S  /#/  T", "S../#../..T"),
        ("  #####  /  #S  #/  # G #/  #####", "#####/#S..#/#.T.#/#####"),
        ("space: pit/S . T", "SX.XT"),
        ("T S T", "TST"),
        ("S X T", "SXT"),
        ("#####/# S . T #/#####", "#####/#S.T#/#####"),
        ("SG/##", "ST/##"),
        ("g: pit/SGT", "SXT"),
        ("4 2/S  #/ # T", "S..#/.#.T"),
        ("2x3/S../..T", "S../..T"),
        ("2 2/S ./. T", "S./.T"),
        ("slip: 0/MAP = [/  'S.#',  # top/  '..T',/]", "S.#/..T"),
        ('[["S", ".", "#"], [".", ".", "G"]]', "S.#/..T"),
        ("grid = [[' ',' ',' ',+1],/ [' ','#',' ',-1],/ ['S',' ',' ',' ']]", "...T/.#.T/S..."),
        ('import numpy as np/m = np.array([/["S", "."],/[".", "T"]/], dtype=str)', "S./.T"),
        ('note: ["a", "b"]/ST', "ST"),
        ("0: terminal 0/S 0 0/0 X 0/0 0 5", "STT/TXT/TTT"),
        ("0: grass/1: rock/S 0.0 1.0e+00 +1", "S.#T"),
        ("❄: grass/S❄️❄T", "S..T"),
    ],
)
def test_form_that_loads(text, expected):
    level = read(text)
    assert picture(level) == expected
    assert_saves_whole(level.changed({"step": -3.0}))
    assert_saves_whole(paint(level, [(0, 1)], Tile(START)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S 0 0/0 X 0/0 0 5", "S../.X./..T"),
        ("S 1 0/0 1 0/0 1 T", "S.#/#.#/#.T"),
        ("01S0/0001/110G", ".#S./...#/##.T"),
        ("0100/0001", "S#SS/SSS#"),
        ("1 1 1 1/1 2 0 1/1 0 3 1/1 1 1 1", "####/#S.#/#.T#/####"),
        ("np.array([[2., 1., 0.],/ [0., 1., 1.],/ [0., 0., 3.]])", "S#./.##/..T"),
        ("-1 -1 -1 -1/S -100 -100 10", "..../SXXT"),
        ("%%%%%/%  P%/%. %%/%%%%%", "#####/#..S#/#T.##/#####"),
        ("ART = ['#####',/ '# P #',/ '#  a#',/ '#####']", "#####/#.S.#/#..T#/#####"),
        ("WGWGWGWG/WG>>  WG/WGVRGGWG/WGWGWGWG", "####/#S.#/#XT#/####"),
        ("🤖⬜️⬜/⬛️❄️🏁", "S../#.T"),
        ("👨\u200d🚀 ⬜ 🔥/⬜ ⬜ 🏁", "S.X/..T"),
        ("start empty pit/wall empty goal", "S.X/#.T"),
        ("Maze/WWWWW/WS EW/WWWWW", "#####/#S.T#/#####"),
        ("# 4 x 2/S🧱../...T", "S#../...T"),
    ],
)
def test_the_proposed_legend_gives_what_was_meant(text, expected):
    refused = refusal(text)
    assert str(refused).splitlines()[1:] == refused.legend
    pasted = read("/".join([*refused.legend, text]))
    assert picture(pasted) == picture(read(text, *refused.legend)) == expected
    assert_saves_whole(pasted)


def test_a_refusal_names_every_unknown_symbol():
    assert "unknown symbols 'w', '❄️', '?'" in str(refusal("Sw❄️/?❄T"))


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("0,1,2/S,.,./.,.,T", "header=False"),
        (",0,1/0,S,./1,.,T", "header=False"),
        ("3 5/S../..T", "not the size"),
        ("[S][.][T]", "one whole list"),
        ('MAPS = {"a": ["SF", "HG"]}', "one whole list"),
        ("S . . T/. . .", "equally long"),
        ("0: grass/1: rock/010/000", "no start"),
        ("wind: 1/Sw", "2 columns"),
    ],
)
def test_what_no_legend_mends_proposes_none(text, mend):
    with pytest.raises(InputError, match=mend) as refused:
        read(text)
    assert "\n" not in str(refused.value)


def test_a_given_legend_beats_the_file_and_leaves_its_line_numbers():
    level = read("# Mine/w: rock/SwT", "w: grass", "w: pit -5")
    assert level_text(level) == "w: pit -5\n# Mine\n\nSwT"
    with pytest.raises(InputError, match="line 2, column 1: unknown symbol 'q'"):
        read("Sw/qT", "w: rock")
    with pytest.raises(InputError, match="not a legend line"):
        read("ST", "slip: 0.5")


def test_a_word_that_names_no_cell_is_remarked():
    assert "goal, which the map does not use" in remarks(read("goal: terminal 5/S.T"))[0]


@st.composite
def foreign_maps(draw):
    symbols = draw(st.sampled_from(["S0015", "01", "S#wPq ", "%. P", "S#T  ", "S#XTG", ["S", "❄️", "🧱", "-1"]]))
    width = draw(st.integers(1, 5))
    grid = draw(st.lists(st.lists(st.sampled_from(symbols), min_size=width, max_size=width), min_size=1, max_size=4))
    rows = [draw(st.shared(st.sampled_from(["", " ", ","]))).join(row) for row in grid]
    top = draw(st.sampled_from(["", "", "# A comment\n", "slip: 0.1\n", f"{len(grid)} {width}\n"]))
    return top + draw(st.sampled_from(["\n".join(rows), "\n".join(rows), f"MAP = {rows}", str(grid)]))


@quick
@given(foreign_maps(), st.integers(0, 4))
def test_a_proposed_legend_loads_and_the_level_saves_whole(text, kind):
    try:
        level = parse_level(text)
    except UnknownSymbolsError as refused:
        assert not any(line[0] in "[]'" for line in refused.legend)
        level = parse_level("\n".join([*refused.legend, text]))
    except InputError as refused:
        assert "\n" not in str(refused)
        return
    with suppress(InputError):
        level = paint(level, [(0, 1)], Tile(kind))
    assert_saves_whole(level)


@pytest.mark.parametrize(("text", "expected"), [("S 0 0/0 X 0/0 0 5", "STT/TXT/TTT"), ("S  #/ # T", "S#/#T")])
def test_the_text_in_a_released_snapshot_keeps_its_reading(text, expected):
    level = parse_literally(text.replace("/", "\n"), "level")
    assert picture(level) == expected
    assert_saves_whole(level)


@pytest.mark.parametrize(
    ("text", "gamma", "pays"),
    [
        ("a: grass 1/SaT", 1, True),
        ("a: grass 1/SaT", 0.9, False),
        ("step: 0/S.T", 1, False),
        ("a: grass 9/STa", 1, False),
    ],
)
def test_grass_that_pays_for_ever(text, gamma, pays):
    assert any("[0, 1] pays 1 again and again" in each for each in remarks(read(text), gamma)) == pays
