"""Finds the policy that a user names: a file of arrows, or a saved run."""

import difflib
import os
from pathlib import Path

import numpy as np

from simulator.errors import InputError
from simulator.session.reported import ReportedPolicy
from simulator.settings import LEARNER_SETTINGS, Settings, Value
from simulator.world.format.arrows import parse_arrows
from simulator.world.given_policy import GivenPolicy
from simulator.world.level import Level
from simulator.world.loading import read_text
from simulator.world.world import World

WORDS = LEARNER_SETTINGS["policy"].words


def parse_policy(given: Value) -> str:
    """One of the words, a policy that has been read, or the name of a file that exists."""
    if isinstance(given, GivenPolicy):
        return given
    name = str(given)
    if name.strip().lower() in WORDS:
        return name.strip().lower()
    if not os.path.exists(name):  # noqa: PTH110  pathlib would raise for a name that is too long
        close = difflib.get_close_matches(name[:40].lower(), WORDS, 1)
        mend = f"did you mean {close[0]}?" if close else "there is no such file"
        raise InputError(
            f"policy must be {', '.join(WORDS)}, a file of arrows or a saved run, not {name!r:.200}; {mend}"
        )
    return name


def read_policy(policy: str, world: World) -> str:
    """What `parse_policy` gave, with any file read, and checked against the world."""
    if policy in WORDS:
        return policy
    found = policy if isinstance(policy, GivenPolicy) else _read(Path(policy), world)
    found.check(world)
    return found


def policy_notice(world: World, settings: Settings) -> str:
    return settings.policy.notice(world) if isinstance(settings.policy, GivenPolicy) else ""


def policy_of_run(name: str, world: World, reported: ReportedPolicy) -> GivenPolicy:
    """The policy by which the run is judged."""
    actions = reported.actions
    taken = actions[:, None] == np.arange(world.mdp.actions) if actions.ndim == 1 else actions
    weights = taken.astype(np.float64)
    weights[~np.isin(world.all_states, reported.mdp.states)] = 0
    return GivenPolicy.of(name, world, weights)


def _read(path: Path, world: World) -> GivenPolicy:
    from simulator.session.snapshot.file import is_snapshot, load_snapshot

    if is_snapshot(path):
        snapshot = load_snapshot(path)
        runner = snapshot.session().runners[snapshot.shown]
        return policy_of_run(str(path), runner.full_world, runner.report())
    if not isinstance(world, Level):
        raise InputError(f"{world.title} has no map for the arrows of {path}; give the policy as an array")
    return parse_arrows(read_text(path), str(path), world)
