"""Typing values into a cell."""

import re

import numpy as np

from simulator.errors import InputError
from simulator.explain.numbers import place
from simulator.session.timeline import Entry
from simulator.settings import LARGEST_REWARD, Setting
from simulator.ui.board.display import state_in_hand
from simulator.ui.dialogs.prompts import Prompt
from simulator.ui.state.app import App

VALUE = Setting("a value", 0.0, "", limits=(-LARGEST_REWARD, LARGEST_REWARD))


def type_values(app: App) -> None:
    """Into the cell under the pointer, or else the agent's, for the runners that changes apply to."""
    runner, shown = app.runner, app.display.shown
    level, method = runner.level, runner.method
    s = level.state_at(app.pointed, app.display.holding_for(runner)) if app.pointed else state_in_hand(runner)
    if not runner.row_length:
        raise InputError(f"{method.title} keeps no table here to type in.")
    if not runner.mdp.acts_in(s):
        raise InputError(f"No move is made from {place(level.cell(s))}, so it has no values. Point at another cell.")
    values_of = runner.state_values if method.has_state_values else runner.action_values
    old: list[float] = values_of(np.array([s], np.uint32)).ravel().tolist()
    moves, written = [each.name for each in level.actions], [f"{value:.6g}" for value in old]

    def accept(text: str) -> None:
        words = re.split(r"[,;]?\s+|;", text.strip().lower())
        if len(words) == 2 and words[0] in moves and len(old) > 1:
            words = [words[1] if move == words[0] else each for move, each in zip(moves, written, strict=True)]
        if len(words) != len(old):
            raise InputError(advice)
        values = [old[a] if word == written[a] else float(VALUE.parse(word)) for a, word in enumerate(words)]
        if not np.isfinite(values).all():
            raise InputError("each value must be finite")
        app.session.enter(Entry((shown, 1 - shown) if app.both else (shown,), s, tuple(values)))
        app.goal, app.pace.paused, app.pace.tour = None, True, None

    advice = f"Type {len(old)} numbers with spaces between, for {', '.join(moves)}. Or type one move: {moves[0]} 5"
    advice = advice if len(old) > 1 else "Type one number."
    app.ask(Prompt(f"{method.table} at {place(level.cell(s))}", "  ".join(written), accept, advice=advice))
