"""How much memory this process may still take, so that a job that needs more is refused before it starts."""

from __future__ import annotations

import contextlib
import math
import os
import sys
from pathlib import Path


def available_memory() -> float:
    """Return the bytes that the machine, a container and `ulimit` allow. It is infinite where unknown."""
    if sys.platform == "win32":
        return math.inf
    import resource

    page = os.sysconf("SC_PAGE_SIZE")
    # macOS adds swap as it is needed. Linux lists its own, in kilobytes.
    swap = sum(1024 * int(line.split()[-3]) for line in _lines("/proc/swaps")[1:])
    limits = [page * os.sysconf("SC_PHYS_PAGES") + swap if sys.platform == "linux" else math.inf]
    limits += [int(line) + swap for line in _lines("/sys/fs/cgroup/memory.max") if line.isdigit()]
    if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(cap - sum(page * int(line.split()[0]) for line in _lines("/proc/self/statm")))
    return max(min(limits), 0)


def _lines(path: str) -> list[str]:
    with contextlib.suppress(OSError):
        return Path(path).read_text("utf-8", errors="replace").splitlines()
    return []
