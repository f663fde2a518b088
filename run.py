"""Sets Cliffwalk up in a private `.venv` folder the first time, and then runs it.

python run.py [ARGUMENTS]    as `cliffwalk ARGUMENTS`; with none, opens the cliff
python run.py test           runs the tests
"""

import hashlib
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    """Install what is needed, unless that was done for this very list of dependencies."""
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()[:12]
    done = HOME / f"installed-{recipe}{extra}"
    if done.exists() and PYTHON.exists():
        return
    print(f"Setting up in {HOME}. This happens once.", file=sys.stderr)
    brings_pip = importlib.util.find_spec("ensurepip") is not None  # Debian and Ubuntu package it apart
    if not brings_pip and importlib.util.find_spec("pip") is None:
        sys.exit("This Python has neither pip nor ensurepip. On Debian or Ubuntu: sudo apt install python3-venv")
    venv.create(HOME, with_pip=brings_pip, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip"] if brings_pip else [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    if subprocess.call([*pip, "install", "-q", "--disable-pip-version-check", "-e", f".{extra}"], cwd=ROOT, stdout=2):
        sys.exit("The installation failed; pip's message is above.")
    done.touch()


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Cliffwalk needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    set_up("[test]" if testing else "")
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadgroup", *arguments[1:]], cwd=ROOT)
    with subprocess.Popen([PYTHON, ROOT / "main.py", *arguments]) as program:
        try:
            return program.wait()
        except KeyboardInterrupt:  # the program has had it too, and may be saving what it has
            return program.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
