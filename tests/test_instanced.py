"""An instanced crowd in real Godot: what its shader draws, and what scripts can do with it."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np
import pytest

from genetic_addon.api import simulate
from genetic_addon.body.appearance.layers import Layer
from genetic_addon.body.appearance.materials import Picture
from genetic_addon.body.bindings import MixBinding, TintBinding
from genetic_addon.body.develop.character import develop
from genetic_addon.formats.godot.scene import instanced_scene, scripts
from genetic_addon.formats.instanced.binary import Y_UP
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.takes.pipeline import Takes
from genetic_addon.life import GoTo, Perform
from genetic_addon.math3d.colour import encode
from genetic_addon.motion.adaptation import prepare_clip
from genetic_addon.motion.cycles import analysed
from support.godot import Project
from support.instanced import picture, read_back, run_scenario, skinned
from support.instanced_measures import foot_drifts, posed_misses
from support.motion import standing, walk
from support.sets import Script
from support.toy import make_toy, save, species_of_scene

pytestmark = pytest.mark.slow

DEEP = "levels/Old town"
SCENE = f"{DEEP}/crowd/crowd.tscn"
RENDERERS = ["Compatibility", pytest.param("Forward+", marks=pytest.mark.thorough)]


@dataclass(frozen=True)
class Written:
    project: Project
    walk: object
    people: list
    characters: list
    chosen: list
    """The numbers of the smallest and the largest, who also have files of their own."""


def with_every_kind_of_colour(loaded):
    """The toy, with a textured skin that is mixed with another, tinted by region, and painted."""
    template, species = loaded.template, loaded.species
    (tint,) = species.on_material("Skin")[2]

    def plain(*rgba):
        return np.full((4, 4, 4), rgba, np.uint8)

    skin = replace(template.materials["Skin"], picture=Picture("skin", plain(200, 150, 120, 255)))
    layers = {"skin": Layer.of(plain(100, 110, 120, 230)), "lines": Layer.of(plain(40, 40, 40, 128))}
    skin = replace(skin, layers=layers, regions=dict.fromkeys(layers))
    other = replace(skin, name="Other", picture=Picture("other", plain(120, 160, 90, 255)))
    bindings = (
        *(one for one in species.bindings if getattr(one, "material", "") != "Skin"),
        MixBinding("gait_pace", "Skin", "Other"),
        TintBinding(tint.gene, "Skin", tint.reference, region="skin"),
        TintBinding(tint.gene, "Skin", tint.reference, "paint", region="lines", opacity=((0, 0.2), (80, 1))),
    )
    template = replace(template, materials={**template.materials, "Skin": skin, "Other": other})
    return replace(loaded, template=template, species=replace(species, bindings=bindings))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("godot"))
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy()
    loaded, recipe = with_every_kind_of_colour(species_of_scene()), Recipe(count=150, engine="godot")
    clips = analysed(walk()), replace(analysed(standing()), name="Idle")
    takes = Takes(tuple(prepare_clip(clip, loaded.template) for clip in clips))
    population = population_for(loaded, recipe)
    names = population.columns.names
    names.setflags(write=True)
    names[[population.characters[number] for number in (3, 20, 149)]] = "Ann Other"
    rows, people = population.characters, population.individuals(population.characters)
    characters = [develop(loaded.compiled, one.genes, one.sex, one.age) for one in people]
    chosen = np.argsort([one.skeleton.heads[:, 2].max() for one in characters])[[0, -1]].tolist()
    for name, some, option in (
        ("crowd", rows, "instanced"),
        ("files", [rows[n] for n in chosen], "shared_clips"),
    ):
        own = replace(recipe, **{option: True})
        finish(export_steps(loaded, population, some, own, project.folder / DEEP / name, takes))
    return Written(project, takes.prepared[0].clip, people, characters, chosen)


@pytest.mark.thorough
@pytest.mark.parametrize("renderer", RENDERERS)
def test_the_shader_draws_the_vertices_and_normals_of_each_characters_own_file(written, renderer):
    own = [written.characters[number] for number in written.chosen]
    files = f"{DEEP}/files/crowd.tscn"
    misses = posed_misses(written.project.imported(), renderer, SCENE, files, written.chosen, own)
    assert np.percentile(misses.metres, 99) < 0.002 and misses.metres.max() < 0.01
    assert np.percentile(misses.degrees, 95) < 3


@pytest.mark.thorough
def test_planted_feet_stay_where_they_are(written):
    numbers = [*written.chosen, *range(10)]
    own = [written.characters[number] for number in numbers]
    assert (
        0
        < foot_drifts(written.project, "Compatibility", SCENE, numbers, own, written.walk)[:, 0].max()
        < 0.01
    )


@pytest.mark.parametrize("renderer", RENDERERS)
def test_an_instance_has_its_colours_and_is_promoted_without_a_jump(written, renderer):
    who = written.chosen[1]
    seen = run_scenario(
        written.project,
        """
        await open(SCENE)
        root.debug_draw = Viewport.DEBUG_DRAW_UNSHADED
        current_scene.find_children("*", "DirectionalLight3D", true, false)[0].hide()
        for other in people.count:
            people.set_hidden(other, other != WHO)
        people.time = 0.31
        people.play(WHO, "Idle", 0.5)
        people.time = 0.52
        seen.vertices = stage_vertices(WHO).reduce(func(sum, one): return sum + one.vertices.size(), 0)
        await read_back("blended")
        unstage()
        var elbow = people.get_bone_transform(WHO, "LowerArm.L").origin
        var hand = elbow.lerp(people.get_bone_transform(WHO, "Hand.L").origin, 0.7)
        look(hand + Vector3(0.2, 0.5, 0.5), hand, 60)
        await photograph("instance")
        var node = people.promote(WHO)
        node.set_process(false)
        save_skinned(node, "promoted")
        await photograph("promoted")
        """,
        renderer,
        "160x120",
        SCENE=SCENE,
        WHO=who,
    )
    drawn = read_back(written.project, "blended", seen["vertices"])[0]
    np.testing.assert_allclose(drawn, skinned(written.project, "promoted")[1], atol=0.001)
    before, after = (picture(written.project, name).astype(int) for name in ("instance", "promoted"))
    assert (np.abs(before - after).max(axis=2) > 8).mean() < 0.005
    wanted = encode(written.characters[who].looks["Skin"].base_colour()[0, 0])
    np.testing.assert_allclose(before[60, 80], wanted, atol=3)


@pytest.fixture(scope="module")
def scripted(written):
    return run_scenario(
        written.project,
        """
        await open(SCENE)
        var place = func(who): var at = people.get_character_transform(who).origin; return [at.x, at.y, at.z]
        var listed = func(): await process_frame; await process_frame; return Array(people._batches.counts)
        seen.found = [people.find(ID), people.find("Nobody"), people.count, people.clips]
        seen.person = [people.get_person(7), people.get_parents(7), people.get_genes(7)]
        var start = range(people.count).map(place)
        people.time = 2.0
        seen.walked = [start, range(people.count).map(place)]

        people.position = Vector3(0, 1, 0)
        people.set_character_transform(7, Transform3D(Basis(Vector3.UP, PI / 2), Vector3(100, 0, 0)))
        people.time = 3.0
        seen.moved = [place.call(7)]
        people.play(7, "Idle")
        for time in [3.0, 3.1, 4.0, 9.0]:
            people.time = time
            seen.moved.append(place.call(7))
        var chest = people.get_bone_transform(7, "Chest").origin
        var aside = chest + Vector3(0, 0.55 * people.get_height(7), 0)
        seen.picked = [chest, aside].map(func(at): return people.pick(at + Vector3(5, 0, 0), Vector3.LEFT))
        look(chest + Vector3(-3, 0, 0), chest)
        seen.listed = [await listed.call()]
        people.set_hidden(7, true)
        seen.picked.append(people.pick(chest + Vector3(5, 0, 0), Vector3.LEFT))
        seen.listed.append(await listed.call())
        people.set_hidden(7, false)
        look(chest + Vector3(200, 0, 0), chest)
        seen.listed.append(await listed.call())

        var node = people.promote(7)
        seen.promoted = [node.take, node.skeleton.get_children().map(func(one): return one.name)]
        seen.smiles = node.skeleton.get_node("Body").find_blend_shape_by_name("Smile") >= 0
        seen.picked.append(people.pick(chest + Vector3(5, 0, 0), Vector3.LEFT))
        node.take = "Walk"
        seen.clock = [place.call(7)]
        await listed.call()
        seen.clock.append(place.call(7))
        people.speed = 1.0
        for frame in 60:
            await process_frame
        people.speed = 0.0
        seen.clock.append(place.call(7))
        people.time += 1.0
        seen.clock.append(place.call(7))
        var head = people.get_bone_transform(7, "Head").origin
        people.demote(7)
        var jump = head.distance_to(people.get_bone_transform(7, "Head").origin)
        seen.demoted = [people.get_clip(7), place.call(7), jump]

        people.promote(7).global_position = Vector3(300, 0, 0)
        people.promote(7).queue_free()
        await listed.call()
        chest = people.get_bone_transform(7, "Chest").origin
        seen.freed = [place.call(7), people.pick(chest + Vector3(5, 0, 0), Vector3.LEFT)]

        var state = func(): return [people._states.texels.duplicate(), people._cells._shown.duplicate()]
        var before = state.call()
        seen.nobody = []
        for who in [-1, people.count]:
            people.set_hidden(who, true)
            people.set_character_transform(who, Transform3D())
            people.play(who, "Idle")
            people.demote(who)
            seen.nobody += [people.get_person(who), people.get_parents(who), people.get_genes(who)]
            seen.nobody += [people.get_height(who), people.get_clip(who), people.is_hidden(who)]
            seen.nobody += [people.promote(who), people.get_character_transform(who) != Transform3D()]
            seen.nobody.append(people.get_bone_transform(who, "Head") != Transform3D())
        seen.unchanged = state.call() == before
        var namesakes = func(who): return Array(people.find_all(people.get_person(who).name))
        seen.namesakes = range(people.count).map(namesakes)
        seen.help = current_scene._label.get_rect().end.x / root.get_visible_rect().size.x
        people.promote(8)
        people.free()
        """,
        SCENE=SCENE,
        ID=written.people[7].id,
    )


def test_a_script_reads_names_parents_and_genes(written, scripted):
    person, (about, parents, genes) = written.people[7], scripted["person"]
    assert scripted["found"][:3] == [7, -1, 150] and "Idle" in scripted["found"][3]
    assert (about["name"], about["sex"], about["age"]) == (person.name, person.sex, person.age)
    assert tuple(parent["id"] for parent in parents) == person.parents
    for name, value in person.genes.items():
        assert isinstance(value, tuple) or genes[name] == pytest.approx(value, abs=1e-5)


def test_everyone_walks_at_the_speed_of_their_legs_and_pace(written, scripted):
    ways = np.diff(scripted["walked"], axis=0)[0]
    hips = np.array([one.skeleton.heads[1, 2] for one in written.characters])
    paces = 1 + 0.15 * np.array([one.genes["gait_pace"] for one in written.people])
    assert np.abs(ways[:, :2]).max() < 0.01 and np.corrcoef(ways[:, 2], hips * paces)[0, 1] > 0.99


def test_a_moved_character_walks_on_from_there_and_slows_down_as_its_clip_fades(scripted):
    walked, at_change, fading, stopped, later = np.array(scripted["moved"]) - (100, 0, 0)
    assert walked[0] > 0.3 and np.abs(walked[1:]).max() < 0.01
    assert at_change == pytest.approx(walked, abs=1e-4) and later == pytest.approx(stopped, abs=1e-3)
    assert walked[0] < fading[0] < stopped[0] < 1.2 * walked[0]


def test_a_ray_picks_the_posed_body_unless_it_is_hidden(scripted):
    shown, overhead, hidden, promoted = scripted["picked"]
    assert (shown, overhead, promoted) == (7, -1, 7) and hidden != 7


def test_only_those_in_view_are_drawn_each_at_the_level_of_its_distance(scripted):
    near, hidden, far = scripted["listed"]
    assert (near[0], sum(near), sum(hidden)) == (1, 1, 0) and far[-1] == sum(far) == 150


def test_a_promoted_character_plays_by_itself_and_goes_back_where_it_then_is(written, scripted):
    take, meshes = scripted["promoted"]
    assert take == "Idle" and set(meshes) == set(written.characters[7].shapes) and scripted["smiles"]
    clip, place, jump = scripted["demoted"]
    assert clip == "Walk" and place[0] > scripted["moved"][-1][0] + 0.3 and jump < 0.002


def test_a_promoted_character_keeps_the_crowds_time_and_is_an_instance_again_once_freed(scripted):
    start, paused, walked, skipped = np.array(scripted["clock"])[:, 0]
    assert start == paused and skipped - walked == pytest.approx(walked - start, rel=0.25)
    assert scripted["freed"] == [pytest.approx([300, 0, 0], abs=1e-3), 7]


def test_a_number_that_is_nobodys_gives_nothing_and_changes_nothing(scripted):
    assert len(scripted["nobody"]) == 18 and not any(scripted["nobody"]) and scripted["unchanged"]


def test_a_name_finds_everyone_who_has_it(written, scripted):
    names = np.array([one.name for one in written.people])
    assert len(set(names)) < len(names)
    assert scripted["namesakes"] == [np.flatnonzero(names == name).tolist() for name in names]


def test_the_viewers_help_is_as_wide_as_the_window_allows(scripted):
    assert 0.5 < scripted["help"] < 1


def test_a_folder_of_format_1_still_plays(tmp_path):
    shutil.copytree(Path(__file__).parent / "fixtures/instanced", tmp_path / "instanced")
    for path, data in {"crowd.tscn": instanced_scene(), **scripts(instanced=True)}.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(data)
    body = """
    await open("crowd.tscn")
    people.time = 1.3
    var foot = people.get_bone_transform(2, "Foot.L").origin
    seen.all = [people.get_person(2).name, people.promote(2).take, foot.x, foot.y, foot.z]
    """
    seen = run_scenario(Project(tmp_path), body)["all"]
    assert seen == pytest.approx(["Caleb Weaver", "Walk", -1.0021, 0.1532, 1.9341], abs=1e-3)


@pytest.mark.thorough
def test_a_simulation_plays_its_tracks_acts_and_props_in_its_set(scene, tmp_path):
    make_toy(keys=False, wardrobe=False)
    for name, size, mark in (("Yard", 20, "ground"), ("Cup", 0.1, "prop")):
        bpy.ops.mesh.primitive_plane_add(size=size)
        bpy.context.object.name, bpy.context.object["genetic_mark"] = name, mark
    bpy.ops.object.empty_add(location=(9, 9, 0))
    bpy.context.object.name, bpy.context.object["genetic_mark"] = "Corner", "goal"
    source, project = save(tmp_path / "yard.blend"), Project(tmp_path / "godot")
    bpy.ops.wm.read_homefile(use_empty=True)
    mind = lambda agent, scenery: Script(GoTo("Corner"), later={4.0: [Perform("Idle", prop="Cup")]})  # noqa: E731
    life = simulate(
        source, count=2, minutes=0.12, mind=mind, engine="godot", instanced=True, out=project.folder
    )
    assert life.scene is None and life.fbx is None
    seen = run_scenario(
        project.imported(),
        """
        await open("crowd.tscn")
        for time in [6, 2]:
            people.time = time
            look(people.get_character_transform(0).origin + Vector3(0, 2, 3), Vector3.ZERO)
            await process_frame
            await process_frame
            var at = people.get_character_transform(0).origin
            var hand = people.get_bone_transform(0, "Hand.R").origin
            var cups = people._tracks._copies[0].filter(func(cup): return cup.visible)
            var gaps = cups.map(func(cup): return cup.position.distance_to(hand))
            seen[time] = [people.get_clip(0), [at.x, at.y, at.z], gaps]
        seen.feet = []
        for step in 60:
            people.time = 1.5 + step / 40.0
            var foot = people.get_bone_transform(0, "Foot.L").origin
            seen.feet.append([foot.x, foot.z])
        seen.set = current_scene.get_node("Set").find_child("Yard") != null
        """,
    )
    times, *axes = np.array(json.loads(life.log.read_bytes())["agents"][0]["track"]).T
    for time in (2, 6):
        assert seen[str(time)][1] == pytest.approx(
            Y_UP @ [np.interp(time, times, own) for own in axes], abs=0.1
        )
    steps = np.linalg.norm(np.diff(seen["feet"], axis=0), axis=1)
    assert np.percentile(steps, 25) < 0.05 * steps.mean()
    assert seen["set"] and seen["2"][0].startswith("Walk") and seen["6"][0] == "Idle"
    assert not seen["2"][2] and min(seen["6"][2]) < 0.15
