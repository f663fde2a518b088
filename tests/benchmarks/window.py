"""Times the window, through its own frame loop, on a display: `xvfb-run python -m tests.benchmarks.window`."""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from simulator.ui.state.pace import Pace
from tests.ui.user import User

ROOT = Path(__file__).parents[2]
TOP_SPEED = ["+"] * 12

# Starts the program as usual, and leaves as soon as a frame is on the screen.
UNTIL_FIRST_FRAME = """
import os, sys
from simulator.commands.main import main
from simulator.ui.window.loop import FrameLoop
show = FrameLoop.show
FrameLoop.show = lambda loop: (show(loop), os._exit(0))
main(sys.argv[1:])
"""


def large_level(folder, kind, side=1000):
    """Open, slippery with pits, or a maze."""
    rng, cells = np.random.default_rng(side), np.full((side, side), ".")
    if kind == "maze":  # each room opens upwards or to the left
        cells[1::2], cells[:, 1::2] = "#", "#"
        rows, columns = np.indices(cells[::2, ::2].shape) * 2
        upwards = (rng.random(rows.shape) < 0.5) & (rows > 0) | (columns == 0)
        cells[np.maximum(rows - upwards, 0), np.maximum(columns - ~upwards, 0)] = "."
    elif kind == "slippery":
        cells[rng.random(cells.shape) < 0.02] = "X"
    cells[0, 0], cells[-2, -2] = "S", "T"
    path = Path(folder) / f"{kind}-{side}.txt"
    path.write_text(f"gamma: 0.99\nslip: {0.2 * (kind == 'slippery')}\n\n" + "\n".join(map("".join, cells)))
    return path


def compiled(user):
    user.until(lambda: all(runner.compile().done() for runner in user.session.runners))
    return user


def watch(user, seconds):
    """Frames a second, steps a second, mean seconds of drawing a frame, and the longest frame."""
    loop, show, drawing, stamps = user.loop, user.loop.show, [], [time.perf_counter()]

    def timed_show():
        began = time.perf_counter()
        show()
        drawing.append(time.perf_counter() - began)

    loop.show, steps = timed_show, sum(runner.counters.steps for runner in user.session.runners)
    while stamps[-1] - stamps[0] < seconds:
        loop.frame()
        stamps.append(time.perf_counter())
    loop.show, taken = show, stamps[-1] - stamps[0]
    steps = sum(runner.counters.steps for runner in user.session.runners) - steps
    return len(drawing) / taken, steps / taken, statistics.mean(drawing), np.diff(stamps).max()


def gymnasium_frame():
    import gymnasium

    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")  # it starts pygame's audio
    environment = gymnasium.make("CliffWalking-v1", render_mode="rgb_array")
    environment.reset(seed=0)
    return median_seconds(environment.render, 200)


def median_seconds(work, times):
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)


def key_delay(user):
    """The longest of 40 waits from a key, pressed at a random moment, to the frame that shows it."""
    import pygame

    def press():
        pressed.append(time.perf_counter())
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.event.post(pygame.event.Event(kind, key=pygame.K_TAB, mod=0, unicode="", scancode=0))

    def noting_show():
        before = user.app.display.shown
        show()
        if user.app.display.shown != before:
            delays.append(time.perf_counter() - pressed[-1])

    show, pressed, delays = user.loop.show, [], []
    user.loop.show = noting_show
    for count in range(40):
        threading.Timer(random.uniform(0.02, 0.06), press).start()
        user.until(lambda count=count: len(delays) > count)
    user.loop.show = show
    return max(delays)


def slowest_step_back(user, times):
    """From top speed, which it goes back to."""
    slowest = 0.0
    for _ in range(times):
        watch(user, 0.3)
        began = time.perf_counter()
        user.press("b").until(lambda: user.app.goal is None)
        slowest = max(slowest, time.perf_counter() - began)
        user.press("space")
    return slowest


def command_seconds(*words):
    def run():
        subprocess.run([sys.executable, *words], cwd=ROOT, check=True, capture_output=True)

    return median_seconds(run, 7)


def cliff_rows():
    bare, user = gymnasium_frame(), compiled(User()).learn(20_000)
    theirs = f"Gymnasium's bare frame {bare * 1e3:.1f} ms"
    user.app.pace = Pace(4, tour=None)  # whatever the story had come to while it compiled
    drawing = watch(user, 4)[2]
    yield "A frame of the cliff, 1280 × 720, at 4 steps/s", f"{drawing * 1e3:.2f} ms", theirs, f"{bare / drawing:.1f}×"
    watch(user.press(*TOP_SPEED), 2)
    frames, steps, drawing, _ = watch(user, 5)
    yield "A frame at top speed", f"{drawing * 1e3:.2f} ms", theirs, f"{bare / drawing:.1f}×"
    yield "Top speed, both learners", f"{steps / 1e6:.0f} M steps/s at {frames:.0f} frames/s", "", ""
    yield "A key at top speed, slowest of 40", f"{key_delay(user) * 1e3:.0f} ms", "", ""

    slowest = slowest_step_back(user, 10)
    yield f"A step back after {user.session.tick / 1e6:.0f} M steps, slowest of 10", f"{slowest * 1e3:.0f} ms", "", ""

    watch(user.press("space"), 1)
    began = time.process_time()
    watch(user, 4)
    yield "Paused", f"{(time.process_time() - began) / 4:.1%} of a core", "", ""
    seconds = median_seconds(lambda: (user.press("m").until(lambda: user.app.mode.finished), user.press("m")), 3)
    yield "Many seeds, 1,000 of each learner", f"{seconds:.2f} s", "", ""


def large_row(path):
    """In a process of its own, for its peak memory."""
    user = compiled(User(path)).press(*TOP_SPEED)
    results = []
    for keys in ([], ["v"], ["]"] * 7, ["0", "c"]):
        results.append(watch(user.press(*keys), 4))
    frames, longest = min(each[0] for each in results), max(each[3] for each in results)
    back = slowest_step_back(user, 3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{frames:.0f} frames/s, longest {longest * 1e3:.0f} ms, a step back {back * 1e3:.0f} ms, {peak:.0f} MB")


def rows():
    found = list(cliff_rows())
    found.append(("First frame", f"{command_seconds('-c', UNTIL_FIRST_FRAME):.2f} s", "", ""))
    found += [(f"`{words}`", f"{command_seconds('main.py', words):.2f} s", "", "") for words in ("--help", "check")]
    with tempfile.TemporaryDirectory() as folder:
        curves = ["compare", "cliff-book", "--runs", "1000", "-o", f"{folder}/curves.png"]
        found.append(
            ("`compare`, 1,000 seeds of each, to a figure", f"{command_seconds('main.py', *curves):.1f} s", "", "")
        )
        for kind in ("open", "maze", "slippery"):
            path = large_level(folder, kind)
            command = [sys.executable, "-m", __spec__.name, path]
            result = subprocess.run(
                command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
            ).stdout.splitlines()[-1]
            found.append((f"Window at top speed, 1,000 × 1,000 {kind}, worst overlay", result, "", ""))
        found.append(("`check`, 1,000 × 1,000 slippery", f"{command_seconds('main.py', 'check', path):.2f} s", "", ""))
    return found


if __name__ == "__main__":
    if sys.argv[1:]:
        large_row(sys.argv[1])
    else:
        print(*(" | ".join(row) for row in rows()), sep="\n")
