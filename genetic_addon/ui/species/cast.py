"""The Cast panel shows which sexes and ages each body was taken to play, and corrects that."""

from __future__ import annotations

from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, UILayout

from ...body.cast.limits import BARE, bodies_of
from ...scene.casting import correct_body
from ...scene.state import SpeciesState
from ..common.operators import Action
from ..common.panels import SpeciesTab, paragraph
from ..common.state import species_block_in

_CHANGES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "FEMALE": ("Female", "Only women and girls wear this body", {"sexes": ("female",)}),
    "MALE": ("Male", "Only men and boys wear this body", {"sexes": ("male",)}),
    "BOTH": ("Both", "Both sexes wear this body", {"sexes": ()}),
    "CHILDREN": ("All Ages", "Children wear this body too", {"children": True}),
    "ADULTS": ("Adults Only", "Nobody under 18 wears this body", {"children": False}),
    "CLOTHED": (
        "It Is Clothed",
        "Its clothes were taken for skin, so let children wear it",
        {"clothed": True},
    ),
}


class GENETIC_OT_correct_body(Action):
    bl_idname = "genetic.correct_body"
    bl_label = "Correct Cast"
    bl_description = "Say which sexes and ages a body can play"
    bl_options = {"UNDO", "INTERNAL"}

    body: StringProperty(description="The body's name")
    change: EnumProperty(
        name="Change",
        description="Who wears the body",
        items=[(key, label, about) for key, (label, about, _) in _CHANGES.items()],
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return _CHANGES[properties.change][1]

    def run(self, context: Context) -> None:
        correct_body(species_block_in(context), self.body, **_CHANGES[self.change][2])


class GENETIC_PT_cast(SpeciesTab):
    bl_label = "Cast"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        bodies = bodies_of(state.species)
        for body in bodies:
            column = layout.column(align=True)
            if len(bodies) > 1:
                column.label(text=body.name, icon="USER", translate=False)
            sex = body.sexes[0].upper() if len(body.sexes) == 1 else "BOTH"
            _buttons(column, body.name, ("FEMALE", "MALE", "BOTH"), sex)
            ages = ("CLOTHED" if body.adults_only == BARE else "CHILDREN", "ADULTS")
            _buttons(column, body.name, ages, "ADULTS" if body.adults_only else "CHILDREN")
            if body.adults_only:
                paragraph(layout, f"It gives no children: {body.adults_only}.", "INFO")


def _buttons(layout: UILayout, body: str, changes: tuple[str, ...], current: str) -> None:
    row = layout.row(align=True)
    for change in changes:
        button = row.operator("genetic.correct_body", text=_CHANGES[change][0], depress=change == current)
        button.body, button.change = body, change


CLASSES = (GENETIC_OT_correct_body, GENETIC_PT_cast)
