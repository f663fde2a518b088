"""A world and settings -> the numbers that a learner works with. Here "auto" gets its meaning."""

from functools import lru_cache

from algorithms.engine.agent import Form, Hyperparameters
from algorithms.engine.batch import FOR_EVER
from algorithms.learning.shared import features, schedules
from algorithms.learning.shared.exploration import EXPLORATIONS, FOLLOW_POLICY
from algorithms.learning.shared.features import Features
from algorithms.learning.shared.schedules import Schedule
from simulator.settings import MAX_EPISODE_STEPS, Settings
from simulator.world.world import World

MAX_REMEMBERED_STEPS = 1_000_000  # of an automatic cap, for a rule that keeps the whole episode

_DECAYS = {
    "none": schedules.CONSTANT,
    "time": schedules.BY_TIME,
    "visits": schedules.BY_VISITS,
    "linear": schedules.LINEARLY,
    "factor": schedules.BY_FACTOR,
}


def initial_value(world: World, settings: Settings) -> float:
    if not isinstance(settings.initial_q, str):
        return float(settings.initial_q)
    return world.best_ending if settings.method.optimistic else 0.0


def step_cap(world: World, settings: Settings) -> int:
    if not isinstance(settings.max_steps, str):
        return settings.max_steps
    method, states = settings.method, len(world.mdp.states)
    # Without discounting a value depends on the whole episode, and a random walk needs up to about states² steps.
    wanders = method.target == "policy" and settings.policy not in ("optimal", "learner") and settings.gamma == 1
    cap = max(1000, 10 * states * (states if wanders else 1))
    return min(cap, MAX_REMEMBERED_STEPS if method.remembers_steps else MAX_EPISODE_STEPS)


def largest_value(world: World, settings: Settings) -> float:
    """A bound that no sound estimate comes near. Without discounting a table may drift far, but only linearly."""
    scale = max(world.reward_scale, abs(initial_value(world, settings)))
    return scale * (1e4 * step_cap(world, settings) if settings.approximates else 1e13)


def step_sizes(settings: Settings) -> Schedule:
    used = settings.in_effect
    if used.alpha == "decay" and not used.method.averages:
        patient = used.method.target == "policy" and not used.approximates and used.get("traces") == "replacing"
        return schedules.PATIENT_DECAY if patient else schedules.DECAY
    return schedules.ONE_OVER_K if isinstance(used.alpha, str) else _falling(used, "alpha")


def exploration(settings: Settings) -> Schedule:
    """Of ε, or of the temperature."""
    used = settings.in_effect
    name = next((name for name in ("temperature", "epsilon") if name in used.applicable), None)
    return _falling(used, name) if name else Schedule(0.0)


def _falling(settings: Settings, name: str) -> Schedule:
    start, decay = float(settings.get(name)), str(settings.get(f"{name}-decay"))
    floor = min(float(settings.get(f"{name}-floor")), start)
    pace = settings.decay_episodes if decay == "linear" else settings.decay_factor
    return Schedule(start, _DECAYS[decay], float(settings.half_life), floor, pace=float(pace))


def features_for(world: World, settings: Settings) -> Features:
    used = settings.in_effect
    return _features(world, used.features, used.block_size, used.tilings)


@lru_cache(maxsize=2)
def _features(world: World, kind: str, size: int, tilings: int) -> Features:
    if kind in ("table", "one-hot"):
        return features.one_hot(world.mdp.size)
    if kind == "coordinates":
        return features.coordinates(world.coordinates())
    return features.tile_coding(world.coordinates(), size, tilings if kind == "tiles" else 1)


def loop_inputs(world: World, settings: Settings) -> tuple[Form, Hyperparameters]:
    used, method, mdp = settings.in_effect, settings.method, world.mdp
    behaviour = method.behaviour or (FOLLOW_POLICY if method.has_state_values else EXPLORATIONS[used.exploration])
    linear, samples_pairs = used.features != "table", used.sampling == "uniform"
    widths = mdp.actions, mdp.landing.shape[1], mdp.outcomes.shape[1]
    form = Form(method, behaviour, *widths, (), linear, samples_pairs, noisy=len(mdp.noise) > 0)

    constants: dict[str, object] = {name: used.exploration == name for name in ("softmax", "ucb")}
    constants |= {"ucb_c": float(used.ucb_c), **used.own_numbers}
    if linear or "features" in form.symbols:
        constants["features"] = features_for(world, used)
    max_steps = FOR_EVER if samples_pairs else step_cap(world, used)
    hyper = Hyperparameters(float(used.gamma), step_sizes(used), exploration(used), max_steps, (*constants.values(),))
    return form._replace(constants=(*constants,)), hyper
