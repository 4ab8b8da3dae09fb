"""Making files in other processes of this machine.

Each is a new Python that has the exporter and the tasks as its standard input, and reports each file on a
pipe. So it needs no fork, no thread and no guard in the caller's script, as `multiprocessing` would; and
when the parent dies, the next report fails and ends the worker.
"""

from __future__ import annotations

import contextlib
import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, NoReturn, cast

from ...diagnostics import GeneticError
from ...formats.crowd.folder import StagingDir
from ...formats.files import writing
from ...formats.temporary import temporary_folder, temporary_variables
from .exporter import CrowdExporter
from .tasks import ExportTask, StagedFile, StagedFiles, WorkerError, made_here

_ROOT = Path(__file__).resolve().parents[3]
_PACKAGE = "genetic_addon"
_SCRIPT = f"from {_PACKAGE}.jobs.export.workers import serve; serve()"
_SHARE = "GENETIC_WORKER_SHARE"
_GREETING = b"genetic worker\n"
_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def made_by_workers(
    exporter: CrowdExporter, tasks: Sequence[ExportTask], staging: StagingDir, count: int
) -> StagedFiles:
    """Make the files in `count` processes. One that dies is replaced, but not twice at the same file."""
    command = [sys.executable, "-B", "-P", "-c", _SCRIPT]
    if exporter.file_format.needs_blender:
        from ...blender.program import blender_command

        command = blender_command(_SCRIPT) or command
    with contextlib.ExitStack() as stack:
        with writing(Path(tempfile.gettempdir())):
            # A file, which all can read at once: an exporter may take a hundred MB.
            job = stack.enter_context(tempfile.TemporaryFile())
            pickle.dump((exporter, tasks, staging), job, pickle.HIGHEST_PROTOCOL)
            job.flush()
        workers = [_Worker(command, job, range(first, len(tasks), count)) for first in range(count)]
        for worker in (worker for worker in workers if worker.share):
            stack.callback(worker.stop)
            worker.start()
        # Reports wait in their pipes, so reading them in turn holds nobody up.
        while workers := [worker for worker in workers if worker.share]:
            for worker in workers:
                yield worker.receive(tasks[worker.share[0]])


class _Worker:
    def __init__(self, command: list[str], job: IO[bytes], share: range) -> None:
        self._command, self._job = command, job
        self.share = share
        """The numbers of the tasks that it has still to report."""
        self._running = contextlib.ExitStack()
        self._died_at: ExportTask | None = None

    def start(self) -> None:
        # Blender adds a folder of its own as it loads, whose `bpy` would hide the real one.
        folders = [Path(path).absolute() for path in sys.path]
        paths = [str(path) for path in folders if not (path.name == "modules" and (path / "bpy").is_dir())]
        paths = paths if str(_ROOT) in paths else [str(_ROOT), *paths]
        variables = {"PYTHONPATH": os.pathsep.join(paths), _SHARE: f"{self.share.start} {self.share.step}"}
        try:
            variables |= temporary_variables(self._running.enter_context(temporary_folder()))
            self._log = self._running.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._process = subprocess.Popen(
                self._command,
                stdin=self._job,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={**os.environ, **dict.fromkeys(_THREADS, "1"), **variables},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise WorkerError(f"Cannot start a worker: {error}. Give fewer --workers, or 1.") from error
        self._reports = self._running.enter_context(cast(IO[bytes], self._process.stdout))
        self._running.callback(self._process.wait)
        self._running.callback(self._process.kill)
        self._has_greeted = False

    def receive(self, task: ExportTask) -> StagedFile | None:
        # Blender prints its name first.
        self._has_greeted = self._has_greeted or any(line.endswith(_GREETING) for line in self._reports)
        try:
            report = _Unpickler(self._reports).load()
        except (EOFError, pickle.UnpicklingError):
            if self._died_at is task:
                raise WorkerError(
                    f"Two workers died while making {task.name} ({self._how_it_ended()}). "
                    "If memory ran out, give fewer --workers. The files made so far are kept."
                ) from None
            self._died_at = task
            self.stop()
            self.start()
            return None
        if isinstance(report, GeneticError):
            raise report
        self.share = self.share[1:]
        return report

    def stop(self) -> None:
        self._running.close()

    def _how_it_ended(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return ": ".join([f"exit code {self._process.returncode}", *lines[-1:]])


class _Unpickler(pickle.Unpickler):
    """In Blender this package has a longer name, which starts with its extension repository."""

    def find_class(self, module: str, name: str) -> Any:
        _, ours, inner = f".{module}".rpartition(f".{_PACKAGE}.")
        return super().find_class(f"{__name__.rsplit('.', 3)[0]}.{inner}" if ours else module, name)


def serve() -> NoReturn:
    """A worker's main function: make its share of the files, report each, and exit."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches us too, but is the parent's to handle.
    reports = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever else is printed must not fall among the reports.

    def report(data: bytes) -> None:
        reports.write(data)
        reports.flush()

    with contextlib.suppress(BrokenPipeError):
        report(_GREETING)
        first, step = map(int, os.environ[_SHARE].split())
        # Reading would move the others' place in the file. Windows takes descriptor 0 for no file at all.
        with mmap.mmap(os.dup(0), 0, access=mmap.ACCESS_READ) as job:
            exporter, tasks, staging = _Unpickler(job).load()
        try:
            for made in made_here(exporter, tasks[first::step], staging):
                report(pickle.dumps(made))
        except GeneticError as error:
            report(pickle.dumps(error))
    os._exit(0)  # bpy 4.x can hang as Python shuts down.
