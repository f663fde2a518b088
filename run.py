"""Sets Cliffwalk up in a private `.venv` folder the first time, and then runs it.

python run.py [ARGUMENTS]    as `cliffwalk ARGUMENTS`; with none, opens the cliff
python run.py test           runs the tests
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    """Install what is needed, unless that was done for this very list of dependencies and this Python."""
    version = private_version()
    if version and (receipt(version, extra).exists() or receipt(version, "[test]").exists()):
        return
    print(f"Setting up in {HOME}. This happens once, and takes a minute or two.", file=sys.stderr)
    if not version:
        try:
            venv.create(HOME, clear=True, symlinks=os.name != "nt")
        except (OSError, ValueError) as error:
            sys.exit(f"Cannot set up here: {error}. Copy this folder to a place of your own.")
    wanted = ["-e", f".{extra}"]
    if os.name == "nt" and sys.maxsize < 2**32:  # on 64-bit Windows, pyproject.toml's markers cannot tell
        print("A 32-bit Python gets the window, train and solve. Speed and figures need 64 bits.", file=sys.stderr)
        wanted = ["pygame-ce", "numpy"]
    install = [*find_pip(), "install", "--disable-pip-version-check", "--prefer-binary", *wanted]
    if subprocess.call(install, cwd=ROOT, stdout=2):
        sys.exit("The installation failed; pip's message is above.")
    receipt(private_version(), extra).touch()


def private_version() -> bytes:
    """Empty if the private Python does not start. On Windows its file outlives the Python that it was made from."""
    try:
        asked = subprocess.run([PYTHON, "-IS", "-c", "import sys; print(sys.version_info[:2])"], capture_output=True)
    except OSError:
        return b""
    return b"" if asked.returncode else asked.stdout


def receipt(version: bytes, extra: str) -> Path:
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT) + version)
    return HOME / f"installed-{recipe.hexdigest()[:12]}{extra}"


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
    try:
        set_up("[test]" if testing else "")
    except KeyboardInterrupt:
        sys.exit("The installation was interrupted. Run this again to finish it.")
    signal.signal(signal.SIGINT, lambda *_: None)  # the program gets Ctrl+C too, and may be saving what it has
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadgroup", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, ROOT / "main.py", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
