"""A lesson as plain data. docs/lesson.md describes its file."""

from pathlib import Path
from typing import NamedTuple

from algorithms.update import Update
from simulator.session.checkpoints import Setup
from simulator.session.timeline import Entry
from simulator.world.world import Cell


class Count(NamedTuple):
    slot: int
    amount: int
    unit: str  # "step", "episode" or "sweep"


class Event(NamedTuple):
    slot: int
    name: str


class Go(NamedTuple):
    """A driven move."""

    slot: int
    action: int


Leg = Count | Event | Go | Setup | Entry  # one part of the way to a moment


class View(NamedTuple):
    stage: str = "equation"
    overlay: str = ""
    chart: str = ""
    exact: bool = False
    paths: bool = True
    side_by_side: bool = False
    front: int = 1
    point: Cell | None = None
    holding: int | None = None
    agent: bool = True
    trail: bool = False


class Example(NamedTuple):
    """A table with no map, one experience, and what each algorithm makes of it."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    table: tuple[tuple[float, ...], ...]
    a_next: int
    updates: tuple[Update, ...]


class Scene(NamedTuple):
    place: str  # the file and the scene, for messages
    heading: str
    caption: str
    panel: str
    live: bool
    setup: Setup
    alone: bool  # whether the second runner is kept out of sight
    moment: tuple[Leg, ...]
    view: View
    answer: str
    working: str
    hide: str  # what is hidden until the answer; empty unless the scene is a question
    example: Example | None


class Lesson(NamedTuple):
    path: Path
    title: str
    summary: str
    scenes: tuple[Scene, ...]
    files: tuple[Path, ...]  # the lesson's file and its own level files, which are watched for changes
