import pickle

import pytest

from simulator.errors import InputError
from simulator.settings import Rules, show_value
from simulator.world.format.parse import parse_level, parse_literally
from simulator.world.tiles import GRASS, PIT, ROCK, START, TERMINAL

HEADER, MAP = "title: Maze\nstep: -2\nslip: 0.2\n", "####\n#..#\nSX_T\n"
CLEAN = f"{HEADER}\n{MAP}"


def separated(gap, end=""):
    return HEADER + "".join(gap.join(row) + end + "\n" for row in MAP.split())


FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "byte-order mark": "\ufeff" + CLEAN,
    "no final newline": CLEAN.rstrip(),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "indented": CLEAN.replace("\n", "\n\t  "),
    "other case": "TITLE: Maze\nStep: -2\nSLIP: 0.2\n" + MAP.lower(),
    "full-width colon": CLEAN.replace(": ", "："),
    "equals": CLEAN.replace(":", " ="),
    "settings below": MAP + HEADER,
    "plain title": CLEAN.removeprefix("title: "),
    "plain title as wide as the map": f"Maze\n{MAP}step: -2\nslip: 0.2",
    "spaces": separated(" "),
    "tabs": separated("\t"),
    "commas": separated(", "),
    "semicolons": separated(";", ";;"),
    "spreadsheet": '"title: Maze",,,\nstep:,-2,,\nslip,"0,2",,\n,,,\n"#","#","#","#"\n#,.,.,#\nS,X,_,T\n"",""\n',
    "minus sign and percent": CLEAN.replace("-2", "−2").replace("0.2", "20%"),
    "decimal comma": CLEAN.replace("0.2", "0,2"),
    "fraction": CLEAN.replace("0.2", "1/5"),
    "comment after a setting": CLEAN.replace("0.2", "0.2 # icy"),
    "comments": f"#\n#slip: 1\n{HEADER}# the map\n#\n# 4 x 3\n# -------\n{MAP}#TODO\n",
    "banner": f"{HEADER}##########\n# the map\n##########\n\n{MAP}",
    "format": "format: 1\n" + CLEAN,
}


@pytest.mark.parametrize("form", FORMS)
def test_tolerated_form_gives_the_clean_result(form):
    level = parse_level(FORMS[form])
    assert (level.title, level.rules, level.notices) == ("Maze", Rules(step=-2, slip=0.2), ())
    assert level.kinds.tolist() == [[ROCK] * 4, [ROCK, GRASS, GRASS, ROCK], [START, PIT, GRASS, TERMINAL]]


@pytest.mark.parametrize(
    ("text", "line", "column", "mend"),
    [
        ("S..\n.w.", 2, 2, "\nw: rock"),
        ("..o.\nS..T", 1, 3, "unknown symbol 'o'"),
        ("..o..\nS..T", 1, 5, "remove 1"),
        ("ab..c\nS..T", 1, 5, "If this line is the title"),
        ("####\n# Cliff\n####\nS..T", 1, 1, "a box around a comment"),
        ("# # # #\n# S   #", 2, 8, "write . for grass"),
        ("wwww\nS..T", 1, 1, "\nw: rock"),
        (". . goal\nS . .", 1, 5, "unknown symbol 'goal'"),
        ("#.?#\nS..T", 1, 3, "unknown symbol '?'"),
        ("# . ? #\nS . . T", 1, 5, "unknown symbol '?'"),
        ("S..1", 1, 4, "\n1: terminal 1"),
        ("S..T # goal", 1, 9, "a line of its own"),
        ("....\n  ...\nS..T", 2, 6, "add 1"),
        ("S,,T", 1, 3, "empty"),
        ("S,.,\n,.,T", 2, 1, "empty"),
        ("...T", 1, 1, "no start"),
        ("gama: 1\nST", 1, 1, "did you mean gamma?"),
        ("eps: 1\nST", 1, 1, "did you mean epsilon?"),
        ("step reward: 1\nST", 1, 1, "did you mean step?"),
        ("episodes: 500\nST", 1, 1, "--episodes"),
        ("Map:\nST", 1, 1, "needs no heading"),
        ("w: wall\nSwT", 1, 4, "'w: rock'"),
        ("Cliff\n=====\nS..T", 2, 5, "A comment needs a line of its own"),
        ("SXOT\n....", 1, 3, "unknown symbol 'O'"),
        ("SXOT\n...", 1, 4, "remove 1"),
        ("Sooo\n...T", 1, 2, "unknown symbol 'o'"),
        ("XXOX\nS......T", 1, 5, "add 4"),
        ("Text\ns..t", 1, 2, "unknown symbol 'e'"),
        ("slip 0.2\nST", 1, 5, "'slip: 0.2'"),
        ("slip: 0\nST\nSlip = 0", 3, 1, "already set on line 1"),
        ("slip: 2\nST", 1, 7, "from 0 to 1"),
        ("step: nan\nST", 1, 7, "must be a number"),
        ("step: 1e999\nST", 1, 7, "finite"),
        ("S . 1,000", 1, 5, "ambiguous"),
        ("algorithm: rule.py\nST", 1, 12, "must be q-learning"),
        ("colour: red\nformat: 2\nST", 2, 9, "upgrade"),
        ("wind: 0 1 0\nST", 1, 7, "2 columns"),
        ("wind: 0 -1\nST", 1, 7, "whole number"),
        ("T: 5\nST", 1, 4, "'T: terminal 5'"),
        ("w: rock hard\nST", 1, 4, "the reward must be"),
        ("moves: 6\nST", 1, 8, "2, 4, 8 or 9"),
        ("moves 8\nST", 1, 6, "'moves: 8'"),
        ("step: 1 or\nST", 1, 7, "'-12 or 10'"),
        ("step: 1 or 2 +- 3\nST", 1, 7, "'-1 +- 2'"),
        ("step: 1 +- -3\nST", 1, 7, "negative"),
        ("walls: 0,0 0,1\nST", 1, 8, "pairs of cells"),
        ("walls: [0,0]-[1,1]\nS.\n.T", 1, 8, "share a side"),
        ("walls: [0,1]-[0,2]\nST", 1, 8, "outside the 1 × 2 map"),
        ("A: jump\nSAT", 1, 4, "'A: jump a 10'"),
        ("A: jump a\nSAT", 2, 2, "no cells with that symbol"),
        ("A: jump a\nSAaaT", 2, 4, "2 cells with that symbol"),
        ("A: jump #\nSA#T", 1, 4, "names the symbol"),
        ("A: jump w\nw: rock\nSAwT", 3, 2, "which is a rock"),
        ("A: jump a\nSAaT\nafter 5 steps:\nSA.T", 4, 2, "no cells with that symbol"),
        ("ST\nafter 5 steps:\nST\nST", 2, 1, "has 2 rows, but the first has 1"),
        ("ST\nafter 5 steps:", 2, 1, "has 0 rows"),
        ("after 5 steps:\nST", 1, 1, "first map is missing"),
        ("ST\nafter 5 steps:\nS.T", 3, 3, "equally long"),
        ("ST\nafter 5 steps:\n.T", 3, 1, "no start"),
        ("ST\nafter 0 steps:\nTS", 2, 7, "from 1"),
        ("ST\nafter 5 sweeps:\nTS", 2, 1, "'after 3000 steps:'"),
        ("ST\nafter 5 steps:\nTS\nafter 5 steps:\nST", 4, 7, "use a larger number"),
        pytest.param("a: item\nS" + "a" * 999, 2, 1, "2^999 sets", id="items"),
        ("#..#\nslip: 0\nS..T", 1, 1, "splits the map"),
        ("SFFF\nFHXG", 1, 2, "unknown symbols 'F', 'H'"),
        (" \n,,\n", 1, 1, "empty"),
        ("slip: 0", 1, 1, "no map"),
        pytest.param("S" + "." * 1000, 1, 1001, "1,000 × 1,000", id="wide"),
        pytest.param("S\n" + ".\n" * 1000, 1001, 1, "1,000 × 1,000", id="tall"),
        pytest.param("S" * 60_000, 1, 50_001, "at most", id="long line"),
    ],
)
def test_refusal_names_the_place_and_the_mend(text, line, column, mend):
    with pytest.raises(InputError) as refusal:
        parse_level(text, "my.txt")
    assert str(refusal.value).startswith(f"my.txt, line {line}, column {column}: ")
    assert mend in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "rewards"),
    [
        ("S . 0,5 +100 −1", [[-1, -1, 0.5, 100, -1]]),
        ("S;0,5", [[-1, 0.5]]),
        ("0,S,5", [[0, -1, 5]]),
        ('S,"0,5"', [[-1, 0.5]]),
        ("+10\n#\nS", [[10], [0], [-1]]),
        ("~: grass -5\nH: terminal 0\nS~h", [[-1, -5, 0]]),
        ("t: terminal 5\nStT", [[-1, 5, 100]]),
        ("=: grass -3\nS==T", [[-1, -3, -3, 100]]),
        ("0: grass\n1: rock\n010\nS0T", [[-1, 0, -1], [-1, -1, 100]]),
    ],
)
def test_numbers_and_legends(text, rewards):
    assert parse_level(text).rewards.tolist() == rewards


@pytest.mark.parametrize("key", ["initial-q", "initial_q", "Initial Q"])
def test_learner_options(key):
    assert parse_level(f"{key}: 5\nalgorithm: SARSA\nST").options == {"initial-q": 5, "algorithm": "sarsa"}


@pytest.mark.parametrize("title", ["Walls, pits and rocks", "Moves 2", "Bump, 2", "After 100 episodes", "Key and door"])
def test_a_title_may_begin_like_a_rule(title):
    assert parse_level(f"#: key to the map\n{title}\nS..T").title == title


@pytest.mark.parametrize(
    ("typed", "shown", "mean"),
    [
        ("-12 or +10", "-12 or 10", -1),
        ("1 OR 2 or 6", "1 or 2 or 6", 3),
        ("−1±0,5", "-1 +- 0.5", -1),
        ("2 +- 0", "2", 2),
    ],
)
def test_random_rewards(typed, shown, mean):
    level = parse_level(f"bump: {typed}\na: grass {typed}\nSaT")
    assert (show_value(level.rules.bump), level.rewards[0, 1]) == (shown, mean)
    assert pickle.loads(pickle.dumps(level.rules)) == level.rules
    assert (level.rules == Rules(bump=mean)) == (shown == "2")


def test_a_rule_applies_only_where_it_can_matter():
    optional = {"slip-to", "gusts", "ends"}
    assert not optional & {*parse_level("ST").applicable_rules}
    level = parse_level("slip: 0.1\nwind: 0 1 0\na: item\nbump: -2\nSaT")
    assert optional < {*level.applicable_rules}
    assert level.stated_rules == ("step", "pit", "terminal", "slip", "payout", "bump")


def test_titles():
    assert parse_level("ST", "course/week 1.txt").title == "week 1"
    assert parse_level("Lesson 3: the cliff\nST").title == "Lesson 3: the cliff"
    level = parse_level("title: Level #1\x1b\x00!\nnote: a # is\x07 rock\nST")
    assert (level.title, level.note) == ("Level #1 !", "a # is rock")


@pytest.mark.parametrize("rows", ["....\nS.XT", "#####\n#S.T#", "SXXXXXXXXXXT", ". . . .\nS . X T", "SFFF\nFHFG"])
@pytest.mark.parametrize("title", ["Cliff", "Maze", "Test", "Start", "maze", "MAZE", "HW3", "Q1"])
def test_one_word_on_top_is_the_title(title, rows):
    level = parse_level(f"{title}\n{rows}")
    assert (level.title, level.kinds.tolist()) == (title, parse_level(rows).kinds.tolist())


def test_a_title_keeps_its_joiners_and_has_one_spelling():
    assert parse_level("title: Noe\u0308l 👨\u200d🎨\nST").title == "No\u00ebl 👨\u200d🎨"


def test_bare_lake_gets_its_rules_and_says_so():
    level = parse_level("SF\nHG")
    assert (level.rewards.tolist(), level.rules.slip, level.settings.gamma) == ([[0, 0], [0, 1]], 2 / 3, 0.99)
    assert "FrozenLake" in level.notices[0]
    assert parse_level("slip: 0\nSF\nHG").rules.slip == 0


@pytest.mark.parametrize(
    "title",
    ["moves 8", "Walls", "moves, 8", "Baseline", "theta 2", "Algorithm REINFORCE", "gusts items", "Tolerance; low"],
)
def test_a_title_of_version_1_stays_a_title(title):
    for level in (parse_level(f"{title}\nS.#\n..T"), parse_literally(f"{title}\nS.#\n..T", "level")):
        assert (level.title, level.rules, level.options) == (title, parse_level("ST").rules, {})


def test_a_title_that_may_be_meant_as_a_setting_gets_a_notice():
    assert "write 'moves: 8'" in parse_level("moves 8\nS.T").notices[0]
    assert parse_level("moves,8\nS,.,T").rules.moves == 8
    assert parse_literally("moves,8\nS,.,T", "level").title == "moves,8"


def test_a_lake_may_be_indented_unevenly():
    assert parse_level("SF\n HG").same_world(parse_level("SF\nHG"))


def test_a_lake_may_hold_a_number():
    assert parse_level("S F\nG 8").rewards.tolist() == [[0, 0], [1, 8]]
