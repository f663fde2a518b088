"""Runs the examples of each page in order, in a folder of its own.

In a console block, a line `$ cliffwalk ...` or `$ python main.py ...` is run, and the lines below it must be in its
output, but for `...`. Long work is cut short, and then its output is not checked. A line that would open the window
only has its arguments read. A block that begins `# name.py` or `# name.txt` is saved under that name, and any other
Python block is run.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from simulator import api
from simulator.commands import window
from simulator.commands.main import main
from simulator.commands.options import choose

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?:cliffwalk|python3? main\.py)(?![\w.-])(.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PAGES = [
    page for page in (*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text("utf-8"))
]


def shortened(words):
    if words[:1] == ["compare"]:
        return [*words, "--runs", "2", "--steps" if "--steps" in words else "--episodes", "2"]
    if "--window" in words and words[-1].endswith(".gif"):
        return [*words, "--frames", "2", "--episodes", "2"]
    most = {"--runs": 2, "--episodes": 500}
    pairs = zip(["", *words], words, strict=False)
    return [str(most[flag]) if flag in most and float(word) > most[flag] else word for flag, word in pairs]


def brief(function):
    return lambda level, **options: function(level, **options | {"runs": 2, "episodes": 5})


def only_read(args):
    choose(args, rival=True)
    return 0


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "levels", tmp_path / "levels")
    (tmp_path / "docs" / "pictures").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(window, "run", only_read)
    monkeypatch.setattr("simulator.ui.window.loop.run_window", lambda app, size: None)
    monkeypatch.setattr("simulator.ui.pictures.slides.slides", lambda player: b"")
    monkeypatch.setattr(api, "train", brief(api.train))
    monkeypatch.setattr(api, "compare", brief(api.compare))

    names = {}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if file := re.match(r"# ([\w-]+\.(?:py|txt))\n", text):
            Path(file[1]).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "console":
            for line, shown in COMMAND.findall(text.replace("\\\n", "")):
                check_command(shlex.split(re.split(r" [|>] ", line)[0], comments=True), shown, capsys)


def check_command(words, shown, capsys):
    capsys.readouterr()
    try:
        status = main(shortened(words))
    except SystemExit as stop:  # after a command's --help
        status = stop.code
    output = "".join(capsys.readouterr())
    allowed = {2} if shown.startswith("cliffwalk: ") else {0, 1} if "--against" in words else {0}
    assert status in allowed, f"{words}: {output}"
    if shortened(words) == words:
        assert {*shown.splitlines()} - {"...", ""} <= {*output.splitlines()}, f"{words}: {output}"
