import pytest

from tests.ui.user import User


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
