"""Picks the command, and turns whatever goes wrong into a short message and an exit status."""

import argparse
import difflib
import errno
import gc
import importlib
import io
import os
import re
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from simulator import __version__
from simulator.errors import InputError

# Each is a module beside this one, imported only when it runs: what it does, and an example.
COMMANDS = {
    "window": ("watch two algorithms learn (the default)", "cliffwalk cliff --epsilon 0.2"),
    "lesson": ("list the lessons, play one, or write it as slides", "cliffwalk lesson bellman"),
    "levels": ("list the shipped levels", "cliffwalk levels"),
    "check": ("print a level as it was understood", "cliffwalk check maze"),
    "train": ("learn, then print the greedy path and a summary", "cliffwalk train cliff --algorithm sarsa"),
    "solve": ("print the exact values and policy", "cliffwalk solve book --method policy-iteration"),
    "compare": ("many seeds of several algorithms or settings", "cliffwalk compare cliff --epsilon 0.1 0.2 -o out.png"),
    "render": ("draw a level as PNG, SVG or PDF, or learning as a GIF", "cliffwalk render cliff -o cliff.png"),
}
PACKAGES = {"pygame": "pygame-ce", "PIL": "pillow"} | {
    name: name for name in ("numpy", "scipy", "matplotlib", "tqdm", "numba")
}
HELP = ("-h", "--help", "help")
BAD_INPUT = 2


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads slow NumPy's import and spin on our cores
    gc.set_threshold(50_000)  # importing Numba and listing many runs make many objects, but little garbage
    _write_utf8(sys.stdout, "replace")
    _write_utf8(sys.stderr, "backslashreplace")
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        print(end="", flush=True)
    except (InputError, OverflowError) as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("there is not enough memory; try a smaller level, or fewer runs or episodes")
    except ModuleNotFoundError as error:
        package = PACKAGES.get((error.name or "").partition(".")[0])
        if package is None:
            raise
        return _refuse(f"this needs {package}; install it with: python -m pip install {package}")
    except KeyboardInterrupt as interrupt:
        status = 128 + (interrupt.args[0] if interrupt.args else signal.SIGINT)
        print("cliffwalk: interrupted", file=sys.stderr, flush=True)
        if argv is None:  # an orderly exit could pull the compiler from under a thread that is using it
            os._exit(status)
    except OSError as error:
        if argv is None:  # the output may be what failed, and Python must not flush to it again on exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0 if _is_closed_pipe(error) else _refuse(str(error))
    return status


def _write_utf8(stream: object, errors: str) -> None:
    """Windows gives pipes and files a code page that has no λ. A terminal's encoding, or one asked for, is kept."""
    if isinstance(stream, io.TextIOWrapper):
        chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
        stream.reconfigure(encoding=None if chosen else "utf-8", errors=errors)


def _is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def _refuse(message: str) -> int:
    print(f"cliffwalk: {message}", file=sys.stderr)
    return BAD_INPUT


def _run(words: list[str]) -> int:
    if len(words) == 2 and words[0] in HELP and words[1] in COMMANDS:
        words = [words[1], "--help"]
    first = words[0] if words else ""
    if first in (*HELP, "--version"):
        print(f"cliffwalk {__version__}" if first == "--version" else _overview())
        return 0
    if first not in COMMANDS:
        _refuse_near_command(first)
    name = words.pop(0) if first in COMMANDS else "window"

    command = importlib.import_module(f"simulator.commands.{name}")
    purpose, example = COMMANDS[name]
    parser = Parser(f"cliffwalk {name}", description=purpose, epilog=f"example: {example}", allow_abbrev=False)
    command.add_arguments(parser)
    if {"-h", "--help"} & {*words}:
        from simulator.commands.options import hide_rare_settings

        hide_rare_settings(parser, words, *["versus"] * (name in ("window", "render")))
    # A leading space stops argparse from taking a number such as -1e3 for a flag.
    args, unknown = parser.parse_known_args([f" {word}" if re.match(r"-[.,]?[0-9]", word) else word for word in words])
    if unknown:
        if first != name and (late := [word for word in words if word in COMMANDS]):
            raise InputError(f"the command comes first, as in: {COMMANDS[late[0]][1]}")
        parser.error(f"cannot use {unknown[0].strip()!r}{_nearest_flag(unknown[0], parser)}")
    status: int = command.run(args)
    return status


def _refuse_near_command(word: str) -> None:
    """A level's name may resemble a command's, as windy does."""
    from simulator.world.loading import shipped_levels

    meant = difflib.get_close_matches(word.lower(), [*COMMANDS, *shipped_levels()], 1, cutoff=0.7)
    if meant and meant[0] in COMMANDS and word.isalpha() and not Path(word).is_file():
        raise InputError(f"there is no command {word!r}; did you mean {meant[0]}?")


def _nearest_flag(word: str, parser: Parser) -> str:
    from simulator.session.choices import OTHER_NAMES

    typed, names = (
        word.partition("=")[0].lstrip("-"),
        re.findall(r"^  (?:-\w.*?)?--([\w-]+)", parser.format_help(), re.M),
    )
    typed = OTHER_NAMES.get(typed.replace("_", "-"), typed)
    meant = [name for name in names if name.startswith(typed)] or difflib.get_close_matches(typed, names, 1, 0.7)
    return f"; did you mean --{meant[0]}" if meant and typed else ""


def _overview() -> str:
    commands = "".join(f"  {name:9}{purpose}\n{'':13}{example}\n" for name, (purpose, example) in COMMANDS.items())
    return (
        "usage: cliffwalk [COMMAND] [LEVEL] [options]\n\n"
        "Watch reinforcement learning happen on a grid.\n"
        "LEVEL is a file or a shipped level's name, and defaults to the cliff.\n\n"
        f"commands:\n{commands}\n"
        "cliffwalk COMMAND --help lists a command's options, and cliffwalk --version prints the version."
    )
