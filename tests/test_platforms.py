"""What differs between systems. Another system's behaviour is simulated."""

import errno
import os
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import run
from simulator import files
from simulator.commands import main


@pytest.mark.parametrize(
    ("system", "machine", "python", "allowed"),
    [
        ("linux", "x86_64", "3.11", ["0.62.1", "0.68.1"]),
        ("linux", "aarch64", "3.11", ["0.62.1", "0.68.1"]),
        ("darwin", "arm64", "3.11", ["0.62.1", "0.68.1"]),
        ("darwin", "x86_64", "3.13", ["0.62.1"]),
        ("darwin", "x86_64", "3.14", []),
        ("win32", "AMD64", "3.11", ["0.62.1", "0.68.1"]),
        ("win32", "ARM64", "3.12", ["0.62.1", "0.68.1"]),
        ("win32", "ARM64", "3.11", []),
        ("win32", "x86", "3.12", []),
    ],
)
def test_numba_is_asked_for_where_it_has_wheels(system, machine, python, allowed):
    listed = tomllib.loads((run.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    place = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    wanted = [each for each in map(Requirement, listed) if each.name == "numba" and each.marker.evaluate(place)]
    assert [version for each in wanted for version in each.specifier.filter(["0.61.2", "0.62.1", "0.68.1"])] == allowed


def test_run_py_installs_once_and_again_when_its_python_no_longer_starts(tmp_path, monkeypatch):
    python, installs = tmp_path / ".venv" / run.PYTHON.relative_to(run.HOME), []
    monkeypatch.setattr(run, "HOME", tmp_path / ".venv")
    monkeypatch.setattr(run, "PYTHON", python)
    monkeypatch.setattr(run, "find_pip", list)
    monkeypatch.setattr(run.subprocess, "call", lambda command, **_: installs.append(command))
    run.set_up("")
    run.set_up("")
    assert len(installs) == 1
    python.unlink()
    python.write_text("Not a program.")
    run.set_up("")
    assert (len(installs), bool(run.private_version())) == (2, True)


def test_windows_reports_a_closed_pipe_as_an_invalid_argument(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert main._is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))
    assert not main._is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?.txt"))


@pytest.mark.parametrize("name", ["why?.csv", "run 12:30.csv", "NUL", "con.png"])
def test_a_name_that_windows_forbids_is_refused_before_the_work(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sys, "platform", "win32")
    files.check_writable(tmp_path / "control.csv")
    with pytest.raises(files.WriteError, match="Windows does not allow"):
        files.check_writable(tmp_path / name)


def test_a_file_that_is_open_for_a_moment_is_replaced_and_one_that_stays_open_is_kept(tmp_path, monkeypatch):
    path, refusals = tmp_path / "out.csv", iter([True, True, False])

    def replace(draft, target):
        if next(refusals, True):
            raise PermissionError
        os.replace(draft, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    with files.replacing(path) as draft:
        draft.write_text("first")
    with pytest.raises(files.WriteError, match="another program"), files.replacing(path) as draft:
        draft.write_text("second")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["first"]
