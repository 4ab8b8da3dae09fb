"""Rules, each with its mistake shown under it."""

from typing import Any

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ..errors import GeneticError
from ..jobs.scene.genes import change_breeding
from ..jobs.scene.ledger import Ledger, ledger_of, peek
from .operators import Action
from .panels import Rows, SpeciesTab, listed, paragraph
from .state import active_row, holder_in, stored


def _replace_rule(holder: Text, line: int, lines: list[str]) -> None:
    rules = ledger_of(holder).breeding.rules
    change_breeding(holder, rules=(*rules[:line], *lines, *rules[line + 1 :]))


class GeneticRule(PropertyGroup):
    line: IntProperty(options={"HIDDEN"})
    text: stored(
        StringProperty,
        "rules",
        lambda row, ledger: active_row(ledger.breeding.rules, row.line),
        lambda row, holder, text: _replace_rule(holder, row.line, text.splitlines()),
        name="Rule",
        description="Applied to every child that is bred. A line that starts with # does nothing",
    )


class GENETIC_OT_add_rule(Action):
    """Add a rule that sets a gene of every child for whom a condition holds"""

    bl_idname = "genetic.add_rule"
    bl_label = "Add Rule"

    text: StringProperty(name="Rule", description="Empty for an example to edit", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        ledger = ledger_of(holder := holder_in(context))
        gene = next((gene.name for gene in ledger.species.genes if gene.kind == "real"), "gene")
        example = f'if sex == "male": `{gene}` = father.`{gene}`'.replace(
            "`", "" if gene.isidentifier() else "`"
        )
        _replace_rule(holder, len(ledger.breeding.rules), (self.text or example).splitlines())
        context.scene.genetic.rule_index = len(ledger.breeding.rules)


class GENETIC_OT_remove_rule(Action):
    """Remove the rule. Those already bred stay as they are"""

    bl_idname = "genetic.remove_rule"
    bl_label = "Remove Rule"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if holder_in(context) and context.scene.genetic.rules else "There are no rules"

    def run(self, context: Context) -> None:
        _replace_rule(holder_in(context), context.scene.genetic.rule_index, [])


class GENETIC_UL_rules(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        ledger = peek(holder_in(context))
        wrong = bool(ledger and row.line in ledger.rule_errors)
        layout.prop(row, "text", text="", emboss=False, icon="ERROR" if wrong else "CHECKMARK")


class GENETIC_PT_rules(SpeciesTab):
    bl_label = "Rules"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "rules"

    def draw_header_preset(self, context: Context) -> None:
        try:
            ledger = peek(holder_in(context))
        except GeneticError:
            return
        if ledger and ledger.rule_errors:
            self.layout.label(icon="ERROR")

    def body(self, layout: UILayout, context: Context, ledger: Ledger) -> None:
        settings = context.scene.genetic
        listed(layout, context, "rule", "genetic.add_rule", "genetic.remove_rule", rows=2)
        if not (row := active_row(settings.rules, settings.rule_index)):
            paragraph(layout, "A rule ties genes together, or to a child's relatives.")
            return
        field, error = layout.row(), ledger.rule_errors.get(row.line)
        field.alert = error is not None
        field.prop(row, "text", text="")
        if error:
            place = f"{error.text[: error.column - 1]}▶{error.text[error.column - 1 :]}"
            paragraph(layout, place)
            paragraph(layout, error.message, "ERROR", alert=True)
        else:
            paragraph(layout, row.text)


CLASSES = (GeneticRule, GENETIC_OT_add_rule, GENETIC_OT_remove_rule, GENETIC_UL_rules, GENETIC_PT_rules)
