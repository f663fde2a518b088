import pytest

from simulator.ui.drawing.widgets import Ui
from tests.ui.user import User

SMALLEST = 13  # pixels of type


@pytest.fixture
def open_window(plain, monkeypatch, tmp_path):
    """Opens an invisible window, in a folder of its own."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    return User


@pytest.fixture
def user(open_window):
    return open_window()


@pytest.fixture
def own_level(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("# Keep me.\ntitle: Mine\nepsilon: 0.2\n\n....\n....\nSXXT\n", encoding="utf-8")
    return path


@pytest.fixture
def faults(monkeypatch):
    """A function that lists what is wrong with the text in a user's window."""
    cut, label, paragraph = [], Ui.label, Ui.paragraph

    def watched_label(ui, text, at, size, *colour, room=1e5, bold=False, **rest):
        if ui.width(text, size, bold) > room:
            cut.append(text)
        return label(ui, text, at, size, *colour, room=room, bold=bold, **rest)

    def watched_paragraph(ui, text, rect, size, colour=None, bold=False):
        if text and ui.paragraph_height(text, size, rect.width, bold) > rect.height:
            cut.append(text)
        return paragraph(ui, text, rect, size, colour, bold)

    monkeypatch.setattr(Ui, "label", watched_label)
    monkeypatch.setattr(Ui, "paragraph", watched_paragraph)

    def find(user):
        user.app.clear_message()
        user.app.pace.phase = 1.0
        user.loop.input.poll()
        cut.clear()
        texts = user.written()
        if user.app.dialog or user.app.pointed:  # these lie over the rest
            texts = [each for each in texts if each.clip == texts[-1].clip]
        assert texts
        found = [f"cut short: {text}" for text in dict.fromkeys(cut)]
        found += [f"{each.size} px: {each.text}" for each in texts if each.size < SMALLEST]
        found += [f"clipped: {each.text}" for each in texts if not each.clip.contains(each.rect)]
        cores = [each.rect.inflate(-2, -2) for each in texts]
        for index, each in enumerate(texts):
            found += [
                f"overlap: {texts[other].text} | {each.text}" for other in each.rect.collidelistall(cores[:index])
            ]
        return found

    return find
