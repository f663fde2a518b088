"""Checks that a user at the window loses no work, from the files and the screen and not from the window's own records.

A map's history is the set of all the maps that it was made from, by an edit, an undo or a reload.
"""

from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from simulator.errors import InputError
from simulator.session.timeline import Session
from simulator.ui.actions import files
from simulator.ui.dialogs.prompts import Confirm
from simulator.world.format.parse import parse_level
from simulator.world.format.writing import level_text


class Look:
    """A level, equal to those with the same title, note and world."""

    def __init__(self, level):
        self.level = level

    def __hash__(self):
        return hash((self.level.title, self.level.note, self.level.kinds.tobytes()))

    def __eq__(self, other):
        return isinstance(other, Look) and hash(self) == hash(other) and self.level.same_world(other.level)


def look_in(path, content):
    try:
        return Look(parse_level(content.decode(), path.name))
    except (InputError, UnicodeDecodeError):
        return None


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


class Guard:
    def __init__(self, user):
        self.app, self.files, self.counts = user.app, contents(), Counter()
        self.histories = {}
        self.latest = {}  # for each document, the look after an edit that is in no file
        self.answers = []

    def write(self, path, text):
        """As a text editor does."""
        path.write_text(text, encoding="utf-8")
        self.files[path] = path.read_bytes()

    def history(self, level):
        return self.histories.setdefault(level, {Look(level)})

    @contextmanager
    def watching(self):
        app, document, self.answers = self.app, self.app.document, []
        change, answer, shown = Session.change, Confirm.answer, app.session.level

        def note_change(session, setup, label):
            before = shown if label in ("undo", "redo") else session.level  # an undo may bring back another run
            change(session, setup, label)
            self.histories[setup.level] = self.history(before) | {Look(setup.level)}
            if label == "edit":
                self.latest[app.document] = setup.level
                self.counts["edits"] += 1
                assert look_in(Path("edit"), level_text(setup.level).encode()) == Look(setup.level), "cannot be saved"
            elif label in ("undo", "redo"):
                self.latest.pop(app.document, None)
            elif label == "reload":
                self.check_dropping(app.document, "Load the file")
                self.counts["reloads"] += 1

        def note_answer(question, index):
            self.answers.append(list(question.answers)[index])
            answer(question, index)

        with mock.patch.object(Session, "change", note_change), mock.patch.object(Confirm, "answer", note_answer):
            yield
        self.check_files(document, shown)
        if app.document is not document or not app.running:
            self.check_dropping(document, "Discard")
            self.counts["leavings"] += 1
        if "Load the file" in self.answers and not app.message.is_error:
            self.latest.pop(document, None)
        self.check_mark()

    def check_files(self, document, shown):
        """A file is replaced unasked only by a map that was made from the one it held."""
        before, self.files = self.files, contents()
        assert before.keys() <= self.files.keys()
        edit = self.latest.get(document)
        for path, content in self.files.items():
            if content == before.get(path):
                continue
            if path.suffix == ".toml":  # a lesson is only ever added to
                assert content.startswith(before.get(path, b"")), f"{path} was overwritten"
                continue
            written = look_in(path, content)
            if edit and (written == Look(edit) or (written == Look(shown) and self.made_from(shown, edit))):
                self.latest.pop(document, None)
            if path in before and "Replace" not in self.answers:
                sources = [level for level in self.histories if Look(level) == written] + [shown]
                held = look_in(path, before[path])
                assert any(held in self.history(level) for level in sources), f"{path} was overwritten"
                self.counts["saves"] += 1
            self.counts["replacements"] += "Replace" in self.answers

    def made_from(self, level, earlier):
        return Look(earlier) in self.history(level)

    def check_dropping(self, document, consent):
        """The latest edit is left behind only if the level's file has held it, or the user has agreed."""
        edit = self.latest.pop(document, None)
        if edit and consent not in self.answers:
            assert Look(edit) == Look(document.saved), "an edit was dropped"

    def check_mark(self):
        """Once the window has had a look at the file, a map that differs from it is marked."""
        path = self.app.document.path
        if self.app.next_file_check and path in self.files and self.app.document._seen == self.files[path]:
            differs = look_in(path, self.files[path]) != Look(self.app.session.level)
            assert not (differs and files.is_saved(self.app)), "a map that is in no file is not marked"
