"""The Selected People panel: sending, recasting and pinning single agents."""

from __future__ import annotations

from typing import Any

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Menu, Object, UILayout

from ...blender.discovery.characters import metres_per_unit
from ...blender.scratch import all_or_nothing
from ...blender.simulation import marks, parts, zones
from ...diagnostics import GeneticError
from ...jobs.progress import Steps
from ...jobs.takes.library import LIBRARY
from ...scene.simulation import directing
from ...scene.state import SpeciesState
from ...wording import counted
from ..common.operators import Job, needs_object_mode
from ..common.panels import SpeciesTab, fact, paragraph
from ..common.state import selected, selected_characters, species_block_in
from .simulate import keeping_camera_view, recipe_of
from .zones import clip_names

_GAITS = ("walk", "run", "jog", "march", "limp", "sneak")
"""A clip is offered as a walk if its name has one of these words."""


def _is_place(item: Object) -> bool:
    return marks.ACTIVITY in item or marks.shown_mark(item) in ("goal", "path")


def _selected_curves(context: Context) -> list[Object]:
    return [item for item in selected(context) if item.type == "CURVE" and not zones.is_solid(item)]


class _OnPeople(Job):
    """An operator that changes the selected characters' parts, and bakes those again who were baked."""

    bl_options = {"UNDO"}

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        chosen = species_block_in(context) and selected_characters(context, species_block_in(context))
        return needs_object_mode(context) if chosen else "Select some spawned or simulated characters first"

    def changes(self, context: Context) -> dict[str, Any]:
        raise NotImplementedError

    def steps(self, context: Context) -> Steps[None]:
        species_block, scene = species_block_in(context), context.scene
        people, in_place = selected_characters(context, species_block), scene.genetic.simulate.in_place
        with all_or_nothing(), keeping_camera_view(context):
            changes, recipe = self.changes(context), recipe_of(scene)
            baked = yield from directing.direct_steps(
                species_block, scene, people, changes, recipe, in_place=in_place
            )
        scene.frame_set(scene.frame_current)
        if baked:
            self.say(f"Baked {counted(baked, 'character')} again. The others are as they were")
        else:
            self.say(f"Directed {counted(len(people), 'character')}, for the next time that you simulate")


class GENETIC_OT_send_to(_OnPeople):
    """Send the selected people to this zone or goal, or along this curve. Nobody else changes"""

    bl_idname = "genetic.send_to"
    bl_label = "Send To"

    place: StringProperty(
        name="Place",
        description="The object's name. Empty for a new zone at the 3D cursor",
        options={"SKIP_SAVE"},
    )

    def changes(self, context: Context) -> dict[str, Any]:
        scene, metres = context.scene, metres_per_unit(context.scene)
        if not self.place:
            side = 1.3 * len(selected_characters(context)) ** 0.5 / metres
            place = zones.new_zone("Mark", scene.collection, scene.cursor.location, (side, side))
            zones.set_activity([place], metres, kind="stand", share=0.0)
        elif not (place := scene.objects.get(self.place)) or not (_is_place(place) or place.type == "CURVE"):
            raise GeneticError(f"'{self.place}' is no zone, goal or curve in this scene. Choose one that is.")
        elif not _is_place(place):
            # With no share, the rest of the crowd keeps off it.
            zones.set_activity([place], metres, kind="march", share=0.0, abreast=2)
        return {"place": place}


class GENETIC_OT_play_part(_OnPeople):
    """Let the selected people play this clip. Their travel stays, and nobody else changes"""

    bl_idname = "genetic.play_part"
    bl_label = "Play Clip"

    clip: StringProperty(name="Clip", description="A clip of the library, or an action of the character")
    walk: BoolProperty(name="As Walk", description="Walk with the clip, not play it", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        about = (
            LIBRARY[properties.clip].description if properties.clip in LIBRARY else "An action of this file"
        )
        how = "They walk with it" if properties.walk else "While they walk, their arms and head play it"
        return f"{about}. {how}. Their travel stays, and nobody else changes"

    def changes(self, context: Context) -> dict[str, Any]:
        return {"walk" if self.walk else "clip": self.clip}


class GENETIC_OT_pin_part(_OnPeople):
    """Keep the selected people's animation as it is when you simulate again. The others make way for them"""

    bl_idname = "genetic.pin_part"
    bl_label = "Pin"

    pinned: BoolProperty(name="Pinned", description="Pin them, or let them go again", default=True)

    def changes(self, context: Context) -> dict[str, Any]:
        return {"pinned": self.pinned}


class GENETIC_OT_clear_part(_OnPeople):
    """Forget where the selected people were sent and what they play, and unpin them"""

    bl_idname = "genetic.clear_part"
    bl_label = "Reset"

    def changes(self, context: Context) -> dict[str, Any]:
        return dict.fromkeys(parts.KEYS)


class GENETIC_MT_send_to(Menu):
    bl_label = "Send To"
    bl_description = "Send the selected people to a zone or a goal, or along any curve"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("genetic.send_to", text="3D Cursor", icon="PIVOT_CURSOR")
        shown = (one for one in context.view_layer.objects if not one.parent or _is_place(one))
        places = [
            one for one in shown if _is_place(one) or (one.type == "CURVE" and not one.data.bevel_depth)
        ]
        for item in sorted(places, key=lambda item: item.name):
            is_curve = item.type == "CURVE"
            icon = "CURVE_PATH" if is_curve else "PINNED"
            self.layout.operator(
                "genetic.send_to", text=item.name, icon=icon, translate=False
            ).place = item.name


class GENETIC_MT_play_part(Menu):
    bl_label = "Play Clip"
    bl_description = "Give the selected people another clip or walk, without changing where they go"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        row, columns = self.layout.row(), {}
        for name, _ in clip_names(self, context):
            walk = any(word in name.lower() for word in _GAITS)
            group = "Walk As" if walk else LIBRARY[name].group if name in LIBRARY else "This File"
            if group not in columns:
                columns[group] = row.column()
                columns[group].label(text=group)
            button = columns[group].operator("genetic.play_part", text=name, translate=False)
            button.clip, button.walk = name, walk


class GENETIC_PT_parts(SpeciesTab):
    bl_label = "Selected People"
    bl_parent_id = "GENETIC_PT_simulate"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if not (people := selected_characters(context, species_block_in(context))):
            paragraph(layout, "Select people to send them somewhere, give them a clip, or pin them.")
            return
        part, column = parts.shown_part(people[0].rig), layout.column(align=True)
        others = f" and {len(people) - 1} more" * (len(people) > 1)
        column.label(text=people[0].rig.name + others, icon="USER", translate=False)
        for name, label in (("place", "Sent To"), ("clip", "Plays"), ("walk", "Walks As")):
            if name in part:
                fact(column, label, str(part[name]))
        for curve in _selected_curves(context)[:1]:
            layout.operator(
                "genetic.send_to", text=f"Take Path '{curve.name}'", icon="CURVE_PATH"
            ).place = curve.name
        row = layout.row(align=True)
        row.menu("GENETIC_MT_send_to")
        row.menu("GENETIC_MT_play_part")
        row, pinned = layout.row(align=True), "pinned" in part
        text, icon = ("Pinned", "PINNED") if pinned else ("Pin", "UNPINNED")
        row.operator("genetic.pin_part", text=text, icon=icon, depress=pinned).pinned = not pinned
        row.operator("genetic.clear_part", icon="LOOP_BACK")


CLASSES = (
    GENETIC_OT_send_to,
    GENETIC_OT_play_part,
    GENETIC_OT_pin_part,
    GENETIC_OT_clear_part,
    GENETIC_MT_send_to,
    GENETIC_MT_play_part,
    GENETIC_PT_parts,
)
