"""Quiz questions made from the live run, each with all the numbers that it needs.

The answers come from the same rules that the learners use.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from algorithms.engine.report import worked_update
from algorithms.learning import q_learning, sarsa
from algorithms.mdp import END, FALL, Floats, Indices, layer_start
from algorithms.planning.bellman import action_value, spelled_out, value_after, value_of_start
from algorithms.update import Step, Update
from simulator.explain.backup import sum_over_outcomes
from simulator.explain.numbers import bracketed, brief, number, place, useful_decimals
from simulator.judging.answers import answer_to
from simulator.judging.targets import Target
from simulator.session.paths import FINISHES, GreedyPath
from simulator.session.runner import Runner
from simulator.settings import Rules

LARGEST_SOLVED = 2500  # states; beyond this, no question waits for an exact answer


class Question(NamedTuple):
    text: str
    choices: list[str]
    right: int
    working: str
    states: tuple[int, ...] = ()  # to point out on the map
    paths: tuple[GreedyPath, ...] = ()  # to draw as A and B


class Example(NamedTuple):
    """A step to ask about."""

    s: int
    a: int
    s_next: int
    q: Floats  # the rows of s and s_next, as they are written
    decimals: int


def _shuffled(rng: random.Random, right: str, wrong: Sequence[str]) -> tuple[list[str], int]:
    choices = list(dict.fromkeys([right, *wrong]))[:4]
    rng.shuffle(choices)
    return choices, choices.index(right)


def _some_states(runner: Runner, rng: random.Random) -> Indices:
    """Cells on the greedy path, and a few others."""
    states = runner.mdp.states
    return np.array([*runner.greedy_path().states[:-1][:50], *rng.choices(states, k=8)], np.uint32)


def _example(runner: Runner, rng: random.Random) -> Example | None:
    """A greedy step that does not finish; if possible, one on which the two rules can differ."""
    mdp, candidates = runner.mdp, []
    for s in _some_states(runner, rng).tolist():
        a = rng.choice(np.flatnonzero(runner.best_actions(np.array([s], np.uint32))[0]).tolist() or [0])
        landing = int(mdp.landing[s, a])
        s_next = layer_start(mdp, landing) + int(mdp.starts[0]) if mdp.event[s, a] == FALL else landing
        q = runner.action_values(np.array([s, s_next], np.uint32))
        decimals = max(useful_decimals(*q.ravel().tolist()) - 1, 0)
        if mdp.event[s, a] != END and np.isfinite(q).all():
            candidates.append(Example(s, a, s_next, q.round(decimals), decimals))
    telling = [each for each in candidates if np.ptp(each.q[1]) > 0]
    return rng.choice(telling or candidates) if candidates else None


def _old_values(learned: float, decimals: int) -> list[float]:
    """The learned value, and then others to suppose in case an update would leave it as it is."""
    return [round(learned - by * max(abs(learned) / 4, 10.0 ** (1 - decimals)), decimals) for by in range(4)]


def _old_is(name: str, old: float, learned: float, decimals: int) -> str:
    told = f"{name} is {number(old, decimals)}."
    return told if old == learned else f"Suppose that {told[0].lower()}{told[1:]}"


def update_question(runner: Runner, _: Sequence[Runner], rng: random.Random) -> Question | None:
    mdp, level, gamma = runner.mdp, runner.level, runner.settings.gamma
    if not (example := _example(runner, rng)):
        return None
    s, a, s_next, q, decimals = example
    names = [action.name for action in level.actions]
    a_next = rng.choice(np.flatnonzero(q[1] < q[1].max()).tolist() or list(range(mdp.actions)))
    r, alpha, learned = float(mdp.reward[s, a]), 0.5, float(q[0, a])
    step, rules = Step(s, a, a, r, s_next, False, False, False), (q_learning.METHOD, sarsa.METHOD)

    def new(update: Update) -> float:
        return update.write.new if update.write else learned

    def written(value: float, more: int = 0) -> str:
        return number(value, decimals + more)

    for old in _old_values(learned, decimals):
        q[: 1 + (s_next == s), a] = old
        greedy, actual = (worked_update(each, step, old, q[1], alpha, gamma, a_next) for each in rules)
        if written(old) not in (written(new(greedy)), written(new(actual))):
            break
    else:
        return None

    def pair(one: float, other: float) -> str:
        return f"Q-learning {written(one, 1)}, SARSA {written(other, 1)}"

    row = ", ".join(f"{name} {written(value)}" for name, value in zip(names, q[1].tolist(), strict=True))
    text = (
        f"At {place(level.cell(s))} the agent's move is {names[a]}. {_old_is('Its Q', old, learned, decimals)} "
        f"It gets {brief(r)} and is at {place(level.cell(s_next))}, where Q is {row}. "
        f"Its next move will be {names[a_next]}.\n"
        f"With α {alpha} and γ {brief(gamma)}, what is the new Q under each rule?"
    )
    off = max(abs(new(greedy) - old), 10.0 ** (1 - decimals))
    wrong = [pair(new(actual), new(greedy)), pair(greedy.target, actual.target), pair(new(greedy), new(greedy))]
    wrong += [pair(new(greedy) + k * off, new(actual) - j * off) for k, j in ((0, 1), (1, 0), (-1, 1))]
    working = "\n".join(
        f"{who}:\n{written(old)} + {alpha} [{brief(r)} + {brief(gamma)}×{bracketed(written(terms.future))} "
        f"− {bracketed(written(old))}] = {written(new(terms), 1)}"
        for who, terms in (("Q-learning uses the best next value", greedy), ("SARSA uses the action taken", actual))
    )
    return Question(text, *_shuffled(rng, pair(new(greedy), new(actual)), wrong), working, (s, s_next))


def backup_question(runner: Runner, _: Sequence[Runner], rng: random.Random) -> Question | None:
    mdp, level, gamma = runner.mdp, runner.level, runner.settings.gamma
    names, states = [action.name for action in level.actions], _some_states(runner, rng).tolist()
    if not (calm := [s for s in states if not (level.rules.gusts and level.wind and level.wind[level.cell(s)[1]])]):
        return None  # with gusts, there are too many outcomes to list
    s = rng.choice(calm)
    starts = [layer_start(mdp, landing) + mdp.starts for landing in (0, *mdp.landing[s].tolist())]
    near = np.concatenate([[s], mdp.landing[s], *starts])
    values = runner.state_values(near)
    if not np.isfinite(values).all():
        return None
    decimals, v = max(useful_decimals(*values.tolist()) - 1, 0), np.zeros(mdp.size)
    v[near] = values.round(decimals)
    learned = float(v[s])
    for old in _old_values(learned, decimals):
        v[s] = old
        v_start = round(value_of_start(mdp, v), decimals)
        q = [action_value(mdp, v, v_start, gamma, s, a) for a in range(mdp.actions)]
        if number(max(q), decimals) != number(old, decimals):
            break
    else:
        return None
    after = [value_after(mdp, v, v_start, s, move) for move in range(mdp.actions)]
    moves = "\n".join(
        f"{name}: reward {brief(mdp.reward[s, move])}, then V {number(after[move], decimals)}"
        for move, name in enumerate(names)
    )
    text = (
        f"{_old_is(f'The value of {place(level.cell(s))}', old, learned, decimals)} Its moves lead to:\n{moves}\n"
        f"γ is {brief(gamma)}.{_slips(level.rules)} What V does a backup of value iteration give?"
    )
    best, off = q.index(max(q)), max(abs(max(q)) / 20, 10.0**-decimals)
    shown = [
        number(value, decimals + 1)
        for value in (max(q), sum(q) / mdp.actions, max(after), min(q), max(q) + off, max(q) - off, max(q) + 2 * off)
    ]
    others = ", ".join(f"{name} {number(q[a], decimals + 1)}" for a, name in enumerate(names) if a != best)
    total = sum_over_outcomes(spelled_out(mdp, v, v_start, gamma, s)[best], gamma, decimals)
    working = f"V is the sum for the best action, {names[best]}:\n{total} = {shown[0]}\nThe others: {others}."
    return Question(text, *_shuffled(rng, shown[0], shown[1:]), working, (s,))


def _slips(rules: Rules) -> str:
    if not rules.slip:
        return ""
    ways = 1 if rules.moves == 2 else 2 if rules.slip_to == "sides" else min(rules.moves, 8) - 1
    where = {1: "backwards", 2: "to each side"}.get(ways, "in each other direction")
    return f" A move veers {where} with chance {brief(rules.slip / ways, 3)}." + " Staying never does." * (
        rules.moves == 9
    )


def path_question(runner: Runner, runners: Sequence[Runner], rng: random.Random) -> Question | None:
    """From the two learners if their paths differ, and otherwise from what the two rules approach."""
    learners = {each.method.rule: each for each in runners if not each.method.plans}
    live = [learners[rule].greedy_path() for rule in (q_learning.update, sarsa.update) if rule in learners]
    epsilon, tense = learners.get(sarsa.update, runner).settings.epsilon, "learned"
    paths = live
    if not _worth_asking(paths) and runner.mdp.size <= LARGEST_SOLVED:
        targets = [Target("", runner.level, runner.settings.gamma, each) for each in (0.0, epsilon)]
        paths, tense = [answer_to(target, runner.method).path for target in targets], "approach"
    if not _worth_asking(paths):
        return None
    right = rng.randrange(2)
    text = f"Q-learning and SARSA, exploring with ε {brief(epsilon)}, {tense} these two greedy paths. Which is SARSA's?"
    working = (
        f"Q-learning's has {paths[0]}: it values each step as if no random move will follow. "
        f"SARSA's has {paths[1]}: it learns from the moves really made, so it counts the cost of exploring near danger."
    ).replace(" -", " −")
    return Question(text, ["Path A", "Path B"], right, working, paths=tuple(paths if right else paths[::-1]))


def _worth_asking(paths: Sequence[GreedyPath]) -> bool:
    """Two paths that finish, of which the second pays less: so there is a reason to tell them apart by."""
    return len(paths) == 2 and all(path.ending == FINISHES for path in paths) and paths[1].paid < paths[0].paid


KINDS: tuple[Callable[[Runner, Sequence[Runner], random.Random], Question | None], ...] = (
    update_question,
    backup_question,
    path_question,
)
