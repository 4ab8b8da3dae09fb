"""The demo, as Godot draws it: `python tools/run.py python tools/pictures/instanced.py`."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from PIL import Image

from genetic_addon.cli import main as genetic
from support.godot import Project
from support.instanced import picture, run_scenario

PICTURE = Path(__file__).resolve().parents[2] / "docs/images/instanced.jpg"
_SCENARIO = """
await open("crowd.tscn")
root.msaa_3d = Viewport.MSAA_DISABLED
people.time = 40.0
people.detail = 0.7
look(Vector3(-9.3, 3.1, 12.9), Vector3(-2.6, 0.7, 0.0), 45.0)
await photograph("village")
"""


def photograph(folder: Path) -> None:
    project = Project(folder, seconds=1800).imported()
    run_scenario(project, _SCENARIO, "Forward+", "1920x1024")
    Image.fromarray(picture(project, "village")).resize((1200, 640), Image.LANCZOS).save(PICTURE, quality=84)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        if genetic(["demo", "--out", temporary]) == 0:
            photograph(Path(temporary))
    os._exit(0)
