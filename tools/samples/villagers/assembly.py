"""Put the villager together in the current scene."""

import bpy
import numpy as np

from . import eyes, hair, outfits, weights
from .body import make_body
from .keys import shape_keys
from .maths import Array
from .mesh import Mesh, joined, smoothed
from .objects import add_armature, add_keys, add_mask, add_mesh, facing_outwards, select
from .sculpt import Clay
from .uvs import unwrap

_ON_HEAD = {
    "Eyes": eyes.eyeballs,
    "Eyebrows": eyes.eyebrows,
    "Hair_curls": hair.curls,
    "Hair_swept": hair.swept,
    "Hair_bob": hair.bob,
}
_GARMENTS = {
    "Shoes": outfits.boots,
    "Outfit_tunic": outfits.tunic,
    "Outfit_waistcoat": outfits.waistcoat,
    "Outfit_dress": outfits.dress,
}
_HIDDEN = {"Hair_swept", "Hair_bob", "Outfit_waistcoat", "Outfit_dress"}
_WORN_BY = {"Hair_swept": "male", "Hair_bob": "female", "Outfit_dress": "female"}


def _add_part(name: str, mesh: Mesh, skin: Array, armature: bpy.types.Object) -> bpy.types.Object:
    part = add_mesh(name, facing_outwards(mesh), armature)
    weights.assign(part, skin)
    part.hide_render = name in _HIDDEN
    part.hide_set(name in _HIDDEN)
    if name in _WORN_BY:
        part["genetic_sex"] = _WORN_BY[name]
    return part


def build() -> None:
    """Build the character, with all its keys and parts, into the current empty scene."""
    armature = add_armature()
    body = make_body()
    skin = weights.body_weights(body.mesh, armature)
    target = _add_part("Body", body.mesh, skin, armature)
    unwrap(target, body)
    add_keys(target, body.mesh.points, shape_keys(Clay(body, skin)))
    for name, model in _ON_HEAD.items():
        mesh = model()
        _add_part(name, mesh, np.tile(weights.only("Head"), (len(mesh.points), 1)), armature)
    for name, sew in _GARMENTS.items():
        garment = sew(body.mesh)
        cloth = weights.fitted_weights(garment.fitted, body.mesh, skin)
        if garment.hanging.faces:
            cloth = np.vstack([cloth, weights.hanging_weights(garment.hanging, body.mesh, skin)])
        part = _add_part(name, joined(garment.fitted, garment.hanging), cloth, armature)
        # A face goes when any corner does, so keep one more ring of skin under every opening.
        add_mask(target, part, smoothed(body.mesh, 1.0 - garment.covered[:, None], 1)[:, 0] == 0)
    select(armature)
