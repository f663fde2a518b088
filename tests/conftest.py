import gc

import pytest

from algorithms.jit.compiler import Compilable
from simulator.session import runner

gc.set_threshold(100_000)  # Numba makes so many objects that collecting as usual slows the tests


@pytest.fixture
def plain(monkeypatch):
    """Run every loop as plain Python, even those that an earlier test has compiled."""
    hidden = property(lambda code: None, lambda code, twin: vars(code).update(fast=twin))
    monkeypatch.setattr(Compilable, "fast", hidden, raising=False)
    monkeypatch.setattr(Compilable, "decided", True)
    monkeypatch.setattr(runner, "_COMPILING", {})
