"""Random keys, clicks, resizes, drops and outside changes to files, under a guard that no work is lost.

For a long run: `python -m tests.ui.monkey 100000 [SEED] [files | worlds]`.
"""

import os
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from algorithms.methods import METHODS
from simulator.ui.actions.settings import choose_algorithm
from simulator.ui.screens.editor.mode import Editor
from simulator.ui.window.keys import window_keys
from simulator.world.loading import shipped_levels
from tests.ui.guard import Guard
from tests.ui.user import User

ODD_LEVELS = {
    "row": "S...T",
    "cell": "S",
    "endless": "S..\n...",
    "walled": "S#.\n##T",
    "ringed": "XXX.\nXSX.\nXXXT",
    "zero": "step: 0\npit: 0\nterminal: 0\nS.X\n..T",
    "huge": "step: -1e100\npit: -1e100\nterminal: 1e100\nS.X\n..T",
    "tiny": "step: -1e-200\nterminal: 1e-200\npit: 0\nS.X\n..T",
    "paying": "step: 1\nslip: 1\nS.X\nS.T",
    "myopic": "title: a\x07b\x1b[1m $x$ <b>\ngamma: 0\nepsilon: 1\npayout: exit\nS.X\n..T",
    "tall": "S.\n" + "..\n" * 40 + ".T",
    "large": "slip: 0.1\ngamma: 0.9\nS" + "." * 59 + "\n" + ("." * 29 + "#X" + "." * 29 + "\n") * 30 + "." * 59 + "T",
    "everything": "moves: 9\nslip: 0.1\ngusts: 0.3\nwind: 0 1 0 2\nbump: -1 +- 2\nwalls: [0,0]-[0,1]\nends: items\n"
    "k: key\nD: door\nC: chest 1 or 5\ni: item\nA: jump a\n\nSA.i\nk.XD\nCa.T\n\nafter 5 steps:\n.A#i\nkS.D\n.a.T\n"
    "\nafter 2 episodes:\n...S\n.X..\nT..k",
    "line": "moves: 2\npayout: exit\ni: item\n\nT.iS.iT",
    "broken": "S..\n.?T",
}
MORE_KEYS = (
    ["return"] * 8 + ["up", "down", "left", "right"] * 5 + [*"1234567789", "ctrl+z", "ctrl+y", "ctrl+n", "backspace"]
)
MORE_KEYS += ["ctrl+left", "ctrl+right", "ctrl+up", "ctrl+down", "escape", "escape", "f2", "f3"]
TYPED = [
    "0",
    "1",
    "0.5",
    "-3",
    "1e100",
    "20",
    "1/k",
    "nan",
    "",
    "a b",
    "usual",
    "7",
    "-12 or 10",
    "0 +- 1",
    "8",
    "none",
]
SIZES = [(900, 600), (1280, 720), (1920, 1080), (600, 900), (320, 200), (40, 30), (1, 1), (1500, 120)]


FILE_KEYS = ["b", "b", "shift+b", "end", "n", "n", "e", "r", "ctrl+s", "ctrl+s", "ctrl+z", "ctrl+z", "ctrl+y", "escape"]
FILE_KEYS += ["return", "return", "l", "d", "2", "3", "ctrl+n", "ctrl+shift+s", "f2", "ctrl+right", "7", "7", "7"]
FILE_KEYS += ["8", "9", "down", "right"]

MAX_LAYERS = 64  # a level with more is slow as plain Python, and is soon left
NEW_WORLDS = ["everything.txt"] * 3 + ["line.txt", "key-and-door.txt", "jump-grid.txt", "windy-gusts.txt"]
NEW_WORLDS += ["blocking-maze.txt", "noisy-grid.txt", "random-walk.txt"]
EDITS = [*"123456", *["7", "7 7", "7 7 7"] * 3, "8", "9", "9 return", "9 down left", "return", "return right", "="]
EDITS += ["left", "right", "ctrl+z", "ctrl+y", "ctrl+s", "ctrl+left", "ctrl+right", "ctrl+up", "ctrl+down"]
EDITS += [f"8{' down' * row} {way}" for row in range(3, 9) for way in ("left", "right")]
TRIALS = [
    *"bbcxqvytgi",
    "shift+b",
    "end",
    "shift+h",
    "d up left 9 5 right",
    "d right right b left",
    "z 1 return 1 return",
]
TRIALS += ["o down down right", "o up left", "o up up right", "d ctrl+s", "d ctrl+z", "tab", "z 1 return 1 return"]


def run_files_monkey(events, seed):
    """Only edits, rewinds, saves, reloads and leaves, so that their orders are well covered. Returns the guard."""
    rng, paths = random.Random(seed), [Path("one.txt"), Path("two.txt")]
    for path in paths:
        path.write_text("# Keep me.\n....\n....\nS..T\n", encoding="utf-8")
    user = User(paths[0], size=(640, 400)).press("space", "e")
    guard = Guard(user)
    for number in range(events):
        roll, path = rng.random(), rng.choice(paths)
        with guard.watching():
            if roll < 0.8:
                user.press(rng.choice(FILE_KEYS))
            elif roll < 0.83:
                user.drop(path)
            elif roll < 0.86:
                user.type(path.name)
            elif not user.app.dialog:
                user.press("n").click(_on_map(user, rng))
        if rng.random() < 0.04:
            rows = ["".join(rng.choices("..#X", k=4)) for _ in range(2)]
            guard.write(path, f"title: {number}\ngamma: {rng.choice((0.9, 1))}\n.{rows[0]}\n.{rows[1]}\nS...T\n")
        with guard.watching():
            user.app.running = True
            if rng.random() < 0.8:
                user.check_file()
            if not user.app.mode and rng.random() < 0.3 and not user.app.dialog:
                user.press("e")
    return guard


def run_monkey(events, seed, worlds=False):
    """In the current folder, which it fills with files. Returns the longest event, in seconds, and the screens seen.

    With `worlds` it keeps building levels in the editor, and trying them with every method and screen.
    """
    rng, user, seen, longest = random.Random(seed), User(), set(), (0.0, "")
    for name, text in ODD_LEVELS.items():
        Path(f"{name}.txt").write_text(text, encoding="utf-8")
    for path in shipped_levels().values():
        shutil.copy(path, path.name)
    names = [
        name for key in window_keys(user.app) for name in key.names.split() if name not in ("f11", "?")
    ] + MORE_KEYS
    guard = Guard(user)
    for _ in range(events):
        began = time.perf_counter()
        with guard.watching():
            did = _build(user, rng) if worlds and rng.random() < 0.8 else _act(user, rng, names)
        user.app.running = True
        with guard.watching():
            user.app.advance(0.05, 0.001)
            user.wait(0)
        seen |= {type(user.app.mode).__name__, type(user.app.dialog).__name__, user.app.runner.method.name}
        longest = max(longest, (time.perf_counter() - began, f"{did} on {user.session.level.title}"))
    user.app.open(None)
    return longest, seen


def _on_map(user, rng):
    rect = user.window.boards.rects.get(user.app.display.shown) or user.window.ui.canvas.surface.get_rect()
    return rng.randrange(rect.left, rect.right), rng.randrange(rect.top, rect.bottom)


def _build(user, rng):
    roll, app = rng.random(), user.app
    if app.dialog:
        user.press(did := rng.choice(("return", "escape", "d"))) if roll < 0.5 else user.type(did := rng.choice(TYPED))
    elif roll < 0.06:
        with app.reporting():
            choose_algorithm(app, did := rng.choice(list(METHODS)))
    elif roll < 0.08 or user.session.level.layers > MAX_LAYERS:
        user.drop(did := rng.choice([*map(Path, NEW_WORLDS), *sorted(Path().glob("*.cliffwalk"))[-2:]]))
    elif roll < 0.2:
        user.learn(did := rng.choice((1, 3, 20, 150)))
    elif roll < 0.45:
        user.press(*(did := rng.choice(TRIALS)).split())
    elif not isinstance(app.mode, Editor):
        user.press(did := "e")
    elif roll < 0.7:
        user.drag(*(did := [_on_map(user, rng) for _ in range(rng.choice((1, 1, 2)))]))
    else:
        user.press(*(did := rng.choice(EDITS) + " down" * rng.randrange(3)).split())
    return did


def _act(user, rng, names):
    roll, (width, height) = rng.random(), user.window.ui.canvas.surface.get_size()
    points = [(rng.randrange(width), rng.randrange(height)) for _ in range(3)]
    if roll < 0.62:
        user.press(did := rng.choice(names))
    elif roll < 0.87:
        user.drag(*(did := points[: rng.choice((1, 1, 1, 3))]))
    elif roll < 0.92:
        user.move(did := points[0])
    elif roll < 0.96:
        user.scroll(did := rng.choice((-1, 1)))
    elif roll < 0.98:
        user.type(did := rng.choice(TYPED))
    elif roll < 0.99:
        user.resize(did := rng.choice(SIZES[:2] * 4 + SIZES))
    else:
        files = sorted(path for path in Path().iterdir() if path.suffix != ".png" or path.stem.endswith("-1"))
        user.drop(did := rng.choice([*files, Path(), Path("missing.txt")]))
    return did


if __name__ == "__main__":
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        count, seed = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
        print(
            run_files_monkey(count, seed).counts
            if "files" in sys.argv
            else run_monkey(count, seed, "worlds" in sys.argv)
        )
