"""How the settings of a run, which has two learners, correspond to those of a level file."""

from dataclasses import replace

from simulator.explain.names import describe
from simulator.session.checkpoints import Setup
from simulator.session.timeline import Session
from simulator.settings import LEARNER_SETTINGS, RULE_SETTINGS, Settings
from simulator.world.given_policy import GivenPolicy
from simulator.world.level import Level


def with_file_changes(live: Setup, old: Level, new: Level) -> Setup:
    """The file's new map, and those of its settings that were changed. The rest stay as they are in the run."""
    kept = {name: live.level.rules.get(name) for name in RULE_SETTINGS if new.rules.get(name) == old.rules.get(name)}
    settings = tuple(
        each.changed({name: after.get(name) for name in LEARNER_SETTINGS if after.get(name) != before.get(name)})
        for each, before, after in zip(live.settings, _pair(old), _pair(new), strict=True)
    )
    return Setup(new.changed(kept), settings)


def _pair(level: Level) -> tuple[Settings, Settings]:
    return level.settings, level.settings.rival()


def as_set_up(setup: Setup, shown: int) -> Level:
    """The level with the run's algorithms and settings, so that its file opens as the window is now.

    A file has one value for each setting: that of the runner in front, unless only the other has a use for it.
    """
    level, pair = setup
    (first, second), front, other = pair, pair[shown], pair[1 - shown]
    only_others = set(other.applicable) - set(front.applicable)
    values = {name: (other if name in only_others else front).get(name) for name in LEARNER_SETTINGS}
    filed = level.settings
    values["algorithm"] = first.algorithm if first.method.built_in else filed.algorithm
    implied = replace(filed, algorithm=str(values["algorithm"])).rival().algorithm
    values["versus"] = second.algorithm if second.method.built_in and second.algorithm != implied else filed.versus
    return level.changed({name: value for name, value in values.items() if value != filed.get(name)})


def left_out(setup: Setup, filed: Level) -> str:
    """What the run has that a level file cannot hold."""
    left = []
    for live, kept in zip(setup.settings, _pair(filed), strict=True):
        differing = [describe(name, live.get(name)) for name in live.applicable if live.get(name) != kept.get(name)]
        if not live.method.built_in:
            left.append(f"A level cannot name your rule {live.algorithm}.")
        elif isinstance(live.in_effect.policy, GivenPolicy):
            left.append(f"A level cannot name the policy {live.policy}; a snapshot holds it.")
        elif differing:
            left.append(f"A level has one value for each setting, so it lacks the other's {', '.join(differing)}.")
    return " ".join(left)


def is_before_saved_settings(session: Session, shown: int, filed: Level) -> bool:
    """Whether the file has settings that the run had only later than the moment on the screen."""
    setups = [session.setup, *session.setups_ahead]
    present, *later = (as_set_up(each._replace(level=filed), shown).settings for each in setups)
    return present != filed.settings and filed.settings in later
