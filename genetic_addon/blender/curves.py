"""An action's curves, which moved into layers and slots in Blender 4.4."""

from __future__ import annotations

from bpy.types import Action, FCurve

FITTED = "genetic_fitted"
"""On an action that was fitted to one character, and so is no clip to choose from."""


def action_curves(action: Action) -> list[FCurve]:
    """The curves of every slot."""
    if layers := getattr(action, "layers", None):
        return [
            curve
            for layer in layers
            for strip in layer.strips
            for bag in strip.channelbags
            for curve in bag.fcurves
        ]
    return list(getattr(action, "fcurves", ()))
