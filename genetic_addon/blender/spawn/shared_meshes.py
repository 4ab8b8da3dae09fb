"""The meshes and modifiers that a species' characters share, and a part of one character made from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Modifier, Object, Text

from ...body.appearance.materials import Look, Response
from ...body.appearance.materials import Material as ReadMaterial
from ...body.mesh.parts import Part
from ...body.template import Template
from ...diagnostics import GeneticError
from ...genetics.genes import Colour
from ...math3d.arrays import Bools, Floats
from .. import bulk
from ..discovery.characters import SourceCharacter, mesh_of, rest_matrix
from ..read.modifiers import shaped_mesh, shaping_modifiers
from ..read.shape_keys import basis_positions
from ..scratch import temporary_data
from ..storage import species_store
from .expressions import remove_keys
from .shape_nodes import HIDDEN, POSITIONS, SOLID_COLOUR, cut_group, set_input

_ONLY_MOVE = {
    "CAST", "CURVE", "DISPLACE", "LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE", "SHRINKWRAP",
    "SIMPLE_DEFORM", "SMOOTH", "WARP",
}  # fmt: skip
"""Their work is in a character's own positions already."""
_BY_TOPOLOGY = {
    "MIRROR", "SUBSURF", "SOLIDIFY", "TRIANGULATE", "WEIGHTED_NORMAL", "EDGE_SPLIT", "BEVEL", "UV_WARP",
    "VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX",
}  # fmt: skip
"""They give the same mesh wherever it stands, unless they name an object."""


@dataclass(frozen=True, eq=False)
class Pattern:
    """How one part is put on a character."""

    source: Object
    mesh: Mesh
    """The artist's own, unless a stand-in is needed."""
    modifiers: tuple[Modifier, ...]
    """They turn the mesh into the template's part."""
    matrix: Floats
    """(4, 4): from the mesh's space to the template's. Keeping it keeps mirrored faces looking outward."""
    inverse: Floats
    bone: int | None
    """The joint that it is parented to, if it is not skinned."""


class SharedMeshes:
    """Holds Blender data, so it must not outlive one job. `memo` may: it is plain facts about one reading."""

    def __init__(self, species_block: Text, template: Template, memo: dict[str, Any]) -> None:
        self.species_block, self.template, self.key = (
            species_block,
            template,
            species_store.key_of(species_block),
        )
        self.figures = species_store.load_figures(species_block)
        self._memo = memo
        self._patterns: dict[str, Pattern] = {}

    @property
    def materials(self) -> dict[str, Material]:
        return {name: one for figure in self.figures[::-1] for name, one in figure.materials.items()}

    def __getitem__(self, name: str) -> Pattern:
        if name not in self._patterns:
            self._patterns[name] = self._pattern(self.template.parts[name])
        return self._patterns[name]

    def swatch(self, look: Look) -> Colour:
        """The one colour that stands for a look in Solid mode."""
        mixes = tuple((binding, self._flat(other), share) for binding, other, share in look.mixes)
        red, green, blue = replace(look, material=self._flat(look.material), mixes=mixes).base_colour()[0, 0]
        return red, green, blue

    def cut(self, name: str, masks: frozenset[str]) -> Object | None:
        """The part's mesh under these masks and its modifiers, unless that is the mesh as it is."""
        pattern, shown = self[name], self.template.parts[name].shown(masks)
        if shown.all() and not pattern.modifiers:
            return None
        kept, key = (
            species_store.stand_ins(self.species_block),
            species_store.short_key(repr((name, sorted(masks)))),
        )
        if not kept.get(key):
            kept[key] = _new_cut(name, pattern, shown)
        return kept[key]

    def _flat(self, material: ReadMaterial) -> ReadMaterial:
        if (key := f"material {material.name}") not in self._memo:
            self._memo[key] = _flattened(material, self.template)
        return self._memo[key]

    def _pattern(self, part: Part) -> Pattern:
        figure, source = self._source(part.name)
        bone = int(part.joints[0, 0]) if part.rigid or figure.rig is None else None
        modifiers = tuple(m for m in shaping_modifiers(source) if m.type not in _ONLY_MOVE)
        if (key := f"part {part.name}") not in self._memo:
            # A parent's own clothes are taken as they sit on that parent, wherever it stands.
            stance = rest_matrix(self.figures[0].anchor) @ np.linalg.pinv(rest_matrix(figure.anchor))
            matrix = np.linalg.inv(self.template.to_world) @ stance @ rest_matrix(source)
            shares = (
                source.type == "MESH"
                and all(map(_travels, modifiers))
                and (modifiers or len(source.data.vertices) == len(part.positions))
                and (bone is not None or self._is_weighted(source))
            )
            self._memo[key] = bool(shares), matrix, np.linalg.pinv(matrix).astype(np.float32)
        shares, matrix, inverse = self._memo[key]
        if shares:
            pattern = Pattern(source, mesh_of(source), modifiers, matrix, inverse, bone)
        else:
            pattern = Pattern(source, self._stand_in(source, part), (), matrix, inverse, bone)
        colours = pattern.mesh.color_attributes
        if not colours.active_color_name and not pattern.mesh.library:
            colours.active_color_name = SOLID_COLOUR  # Nodes can add the attribute, but cannot choose it.
        return pattern

    def _source(self, name: str) -> tuple[SourceCharacter, Object]:
        for figure in self.figures:
            for item in figure.meshes:
                if figure.name_of(item) == name:
                    return figure, item
        raise GeneticError(f"The template's part '{name}' is gone. Undo, or press Refresh.")

    def _is_weighted(self, source: Object) -> bool:
        skeleton = self.template.skeleton
        names = {name for name, deforms in zip(skeleton.names, skeleton.deforms, strict=True) if deforms}
        groups = {group.index for group in source.vertex_groups if group.name in names}
        return all(any(g.group in groups and g.weight for g in v.groups) for v in source.data.vertices)

    def _stand_in(self, source: Object, part: Part) -> Mesh:
        """A copy with modifiers applied and missing weights filled in. Edits reach it on Refresh."""
        kept, key = species_store.stand_ins(self.species_block), species_store.short_key(part.name)
        if not kept.get(key):
            kept[key] = plain_mesh(source, part, self.template.skeleton.names)
        return kept[key]


def plain_mesh(source: Object, part: Part, bones: Sequence[str]) -> Mesh:
    """A new mesh with the source's shaping modifiers applied, no keys, and the part's weights."""
    with temporary_data() as kept:
        mesh = shaped_mesh(source)
        item = bpy.data.objects.new("~", mesh)
        basis = basis_positions(mesh)
        remove_keys(item)
        bulk.write(mesh.vertices, "co", basis)
        if len(basis) != len(part.positions):
            raise GeneticError(f"The vertices of '{source.name}' have changed. Press Refresh.")
        for group in [group for group in item.vertex_groups if group.name in bones]:
            item.vertex_groups.remove(group)
        for joint in np.unique(part.joints[part.weights > 0]).tolist():
            group = item.vertex_groups.new(name=bones[joint])
            weights = (part.weights * (part.joints == joint)).sum(axis=1)
            for vertex in np.flatnonzero(weights).tolist():
                group.add([vertex], weights[vertex], "REPLACE")
        own = source.data.materials if source.type == "MESH" else []
        for slot, material in enumerate(own[: len(mesh.materials)]):
            mesh.materials[slot] = material
        kept.append(mesh)
    mesh.name = f"{part.name} shared"
    return mesh


def take_materials(item: Object, source: Object) -> None:
    """Those that the source has on itself instead of on its mesh."""
    for slot, theirs in zip(item.material_slots, source.material_slots, strict=False):
        if theirs.link == "OBJECT":
            slot.link, slot.material = "OBJECT", theirs.material


def _new_cut(name: str, pattern: Pattern, shown: Bools) -> Object:
    marks = bpy.data.meshes.new(f"{name} hidden")
    marks.vertices.add(len(shown))
    bulk.write(marks.attributes.new(HIDDEN, "BOOLEAN", "POINT").data, "value", ~shown, bool)
    item = bpy.data.objects.new(f"{name} cut", pattern.mesh)
    for modifier in pattern.modifiers:
        _copy_modifier(modifier, item)
    cutter = item.modifiers.new("Genetic Cut", "NODES")
    cutter.node_group = cut_group()
    set_input(cutter, POSITIONS, bpy.data.objects.new(marks.name, marks))
    return item


def _copy_modifier(modifier: Modifier, item: Object) -> None:
    copy = item.modifiers.new(modifier.name, modifier.type)
    for field in modifier.bl_rna.properties:
        if not field.is_readonly and field.type != "POINTER":
            setattr(copy, field.identifier, getattr(modifier, field.identifier))
    # A render must have the very vertices that the viewport has.
    copy.show_render = True
    if copy.type == "SUBSURF":
        copy.render_levels = copy.levels


def _travels(modifier: Modifier) -> bool:
    pointers = (field.identifier for field in modifier.bl_rna.properties if field.type == "POINTER")
    return modifier.type in _BY_TOPOLOGY and not any(
        isinstance(getattr(modifier, p), Object) for p in pointers
    )


def _flattened(material: ReadMaterial, template: Template) -> ReadMaterial:
    """With its mean colour in place of a picture."""
    colour = material.colour
    if material.picture:
        parts = [part for part in template.parts.values() if material.name in part.materials]
        everywhere = np.mgrid[0:1:32j, 0:1:32j].reshape(2, -1).T, np.ones(1024)
        uvs, areas = parts[0].surface_samples(material.name) if parts else everywhere
        pixels = material.picture.at(uvs)
        weights = areas * (pixels[:, 3] if material.cutout else 1)
        texels = replace(material, picture=replace(material.picture, pixels=pixels[None])).base_colour()[0]
        red, green, blue = (weights @ texels / max(weights.sum(), 1e-30)).tolist()
        colour = red, green, blue
    responses = {
        name: Response(response.inputs, response.changes.mean(axis=(1, 2), keepdims=True))
        for name, response in material.responses.items()
    }
    return replace(material, colour=colour, picture=None, responses=responses)
