"""The Wardrobe's list of items, each with fields for who wears it."""

from collections.abc import Callable
from typing import Any

from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...diagnostics import GeneticError
from ...genetics import Gene, Option
from ...genetics.dressing import usual_share
from ...genetics.genes import SEXES
from ...genetics.individual import OLDEST
from ...scene.clothes import dressing
from ...scene.state import SpeciesState, state_of
from ..common.panels import Rows
from ..common.state import active_row, peek_in, species_block_in, stored

PERCENT: dict[str, Any] = {"min": 0, "max": 100, "precision": 0, "step": 100, "subtype": "PERCENTAGE"}
ANY_AGE = (0.0, 120.0)
KIND_ICONS: dict[str, Any] = {"hair": "STRANDS", "hat": "MESH_CONE", "prop": "TOOL_SETTINGS"}


def option_of(row: Any, state: SpeciesState) -> tuple[Gene, Option]:
    gene = state.species.genes[row.gene]
    for option in gene.options:
        if option.name == row.option:
            return gene, option
    raise GeneticError(f"'{row.option}' is no longer in the wardrobe. Choose an item from the list.")


def _field(
    kind: Any,
    read: Callable[[Gene, Option], Any],
    changes: Callable[[Option, Any], dict[str, Any]],
    **options: Any,
) -> Any:
    def write(row: Any, species_block: Text, value: Any) -> None:
        option = option_of(row, state_of(species_block))[1]
        dressing.set_wearers(species_block, row.gene, row.option, **changes(option, value))

    return stored(kind, "wardrobe", lambda row, state: read(*option_of(row, state)), write, **options)


def _age(end: int, **options: Any) -> Any:
    def changes(option: Option, years: int) -> dict[str, Any]:
        low, high = option.ages or ANY_AGE
        # The oldest is meant up to the next birthday.
        ages = (min(low, years), years + 0.99) if end else (float(years), max(high, years + 0.99))
        return {"ages": None if tuple(map(int, ages)) == ANY_AGE else ages}

    def read(_: Gene, option: Option) -> int:
        return int((option.ages or ANY_AGE)[end])

    return _field(IntProperty, read, changes, min=0, soft_max=120, max=OLDEST, **options)


class GeneticItem(PropertyGroup):
    gene: StringProperty(options={"HIDDEN"})
    option: StringProperty(options={"HIDDEN"})
    kind: StringProperty(options={"HIDDEN"})
    materials: StringProperty(description="The names of its materials, one to a line", options={"HIDDEN"})
    share: _field(
        FloatProperty,
        lambda gene, option: 100 * usual_share(gene, gene.options.index(option)),
        lambda _, percent: {"share": round(percent / 100, 4)},
        name="Share",
        description="How many of those who may wear it do. With 100%, it is their uniform",
        **PERCENT,
    )
    sex: _field(
        EnumProperty,
        lambda _, option: 1 + SEXES.index(option.sexes[0]) if len(option.sexes) == 1 else 0,
        lambda _, number: {"sexes": SEXES[number - 1 : number] if number else ()},
        name="Sex",
        description="Who may wear it",
        items=[
            ("ANY", "Any", "Both sexes may wear it"),
            ("FEMALE", "Female", "Only women and girls may wear it"),
            ("MALE", "Male", "Only men and boys may wear it"),
        ],
    )
    youngest: _age(0, name="Youngest", description="Nobody younger than this wears it, in years")
    oldest: _age(1, name="Oldest", description="Nobody older than this wears it, in years")


def active_item(context: Context) -> Any:
    wardrobe = context.scene.genetic.wardrobe
    return active_row(wardrobe.items_worn, wardrobe.item_index) if species_block_in(context) else None


def wearers_in_words(option: Option) -> str:
    """Return whom an option admits in a word or two, such as "men" or "Guards", or "" for everyone."""
    low, high = option.ages or ANY_AGE
    stage = "adults" if low >= 16 or option.adults_only else "children" if high < 19 else ""
    names = {"adults": ("women", "men"), "children": ("girls", "boys"), "": SEXES}[stage]
    who = names[SEXES.index(option.sexes[0])] if len(option.sexes) == 1 else stage
    return ", ".join(option.groups) or who


class GENETIC_UL_wardrobe(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        split = layout.split(factor=0.52)
        split.label(text=row.name, icon=KIND_ICONS.get(row.kind, "MOD_CLOTH"), translate=False)
        state, rest = peek_in(context), split.row()
        rest.active, rest.alignment = False, "RIGHT"
        options = state.species.genes[row.gene].options if state and row.gene in state.species.genes else ()
        for option in (one for one in options if one.name == row.option):
            rest.label(text=f"{row.share:.0f}% {wearers_in_words(option)}".strip(), translate=False)


CLASSES = (GeneticItem, GENETIC_UL_wardrobe)
