"""A Gymnasium environment as a world. Gymnasium itself is never imported."""

import copy
from collections.abc import Iterator
from typing import Any

from algorithms.transitions import Starts
from simulator.errors import InputError
from simulator.settings import MAX_EPISODE_STEPS
from simulator.world.table import TableWorld

TRIAL_RESETS = 100
_CHANGING = {"ActionWrapper", "ObservationWrapper", "RewardWrapper", "NormalizeReward"}


def is_environment(given: object) -> bool:
    return not isinstance(given, type) and (hasattr(given, "unwrapped") or hasattr(given, "P"))


def world_of(env: Any) -> tuple[TableWorld, list[str]]:
    """Its table, with its step limit as the cap of an episode, and a notice of each wrapper that the table misses."""
    chain = list(_inwards(env))
    spec = getattr(env, "spec", None)
    title = str(getattr(spec, "id", type(chain[-1]).__name__))
    depth = next((depth for depth, each in enumerate(chain) if hasattr(each, "P")), None)
    if depth is None:
        raise InputError(f"{title} has no table of transitions P, such as FrozenLake, Taxi and CliffWalking have")
    limits = [limit for each in chain if (limit := getattr(each, "_max_episode_steps", None))]
    options: dict[str, Any] = {"max-steps": int(min(*limits, MAX_EPISODE_STEPS))} if limits else {}
    starts = _starts(chain[depth:], title)
    try:
        world = TableWorld(chain[depth].P, starts, title, **options)
    except ValueError as error:
        raise InputError(f"{title}: {error}") from None
    missed = [type(each) for each in chain[:depth] if _CHANGING & {kind.__name__ for kind in type(each).__mro__}]
    return world, [f"P does not show what the wrapper {kind.__name__} does, so that is left out" for kind in missed]


def _inwards(env: Any) -> Iterator[Any]:
    yield env
    if hasattr(env, "env"):
        yield from _inwards(env.env)


def _starts(chain: list[Any], title: str) -> Starts:
    for each in chain:
        if (chances := getattr(each, "initial_state_distrib", None)) is not None:
            starts: Starts = dict(enumerate(chances)) if isinstance(chances, list | tuple) else chances
            return starts
    twin, seen = copy.copy(chain[-1]), set()  # so that the user's own environment stays as it is
    if hasattr(twin, "reset"):
        twin.render_mode = None
        seen = {twin.reset(seed=seed)[0] for seed in range(TRIAL_RESETS)}
    if len(seen) != 1:
        raise InputError(
            f"P does not say where {title} starts; give it initial_state_distrib, the chance of each state"
        )
    return list(seen)
