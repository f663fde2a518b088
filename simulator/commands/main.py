"""Picks the command, and turns whatever goes wrong into a short message and an exit status."""

import argparse
import difflib
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from simulator import __version__
from simulator.errors import InputError

# Each is a module beside this one, imported only when it runs: what it does, and an example.
COMMANDS = {
    "window": ("watch two algorithms learn (the default)", "cliffwalk cliff --epsilon 0.2"),
    "levels": ("list the shipped levels", "cliffwalk levels"),
    "check": ("print a level as it was understood", "cliffwalk check maze"),
    "train": ("learn, then print the greedy path and a summary", "cliffwalk train cliff --algorithm sarsa"),
    "solve": ("print the exact values and policy", "cliffwalk solve book --method policy-iteration"),
    "compare": ("many seeds of several algorithms or settings", "cliffwalk compare cliff --epsilon 0.1 0.2 -o out.png"),
    "render": ("draw a level as PNG or SVG, or learning as a GIF", "cliffwalk render cliff -o cliff.png"),
}
PACKAGES = {"pygame": "pygame-ce", "PIL": "pillow"} | {
    name: name for name in ("numpy", "scipy", "matplotlib", "tqdm", "numba")
}
BAD_INPUT, INTERRUPTED = 2, 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads slow NumPy's import and spin on our cores
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except InputError as error:
        return _refuse(str(error))
    except ModuleNotFoundError as error:
        package = PACKAGES.get((error.name or "").partition(".")[0])
        if package is None:
            raise
        return _refuse(f"this needs {package}; install it with: python -m pip install {package}")
    except KeyboardInterrupt:
        print("cliffwalk: interrupted", file=sys.stderr, flush=True)
        if argv is None:  # an orderly exit could pull the compiler from under a thread that is using it
            os._exit(INTERRUPTED)
        return INTERRUPTED
    except BrokenPipeError:  # the reader has seen enough, and Python must not flush to it again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


def _refuse(message: str) -> int:
    print(f"cliffwalk: {message}", file=sys.stderr)
    return BAD_INPUT


def _run(words: list[str]) -> int:
    first = words[0] if words else ""
    if first in ("-h", "--help", "help", "--version"):
        print(f"cliffwalk {__version__}" if first == "--version" else _overview())
        return 0
    meant = difflib.get_close_matches(first.lower(), COMMANDS, 1, cutoff=0.7)
    if first not in COMMANDS and meant and first.isalpha() and not Path(first).is_file():
        raise InputError(f"there is no command {first!r}; did you mean {meant[0]}?")
    name = words.pop(0) if first in COMMANDS else "window"

    command = importlib.import_module(f"simulator.commands.{name}")
    purpose, example = COMMANDS[name]
    parser = Parser(f"cliffwalk {name}", description=purpose, epilog=f"example: {example}", allow_abbrev=False)
    command.add_arguments(parser)
    # A leading space stops argparse from taking a number such as -1e3 for a flag.
    args, unknown = parser.parse_known_args([f" {word}" if re.match(r"-[.,]?[0-9]", word) else word for word in words])
    if unknown:
        meant = difflib.get_close_matches(unknown[0].partition("=")[0], re.findall(r"--[\w-]+", parser.format_help()))
        parser.error(f"cannot use {unknown[0]!r}" + (f"; did you mean {meant[0]}" if meant else ""))
    status: int = command.run(args)
    return status


def _overview() -> str:
    commands = "".join(f"  {name:9}{purpose}\n{'':13}{example}\n" for name, (purpose, example) in COMMANDS.items())
    return (
        "usage: cliffwalk [COMMAND] [LEVEL] [options]\n\n"
        "Watch reinforcement learning happen on a grid.\n"
        "LEVEL is a file or a shipped level's name, and defaults to the cliff.\n\n"
        f"commands:\n{commands}\n"
        "cliffwalk COMMAND --help lists a command's options, and cliffwalk --version prints the version."
    )
