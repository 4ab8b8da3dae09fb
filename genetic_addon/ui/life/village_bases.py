"""What the village's operators and panels share. None needs a species."""

from typing import Any

from bpy.props import StringProperty
from bpy.types import Context, Event, UILayout

from ...diagnostics import GeneticError
from ..common.operators import Action, FileAction
from ..common.panels import Tab, paragraph


class OnScene(Action):
    """An operator that can run without a species."""

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return ""


class FromToml(FileAction):
    """An operator that asks for a .toml file."""

    suffix = ".toml"
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Any:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class VillageTab(Tab):
    def body(self, layout: UILayout, context: Context) -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        try:
            self.body(self.layout, context)
        except GeneticError as error:
            paragraph(self.layout.box(), str(error), "ERROR", alert=True)
