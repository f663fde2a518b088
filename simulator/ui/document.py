"""The level file behind the run: what has been edited, what is saved, and whether the file has changed."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from simulator.files import replacing
from simulator.world.level import Level
from simulator.world.loading import SHIPPED, load_level
from simulator.world.writing import level_text

MOST_UNDO_CELLS = 20_000_000
MOST_UNDOS = 500


class Document:
    def __init__(self, level: Level, path: Path | None = None, on_disk: Level | None = None) -> None:
        """`on_disk` is the level as the file has it, if flags have changed `level`."""
        self.path, self.on_disk = path, on_disk or level
        self.saved = self.edited = level
        self._undone: list[Level] = []
        self._done: list[Level] = []
        self._stamp = self._seen = self._stamp_now()

    @property
    def unsaved(self) -> bool:
        return self.edited is not self.saved

    @property
    def is_users_own(self) -> bool:
        """Whether saving may write to `path` without asking: it is no shipped level, and nobody else has changed it."""
        return self.path is not None and self.path.resolve().parent != SHIPPED and self._stamp == self._stamp_now()

    @property
    def stem(self) -> str:
        """A safe start for the names of files made from this level."""
        words = re.findall(r"\w+", self.path.stem if self.path else self.edited.title.lower())
        return "-".join(words)[:40] or "level"

    def record(self, before: Level, after: Level) -> None:
        if before.cells is not self.edited.cells:  # edited from the past: the later map can still be had by undoing
            self._done.append(self.edited)
        as_edited = before.cells is self.edited.cells and before.rules == self.edited.rules
        self._done.append(self.edited if as_edited else before)
        del self._done[: -min(MOST_UNDOS, MOST_UNDO_CELLS // after.cells.size)]
        self.edited, self._undone = after, []

    def travel(self, shown: Level, back: bool) -> Level | None:
        """Undo or redo, from the map on the screen. Returns the level to go over to, if there is one."""
        latest = self.edited
        self._go_to(shown)
        if not (self._done if back else self._undone):
            self._go_to(latest)
            return None
        self._step(back)
        return self.edited

    def _go_to(self, shown: Level) -> None:
        """Rewinding the run past an edit counts as undoing it."""
        for back, stack in ((True, self._done), (False, self._undone)):
            while shown.cells is not self.edited.cells and any(each.cells is shown.cells for each in stack):
                self._step(back)

    def _step(self, back: bool) -> None:
        source, sink = (self._done, self._undone) if back else (self._undone, self._done)
        sink.append(self.edited)
        self.edited = source.pop()

    def save(self, level: Level, path: Path) -> None:
        text = level_text(level, str(path))
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", newline="")
        self._go_to(level)
        self.path, self.on_disk = path, replace(level, text=text)
        self.saved = self.edited = level
        self._stamp = self._seen = self._stamp_now()

    def changed_on_disk(self) -> bool:
        """True once for each change that someone else makes. A file that is gone for a moment is no change."""
        stamp = self._stamp_now()
        fresh = stamp not in (None, self._stamp, self._seen)
        self._seen = stamp
        return fresh

    def read_again(self) -> Level:
        assert self.path is not None
        stamp, level = self._stamp_now(), load_level(self.path)
        self._stamp, self.on_disk = stamp, level
        return level

    def _stamp_now(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat() if self.path else None
        except OSError:
            return None
        return (status.st_mtime_ns, status.st_size) if status else None


def unused_path(stem: str, suffix: str) -> Path:
    """A name in the current folder that no file has."""
    return next(path for number in count(1) if not (path := Path(f"{stem}-{number}{suffix}")).exists())
