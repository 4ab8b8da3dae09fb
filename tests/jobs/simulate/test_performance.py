"""Records baked in the real Blender, and exported through Autodesk's SDK."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from genetic_addon.blender.animation.curves import action_curves
from genetic_addon.blender.spawn import character_objects
from genetic_addon.blender.storage import species_store
from genetic_addon.body.develop.character import develop
from genetic_addon.body.mesh.static_meshes import StaticMeshes
from genetic_addon.diagnostics import listening
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.simulate.engine_recording import recording_files
from genetic_addon.jobs.simulate.performance import performance_steps
from genetic_addon.life.locomotion.loops import perch
from genetic_addon.life.record import Act, Feeling, Glance
from genetic_addon.motion.feet import find_feet, leg_length
from genetic_addon.scene.simulation.baking import bake_steps, scene_blend_steps
from genetic_addon.scene.spawning import crowd_steps
from support import toy
from support.data import real
from support.records import drift, flat, scripted, slope, stays, steady
from support.sdk import farthest, open_in_sdk
from support.spawned import inventory, parts, shown


def performed(source, height=slope, pace=1.0):
    """One walks, and the other drinks and smiles."""
    recipe = Recipe(source=source, count=2)
    loaded = load_species(recipe)
    population = population_for(loaded, recipe)
    record = scripted(
        population.individuals(population.characters),
        5,
        [steady(pace), steady()],
        height=height,
        speed=pace,
        acts=[(), (Act(0.5, 4, "Drink", "Cup"), Act(4, 5, "Juggle"))],
        feelings=[(Feeling(0, "smug", 1),), (Feeling(1, "happy", 0.8),)],
    )
    return finish(performance_steps(loaded, recipe, population, record))


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True)
    toy.make_toy()
    source = toy.save(tmp_path_factory.mktemp("toy") / "toy.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    return performed(source)


def add_cup():
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=(5, 5, 0))
    bpy.context.object.name = "Cup"


def baked_drift(show, rig):
    """Of the balls of the feet, as Blender plays them."""
    scene, template = bpy.context.scene, show.loaded.template
    skeleton = show._adapted[0].skeleton
    balls, tracks = [foot.parts["toe"] for foot in find_feet(skeleton, template.anatomy)], []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        bones = (rig.pose.bones[skeleton.names[ball.joint]] for ball in balls)
        moves = (
            np.array(rig.matrix_world @ bone.matrix @ bone.bone.matrix_local.inverted()) for bone in bones
        )
        tracks.append(
            [(move @ (*ball.rest(skeleton), 1))[:3] for move, ball in zip(moves, balls, strict=True)]
        )
    leg, height, prints = leg_length(skeleton, template.anatomy), show.record.height, []
    for track in np.swapaxes(tracks, 0, 1):
        prints += stays(track, np.percentile(track[:, 2] - height(track[:, :2]), 15), height, leg)
    assert len(prints) >= 6
    return drift(prints, leg)


def test_what_is_missing_is_named_and_the_rest_carry_on(show):
    with listening((notes := []).extend):
        finish(performance_steps(show.loaded, show.recipe, show.population, show.record))
    assert {note.subject for note in notes} == {"Juggle", "smug"}
    assert set(show.clips) == {"Idle", "Walk", "Walk2", "Run", "Drink"}
    assert {rules.gaits[0].clip for rules in show.own_rules} <= {"Walk", "Walk2"}


@pytest.mark.slow
def test_a_sitter_stays_on_its_seat_from_clip_to_clip_and_a_walker_gestures_and_looks(show):
    seat = (2.0, 0.3, 0.45)
    acts = [
        (Act(2, 5, "Cheer", upper=True),),
        (Act(0, 2, "Sit2", seat=seat), Act(2, 5, "SitClap", seat=seat)),
    ]
    record = scripted(show.people, 5, [steady(1.0), steady()], acts=acts)
    record = replace(record, glances={0: (Glance(0.0, (50.0, -50.0)),)})
    directed = finish(performance_steps(show.loaded, show.recipe, show.population, record))
    bodies = [develop(show.loaded.compiled, one.genes, one.sex, one.age) for one in show.people]
    walker, sitter = (directed.movement(n, body, 12)[0].travelling() for n, body in enumerate(bodies))
    hips = sitter.positions[:, [leg.joints[0] for leg in sitter.anatomy.limbs_of("leg")]].mean(axis=1)
    forward = perch(leg_length(sitter.skeleton, sitter.anatomy))
    assert np.abs(hips - forward - seat - (0, 0, 0.09)).max() < 0.06
    hands = walker.positions[:, [arm.chain[-1] for arm in walker.anatomy.limbs_of("arm")], 2].max(axis=1)
    assert hands[:24].max() < walker.positions[0, walker.anatomy.head, 2] < hands[24:].max()
    assert (walker.world_rotations[:24, walker.anatomy.head] @ (0, -1, 0))[:, 0].mean() > 0.3


def test_the_scene_file_stands_alone_and_the_open_file_is_untouched(show, scene, tmp_path):
    add_cup()
    before = inventory()
    finish(scene_blend_steps(show, None, tmp_path / "scene.blend", {show.people[1].id: {"story": "thirsty"}}))
    assert inventory() == before

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    scene = bpy.context.scene
    assert scene.name == "Simulation" and [path.name for path in tmp_path.iterdir()] == ["scene.blend"]
    views = [area.spaces[0] for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D"]
    assert views[0].region_3d.view_perspective == "CAMERA"
    assert scene.camera and (scene.frame_start, scene.frame_end) == (1, 121)
    assert "LIGHT" in {item.type for item in scene.objects} and not bpy.data.libraries
    walker, drinker = (scene.objects[person.name] for person in show.people)
    assert baked_drift(show, walker) < 0.02
    assert drinker["story"] == "thirsty"
    cup = next(item for item in drinker.children if item.name.endswith("Cup"))
    scene.frame_set(55)
    hand = drinker.matrix_world @ drinker.pose.bones["Hand.R"].head
    assert (cup.matrix_world.translation - hand).length < 0.15
    assert cup.dimensions.x == pytest.approx(0.1, rel=0.01)
    scene.frame_set(110)
    assert cup.dimensions.x < 1e-3


@pytest.mark.slow
def test_a_character_that_stands_in_the_open_set_is_hidden_only_in_the_scene_file(show, scene, tmp_path):
    scene.collection.children.link(people := bpy.data.collections.new("Cast"))
    toy.make_toy()
    add_cup()
    for item in list(scene.collection.objects):
        people.objects.link(item)
        scene.collection.objects.unlink(item)
    toy_in_set, before = replace(show, recipe=Recipe(source=tmp_path / "set.blend")), inventory()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    finish(scene_blend_steps(toy_in_set, None, tmp_path / "scene.blend"))
    assert inventory() == before and "Toy" in people.objects

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    seen = {item.name for item in bpy.context.scene.objects if item.visible_get() and not item.parent}
    assert seen == {"Cup", "Camera", "Sun", *(person.name for person in show.people)}


def test_baking_again_replaces_the_bake_and_keeps_the_artists_work(show, scene):
    add_cup()
    rigs = finish(bake_steps(show, scene))
    first, actions = inventory(), len(bpy.data.actions)
    assert finish(bake_steps(show, scene)) == rigs
    assert {kind: len(names) for kind, names in inventory().items()} == {k: len(n) for k, n in first.items()}
    assert len(bpy.data.actions) == actions

    edited = rigs[1].animation_data.action
    action_curves(edited)[0].keyframe_points[0].co.y += 1
    fewer = replace(show, record=replace(show.record, agents=show.record.agents[:1]), people=show.people[:1])
    finish(bake_steps(fewer, scene))
    assert [
        character.rig for character in character_objects.spawned(species_store.species_blocks()[0])
    ] == rigs[:1]
    assert set(bpy.data.actions) == {edited, rigs[0].animation_data.action}


@pytest.mark.slow
def test_spawned_characters_play_themselves_and_stopping_changes_nothing(show, scene):
    add_cup()
    finish(bake_steps(show, scene))
    species_block = species_store.species_blocks()[0]
    character_objects.remove_characters(character_objects.spawned(species_block))
    spawned = finish(
        crowd_steps(species_block, scene, None, count=2, generations=1, seed=1, gap=1)
    ).characters
    spawned[0].rig.keyframe_insert("location")
    own, before = spawned[0].rig.animation_data.action, inventory()
    steps = bake_steps(show, scene)
    while next(steps).done < 1:
        pass
    steps.close()
    assert inventory() == before and spawned[0].rig.animation_data.action == own

    assert finish(bake_steps(show, scene)) == [character.rig for character in spawned]
    assert own.use_fake_user
    assert baked_drift(show, spawned[0].rig) < 0.02


def posed_in_sdk(opened, frame):
    """By mesh, the vertices at one frame of the take."""
    take, nodes = opened.gltf["animations"][0], [dict(node) for node in opened.gltf["nodes"]]
    for index, node in enumerate(nodes):
        if "mesh" not in node:  # Everyone's bones have the same names.
            node["name"] = str(index)
    opened, channels, keys = replace(opened, gltf=opened.gltf | {"nodes": nodes}), {}, {}
    for channel in take["channels"]:
        sampler, target = take["samplers"][channel["sampler"]], channel["target"]
        values = opened.array(sampler["output"]).reshape(len(opened.array(sampler["input"])), -1)[frame]
        name = nodes[target["node"]]["name"]
        if target["path"] == "weights":
            keys[name] = dict(zip(opened.key_names(name), values, strict=True))
        else:
            channels.setdefault(name, {})[target["path"]] = values
    worlds = opened.worlds(channels=channels)
    return {mesh: opened.vertices(worlds, keys.get(mesh))[mesh] for mesh in opened.meshes}, keys


@pytest.mark.slow
def test_the_exported_scene_plays_the_same_in_the_sdk(show, scene, tmp_path):
    with pytest.warns(Warning, match="Nobody holds Cup"):
        rigs = finish(bake_steps(show, scene))
    (tmp_path / "scene.fbx").write_bytes(recording_files(show, StaticMeshes())["scene.fbx"])
    opened = open_in_sdk(tmp_path / "scene.fbx")
    for frame in (29, 77):
        scene.frame_set(frame + 1)
        meshes, keys = posed_in_sdk(opened, frame)
        for rig in rigs:
            name, character = f"{rig.name.replace(' ', '_')}_Body", character_objects.owning_character(rig)
            assert farthest(meshes[name], shown(parts(character)["Body"])) < 0.004
            assert keys[name]["Smile"] == pytest.approx(rig.get("face:Smile", 0), abs=0.005)
    assert keys[name]["Smile"] == pytest.approx(0.8, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "walk", "pace", "height"),
    [
        ("characters/RobotExpressive.glb", "Walking", 1.6, flat),
        ("characters/quaternius_female_casual.fbx", "Female_Walk", 2.4, slope),
        ("characters/CesiumMan.glb", "Walk", 0.8, slope),
    ],
)
def test_other_rigs_walk_with_planted_feet(scene, name, walk, pace, height):
    show = performed(real(name), height, pace)
    add_cup()
    assert show.clips["Walk"].clip.name == walk
    assert baked_drift(show, finish(bake_steps(show, scene))[0]) < 0.02


@pytest.mark.slow
def test_an_animal_whose_walk_goes_nowhere_takes_its_next_and_no_human_clip(scene):
    with listening((notes := []).extend):
        show = performed(real("creatures/quaternius_horse.blend"))
    assert show.clips["Walk"].clip.name == "WalkSlow"
    assert {"Walk", "Drink"} <= {note.subject for note in notes}
