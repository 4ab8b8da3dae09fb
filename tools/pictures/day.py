"""The manual's chart of a day in the sample Uruk: `python tools/run.py python tools/pictures/day.py`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from genetic_addon import simulate

PICTURE = Path(__file__).resolve().parents[2] / "docs" / "images" / "village-day.svg"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        life = simulate(
            count=40, minutes=1440, bake=False, out=folder, recipe={"simulation": {"chart": True}}
        )
        shutil.copyfile(life.chart, PICTURE)
    sys.stdout.flush()
    os._exit(0)
