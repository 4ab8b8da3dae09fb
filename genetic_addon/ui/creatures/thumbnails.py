"""The pictures of a litter that the Creatures panel shows. They are no part of the open file."""

from typing import Any

import bpy.utils.previews

from ...math3d.arrays import Floats

_collections: dict[int, Any] = {}
"""Each scene's previews, by the scene's session number."""


def show(scene: int, cards: list[Floats]) -> None:
    """Replace a scene's pictures with (height, width, 4) cards, whose rows run from the bottom up."""
    if scene in _collections:
        bpy.utils.previews.remove(_collections.pop(scene))
    if cards:
        _collections[scene] = bpy.utils.previews.new()
    for place, card in enumerate(cards):
        preview = _collections[scene].new(str(place))
        preview.image_size = card.shape[1], card.shape[0]
        preview.image_pixels_float.foreach_set(card.ravel())


def icon(scene: int, place: int) -> int:
    """The icon of one hybrid of the scene's litter, or 0 if it has none."""
    preview = _collections.get(scene, {}).get(str(place))
    return preview.icon_id if preview else 0


def unregister() -> None:
    for scene in list(_collections):
        show(scene, [])
