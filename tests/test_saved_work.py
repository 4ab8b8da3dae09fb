"""What earlier versions saved still opens whole, and what newer ones save is refused and left alone.

The fixtures come from tools/samples/make_fixtures.py. When a test fails, mend the code, never the fixture.
"""

import json
import re
import shutil
import tomllib
from dataclasses import asdict, replace

import bpy
import pytest

import genetic_addon
from genetic_addon import GeneticError, read_genomes, ui
from genetic_addon.api import simulate
from genetic_addon.blender.read import sources
from genetic_addon.blender.simulation.read_set import read_set
from genetic_addon.blender.spawn import expressions
from genetic_addon.blender.storage import species_store, take_store
from genetic_addon.diagnostics import GeneticWarning
from genetic_addon.formats.crowd.listing import UNFINISHED, Identity, read_listings, read_manifest
from genetic_addon.formats.recipe import read_recipe
from genetic_addon.formats.recipe.animation import expressions_from_data, rules_from_data
from genetic_addon.formats.recipe.simulation import settings_of
from genetic_addon.formats.simulation.institution import read_institution
from genetic_addon.formats.simulation.life_json import earlier_files
from genetic_addon.formats.simulation.smart_objects import read_annotations, read_offers
from genetic_addon.formats.text.decoding import read_text
from genetic_addon.formats.text.toml_source import TomlSource
from genetic_addon.life.village.diary import read_diary
from genetic_addon.life.village.institution import Offer
from genetic_addon.scene.state import forget_all
from support.fuzz import FIXTURES
from support.saved import state_of_file
from support.spawned import assert_as_developed, choose, inventory, spawned_characters, species_block, state

pytestmark = pytest.mark.filterwarnings("error::genetic_addon.GeneticWarning")
CHARACTERS = FIXTURES / "characters"
LIFE = FIXTURES / "life"
PANELS = FIXTURES / "panels"
FOLDERS = FIXTURES / "folders"
SHOTS = FIXTURES / "shots"
STATE = json.loads((CHARACTERS / "toy.state.json").read_bytes())


def assert_holds(found, saved, where="it"):
    """Later versions may add keys, but lose none."""
    if isinstance(saved, dict):
        for key, value in saved.items():
            assert key in found, f"{where} lost {key}"
            assert_holds(found[key], value, f"{where}.{key}")
    elif isinstance(saved, list):
        assert len(found) == len(saved), where
        for number, pair in enumerate(zip(found, saved, strict=True)):
            assert_holds(*pair, f"{where}[{number}]")
    else:
        assert found == saved, where


def newer(text):
    return re.sub(r'(format"? ?[=:] ?)1', r"\g<1>99", text, count=1)


in_panels_blend = pytest.mark.parametrize("addon", [PANELS / "panels.blend"], indirect=True, ids=["panels"])


@pytest.fixture
def addon(request, tmp_path):
    """With a copy of a saved .blend open."""
    ui.register()
    saved = getattr(request, "param", CHARACTERS / "toy.blend")
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copy(saved, tmp_path)))
    yield bpy.ops.genetic
    ui.unregister()


def test_a_blend_opens_whole(addon, tmp_path):
    assert_holds(state_of_file(), STATE)
    assert [(one.name, one.age) for one in state().population][::3] == [("Ann", 41.5), ("Günter Berg", 52)]
    for actor in spawned_characters():
        choose(actor.rig)
        actor.rig.data.pose_position = "REST"
        addon.remove_expression(name="Smile")
        assert_as_developed(actor)
    addon.save_recipe(filepath=str(tmp_path / "saved.toml"))
    assert_holds(*(tomllib.loads((at / "saved.toml").read_text("utf-8")) for at in (tmp_path, CHARACTERS)))


@pytest.mark.slow
def test_work_goes_on_in_a_saved_blend(addon, tmp_path):
    addon.load_recipe(filepath=str(CHARACTERS / "saved.toml"))
    assert_holds(state_of_file()["people"], STATE["people"])
    addon.breed(count=1)
    choose(*(actor.rig for actor in spawned_characters()))
    addon.play_take()
    addon.export_crowd(directory=str(tmp_path / "crowd"))
    assert len(read_genomes(tmp_path / "crowd/crowd.json").characters) == len(spawned_characters()) == 3


def stored(part):
    return json.dumps(
        species_block()[part].to_dict(), default=lambda value: getattr(value, "name", repr(value))
    )


@pytest.mark.parametrize("part", ["genetic_species", "genetic_takes"])
def test_a_newer_blend_is_refused_and_left_untouched(addon, tmp_path, part):
    species_block()[part]["format"] = 2
    before = stored(part)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    for exporter in (
        lambda: addon.add_action(action="Run"),
        lambda: addon.export_crowd(directory=str(tmp_path)),
    ):
        with pytest.raises(RuntimeError, match=r"newer Genetic Characters.*Update"):
            exporter()
    with pytest.raises(GeneticError, match="newer"):
        take_store.save(species_block(), []) if part == "genetic_takes" else species_store.save_tables(
            species_block(), {}
        )
    assert stored(part) == before


def test_damaged_data_in_a_blend_is_named(addon):
    species_block()["genetic_species"]["tables"] = "{"
    species_block()["genetic_takes"]["takes"][0]["settings"] = '{"colour": 1}'
    forget_all()
    for load in (species_store.load, take_store.load):
        with pytest.raises(GeneticError, match="is damaged"):
            load(species_block())


def test_a_warning_reaches_the_panels(addon, tmp_path, capfd):
    (tmp_path / "a.toml").write_text("[groups.nort]\nshare = 0.5")
    addon.load_recipe(filepath=str(tmp_path / "a.toml"))
    assert "Warning: [groups.nort] makes a new group" in capfd.readouterr().out


@pytest.mark.slow
def test_a_recipe_still_gives_the_same_crowd_and_continues_its_folder(scene, tmp_path):
    """Only the skin tones differ, which used to stray from the parents'. The earlier listing is kept."""
    shutil.copy(CHARACTERS / "crowd.json", tmp_path)
    with pytest.warns(GeneticWarning, match="is kept as"):
        genetic_addon.crowd(recipe=CHARACTERS / "recipe.toml", out=tmp_path)
    assert next(tmp_path.glob("crowd.*.json")).read_bytes() == (CHARACTERS / "crowd.json").read_bytes()
    found, saved = (json.loads((at / "crowd.json").read_bytes()) for at in (tmp_path, CHARACTERS))
    assert found["checksums"].keys() == saved.pop("checksums").keys()
    for now, then in zip(found["characters"], saved["characters"], strict=True):
        assert now["genes"]["skin_colour"] == saved["founders"][0]["genes"]["skin_colour"]
        for values in ("genes", "active", "passive", "tints"):
            del then[values]["skin_colour"]
    assert_holds(found, saved)


@pytest.mark.slow
def test_every_key_of_an_export_is_known_and_any_other_is_named(scene, tmp_path):
    options = {"engine": "unreal", "lods": 1, "atlas": True, "shared_clips": True, "scene": True}
    made = genetic_addon.crowd(recipe=CHARACTERS / "recipe.toml", count=1, out=tmp_path, **options)
    assert len(read_genomes(made.manifest).characters) == 1
    made.manifest.write_text(json.dumps(json.loads(made.manifest.read_bytes()) | {"mine": 1}))
    with pytest.warns(GeneticWarning, match="'mine'"):
        genetic_addon.breed(made.manifest, count=1)


@pytest.mark.parametrize("name", ["genomes.json", "genomes.csv", "genomes.dna", "crowd.json"])
def test_genome_files_open_whole(name):
    whole = read_genomes(CHARACTERS / "genomes.json")
    saved = json.loads((CHARACTERS / "genomes.json").read_bytes())
    people = list(read_genomes(CHARACTERS / name, whole.genes))
    assert [one.name for one in people] == ["Ann", "Bo", "Åsa Berg", "Zoë Berg", "Günter Berg"]
    assert [replace(one, origins={}) for one in people] == [replace(one, origins={}) for one in whole]
    for one, entry in zip(people, saved["founders"] + saved["characters"], strict=True):
        assert json.loads(json.dumps(one.genes)) == entry["genes"]
        assert json.loads(json.dumps(one.passive)) == entry["genes"] | entry["active"] | entry["passive"]
        assert (one.id, list(one.parents), one.group) == (entry["id"], entry["parents"], "north")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("recipe.toml", b"format = 1", b"format = 2\nlater = true"),
        ("genomes.json", b'"format": 1', b'"format": 2'),
        ("genomes.csv", b",1\r\n", b",2\r\n"),
        ("genomes.dna", b'"format": 1', b'"format": 2, "later": true'),
        ("crowd.json", b'"format": 1', b'"format": 2'),
    ],
)
def test_a_newer_file_is_refused_and_left_untouched(scene, tmp_path, name, old, new):
    path, later = tmp_path / name, (CHARACTERS / name).read_bytes().replace(old, new)
    path.write_bytes(later)
    with pytest.raises(GeneticError, match=f"{name}.*format 2.*Update"):
        (read_recipe if name == "recipe.toml" else read_genomes)(path)
    with pytest.raises(GeneticError):
        if name == "crowd.json":
            genetic_addon.crowd(CHARACTERS / "toy.blend", count=1, seed=7, out=tmp_path)
        else:
            genetic_addon.breed(CHARACTERS / "genomes.json", count=1, out=path)
    assert path.read_bytes() == later


EAT = Offer("Eat", "hour in 5 .. 22", "joy += 0.1", "Eat", "Bowl", 0.5, 2, (0,))
PROPERTIES = json.loads((LIFE / "properties.json").read_bytes())


def test_a_set_opens_with_its_marks_offers_and_institution(scene):
    with sources.opened(LIFE / "set.blend") as opened:
        where, _ = read_set(opened)
    assert (len(where.ground), len(where.obstacles)) == (2, 12)
    marks = {name: (place.start, place.goal) for name, place in where.places.items()}
    assert marks == {"Gate": (True, False), "Tree": (False, True), "Hearth": (False, False)}
    assert where.places["Hearth"].stands[:, :3].tolist() == [[0, -2, 0]]
    assert read_offers(where.places["Hearth"].annotation, "Hearth") == (EAT,)
    assert where.institution == read_text(LIFE / "institution.toml")


def test_an_institution_and_annotations_open_whole():
    assert read_annotations(read_text(LIFE / "annotations.toml"), "it") == {"Hearth": [EAT]}
    town = read_institution(TomlSource(read_text(LIFE / "institution.toml"), "it"))
    assert (town.start, list(town.scenes), list(town.duties)) == ("Yard", ["Yard", "Hunt"], ["sharing"])
    assert (list(town.roles), list(town.manners)) == (["citizen", "child", "hunter"], ["beg", "work"])
    assert (town.needs["hunger"].hours, town.goods, len(town.transitions)) == (5, {"food": 1}, 2)
    assert (len(town.actions), town.actions["Throw"].chance) == (5, 0.7)


@pytest.mark.parametrize("name", ["recipe.toml", "crowd.json"])
def test_a_simulations_recipe_opens_whole(name):
    recipe = read_recipe(LIFE / name)
    settings, rules = settings_of(recipe), rules_from_data(recipe.tables["locomotion"])
    assert (recipe.source.resolve(), settings.scene.resolve()) == (
        CHARACTERS / "toy.blend",
        LIFE / "set.blend",
    )
    assert (recipe.count, recipe.seed, recipe.engine, recipe.lods) == (2, 3, "unity", (0.5,))
    assert (settings.minutes, settings.bake_minutes, settings.speed) == (0.2, 0.02, 1.25)
    assert ([(gait.clip, gait.above) for gait in rules.gaits], rules.blend) == (
        [("Walk", 0), ("Run", 2)],
        0.5,
    )
    assert recipe.tables["village"] == {"start_hour": 9}


def test_a_simulated_crowd_and_its_log_open_whole():
    saved, people = json.loads((LIFE / "crowd.json").read_bytes()), read_genomes(LIFE / "crowd.json")
    for entry in saved["characters"]:
        assert json.loads(json.dumps(people.by_id(entry["id"]).genes)) == entry["genes"]
    listing = read_manifest(LIFE / "crowd.json")
    assert listing.placements == {entry["id"]: entry["placement"] for entry in saved["characters"]}
    assert {record.name: record.checksum for record in listing.records} == saved["checksums"]
    assert "life.json" in earlier_files(LIFE, "Töys", 3)


@pytest.mark.slow
def test_a_simulation_runs_again_from_its_crowd_json_and_adds_no_unknown_key(scene, tmp_path):
    life = simulate(recipe=LIFE / "crowd.json", out=tmp_path)
    assert len(read_genomes(life.crowd.manifest).characters) == 2
    found, saved = (json.loads(path.read_bytes()) for path in (life.log, LIFE / "life.json"))
    assert found.keys() >= saved.keys()
    for now, then in zip(found["agents"], saved["agents"], strict=True):
        assert now.keys() >= then.keys() and (now["id"], now["role"]) == (then["id"], then["role"])


def test_expressions_and_a_diary_open_whole(scene):
    text = bpy.data.texts.new("Species")
    text["genetic_faces"] = PROPERTIES["genetic_faces"]
    wry = expressions_from_data(expressions.load_library(text))["wry"]
    assert (wry.keys, wry.bones["Head"].rotation) == ({"Smile": 0.5}, (10, 0, 0))
    diary = read_diary(PROPERTIES["genetic_life"])
    assert_holds({"format": 1, **asdict(diary)}, json.loads(PROPERTIES["genetic_life"]))


def test_newer_data_of_a_simulation_is_refused_and_left_untouched(scene, tmp_path):
    log = newer(read_text(LIFE / "life.json")).encode()
    (tmp_path / "life.json").write_bytes(log)
    text = bpy.data.texts.new("Species")
    text["genetic_faces"] = faces = PROPERTIES["genetic_faces"] | {"format": 2}
    for use in (
        lambda: read_institution(TomlSource(newer(read_text(LIFE / "institution.toml")), "it")),
        lambda: read_annotations(newer(read_text(LIFE / "annotations.toml")), "it"),
        lambda: read_diary(newer(PROPERTIES["genetic_life"])),
        lambda: expressions.load_library(text),
        lambda: simulate(recipe=LIFE / "recipe.toml", out=tmp_path, bake=False),
    ):
        with pytest.raises(GeneticError, match="Update"):
            use()
    assert (tmp_path / "life.json").read_bytes() == log and text["genetic_faces"].to_dict() == faces


@in_panels_blend
def test_a_bake_a_background_crowd_and_the_panels_settings_open_whole(addon):
    assert_holds(state_of_file(), json.loads((PANELS / "panels.state.json").read_bytes()))
    assert bpy.data.objects["Una Dale Bowl"].parent_bone == "Hand.R"


@in_panels_blend
def test_a_saved_bake_is_replaced_by_the_next_and_the_background_crowd_stays(addon):
    before, instances = inventory(), state_of_file()["instances"]
    choose(bpy.data.objects["Una Dale"])
    addon.simulate(
        scope="SELECTED", mind="village", seed=1, in_place=False, minutes=0.05, bake_from=0, directory=""
    )
    assert bpy.data.objects["Una Dale"].animation_data.action.frame_range[1] > 11
    after = inventory()
    assert after["objects"] == before["objects"] and after["collections"] == before["collections"]
    assert len(bpy.data.actions) == 4 and state_of_file()["instances"] == instances


@in_panels_blend
def test_a_newer_species_or_annotation_keeps_its_bake_and_background_crowd(addon):
    hearth, state = bpy.data.objects["Hearth"], state_of_file()
    choose(hearth)
    offered = hearth["genetic_offers"]
    hearth["genetic_offers"], species_block()["genetic_species"]["format"] = newer(offered), 2
    before = inventory()
    for exporter in (
        addon.add_offer,
        lambda: addon.simulate(scope="NEW", mind="walk", directory=""),
        lambda: addon.spawn_background(arrangement="GRID", take="", focus=""),
    ):
        with pytest.raises(RuntimeError, match="Update"):
            exporter()
    assert inventory() == before and hearth["genetic_offers"] == newer(offered)
    hearth["genetic_offers"], species_block()["genetic_species"]["format"] = offered, 1
    assert state_of_file() | {"panels": None} == state | {"panels": None}


def stopped_export(folder, journal):
    (folder / UNFINISHED).mkdir()
    (folder / UNFINISHED / "journal.log").write_bytes(journal.encode())
    return folder / UNFINISHED / "journal.log"


def test_an_export_with_every_option_and_its_journal_open_whole(tmp_path):
    path = FOLDERS / "crowd.json"
    saved, people = json.loads(path.read_bytes()), read_genomes(path)
    (entry,) = saved["characters"]
    assert json.loads(json.dumps(people.by_id(entry["id"]).genes)) == entry["genes"]
    recipe, typed = (read_recipe(FOLDERS / name) for name in ("crowd.json", "recipe.toml"))
    assert replace(recipe, origin="") == replace(typed, origin="")
    stopped_export(tmp_path, read_text(FOLDERS / "journal.log"))
    (journal,), manifest = read_listings(tmp_path), read_manifest(path)
    assert journal.identity == manifest.identity == Identity("Töys", 2)
    assert {replace(record, staged="") for record in journal.records} == set(manifest.records)
    assert {record.name: record.made_from for record in manifest.records} == saved["made_from"]


def test_a_newer_journal_is_refused_and_left_untouched(scene, tmp_path):
    path = stopped_export(tmp_path, journal := newer(read_text(FOLDERS / "journal.log")))
    with pytest.raises(GeneticError, match=r"journal.log.*format 99.*Update"):
        genetic_addon.crowd(CHARACTERS / "toy.blend", count=1, seed=2, out=tmp_path, overwrite=True)
    assert list(tmp_path.rglob("*")) == [path.parent, path] and read_text(path) == journal


def keys_of(data):
    if isinstance(data, list):
        return [keys_of(member) for member in data[:1]]
    return {key: keys_of(value) for key, value in data.items()} if isinstance(data, dict) else None


def test_a_hybrid_json_is_replaced_by_one_with_all_its_keys(scene, tmp_path):
    shutil.copy(FOLDERS / "hybrid.json", tmp_path)
    toy = f"{CHARACTERS / 'toy.blend'}:Toy"
    genetic_addon.hybrid(toy, toy, action_a="Walk", action_b="Run", out=tmp_path)
    found, saved = (json.loads((at / "hybrid.json").read_bytes()) for at in (tmp_path, FOLDERS))
    assert_holds(keys_of(found | {"notes": []}), keys_of(saved | {"notes": []}))
    assert (found["format"], found["bones"]) == (saved["format"], saved["bones"])


def test_a_newer_hybrid_json_is_refused_even_with_leave_to_overwrite(scene, tmp_path):
    path, toy = tmp_path / "hybrid.json", f"{CHARACTERS / 'toy.blend'}:Toy"
    path.write_bytes(later := newer(read_text(FOLDERS / "hybrid.json")).encode())
    with pytest.raises(GeneticError, match=r"hybrid.json.*format 99.*Update"):
        genetic_addon.hybrid(toy, toy, out=tmp_path, overwrite=True)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == later


@pytest.mark.parametrize(
    ("addon", "name"), [(SHOTS / f"{name}.blend", name) for name in ("shot", "face")], indirect=["addon"]
)
def test_bodies_added_items_parts_audiences_and_landmarks_open_whole(addon, name, tmp_path):
    assert_holds(state_of_file(), json.loads((SHOTS / f"{name}.state.json").read_bytes()))
    addon.save_recipe(filepath=str(tmp_path / f"{name}.toml"))
    assert_holds(*(tomllib.loads((at / f"{name}.toml").read_text("utf-8")) for at in (tmp_path, SHOTS)))


@pytest.mark.slow
@pytest.mark.parametrize("addon", [SHOTS / "shot.blend"], indirect=True, ids=["shot"])
def test_a_saved_shot_keeps_its_zone_and_its_parts_when_it_is_refreshed(addon):
    before = state_of_file()["actors"]
    activity = read_set(bpy.context.scene)[0].zones["Talk"].activity
    assert (activity.share, activity.capacity) == (0.4, 7)
    addon.refresh()
    for now, then in zip(state_of_file()["actors"], before, strict=True):
        assert (now["vertices"], now["part"], now["travel"]) == (
            then["vertices"],
            then["part"],
            then["travel"],
        )


def test_an_institution_of_format_2_opens_whole():
    town = read_institution(TomlSource(read_text(SHOTS / "institution.toml"), "it"))
    assert town.needs["weariness"].tiring and town.locomotion.seated == ("Sit",)
