"""What Cycles makes of a material."""

import bpy
import numpy as np

from genetic_addon.blender import bulk
from genetic_addon.blender.materials.shaders import main_shader


def rendered(item, side=8, painted=None):
    """The base colour that Cycles computes for an object's material, over UV space: (side, side, 3).

    `painted` gives the square a colour attribute, as its name and a linear colour.
    """
    scene = bpy.data.scenes.new("Swatch")
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    mesh = bulk.new_mesh("Swatch", np.pad(corners, ((0, 0), (0, 1))), np.arange(4), np.array([4]))
    bulk.write(mesh.uv_layers.new().uv, "vector", corners)
    if painted:
        layer = mesh.color_attributes.new(painted[0], "FLOAT_COLOR", "POINT")
        bulk.write(layer.data, "color", np.tile((*painted[1], 1), (4, 1)))
    material = item.active_material.copy()
    mesh.materials.append(material)
    links, lit = material.node_tree.links, main_shader(material)
    glow = material.node_tree.nodes.new("ShaderNodeEmission")
    links.new(lit.inputs[0].links[0].from_socket, glow.inputs[0])
    links.new(glow.outputs[0], lit.outputs[0].links[0].to_socket)
    square, camera = (
        bpy.data.objects.new("Swatch", mesh),
        bpy.data.objects.new("Eye", bpy.data.cameras.new("")),
    )
    for name, value in item.items():
        square[name] = value
    camera.data.type, camera.data.ortho_scale, camera.location = "ORTHO", 1, (0.5, 0.5, 1)
    for one in (square, camera):
        scene.collection.objects.link(one)
    scene.camera, scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = (
        camera,
        "CYCLES",
        side,
        side,
    )
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    scene.render.image_settings.file_format, scene.render.filepath = (
        "OPEN_EXR",
        f"{bpy.app.tempdir}swatch.exr",
    )
    bpy.ops.render.render(write_still=True, scene=scene.name)
    return np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (side, side, 4))[..., :3]
