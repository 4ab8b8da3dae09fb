"""Annotating objects: the fields, buttons and panel for what the active object offers."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Object, UILayout

from ...blender.simulation import smart_objects
from ...blender.spawn.character_objects import is_spawned
from ...diagnostics import GeneticError
from ...formats.simulation.institution import read_institution
from ...formats.simulation.smart_objects import offer_from
from ...formats.text.tables import Table
from ...formats.text.toml_source import TomlSource
from ...jobs.simulate.village import import_annotations
from ...life.village.institution import Offer
from ..common.operators import Action
from ..common.panels import paragraph
from ..common.state import active_row, errors_shown_in, tidy, transient
from .village_bases import FromToml, OnScene, VillageTab

_TOPIC = "village"


def _active(context: Context) -> Object | None:
    return context.view_layer.objects.active


def _stands(text: str) -> list[Any]:
    return [int(word) if word.isdecimal() else word for word in text.replace(",", " ").split()]


def _field(kind: Callable[..., Any], key: str, name: str, description: str, **options: Any) -> Any:
    """Make a property that reads and writes one key of the active object's chosen offer."""

    def get(self: Any) -> Any:
        try:
            thing = _active(bpy.context)
            offer = active_row(smart_objects.offers_of(thing) if thing else (), self.offer_index)
        except GeneticError:
            offer = None
        value = getattr(offer or Offer(""), key)
        return ", ".join(map(str, value)) if key == "stands" else value

    def put(self: Any, value: Any) -> None:
        transient.problem = ("", "")
        with errors_shown_in(_TOPIC):
            thing = _active(bpy.context)
            kept = list(smart_objects.offers_of(thing) if thing else ())
            if offer := active_row(kept, self.offer_index):
                data = asdict(offer) | {key: _stands(value) if key == "stands" else tidy(value)}
                kept[self.offer_index] = offer_from(Table(data, "this offer"))
                smart_objects.set_offers(thing, kept)

    return kind(name=name, description=description, get=get, set=put, options=set(), **options)


def _actions(_: Any, context: Context, __: str = "") -> list[str]:
    text = smart_objects.institution_of(context.scene)
    try:
        return list(read_institution(TomlSource(text.as_string(), text.name)).actions) if text else []
    except GeneticError:
        return []


class OfferFields:
    """The fields that edit the chosen offer. They are part of the village's settings."""

    offer_index: IntProperty(name="Use", description="The use of this object to edit", min=0)
    action: _field(
        StringProperty,
        "action",
        "Activity",
        "What villagers do here: one from the way of life, or a new one",
        search=_actions,
    )
    when: _field(
        StringProperty,
        "when",
        "Only When",
        "What must hold before a villager can do it. Such as: water >= 1, hour in 6 .. 18",
    )
    then: _field(
        StringProperty,
        "then",
        "Effects",
        "How it changes the villager's needs and goods. Such as: comfort -= 0.5, water += 1",
    )
    clip: _field(StringProperty, "clip", "Clip", "The action that is looped meanwhile")
    prop: _field(StringProperty, "prop", "Prop", "An object that is held in the right hand")
    minutes: _field(
        FloatProperty,
        "minutes",
        "Minutes",
        "How long it takes. With 0, the way of life says",
        min=0,
        max=1440,
    )
    capacity: _field(
        IntProperty,
        "capacity",
        "Capacity",
        "How many can do it at once. With 0, one for each standing place",
        min=0,
    )
    stands: _field(
        StringProperty,
        "stands",
        "Places",
        "Which of the object's child empties to stand on, counted from 0 by name. Empty for any",
    )


class _OnObject(Action):
    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if _active(context) else "Click on an object first"


class GENETIC_OT_add_offer(_OnObject):
    """Give villagers something to do at the active object, such as resting or fetching water"""

    bl_idname = "genetic.add_offer"
    bl_label = "Add Use"

    action: StringProperty(name="Action", description="Empty for an example to edit", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        kept = smart_objects.offers_of(thing := _active(context))
        names = (f"Visit{number or ''}" for number in range(len(kept) + 1))
        example = Offer(next(n for n in names if all(n != offer.action for offer in kept)), then="joy += 0.2")
        smart_objects.set_offers(thing, [*kept, Offer(self.action) if self.action else example])
        context.scene.genetic.village.offer_index = len(kept)


class GENETIC_OT_remove_offer(_OnObject):
    """Remove the chosen action from the active object"""

    bl_idname = "genetic.remove_offer"
    bl_label = "Remove Use"

    def run(self, context: Context) -> None:
        settings, kept = context.scene.genetic.village, list(smart_objects.offers_of(_active(context)))
        if not active_row(kept, settings.offer_index):
            raise GeneticError("No action is chosen. Click on one in the list.")
        del kept[settings.offer_index]
        smart_objects.set_offers(_active(context), kept)
        settings.offer_index = max(settings.offer_index - 1, 0)


class GENETIC_OT_add_stand(_OnObject):
    """Add a place to stand at the 3D cursor, facing the active object"""

    bl_idname = "genetic.add_stand"
    bl_label = "Add Standing Place at Cursor"

    def run(self, context: Context) -> None:
        smart_objects.add_stand(_active(context), context.scene.cursor.location)


class GENETIC_OT_import_offers(FromToml, OnScene):
    """Give objects the actions that a file lists for their names"""

    bl_idname = "genetic.import_offers"
    bl_label = "Import Objects' Uses"

    def run(self, context: Context) -> None:
        self.say(f"Objects that were given uses: {import_annotations(context.scene, self.path())}")


class GENETIC_PT_offers(VillageTab):
    bl_label = "Uses of This Object"
    bl_parent_id = "GENETIC_PT_village"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return (thing := _active(context)) is not None and not is_spawned(thing)

    def body(self, layout: UILayout, context: Context) -> None:
        thing = _active(context)
        assert thing is not None  # The poll has made sure.
        settings, kept, row = context.scene.genetic.village, smart_objects.offers_of(thing), layout.row()
        names, buttons = row.box().column(align=True), row.column(align=True)
        paragraph(
            names, f"At {thing.name}, villagers can:" if kept else "Press + to give villagers a use for it."
        )
        for index, offer in enumerate(kept):
            chosen = index == settings.offer_index
            pick = names.operator("wm.context_set_int", text=offer.action, depress=chosen, translate=False)
            pick.data_path, pick.value = "scene.genetic.village.offer_index", index
        buttons.operator("genetic.add_offer", text="", icon="ADD")
        buttons.operator("genetic.remove_offer", text="", icon="REMOVE")
        if transient.problem[0] == _TOPIC:
            paragraph(layout.box(), transient.problem[1], "ERROR", alert=True)
        if active_row(kept, settings.offer_index):
            fields = layout.column()
            for key in ("action", "when", "then", "minutes", "capacity", "stands"):
                fields.prop(settings, key)
            fields.prop_search(settings, "clip", bpy.data, "actions", results_are_suggestions=True)
            fields.prop_search(settings, "prop", bpy.data, "objects", results_are_suggestions=True)
            layout.operator("genetic.add_stand", icon="EMPTY_ARROWS")


CLASSES = (
    GENETIC_OT_add_offer,
    GENETIC_OT_remove_offer,
    GENETIC_OT_add_stand,
    GENETIC_OT_import_offers,
    GENETIC_PT_offers,
)
