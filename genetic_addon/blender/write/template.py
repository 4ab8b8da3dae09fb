"""Builds ordinary Blender objects from a template, in the open file or in a .blend of their own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Image, Object, Scene
from mathutils import Vector

from ...body.appearance.materials import Material, Picture
from ...body.mesh.parts import Part
from ...body.template import Template
from ...formats.images.png import encode_png
from ...math3d.colour import as_colour, srgb_to_linear
from ...motion.clip import Clip
from .. import bulk
from ..animation.actions import play_action, write_action
from ..discovery.characters import SourceCharacter
from ..materials import shaders
from ..scratch import all_or_nothing, temporary_data
from ..spawn.linked import new_rig
from ..spawn.shape_nodes import SOLID_COLOUR
from .armatures import set_rest_poses
from .blend import write_blocks

_COLOURS = "Colour"
_WIDEST = 10.0
"""Blender's limit for a key's value."""
_VIEW = Vector((0.8, -0.5, 0.33)).normalized()
"""The direction from a creature to the camera."""


def build_template(template: Template, collection: Collection) -> SourceCharacter:
    """Build an armature at the origin, with a skinned mesh for each part. None of it needs the add-on."""
    with all_or_nothing():
        rig = new_rig(template.name, collection)
        set_rest_poses([(rig.data, template.skeleton)])
        images: dict[Picture, Image] = {}
        materials = {
            name: _material(name, material, list(template.parts.values()), images)
            for name, material in template.materials.items()
        }
        painted = {name for p in template.parts.values() if p.colours is not None for name in p.materials}
        for name in painted:
            _multiply_by_vertex_colours(materials[name])
        meshes = []
        for part in template.parts.values():
            item = _mesh_object(part, materials, painted=not painted.isdisjoint(part.materials))
            _paint_for_solid_mode(item, part, template.materials)
            _skin(item, part, rig, template.skeleton.names)
            _add_keys(item, part)
            collection.objects.link(item)
            item.hide_render = item.hide_viewport = not part.visible
            meshes.append(item)
    return SourceCharacter(rig, tuple(meshes))


def write_blend(path: Path, template: Template, clips: Sequence[Clip] = ()) -> None:
    """Write a file whose scene shows the creature playing the first clip. The open file is not changed."""
    with temporary_data():
        scene = bpy.data.scenes.new(template.name)
        scene.unit_settings.scale_length = template.metres_per_unit
        rig = build_template(template, scene.collection).anchor
        scene.render.fps = rate = max(round(clips[0].rate), 1) if clips else scene.render.fps
        actions = [write_action(clip, rig, rate) for clip in clips]
        if actions:
            play_action(rig, actions[0])
            # A loop's last frame is its first again.
            scene.frame_end = max(round(actions[0].frame_end) - clips[0].loops, 1)
        _light_and_frame(scene, template)
        scene.view_layers[0].update()
        scene.view_layers[0].objects.active = rig
        write_blocks(path, [scene, *actions], all_packed=True)


def _light_and_frame(scene: Scene, template: Template) -> None:
    points = np.concatenate([part.positions for part in template.parts.values()])
    middle = Vector(((points.min(axis=0) + points.max(axis=0)) / 2).tolist())
    lens = bpy.data.cameras.new("Camera")
    lens.clip_start, lens.clip_end = template.size / 100, template.size * 100
    light = bpy.data.lights.new("Sun", "SUN")
    light.energy = 3
    camera, sun = bpy.data.objects.new("Camera", lens), bpy.data.objects.new("Sun", light)
    for item, side in ((camera, _VIEW), (sun, _VIEW + Vector((0, 0, 1)))):
        item.location = middle + side * 2.8 * template.size
        item.rotation_euler = side.to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(item)
    scene.camera = camera


def _mesh_object(part: Part, materials: Mapping[str, bpy.types.Material], *, painted: bool) -> Object:
    mesh = bulk.new_mesh(part.name, part.positions, part.corners, part.face_sizes)
    for name in part.materials:
        mesh.materials.append(materials[name])
    bulk.write(mesh.polygons, "material_index", part.face_materials, np.int32)
    bulk.write(mesh.polygons, "use_smooth", part.smooth, bool)
    for name, uvs in part.uvs.items():
        bulk.write(mesh.uv_layers.new(name=name).uv, "vector", uvs)
    if painted:
        layer = mesh.color_attributes.new(_COLOURS, "BYTE_COLOR", "CORNER")
        colours = np.ones((len(part.corners), 4)) if part.colours is None else part.colours
        bulk.write(layer.data, "color_srgb", colours)
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = layer.name
    # Custom normals get in the way of editing, so only a mesh that needs them has them.
    if np.abs(bulk.read(mesh.corner_normals, "vector", 3) - part.normals).max() > 0.02:
        mesh.normals_split_custom_set(part.normals.tolist())
    return bpy.data.objects.new(part.name, mesh)


def _paint_for_solid_mode(item: Object, part: Part, materials: Mapping[str, Material]) -> None:
    """Add a colour attribute, or the mesh is white where the viewport shows those of spawned characters."""
    colours = np.ones((len(part.corners), 4), np.float32)
    slots = part.face_materials[part.corner_faces]
    for slot, material in enumerate(materials[name] for name in part.materials):
        colours[slots == slot, :3] = material.colours_at(part.shown_uvs[slots == slot])
    if part.colours is not None:
        colours[:, :3] *= srgb_to_linear(part.colours[:, :3])
    layers = item.data.color_attributes
    rendered = layers.default_color_name
    bulk.write(layers.new(SOLID_COLOUR, "BYTE_COLOR", "CORNER").data, "color", colours)
    layers.active_color_name, layers.default_color_name = SOLID_COLOUR, rendered


def _skin(item: Object, part: Part, rig: Object, bones: Sequence[str]) -> None:
    weights = part.dense_weights(len(bones))
    for joint in np.flatnonzero(weights.any(axis=0)).tolist():
        group = item.vertex_groups.new(name=bones[joint])
        vertices = np.flatnonzero(weights[:, joint])
        for vertex, weight in zip(vertices.tolist(), weights[vertices, joint].tolist(), strict=True):
            group.add((vertex,), weight, "REPLACE")
    item.parent = rig
    for name, mask in part.masks.items():
        group = item.vertex_groups.new(name=mask.group or name)
        group.add(np.flatnonzero(mask.hidden).tolist(), 1, "REPLACE")
        hiding = item.modifiers.new(name, "MASK")
        hiding.vertex_group, hiding.invert_vertex_group = group.name, True
        hiding.show_viewport = hiding.show_render = mask.enabled
    skin = item.modifiers.new("Armature", "ARMATURE")
    skin.object = rig


def _add_keys(item: Object, part: Part) -> None:
    if part.keys:
        item.shape_key_add(name="Basis", from_mix=False)
    for name, key in part.keys.items():
        block = item.shape_key_add(name=name, from_mix=False)
        bulk.write(block.data, "co", part.positions + key.dense(len(part.positions)))
        block.slider_min, block.slider_max = -_WIDEST, key.range[1]
        block.slider_min, block.value, block.mute = key.range[0], key.value, key.muted
    item.data.update()


def _material(
    name: str, source: Material, parts: Sequence[Part], images: dict[Picture, Image]
) -> bpy.types.Material:
    material = shaders.new_material(name)
    tree, shader = material.node_tree, shaders.main_shader(material)
    assert shader is not None
    values = {
        "Base Color": (*source.colour, 1),
        "Roughness": source.roughness,
        "Metallic": source.metallic,
        "Alpha": source.alpha,
        "Emission Color": (*source.emission, 1),
        "Emission Strength": float(any(source.emission)),
    }
    inputs = {socket.identifier: socket for socket in shader.inputs}
    for label, value in values.items():
        inputs[label].default_value = value
    material.diffuse_color = (*_swatch(name, source, parts), source.alpha)
    material.roughness, material.metallic = source.roughness, source.metallic

    def texture(picture: Picture, height: float, *, colour: bool) -> bpy.types.Node:
        node = tree.nodes.new("ShaderNodeTexImage")
        if picture not in images:
            images[picture] = _image(picture, colour=colour)
        node.image, node.location = images[picture], (-600, height)
        return node

    if source.normal_map:
        bumps = tree.nodes.new("ShaderNodeNormalMap")
        bumps.location = (-250, -50)
        tree.links.new(texture(source.normal_map, -50, colour=False).outputs[0], bumps.inputs[1])
        tree.links.new(bumps.outputs[0], inputs["Normal"])
    if source.picture:
        # Solid mode shows the active texture.
        node = tree.nodes.active = texture(source.picture, 300, colour=True)
        tree.links.new(node.outputs[0], inputs["Base Color"])
        if source.cutout:
            tree.links.new(node.outputs[1], inputs["Alpha"])
    material.use_backface_culling = material.use_backface_culling_shadow = source.one_sided
    if source.one_sided:
        # Cycles ignores that setting. It gets an output of its own, so that exporters find the plain shader.
        plain, cycles = shader.outputs[0].links[0].to_node, tree.nodes.new("ShaderNodeOutputMaterial")
        cycles.target, cycles.location = "CYCLES", (500, 700)
        tree.links.new(shaders.seen_from_front(tree, shader.outputs[0]), cycles.inputs[0])
        plain.is_active_output = True
    return material


def _multiply_by_vertex_colours(material: bpy.types.Material) -> None:
    tree, base = material.node_tree, shaders.colour_input(shaders.main_shader(material))
    paint, mix = tree.nodes.new("ShaderNodeVertexColor"), tree.nodes.new("ShaderNodeMix")
    paint.layer_name, paint.location, mix.location = _COLOURS, (-600, 500), (-250, 400)
    mix.data_type, mix.blend_type = "RGBA", "MULTIPLY"
    factor, own, painted = (socket for socket in mix.inputs if socket.enabled)
    factor.default_value, own.default_value = 1, base.default_value
    if base.is_linked:
        tree.links.new(base.links[0].from_socket, own)
    tree.links.new(paint.outputs[0], painted)
    tree.links.new(next(socket for socket in mix.outputs if socket.enabled), base)


def _swatch(name: str, material: Material, parts: Sequence[Part]) -> tuple[float, ...]:
    """Return the mean colour on the meshes, which in an atlas is far from the mean of the picture."""
    samples = [part.surface_samples(name) for part in parts if name in part.materials]
    if material.picture is None or not sum(areas.sum() for _, areas in samples):
        return material.colour
    uvs, areas = (np.concatenate(column) for column in zip(*samples, strict=True))
    return as_colour(np.average(material.colours_at(uvs), axis=0, weights=areas))


def _image(picture: Picture, *, colour: bool) -> Image:
    suffix, data = picture.file or (".png", encode_png(picture.pixels))
    image = bpy.data.images.new(picture.name, 1, 1)
    image.pack(data=data, data_len=len(data))
    image.source, image.filepath_raw = "FILE", f"//textures/{bpy.path.clean_name(picture.name)}{suffix}"
    if not colour:
        image.colorspace_settings.is_data = True
    return image
