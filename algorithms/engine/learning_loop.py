"""The one episode loop that every learning method runs on. docs/developing.md has the same loop written plainly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, NamedTuple

from algorithms.engine.binding import bind, spelled_out
from algorithms.engine.sampling import draw_next_state, draw_outcome, draw_reward, draw_start
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.exploration import DRIVEN, GREEDY, SAMPLED
from algorithms.learning.shared.features import compute_row, descend
from algorithms.learning.shared.log import LOG
from algorithms.learning.shared.schedules import BY_VISITS, Schedule, scheduled, state_visits, stretched
from algorithms.mdp import END, FALL, NONE, Floats, Mdp
from algorithms.memory import POLICY, Action, AnyNumber, Array, Declaration, Flag, Ints, PairList, Record, State, clear
from algorithms.method import Behaviour, Method, Rule, parameters
from algorithms.rng import Rng, one_of
from algorithms.update import Step

How = Annotated[int, range(DRIVEN + 1)]
Outcome = Annotated[int, "outcome"]


@dataclass
class Counters(Rng):
    """Where a learner stands."""

    s: Annotated[int, "place"] = 0
    a: Action = NONE  # chosen already, if the rule needed A′
    how: How = GREEDY
    steps: int = 0
    episodes: int = 0
    episode_steps: int = 0
    episode_return: float = 0.0
    total_return: float = 0.0  # of the finished episodes
    falls: int = 0
    capped: int = 0
    largest_value: float = 0.0  # beyond this the values have diverged
    stopped: Flag = 0  # because they have
    held_outcome: Outcome = NONE  # of a driven move whose update waits for the next key,
    held_s_next: Annotated[int, "place"] = 0  # where it led,
    held_r: float = 0.0  # and what it paid


@dataclass
class LastStep(Record):
    """What the loop saw of the last step before it returned."""

    s: State = NONE
    a: Action = 0
    outcome: Outcome = 0
    r: float = 0.0
    s_next: Annotated[int, "place"] = 0
    capped: Flag = 0
    how: How = GREEDY
    a_next: Action = NONE
    alpha: float = 0.0
    gamma: float = 0.0
    epsilon: float = 0.0
    old: AnyNumber = 0.0
    target: AnyNumber = 0.0
    new: AnyNumber = 0.0


class Agent(NamedTuple):
    """The memory of one run."""

    counters: Counters
    last: LastStep
    q: Floats  # [s, column]: action values, or one column of state values
    visits: Ints
    next_values: Floats  # the row of S′ before the last update
    returns: Floats  # of episode k, at k modulo the length
    lengths: Ints  # likewise
    own: tuple[Any, ...]  # what the method declares


class Hyperparameters(NamedTuple):
    gamma: float
    step_sizes: Schedule
    exploration: Schedule  # ε, or the temperature
    max_steps: int
    own: tuple[Any, ...]  # the method's own settings, and the features


class Form(NamedTuple):
    """All that decides the code of a loop. These are constants in it, so the compiler drops the branches not taken."""

    method: Method
    behaviour: Behaviour
    actions: int
    outcomes: int
    branches: int  # the most outcomes of one action
    constants: tuple[str, ...]  # the names of Hyperparameters.own
    linear: bool = False
    samples_pairs: bool = False
    noisy: bool = False  # whether rewards are random

    @property
    def symbols(self) -> set[str]:
        return {*parameters(self.method.rule), *parameters(self.behaviour.act)}

    @property
    def memory(self) -> dict[str, Declaration]:
        """In the order of Agent, and then of its `own`."""
        table = Array(("states", "columns"), "first guess", saved=not self.linear)
        memory: dict[str, Declaration] = {"counters": Counters, "last": LastStep, "q": table}
        memory |= {"visits": Array(holds="count"), "next_values": Array(("columns",))}
        memory |= {"returns": Array(("episodes",)), "lengths": Array(("episodes",), holds="count")}
        if self.linear:
            memory["weights"] = Array(("features", "columns"))
        return (
            memory | {name: each for name, each in _ON_REQUEST.items() if name in self.symbols} | {**self.method.memory}
        )


# Memory that a run has only if its rule or its behaviour names it.
_ON_REQUEST: dict[str, Declaration] = {
    "policy": POLICY,
    "log": LOG,
    "odds": Array(("actions",), saved=False),
}
_STEP_SYMBOLS = {name: f"step.{name}" for name in ("s", "a", "r", "s_next", "done", "capped")}


def symbols_of(form: Form, s: str) -> dict[str, str]:
    """What a method's functions may name, as expressions in `agent` and `hyper`. ε is that of the state `s`."""
    return {
        **{name: f"agent.{name}" for name in ("q", "visits", "counters")},
        **{name: f"hyper.{name}" for name in ("gamma", "step_sizes", "exploration")},
        **dict.fromkeys(("epsilon", "temperature"), f"exploration_rate(agent, hyper, {s})"),
        "v": "agent.q[:, 0]",
        "weights": "agent.q",
        "rng": "agent.counters",
        "t": "agent.counters.episode_steps",
        "episodes": "agent.counters.episodes",
        **{name: f"hyper.own[{i}]" for i, name in enumerate(form.constants)},
        **{name: f"agent.own[{i}]" for i, name in enumerate(list(form.memory)[len(Agent._fields) - 1 :])},
    }


class Loop(NamedTuple):
    """`run` goes until a count of steps or episodes is reached. The rest are its parts, for a driver to call."""

    run: Callable[[Mdp, Agent, Hyperparameters, int, int], None]
    choose: Callable[[Agent, Hyperparameters, int], tuple[int, int]]
    learn: Callable[[Mdp, Agent, Hyperparameters, Step, int, int, int, bool], bool]
    needs_next_action: bool


@cache
def make_loop(form: Form) -> Loop:
    method, behaviour, actions, outcomes, branches, _, linear, samples_pairs, noisy = form
    needs_next_action, state_values = "a_next" in parameters(method.rule), method.has_state_values
    has_log, moves_weights = "log" in form.memory, "weights" in parameters(method.rule)

    def bound(function: Rule, signature: str = "agent, hyper, s", s: str = "s") -> Rule:
        symbols = symbols_of(form, s) | {name: name for name in signature.split(", ")}
        symbols |= _STEP_SYMBOLS if "step" in symbols else {}
        return bind(function, signature, symbols, exploration_rate=exploration_rate)

    act = bound(behaviour.act)
    update = bound(method.rule, "mdp, agent, hyper, step, a_next, alpha", "step.s_next")
    refresh = bound(compute_row) if linear else act
    move_weights = bound(descend, "agent, hyper, s, a, alpha_delta") if linear else act
    symbols = symbols_of(form, "s")
    lists = [name for name, each in form.memory.items() if isinstance(each, PairList) and each.per_episode]
    empty_lists = spelled_out("agent", f"({''.join(f'clear({symbols[name]}), ' for name in lists)})", clear=clear)
    widths = {"mdp.outcomes": branches, "mdp.chance[0]": branches}
    widths |= dict.fromkeys(("mdp.landing", "mdp.reward", "mdp.event"), outcomes)
    tables = [name for name, each in form.memory.items() if isinstance(each, Array) and each.shape == Array().shape]
    widths |= {symbols[name]: actions for name in tables}
    has_widths = spelled_out("mdp, agent", " and ".join(f"{name}.shape[1] == {n}" for name, n in widths.items()))
    log_of, has_lists = spelled_out("agent", symbols.get("log", "None")), bool(lists)

    @kernel
    def choose(agent: Agent, hyper: Hyperparameters, s: int) -> tuple[int, int]:
        if linear:
            refresh(agent, hyper, s)
        choice: tuple[int, int] = act(agent, hyper, s)
        return choice

    @kernel
    def learn(
        mdp: Mdp, agent: Agent, hyper: Hyperparameters, step: Step, how: int, a_next: int, how_next: int, shown: bool
    ) -> bool:
        """Update from one step, count it, and stand where it led. Returns whether the episode goes on."""
        counters, last, q, s, column = agent.counters, agent.last, agent.q, step.s, 0 if state_values else step.a
        visits = state_visits(agent.visits, s) if state_values else agent.visits[s, step.a]
        step_sizes = hyper.step_sizes
        if state_values and step_sizes.stretch:
            step_sizes = stretched(step_sizes, hyper.gamma, counters.steps, counters.episodes)
        alpha = scheduled(step_sizes, counters.episodes, visits)
        agent.visits[s, step.a] += 1
        if has_lists and counters.episode_steps == 0:  # only now, so that the finished episode could still be shown
            empty_lists(agent)
        if has_log:
            log_of(agent).size[0] = 0 if shown else NONE
        if linear:
            refresh(agent, hyper, s)
            refresh(agent, hyper, step.s_next)
        if shown:
            for each in range(q.shape[1]):
                agent.next_values[each] = q[step.s_next, each]

        old = q[s, column]
        target = update(mdp, agent, hyper, step, a_next, alpha)
        if linear:  # the semi-gradient form of the rule (sections 9.3 and 10.1)
            if not moves_weights:
                move_weights(agent, hyper, s, column, alpha * (target - old))
            refresh(agent, hyper, s)

        if shown:
            last.s, last.a, last.outcome, last.r, last.s_next = s, step.a, step.outcome, step.r, step.s_next
            last.capped, last.how, last.a_next = 1 if step.capped else 0, how, a_next
            last.alpha, last.gamma, last.epsilon = alpha, hyper.gamma, exploration_rate(agent, hyper, step.s_next)
            last.old, last.target, last.new = old, target, q[s, column]
        sound = abs(q[s, column]) <= counters.largest_value
        if not sound:
            counters.stopped, last.s, last.new = 1, NONE, q[s, column]
        counters.s, counters.a, counters.how = step.s_next, a_next, how_next
        counters.steps += 1
        counters.episode_steps += 1
        counters.episode_return += step.r
        if step.fell:
            counters.falls += 1
        if ends_episode(mdp, counters.episode_steps, step):
            slot = counters.episodes % len(agent.returns)
            agent.returns[slot], agent.lengths[slot] = counters.episode_return, counters.episode_steps
            counters.total_return += counters.episode_return
            counters.capped += 1 if step.capped else 0
            counters.episodes += 1
            begin_episode(counters, draw_start(mdp, counters))
            return False
        return bool(sound)

    @kernel
    def ends_episode(mdp: Mdp, steps: int, step: Step) -> bool:
        """Sampled pairs form no episodes, so as many samples as there are pairs count as one."""
        return steps >= actions * len(mdp.states) if samples_pairs else step.done or step.capped

    @kernel
    def run_episode(mdp: Mdp, agent: Agent, hyper: Hyperparameters, stop_step: int, is_last: bool) -> None:
        # The widths and the masks change nothing. They let the compiler unroll loops and index cheaply.
        assert agent.q.shape[1] == (1 if state_values else actions)
        assert has_widths(mdp, agent)
        counters = agent.counters
        s, a, how = counters.s & 0xFFFFFFFF, counters.a, counters.how
        for steps_left in range(stop_step - counters.steps, 0, -1):
            if samples_pairs:
                s = int(mdp.states[one_of(counters, len(mdp.states))])
                a, how = one_of(counters, actions), SAMPLED
            elif not needs_next_action or a == NONE:
                a, how = choose(agent, hyper, s)
            a &= 0xFFFF

            outcome = draw_outcome(mdp, counters, s, a)
            s_next = draw_next_state(mdp, counters, s, outcome) & 0xFFFFFFFF
            step = make_step(mdp, counters.episode_steps + 1 >= hyper.max_steps, s, a, outcome, s_next)
            if noisy:
                r = draw_reward(mdp, counters, s, outcome)
                step = Step(s, a, outcome, r, s_next, step.fell, step.done, step.capped)

            a_next, how_next = NONE, GREEDY
            if needs_next_action and not step.done:
                a_next, how_next = choose(agent, hyper, s_next)
            over = ends_episode(mdp, counters.episode_steps + 1, step)
            if not learn(mdp, agent, hyper, step, how, a_next, how_next, steps_left == 1 or (over and is_last)):
                break
            s, a, how = s_next, a_next, how_next

    @kernel
    def run(mdp: Mdp, agent: Agent, hyper: Hyperparameters, stop_step: int, stop_episode: int) -> None:
        counters = agent.counters
        while counters.steps < stop_step and counters.episodes < stop_episode and not counters.stopped:
            run_episode(mdp, agent, hyper, stop_step, counters.episodes + 1 == stop_episode)

    return Loop(run, choose, learn, needs_next_action)


@kernel
def make_step(mdp: Mdp, at_cap: bool, s: int, a: int, outcome: int, s_next: int) -> Step:
    event = int(mdp.event[s, outcome])
    return Step(
        s, a, outcome, float(mdp.reward[s, outcome]), s_next, event == FALL, event == END, at_cap and event != END
    )


@kernel
def begin_episode(counters: Counters, s: int) -> None:
    """No chosen action or waiting move of the episode before carries over."""
    counters.s, counters.a, counters.how, counters.held_outcome = s, NONE, GREEDY, NONE
    counters.episode_steps, counters.episode_return = 0, 0.0


@kernel
def exploration_rate(agent: Agent, hyper: Hyperparameters, s: int) -> float:
    """ε, or the temperature, in state s."""
    visits = state_visits(agent.visits, s) if hyper.exploration.by == BY_VISITS else 0
    return scheduled(hyper.exploration, agent.counters.episodes, visits)
