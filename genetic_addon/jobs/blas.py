"""Keeping numpy's linear algebra to one thread.

It splits its sums by the number of threads, which changes their last digits. Machines with different
numbers of cores would then write different files. Blender does not ship threadpoolctl, which does this.
"""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable, Iterator
from functools import cache, wraps
from pathlib import Path

import numpy as np
from numpy.linalg import _umath_linalg  # type: ignore[attr-defined, unused-ignore]

from .progress import Arguments, Result, Steps

_FUNCTIONS = (
    "scipy_openblas_{}_num_threads64_",
    "openblas_{}_num_threads64_",
    "openblas_{}_num_threads",
)


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    before = set_threads(1)
    try:
        yield
    finally:
        set_threads(before)


def on_one_thread(job: Callable[Arguments, Steps[Result]]) -> Callable[Arguments, Steps[Result]]:
    @wraps(job)
    def steps(*arguments: Arguments.args, **options: Arguments.kwargs) -> Steps[Result]:
        with one_thread():
            return (yield from job(*arguments, **options))

    return steps


def set_threads(count: int) -> int:
    """Set the number of threads and return the old one. It does nothing where numpy has no OpenBLAS."""
    if not (controls := _controls()):
        return 1
    before = controls[0]()
    if before != count:
        controls[1](count)
    return before


@cache
def _controls() -> tuple[Callable[[], int], Callable[[int], None]] | None:
    # A module's libraries are found through it, except on Windows.
    home = Path(np.__file__).parent
    bundled = [path for name in ("../numpy.libs", ".libs") for path in (home / name).glob("*openblas*.dll")]
    for path in (_umath_linalg.__file__, *bundled):
        for name in _FUNCTIONS:
            with contextlib.suppress(OSError, AttributeError):
                library = ctypes.CDLL(str(path))
                return library[name.format("get")], library[name.format("set")]
    return None
