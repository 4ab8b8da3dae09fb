"""Makes the controls of a recipe's options from their descriptions."""

from __future__ import annotations

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ...formats.recipe import Recipe
from ...formats.recipe.options import OPTIONS


def option_property(name: str) -> Any:
    """The Blender property that shows a recipe's option."""
    option = OPTIONS[name]
    assert option.control
    default, control = getattr(Recipe, name), option.control
    common = {"name": control.label, "description": control.tooltip, **control.limits}
    if option.choices:
        items = [(word.upper(), *wording) for word, wording in option.choices.items()]
        items = [option.unset, *items] if option.unset else items
        return EnumProperty(items=items, default=default.upper() or items[0][0], **common)
    if option.kind == "lods":
        return IntProperty(default=len(default), **common)
    make = {"boolean": BoolProperty, "integer": IntProperty, "number": FloatProperty, "text": StringProperty}
    return make[option.kind](default=False if default is None else default, **common)
