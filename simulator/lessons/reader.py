"""Finds lessons, and reads format 1."""

import os
import re
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from simulator.errors import InputError
from simulator.explain.charts import CHARTS
from simulator.lessons.example import read_example
from simulator.lessons.facts import action_named, filled, read_quote
from simulator.lessons.fields import Fields, cell_in, naming, numbers, one_of
from simulator.lessons.lesson import Count, Event, Go, Leg, Lesson, Scene, View
from simulator.lessons.moments import EVENTS, MAX_STEPS
from simulator.session.checkpoints import Setup
from simulator.session.choices import ALGORITHMS
from simulator.session.timeline import Entry
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, Settings, Value
from simulator.world.format.parse import parse_level
from simulator.world.level import Level
from simulator.world.loading import SHIPPED, load_level, read_text, shipped_levels

FORMAT, SUFFIX = 1, ".toml"
SHIPPED_LESSONS = SHIPPED / "lessons"
MAX_CHARACTERS, MAX_SCENES, MAX_LEGS = 1_000_000, 100, 1000
LONGEST_HEADING, LONGEST_CAPTION, LONGEST_PANEL = 80, 400, 600
STAGES = ("equation", "map", "chart", "everything")
HIDDEN = ("values", "update", "names", "nothing")

_SETUP_KEYS = "level algorithms settings second"
_SCENE_KEYS = f"heading caption panel live {_SETUP_KEYS} moment view answer working hide example"
_COUNT = re.compile(r"([0-9]{1,12}) (step|episode|sweep)s?")


def shipped_lessons() -> dict[str, Path]:
    """By name, in the order of the course. A file is called NUMBER-NAME.toml."""
    return {path.stem.partition("-")[2]: path for path in sorted(SHIPPED_LESSONS.glob(f"*{SUFFIX}"))}


def find_lesson(name_or_path: str | Path) -> Path:
    if os.path.isfile(name_or_path):  # noqa: PTH113 (pathlib raises for a name that is too long)
        return Path(name_or_path)
    shipped = shipped_lessons()
    return shipped[one_of(str(name_or_path), shipped, "file or shipped lesson")]


def load_lesson(name_or_path: str | Path, seed: int | None = None) -> Lesson:
    """`seed` takes the place of every scene's own."""
    path = find_lesson(name_or_path)
    return parse_lesson(read_text(path), path, seed)


def parse_lesson(text: str, path: Path, seed: int | None = None) -> Lesson:
    with naming(str(path)):
        fields = Fields(_table(text), "format title summary levels scene")
        title, summary = fields.text("title", LONGEST_HEADING) or path.stem, fields.text("summary", LONGEST_CAPTION)
        tables, reader = fields.get("scene", list[object]()), _SceneReader(path, fields.get("levels", {}), seed)
        if not 0 < len(tables) <= MAX_SCENES:
            raise InputError(f"a lesson has 1 to {MAX_SCENES} scenes, each under a line [[scene]]")
    scenes = tuple(reader.scene(number, table) for number, table in enumerate(tables, 1))
    return Lesson(path, title, summary, scenes, tuple(reader.files))


def _table(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a lesson has at most {MAX_CHARACTERS:,} characters")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line ([0-9]+)", str(error))
        scenes = sum(each.strip().startswith("[[scene]]") for each in text.split("\n")[: line and int(line[1])])
        raise InputError(f"scene {scenes}: " * bool(scenes) + f"this is not TOML: {error}") from None
    stated = table.get("format")
    if type(stated) is int and stated > FORMAT:
        raise InputError(f"it is in a later format than {FORMAT}; upgrade Cliffwalk to play it")
    if type(stated) is not int or stated != FORMAT:
        raise InputError(f"a lesson begins with the line: format = {FORMAT}")
    return table


class _SceneReader:
    def __init__(self, path: Path, inline: dict[str, object], seed: int | None) -> None:
        self.path, self.inline, self.seed = path, inline, seed
        self.files = [path]
        self._levels: dict[str, Level] = {}

    def scene(self, number: int, table: object) -> Scene:
        heading = table.get("heading") if isinstance(table, dict) else None
        place = f"{self.path}: scene {number}" + f" ({str(heading)[:40]})" * bool(heading)
        with naming(place):
            fields = Fields(table, _SCENE_KEYS)
            setup = self._setup(fields, None)
            with naming("moment"):
                moment = tuple(self._legs(fields.table.get("moment", []), setup))
            level = [setup, *(leg for leg in moment if isinstance(leg, Setup))][-1].level
            with naming("view"):
                view = _view(fields.table.get("view", {}), level)
            alone = len(fields.get("algorithms", [])) == 1
            with naming("example"):
                learners = setup.settings[: 2 - alone]
                example = read_example(fields.table["example"], learners) if "example" in fields else None

            def text(key: str, longest: int, required: bool = False) -> str:
                written = fields.text(key, longest, required)
                filled(written, partial(read_quote, world=level))  # to refuse what cannot be quoted
                return written

            answer, working = text("answer", LONGEST_CAPTION), text("working", LONGEST_PANEL)
            hide = "update" if example else fields.word("hide", HIDDEN, "values" if answer or working else "")
            words = (
                text("heading", LONGEST_HEADING, True),
                text("caption", LONGEST_CAPTION),
                text("panel", LONGEST_PANEL),
            )
            return Scene(
                place, *words, fields.get("live", False), setup, alone, moment, view, answer, working, hide, example
            )

    def _level(self, name: str) -> Level:
        if name not in self._levels:
            if "\n" in name:
                self._levels[name] = parse_level(name, "level")
            elif name in self.inline:
                self._levels[name] = parse_level(str(self.inline[name]), name)
            elif name.lower().endswith(".txt"):
                if not os.path.isfile(path := self.path.parent / name):  # noqa: PTH113
                    raise InputError(f"there is no file {name[:100]!r} beside the lesson")
                self._levels[name] = load_level(path)
                self.files.append(path)
            else:
                shipped = shipped_levels()
                self._levels[name] = load_level(shipped[one_of(name, [*shipped, *self.inline], "level")])
        return self._levels[name]

    def _setup(self, fields: Fields, before: Setup | None) -> Setup:
        """A scene begins with its level's settings. A change on the way keeps those that it does not name."""
        level = before.level if before and "level" not in fields else self._level(fields.get("level", "cliff"))
        shared, own = _settings(fields, "settings"), _settings(fields, "second")
        if rule := next((name for name in own if name in RULE_SETTINGS), None):
            raise InputError(f"{rule} is a rule of the level, which both share; move it from second to settings")
        if rules := {name: value for name, value in shared.items() if name in RULE_SETTINGS}:
            level = level.changed(rules)
        named = fields.get("algorithms", list[str]())
        if len(named) > 2:
            raise InputError("algorithms names one or two")
        algorithms = [{"algorithm": ALL_SETTINGS["algorithm"].parse(each)} for each in named] + [{}, {}]
        first = (before.settings[0] if before else level.settings).changed(algorithms[0])
        second = (before.settings[1] if before else first.rival()).changed(algorithms[1])
        seed = {} if self.seed is None else {"seed": self.seed}
        return Setup(level, (first.changed(shared | seed), second.changed(shared | own | seed)))

    def _legs(self, given: object, setup: Setup) -> Iterator[Leg]:
        legs = given if isinstance(given, list) else [given]
        if len(legs) > MAX_LEGS:
            raise InputError(f"it has at most {MAX_LEGS:,} parts")
        for leg in legs:
            if isinstance(leg, str):
                yield _leg(" ".join(leg.split()), setup)
            elif not isinstance(leg, dict):
                raise InputError('write it like "3 sweeps", "fall" or ["100 episodes", "fall"]')
            elif "values" in leg or "cell" in leg:
                yield _entry(Fields(leg, "cell values holding learner"), setup.level)
            else:
                yield (setup := self._setup(Fields(leg, _SETUP_KEYS), setup))


def _settings(fields: Fields, key: str) -> dict[str, Value]:
    """These are parsed like the settings in a level, so none can name a file."""
    known = [name for name in ALL_SETTINGS if name not in ALGORITHMS]
    given = fields.get(key, dict[str, Value]())
    return {name: ALL_SETTINGS[one_of(name, known, "setting")].parse(value) for name, value in given.items()}


def _leg(text: str, setup: Setup) -> Leg:
    slot, words = int(text.startswith("second: ")), text.removeprefix("second: ")
    method = setup.settings[slot].method
    if match := _COUNT.fullmatch(words):
        if int(match[1]) > MAX_STEPS:
            raise InputError(f"{words} is past the limit of {MAX_STEPS:,} steps")
        return Count(slot, int(match[1]), match[2])
    if words.startswith("go "):
        _need(not method.plans, setup.settings[slot], "has no agent to drive")
        return Go(slot, action_named(setup.level, words.removeprefix("go ")))
    event = one_of(words, [*EVENTS, "10 steps", "10 episodes", "10 sweeps"], "moment")  # the counts are suggestions
    _need(event != "settled" or method.plans, setup.settings[slot], "is no planner, so it never settles")
    _need(
        event != "improvement" or (method.plans and bool(method.greedy_in)), setup.settings[slot], "has no improvements"
    )
    return Event(slot, event)


def _need(holds: bool, settings: Settings, otherwise: str) -> None:
    if not holds:
        raise InputError(f"{settings.method.title} {otherwise}")


def _entry(fields: Fields, level: Level) -> Entry:
    s = level.state_at(cell_in(level, fields.get("cell", [])), fields.whole("holding", 0, level.layers - 1))
    slots = (fields.whole("learner", 1, 2) - 1,) if "learner" in fields else (0, 1)
    return Entry(slots, s, numbers(fields.table.get("values"), "values"))


def _view(given: object, level: Level) -> View:
    fields, usual = Fields(given, " ".join(View._fields).replace("_", "-")), View()
    return View(
        fields.word("stage", STAGES, "chart" if "chart" in fields else usual.stage),
        fields.text("overlay", 40),
        fields.word("chart", CHARTS, usual.chart),
        fields.get("exact", usual.exact),
        fields.get("paths", usual.paths),
        fields.get("side-by-side", usual.side_by_side),
        fields.whole("front", 1, 2),
        cell_in(level, fields.get("point", [])) if "point" in fields else None,
        fields.whole("holding", 0, level.layers - 1) if "holding" in fields else None,
        fields.get("agent", usual.agent),
        fields.get("trail", usual.trail),
    )
