"""The program as a user starts it. CLIFFWALK_COMMAND names another way to start it, such as an installed one."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pygame
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = shlex.split(os.environ.get("CLIFFWALK_COMMAND", "")) or [
    sys.executable,
    ROOT / "main.py",
    ROOT / "levels/cliff.txt",
]
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY")
}


def eventually(look, patience=30):
    deadline = time.monotonic() + patience
    while not (seen := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return seen


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool (apt install xvfb xdotool)")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield ENVIRONMENT | {"DISPLAY": f":{server.stdout.readline().strip()}", "LC_ALL": "C.UTF-8"}
        server.terminate()


def run_xdotool(display, *words):
    done = subprocess.run(["xdotool", *words], env=display, capture_output=True, encoding="utf-8", timeout=20)
    return done.stdout.strip()


def test_real_keys_in_a_real_window(display, tmp_path):
    xdotool = partial(run_xdotool, display)

    def find_window():
        return xdotool("search", "--onlyvisible", "--pid", str(program.pid))

    with subprocess.Popen(
        COMMAND, env=display, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as program:
        try:
            window = eventually(find_window)
            eventually(lambda: xdotool("getwindowname", window) == "Cliff walk - Q-learning - ε 0.10")
            xdotool("windowfocus", "--sync", window)
            xdotool("key", "--delay", "50", "Tab", "Up", "Up", "space", "n", "x")
            eventually(lambda: xdotool("getwindowname", window) == "Cliff walk - SARSA - ε 0.20 - paused")

            xdotool("windowsize", "--sync", window, "900", "600")
            xdotool("key", "--delay", "200", "x", "F12")
            picture = pygame.image.load(eventually(lambda: next(tmp_path.glob("cliff-*.png"), None)))
            red, green, blue = pygame.transform.average_color(picture, (100, 120, 700, 100))[:3]
            assert (picture.get_size(), green > max(red, blue) + 20) == ((900, 600), True)

            for size in ("1400x900", "900x600"):
                xdotool("key", "F11")
                eventually(lambda size=size: size in xdotool("getwindowgeometry", find_window()))
                eventually(lambda: xdotool("windowfocus", find_window(), "getwindowfocus") == find_window())

            xdotool("key", "--delay", "100", "Escape", "Return")
            assert (program.communicate(timeout=30)[0], program.returncode) == (b"", 0)
        finally:
            program.kill()


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="needs setxkbmap (apt install x11-xkb-utils)")
@pytest.mark.parametrize(("layout", "typed", "title"), [("ru", "041 044 057", "аот"), ("fr", "034 026 011", "êé")])
def test_other_layouts_work_the_window_and_type_their_own_letters(display, tmp_path, layout, typed, title):
    """Keys are given by their places: 026 is E, and 034 is a French keyboard's dead circumflex."""
    xdotool = partial(run_xdotool, display)
    subprocess.run(["setxkbmap", layout], env=display, check=True)
    with subprocess.Popen(COMMAND, env=display, cwd=tmp_path, stdout=subprocess.DEVNULL) as program:
        try:
            window = eventually(lambda: xdotool("search", "--onlyvisible", "--pid", str(program.pid)))
            eventually(lambda: "ε 0.10" in xdotool("getwindowname", window))
            xdotool("windowfocus", "--sync", window, "key", "080")  # the keypad's 8, without NumLock
            eventually(lambda: "ε 0.15" in xdotool("getwindowname", window))
            xdotool("key", "026", "F2", "sleep", "1.5", "key", *typed.split(), "Return")
            eventually(lambda: xdotool("getwindowname", window).startswith(f"{title} - "), patience=10)
        finally:
            program.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_with_no_display_it_points_to_train(tmp_path):
    env = ENVIRONMENT | {"XDG_RUNTIME_DIR": str(tmp_path)}
    result = subprocess.run(COMMAND, env=env, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (2, "")
    assert "no display" in result.stderr
    assert "train" in result.stderr
