"""The anatomy that was found in the template's rig, and the artist's corrections to it."""

from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, PropertyGroup, Text, UILayout

from ...body.anatomy.hints import FACINGS, LimbHint
from ...diagnostics import GeneticError
from ...scene.genes import change_anatomy
from ...scene.species import summary_of
from ...scene.state import SpeciesState, state_of
from ...wording import listing
from ..common.operators import Action
from ..common.panels import SpeciesTab, fact, paragraph
from ..common.state import as_text, completions, names_in, species_block_in, stored, template_bones

_FACINGS = ("", *FACINGS)


def _several_bones(self: Any, context: Context, text: str) -> list[str]:
    return completions(text, template_bones(self, context, text))


def _bone(field: str, name: str, about: str) -> Any:
    return stored(
        StringProperty,
        "anatomy",
        lambda _, state: getattr(state.hints, field),
        lambda _, species_block, value: change_anatomy(species_block, **{field: value}),
        name=name,
        description=f"{about}. Empty finds it automatically",
        search=template_bones,
    )


class GeneticAnatomy(PropertyGroup):
    facing: stored(
        EnumProperty,
        "anatomy",
        lambda _, state: _FACINGS.index(state.hints.facing),
        lambda _, species_block, value: change_anatomy(species_block, facing=_FACINGS[value]),
        name="Facing",
        description="Which way the template looks",
        items=[("AUTO", "Automatic", "Found from the rig")] + [(way, way, f"Along {way}") for way in FACINGS],
    )
    hips: _bone("hips", "Hips", "The bone that the spine starts from")
    head: _bone("head", "Head", "The head's bone")
    tail: _bone("tail", "Tail", "The tail's first bone")
    ignore: stored(
        StringProperty,
        "anatomy",
        lambda _, state: as_text(state.hints.ignore),
        lambda _, species_block, value: change_anatomy(species_block, ignore=names_in(value)),
        name="Ignore",
        description="Bones that are no part of the body, such as a cape's, with semicolons between",
        search=_several_bones,
    )


def _other_limbs(species_block: Text, bone: str) -> tuple[LimbHint, ...]:
    return tuple(limb for limb in state_of(species_block).hints.limbs if limb.bone != bone)


class GENETIC_OT_mark_limb(Action):
    """Say that a bone starts a limb, and what kind"""

    bl_idname = "genetic.mark_limb"
    bl_label = "Mark Limb"

    bone: StringProperty(
        name="First Bone", description="The upper arm, the thigh or the like", search=template_bones
    )
    kind: EnumProperty(
        name="Kind",
        description="What the limb is",
        items=[
            ("arm", "Arm", "Swings, and bears no weight"),
            ("leg", "Leg", "Stands on the ground"),
            ("wing", "Wing", "Beats in the air"),
            ("fin", "Fin", "Steers in water"),
        ],
    )

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        species_block = species_block_in(context)
        if not self.bone:
            raise GeneticError("No bone is given. Choose the limb's first bone.")
        change_anatomy(
            species_block, limbs=(*_other_limbs(species_block, self.bone), LimbHint(self.bone, self.kind))
        )


class GENETIC_OT_unmark_limb(Action):
    """Leave this limb to be found automatically"""

    bl_idname = "genetic.unmark_limb"
    bl_label = "Unmark Limb"

    bone: StringProperty(description="The limb's first bone", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        change_anatomy(species_block_in(context), limbs=_other_limbs(species_block_in(context), self.bone))


class GENETIC_PT_anatomy(SpeciesTab):
    bl_label = "Anatomy"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "anatomy"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if found := summary_of(species_block_in(context)).get("anatomy"):
            column = layout.box().column(align=True)
            for name, bones in (
                ("Spine", found["spine"]),
                ("Head", [found["head"]]),
                ("Tail", found["tail"]),
            ):
                fact(column, name, listing(filter(None, bones), 1) or "none")
            for limb in found["limbs"]:
                fact(column, f"{limb['side']} {limb['kind']}".title(), limb["joints"][0])
        paragraph(layout, "Correct what is wrong, then Refresh.")
        for name in ("facing", "hips", "head", "tail", "ignore"):
            layout.prop(context.scene.genetic.anatomy, name)
        for limb in state.hints.limbs:
            row = layout.row(align=True)
            row.label(text=f"{limb.bone}: {limb.kind}", icon="BONE_DATA", translate=False)
            row.operator("genetic.unmark_limb", text="", icon="X", emboss=False).bone = limb.bone
        layout.operator("genetic.mark_limb", icon="ADD")


CLASSES = (GeneticAnatomy, GENETIC_OT_mark_limb, GENETIC_OT_unmark_limb, GENETIC_PT_anatomy)
