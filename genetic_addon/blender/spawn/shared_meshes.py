"""Finds or makes the meshes and modifiers that a species' characters share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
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
from ..discovery.attachment import rest_matrix
from ..discovery.characters import SourceCharacter
from ..read.modifiers import shaped_mesh, shaping_modifiers
from ..read.shape_keys import basis_positions
from ..scratch import temporary_data
from ..storage import species_store, wardrobe_store
from .expressions import remove_keys
from .shape_nodes import HIDDEN, POSITIONS, SOLID_COLOUR, cut_group, set_input

_ONLY_MOVE = {
    "CAST", "CURVE", "DISPLACE", "LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE", "SHRINKWRAP",
    "SIMPLE_DEFORM", "SMOOTH", "WARP",
}  # fmt: skip
"""These modifiers only move vertices, so their effect is in a character's own positions already."""
_BY_TOPOLOGY = {
    "MIRROR", "SUBSURF", "SOLIDIFY", "TRIANGULATE", "WEIGHTED_NORMAL", "EDGE_SPLIT", "BEVEL", "UV_WARP",
    "VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX",
}  # fmt: skip
"""These modifiers give the same mesh wherever it stands, unless they name an object."""


@dataclass(frozen=True, eq=False)
class SharedPart:
    """What one part shares among all characters, and how it is attached to each."""

    source: Object
    mesh: Mesh
    """The artist's own mesh or, where that cannot be shared, a stand-in that `plain_mesh` made."""
    modifiers: tuple[Modifier, ...]
    """The modifiers that turn the mesh into the template's part."""
    matrix: Floats
    """(4, 4): from the mesh's space to the template's. Keeping it keeps mirrored faces looking outward."""
    inverse: Floats
    bone: int | None
    """The joint that it is parented to, if it is not skinned."""
    copies: Mapping[int, Material]
    """By slot: its body's own copy of a material that other bodies have too."""


class SharedMeshes:
    """Each part's shared mesh, by name. This holds Blender data and lasts one job; `memo` holds none."""

    def __init__(self, species_block: Text, template: Template, memo: dict[str, Any]) -> None:
        self.template, self.key = template, species_store.key_of(species_block)
        self.sources = species_store.load_sources(species_block)
        self._owners = (*self.sources, wardrobe_store.as_character(self.sources[0].wardrobe))
        self._block, self._memo = species_block, memo
        self._parts: dict[str, SharedPart] = {}

    @property
    def materials(self) -> dict[str, Material]:
        found = {name: one for owner in self._owners[::-1] for name, one in owner.materials.items()}
        for part in self.template.parts.values() if self.template.bodies else ():
            found |= {part.materials[slot]: copy for slot, copy in self._copies(part).items()}
        return found

    def __getitem__(self, name: str) -> SharedPart:
        if name not in self._parts:
            self._parts[name] = self._shared_part(self.template.parts[name])
        return self._parts[name]

    def swatch(self, look: Look) -> Colour:
        """Return the one colour that stands for a look in Solid mode."""
        mixes = tuple((binding, self._flat(other), share) for binding, other, share in look.mixes)
        red, green, blue = replace(look, material=self._flat(look.material), mixes=mixes).base_colour()[0, 0]
        return red, green, blue

    def cut(self, name: str, masks: frozenset[str]) -> Object | None:
        """Return an object that shows the part masked and modified, or None if that changes nothing."""
        shared, shown = self[name], self.template.parts[name].shown(masks)
        if shown.all() and not shared.modifiers:
            return None
        return self._stored(repr((name, sorted(masks))), lambda: _new_cut(name, shared, shown))

    def _flat(self, material: ReadMaterial) -> ReadMaterial:
        if (key := f"material {material.name}") not in self._memo:
            self._memo[key] = _flattened(material, self.template)
        return self._memo[key]

    def _shared_part(self, part: Part) -> SharedPart:
        owner, source = self._source(part.original or part.name)
        if part.is_added:  # Its copy is in the template's space, and each body weights it in its own way.
            mesh = self._stored(part.name, lambda: plain_mesh(source, part, self.template.skeleton.names))
            mesh.color_attributes.active_color_name = mesh.color_attributes.active_color_name or SOLID_COLOUR
            return SharedPart(source, mesh, (), np.eye(4), np.eye(4, dtype=np.float32), None, {})
        bone = int(part.joints[0, 0]) if part.rigid or owner.rig is None else None
        modifiers = tuple(m for m in shaping_modifiers(source) if m.type not in _ONLY_MOVE)
        if (key := f"part {part.name}") not in self._memo:
            body = self.template.bodies.get(owner.name_of(owner.anchor))
            # A parent's own clothes are taken as they sit on that parent, wherever it stands.
            to_first = rest_matrix(self.sources[0].anchor) @ np.linalg.pinv(rest_matrix(owner.anchor))
            to_world = body.to_world if body else np.linalg.pinv(to_first) @ self.template.to_world
            matrix = np.linalg.inv(to_world) @ rest_matrix(source)
            reskinned = body is not None and owner is not self.sources[0]
            shares = (
                source.type == "MESH"
                and all(map(_is_shareable, modifiers))
                and (modifiers or len(source.data.vertices) == len(part.positions))
                and (bone is not None or self._is_weighted(source))
                and (bone is not None or not reskinned or self._has_weights_of(part, source, owner))
            )
            self._memo[key] = bool(shares), matrix, np.linalg.pinv(matrix).astype(np.float32)
        shares, matrix, inverse = self._memo[key]
        if shares:
            shared = SharedPart(source, source.data, modifiers, matrix, inverse, bone, self._copies(part))
        else:
            mesh = self._stored(part.name, lambda: plain_mesh(source, part, self.template.skeleton.names))
            shared = SharedPart(source, mesh, (), matrix, inverse, bone, self._copies(part))
        colours = shared.mesh.color_attributes
        if not colours.active_color_name and not shared.mesh.library:
            colours.active_color_name = SOLID_COLOUR  # Nodes can add the attribute, but cannot choose it.
        return shared

    def _source(self, name: str) -> tuple[SourceCharacter, Object]:
        for owner in self._owners:
            for item in owner.meshes:
                if owner.name_of(item) == name:
                    return owner, item
        raise GeneticError(f"The template's part '{name}' is gone. Undo, or press Refresh.")

    def _is_weighted(self, source: Object) -> bool:
        skeleton = self.template.skeleton
        names = {name for name, deforms in zip(skeleton.names, skeleton.deforms, strict=True) if deforms}
        groups = {group.index for group in source.vertex_groups if group.name in names}
        return all(any(g.group in groups and g.weight for g in v.groups) for v in source.data.vertices)

    def _has_weights_of(self, part: Part, source: Object, owner: SourceCharacter) -> bool:
        """Whether a mesh's own vertex groups still hold, now that its part is on the crowd's skeleton."""
        bones = {
            g.index: g.name for g in source.vertex_groups if owner.rig and g.name in owner.rig.data.bones
        }
        skeleton, vertices = self.template.skeleton, source.data.vertices
        if len(vertices) != len(part.joints):
            return False
        for vertex, joints, weights in zip(
            vertices, part.joints.tolist(), part.weights.tolist(), strict=True
        ):
            own = {skeleton.index.get(bones[g.group]) for g in vertex.groups if g.group in bones and g.weight}
            if None in own or not own.issuperset(compress(joints, weights)):
                return False
        return True

    def _copies(self, part: Part) -> dict[int, Material]:
        """Return, by slot, a copy of each material that the part's body knows by a name of its own."""
        owner, source = self._source(part.original or part.name)
        slots = zip(part.materials, source.material_slots, strict=False) if self.template.bodies else ()
        return {
            number: self._stored(f"material {name}", slot.material.copy)
            for number, (name, slot) in enumerate(slots)
            if slot.material and owner.name_of(slot.material) != name
        }

    def _stored(self, name: str, make: Callable[[], Any]) -> Any:
        """Return a data-block that is kept on the species until Refresh, making it if need be."""
        kept, key = species_store.stand_ins(self._block), species_store.short_key(name)
        if not kept.get(key):
            kept[key] = make()
        return kept[key]


def plain_mesh(source: Object, part: Part, bones: Sequence[str]) -> Mesh:
    """Return a new mesh with the source's shaping modifiers applied, no keys, and the part's weights."""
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
    """Give the item those materials that the source links to its object instead of its mesh."""
    for slot, theirs in zip(item.material_slots, source.material_slots, strict=False):
        if theirs.link == "OBJECT":
            slot.link, slot.material = "OBJECT", theirs.material


def _new_cut(name: str, shared: SharedPart, shown: Bools) -> Object:
    marks = bpy.data.meshes.new(f"{name} hidden")
    marks.vertices.add(len(shown))
    bulk.write(marks.attributes.new(HIDDEN, "BOOLEAN", "POINT").data, "value", ~shown, bool)
    item = bpy.data.objects.new(f"{name} cut", shared.mesh)
    for modifier in shared.modifiers:
        _copy_modifier(modifier, item)
    nodes = item.modifiers.new("Genetic Cut", "NODES")
    nodes.node_group = cut_group()
    set_input(nodes, POSITIONS, bpy.data.objects.new(marks.name, marks))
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


def _is_shareable(modifier: Modifier) -> bool:
    targets = (getattr(modifier, p.identifier) for p in modifier.bl_rna.properties if p.type == "POINTER")
    return modifier.type in _BY_TOPOLOGY and not any(isinstance(target, Object) for target in targets)


def _flattened(material: ReadMaterial, template: Template) -> ReadMaterial:
    """Return the material with its mean colour in place of a picture."""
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
        material = replace(material, layers=material.averaged_layers(uvs, weights))
    responses = {
        name: Response(response.inputs, response.changes.mean(axis=(1, 2), keepdims=True))
        for name, response in material.responses.items()
    }
    return replace(material, colour=colour, picture=None, responses=responses)
