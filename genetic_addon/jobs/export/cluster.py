"""Making files on a Dask cluster. The bytes come back over the network, so no disk has to be shared."""

from __future__ import annotations

import contextlib
import pickle
import time
import uuid
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from ...diagnostics import GeneticError
from ...formats.crowd.folder import StagingDir
from ...version import VERSION
from ..blas import set_threads
from .exporter import CrowdExporter, EncodedFile
from .tasks import ExportTask, StagedFiles, WorkerError, encode_to_keep, write_staged

_AT_A_TIME = 4
"""Files in one of Dask's tasks."""
_CONNECTING, _FETCHING, _WITHOUT_WORKERS = 10, 120, 600
"""Timeouts, in seconds."""
_idle: dict[str, list[CrowdExporter]] = {}
"""On a worker: the latest job's exporters, with their caches warm. Each of its threads needs its own."""


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client that is connected to the scheduler at this address."""
    try:
        from distributed import Client  # type: ignore[import-not-found]
    except ImportError as error:
        raise GeneticError(
            "--scheduler needs Dask. In a clone of this project, run: pip install '.[dask]'"
        ) from error
    try:
        client = Client(address, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise GeneticError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that it printed."
        ) from error
    with client:
        yield client


def made_on_cluster(
    exporter: CrowdExporter, tasks: Sequence[ExportTask], staging: StagingDir, client: Any
) -> StagedFiles:
    """Make the files on the cluster, a batch at a time, and write them here as they arrive."""
    # Dask redoes the tasks of a dead worker but loses its scattered data, so the exporter is sent as a task.
    key = f"exporter-{uuid.uuid4().hex}"
    batches = deque(tasks[start : start + _AT_A_TIME] for start in range(0, len(tasks), _AT_A_TIME))
    running: dict[Any, Sequence[ExportTask]] = {}
    with _failures(), warnings.catch_warnings(action="ignore"):  # Dask warns that the task is large.
        job = client.submit(bytes, pickle.dumps(exporter, pickle.HIGHEST_PROTOCOL), key=key)
    had_workers = time.monotonic()
    while batches or running:
        with _failures():
            if threads := sum(client.nthreads().values()):
                had_workers = time.monotonic()
            elif time.monotonic() - had_workers > _WITHOUT_WORKERS:
                raise WorkerError("The cluster has no workers. Start some with `dask worker ADDRESS`.")
            # Only a few are asked for ahead, or finished files would fill the workers' memory.
            while batches and len(running) < 3 * max(threads, 1):
                batch = batches.popleft()
                running[client.submit(_encode_batch, key, job, VERSION, pickle.dumps(batch), pure=False)] = (
                    batch
                )
        finished = [future for future in running if future.done()]
        if not finished:
            time.sleep(0.02)
            yield None
        for future in finished:
            with _failures():
                try:
                    results = future.result(timeout=_FETCHING)
                except TimeoutError:  # Its worker has just died with it.
                    continue
            for task, result in zip(running.pop(future), results, strict=True):
                yield write_staged(staging, task, result)


@contextlib.contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except GeneticError:
        raise
    except Exception as error:
        raise WorkerError(
            f"The cluster failed ({type(error).__name__}: {' '.join(str(error).split())[:300]}). "
            "Check that it runs, with this version of genetic-characters on every machine. "
            "The files made so far are kept."
        ) from error


def _encode_batch(key: str, job: bytes, version: str, tasks: bytes) -> list[EncodedFile]:
    if version != VERSION:
        raise WorkerError("A worker has another version of genetic-characters. Install the same everywhere.")
    set_threads(1)  # As Dask's nanny does. It is not put back, since other threads may be at work.
    if key not in _idle:
        _idle.clear()
    idle = _idle.setdefault(key, [])
    try:
        exporter = idle.pop()
    except IndexError:
        exporter = pickle.loads(job)
    results = [encode_to_keep(exporter, task) for task in pickle.loads(tasks)]
    idle.append(exporter)
    return results
