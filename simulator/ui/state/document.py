"""The level file behind the run: what has been edited, what is saved, and whether the file may be replaced.

A rewind can put any earlier level on the screen, so nothing here is a flag. Each answer comes from comparing a level
with the file, and from which level was made from which.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from weakref import WeakKeyDictionary

from simulator.errors import InputError
from simulator.files import replacing
from simulator.settings import Settings
from simulator.world.format.parse import LARGEST_FILE
from simulator.world.format.writing import level_text
from simulator.world.level import Level
from simulator.world.loading import SHIPPED

MAX_UNDO_CELLS = 20_000_000
MAX_UNDOS = 500


@dataclass(eq=False)
class _Version:
    """Stands for a level in the tree of changes, without keeping its map in memory."""

    parent: "_Version | None" = None


class Document:
    def __init__(
        self, level: Level, path: Path | None = None, on_disk: Level | None = None, legend: Sequence[str] = ()
    ) -> None:
        """`on_disk` is the level as the file has it, if flags have changed `level`. It was read with `legend`."""
        self.path, self.on_disk, self.legend = path, on_disk or level, legend
        self.saved = level  # the run's level when it was last opened, reloaded or saved
        self.edited = level  # after the latest edit, which a rewind may have taken off the screen
        self._undone: list[Level] = []
        self._done: list[Level] = []
        self._versions = WeakKeyDictionary[Level, _Version]()
        self._edits = WeakKeyDictionary[Level, object]()  # a mark of the last edit that went into each
        self._content = self._seen = self.content_now()  # the file's bytes when read, and when last checked

    @property
    def unsaved(self) -> bool:
        """Whether leaving would lose work: an edit, or a level whose file is gone."""
        return not same_level(self.edited, self.saved) or (self._seen is None and self._content is not None)

    def is_filed(self, level: Level, settings: Settings) -> bool:
        """Whether the file holds this level with these settings."""
        unchanged = self._seen == self._content and not self.legend
        return unchanged and same_level(level, self.on_disk) and settings == self.on_disk.settings

    def objection(self, level: Level, outdated: bool) -> str:
        """Why saving must ask for a name, or "". `outdated` says that the file has newer settings than the run."""
        if self.path is None:
            return "This level has no file yet."
        if self.path.resolve().parent == SHIPPED:
            return "A shipped level is saved under a new name."
        if self.legend:
            return f"{self.path.name} was read with a legend that it lacks. To replace it, type its path."
        if self.content_now() not in (None, self._content):
            return f"{self.path.name} has been changed elsewhere. To replace it anyway, type its path."
        if outdated or not self.follows_file(level):
            return f"{self.path.name} is newer than what is on the screen. To replace it anyway, type its path."
        return ""

    def follows_file(self, level: Level) -> bool:
        """Whether this level was made from the file's latest version, and not from an earlier one."""
        return level.text == self.saved.text and self._descends(level, self.saved)

    def hides_edits(self, shown: Level) -> bool:
        """Whether the run has gone back to before an unsaved edit."""
        return self.unsaved and not self._descends(shown, self.edited) and not same_level(shown, self.edited)

    @property
    def stem(self) -> str:
        """A safe start for the names of files made from this level."""
        words = re.findall(r"\w+", self.path.stem if self.path else self.edited.title.lower())
        return "-".join(words)[:40] or "level"

    def derive(self, before: Level, after: Level) -> None:
        """Note that one level was made from another, in any way."""
        if after is not before:
            self._edits.setdefault(after, self._edit_of(before))
            self._versions[after] = _Version(self._version(self.saved if same_level(after, self.saved) else before))

    def _version(self, level: Level) -> _Version:
        return self._versions.setdefault(level, _Version())

    def _descends(self, level: Level, ancestor: Level) -> bool:
        version: _Version | None = self._version(level)
        wanted = self._version(ancestor)
        while version and version is not wanted:
            version = version.parent
        return version is wanted

    def record(self, before: Level, after: Level) -> None:
        """An edit, which can be undone."""
        if not (self._descends(before, self.edited) or same_level(before, self.edited)):
            self._done.append(self.edited)  # edited from the past: the later map can still be had by undoing
        self._done.append(before)
        del self._done[: -min(MAX_UNDOS, MAX_UNDO_CELLS // (after.cells.size * len(after.maps)))]
        self._edits[after] = object()
        self.edited, self._undone = after, []

    @contextmanager
    def travelling(self, shown: Level, back: bool) -> Iterator[Level]:
        """Undo or redo, from the map on the screen. Gives the level to go over to; if that fails, nothing has moved."""
        kept = self.edited, self._done.copy(), self._undone.copy()
        try:
            self._go_to(shown)
            if not (self._done if back else self._undone):
                raise InputError(f"There is nothing to {'undo' if back else 'redo'}.")
            self._step(back)
            target = self.edited
            self.edited = replace(target)  # a new version, as undoing is deliberate and rewinding may not be
            self._edits[self.edited] = self._edit_of(target)
            yield self.edited
        except InputError:
            self.edited, self._done, self._undone = kept
            raise
        self.derive(shown, self.edited)

    def _go_to(self, shown: Level) -> None:
        """Rewinding the run past an edit counts as undoing it."""
        wanted = self._edit_of(shown)
        for back, stack in ((True, self._done), (False, self._undone)):
            while self._edit_of(self.edited) is not wanted and any(self._edit_of(each) is wanted for each in stack):
                self._step(back)

    def _edit_of(self, level: Level) -> object:
        return self._edits.setdefault(level, object())

    def _step(self, back: bool) -> None:
        source, sink = (self._done, self._undone) if back else (self._undone, self._done)
        sink.append(self.edited)
        self.edited = source.pop()

    def save(self, level: Level, filed: Level, path: Path) -> None:
        """Write `filed`, which is the run's `level` with its settings. Edits that it lacks stay unsaved."""
        content = level_text(filed, str(path)).encode()
        with replacing(path) as draft:
            draft.write_bytes(content)
        if self._descends(level, self.edited):
            self.edited = level
        elif path != self.path and not self.unsaved:  # the later map is safe in the old file
            self._go_to(level)
            self.edited = level
        self.path, self.on_disk, self.saved, self.legend = path, filed, level, ()
        self._content = self._seen = content

    def reloaded(self, before: Level, after: Level, on_disk: Level, content: bytes | None) -> None:
        """The run has gone over to `after`, which was made from a file with this content."""
        if after is not before:
            self.record(before, after)
        self.saved = self.edited = after
        self.legend = self.legend_for(content)
        self.on_disk, self._content, self._seen = on_disk, content, content

    def legend_for(self, content: bytes | None) -> list[str]:
        """The legend, without the symbols that this new content of the file has come to define itself."""
        added = set((content or b"").splitlines()) - set((self._content or b"").splitlines())
        defined = {line.partition(b":")[0].strip().decode("utf-8-sig", "replace") for line in added if b":" in line}
        return [line for line in self.legend if line.partition(":")[0].strip() not in defined]

    def changed_on_disk(self) -> bool:
        """True once for each change that someone else makes. A file that is gone for a moment is no change."""
        content = self.content_now()
        fresh = content not in (None, self._content, self._seen)
        self._seen = content
        return fresh

    def content_now(self) -> bytes | None:
        """None if there is no file. A file that cannot be read is taken to be empty."""
        try:
            if not (self.path and self.path.is_file()):
                return None
            with self.path.open("rb") as file:
                return file.read(LARGEST_FILE + 1)
        except OSError:
            return b""


@lru_cache(maxsize=4)
def same_level(a: Level, b: Level) -> bool:
    """Whether the map, the rules, the title and the note are the same, however they are written."""
    return (a.title, a.note) == (b.title, b.note) and a.same_world(b)


def unused_path(stem: str, suffix: str) -> Path:
    """A name in the current folder that no file has."""
    return next(path for number in count(1) if not (path := Path(f"{stem}-{number}{suffix}")).exists())
