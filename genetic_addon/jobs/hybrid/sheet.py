"""Renders a litter side by side, as a sheet to pick from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...body.template import Template
from ...creatures.evolution import HybridCandidate
from ...creatures.skeleton.design import other
from ...formats.images.textures import TextureLibrary
from ...formats.preview.contact_sheet import SheetEntry, draw_creature_sheet
from ...math3d.arrays import Floats
from ...math3d.rotations import rotate
from ...motion.clip import Clip
from ..progress import finish
from .engine_files import developed

_CARD_PIXELS = 300


def sheet_columns(count: int) -> int:
    return count if count <= 3 else math.ceil(math.sqrt(count))


def litter_sheet(
    litter: Sequence[HybridCandidate], skins: Sequence[Template], titles: Sequence[str]
) -> bytes:
    """A PNG with a card for each hybrid, in rows of `sheet_columns`. Each is posed as in its first take."""
    from ...blender.lettering import lettering

    cards = []
    for candidate, skin, title in zip(litter, skins, titles, strict=True):
        compiled, character = developed(skin)
        if candidate.takes:
            clip = candidate.takes[0].clip
            shapes = {name: _posed(skin, name, shape, clip) for name, shape in character.shapes.items()}
            character = replace(character, shapes=shapes)
        textures = TextureLibrary()
        finishes = {name: textures.finish(look) for name, look in character.looks.items()}
        lines = gifts(candidate), f"fitness {candidate.fitness.total:.2f}"
        cards.append((compiled, SheetEntry(character, finishes, textures.sources, title, lines)))
    columns = sheet_columns(len(cards))
    return finish(draw_creature_sheet(cards, lettering, columns, min(_CARD_PIXELS, 2000 // columns)))


def gifts(candidate: HybridCandidate) -> str:
    """What the parent that does not give the body gives, as in "B's head, wings"."""
    design = candidate.cross.design
    guest = other(design.host)
    groups = [group for group, owner in design.owners.items() if owner == guest and "neck" not in group]
    names = dict.fromkeys("legs" if "legs" in group else group.replace("_", " ") for group in groups)
    return f"{guest.upper()}'s {', '.join(names)}" if names else f"all {design.host.upper()}'s parts"


def _posed(skin: Template, name: str, shape: Floats, clip: Clip) -> Floats:
    """A part's (vertices, 3) shape in the frame in which the body is most spread out, with wings up."""
    part, outlines = skin.parts[name], np.ptp(clip.positions[..., 1:], axis=1)
    frame = int(outlines.prod(axis=1).argmax()) if clip.loops else 0
    moved = rotate(
        clip.world_rotations[frame, part.joints], shape[:, None] - clip.skeleton.heads[part.joints]
    )
    return np.sum((moved + clip.positions[frame, part.joints]) * part.weights[..., None], axis=1).astype(
        np.float32
    )
