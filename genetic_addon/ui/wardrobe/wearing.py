"""The buttons that act on the chosen item: they remove it, share it out, put it on and dye it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bpy.props import (
    BoolProperty,
    StringProperty,
)
from bpy.types import Context, Event

from ...blender.spawn import character_objects
from ...body.bindings import PartBinding, TintBinding
from ...body.wardrobe.added.genes import item_of
from ...diagnostics import GeneticError
from ...jobs.progress import Steps
from ...scene import genes
from ...scene.clothes import dressing, wardrobe
from ...scene.state import cache_of
from ..common.operators import Action, AskingJob, DialogAction, Job
from ..common.state import peek_in, selected_characters, species_block_in, species_groups, state_in
from .items import active_item, option_of

_NO_ITEM = "Choose an item in the list first"


def wearer_count(context: Context, gene: str, option: str) -> str:
    wearers, spawned = dressing.count_wearers(species_block_in(context), gene, option)
    return (
        f"{wearers:,} of {spawned:,} wear it"
        if wearers
        else "Nobody in the scene wears it. Spawn a crowd, or dress some"
    )


class _OnItem(Job):
    bl_options = {"UNDO"}

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return super().why_disabled(context) or ("" if active_item(context) else _NO_ITEM)


class GENETIC_OT_remove_item(_OnItem):
    """Take the item out of the wardrobe, and off everyone. Your own object is shown again"""

    bl_idname = "genetic.remove_item"
    bl_label = "Remove Item"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        row, state = active_item(context), peek_in(context)
        bindings = state.species.bound(PartBinding) if row and state else ()
        own = any((b.gene, b.option) == (row.gene, row.option) and not item_of(b) for b in bindings)
        return super().why_disabled(context) or "It came with the character. Set its share to 0 instead" * own

    def steps(self, context: Context) -> Steps[None]:
        row = active_item(context)
        yield from wardrobe.remove_item_steps(species_block_in(context), row.gene, row.option)


class GENETIC_OT_share_out(_OnItem):
    """Give the item to its share of the characters that exist, and take it from those who may not wear it.
    New characters follow the settings by themselves"""

    bl_idname = "genetic.share_out"
    bl_label = "Apply to Everyone"

    def steps(self, context: Context) -> Steps[None]:
        species_block, row = species_block_in(context), active_item(context)
        yield from cache_of(species_block).compile_steps()
        dressing.share_out(species_block, row.gene, row.option)
        self.say(wearer_count(context, row.gene, row.option))


class GENETIC_OT_dress(_OnItem):
    bl_idname = "genetic.dress"
    bl_label = "Dress Selected"
    bl_description = "Put the item on the selected characters, whoever it is meant for"

    off: BoolProperty(name="Take Off", description="Take it off them instead", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Take the item off the selected characters" if properties.off else cls.bl_description

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        owners = map(character_objects.owning_character, context.view_layer.objects.selected)
        chosen = any(one and one.linked and one.species_block == species_block_in(context) for one in owners)
        return super().why_disabled(context) or ("" if chosen else "Select spawned characters first")

    def steps(self, context: Context) -> Steps[None]:
        species_block, row = species_block_in(context), active_item(context)
        yield from cache_of(species_block).compile_steps()
        dressing.dress(selected_characters(context, species_block), row.gene, row.option, on=not self.off)
        self.say(wearer_count(context, row.gene, row.option))


class GENETIC_OT_item_group(Action):
    """Keep the item for this group. With no group pressed, any may wear it"""

    bl_idname = "genetic.item_group"
    bl_label = "Group"
    bl_options = {"UNDO", "INTERNAL"}

    group: StringProperty(name="Group", description="The group's name", search=species_groups)

    def run(self, context: Context) -> None:
        if not (row := active_item(context)) or not (name := self.group.strip()):
            raise GeneticError("No item or no group is given. Choose an item, and name a group.")
        groups = option_of(row, state_in(context))[1].groups
        groups = tuple(one for one in groups if one != name) if name in groups else (*groups, name)
        dressing.set_wearers(species_block_in(context), row.gene, row.option, groups=groups)


class GENETIC_OT_new_item_group(DialogAction):
    """Make a group, such as Guards, who all wear this item. Crowds then have members of it"""

    bl_idname = "genetic.new_item_group"
    bl_label = "Uniform of a Group"
    bl_options = {"UNDO", "INTERNAL"}

    group: StringProperty(name="Name", description="The group's name, such as Guards", options={"SKIP_SAVE"})
    adults: BoolProperty(
        name="Adults Only", description="In a crowd, nobody under 18 belongs to it", options={"SKIP_SAVE"}
    )

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if active_item(context) else _NO_ITEM

    def draw(self, context: Context) -> None:
        self.layout.activate_init = True
        self.layout.prop(self, "group")
        self.layout.activate_init = False
        self.layout.prop(self, "adults")

    def run(self, context: Context) -> None:
        if not (name := self.group.strip()):
            raise GeneticError("The group's name is empty. Give one.")
        row = active_item(context)
        groups = tuple(dict.fromkeys((*option_of(row, state_in(context))[1].groups, name)))
        species_block = species_block_in(context)
        dressing.set_wearers(species_block, row.gene, row.option, groups=groups, share=1.0)
        if self.adults:
            group = state_in(context).breeding.group(name)
            genes.set_group(species_block, name, replace(group, adults_only=True))


def undyed(self: Any, context: Context, text: str) -> list[str]:
    row, state = active_item(context), peek_in(context)
    dyed = {"", *(tint.material for tint in state.species.bound(TintBinding))} if state else {""}
    return [name for name in row.materials.split("\n") if name not in dyed] if row else []


class GENETIC_OT_add_dye(AskingJob):
    """Let one of the item's materials come in several colours"""

    bl_idname = "genetic.add_dye"
    bl_label = "Add Dye"
    bl_options = {"UNDO"}

    material: StringProperty(
        name="Material", description="The material to dye", search=undyed, options={"SKIP_SAVE"}
    )

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        if not active_item(context):
            return _NO_ITEM
        return "" if undyed(None, context, "") else "All of its materials have dyes"

    def invoke(self, context: Context, event: Event) -> Any:
        self.material, *others = undyed(self, context, "")
        return super().invoke(context, event) if others else self.start(context)

    def steps(self, context: Context) -> Steps[None]:
        species_block = species_block_in(context)
        yield from cache_of(species_block).compile_steps()
        dressing.add_dye(species_block, self.material or undyed(self, context, "")[0])
