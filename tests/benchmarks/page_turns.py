"""The slowest page turn of each lesson, with nothing compiled yet: `xvfb-run python -m tests.benchmarks.page_turns`."""

import os
import subprocess
import sys
import tempfile
import time

from simulator.lessons.reader import load_lesson, shipped_lessons
from tests.benchmarks.window import ROOT, watch
from tests.ui.user import User


def slowest_turn(path):
    """Forwards, with half a second on each page, and then straight back."""
    user, waits = User(), []
    user.drop(path)
    user.until(lambda: not user.app.lesson.wanted)
    turns = sum(1 + bool(scene.hide) for scene in load_lesson(path).scenes) - 1
    for key in ["pagedown"] * turns + ["pageup"] * turns:
        watch(user, 0.5 if key == "pagedown" else 0.01)
        began = time.perf_counter()
        user.press(key).until(lambda: not user.app.lesson.wanted)
        waits.append(time.perf_counter() - began)
    return max(waits)


def rows():
    for name, path in shipped_lessons().items():
        with tempfile.TemporaryDirectory() as cache:
            command, environment = [sys.executable, "-m", __spec__.name, path], os.environ | {"NUMBA_CACHE_DIR": cache}
            printed = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
        yield f"The slowest page turn of `{name}`", printed.splitlines()[-1], "", ""


if __name__ == "__main__":
    if sys.argv[1:]:
        print(f"{slowest_turn(sys.argv[1]):.2f} s")
    else:
        print(*(" | ".join(row) for row in rows()), sep="\n")
