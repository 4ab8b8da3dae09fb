"""An action's curves, which moved into layers and slots in Blender 4.4, and the rate at which they play."""

from __future__ import annotations

from typing import Any

from bpy.types import Action, FCurve, Scene

ADAPTED = "genetic_fitted"
"""The property that marks an action that was adapted to one character, and so is not offered as a clip."""


def curves_by_slot(action: Any) -> list[tuple[Any, Any]]:
    """Each slot with its curves. Before Blender 4.4 an action has no slots."""
    if not getattr(action, "slots", None):
        return [(None, getattr(action, "fcurves", ()))]
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [(bag.slot, bag.fcurves) for bag in bags]


def action_curves(action: Action) -> list[FCurve]:
    """The curves of every slot."""
    return [curve for _, curves in curves_by_slot(action) for curve in curves]


def scene_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base
