"""Writes data-blocks as a .blend that stands alone."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import ID

from ...formats.files import rename, unwritable
from ...formats.temporary import temporary_folder, temporary_variables
from ..program import blender_command
from ..scratch import quiet

_TIMEOUT_SECONDS = 600
_RESAVE = """import os, bpy
bpy.ops.wm.open_mainfile(filepath=os.environ['GENETIC_FROM'], load_ui=False, use_scripts=False)
for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == 'VIEW_3D'):
    view = area.spaces[0].region_3d
    view.view_perspective, view.view_camera_zoom = 'CAMERA', 26
bpy.ops.wm.save_as_mainfile(filepath=os.environ['GENETIC_TO'], compress=True, relative_remap=False, copy=True)
os._exit(0)"""


def write_blocks(path: Path, blocks: Sequence[ID], *, all_packed: bool = False) -> None:
    """Write the blocks with all that they use. Blender writes under another name first, and then renames.

    Paths are made absolute, unless everything is packed: then they only say where to unpack.
    """
    remap = "NONE" if all_packed else "ABSOLUTE"
    try:
        with quiet():
            # Without a fake user, an action that nothing plays is lost when the file is next saved.
            bpy.data.libraries.write(
                str(path.resolve()), set(blocks), path_remap=remap, fake_user=True, compress=True
            )
    except (OSError, RuntimeError) as error:
        raise unwritable(path, OSError(str(error))) from error
    _give_interface(path.resolve())


def _give_interface(path: Path) -> None:
    """Resave the file in another Blender, since a file of chosen data-blocks opens with a warning.

    If none can be started, the file stays as it is: it opens on the same scene.
    """
    with (
        contextlib.suppress(OSError, subprocess.SubprocessError),
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
        temporary_folder() as session,
    ):
        whole = Path(folder) / path.name
        subprocess.run(
            blender_command(_RESAVE) or [sys.executable, "-P", "-c", _RESAVE],
            env={
                **os.environ,
                **temporary_variables(session),
                "GENETIC_FROM": str(path),
                "GENETIC_TO": str(whole),
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        rename(whole, path)
