"""How much memory this process may still take, so that a job that needs more is refused before it starts."""

from __future__ import annotations

import contextlib
import math
import os
import sys
from pathlib import Path

_USABLE_SHARE = 0.875
"""Of a `ulimit -v`. The rest is left for what Python, numpy and Blender have mapped already."""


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
            limits.append(_USABLE_SHARE * cap)
    return min(limits)
