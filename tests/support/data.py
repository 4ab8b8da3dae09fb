"""Real characters made by others, which are not part of the project."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("GENETIC_TEST_DATA", ROOT.parent / "shared" / "data"))


def real(name):
    """The path of a real data file. Without it the test is skipped, or in CI fails."""
    path = DATA / name
    if not path.exists():
        reason = f"{path} is missing; set GENETIC_TEST_DATA to the folder of real test characters"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path
