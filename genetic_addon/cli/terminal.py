"""What a command does in its terminal: a progress bar and notes on standard error, and Ctrl+C."""

from __future__ import annotations

import contextlib
import signal
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..diagnostics import Diagnostic, gathered, listening
from ..jobs.progress import Progress, Result, Steps, finish

_BAR = 30
_interruptions: list[int] = []


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt on Ctrl+C, which Blender takes for itself, and on a render farm's SIGTERM."""

    def interrupt(number: int, frame: object) -> None:
        _interruptions.append(number)
        raise KeyboardInterrupt

    handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        _interruptions.clear()
        for number, handler in handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)


def shown(steps: Steps[Result]) -> Result:
    """Run a job under a progress bar."""
    bar = ProgressBar()

    def hear(diagnostics: Iterable[Diagnostic]) -> None:
        bar.clear()
        tell(diagnostics)

    try:
        with listening(hear):
            return finish(steps, bar)
    finally:
        bar.clear()


def tell(notes: Iterable[Diagnostic]) -> None:
    for note in gathered(notes):
        print(f"{note.grade}: {note}", file=sys.stderr)


def print_paths(paths: Mapping[str, Path | None]) -> None:
    """Print a line for each file that was written, after what it is."""
    for what, path in paths.items():
        if path:
            print(f"{what}: {path}")


class ProgressBar:
    """Redraws one line in a terminal; in a log, writes a line for each task and each tenth of it."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._last: tuple[str, int] | None = None
        self._started = time.monotonic(), 0
        self._width = 0

    def __call__(self, progress: Progress) -> None:
        if _interruptions:  # An interrupt that fell in a render or an import was swallowed there.
            raise KeyboardInterrupt
        share = progress.done / progress.total if progress.total else 0
        state = (progress.task, int(share * (1000 if self._live else 10)))
        # Bad input is found before any counting starts, and should be the only line in a log.
        if state == self._last or not (self._live or self._last or progress.total):
            return
        if self._last is None or self._last[0] != progress.task:
            self._started = time.monotonic(), progress.done
        self._last, line = state, progress.task
        if progress.total:
            line += f" [{'#' * int(share * _BAR):-<{_BAR}}] {progress.done}/{progress.total}"
        since, first = self._started  # A resumed task does not start at 0.
        if progress.done > first:
            each = (time.monotonic() - since) / (progress.done - first)
            line += f", {each * (progress.total - progress.done):.0f} s left"
        with contextlib.suppress(OSError):  # A night's work goes on if its log is closed or full.
            text = f"\r{line:<{self._width}}" if self._live else f"{line}\n"
            print(text, end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def clear(self) -> None:
        if self._live and self._width:
            print(f"\r{'':<{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
