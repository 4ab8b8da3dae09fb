"""Lets a job go on yielding, and so be stopped by Esc, while one long computation runs.

Only a button needs this. For a command or a script, which Ctrl+C stops anywhere, no thread is started.
The job waits for the computation, so the two never work on anything at the same time.
"""

from __future__ import annotations

import contextlib
import ctypes
import queue
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from functools import partial, wraps
from typing import Any, TypeVar

from ..diagnostics import Diagnostic, listening, report
from .progress import Arguments, Progress, Result, Steps

_Yielded = TypeVar("_Yielded")
_WAIT = 0.05
"""The seconds between two yields."""
_Calls = queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
"""What the helper asks the job's own thread to do, and then None when it has finished."""

_responsive: ContextVar[bool] = ContextVar("responsive", default=False)
_calls: ContextVar[_Calls] = ContextVar("calls")


@contextlib.contextmanager
def responsive() -> Iterator[None]:
    """Make the jobs that are advanced inside use a helper thread for their long computations."""
    token = _responsive.set(True)
    try:
        yield
    finally:
        _responsive.reset(token)


def computed(task: str | Progress, work: Callable[[], Result]) -> Steps[Result]:
    """Return what `work` gives. It may touch Blender's data only through `on_main_thread`."""
    yield (progress := Progress(task) if isinstance(task, str) else task)
    return (yield from awaited(work, progress))


def awaited(work: Callable[[], Result], progress: _Yielded) -> Generator[_Yielded, None, Result]:
    """Do what `computed` does, but yield only while waiting for a helper thread."""
    if not _responsive.get():
        return work()
    calls: _Calls = queue.SimpleQueue()
    outcome: Future[Result] = Future()
    heard: list[Sequence[Diagnostic]] = []

    def run() -> None:
        with contextlib.suppress(SystemExit), listening(heard.append):
            _responsive.set(False)
            _calls.set(calls)
            _settle(work, outcome)
        calls.put(None)

    helper = threading.Thread(target=copy_context().run, args=(run,), name="Genetic Characters", daemon=True)
    helper.start()
    try:
        while True:
            with contextlib.suppress(queue.Empty):
                if (call := calls.get(timeout=_WAIT)) is None:
                    break
                _settle(*call)
            yield progress
        helper.join()
    finally:
        _stop(helper)
    for diagnostics in heard:
        report(diagnostics)
    return outcome.result()


def on_main_thread(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Return a function that a computation may call, though it uses Blender's data."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if (calls := _calls.get(None)) is None:
            return function(*arguments, **options)
        outcome: Future[Result] = Future()
        done = threading.Lock()
        done.acquire()
        outcome.add_done_callback(lambda _: done.release())
        calls.put((partial(function, *arguments, **options), outcome))
        while not done.acquire(timeout=_WAIT):  # A thread can be stopped only between two waits.
            pass
        return outcome.result()

    return call


def _settle(work: Callable[[], Result], outcome: Future[Result]) -> None:
    try:
        outcome.set_result(work())
    except Exception as error:
        outcome.set_exception(error)


def _stop(helper: threading.Thread) -> None:
    """Raise SystemExit in the thread, as Ctrl+C raises its exception in a command, and wait for its end."""
    while helper.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(helper.ident or 0), ctypes.py_object(SystemExit)
        )
        helper.join(1)
