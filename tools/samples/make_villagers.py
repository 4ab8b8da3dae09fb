"""Build the sample villagers.

    python tools/run.py python tools/samples/make_villagers.py [--out FILE]

Run it with bpy 4.2, so that every supported Blender can open the file.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import bpy
import zstandard

from genetic_addon.formats.files import write_atomic
from samples.villagers import build
from samples.villagers.village import found_village

SAMPLE = Path(__file__).resolve().parents[2] / "sample_blend" / "villagers.blend"


def forget_paths() -> None:
    """Clear the folders of this machine that a new file remembers."""
    bpy.context.scene.render.filepath = "//"
    for screen in bpy.data.screens:
        for area in screen.areas:
            for space in area.spaces:
                if space.type == "FILE_BROWSER" and space.params:
                    space.params.directory = b"//"


def save(out: Path) -> None:
    """Blender compresses a megabyte at a time; one stream finds what the keys share, and halves the size."""
    forget_paths()
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / out.name
        bpy.ops.wm.save_as_mainfile(filepath=str(plain), compress=False, copy=True, relative_remap=False)
        write_atomic(out, zstandard.ZstdCompressor(level=19).compress(plain.read_bytes()))


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the sample villagers.")
    parser.add_argument("--out", type=Path, default=SAMPLE, help="the .blend to write")
    out = parser.parse_args().out.resolve()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build()
    found_village()
    save(out)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # The bpy 4.2 wheel can hang on an ordinary exit.
