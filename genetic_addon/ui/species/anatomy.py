"""The Anatomy panel shows what was found in the template's rig, and takes the artist's corrections."""

from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...body.anatomy.hints import FACINGS, LimbHint
from ...diagnostics import GeneticError
from ...scene.genes import change_anatomy
from ...scene.species import summary_of
from ...scene.state import SpeciesState
from ...wording import listing
from ..common.operators import Action, DialogAction
from ..common.panels import SpeciesTab, fact, paragraph
from ..common.state import as_text, completions, names_in, species_block_in, state_in, stored, template_bones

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


def _other_limbs(context: Context, bone: str) -> tuple[LimbHint, ...]:
    return tuple(limb for limb in state_in(context).hints.limbs if limb.bone != bone)


class GENETIC_OT_mark_limb(DialogAction):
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

    def run(self, context: Context) -> None:
        if not self.bone:
            raise GeneticError("No bone is given. Choose the limb's first bone.")
        limbs = (*_other_limbs(context, self.bone), LimbHint(self.bone, self.kind))
        change_anatomy(species_block_in(context), limbs=limbs)


class GENETIC_OT_unmark_limb(Action):
    """Leave this limb to be found automatically"""

    bl_idname = "genetic.unmark_limb"
    bl_label = "Unmark Limb"

    bone: StringProperty(description="The limb's first bone", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        change_anatomy(species_block_in(context), limbs=_other_limbs(context, self.bone))


class GENETIC_PT_anatomy(SpeciesTab):
    bl_label = "Anatomy"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "anatomy"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if found := summary_of(species_block_in(context)).get("anatomy"):
            column = layout.box().column(align=True)
            chains = {"Spine": found["spine"], "Head": [found["head"]], "Tail": found["tail"]}
            for name, bones in chains.items():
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
