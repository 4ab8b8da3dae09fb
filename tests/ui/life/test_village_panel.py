"""Annotating objects, choosing an institution, and looking into a villager."""

from types import SimpleNamespace

import bpy
import pytest

from benchmarks.village_minds import live
from genetic_addon.blender.simulation.read_set import read_set
from genetic_addon.blender.simulation.smart_objects import INSTITUTION, OFFERS, offers_of
from genetic_addon.life.village.institution import Offer
from genetic_addon.ui.common.state import transient
from genetic_addon.ui.life.village import GENETIC_PT_villager
from support.village import SAMPLES, URUK, agents, scenery, village


def thing(name):
    made = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(made)
    bpy.context.view_layer.objects.active = made
    return made


def test_an_object_is_annotated_in_the_panel_and_a_villager_uses_it(addon, scene):
    fountain, settings = thing("Fountain"), scene.genetic.village
    addon.use_uruk()
    addon.add_offer()
    settings.action, settings.then, settings.clip = "Splash", "thirst = 0", "Drink"
    settings.capacity, settings.stands, settings.minutes = 1, "0", 0.1
    settings.when = "hour >> 3"
    assert "Cannot read the condition" in transient.problem[1]
    assert offers_of(fountain) == (Offer("Splash", "", "thirst = 0", "Drink", "", 0.1, 1, (0,)),)
    scene.cursor.location = (0, 2, 0)
    addon.add_stand()
    assert addon.check_village() == {"FINISHED"}
    where, _ = read_set(scene)
    assert where.institution == URUK and where.places["Fountain"].stands.tolist() == [[0, 2, 0, 0]]
    assert any(event.action == "Splash" for event in live(village(where, agents(1)), where, 480)[0])
    addon.remove_offer()
    settings.institution = ""
    assert OFFERS not in fountain and INSTITUTION not in scene


def test_a_file_annotates_copies_too_and_keeps_other_actions(addon, scene):
    other, well, copy = thing("Wellington"), thing("Well"), thing("Well")
    addon.add_offer(action="Wish")
    for _ in range(2):
        addon.import_offers(filepath=str(SAMPLES / "uruk_places.toml"))
    assert [offer.action for offer in offers_of(copy)] == ["Wish", "AddWater", "Drink"]
    assert offers_of(well) == offers_of(copy)[1:] and OFFERS not in other


def test_a_refused_import_changes_nothing(addon, scene, tmp_path):
    bed, well = thing("Bed"), thing("Well")
    well[OFFERS] = "format = 9"
    with pytest.raises(RuntimeError, match="format 9"):
        addon.import_offers(filepath=str(SAMPLES / "uruk_places.toml"))
    (path := tmp_path / "town.toml").write_text(URUK.replace('["king"]', '["kong"]'), encoding="utf-8")
    with pytest.raises(RuntimeError, match=r"town\.toml, line \d+: The role 'kong'"):
        addon.import_institution(filepath=str(path))
    assert OFFERS not in bed and well[OFFERS] == "format = 9" and not bpy.data.texts


class Transcript:
    """A layout that keeps the words, since no panel is drawn without a window."""

    def __init__(self):
        self.words = []

    def __getattr__(self, name):
        def add(text="", **_):
            self.words.append(text)
            return self

        return add


def test_a_selected_villager_shows_its_needs_plan_and_reason_at_the_current_frame(addon, scene):
    made = village(where := scenery(), people := agents(1))
    meal = next(event for event in live(made, where, 600)[0] if event.action == "Eat")
    rig, body = thing("Rig"), thing("Body")
    body.parent, rig["genetic_life"] = rig, made.diary(people[0].id, meal.time - 1)

    def shown(seconds):
        scene.frame_current = 1 + round(seconds * scene.render.fps)
        GENETIC_PT_villager.body(SimpleNamespace(), layout := Transcript(), bpy.context)
        return layout.words

    early, late = shown(1.1), shown(meal.details["seconds"] + 0.9)
    assert "Eat" in early and made.traits(people[0].id)["role"] in early
    assert "Why: hunger is at" in " ".join(early) and "Hunger 0%" in late and "Hunger 0%" not in early
