"""How much memory this process may still take, so that a job that needs more is refused before it starts."""

from __future__ import annotations

import contextlib
import math
import os
import sys
from pathlib import Path

_ALREADY_MAPPED = 1.2e9
"""About the bytes of address space that Python, numpy and Blender take, which count against `ulimit -v`."""


def available_memory() -> float:
    """Return the bytes that the machine, a container and `ulimit` allow. It is infinite where unknown."""
    limits = [math.inf]
    if sys.platform == "linux":  # macOS adds swap as it is needed.
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        with contextlib.suppress(OSError, ValueError):  # No container, or one with no limit.
            limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text("utf-8")))
    if sys.platform != "win32":
        import resource

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            limits.append(max(cap - _ALREADY_MAPPED, cap / 2))
    return max(min(limits), 0)
