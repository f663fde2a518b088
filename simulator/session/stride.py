"""Runs a kernel as plain Python until its compiled twin is ready. The results are the same either way."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from algorithms.engine import compiler
from algorithms.engine.kernel import Record


class Engine:
    def __init__(self, kernel: Callable[..., Any], variant: str, built_in: bool) -> None:
        self.plain, self._variant, self._built_in = kernel, variant, built_in
        self.fast: Callable[..., Any] | None = None
        self.failure = "" if compiler.available() else "Numba is missing (pip install numba) or switched off"
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    @property
    def decided(self) -> bool:
        """Whether it is as fast as it will get."""
        return self.fast is not None or bool(self.failure)

    def __call__(self, *arguments: Any) -> Any:
        if self.fast is None:
            return self.plain(*arguments)
        packed = _packed(arguments)
        result = self.fast(*packed)
        for given, used in zip(arguments, packed, strict=True):
            if given is not used:
                given.now.unpack(used.now)
        return result

    def prepare(self, *arguments: Any) -> None:
        """Compile for arguments like these, and wait for it. Nothing is run."""
        with self._lock:
            if self.decided:
                return
            try:
                twin = compiler.compiled(self.plain, self._variant, self._built_in)
                compiler.prepare(twin, _packed(arguments))
            except Exception as error:  # an edited rule can trip Numba in many ways, and still run plain
                self.failure = f"Numba cannot compile this rule ({type(error).__name__})"
            else:
                self.fast = twin

    def prepare_in_background(self, *arguments: Any) -> None:
        if not self.decided and self._thread is None:
            self._thread = threading.Thread(target=self.prepare, args=arguments, daemon=True)
            self._thread.start()


@cache
def engine_for(kernel: Callable[..., Any], variant: str = "", built_in: bool = True) -> Engine:
    """One engine a kernel, so that a restart stays compiled."""
    return Engine(kernel, variant, built_in)


def _packed(arguments: tuple[Any, ...]) -> list[Any]:
    return [
        each._replace(now=each.now.pack()) if isinstance(getattr(each, "now", None), Record) else each
        for each in arguments
    ]


class Stride:
    """How many steps to take in one call, so that the call lasts about as long as wanted."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.steps = seconds, 16

    def took(self, steps: int, seconds: float) -> None:
        if steps >= self.steps or seconds > self.seconds:
            self.steps = max(1, int(min(4 * self.steps, steps * self.seconds / max(seconds, 1e-9))))
