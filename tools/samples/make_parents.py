"""Write the two sample parents who share no mesh and no rig, as glb files with no shape keys.

    python tools/run.py python tools/samples/make_parents.py

Amara is one of the sample villagers, and Tomas is the traveller among the sample creatures.
"""

import os
import sys

import bpy

from genetic_addon.formats.files import write_atomic
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.export.exporter import make_exporter
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.source import sample_file
from genetic_addon.jobs.takes.pipeline import Takes
from samples.villagers.objects import select

FOLDER = sample_file().with_name("parents")


def write_mother() -> None:
    loaded = load_species(Recipe(source=sample_file()))
    amara = next(one for one in loaded.population if one.name.startswith("Amara"))
    exporter = make_exporter(loaded, Takes(), Recipe(file_format="glb", shape_keys=False), [amara])
    write_atomic(FOLDER / "Amara.glb", exporter.character(0).data)


def write_father() -> None:
    bpy.ops.wm.open_mainfile(filepath=str(sample_file().with_name("creatures.blend")))
    rig = bpy.data.objects["Human"]
    rig.location.x, rig["genetic_sex"] = 0, "male"
    select(rig)
    for part in rig.children:
        part.select_set(True)
    path = FOLDER / "Tomas.glb"
    bpy.ops.export_scene.gltf(
        filepath=str(path), use_selection=True, export_animations=False, export_extras=True
    )


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_mother()
    write_father()
    sys.stdout.flush()
    os._exit(0)
