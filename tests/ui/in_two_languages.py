"""Run by a real Blender: the same work in English and in Japanese, and what came of each as JSON."""

import json
from pathlib import Path

import bpy
import numpy as np


def make_head():
    """With a skin colour that only baking its nodes can tell, and whatever names Blender gives those."""
    bpy.ops.mesh.primitive_monkey_add()
    head, skin = bpy.context.object, bpy.data.materials.new("Skin")
    head.name, skin.use_nodes = "Head", True
    head.data.materials.append(skin)
    nodes, links = skin.node_tree.nodes, skin.node_tree.links
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    gamma = nodes.new("ShaderNodeGamma")
    gamma.inputs[0].default_value, gamma.inputs[1].default_value = (0.8, 0.6, 0.5, 1), 2
    links.new(gamma.outputs[0], shader.inputs[0])
    bpy.ops.object.shape_key_add()
    for axis, name in enumerate(("nose_width", "Smile")):
        head.shape_key_add(name=name, from_mix=False).data[0].co[axis] += 0.02
    return shader.name


def shape(item):
    seen = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.round([vertex.co for vertex in seen.data.vertices], 4).tolist()


def work(language):
    view, addon, out = bpy.context.preferences.view, bpy.ops.genetic, Path.cwd() / language
    view.language, view.use_translate_new_dataname = language, True
    bpy.ops.wm.read_homefile(use_empty=True)
    shader = make_head()
    addon.make_species()
    addon.breed(count=1)
    addon.select_relatives(relation="whole")
    addon.export_crowd(scope="SELECTED", directory=str(out))
    addon.set_expression(name="Smile")
    name = f"{bpy.context.object.name} Head"
    spawned = shape(bpy.data.objects[name])
    addon.make_editable()
    editable = bpy.data.objects[name]
    colour = editable.active_material.diffuse_color[:3]
    addon.cross_creatures(a="dolphin", b="dolphin")
    (entry,) = json.loads((out / "crowd.json").read_text("utf-8"))["characters"]
    return {
        "shader": shader,
        "genes": bpy.context.scene.genetic.genes.keys(),
        "file": entry["file"],
        "colour": colour,
        "shapes": [spawned, shape(editable), shape(bpy.data.objects["Hybrid"].children[0])],
    }


Path("languages.json").write_text(json.dumps([work("en_US"), work("ja_JP")]), "utf-8")
