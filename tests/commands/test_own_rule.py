import re
from pathlib import Path

import numpy as np
import pytest

from algorithms.jit import compiler
from algorithms.methods import OWN_METHODS
from simulator import api
from simulator.errors import InputError
from simulator.explain.caveats import caveat
from simulator.own_code import watchdog
from simulator.own_code.loading import load_algorithm
from simulator.session.checkpoints import Setup
from simulator.session.create_runner import start
from simulator.session.timeline import Goal, Session
from simulator.settings import Settings
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level

RULE = """\
import numpy as np

def best(values):
    return np.copy(values).max()

def update(q, s, a, r, s_next, done, alpha, gamma):
    future = 0.0 if done else best(q[s_next])
    q[s, a] += alpha * (r + gamma * future - q[s, a])
"""
TWINS = {
    "q-learning": RULE,
    "sarsa": RULE.replace("gamma)", "gamma, a_next)").replace("best(q[s_next])", "q[s_next, a_next]"),
    "expected-sarsa": RULE.replace("gamma)", "gamma, epsilon)").replace(
        "best(q[s_next])", "(1 - epsilon) * best(q[s_next]) + epsilon * q[s_next].mean()"
    ),
    "td0": RULE.replace("(q,", "(v,").replace("q[s, a]", "v[s]").replace("best(q[s_next])", "v[s_next]"),
}
DYNA = """\
import random

model, dice = {}, random.Random(0)

def update(q, s, a, r, s_next, alpha, gamma):
    model[s, a] = r, s_next
    for s, a in [(s, a), *dice.choices(list(model), k=3)]:
        r, s_next = model[s, a]
        q[s, a] += alpha * (r + gamma * q[s_next].max() - q[s, a])
"""
ENDLESS = {
    "while": ("def update(q, s):\n    while q[s, 0] < 1e9:\n        q[s, 1] = 0\n", 2),
    "for": ("def update(q, s):\n    for i in range(10**18):\n        q[s, 0] = np.sin(q[s, 0] + i)\n", 2),
    "caught": ("def update(q):\n    while True:\n        try: q[0, 0] = 1\n        except Exception: pass\n", 2),
    "on import": ("while True: pass\n", 1),
    "recursion": ("def update(q, s):\n    q[s, 0] = down(s)\ndef down(s): return 0 if s < 0 else down(s + 1) + 1\n", 3),
    "branching": ("def update(q): q[0, 0] = both(99)\ndef both(n): return n and both(n - 1) + both(n - 1)\n", 2),
}
pytestmark = pytest.mark.filterwarnings("ignore:rule.py. Numba cannot")
SHORT = "train book --episodes 20 --tables --json --algorithm"
needs_numba = pytest.mark.skipif(not compiler.available(), reason="Numba is not installed")


@pytest.fixture
def write(tmp_path):
    def write_rule(text):
        (tmp_path / "rule.py").write_text(text)
        return tmp_path / "rule.py"

    yield write_rule
    OWN_METHODS.clear()


def learner_of(path):
    return start(load_level("cliff"), Settings(load_algorithm(path)))


@pytest.mark.parametrize("name", TWINS)
def test_a_rule_agrees_with_its_built_in_twin(cli, plain, write, name):
    write(TWINS[name])
    steps = cli(f"{SHORT} {name}").json["steps"]
    assert cli(f"{SHORT} rule.py").json["steps"] == steps
    assert cli(f"{SHORT} rule.py --against {name}").json.items() >= {"agrees": True, "agreeing_updates": steps}.items()


def test_the_first_difference_has_its_numbers(cli, write):
    write(RULE.replace("0.0 if done", "100.0 if done"))
    result = cli("train --algorithm rule.py --against q-learning")
    assert result.status == 1
    assert "q[35, 2] before 100 after Q-learning 100 after rule.py 150" in " ".join(result.out.split())
    assert "keep different tables" in cli("train --algorithm rule.py --against td0").refusal


def test_a_write_to_the_wrong_entry_is_a_difference(cli, write):
    write(RULE + "    q[0, 1] = 7\n")
    assert "q[0, 1] before" in cli("train --algorithm rule.py --against q-learning").out


def test_the_next_run_uses_an_edit(cli, plain, write):
    for value in (1, 2):
        write(f"def update(q, s, a): q[s, a] = {value}")
        assert value in cli(f"{SHORT} rule.py --initial-q 5").json["runs"][0]["q"][2][0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1\ndef update(q)\n", "line 2: SyntaxError"),
        ("\nimport nothing_of_the_kind\n", "line 2: ModuleNotFoundError"),
        ("def learn(q): pass", "must define a function"),
        ("def update(q, s_nxt): pass", "did you mean s_next?"),
        ("def update(s, a): pass", "one table"),
        ("def update(q, *rest): pass", "plain parameters"),
        (RULE.replace(".max()", ".maximum()"), "line 4: AttributeError"),
    ],
)
def test_an_error_names_the_line(cli, plain, write, text, words):
    write(text)
    assert words in cli("train --algorithm rule.py").refusal


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("q[s, a] +=", "return", "changed no value"), ("alpha *", "np.nan *", "wrote NaN")],
)
def test_usual_mistakes_get_a_word(cli, plain, write, old, new, words):
    learner = learner_of(write(RULE.replace(old, new)))
    learner.advance(until_episode=2)
    assert words in caveat(learner)
    assert words in cli("train --algorithm rule.py --episodes 2").err


def test_neither_a_level_nor_a_snapshot_runs_code(cli, plain, write):
    write(RULE + "open('ran', 'w').close()\n")
    cli("train --algorithm rule.py --episodes 2 --save run.cliffwalk")
    Path("ran").unlink()
    OWN_METHODS.clear()
    Path("level.txt").write_text("algorithm: rule.py\nS.T\n")
    assert "algorithm must be" in cli("train level.txt").refusal
    assert "--algorithm" in cli("train run.cliffwalk").refusal
    assert not Path("ran").exists()
    assert cli("train run.cliffwalk --algorithm rule.py --episodes 1 --json").json["runs"][0]["episodes"] == 3


@needs_numba
def test_compiled_it_gives_the_same_table_and_the_same_line(write):
    path = write(RULE + "    if q[0, 0] < -1e6:\n        q[s + 1000, a] = 0\n")
    slow, fast = learner_of(path), learner_of(path)
    fast.batch.compile()
    assert fast.batch.code.fast is not None
    assert slow.advance(2000) == fast.advance(2000)
    assert (slow.agent.q == fast.agent.q).all()
    fast.agent.q[0, 0] = -1e9
    with pytest.raises(InputError, match="line 10: IndexError"):
        fast.advance(1)


@needs_numba
def test_code_that_cannot_compile_runs_plain_with_a_notice(cli, write):
    write("CHANGES = {'step': 1}\ndef update(q, s, a, done): q[s, a] -= CHANGES['step']")
    Path("level.txt").write_text("ST\n")
    result = cli("train level.txt --algorithm rule.py --episodes 1001 --json")
    assert result.json["runs"][0]["episodes"] == 1001
    assert "rule.py: Numba cannot compile" in result.err


@pytest.mark.usefixtures("plain")
def test_a_rule_may_print_and_import_the_file_beside_it(cli, write):
    Path("beside_the_rule.py").write_text("def best(values):\n    print('called')\n    return values.max()\n")
    write("from beside_the_rule import best\nprint('loaded')\n" + RULE[RULE.index("def update") :])
    result = cli(f"{SHORT} rule.py")
    assert result.json["runs"] == cli(f"{SHORT} q-learning").json["runs"]
    assert result.err.startswith("loaded\nloaded\ncalled\n")


@pytest.mark.parametrize("name", TWINS)
@pytest.mark.parametrize("level", ["cliff", "book"])
def test_a_rule_need_not_test_done(cli, plain, write, name, level):
    write(TWINS[name].replace("0.0 if done else ", "").replace("done, ", ""))
    line = f"train {level} --initial-q 5 --episodes 5 --max-steps 500 --tables --json --algorithm"
    own, built_in = cli(f"{line} rule.py"), cli(f"{line} {name}")
    table = "v" if name == "td0" else "q"
    found, wanted = ([cell for row in each.json["runs"][0][table] for cell in row if cell] for each in (own, built_in))
    assert np.allclose(found, wanted)
    assert "done" not in own.err
    assert cli(f"{line} rule.py --against {name}").json["agrees"]


@pytest.mark.parametrize("payout", ["", "payout: exit\n"])
def test_a_remembered_end_is_worth_nothing(plain, write, payout):
    level = parse_level(f"{payout}S..\n..T\n")
    learned = api.train(level, algorithm=str(write(DYNA)), episodes=200, epsilon=0.5)
    assert learned.v[0, 0, 0] == pytest.approx(api.solve(level).start_value)


def test_terminals_are_worth_nothing_through_edits(plain, write):
    name = load_algorithm(write(RULE.replace("0.0 if done else ", "")))
    pair = [start(parse_level("S.T.\n"), Settings(each)) for each in (name, "q-learning")]
    for text in ("S.T.", "S..T", "S....\n....T", "payout: exit\nS....\n..T..", "ST"):
        level = parse_level(text)
        for learner in pair:
            learner.retune(level, learner.settings)
            learner.advance(300)
        assert np.array_equal(*(each.agent.q[each.mdp.states] for each in pair))


@pytest.mark.filterwarnings("ignore:rule.py is unfinished")
@pytest.mark.parametrize("beside", [False, True])
def test_each_run_starts_from_a_fresh_module(plain, write, tmp_path, beside):
    (tmp_path / "dyna.py").write_text(DYNA)
    rule = str(write("from dyna import update" if beside else DYNA))
    alone = [api.train("cliff", algorithm=rule, episodes=3, seed=seed).q[0] for seed in range(5)]
    for jobs in (1, 3):
        together = api.train("cliff", algorithm=rule, episodes=3, runs=5, jobs=jobs).q
        assert np.array_equal(together, alone, equal_nan=True)


def test_globals_follow_a_rewind_and_a_restart(plain, write):
    settings = Settings(load_algorithm(write(DYNA)))
    setup = Setup(load_level("cliff"), (settings, settings))

    def table_at(session, tick):
        session.pursue(session.rewind(tick))
        first, second = (runner.agent.q for runner in session.runners)
        assert np.array_equal(first, second)
        return first.copy()

    session = Session.start(setup)
    session.pursue(Goal(900))
    for tick in (700, 699, 900, 0, 500, 701):
        assert np.array_equal(table_at(session, tick), table_at(Session.start(setup), tick))


@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_rule_is_stopped_at_its_line(cli, plain, write, monkeypatch, kind):
    monkeypatch.setattr(watchdog, "MAX_SECONDS", 0.05)
    text, line = ENDLESS[kind]
    write(f"import numpy as np\n{text}")
    words = "RecursionError" if kind == "recursion" else "EndlessLoopError"
    assert re.search(f"rule.py, line [{line + 1}{line + 2}]: {words}", cli("train --algorithm rule.py").refusal)


@needs_numba
@pytest.mark.parametrize(("kind", "compiles"), [("while", True), ("recursion", False)])
def test_so_it_is_when_numba_is_asked_to_compile_it(write, monkeypatch, kind, compiles):
    pytest.importorskip("numba")  # its first import would outlast the limit
    monkeypatch.setattr(watchdog, "MAX_SECONDS", 0.05)
    text, _ = ENDLESS[kind]
    learner = learner_of(write("from numba import njit\n" + text.replace("def ", "@njit\ndef ")))
    learner.batch.compile()
    assert (learner.batch.code.fast is not None) == compiles
    with pytest.raises(InputError, match=r"line [4-6]: (Recursion|EndlessLoop)Error"):
        learner.advance(1)


def test_the_limit_is_for_one_update_and_not_for_the_run(plain, write, monkeypatch):
    monkeypatch.setattr(watchdog, "MAX_SECONDS", 0.1)
    assert learner_of(write(RULE + "    for _ in range(1000): pass\n")).advance(1500) == 1500


@needs_numba
def test_a_compiled_update_is_kept_on_disk_until_it_changes(write):
    for rate, is_known in ((0.5, False), (0.5, True), (0.25, False)):
        learner = learner_of(write(f"RATE = {rate}\ndef update(q):\n    for a in range(2): q[0, a] = RATE"))
        learner.batch.compile()
        learner.advance(1)
        assert learner.agent.q[0, 1] == rate
        assert learner.batch.code.fast.stats.cache_hits.total() >= is_known
