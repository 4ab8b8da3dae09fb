"""The village panels: the institution, and the selected agent's mind."""

from functools import lru_cache
from typing import Any

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup, Scene, UILayout

from ...blender.animation.curves import scene_rate
from ...blender.discovery.attachment import ancestors
from ...blender.simulation import smart_objects
from ...blender.simulation.marks import marked
from ...formats.text.toml_source import TomlSource
from ...jobs.simulate.sample import sample_village
from ...jobs.simulate.village import FIRST_HOUR, check_village, import_institution
from ...life.village.diary import DIARY, clock, read_diary
from ..common.operators import Action
from ..common.panels import fact, paragraph
from ..common.state import title
from .smart_objects import CLASSES as OFFER_CLASSES
from .smart_objects import OfferFields
from .village_bases import FromToml, OnScene, VillageTab

_diary = lru_cache(2)(read_diary)


def _institution(self: Any) -> str:
    return text.name if (text := smart_objects.institution_of(self.id_data)) else ""


def _choose_institution(self: Any, name: str) -> None:
    if name in bpy.data.texts:
        self.id_data[smart_objects.INSTITUTION] = bpy.data.texts[name]
    else:
        self.id_data.pop(smart_objects.INSTITUTION, None)


class GeneticVillage(OfferFields, PropertyGroup):
    institution: StringProperty(
        name="Way of Life",
        description="The text that gives the village its jobs, customs and daily routine",
        get=_institution,
        set=_choose_institution,
    )
    start_hour: FloatProperty(
        name="Start Hour",
        description="The time of day at which a run begins",
        default=FIRST_HOUR,
        min=0,
        max=24,
    )


class GENETIC_OT_import_institution(FromToml, OnScene):
    """Load a village's jobs, customs and daily routine from a .toml file, and store them with this scene"""

    bl_idname = "genetic.import_institution"
    bl_label = "Import Way of Life"

    def run(self, context: Context) -> None:
        import_institution(context.scene, self.path())


class GENETIC_OT_use_uruk(OnScene):
    """Store the sample village's jobs and customs with this scene. Change them in the Text Editor"""

    bl_idname = "genetic.use_uruk"
    bl_label = "Start from the Sample"

    def run(self, context: Context) -> None:
        import_institution(context.scene, sample_village("uruk.toml"))


class GENETIC_OT_check_village(Action):
    """Look for mistakes in the way of life and the objects' uses, and for needs that no object meets"""

    bl_idname = "genetic.check_village"
    bl_label = "Check"
    bl_options = {"REGISTER"}

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if smart_objects.institution_of(context.scene) else "Choose a way of life first"

    def run(self, context: Context) -> None:
        text = smart_objects.institution_of(context.scene)
        assert text is not None  # The poll has made sure.
        annotations = {one.name: str(one.item.get(smart_objects.OFFERS, "")) for one in marked(context.scene)}
        check_village(TomlSource(text.as_string(), text.name), annotations)
        self.say("No mistakes were found")


class GENETIC_PT_village(VillageTab):
    bl_label = "Village Life"
    bl_parent_id = "GENETIC_PT_animate"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context) -> None:
        settings, row = context.scene.genetic.village, layout.row(align=True)
        row.prop_search(settings, "institution", bpy.data, "texts")
        row.operator("genetic.import_institution", text="", icon="FILEBROWSER")
        layout.prop(settings, "start_hour")
        layout.operator("genetic.check_village" if settings.institution else "genetic.use_uruk")
        if settings.institution:
            layout.operator("genetic.import_offers", icon="IMPORT")
            paragraph(layout, "Click on an object to say what it is for, or on a villager to see its plans.")


def _rig_of(thing: Object | None) -> Object | None:
    return next((each for each in (thing, *ancestors(thing)) if DIARY in each), None) if thing else None


def _seconds_in(rig: Object, scene: Scene) -> float:
    """Return the seconds since the bake's first key. The scene's own range may have been trimmed."""
    action = rig.animation_data and rig.animation_data.action
    first = action.frame_range[0] if action else scene.frame_start
    return (scene.frame_current - first) / scene_rate(scene)


class GENETIC_PT_villager(VillageTab):
    bl_label = "Villager"
    bl_parent_id = "GENETIC_PT_village"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _rig_of(context.view_layer.objects.active) is not None

    def body(self, layout: UILayout, context: Context) -> None:
        rig = _rig_of(context.view_layer.objects.active)
        assert rig is not None  # The poll has made sure.
        diary = _diary(str(rig[DIARY]))
        now = diary.at(_seconds_in(rig, context.scene))
        facts = layout.column(align=True)
        fact(facts, "Role", diary.role)
        fact(facts, "Time", clock(diary.hour, now.time))
        fact(facts, "Owns", ", ".join(f"{count} {good}" for good, count in now.goods.items()) or "nothing")
        felt = {name: level for name, level in now.emotions.items() if level >= 0.05}
        for heading, levels in (("Needs (urgent from 100%)", now.needs), ("Feelings", felt)):
            bars = layout.column(align=True)
            if levels:
                bars.label(text=heading)
            for name, level in levels.items():
                bars.progress(text=f"{title(name)} {level:.0%}", factor=min(level, 1), translate=False)
        box = layout.box()
        paragraph(box, now.doing)
        steps = box.column(align=True)
        for index, name in enumerate(now.plan):
            icon = "CHECKMARK" if index < now.step else "PLAY" if index == now.step else "BLANK1"
            steps.label(text=name, icon=icon, translate=False)
        paragraph(layout, f"Why: {now.why}.")


CLASSES = (
    GeneticVillage,
    GENETIC_OT_import_institution,
    GENETIC_OT_use_uruk,
    GENETIC_OT_check_village,
    GENETIC_PT_village,
    GENETIC_PT_villager,
    *OFFER_CLASSES,
)
