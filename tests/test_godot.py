"""What real Godot makes of our folders, copied deep into a project and run with no further step."""

import json
import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest
from PIL import Image

from genetic_addon import api
from genetic_addon.api import simulate
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.export.exporter import People, make_exporter
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.takes.loading import load_takes
from genetic_addon.jobs.takes.pipeline import Takes
from genetic_addon.life import Perform
from genetic_addon.motion.adaptation import prepare_clip
from genetic_addon.motion.clip import in_place
from genetic_addon.motion.cycles import analysed
from support.data import real
from support.export import paint, plain
from support.godot import RATE, Project, foot_bones, foot_drift, job
from support.motion import walk
from support.sets import Script
from support.toy import flat, make_toy, save, species_of_scene

pytestmark = pytest.mark.slow

DEEP = "levels/Old town"
KINDS = {
    "plain": {"scene": True},
    "shared": {"shared_clips": True, "lods": (0.4, 0.1), "atlas": True, "bone_names": "humanoid"},
    "glb": {"file_format": "glb", "shape_keys": True},
}
TAKES = ["Male1_B3_Walk", "Walk", "Run"]
AWKWARD = {
    "Walk_Loop": True,
    "idle-cycle": True,
    "Jump_loop_2": False,
    "Rig|a.b: c, [d]": False,
    "RESET": False,
}


def read(path):
    return json.loads(path.read_text("utf-8"))


def exported(loaded, takes, recipe, out):
    """The press that says what was written."""
    population = population_for(loaded, recipe)
    finish(export_steps(loaded, population, population.characters, recipe, out, takes))
    return make_exporter(loaded, takes, replace(recipe, lods=()), People(population, population.characters))


def yard(path):
    """A toy in a set that has a texture, instances, a mirrored and a hidden object, and a prop."""
    make_toy(keys=False, wardrobe=False)
    bpy.ops.mesh.primitive_plane_add(size=16)
    bpy.context.object.name, bpy.context.object["genetic_mark"] = "Yard", "ground"
    bpy.context.object.data.materials.append(flat("Paving", (0.5, 0.5, 0.5)))
    paint(bpy.data.materials["Paving"], plain(120, 100, 80))
    for name, place in (
        ("Potters_wheel", (5, 6, 1)),
        ("Unseen", (0, 7, 1)),
        ("Mirrored", (-5, 6, 1)),
        ("Cup", (7, 7, 0)),
    ):
        bpy.ops.mesh.primitive_cube_add(size=2, location=place, rotation=(0, 0, np.pi / 2))
        bpy.context.object.name, bpy.context.object.scale = name, (1, 0.25, 0.5)
    objects = bpy.data.objects
    objects["Mirrored"].scale.x, objects["Cup"].scale = -1, (0.04, 0.04, 0.1)
    objects["Unseen"].hide_render = objects["Cup"].hide_render = True
    objects["Cup"]["genetic_mark"] = "prop"
    bpy.ops.object.empty_add(location=(0, -12, 0))
    bpy.context.object.name, bpy.context.object.instance_type = "Copy", "COLLECTION"
    bpy.context.object.instance_collection = bpy.data.collections.new("Wheels")
    bpy.data.collections["Wheels"].objects.link(objects["Potters_wheel"])
    return save(path)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The project, and by folder the press of each crowd in it."""
    made, project = tmp_path_factory.mktemp("made"), Project(tmp_path_factory.mktemp("godot"))
    bpy.ops.wm.read_homefile(use_empty=True)
    recipe = Recipe(
        count=2,
        engine="godot",
        shape_keys=False,
        actions=("Walk", "Run"),
        clips=(real("mocap/Male1_B3_Walk.bvh"),),
    )
    loaded = load_species(recipe)
    takes = load_takes(loaded, recipe)
    presses = {
        name: exported(loaded, takes, replace(recipe, **more), made / name) for name, more in KINDS.items()
    }
    api.hybrid("horse", "pterodactyl", out=made / "hybrid", engine="godot")

    source = yard(tmp_path_factory.mktemp("set") / "yard.blend")
    toy = species_of_scene()
    clips = [replace(in_place(analysed(walk())), name=name, loops=loops) for name, loops in AWKWARD.items()]
    takes = Takes(tuple(prepare_clip(clip, toy.template) for clip in clips))
    presses["names"] = exported(toy, takes, Recipe(count=2, engine="godot"), made / "names")
    bpy.ops.wm.read_homefile(use_empty=True)
    mind = lambda agent, scenery: Script(later={1.0: [Perform("Idle", prop="Cup")]})  # noqa: E731
    simulate(source, count=2, minutes=0.05, mind=mind, engine="godot", out=made / "life")
    shutil.copytree(made, project.folder / DEEP)
    return project.imported(), presses


@pytest.fixture(scope="module")
def played(written):
    """By folder and take, what its scene did."""
    project, presses = written
    jobs = {}
    for name, exporter in presses.items():
        rig, clip = exporter.rig, exporter.takes.prepared[0].clip
        bones = [rig.skeleton.names[rig.places[clip.skeleton.index[bone]]] for bone in foot_bones(clip)]
        jobs[name, ""] = job(f"{DEEP}/{name}/crowd.tscn", 8, bones)
        for take in TAKES[1:] if name in KINDS else ():
            jobs[name, take] = job(f"{DEEP}/{name}/crowd.tscn", 3, bones, set={"blend_time": 0, "take": take})
    jobs["still", ""] = job(f"{DEEP}/plain/crowd.tscn", 1, set={"travels": False})
    jobs["hybrid", ""] = job(f"{DEEP}/hybrid/hybrid.tscn", 2)
    jobs["life", ""] = job(f"{DEEP}/life/crowd.tscn", 2.5, ["Root", "Hand.R"])
    jobs["placed", ""] = job(f"{DEEP}/plain/crowd.scene.fbx")
    return dict(zip(jobs, project.play(*jobs.values()), strict=True))


def listing(written, folder):
    return read(written[0].folder / DEEP / folder / "crowd.json")


@pytest.mark.parametrize("folder", [*KINDS, "names"])
def test_each_take_has_the_name_the_length_and_the_looping_that_the_listing_gives(written, played, folder):
    crowd = listing(written, folder)
    for entry in crowd["characters"]:
        takes = played[folder, ""][entry["name"]].takes
        wanted = crowd.get("clips") or entry["takes"]
        assert sorted(takes) == sorted(take["name"] for take in wanted) and len(takes) >= 3
        for take in wanted:
            assert takes[take["name"]] == {
                "seconds": pytest.approx(take["seconds"], abs=2e-3),
                "loops": take["loops"],
            }


@pytest.mark.parametrize("folder", [*KINDS, "names"])
def test_everyone_starts_at_their_placement_out_of_step_and_keeps_walking_without_a_jump(
    written, played, folder
):
    crowd, exporter, starts = listing(written, folder), written[1][folder], set()
    for index, entry in enumerate(crowd["characters"]):
        model = played[folder, ""][entry["name"]]
        places, take = model.node[:, :3, 3], (crowd.get("clips") or entry["takes"])[0]
        speed = take["speed"] * entry.get("clip_scale", 1)
        np.testing.assert_allclose(places[0], entry["placement"]["position"], atol=1e-4)
        assert (places[0] - places[-1])[1] == pytest.approx(8 * speed, rel=0.1)
        clip = (exporter.shared_takes or exporter.developed(index).solutions)[0].clip
        # The sharpest change of speed at any of the take's own keys, as a distance in one frame.
        sharpest = np.abs(np.diff(clip.positions, 2, axis=0)).max() * clip.rate / RATE
        for bone in model.frames[0]["skeletons"][0]:
            assert np.abs(np.diff(model.bone(bone)[1:, :3, 3], 2, axis=0)).max() < 1.3 * sharpest
        starts.add(round(model.times[0], 2))
    assert len(starts) == 2


def test_a_character_that_is_told_not_to_travel_walks_on_the_spot(played):
    for model in played["still", ""].values():
        assert np.ptp(model.node, axis=0).max() == 0 and np.ptp(model.times) > 0.5


@pytest.mark.parametrize("take", TAKES)
@pytest.mark.parametrize("folder", KINDS)
def test_a_planted_foot_drifts_under_a_hundredth_of_the_leg_on_adult_and_child(written, played, folder, take):
    exporter, number = written[1][folder], TAKES.index(take)
    assert min(person.age for person in exporter.people) < 10
    for index, person in enumerate(exporter.people):
        one, model = exporter.developed(index), played[folder, take if number else ""][person.name]
        clip = (exporter.shared_takes or one.solutions)[number].clip
        names = tuple(exporter.rig.skeleton.names[place] for place in exporter.rig.places)
        assert foot_drift(replace(model, frames=model.frames[1:]), clip, one.character.skeleton, names) < 0.01


def test_one_level_of_detail_shows_at_each_distance(played):
    for model in played["shared", ""].values():
        ranges = sorted(mesh["range"] for mesh in model.meshes.values())
        assert len(ranges) == 3 and all(mesh["skinned"] for mesh in model.meshes.values())
        assert ranges[0][0] == ranges[2][1] == 0 < ranges[0][1] == ranges[1][0] < ranges[1][1] == ranges[2][0]
        assert [material["textured"] for material in model.materials.values()] == [True]


@pytest.mark.parametrize("folder", ["plain", "glb"])
def test_materials_have_their_roughness_and_two_sides_and_do_not_glow(written, played, folder):
    exporter = written[1][folder]
    for index, person in enumerate(exporter.people):
        wanted = {finish.name: finish.material for finish in exporter.finishes(index).values()}
        for name, material in played[folder, ""][person.name].materials.items():
            assert material["roughness"] == pytest.approx(wanted[name].roughness, abs=1e-4)
            assert material["two_sided"] and not material["emits"]


def test_the_placed_fbx_has_everyone_at_their_placement(written, played):
    for entry in listing(written, "plain")["characters"]:
        model = played["placed", ""][entry["name"].replace(" ", "_")]
        np.testing.assert_allclose(model.node[0, :3, 3], entry["placement"]["position"], atol=1e-4)


def test_a_hybrid_gallops_at_its_speed(written, played):
    (take,), model = (
        read(written[0].folder / DEEP / "hybrid/hybrid.json")["takes"],
        played["hybrid", ""]["Hybrid"],
    )
    assert model.takes == {take["name"]: {"seconds": pytest.approx(take["seconds"], abs=2e-3), "loops": True}}
    assert -model.node[-1, 1, 3] == pytest.approx(2 * take["speed"], rel=0.02)


def test_a_simulation_brings_its_set_as_it_renders(played):
    scenery = played["life", ""]["Set"]
    boxes = {name: np.round(mesh["box"], 3).tolist() for name, mesh in scenery.meshes.items()}
    assert boxes == {
        "Yard": [[-8, 0, -8], [8, 0, 8]],
        "Potters_wheel_Mesh": [[4.75, 0.5, -7], [5.25, 1.5, -5]],
        "Mirrored": [[-5.25, 0.5, -7], [-4.75, 1.5, -5]],
        "Copy": [[4.75, 0.5, 5], [5.25, 1.5, 7]],
    }
    assert scenery.materials["Set_Paving"]["textured"]


def test_a_simulations_people_stand_where_they_stood_and_take_up_their_props(written, played):
    life, people = played["life", ""]["Life"], listing(written, "life")["characters"]
    assert life.takes == {"Life": {"seconds": pytest.approx(3, abs=0.05), "loops": True}}
    for number, entry in enumerate(people):
        np.testing.assert_allclose(
            life.bone("Root", number)[0, :3, 3], entry["placement"]["position"], atol=0.02
        )
        cup = life.held(f"{entry['name'].replace(' ', '_')}_Cup_Grip")
        sizes = np.linalg.norm(cup[:, :3, 0], axis=1)
        assert sizes[0] < 0.01 and sizes[-1] == pytest.approx(1, abs=0.01)
        assert np.linalg.norm(cup[-1, :3, 3] - life.bone("Hand.R", number)[-1, :3, 3]) < 0.15


def test_a_face_with_an_atlas_keeps_its_brows_and_has_no_dark_patches_when_it_moves(tmp_path, scene):
    project = Project(tmp_path)
    recipe = Recipe(source=real("makehuman/base.blend"), count=1, seed=3, engine="godot", atlas=True)
    loaded, jobs = load_species(recipe), []
    for kind in ("fbx", "glb"):
        exporter = exported(loaded, Takes(), replace(recipe, file_format=kind), tmp_path / kind)
        eyes = exporter.scene_character(0).character.shapes["Eyes"][:, 2].mean().item()
        camera = [[0, eyes - 0.02, 0.45], [0, eyes - 0.02, 0]]
        for weight in (0, 1):
            shapes = {"expr-mouth-open": 0.002 * weight}
            jobs.append(
                job(
                    f"{kind}/crowd.tscn",
                    picture=tmp_path / f"{kind}{weight}.png",
                    camera=camera,
                    shapes=shapes,
                )
            )
    for models in project.imported().play(*jobs, size="300x300"):
        assert all(material["pre_pass"] for model in models.values() for material in model.materials.values())
    for kind in ("fbx", "glb"):
        still, moved = (np.array(Image.open(tmp_path / f"{kind}{n}.png").convert("L"), int) for n in (0, 1))
        assert still.std() > 20 and (still - moved > 30).sum() < 20
