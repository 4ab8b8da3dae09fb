"""Two workers against one, and time for each character and peak memory against the count.

python tools/benchmarks/farm.py CHARACTER.blend
"""

from __future__ import annotations

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

_KEPT = 500
"""Files on the disk at a time. Ten thousand take tens of GB, which the export still wants to see free."""


class Run(NamedTuple):
    before: float
    """Seconds to read, breed, fit and plan."""
    writing: float
    """Seconds from then to the end, with the workers' start, crowd.json and clearing the disk."""
    peak: float
    """MB of the main process."""


def run_here(source: Path, folder: Path, count: int, workers: int) -> Run:
    import genetic_addon

    start, first = time.perf_counter(), []

    def watch(progress: genetic_addon.Progress) -> None:
        if progress.task == "Writing" and not first:
            first.append(time.perf_counter())
        if progress.done and progress.done % _KEPT == 0:
            for path in folder.glob("*.fbx"):
                path.unlink()

    genetic_addon.crowd(source, count=count, out=folder, shape_keys=False, workers=workers, progress=watch)
    writing = time.perf_counter() - first[0]
    return Run(first[0] - start, writing, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def run(source: Path, count: int, workers: int) -> Run:
    """In a process of its own, so that peak memory is its own."""
    command = [sys.executable, __file__, source, "--one", str(count), str(workers)]
    output = subprocess.check_output(command, text=True, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    result = Run(*map(float, output.split()[-3:]))
    print(
        f"{count:,} characters, {workers} at a time: {result.before:.1f} s before writing, "
        f"{result.writing / count * 1000:.1f} ms each, peak {result.peak:.0f} MB",
        flush=True,
    )
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--counts", type=int, nargs=2, default=(1000, 10_000))
    parser.add_argument("--one", type=int, nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    source, (few, many) = arguments.source.resolve(), arguments.counts
    if arguments.one:
        with tempfile.TemporaryDirectory() as scratch:
            print(*run_here(source, Path(scratch), *arguments.one))
        return
    alone = []
    for count in (few, many):
        one, two = run(source, count, 1), run(source, count, 2)
        whole = (one.before + one.writing) / (two.before + two.writing)
        print(f"two workers: {one.writing / two.writing:.2f} times as fast in writing, {whole:.2f} in all")
        alone.append(one)
    small, large = alone
    slower, fuller = large.writing / many / (small.writing / few) - 1, large.peak / small.peak - 1
    print(f"from {few:,} to {many:,}: time for each {slower:+.0%}, peak memory {fuller:+.0%}")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
