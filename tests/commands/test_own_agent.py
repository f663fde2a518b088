"""A user's Agent class or sweep function. The code is that of the manual's examples."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from algorithms.methods import OWN_METHODS
from simulator import api
from simulator.errors import InputError
from simulator.explain.cell import cell_facts
from simulator.own_code import watchdog
from simulator.own_code.loading import load_algorithm
from simulator.session.checkpoints import Setup
from simulator.session.create_runner import start
from simulator.session.timeline import Goal, Session
from simulator.settings import KEYWORDS, Settings

ROOT = Path(__file__).parents[2]
MANUAL = dict(re.findall(r"# (\w+)\.py\n(.*?)```", (ROOT / "docs/own-algorithm.md").read_text("utf-8"), re.DOTALL))
EXPLORER, PLANNER, RULE = MANUAL["explorer"], MANUAL["my_planner"], MANUAL["my_rule"]
GLOBAL_DICE = """\
import random
import numpy as np
steps = [0]
class Agent:
    def __init__(self, states, actions):
        self.q = np.zeros((states, actions))
    def act(self, s):
        return random.randrange(4)
    def learn(self, s, a, a_next):
        steps[0] += 1
        self.q[s, a] = np.random.randn() + steps[0] + a_next
"""
SARSA_LAMBDA = """\
z = {}
def update(q, s, a, r, s_next, a_next, done, capped, alpha, gamma, lam):
    delta = r + (0 if done else gamma * q[s_next, a_next]) - q[s, a]
    z[s, a] = 1
    for pair in z:
        q[pair] += alpha * delta * z[pair]
        z[pair] *= gamma * lam
    if done or capped:
        z.clear()
"""
ONLY_A_POLICY = """\
import numpy as np
class Agent:
    def __init__(self, states):
        self.policy = np.ones(states, int)
    def act(self, s):
        return 1
    def learn(self, s):
        pass
"""
WORLDS = [
    "slip: 0.1\npit: -10\nstep: -1 +- 1\nS..\nSXT\n",
    "payout: exit\nmoves: 8\nS..\n..T\n",
    "k: key\nD: door\nSk.DT\n",
    "S.T\n...\nafter 50 steps:\nS#T\n...\n",
]
pytestmark = [pytest.mark.usefixtures("plain"), pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture(autouse=True)
def write(tmp_path):
    def write_file(text):
        (tmp_path / "mine.py").write_text(text)
        return str(tmp_path / "mine.py")

    yield write_file
    OWN_METHODS.clear()
    KEYWORDS.clear()


def defined(text):
    """As in a REPL, where there is no source to read."""
    exec(text, names := {"__name__": "__main__"})
    return names.get("Agent") or names.get("sweep") or names["update"]


def table(runner):
    return runner.action_values(runner.mdp.states)


def test_the_examples_are_short():
    assert max(text.count("\n") for text in MANUAL.values()) < 29


def test_dyna_q_plus_agrees_with_the_built_in_one_over_many_seeds(write):
    level = api.parse_level("step: 0\nterminal: 1\ngamma: 0.95\nS..#T\n.#...\n")
    both = [write(MANUAL["dyna_plus"]), "dyna-q-plus"]
    settings = {"alpha": 0.5, "initial_q": 0, "planning_steps": 3, "kappa": [0, 0.1]}
    found = api.compare(level, algorithm=both, runs=40, episodes=8, jobs=1, **settings)
    own, curious, *built_in = (each.score("steps", slice(2, None)) for each in found.variants)
    for one, other in zip((own, curious), built_in, strict=True):
        assert abs(one.mean - other.mean) < one.margin + other.margin
    assert curious.mean - own.mean > curious.margin + own.margin


def test_a_keyword_is_a_setting(cli, write):
    write(EXPLORER)
    line = "compare cliff --runs 2 --episodes 9 --algorithm mine.py"
    out = cli(f"{line} sarsa --set bonus=0,100 -o out.csv").out
    assert "mine.py, bonus 0" in out and "mine.py, bonus 100" in out
    assert "bonus" in Path("out.csv").read_text().partition("\n")[0].split(",")
    assert "keywords of your class are bonus" in cli(f"{line} --set bonsu=1").refusal
    assert "bonus must be a number" in cli(f"{line} --set bonus=much").refusal
    assert "one number" in cli("train --algorithm mine.py --alpha 1/k").refusal


def test_keywords_keep_their_types_and_defaults():
    made = []

    class Agent:
        def __init__(self, states, epsilon=0.3, n=2, epsilon_decay=0.9, greedy=False, mode="a", cap=None, kappa=0.5):
            self.v = [0] * states
            made.append((epsilon, n, epsilon_decay, greedy, mode, cap, kappa))

        def act(self, state):
            return 1

        def learn(self):
            pass

    level = api.parse_level("ST\n")
    api.train(level, algorithm=Agent, episodes=1)
    assert repr(made[-1]) == "(0.3, 2, 0.9, False, 'a', None, 0.5)"
    api.train(
        level, algorithm=Agent, episodes=1, epsilon=0.1, n=3, epsilon_decay=0.5, greedy=True, mode="B", cap=4, kappa=0
    )
    assert repr(made[-1]) == "(0.1, 3, 0.5, True, 'B', 4, 0.0)"


@pytest.mark.parametrize("world", WORLDS)
def test_an_agent_and_a_sweep_find_the_exact_answer(world):
    level = api.parse_level("gamma: 0.9\n" + world)
    learned = api.train(level, algorithm=defined(EXPLORER), episodes=400, bonus=1000, alpha=0.05).runs[0]
    assert learned.outcome.value == pytest.approx(api.solve(level.stage(1 + len(level.later))).start_value, rel=0.05)
    planned = api.train(level, algorithm=defined(PLANNER))
    assert planned.v[0, 0, 0] == pytest.approx(api.solve(level).values[0][0])


@pytest.mark.parametrize("text", [MANUAL["dyna_plus"], GLOBAL_DICE, PLANNER])
@pytest.mark.parametrize("world", WORLDS[::3])
def test_a_rewind_gives_the_same_bits_through_edits_and_driving(write, text, world):
    level, settings = api.parse_level(world), Settings(load_algorithm(write(text)), alpha=0.5)
    session, seen = Session.start(Setup(level, (settings, Settings()))), {}
    for tick in range(150):
        seen[tick] = table(session.runners[0])
        if tick == 70:
            session.change(Setup(level.changed({"step": -2}), session.setup.settings), "edit")
            seen[tick] = table(session.runners[0])
        session.drive(1, 1) if tick in (20, 21) else session.pursue(Goal(tick + 1))
    twin = session.copy()
    for tick in (149, 100, 0, 148, 21, 69, 120):
        twin.pursue(Goal(twin.tick + 5))
        session.pursue(session.rewind(tick))
        assert np.array_equal(table(session.runners[0]), seen[tick])


def test_a_step_is_seen_from_outside(write):
    level = api.parse_level("gamma: 0.9\nS.T\n")
    learner = start(level, replace(level.settings, algorithm=load_algorithm(write(MANUAL["dyna_plus"])), alpha=0.5))
    learner.advance(20)
    before = learner.action_values(level.all_states)
    learner.advance(1)
    update = learner.last_update()
    for each in (update.write, *update.other_writes):
        assert before[each.s, each.a] == each.old
        before[each.s, each.a] = each.new
    assert update.other_writes and np.array_equal(before, learner.action_values(level.all_states))


def test_a_new_size_or_setting_makes_a_new_agent(write):
    level, settings = api.parse_level("S.T\n"), Settings(load_algorithm(write(EXPLORER)), alpha=0.5)
    learner = start(level, settings)
    assert learner.can_take(api.parse_level("SXT\n"), replace(settings, epsilon=0.5))
    assert not learner.can_take(api.parse_level("S..T\n"), settings)
    assert not learner.can_take(level, settings.changed({"bonus": 3}))


@pytest.mark.parametrize(
    ("first", "entry"),
    [
        ("[[0.0] * actions for _ in range(states)]", "[s][a]"),
        ("defaultdict(float)", "[s, a]"),
        ("defaultdict(lambda: np.zeros(actions))", "[s][a]"),
        ("defaultdict(lambda: defaultdict(float))", "[s][a]"),
    ],
)
def test_tables_may_be_lists_or_dicts(first, entry):
    agent = defined(f"""
import numpy as np
from collections import defaultdict
class Agent:
    def __init__(self, states, actions): self.q = {first}
    def act(self, s): return 1
    def learn(self, s, a, r): self.q{entry} = r
""")
    q = api.train(api.parse_level("S.T\n"), algorithm=agent, episodes=2).q
    assert q[0, 0, :2].tolist() == [[0, -1, 0, 0], [0, 100, 0, 0]]


def test_a_policy_alone_is_judged(cli, write):
    write("class Agent:\n policy = None\n def __init__(self, states): self.policy = [1] * states\n"
          " def act(self, s): return 1\n def learn(self): pass\n")  # fmt: skip
    Path("level.txt").write_text("S.T\n")
    result = cli("train level.txt --algorithm mine.py --json")
    assert (result.json["runs"][0]["outcome"]["value"], result.err) == (99, "")


@pytest.mark.parametrize(
    ("text", "old", "new", "words"),
    [
        (EXPLORER, "np.zeros((states, actions)), np", "np.zeros((actions, states)), np", "line 6: self.q must hold"),
        (EXPLORER, "np.zeros((states, actions)), np", "np.zeros(states), np", "line 6: self.q must hold"),
        (EXPLORER, "self.q", "self.table", "line 5: the agent must keep self.q"),
        (EXPLORER, "return self.rng", "self.rng", "line 9: act returned None"),
        (EXPLORER, "return self.rng", "return -9 + self.rng", "line 9: act returned"),
        (EXPLORER, "def learn", "def teach", "needs a method learn"),
        (EXPLORER, "r, s_next, done)", "r, s_nxt, done)", "line 13: learn cannot be given 's_nxt'; did you mean"),
        (EXPLORER, "bonus=0.1", "bonus", "line 5: __init__ cannot be given 'bonus'"),
        (EXPLORER, "target = r if", "target = 1 / 0 if", "line 15: ZeroDivisionError"),
        (EXPLORER, "self.alpha * (", "np.nan * (", "self.q has NaN in state 36"),
        (GLOBAL_DICE, "np.random.randn()", "np.nan", "line 9: learn has gone wrong"),
        (EXPLORER, "self.tries[s, a] += 1", "while True: pass", "line 14: EndlessLoopError"),
        (PLANNER, "for s in P:", "while True:\n        s = 0", "EndlessLoopError"),
        (PLANNER, "P[s][a])", "P[s][9])", "line 3: KeyError"),
        (PLANNER, "p * (", "float('nan') * (", "line 1: sweep wrote NaN"),
        ("def sweep(v, P): return v + 1", "", "", "must change v in place"),
    ],
)
def test_a_mistake_is_named_with_its_line(cli, write, monkeypatch, text, old, new, words):
    monkeypatch.setattr(watchdog, "MAX_SECONDS", 0.05 if "Endless" in words else 2)
    write(text.replace(old, new))
    assert words in cli("train --algorithm mine.py").refusal


def test_only_a_sweep_can_be_saved(cli, write):
    write(EXPLORER)
    assert "cannot be saved" in cli("train --algorithm mine.py --episodes 1e9 --save run.cliffwalk").refusal
    write(PLANNER)
    cli("train book --algorithm mine.py --episodes 3 --save run.cliffwalk")
    whole = cli("train book --algorithm mine.py --tables --json").json["runs"]
    assert cli("train run.cliffwalk --algorithm mine.py --tables --json").json["runs"] == whole


def test_each_run_of_a_function_has_globals_of_its_own():
    update = defined("calls = [0]\ndef count(): calls[0] += 1\ndef update(q, s, a):\n count()\n q[0, 0] = calls[0]")
    found = api.train("cliff", algorithm=update, episodes=1, runs=3, max_steps=9)
    assert found.q[:, 0, 0, 0].tolist() == [9] * 3 and update.__globals__["calls"] == [0]


def test_a_script_without_a_guard_uses_other_processes_for_the_same_results(tmp_path):
    (tmp_path / "file.py").write_text(GLOBAL_DICE)
    (tmp_path / "script.py").write_text(f"""
import os, sys
sys.path.insert(0, {str(ROOT)!r})
from simulator import api
from simulator.experiments import processes
processes.WORTH_SECONDS = 0
{EXPLORER}
    def end_episode(self):
        open(f"{{os.getpid()}}.pid", "w").close()
print("ran")
for algorithm in (Agent, "file.py"):
    one, two = (api.train("cliff", algorithm=algorithm, runs=5, episodes=2, jobs=jobs).q for jobs in (1, 2))
    assert np.array_equal(one, two, equal_nan=True)
""")
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stdout) == (0, "ran\n"), done.stderr
    assert len([*tmp_path.glob("*.pid")]) > 1


def test_the_fingerprint_follows_all_that_is_compiled_in(write, tmp_path):
    def fingerprint(rate="0.5", weights="[1.0, 2.0]", body="x * RATE", comment=""):
        (tmp_path / "beside.py").write_text(
            f"import os\nRATE = float(os.environ.get('NONE', {rate}))\ndef f(x): return {body}"
        )
        text = (
            f"{comment}import beside, numpy as np\nW = np.array({weights})\ndef update(q, s): q[s, 0] = beside.f(W[1])"
        )
        return load_algorithm(write(text)).method.fingerprint

    found = [fingerprint(), fingerprint(rate="0.6"), fingerprint(weights="[1.0, 3.0]"), fingerprint(body="x + RATE")]
    assert all(found) and len(set(found)) == 4
    assert fingerprint(comment="# a remark\n") == found[0]
    assert not load_algorithm(write("import random\ndef update(q): q[0, 0] = random.random()")).method.fingerprint


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        (EXPLORER, "q-learning"),
        (SARSA_LAMBDA, "sarsa-lambda"),
        (SARSA_LAMBDA.replace("z[s, a] = 1", "z[s, a] = z.get((s, a), 0) + 1"), "sarsa-lambda --traces accumulating"),
        (PLANNER, "value-iteration"),
        (
            PLANNER.replace("for s in P:", "old = v.copy()\n    for s in P:").replace("* v[", "* old["),
            "value-iteration",
        ),
        (PLANNER.replace("gamma):", "gamma, policy):").replace("max(", "sum(policy[s, a] * "), "policy-evaluation"),
        (
            "def sweep(q, P, gamma):\n for s in P:\n  for a in P[s]:\n"
            "   q[s, a] = sum(p * (r + gamma * q[n].max() * (not end)) for p, n, r, end in P[s][a])",
            "q-iteration",
        ),
    ],
)
def test_right_code_agrees(cli, write, text, reference):
    write(text)
    result = cli(f"train book --algorithm mine.py --episodes 30 --against {reference}")
    assert (result.status, result.err) == (0, ""), result.out


@pytest.mark.parametrize(
    ("text", "old", "new", "reference", "slip"),
    [
        (RULE, "", "", "sarsa", "max in place of the action taken"),
        (
            RULE.replace("gamma)", "gamma, a_next)"),
            "].max()",
            ", a_next]",
            "q-learning",
            "the action taken in place of max",
        ),
        (RULE, "gamma * ", "", "q-learning", "a missing gamma"),
        (RULE, "alpha * ", "", "q-learning", "a missing alpha"),
        (RULE, "+=", "-=", "q-learning", "a wrong sign on the whole change"),
        (EXPLORER, "else r +", "else r -", "q-learning", "a wrong sign on the future"),
        (EXPLORER.replace("zeros", "ones"), "r if done else ", "", "q-learning", "bootstrapping past the end"),
        (SARSA_LAMBDA, "z[s, a] = 1", "z[s, a] = z.get((s, a), 0) + 1", "sarsa-lambda", "accumulating traces"),
        (SARSA_LAMBDA, "gamma * lam", "lam", "sarsa-lambda", "traces that do not fade"),
        (PLANNER, "gamma * ", "", "value-iteration", "a missing gamma"),
        (PLANNER, " * (not end)", "", "value-iteration", "bootstrapping past the end"),
        (PLANNER, "p * ", "", "value-iteration", "a missing chance"),
    ],
)
def test_the_likely_slip_is_named(cli, write, text, old, new, reference, slip):
    write(text.replace(old, new))
    result = cli(f"train book --algorithm mine.py --step -0.04 --against {reference}")
    assert result.status == 1
    assert result.out.splitlines()[-1].startswith(f"The likely slip: {slip}") and "; or" not in result.out


def test_what_is_no_algorithm_is_refused():
    with pytest.raises(InputError, match="a class or a plain function"):
        api.train("cliff", algorithm=len)


@pytest.mark.parametrize(
    ("head", "draw", "is_global"),
    [
        ("import random", "random.random()", True),
        ("from random import random", "random()", True),
        ("from random import uniform", "uniform(0, 1)", True),
        ("import numpy as np", "np.random.randn()", True),
        ("from numpy.random import rand", "rand()", True),
        ("import numpy as np\ndice = np.random\ndef f(): return dice.rand()", "f()", True),
        ("import random\nclass Dice:\n def roll(self): return random.random()\ndice = Dice()", "dice.roll()", True),
        ("def f():\n import random\n return random.random()", "f()", True),
        ("import numpy as np\ndice = np.random.default_rng(0)", "np.sqrt(dice.random())", False),
    ],
)
def test_the_global_generators_are_seeded_for_each_run(head, draw, is_global):
    update = defined(f"{head}\ndef update(q): q[0, 0] += {draw}")
    first, again = (api.train("cliff", algorithm=update, runs=2, episodes=1, max_steps=3).q[:, 0, 0, 0] for _ in "12")
    assert first.tolist() == again.tolist() and (first[0] != first[1]) == is_global


def test_an_agent_meets_each_outcome_at_its_chance():
    level, seen = api.parse_level("slip: 0.4\nmax-steps: 1\n.T.\nXS.\n"), []
    agent = defined("class Agent:\n v = [0] * 6\n def act(self, s): return 0\n def learn(self, s_next, r): pass")
    agent.learn = lambda self, s_next, r: seen.append((s_next, r))
    api.train(level, algorithm=agent, episodes=4000)
    shares = [seen.count(each) / 4000 for each in ((1, 100), (4, -100), (5, -1))]
    assert shares == pytest.approx([0.6, 0.2, 0.2], abs=0.03)


def test_a_change_that_the_class_refuses_changes_nothing(write):
    name = load_algorithm(write(EXPLORER.replace("self.rng, self.alpha,", "1 / bonus; self.rng, self.alpha,")))
    setup = Setup(api.load_level("cliff"), (Settings(name), Settings()))
    session = Session.start(setup)
    session.pursue(Goal(10))
    with pytest.raises(InputError, match="ZeroDivisionError"):
        session.change(setup._replace(settings=(Settings(name).changed({"bonus": 0}), Settings())), "bonus")
    session.pursue(session.rewind(0))
    assert session.pursue(Goal(20)) and session.setup == setup


def test_an_agent_with_only_a_policy_is_given_no_values(write):
    level, name = api.parse_level("S.T"), load_algorithm(write(ONLY_A_POLICY))
    facts = cell_facts(start(level, Settings(name)), None, 0)
    assert not facts.remarks and [row[0] for row in facts.table] == ["", "visits", "chance"]
    training = api.train(level, algorithm=name, episodes=2)
    assert training.runs[0].path.reaches_terminal and not hasattr(training, "v")
    with pytest.raises(InputError, match="only a policy"):
        api.compare(level, algorithm=[name], metric="error", episodes=2, runs=2)
