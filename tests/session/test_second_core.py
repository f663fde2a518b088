"""Compiling on the other cores."""

import pytest

from algorithms.jit.compiler import Compilable, available
from simulator.session import second_core
from simulator.session.learners import Learners
from tests.session.support import YARD, settings_on


@pytest.mark.skipif(not available(), reason="needs Numba")
def test_another_process_leaves_its_share_on_disk(monkeypatch):
    setups = [(YARD, settings_on(YARD, name)) for name in ("sarsa", "q-learning")]
    mine, theirs = codes = [Compilable(code.plain, code._variant) for code in (Learners(*each).code for each in setups)]
    with monkeypatch.context() as patch:
        patch.setattr(Compilable, "on_disk", lambda self: False)
        second_core.share_compiling(dict(zip(codes, setups, strict=True)), cores=2)
    assert mine.elsewhere is None
    theirs.elsewhere.result(120)
    assert theirs.on_disk() and not Compilable(theirs.plain, "never compiled").on_disk()
