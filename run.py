"""Sets Cliffwalk up in a private `.venv` folder the first time, and then runs it.

python run.py [ARGUMENTS]    as `cliffwalk ARGUMENTS`; with none, opens the cliff
python run.py test           runs the tests
"""

import hashlib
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
    if PYTHON.exists() and (done.exists() or (HOME / f"installed-{recipe}[test]").exists()):
        return
    print(f"Setting up in {HOME}. This happens once.", file=sys.stderr)
    if not PYTHON.exists():  # also after the Python that it was made from has gone
        try:
            venv.create(HOME, clear=True, symlinks=os.name != "nt")
        except (OSError, ValueError) as error:
            sys.exit(f"Cannot set up here: {error}. Copy this folder to a place of your own.")
    install = [*find_pip(), "install", "-q", "--disable-pip-version-check", "-e", f".{extra}"]
    if subprocess.call(install, cwd=ROOT, stdout=2):
        sys.exit("The installation failed; pip's message is above.")
    done.touch()


def find_pip() -> "list[str]":
    """Debian and Ubuntu package ensurepip apart, but their own pip can install into the private folder."""
    if subprocess.run([PYTHON, "-m", "ensurepip"], capture_output=True).returncode == 0:
        return [str(PYTHON), "-m", "pip"]
    if subprocess.run([sys.executable, "-m", "pip", "--version"], capture_output=True).returncode == 0:
        return [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    sys.exit("This Python has neither pip nor ensurepip. On Debian or Ubuntu: sudo apt install python3-venv")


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
