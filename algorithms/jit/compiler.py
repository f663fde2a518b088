"""Compiles kernels with Numba, which is imported here alone and only when speed is asked for."""

import hashlib
import importlib.util
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

from algorithms.jit.kernel import FOREIGN, KERNELS, F

_lock = threading.Lock()
_registered: set[Callable[..., Any]] = set()


@cache
def available() -> bool:
    """Whether Numba is installed, and not switched off."""
    return os.environ.get("NUMBA_DISABLE_JIT", "0") == "0" and importlib.util.find_spec("numba") is not None


@cache
def compiled(function: F, variant: str = "", reusable: bool = True) -> F:
    """The compiled twin of a kernel; it compiles, or loads from disk, on its first call.

    Closures with one name must differ in `variant`. Code from outside this package is not `reusable` from disk.
    """
    import numba
    from numba.extending import overload, register_jitable

    from algorithms.jit.inlining import PIPELINE

    with _lock:
        for listed in [each for each in KERNELS if each not in _registered]:
            # Reference counting on array arguments would cost a factor of three.
            options = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}
            register_jitable(pipeline_class=PIPELINE, **options)(listed)
            _registered.add(listed)
        while FOREIGN:
            stand_in, translate = FOREIGN.pop()
            # A user's code may create arrays, and may index out of range.
            careful = numba.njit(_nrt=True, boundscheck=True, error_model="numpy")
            overload(stand_in, jit_options={"_nrt": True}, strict=False)(_always(translate(careful)))

    # Numba's disk cache overlooks edits to other files, so each entry is named after all the sources.
    entry = FunctionType(_entry.__code__, {"_kernel": function, "__name__": __name__})
    identity = f"{function.__module__} {function.__qualname__} {variant} {_SOURCES}"
    entry.__qualname__ = f"{function.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    dispatcher = numba.njit(entry, nogil=True, no_cfunc_wrapper=True)
    if reusable:
        with suppress(RuntimeError):  # no folder is writable
            dispatcher.enable_caching()
    return cast(F, dispatcher)


class Compilable:
    """A kernel that runs as plain Python until its compiled twin is ready. The results are the same either way."""

    def __init__(self, plain: Callable[..., Any], variant: str | None) -> None:
        """`variant` tells it from other closures of its name. With None, it is not kept on disk."""
        self.plain, self._variant, self._lock = plain, variant, threading.Lock()
        self.fast: Callable[..., Any] | None = None
        self.failure = "" if available() else "Numba is missing (pip install numba) or switched off"
        self.elsewhere: Future[None] | None = None  # another process that is compiling it

    @property
    def decided(self) -> bool:
        """Whether it is as fast as it will get."""
        return self.fast is not None or bool(self.failure)

    def on_disk(self) -> bool:
        twin = self._twin()
        folder = twin.stats.cache_path
        return folder is not None and any(Path(folder).glob(f"*{twin.py_func.__qualname__}*"))

    def _twin(self) -> Any:
        return compiled(self.plain, self._variant or "", reusable=self._variant is not None)

    def compile(self, *arguments: Any) -> None:
        """Compile for arguments like these. Nothing is run."""
        with self._lock:
            if self.decided:
                return
            try:
                if _too_old():
                    self.failure = "Numba is older than 0.62 (pip install --upgrade numba)"
                    return
                wait([self.elsewhere] if self.elsewhere else [])
                twin = self._twin()
                prepare(twin, arguments)
            except Exception as error:  # an edited rule can trip Numba in many ways, and still run plain
                self.failure = f"Numba cannot compile this rule ({type(error).__name__})"
            else:
                self.fast = twin


def _too_old() -> bool:
    """Given a rule that it cannot compile, Numba 0.61 may go on until memory runs out."""
    import numba

    return bool(numba.version_info.short < (0, 62))


def _always(implementation: F) -> Callable[..., F]:
    return lambda *arguments: implementation


def prepare(twin: Any, arguments: Sequence[Any]) -> None:
    """Compile a twin for arguments like these, without running it."""
    twin.compile((twin.typeof_pyval(tuple(arguments)),))


_kernel: Callable[..., Any]  # each copy of _entry has its own


def _entry(*arguments: Any) -> Any:
    return _kernel(*arguments)  # noqa: F821


# Read at import, so that it describes the code that is running even if a file is edited meanwhile.
_SOURCES = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py"))))).hexdigest()
