"""Real characters made by others, which are not part of the project."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("GENETIC_TEST_DATA", ROOT.parent / "shared" / "data"))


def missing(reason):
    """Skip for want of something; in CI, which must have everything, fail."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def real(name):
    """The path of a real data file."""
    path = DATA / name
    if not path.exists():
        missing(f"{path} is missing; set GENETIC_TEST_DATA to the folder of real test characters")
    return path
