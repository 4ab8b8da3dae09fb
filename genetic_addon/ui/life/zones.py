"""The Set and Zones panel: marking a set, and saying what people do where."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup, UILayout

from ...blender.animation.curves import ADAPTED
from ...blender.discovery.characters import metres_per_unit
from ...blender.simulation import marks, zones
from ...blender.spawn.character_objects import owning_character
from ...diagnostics import GeneticError
from ...jobs.takes.library import LIBRARY
from ...life.direction.zones import ACTIVITIES, MAY_SIT, Activity
from ...scene.state import SpeciesState
from ...wording import counted
from ..common.operators import Action, needs_object_mode
from ..common.panels import SpeciesTab, fact, paragraph
from ..common.state import errors_shown_in, selected, tidy, transient

_TOPIC = "zones"
_MARKS: tuple[tuple[str, str, str, Any], ...] = (
    ("ground", "Ground", "Walked on: floors, slopes and stairs", "MESH_GRID"),
    ("obstacle", "Obstacle", "Walked round, and not seen through", "MESH_CUBE"),
    ("start", "Start", "Where agents come from; as large as the object", "PLAY"),
    ("goal", "Goal", "Where agents walk to; as large as the object", "PINNED"),
    ("path", "Path", "A curve that agents follow from end to end", "CURVE_PATH"),
    ("prop", "Prop", "Something that an action can put into a hand", "TOOL_SETTINGS"),
    ("none", "Ignore", "No part of the set, whatever its collection is", "X"),
)
_ABOUT = {
    "stand": ("Stand", "Stand about, well apart"),
    "talk": ("Talk", "Talk in groups of two to five, taking turns"),
    "browse": ("Browse", "Move from spot to spot along the stalls and counters here"),
    "queue": ("Queue", "Wait in a line, and move up as its head is served"),
    "sit": ("Sit", "Sit on the benches, chairs or rows of a stand here"),
    "watch": ("Watch", "Gather toward something, watch it, and applaud now and then"),
    "cheer": ("Cheer", "Gather toward something, and cheer and clap"),
    "clip": ("Play Clip", "Spread out, and loop a clip of your choice"),
    "stroll": ("Stroll", "Walk to and fro within the zone"),
    "march": ("March", "Follow a curve in ranks, and go round and round if it is closed"),
}
_ACTIVITIES = [(kind, *_ABOUT[kind], number) for number, kind in enumerate(ACTIVITIES)]
_NEW_SIZE = (6.0, 4.0)
"""A new zone's width and depth in metres."""


def _objects(context: Context) -> list[Object]:
    """Return the selected objects that can be zones, the active one first."""
    return [item for item in selected(context) if not owning_character(item)]


def _active_zone(context: Context) -> Object | None:
    item = context.view_layer.objects.active
    return item if item and marks.ACTIVITY in item else None


def _edited_zones(context: Context) -> list[Object]:
    return [
        item
        for item in dict.fromkeys([_active_zone(context), *_objects(context)])
        if item and marks.ACTIVITY in item
    ]


def clip_names(_: Any, context: Context, __: str = "") -> list[tuple[str, str]]:
    """List the library's clips, and the actions in the file that are not the add-on's own work."""
    own = [action.name for action in bpy.data.actions if ADAPTED not in action]
    library = [(name, clip.description) for name, clip in LIBRARY.items()]
    return library + [(name, "An action in this file") for name in own if name not in LIBRARY]


def _field(kind: Callable[..., Any], key: str, name: str, description: str, **options: Any) -> Any:
    """Make a property that reads the active zone's activity, and writes that of all selected zones."""

    def get(_: Any) -> Any:
        try:
            activity = (zone := _active_zone(bpy.context)) and zones.activity_of(zone)
        except GeneticError:
            activity = None
        value = getattr(activity or Activity(), key)
        return ACTIVITIES.index(value) if key == "kind" else 100 * value if key == "share" else value

    def put(_: Any, value: Any) -> None:
        transient.problem = ("", "")
        with errors_shown_in(_TOPIC):
            value = ACTIVITIES[value] if key == "kind" else tidy(value / 100 if key == "share" else value)
            zones.set_activity(_edited_zones(bpy.context), metres_per_unit(bpy.context.scene), **{key: value})

    if key in zones.RANGES:
        options = dict(zip(("min", "max"), zones.RANGES[key], strict=True)) | options
    return kind(name=name, description=description, get=get, set=put, options=set(), **options)


def _get_focus(_: Any) -> str:
    focus = (zone := _active_zone(bpy.context)) and zone.get(zones.FOCUS)
    return focus.name if isinstance(focus, Object) else str(focus or "")


def _set_focus(_: Any, name: str) -> None:
    for zone in _edited_zones(bpy.context):
        zones.set_focus(zone, bpy.context.scene.objects.get(name))


class GeneticZone(PropertyGroup):
    """The fields of the active zone. Their values live on that object."""

    activity: _field(EnumProperty, "kind", "Activity", "What people do here", items=_ACTIVITIES)
    share: _field(
        FloatProperty,
        "share",
        "Share",
        "How much of the crowd is here at any time. With 0, only those whom you send here come",
        subtype="PERCENTAGE",
        precision=0,
        max=100,
    )
    capacity: _field(IntProperty, "capacity", "Capacity", "The most people at once; 0 for as many as fit")
    stay: _field(
        FloatProperty,
        "stay",
        "Stay (s)",
        "The seconds before one leaves and another comes. With 0 they stay for the whole shot, "
        "but those who browse or queue move on about every ten seconds",
        precision=0,
        step=100,
    )
    clip: _field(
        StringProperty,
        "clip",
        "Clip",
        "The clip to loop; marchers play it with their arms",
        search=clip_names,
    )
    seated: _field(BoolProperty, "seated", "On Seats", "Do it sitting on the benches, chairs or rows here")
    abreast: _field(IntProperty, "abreast", "Abreast", "How many march side by side")
    focus: StringProperty(
        name="Facing",
        description="What people here face, or a queue leads to. Empty for the zone's -Y side",
        get=_get_focus,
        set=_set_focus,
        options=set(),
    )


class GENETIC_OT_mark_set(Action):
    """Say what the selected objects are to a crowd"""

    bl_idname = "genetic.mark_set"
    bl_label = "Mark for Simulation"

    mark: EnumProperty(name="Mark", description="What they are", items=[entry[:3] for entry in _MARKS])

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        about = next(entry[2] for entry in _MARKS if entry[0] == properties.mark)
        return f"Mark the selected objects. {about}"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if context.view_layer.objects.selected else "Select the objects to mark first"

    def run(self, context: Context) -> None:
        marks.set_mark(items := selected(context), self.mark)
        self.say(f"Marked {len(items)} as {self.mark}")


class _WithActivity:
    activity: EnumProperty(name="Activity", description="What people do there", items=_ACTIVITIES)

    def _settings(self) -> dict[str, Any]:
        return {"kind": self.activity} | ({"clip": "Idle2"} if self.activity == "clip" else {})


class GENETIC_OT_add_zone(_WithActivity, Action):
    """Add a zone at the 3D cursor. Move, turn and scale it as any object"""

    bl_idname = "genetic.add_zone"
    bl_label = "Add Zone"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_object_mode(context)

    def run(self, context: Context) -> None:
        scene, name = context.scene, _ABOUT[self.activity][0]
        metres, place = metres_per_unit(scene), scene.cursor.location
        if self.activity == "march":
            zone = zones.new_path(
                name, scene.collection, [(place.x + x / metres, *place[1:]) for x in (-15, 0, 15)]
            )
        else:
            size = _NEW_SIZE if self.activity != "queue" else (1.5, 8.0)
            zone = zones.new_zone(name, scene.collection, place, [side / metres for side in size])
        zones.set_activity([zone], metres, **self._settings())
        for item in selected(context):
            item.select_set(False)
        zone.select_set(True)
        context.view_layer.objects.active = zone


class GENETIC_OT_set_activity(_WithActivity, Action):
    """Give the selected objects an activity: an area to be in, a stall or a bench to be at, or a curve"""

    bl_idname = "genetic.set_activity"
    bl_label = "Use Selected as Zone"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if _objects(context) else "Select a goal, a mesh or a curve first"

    def run(self, context: Context) -> None:
        zones.set_activity(items := _objects(context), metres_per_unit(context.scene), **self._settings())
        self.say(f"Made {counted(len(items), 'zone')}. Press Simulate to fill them")


class GENETIC_OT_clear_activity(Action):
    """Take the activity away from the selected zones. The objects and their marks stay"""

    bl_idname = "genetic.clear_activity"
    bl_label = "Remove Activity"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if _edited_zones(context) else "Select a zone first"

    def run(self, context: Context) -> None:
        for zone in _edited_zones(context):
            zones.clear_activity(zone)


class GENETIC_OT_pick_zone(Action):
    """Select this zone, to move it or to change what people do there"""

    bl_idname = "genetic.pick_zone"
    bl_label = "Select Zone"

    name: StringProperty(name="Name", description="The zone's object")

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_object_mode(context)

    def run(self, context: Context) -> None:
        if not (zone := context.view_layer.objects.get(self.name)):
            raise GeneticError(f"There is no object '{self.name}' in this view layer. Choose another zone.")
        for item in selected(context):
            item.select_set(False)
        zone.select_set(True)
        context.view_layer.objects.active = zone


class GENETIC_PT_zones(SpeciesTab):
    bl_label = "Zones"
    bl_parent_id = "GENETIC_PT_simulate"
    topic = _TOPIC

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        row = layout.row(align=True)
        row.operator_menu_enum("genetic.add_zone", "activity", icon="ADD")
        row.operator_menu_enum("genetic.set_activity", "activity", text="Use Selected")
        active = _active_zone(context)
        listed = sorted(
            (one for one in context.view_layer.objects if marks.ACTIVITY in one), key=lambda one: one.name
        )
        if not listed:
            paragraph(layout, "Add zones to say who talks, sits or queues where.")
            return
        grid = layout.grid_flow(columns=2, row_major=True, even_columns=True, align=True)
        for zone in listed:
            grid.operator(
                "genetic.pick_zone", text=zone.name, depress=zone == active, translate=False
            ).name = zone.name
        if active:
            self.draw_zone(layout.box().column(), context, zones.activity_of(active) or Activity())

    def draw_zone(self, layout: UILayout, context: Context, activity: Activity) -> None:
        fields, kind, row = context.scene.genetic.zone, activity.kind, layout.row(align=True)
        row.prop(fields, "activity")
        row.operator("genetic.clear_activity", text="", icon="X")
        afoot = kind in ("march", "stroll")
        shown = {"clip": kind in ("clip", "march"), "seated": kind in MAY_SIT, "abreast": kind == "march"}
        for name in ("share", "capacity", *["stay"] * (not afoot), *filter(shown.get, shown)):
            layout.prop(fields, name)
        if not afoot:
            layout.prop_search(fields, "focus", context.scene, "objects")


class GENETIC_PT_set(SpeciesTab):
    bl_label = "Your Own Set"
    bl_parent_id = "GENETIC_PT_simulate"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        layout.label(text="Mark the selected objects as")
        grid = layout.grid_flow(columns=2, row_major=True, even_columns=True, align=True)
        for mark, label, _, icon in _MARKS:
            grid.operator("genetic.mark_set", text=label, icon=icon).mark = mark
        if active := context.view_layer.objects.active:
            fact(layout, "Active", marks.shown_mark(active).capitalize() or "Not marked")


CLASSES = (
    GeneticZone,
    GENETIC_OT_mark_set,
    GENETIC_OT_add_zone,
    GENETIC_OT_set_activity,
    GENETIC_OT_clear_activity,
    GENETIC_OT_pick_zone,
    GENETIC_PT_zones,
    GENETIC_PT_set,
)
