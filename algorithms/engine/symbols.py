"""What a learning method's functions may name, and the small kernels that are written out for one form of loop."""

from typing import Any

from algorithms.engine.agent import Agent, Form, Hyperparameters
from algorithms.engine.binding import bind, call_with, kernel_from
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.schedules import BY_VISITS, scheduled, state_visits
from algorithms.memory import Array, PairList, clear
from algorithms.method import Rule


def symbols_of(form: Form, state: str = "s") -> dict[str, str]:
    """Each symbol as an expression in `agent`, `hyper` and `step`. ε is that of the `state`."""
    return {
        **{name: f"step.{name}" for name in ("s", "a", "r", "s_next", "done", "capped")},
        **{name: f"agent.{name}" for name in ("q", "visits", "counters")},
        **{name: f"hyper.{name}" for name in ("gamma", "step_sizes", "exploration")},
        **dict.fromkeys(("epsilon", "temperature"), f"exploration_rate(agent, hyper, {state})"),
        "v": "agent.q[:, 0]",
        "weights": "agent.q",
        "rng": "agent.counters",
        "t": "agent.counters.episode_steps",
        "steps": "agent.counters.steps",
        "episodes": "agent.counters.episodes",
        **{name: f"hyper.own[{i}]" for i, name in enumerate(form.constants)},
        **{name: f"agent.own[{i}]" for i, name in enumerate(list(form.memory)[len(Agent._fields) - 1 :])},
    }


def bound(form: Form, function: Rule, signature: str, state: str = "s") -> Rule:
    """A kernel with this signature, which calls the function with the symbols that it names."""
    symbols = symbols_of(form, state) | {name: name for name in signature.split(", ")}
    return bind(function, signature, symbols, exploration_rate=exploration_rate)


def call(form: Form, function: Rule, **values: Any) -> Any:
    """The same call, made once in plain Python."""
    return call_with(function, {"exploration_rate": exploration_rate, **values}, symbols_of(form))


def list_clearer(form: Form) -> Rule:
    """A kernel of the agent that empties the lists with which each episode begins afresh."""
    lists = [name for name, each in form.memory.items() if isinstance(each, PairList) and each.per_episode]
    calls = "".join(f"clear({symbols_of(form)[name]}), " for name in lists)
    return kernel_from("agent", f"({calls})", clear=clear)


def width_test(form: Form) -> Rule:
    """A kernel that is always true. Asserting it tells the compiler how wide the tables are, so it unrolls loops."""
    symbols = symbols_of(form)
    widths = dict.fromkeys(("mdp.outcomes", "mdp.chance[0]"), form.branches)
    widths |= dict.fromkeys(("mdp.landing", "mdp.reward", "mdp.event"), form.outcomes)
    for name, each in form.memory.items():
        if isinstance(each, Array) and each.shape == ("states", "actions"):
            widths[symbols[name]] = form.actions
    if "features" in symbols and not form.linear:
        widths |= {f"{symbols['features']}.{part}": 1 for part in ("active", "x")}
    return kernel_from("mdp, agent, hyper", " and ".join(f"{name}.shape[1] == {n}" for name, n in widths.items()))


@kernel
def exploration_rate(agent: Agent, hyper: Hyperparameters, s: int) -> float:
    """ε, or the temperature, in state s."""
    visits = state_visits(agent.visits, s) if hyper.exploration.by == BY_VISITS else 0
    return scheduled(hyper.exploration, agent.counters.episodes, visits)
