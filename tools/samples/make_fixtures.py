"""Save a little of everything that the add-on stores, as fixtures that later versions must open whole.

    python tools/run.py python tools/samples/make_fixtures.py KIND FOLDER

KIND is the name of a function here.
Run it once for a release, with the oldest supported bpy, into a new folder that holds the typed .toml files.
Fixtures that exist stand for users' saved work, so they are never made again.
"""

import contextlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))

import bpy
from mathutils import Vector

import genetic_addon
from genetic_addon import ui
from genetic_addon.api import simulate
from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.blender.simulation import smart_objects
from genetic_addon.blender.simulation.marks import MARK
from genetic_addon.blender.spawn import expressions
from genetic_addon.blender.write.template import build_template
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.formats.crowd.listing import JOURNAL, UNFINISHED
from genetic_addon.formats.recipe import read_recipe
from genetic_addon.formats.simulation.smart_objects import read_annotations
from genetic_addon.formats.text.decoding import read_text
from genetic_addon.life.village.institution import Offer
from genetic_addon.motion.retargeting.retarget import retarget
from genetic_addon.scene.characters import set_age
from samples.make_villagers import save
from support.heads import with_a_face
from support.motion import run, walk
from support.saved import PANELS, state_of_file
from support.spawned import choose, spawned_characters
from support.toy import flat, make_toy
from support.unlike import make_stranger


def characters(folder: Path) -> None:
    """A .blend, the recipe that it saves, genomes in each format, and a crowd.json."""
    ui.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    addon, settings = bpy.ops.genetic, bpy.context.scene.genetic
    rig = make_toy().rig
    bpy.context.scene.render.fps, skeleton = 12, read_skeleton(rig)
    addon.make_species()
    other = make_toy("Other", wardrobe=False)
    for vertex in other.body.data.vertices:
        vertex.co.y *= 1.1
    for parent, name, sex in ((rig, "Ann", "female"), (other.rig, "Bo", "male")):
        choose(parent)
        addon.register_parent(name=name, sex=sex, age=35, group="north")
    addon.load_recipe(filepath=str(folder / "recipe.toml"))
    for clip in (walk(), run()):
        write_action(retarget(clip, skeleton, find_anatomy(skeleton)), rig, 12)
        addon.add_action(action=clip.name)
    addon.blend_takes(first="Walk", second="Run", x=0.25)
    addon.blend_part(part="arms")
    addon.breed(count=1, seed=4)
    addon.spawn_crowd(count=1, seed=5)
    last = spawned_characters()[-1]
    choose(last.rig)
    settings.motion.take_index = 0
    addon.play_take()
    addon.add_pin(bone="Hand.L")
    choose(last.rig)
    addon.lock_feature(feature="nose")
    addon.set_expression(name="Smile", value=0.5)
    set_age(last, 52)
    settings.export.count, settings.export.shape_keys, settings.family.children = 9, False, 3
    settings.creatures.blend = 0.25
    addon.save_recipe(filepath=str(folder / "saved.toml"))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "toy.blend"), compress=True)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "toy.blend"))
    (folder / "toy.state.json").write_text(json.dumps(state_of_file()) + "\n", "utf-8")

    recipe = folder / "recipe.toml"
    for suffix in ("json", "csv", "dna"):
        genetic_addon.breed(recipe=recipe, out=folder / f"genomes.{suffix}")
    with tempfile.TemporaryDirectory() as out:
        genetic_addon.crowd(recipe=recipe, out=out)
        (folder / "crowd.json").write_bytes((Path(out) / "crowd.json").read_bytes())


def life(folder: Path) -> None:
    """A marked and annotated set, a run's life.json and crowd.json, and what is kept in custom properties."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_plane_add(size=12)
    bpy.context.object[MARK] = "ground"
    bpy.ops.mesh.primitive_cube_add(location=(3, 3, 1))
    bpy.context.object[MARK] = "obstacle"
    for name, mark, x in (("Gate", "start", -4), ("Tree", "goal", 4), ("Hearth", "", 0)):
        bpy.ops.object.empty_add(location=(x, -1, 0))
        bpy.context.object.name = name
        if mark:
            bpy.context.object[MARK] = mark
    smart_objects.add_stand(scene.objects["Hearth"], Vector((0, -2, 0)))
    smart_objects.annotate(scene, read_annotations(read_text(folder / "annotations.toml"), "annotations"))
    smart_objects.store_institution(scene, "institution.toml", read_text(folder / "institution.toml"))
    bpy.data.libraries.write(str(folder / "set.blend"), {scene}, compress=True)

    bpy.ops.wm.read_homefile(use_empty=True)
    with tempfile.TemporaryDirectory() as out:
        made = simulate(recipe=folder / "recipe.toml", out=out)
        (folder / "life.json").write_bytes(made.log.read_bytes())
        crowd = read_text(made.crowd.manifest).replace(folder.parent.as_posix(), "..")
        (folder / "crowd.json").write_bytes(crowd.encode())
        bpy.ops.wm.open_mainfile(filepath=str(made.scene))
    diary = next(item["genetic_life"] for item in bpy.data.objects if "genetic_life" in item)
    species_block = bpy.data.texts.new("Species")
    expressions.save_library(species_block, read_recipe(folder / "recipe.toml").tables["expressions"])
    properties = {"genetic_life": diary, "genetic_faces": species_block["genetic_faces"].to_dict()}
    (folder / "properties.json").write_text(json.dumps(properties) + "\n", "utf-8")


def panels(folder: Path) -> None:
    """A .blend with a baked village, a background crowd, a saved expression, and every setting changed."""
    ui.register()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    addon, scene = bpy.ops.genetic, bpy.context.scene
    rig = make_toy(wardrobe=False).rig
    scene.render.fps, skeleton = 6, read_skeleton(rig)
    addon.make_species()
    write_action(retarget(walk(), skeleton, find_anatomy(skeleton)), rig, 6)
    addon.add_action(action="Walk")
    addon.spawn_crowd(count=1)
    choose(spawned_characters()[0].rig)
    addon.set_expression(name="Smile", value=0.5)
    addon.save_face(name="wry")
    for size, name, mark in ((12, "Yard", "ground"), (0.1, "Bowl", "prop")):
        bpy.ops.mesh.primitive_plane_add(size=size)
        bpy.context.object.name, bpy.context.object[MARK] = name, mark
    bpy.ops.object.empty_add(location=(3, 0, 0))
    bpy.context.object.name = "Hearth"
    smart_objects.set_offers(bpy.context.object, [Offer("Stir", then="joy += 0.1")])
    addon.import_institution(filepath=str(folder / "institution.toml"))
    addon.simulate(minutes=0.03)
    addon.spawn_background(count=3, bodies=1, seed=2)
    for name in PANELS:
        _change_settings(getattr(scene.genetic, name))
    save(folder / "panels.blend")
    bpy.ops.wm.open_mainfile(filepath=str(folder / "panels.blend"))
    (folder / "panels.state.json").write_text(json.dumps(state_of_file()) + "\n", "utf-8")


def _change_settings(group: bpy.types.PropertyGroup) -> None:
    """Those with a getter only show what is stored elsewhere."""
    declared = {
        k: v for kind in type(group).__mro__ for k, v in vars(kind).get("__annotations__", {}).items()
    }
    for field in group.bl_rna.properties:
        name = field.identifier
        if name not in declared or "get" in getattr(declared[name], "keywords", ()):
            continue
        if field.type == "ENUM":
            setattr(group, name, field.enum_items[-1].identifier)
        elif field.type == "BOOLEAN":
            setattr(group, name, not field.default)
        elif field.type in ("INT", "FLOAT"):
            setattr(group, name, field.default + (1 if field.type == "INT" else 0.25))
        elif field.type == "STRING":
            setattr(group, name, f"Åsa's {name}")


def folders(folder: Path) -> None:
    """A crowd.json with every option, the journal of that export when it was stopped, and a hybrid.json."""

    def stop(progress: genetic_addon.Progress) -> None:
        if progress.task == "Writing" and progress.done == progress.total:
            raise KeyboardInterrupt

    def keep(path: Path, name: str) -> None:
        (folder / name).write_bytes(read_text(path).replace(folder.parent.as_posix(), "..").encode())

    bpy.ops.wm.read_homefile(use_empty=True)
    with tempfile.TemporaryDirectory() as out:
        with contextlib.suppress(KeyboardInterrupt):
            genetic_addon.crowd(recipe=folder / "recipe.toml", out=out, progress=stop)
        keep(next(Path(out, UNFINISHED).glob(f"*{JOURNAL}")), f"journal{JOURNAL}")
        keep(genetic_addon.crowd(recipe=folder / "recipe.toml", out=out).manifest, "crowd.json")
    toy = f"{folder.parent / 'characters/toy.blend'}:Toy"
    with tempfile.TemporaryDirectory() as out:
        made = genetic_addon.hybrid(toy, toy, action_a="Walk", action_b="Run", out=out)
        keep(made.manifest, "hybrid.json")


def instanced(folder: Path) -> None:
    """The files of an instanced crowd of three walking toys."""
    bpy.ops.wm.read_homefile(use_empty=True)
    toy = make_toy()
    skeleton = read_skeleton(toy.rig)
    write_action(retarget(walk(rate=12), skeleton, find_anatomy(skeleton)), toy.rig, 12)
    bpy.data.actions["Walk"].use_fake_user = True
    with tempfile.TemporaryDirectory() as out:
        source = Path(out, "toy.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(source), copy=True)
        genetic_addon.crowd(source, count=3, actions=["Walk"], instanced=True, out=Path(out, "crowd"))
        shutil.copytree(Path(out, "crowd/instanced"), folder, dirs_exist_ok=True)


def shots(folder: Path) -> None:
    """Unlike parents with an added hat, a directed shot and an audience; and a face with a moved landmark."""

    def keep(name: str) -> None:
        addon.save_recipe(filepath=str(folder / f"{name}.toml"))
        save(folder / f"{name}.blend")
        bpy.ops.wm.open_mainfile(filepath=str(folder / f"{name}.blend"))
        (folder / f"{name}.state.json").write_text(json.dumps(state_of_file()) + "\n", "utf-8")

    ui.register()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    addon, scene = bpy.ops.genetic, bpy.context.scene
    ann, bob = make_toy("Ann", wardrobe=False), make_stranger("Bob", scale=100)
    ann.rig["sex"], scene.render.fps = "female", 6
    choose(bob.rig, ann.rig)
    addon.make_species()
    addon.spawn_crowd(count=2, youngest=20)
    first, second = spawned_characters()
    bpy.context.view_layer.update()
    crown = first.rig.matrix_world @ next(bone for bone in first.rig.pose.bones if bone.name == "Head").tail
    bpy.ops.mesh.primitive_cone_add(vertices=8, radius1=0.15, depth=0.15, location=crown)
    bpy.context.object.name = "Hat"
    bpy.context.object.data.materials.append(flat("Felt", (0.3, 0.1, 0.02)))
    addon.add_item(group="Guards", dyed=True)
    choose(first.rig)
    addon.dress()
    bpy.ops.mesh.primitive_plane_add(size=12)
    addon.mark_set(mark="ground")
    addon.add_zone(activity="talk")
    scene.genetic.zone.share, scene.genetic.zone.capacity = 40, 7
    addon.simulate(minutes=0.03)
    choose(second.rig)
    addon.play_part(clip="Run", walk=True)
    choose(first.rig)
    addon.pin_part()
    addon.spawn_audience(count=3, bodies=1, watching=0, clapping=1, cheering=0, standing=0)
    keep("shot")

    bpy.ops.wm.read_factory_settings(use_empty=True)
    choose(build_template(with_a_face(), bpy.context.scene.collection).rig)
    addon.make_species()
    addon.edit_markers()
    bpy.data.objects["brow_l"].location.z += 0.01
    addon.apply_markers()
    addon.spawn_crowd(count=1)
    keep("face")


if __name__ == "__main__":
    makers = {maker.__name__: maker for maker in (characters, life, panels, folders, instanced, shots)}
    makers[sys.argv[1]](Path(sys.argv[2]).resolve())
    sys.stdout.flush()
    os._exit(0)
