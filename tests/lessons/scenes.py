"""Plays a scene of a shipped lesson, without a window."""

from functools import cache

from simulator.lessons.facts import Facts
from simulator.lessons.moments import play
from simulator.lessons.reader import load_lesson

SEEDS = (None, 1, 2)  # None is the lesson's own

_lesson = cache(load_lesson)


def facts_of(lesson, heading, seed=None):
    """The numbers of the scene whose heading begins so."""
    (scene,) = (each for each in _lesson(lesson, seed).scenes if each.heading.startswith(heading))
    return Facts(scene, play(scene))


def values_of(found, slot=0):
    """By cell: the values that are not 0."""
    runner = found.session.runners[slot]
    pairs = zip(runner.world.cells_of(runner.mdp.states), runner.state_values(runner.mdp.states), strict=True)
    return {cell: value for cell, value in pairs if value}
