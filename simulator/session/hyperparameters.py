"""Level and settings -> the arrays and numbers of an agent."""

from functools import lru_cache

import numpy as np

from algorithms.learning import features, schedules
from algorithms.learning.agent import Agent, Pairs, Progress, Rates
from algorithms.learning.batch import FINAL_EPISODES
from algorithms.learning.linear import Features, Table
from algorithms.learning.loop import Loop, make_loop
from algorithms.learning.schedules import Schedule
from algorithms.mdp import ACTIONS, Floats, Mdp
from simulator.settings import MAX_EPISODE_STEPS, Settings
from simulator.world.dynamics import build_mdp
from simulator.world.level import TERMINAL, Level

NO_POLICY = np.zeros((0, ACTIONS))
MAX_REMEMBERED_STEPS = 1_000_000  # of an automatic cap, for a rule that keeps the whole episode
_DECAYS = {"none": schedules.CONSTANT, "time": schedules.BY_TIME, "visits": schedules.BY_VISITS}
_NAMED_STEP_SIZES = {"decay": schedules.DECAY, "1/k": schedules.ONE_OVER_K}


@lru_cache(maxsize=2)
def mdp_of(level: Level) -> Mdp:
    """Shared by everything that works on this level."""
    return build_mdp(level)


@lru_cache(maxsize=2)
def reward_scale(level: Level) -> float:
    """The size of the largest reward, or 1 if all are zero."""
    return float(np.abs(level.rewards).max()) or 1.0


def initial_value(level: Level, settings: Settings) -> float:
    """Optimism makes a controller try everything. Prediction has no use for it."""
    if not isinstance(settings.initial_q, str):
        return float(settings.initial_q)
    if settings.method.family != "control":
        return 0.0
    return float(level.rewards[level.kinds == TERMINAL].max(initial=0.0))


def step_cap(level: Level, settings: Settings) -> int:
    if not isinstance(settings.max_steps, str):
        return settings.max_steps
    most = MAX_REMEMBERED_STEPS if "episode" in settings.method.memory else MAX_EPISODE_STEPS
    states = len(mdp_of(level).states)
    # Without discounting a value depends on the whole episode, and a random walk needs up to about states² steps.
    wanders = settings.method.target == "policy" and settings.policy == "random" and settings.gamma == 1
    return min(max(1000, 10 * states * (states if wanders else 1)), most)


def largest_value(level: Level, settings: Settings) -> float:
    """A bound that no sound estimate comes near. Without discounting a table may drift far, but only linearly."""
    scale = max(reward_scale(level), abs(initial_value(level, settings)))
    approximate = settings.in_effect.features not in ("table", "one-hot")
    return scale * (1e4 * step_cap(level, settings) if approximate else 1e13)


def rates_for(level: Level, settings: Settings) -> Rates:
    used = settings.in_effect

    def falling(start: float, decay: str) -> Schedule:
        return Schedule(float(start), _DECAYS[decay], float(used.half_life))

    named = _NAMED_STEP_SIZES
    if used.method.target == "policy" and used.features in ("table", "one-hot") and used.traces == "replacing":
        named = named | {"decay": schedules.PATIENT_DECAY}
    softmax = used.exploration == "softmax"
    epsilon = used.epsilon if "epsilon" in used.method.settings else 0.0
    return Rates(
        gamma=float(used.gamma),
        lam=float(used.lambda_),
        alpha=named[used.alpha] if isinstance(used.alpha, str) else falling(used.alpha, used.alpha_decay),
        exploration=falling(used.temperature, used.temperature_decay)
        if softmax
        else falling(epsilon, used.epsilon_decay),
        softmax=softmax,
        replacing=used.traces == "replacing",
        n=used.n_steps,
        planning_steps=used.planning_steps,
        evaluation_episodes=used.evaluation_episodes,
        max_steps=2**62 if used.sampling == "uniform" else step_cap(level, used),
        initial_q=initial_value(level, used),
        rule_rows=level.cells.size + (level.rules.payout == "exit"),
    )


def loop_for(settings: Settings) -> tuple[Loop, str]:
    """The loop, and a name that tells it from the other loops."""
    used = settings.in_effect
    form = (used.method.built_in, used.features != "table", used.sampling == "uniform")
    return make_loop(used.method.rule, *form), f"{used.algorithm} {form}"


@lru_cache(maxsize=3)
def _features(shape: tuple[int, ...], kind: str, size: int, tilings: int) -> Features:
    if kind in ("table", "one-hot"):
        return features.one_hot(shape[0] * shape[1])
    points = np.indices(shape, np.int32).reshape(2, -1)
    if kind == "coordinates":
        return features.coordinates(points)
    return features.tile_coding(points, size, tilings if kind == "tiles" else 1)


def plain_table(q: Floats) -> Table:
    """A table of values that are already there."""
    return Table(q, q.reshape(-1), q, features.one_hot(0), False)


def new_pairs(capacity: int) -> Pairs:
    return Pairs(np.zeros(capacity, np.int64), np.zeros(capacity, np.int64), np.zeros(capacity), np.zeros(capacity))


def new_agent(level: Level, settings: Settings, policy: Floats, kept_episodes: int = 0) -> Agent:
    """An agent with room for all that its rule needs. `forget` makes it ready to learn."""
    used, states = settings.in_effect, level.cells.size
    method, rates = used.method, rates_for(level, settings)
    columns, linear = 1 if method.has_state_values else ACTIONS, used.features != "table"
    basis = _features(level.cells.shape, used.features, used.block_size, used.tilings)
    padded = np.zeros((states + 1, columns))
    q = padded[:-1]
    weights = np.zeros((len(basis.level), columns)) if linear else q

    def rows(*users: str) -> int:
        return states if any(user in method.memory for user in users) else 0

    return Agent(
        table=Table(q, q.reshape(-1), weights, basis, linear),
        padded=padded,
        visits=np.zeros((states, ACTIONS), np.int64),
        rates=rates,
        policy=np.zeros((states, ACTIONS)) if method.improves_policy else policy,
        halves=np.zeros((2, rows("halves"), ACTIONS)),
        traces=new_pairs(weights.size if "lam" in method.symbols else 0),
        episode=new_pairs(rates.max_steps if "episode" in method.memory else 0),
        model=new_pairs(rows("model") * ACTIONS),
        model_next=np.zeros((rows("model"), ACTIONS), np.int32),
        place=np.zeros((rows("model", "returns_seen"), ACTIONS), np.int32),
        returns_seen=np.zeros((rows("returns_seen"), ACTIONS), np.int64),
        returns=np.zeros(max(FINAL_EPISODES, kept_episodes)),
        lengths=np.zeros(max(FINAL_EPISODES, kept_episodes), np.int64),
        odds=np.zeros(ACTIONS),
        now=Progress(largest_value=largest_value(level, settings)),
    )
