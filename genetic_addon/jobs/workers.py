"""Making files in other processes of this machine.

Each is a new Python that reads the press and its orders from one pipe, and reports each file on another.
So it needs no fork, no thread and no guard in the caller's script, as `multiprocessing` would; and when
the parent dies, the next report fails and ends the worker.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, NoReturn, cast

from ..errors import GeneticError
from ..formats.crowd_folder import Stage
from .orders import Made, Making, Order, WorkerError, made_here
from .press import Press

_ROOT = Path(__file__).resolve().parents[2]
_PACKAGE = "genetic_addon"
_SCRIPT = f"from {_PACKAGE}.jobs.workers import serve; serve()"
_GREETING = b"genetic worker\n"
_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def made_by_workers(
    press: Press, orders: Sequence[Order], stage: Stage, count: int, *, need_blender: bool
) -> Making:
    """A worker that dies is replaced, unless the one before it died at the same file."""
    command = [sys.executable, "-B", "-P", "-c", _SCRIPT]
    if need_blender:
        from ..blender.program import blender_command

        command = blender_command(_SCRIPT) or command
    with contextlib.ExitStack() as stack:
        workers = []
        for number in range(min(count, len(orders))):
            workers.append(_Worker(command, orders[number::count]))
            stack.callback(workers[-1].stop)
            workers[-1].start()
        job = pickle.dumps((press, stage), pickle.HIGHEST_PROTOCOL)
        for worker in workers:
            yield None
            worker.send(job)
        # Reports wait in their pipes, so reading them in turn holds nobody up.
        while workers := [worker for worker in workers if worker.orders]:
            for worker in workers:
                yield worker.receive(job)


class _Worker:
    def __init__(self, command: list[str], orders: Sequence[Order]) -> None:
        self.orders, self._command = deque(orders), command
        self._running = contextlib.ExitStack()
        self._died_at: Order | None = None

    def start(self) -> None:
        paths = [str(Path(path).absolute()) for path in sys.path]
        paths = paths if str(_ROOT) in paths else [str(_ROOT), *paths]
        try:
            self._log = self._running.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={**os.environ, **dict.fromkeys(_THREADS, "1"), "PYTHONPATH": os.pathsep.join(paths)},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise WorkerError(f"Cannot start a worker: {error}. Give fewer --workers, or 1.") from error
        self._reports = self._running.enter_context(cast(IO[bytes], self._process.stdout))
        self._running.callback(self._process.wait)
        self._running.callback(self._process.kill)

    def send(self, job: bytes) -> None:
        # If it has died, `receive` finds out.
        with contextlib.suppress(OSError), cast(IO[bytes], self._process.stdin) as pipe:
            any(line.endswith(_GREETING) for line in self._reports)  # Blender prints its name first.
            pipe.write(job)
            pickle.dump(list(self.orders), pipe)

    def receive(self, job: bytes) -> Made | None:
        try:
            report = _Unpickler(self._reports).load()
        except (EOFError, pickle.UnpicklingError):
            if self._died_at is self.orders[0]:
                raise WorkerError(
                    f"Two workers died while making {self.orders[0].name} ({self._last_words()}). "
                    "If memory ran out, give fewer --workers. The files made so far are kept."
                ) from None
            self._died_at = self.orders[0]
            self.stop()
            self.start()
            self.send(job)
            return None
        if isinstance(report, GeneticError):
            raise report
        self.orders.popleft()
        return report

    def stop(self) -> None:
        self._running.close()

    def _last_words(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return ": ".join([f"exit code {self._process.returncode}", *lines[-1:]])


class _Unpickler(pickle.Unpickler):
    """In Blender this package has a longer name, which starts with its extension repository."""

    def find_class(self, module: str, name: str) -> Any:
        _, ours, inner = f".{module}".rpartition(f".{_PACKAGE}.")
        return super().find_class(f"{__name__.rsplit('.', 2)[0]}.{inner}" if ours else module, name)


def serve() -> NoReturn:
    """The life of a worker."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches us too, but is the parent's to handle.
    reports = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever else is printed must not fall among the reports.

    def report(data: bytes) -> None:
        reports.write(data)
        reports.flush()

    with contextlib.suppress(BrokenPipeError):
        report(_GREETING)
        press, stage = _Unpickler(sys.stdin.buffer).load()
        try:
            for made in made_here(press, _Unpickler(sys.stdin.buffer).load(), stage):
                report(pickle.dumps(made))
        except GeneticError as error:
            report(pickle.dumps(error))
    os._exit(0)  # bpy 4.x can hang as Python shuts down.
