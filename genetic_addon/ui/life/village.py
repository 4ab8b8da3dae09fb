"""The village panels: the institution, what the active object offers, and the selected agent's mind."""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, PropertyGroup, Scene, UILayout

from ...blender import offers
from ...blender.figures import ancestors
from ...blender.marks import marked
from ...errors import GeneticError
from ...formats.institution import read_institution
from ...formats.offers import offer_from
from ...formats.tables import Table
from ...formats.toml_source import TomlSource
from ...jobs.source import sample_file
from ...jobs.village import FIRST_HOUR, check_village, import_annotations, import_institution
from ...life.village.diary import clock, read_diary
from ...life.village.institution import Offer
from ..operators import Action, FileAction
from ..panels import Tab, fact, paragraph
from ..state import active_row, passing, tidy, title

LIFE = "genetic_life"
_TOPIC = "village"
_diary = lru_cache(2)(read_diary)


def village_table(scene: Scene) -> dict[str, Any]:
    """The panel's settings as a recipe's [village]."""
    return {"start_hour": tidy(scene.genetic.village.start_hour)}


def _active(context: Context) -> Object | None:
    return context.view_layer.objects.active


def _stands(text: str) -> list[Any]:
    return [int(word) if word.isdecimal() else word for word in text.replace(",", " ").split()]


def _field(kind: Callable[..., Any], key: str, **options: Any) -> Any:
    """A property that is one key of the active object's chosen offer, which stays its only copy."""

    def get(self: Any) -> Any:
        try:
            thing = _active(bpy.context)
            offer = active_row(offers.offers_of(thing) if thing else (), self.offer_index)
        except GeneticError:
            offer = None
        value = getattr(offer or Offer(""), key)
        return ", ".join(map(str, value)) if key == "stands" else value

    def put(self: Any, value: Any) -> None:
        passing.problem = ("", "")
        try:
            thing = _active(bpy.context)
            kept = list(offers.offers_of(thing) if thing else ())
            if offer := active_row(kept, self.offer_index):
                data = asdict(offer) | {key: _stands(value) if key == "stands" else tidy(value)}
                kept[self.offer_index] = offer_from(Table(data, "this offer"))
                offers.set_offers(thing, kept)
        except GeneticError as error:
            passing.problem = (_TOPIC, str(error))

    return kind(get=get, set=put, options=set(), **options)


def _actions(_: Any, context: Context, __: str = "") -> list[str]:
    text = offers.institution_of(context.scene)
    try:
        return list(read_institution(TomlSource(text.as_string(), text.name)).actions) if text else []
    except GeneticError:
        return []


def _institution(self: Any) -> str:
    return text.name if (text := offers.institution_of(self.id_data)) else ""


def _choose_institution(self: Any, name: str) -> None:
    if name in bpy.data.texts:
        self.id_data[offers.INSTITUTION] = bpy.data.texts[name]
    else:
        self.id_data.pop(offers.INSTITUTION, None)


class GeneticVillage(PropertyGroup):
    institution: StringProperty(
        name="Institution",
        description="The text that gives the roles, scenes and protocols. Without one, agents only walk",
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
    offer_index: IntProperty(name="Offer", description="The action to edit", min=0)
    action: _field(
        StringProperty,
        "action",
        name="Action",
        description="One of the institution's, or a new one",
        search=_actions,
    )
    when: _field(
        StringProperty, "when", name="Conditions", description="Such as: water >= 1, hour in 6 .. 18"
    )
    then: _field(StringProperty, "then", name="Effects", description="Such as: comfort -= 0.5, water += 1")
    clip: _field(StringProperty, "clip", name="Clip", description="The action that is looped meanwhile")
    prop: _field(StringProperty, "prop", name="Prop", description="An object that is held in the right hand")
    minutes: _field(
        FloatProperty,
        "minutes",
        name="Minutes",
        description="How long; 0 leaves it to the institution",
        min=0,
        max=1440,
    )
    capacity: _field(
        IntProperty,
        "capacity",
        name="Capacity",
        description="How many at once; 0 is one for each stand",
        min=0,
    )
    stands: _field(
        StringProperty,
        "stands",
        name="Stands",
        description="Which of the object's child empties, by name and counted from 0. Empty for any",
    )


class _OnObject(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if _active(context) else "Click on an object first"


class _OnScene(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return ""


class _FromToml(FileAction):
    suffix = ".toml"
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Any:
        context.window_manager.fileselect_add(self)  # type: ignore[arg-type]
        return {"RUNNING_MODAL"}


class GENETIC_OT_add_offer(_OnObject):
    """Let the active object offer another action to the villagers"""

    bl_idname = "genetic.add_offer"
    bl_label = "Add Action"

    action: StringProperty(name="Action", description="Empty for an example to edit", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        kept = offers.offers_of(thing := _active(context))
        names = (f"Visit{number or ''}" for number in range(len(kept) + 1))
        example = Offer(next(n for n in names if all(n != offer.action for offer in kept)), then="joy += 0.2")
        offers.set_offers(thing, [*kept, Offer(self.action) if self.action else example])
        context.scene.genetic.village.offer_index = len(kept)


class GENETIC_OT_remove_offer(_OnObject):
    """Remove the chosen action from the active object"""

    bl_idname = "genetic.remove_offer"
    bl_label = "Remove Action"

    def run(self, context: Context) -> None:
        settings, kept = context.scene.genetic.village, list(offers.offers_of(_active(context)))
        if not active_row(kept, settings.offer_index):
            raise GeneticError("No action is chosen. Click on one in the list.")
        del kept[settings.offer_index]
        offers.set_offers(_active(context), kept)
        settings.offer_index = max(settings.offer_index - 1, 0)


class GENETIC_OT_add_stand(_OnObject):
    """Add a place to stand at the 3D cursor, facing the active object"""

    bl_idname = "genetic.add_stand"
    bl_label = "Add Stand at Cursor"

    def run(self, context: Context) -> None:
        offers.add_stand(_active(context), context.scene.cursor.location)


class GENETIC_OT_import_offers(_FromToml, _OnScene):
    """Give objects the actions that a file lists for their names"""

    bl_idname = "genetic.import_offers"
    bl_label = "Import Annotations"

    def run(self, context: Context) -> None:
        count, notes = import_annotations(context.scene, self.path())
        self.say(f"Objects annotated: {count}", notes)


class GENETIC_OT_import_institution(_FromToml, _OnScene):
    """Check an institution's file, and store it with this scene"""

    bl_idname = "genetic.import_institution"
    bl_label = "Import Institution"

    def run(self, context: Context) -> None:
        import_institution(context.scene, self.path())


class GENETIC_OT_use_uruk(_OnScene):
    """Store the sample institution with this scene, to use as it is or to change in the Text Editor"""

    bl_idname = "genetic.use_uruk"
    bl_label = "Start from Uruk"

    def run(self, context: Context) -> None:
        import_institution(context.scene, sample_file().with_name("uruk.toml"))


class GENETIC_OT_check_village(Action):
    """Look for mistakes in the institution and the annotations, and for needs that no object meets"""

    bl_idname = "genetic.check_village"
    bl_label = "Check"
    bl_options = {"REGISTER"}

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if offers.institution_of(context.scene) else "Choose an institution first"

    def run(self, context: Context) -> None:
        text = offers.institution_of(context.scene)
        annotations = {each.name: str(each.item.get(offers.OFFERS, "")) for each in marked(context.scene)}
        notes = check_village(TomlSource(text.as_string(), text.name), annotations)
        self.say("The institution is sound", notes)


class _VillageTab(Tab):
    def body(self, layout: UILayout, context: Context) -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        try:
            self.body(self.layout, context)
        except GeneticError as error:
            paragraph(self.layout.box(), str(error), "ERROR", alert=True)


class GENETIC_PT_village(_VillageTab):
    bl_label = "Village"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context) -> None:
        settings, row = context.scene.genetic.village, layout.row(align=True)
        row.prop_search(settings, "institution", bpy.data, "texts")
        row.operator("genetic.import_institution", text="", icon="FILEBROWSER")
        layout.prop(settings, "start_hour")
        layout.operator("genetic.check_village" if settings.institution else "genetic.use_uruk")


def _rig_of(thing: Object | None) -> Object | None:
    return next((each for each in (thing, *ancestors(thing)) if LIFE in each), None) if thing else None


def _seconds_in(rig: Object, scene: Scene) -> float:
    """From the first key of the bake, since the scene's own range may have been trimmed."""
    action = rig.animation_data and rig.animation_data.action
    first = action.frame_range[0] if action else scene.frame_start
    return (scene.frame_current - first) * scene.render.fps_base / scene.render.fps


class GENETIC_PT_villager(_VillageTab):
    bl_label = "Villager"
    bl_parent_id = "GENETIC_PT_village"

    def body(self, layout: UILayout, context: Context) -> None:
        if not (rig := _rig_of(_active(context))):
            paragraph(layout, "Simulate, then click on a villager to see its needs and its plan.")
            return
        diary = _diary(str(rig[LIFE]))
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
            icon: Any = "CHECKMARK" if index < now.step else "PLAY" if index == now.step else "BLANK1"
            steps.label(text=name, icon=icon, translate=False)
        paragraph(layout, f"Why: {now.why}.")


class GENETIC_PT_offers(_VillageTab):
    bl_label = "Object's Actions"
    bl_parent_id = "GENETIC_PT_village"

    def body(self, layout: UILayout, context: Context) -> None:
        layout.operator("genetic.import_offers", icon="IMPORT")
        if not (thing := _active(context)):
            paragraph(layout, "Click on an object to give it actions.")
            return
        settings, kept, row = context.scene.genetic.village, offers.offers_of(thing), layout.row()
        names, buttons = row.box().column(align=True), row.column(align=True)
        names.label(text=f"{thing.name} offers{'' if kept else ' nothing'}", translate=False)
        for index, offer in enumerate(kept):
            chosen = index == settings.offer_index
            pick = names.operator("wm.context_set_int", text=offer.action, depress=chosen, translate=False)
            pick.data_path, pick.value = "scene.genetic.village.offer_index", index
        buttons.operator("genetic.add_offer", text="", icon="ADD")
        buttons.operator("genetic.remove_offer", text="", icon="REMOVE")
        if passing.problem[0] == _TOPIC:
            paragraph(layout.box(), passing.problem[1], "ERROR", alert=True)
        if active_row(kept, settings.offer_index):
            fields = layout.column()
            for key in ("action", "when", "then", "minutes", "capacity", "stands"):
                fields.prop(settings, key)
            fields.prop_search(settings, "clip", bpy.data, "actions", results_are_suggestions=True)
            fields.prop_search(settings, "prop", bpy.data, "objects", results_are_suggestions=True)
            layout.operator("genetic.add_stand", icon="EMPTY_ARROWS")


CLASSES = (
    GeneticVillage,
    GENETIC_OT_add_offer,
    GENETIC_OT_remove_offer,
    GENETIC_OT_add_stand,
    GENETIC_OT_import_offers,
    GENETIC_OT_import_institution,
    GENETIC_OT_use_uruk,
    GENETIC_OT_check_village,
    GENETIC_PT_village,
    GENETIC_PT_villager,
    GENETIC_PT_offers,
)
