"""Lists to choose from: algorithms, levels, and every key."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pygame import Rect

from algorithms.methods import METHODS, OWN_METHODS
from simulator.session.snapshot.file import SUFFIX
from simulator.ui.actions import files as filing
from simulator.ui.actions import settings as tuning
from simulator.ui.drawing.theme import LEARNERS, WHITE
from simulator.ui.drawing.widgets import Action, Ui, columns, take_left, take_right, take_top
from simulator.ui.state.screen import Key, Screen, key
from simulator.world.loading import SHIPPED, load_level, shipped_levels

if TYPE_CHECKING:
    from simulator.ui.state.app import App

ROW = 27
MAX_FILES = 200


class Entry(NamedTuple):
    name: str
    detail: str
    group: str
    action: Action


class Menu(Screen):
    opener, width = "", 700

    def __init__(self, app: "App", title: str, entries: Sequence[Entry], chosen: int = 0) -> None:
        super().__init__(app)
        self.title, self.entries, self.chosen, self.first = title, entries, chosen, 0

    def bindings(self) -> Sequence[Key]:
        return [
            key("↑", "up", "", partial(self.scroll, -1), repeats=True),
            key("↓", "down", "", partial(self.scroll, 1), repeats=True),
            key("Enter", "return space", "", lambda: self.choose(self.chosen)),
            key("", self.opener, "", self.dismiss),
        ]

    def scroll(self, by: int) -> None:
        self.chosen = (self.chosen + by) % len(self.entries)

    def choose(self, index: int) -> None:
        self.dismiss()
        self.entries[index].action()

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(self.width), ui.px(ROW) * len(self.entries) + ui.px(64)

    def draw(self, ui: Ui, rect: Rect) -> None:
        room = max(1, (rect.height - ui.px(56)) // ui.px(ROW))
        more = f" ({self.chosen + 1} of {len(self.entries)})" if room < len(self.entries) else ""
        inside = self.frame(ui, rect, self.title + more)
        self.first = min(max(self.first, self.chosen - room + 1), self.chosen)
        for index, entry in islice(enumerate(self.entries), self.first, self.first + room):
            row, chosen = take_top(inside, ui.px(ROW)), index == self.chosen
            if ui.clickable(row, partial(self.choose, index)) or chosen:
                ui.fill(LEARNERS[self.app.display.shown] if chosen else ui.theme.raised, row)
            row.inflate_ip(-ui.px(20), 0)
            name, group = take_left(row, ui.px(185)), take_right(row, ui.px(90))
            quiet = WHITE if chosen else ui.theme.quiet
            ui.label(entry.name, name.midleft, 14, WHITE if chosen else None, room=name.width - ui.px(8), bold=True)
            ui.label(entry.detail, row.midleft, 13, quiet, room=row.width)
            if index == self.first or entry.group != self.entries[index - 1].group:
                ui.label(entry.group, group.midright, 12, quiet, room=group.width, anchor="right")


class AlgorithmMenu(Menu):
    opener = "a"

    def __init__(self, app: "App") -> None:
        methods = METHODS | OWN_METHODS
        entries = [
            Entry(
                each.title,
                each.summary,
                each.family if each.built_in else "your own",
                partial(tuning.choose_algorithm, app, name),
            )
            for name, each in methods.items()
        ]
        title = f"Algorithm in place of {app.runner.method.title}"
        super().__init__(app, title, entries, list(methods).index(app.runner.settings.algorithm))


class LevelMenu(Menu):
    opener, width = "l", 1040

    def __init__(self, app: "App") -> None:
        here = app.document.path.resolve() if app.document.path else None
        folders = {here.parent if here else SHIPPED, Path.cwd()} - {SHIPPED}
        paths, entries = [*shipped_levels().values()], []
        for path in paths:
            level = load_level(path)
            entries.append(Entry(level.title, level.note, "shipped", partial(filing.open_file, app, path)))
        for path in [path for folder in sorted(folders) for path in _openable(folder)]:
            group = "snapshot" if path.suffix.lower() == SUFFIX else "file"
            paths.append(path)
            entries.append(Entry(path.name, str(path.parent), group, partial(filing.open_file, app, path)))
        super().__init__(
            app, "Open a level, or drop a file on the window", entries, paths.index(here) if here in paths else 0
        )


def _openable(folder: Path) -> list[Path]:
    with suppress(OSError):
        files = (path for path in folder.iterdir() if path.suffix.lower() in (".txt", SUFFIX))
        return sorted(islice(files, MAX_FILES), key=lambda path: (path.suffix != ".txt", path.name))
    return []


class Help(Screen):
    """Each line is also a button."""

    def __init__(self, app: "App", groups: dict[str, Sequence[Key]]) -> None:
        super().__init__(app)
        self.groups = groups

    def bindings(self) -> Sequence[Key]:
        listed = [each for group in self.groups.values() for each in group]
        return [each._replace(action=partial(self.run, each)) for each in listed]

    def run(self, pressed: Key, app: "App") -> None:
        self.dismiss()
        if not {"h", "escape"} & set(pressed.names):
            pressed.action(app)

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(1040), ui.px(ROW) * max(map(len, self.groups.values())) + ui.px(130)

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside = self.frame(ui, rect, "Keys: press one, or click it")
        mouse = (
            "Point at a cell for its exact values. Click the chart to go to an episode. Scroll to zoom; drag to pan."
        )
        ui.label(mouse, (inside.left, inside.bottom - ui.px(12)), 13, ui.theme.quiet, room=inside.width)
        height = min(ui.px(ROW), (inside.height - ui.px(56)) // max(map(len, self.groups.values())))
        for (heading, keys), column in zip(
            self.groups.items(), columns(inside, [1] * len(self.groups), ui.px(12)), strict=True
        ):
            ui.label(heading, take_top(column, ui.px(26)).midleft, 12, ui.theme.quiet, bold=True)
            caps = max(ui.cap_width(each.cap) for each in keys) + ui.px(12)
            for each in keys:
                row = take_top(column, height)
                if ui.clickable(row, partial(self.run, each, self.app)):
                    ui.fill(ui.theme.page, row)
                ui.key_cap(each.cap, (row.left + ui.px(2), row.centery), each.lit(self.app))
                ui.label(each.help, (row.left + caps, row.centery), 13, room=row.width - caps)
