"""The one place that runs work in the background."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from typing import Any, Generic, TypeVar

T = TypeVar("T")


def submit(work: Callable[..., T], *arguments: Any) -> Future[T]:
    """On a daemon thread, unlike an executor's, so that Ctrl+C and quitting never wait for the compiler."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def waiting(futures: Iterable[Future[Any]]) -> Iterator[None]:
    """Yield ten times a second until all are done or one fails. The short waits let this thread see Ctrl+C."""
    pending = set(futures)
    while pending:
        done, pending = wait(pending, 0.1, FIRST_EXCEPTION)
        for future in done:
            future.result()
        yield


def wait_for(futures: Iterable[Future[Any]], meanwhile: Callable[[], None]) -> None:
    for _ in waiting(futures):
        meanwhile()


class Latest(Generic[T]):
    """The answer to the latest question. One is worked on at a time, and the questions asked meanwhile are skipped."""

    def __init__(self, patience: float = 0.01, on_done: Callable[[], None] | None = None) -> None:
        self._on_done = on_done
        self._patience = patience  # seconds to wait for new work, which is enough for a small level
        self._question: Hashable = None
        self._future: Future[T] | None = None

    @property
    def busy(self) -> bool:
        return self._future is not None and not self._future.done()

    def raise_failure(self) -> None:
        """For a caller that does not ask twice: raise what the last work raised, if it failed."""
        if self._future is not None and self._future.done():
            self._future.result()

    def get(self, question: Hashable, work: Callable[[], T]) -> T | None:
        """The answer if it is ready, and otherwise None. What the work raised is raised here."""
        if self._future is None or (question != self._question and not self.busy):
            self._question, self._future = question, submit(work)
            if on_done := self._on_done:
                self._future.add_done_callback(lambda _: on_done())
            wait([self._future], self._patience)
        return self._future.result() if question == self._question and not self.busy else None
