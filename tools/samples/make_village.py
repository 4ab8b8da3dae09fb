"""Build the sample village and its chores.

    python tools/run.py python tools/samples/make_village.py [--only village|chores]

Run it with bpy 4.2, so that every supported Blender can open the files.
"""

import argparse
import os
import sys
from pathlib import Path

import bpy

from genetic_addon.diagnostics import Diagnostic, listening
from genetic_addon.jobs.simulate.village import import_annotations, import_institution
from samples.make_villagers import SAMPLE, save
from samples.uruk import chores, lighting, palette, town


def make_village() -> None:
    scene = bpy.context.scene
    town.build()
    palette.show_in_solid_mode()
    lighting.light(scene)
    import_institution(scene, SAMPLE.with_name("uruk.toml"))
    notes: list[Diagnostic] = []
    with listening(notes.extend):
        import_annotations(scene, SAMPLE.with_name("uruk_places.toml"))
    if notes:
        raise SystemExit("\n".join(map(str, notes)))


def main() -> None:
    makers = {"village": make_village, "chores": chores.build}
    parser = argparse.ArgumentParser(description="Build the sample village and its chores.")
    parser.add_argument("--only", choices=makers, help="make just this file")
    parser.add_argument("--out", type=Path, default=SAMPLE.parent, help="the folder to write in")
    options = parser.parse_args()
    for name in [options.only] if options.only else makers:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        makers[name]()
        save(options.out.resolve() / f"{name}.blend")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # The bpy 4.2 wheel can hang on an ordinary exit.
