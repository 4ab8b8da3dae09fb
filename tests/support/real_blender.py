"""A real `blender` executable with the built extension installed, apart from the user's own settings.

It is GENETIC_BLENDER, or else the one on the PATH. `tools/debian_root.sh` makes one.
"""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from build_extension import build

from support.data import missing


@dataclass(frozen=True)
class RealBlender:
    executable: str
    folder: Path

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        return {**inherited, "BLENDER_USER_RESOURCES": str(self.folder / "resources")}

    def run(self, *arguments, before=(), timeout=240):
        """`before` goes ahead of the executable, as `xvfb-run` does."""
        command = [*before, self.executable, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=timeout
        )


def installed(folder):
    executable = os.environ.get("GENETIC_BLENDER") or shutil.which("blender")
    if not executable:
        missing("no Blender executable: put `blender` on the PATH, or set GENETIC_BLENDER")
    blender = RealBlender(executable, folder)
    result = blender.run("--command", "extension", "install-file", "-r", "user_default", "-e", build(folder))
    if result.returncode or "Error" in result.stderr:
        pytest.fail(f"the zip did not install:\n{result.stdout}\n{result.stderr}")
    return blender
