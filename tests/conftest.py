import pytest

from simulator.session.stride import Engine


@pytest.fixture
def plain(monkeypatch):
    """Run every kernel as plain Python, even those that an earlier test has compiled."""
    monkeypatch.setattr(Engine, "__call__", lambda engine, *arguments: engine.plain(*arguments))
    monkeypatch.setattr(Engine, "prepare", lambda engine, *arguments: None)
