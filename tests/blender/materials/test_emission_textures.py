"""A face that is drawn only by an emission texture still shows."""

import numpy as np

from support.export import paint, plain
from support.toy import flat, make_toy, shader, species_of_scene


def test_an_emission_texture_is_painted_into_the_base_colour_with_a_warning(scene):
    make_toy(keys=False, wardrobe=False)
    material, pixels = flat("Skin", (0, 0, 0)), plain(0, 0, 0)
    pixels[:, 4:, 1] = 255
    texture, inputs = paint(material, pixels), shader(material).inputs
    material.node_tree.links.remove(inputs["Base Color"].links[0])
    material.node_tree.links.new(texture.outputs["Color"], inputs["Emission Color"])
    inputs["Base Color"].default_value, inputs["Emission Strength"].default_value = (1, 0, 0, 1), 1
    loaded = species_of_scene()
    shown = loaded.template.materials["Skin"].picture.at(np.array([[0.25, 0.5], [0.75, 0.5]]))
    assert shown.tolist() == [[255, 0, 0, 255], [255, 255, 0, 255]]
    assert [note.grade for note in loaded.notes if "emission" in note.reason] == ["warning"]
