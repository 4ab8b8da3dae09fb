"""Whatever changes between two exports, the second leaves the folder as a fresh export would."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest
from PIL import Image

from genetic_addon.body.bindings import TintBinding
from genetic_addon.formats.genomes.genome_files import write_genomes
from genetic_addon.formats.recipe import OPTIONS, Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.export.extra_files import overview_tasks
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.takes.loading import load_takes
from support.bvh import bvh_text
from support.export import exporter_of, paint, plain
from support.folders import contents, stamps
from support.motion import walk
from support.toy import flat, make_toy, save, shader, species_of_scene

slow = pytest.mark.slow
TINTED, UNTINTED, FLAT = "Skin", "Badge", "Button"
FAINT = np.array([0, 0, 0, 200], np.uint8)


def textured_toy(folder):
    """A toy with a tinted texture, an untinted one with a normal map, and a flat colour."""
    toy = make_toy(wardrobe=False)
    for face, name in enumerate((UNTINTED, FLAT)):
        toy.body.data.materials.append(flat(name, (0.2, 0.2, 0.7)))
        toy.body.data.polygons[face].material_index = face + 1
    badge = bpy.data.materials[UNTINTED]
    bumps = badge.node_tree.nodes.new("ShaderNodeNormalMap")
    normals = paint(badge, plain(128, 128, 255), folder / "normals.png")
    badge.node_tree.links.new(normals.outputs["Color"], bumps.inputs["Color"])
    badge.node_tree.links.new(bumps.outputs[0], shader(badge).inputs["Normal"])
    paint(badge, plain(20, 20, 200), folder / "badge.png")
    paint(bpy.data.materials[TINTED], plain(200, 150, 120), folder / "skin.png")
    return toy


class Project:
    """An artist's scene, recipe and edits to the first character, which a test changes between exports."""

    def __init__(self, folder, **settings):
        self.folder, self.toy = folder, textured_toy(folder)
        self.recipe, self.edit, self.place = Recipe(**{"count": 2, **settings}), {}, [0, 0, 0]
        self.loaded = species_of_scene()
        # The species stays as it is, like a saved one, so that no edit also changes the genomes.
        self.tables, self.founders = self.loaded.tables(), self.loaded.population
        tinted = {binding.material for binding in self.loaded.species.bound(TintBinding)}
        assert TINTED in tinted and not {UNTINTED, FLAT} & tinted
        self.read()

    def read(self):
        self.loaded = replace(species_of_scene(self.tables), population=self.founders)

    def repaint(self, name, pixels):
        Image.fromarray(pixels).save(self.folder / name)
        bpy.data.images[name].reload()

    def clip(self, period):
        (self.folder / "walk.bvh").write_text(bvh_text(source=walk(1.5, period)))
        self.recipe = replace(self.recipe, clips=(self.folder / "walk.bvh",))

    def export(self, name, takes=None, **settings):
        recipe, out = replace(self.recipe, **settings), self.folder / name
        population = population_for(self.loaded, recipe)
        rows = population.characters
        population = population.replaced(replace(population[rows[0]], **self.edit))
        entries = {population[rows[0]].id: {"placement": {"position": self.place}}}
        finish(export_steps(self.loaded, population, rows, recipe, out, takes, entries=entries))
        return contents(out)

    def export_again(self, name, takes=None, **settings):
        """Export into a folder that holds a crowd, and return the files that a fresh export has otherwise."""
        again, fresh = (self.export(folder, takes, **settings) for folder in (name, "fresh"))
        shutil.rmtree(self.folder / "fresh")
        return sorted({name for name, _ in again.items() ^ fresh.items()})


def move_vertex(project):
    project.toy.body.data.shape_keys.key_blocks["Basis"].data[3].co.x += 0.01
    project.toy.body.data.vertices[3].co.x += 0.01


def sculpt_key(project):
    project.toy.body.data.shape_keys.key_blocks["Smile"].data[170].co.z += 0.02


def paint_weights(project):
    project.toy.body.vertex_groups["Chest"].add([25], 0.5, "REPLACE")


def move_bone(project):
    bpy.context.view_layer.objects.active = project.toy.rig
    bpy.ops.object.mode_set(mode="EDIT")
    project.toy.rig.data.edit_bones["Neck"].head.z += 0.02
    bpy.ops.object.mode_set(mode="OBJECT")


def roughen(project):
    shader(bpy.data.materials[TINTED]).inputs["Roughness"].default_value = 0.9


def cut_out(project):
    badge = bpy.data.materials[UNTINTED]
    texture = shader(badge).inputs["Base Color"].links[0].from_node
    badge.node_tree.links.new(texture.outputs["Alpha"], shader(badge).inputs["Alpha"])


def change_genome(project):
    population = population_for(project.loaded, project.recipe)
    other = population[population.characters[1]]
    project.edit |= {"genes": other.genes, "active": other.active, "passive": other.passive}


TEXTURES = {
    "untinted texture": lambda project: project.repaint("badge.png", plain(200, 20, 20) - FAINT),
    "tinted texture": lambda project: project.repaint("skin.png", plain(150, 100, 80)),
    "normal map": lambda project: project.repaint("normals.png", plain(160, 128, 240)),
    "cutout": cut_out,
    "texture size": lambda project: project.repaint("skin.png", np.tile(plain(150, 100, 80), (16, 16, 1))),
}
INPUTS = TEXTURES | {
    "mesh": move_vertex,
    "key": sculpt_key,
    "weights": paint_weights,
    "bone": move_bone,
    "flat colour": lambda _: flat(FLAT, (0.7, 0.1, 0.1)),
    "roughness": roughen,
    "genome": change_genome,
    "age": lambda project: project.edit.update(age=9),
    "name": lambda project: project.edit.update(name="Ada"),
    "name with the same file": lambda project: project.edit.update(name="Ada?"),
    "placement": lambda project: setattr(project, "place", [3, 1, 0]),
    "first clip": lambda project: project.clip(1.0),
    "clip": lambda project: project.clip(1.2),
    "texture beside shared clips": lambda project: project.repaint("skin.png", plain(90, 60, 50)),
}


def check_inputs(project, changes, **folders):
    """Make each change in turn, and export again into each folder with that folder's settings."""
    for folder, settings in folders.items():
        project.export(folder, **settings)
    for name, change in changes.items():
        change(project)
        project.read()
        takes = load_takes(project.loaded, project.recipe)
        for folder, settings in folders.items():
            before = contents(project.folder / folder)
            assert not project.export_again(folder, takes, **settings), (name, folder)
            assert contents(project.folder / folder) != before, (name, folder)


@pytest.mark.slow
def test_a_changed_texture_is_exported_again(scene, tmp_path):
    check_inputs(Project(tmp_path, count=1), TEXTURES, glb={"file_format": "glb"}, atlas={"atlas": True})


@slow
def test_every_changed_input_is_exported_again(scene, tmp_path):
    project = Project(tmp_path, engine="godot")
    check_inputs(
        project,
        INPUTS,
        fbx={"scene": True, "count": 1},
        shared={"atlas": True, "shared_clips": True, "count": 1},
        glb={"atlas": True, "file_format": "glb"},
    )


def test_the_preview_is_outdated_by_textures_and_by_the_name_of_an_absent_parent(scene, tmp_path):
    project = Project(tmp_path, count=1, generations=5, preview=True, file_format="glb")
    population = population_for(project.loaded, project.recipe)
    rows = population.characters

    def digest(population):
        exporter = exporter_of(project.loaded, population.individuals(rows), file_format="glb")
        return overview_tasks(exporter, [], population, rows, [], project.recipe)[0].digest

    before, parent = digest(population), population.by_id(population[rows[0]].parents[0])
    assert parent.absent and digest(population.replaced(replace(parent, name="Ada"))) != before
    project.read()
    assert digest(population) == before
    TEXTURES["untinted texture"](project)
    project.read()
    assert digest(population) != before


@slow
@pytest.mark.parametrize("file_format", ["fbx", "glb"])
def test_every_changed_option_is_exported_again(scene, tmp_path, file_format):
    project = Project(tmp_path, count=1, file_format=file_format)
    for frame in (1, 10):
        project.toy.rig.pose.bones["Head"].rotation_quaternion.x = frame / 50
        project.toy.rig.pose.bones["Head"].keyframe_insert("rotation_quaternion", frame=frame)
    project.clip(1.0)
    project.read()
    for name, seed in (("founders.json", 5), ("genomes.json", 6)):
        write_genomes(tmp_path / name, population_for(project.loaded, Recipe(count=1, seed=seed)), seed=seed)
    clips, project.recipe = project.recipe.clips, replace(project.recipe, clips=())
    values = {
        "shape_keys": False,
        "keep_bones": True,
        "bone_names": "unreal",
        "engine": "godot" if file_format == "fbx" else "unity",
        "spacing": 4.0,
        "shard": "1/1",
        "overwrite": True,
        "seed": 2,
        "variety": 1.5,
        "generations": 2,
        "founders": tmp_path / "founders.json",
        "count": 2,
        "genomes": tmp_path / "genomes.json",
        "atlas": True,
        "scene": file_format == "fbx",
        "lods": (0.5,),
        "source": save(tmp_path / "toy.blend"),
        "actions": (project.toy.rig.animation_data.action.name,),
        "clips": clips,
        "shared_clips": file_format == "fbx",
    }
    # Three say only where the files go or are made, and the panel's takes are digested as any clip is.
    # Further sources and the instanced format have tests of their own.
    others = {"out", "workers", "scheduler", "panel_takes", "other_sources", "instanced"}
    assert {*values, "file_format", "preview", *others} == OPTIONS.keys()
    steps = [{name: value} for name, value in values.items() if value != getattr(project.recipe, name)]
    other_format = "glb" if file_format == "fbx" else "fbx"
    steps += [{"file_format": other_format, "shared_clips": False, "scene": False, "lods": ()}]
    steps += [{"preview": True, "clips": (), "actions": ()}] * (file_format == "fbx")
    project.export("out")
    for step in steps:
        project.recipe = replace(project.recipe, **step)
        assert not project.export_again("out"), step


def test_repainting_leaves_the_fbx_files_alone(scene, tmp_path):
    project = Project(tmp_path)
    project.export("out")
    before = stamps(tmp_path / "out")
    TEXTURES["untinted texture"](project)
    project.read()
    project.export("out")
    changed = {name for name, _ in before.items() ^ stamps(tmp_path / "out").items()}
    assert changed == {"crowd.json", "textures/badge.png"}
