"""The preview's renderer: coverage, transparency, shadows and colours."""

import numpy as np
import pytest

from genetic_addon.body.appearance.layers import Layer
from genetic_addon.body.appearance.materials import Look, Material, Picture
from genetic_addon.body.bindings import MixBinding, TintBinding
from genetic_addon.formats.preview.raster import rasterized, visible_shares
from genetic_addon.formats.preview.shading import Patch, draw


def square(low, high, depth, material, texture=None):
    uvs = np.array([[[0, 0], [1, 1], [1, 0]], [[0, 0], [0, 1], [1, 1]]], np.float32)
    x, z = low + uvs * (high - low)
    normals = np.zeros((3, 3, 2), np.float32)
    normals[1] = -1
    return Patch(np.array([x, 0 * x + depth, z]), normals, uvs, material, texture)


def drawn(*patches):
    draw(canvas := np.zeros((40, 40, 3), np.float32), patches, 2)
    return canvas


def test_a_mesh_covers_every_pixel_once_and_interpolates_exactly():
    points = np.mgrid[-2:23:4, -2:23:4].astype(np.float32) + 0.5
    points[:, 2:-2, 2:-2] += np.random.default_rng(1).uniform(-0.9, 0.9, (2, 3, 3)).astype(np.float32)
    a, b, c, d = (points[:, i : i + 6, j : j + 6].reshape(2, -1) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
    corners = np.concatenate([np.stack([a, b, c], axis=1), np.stack([a, d, c], axis=1)], axis=2)
    found = rasterized(*corners, 18, 20)
    assert sorted(found.pixels) == list(range(18 * 20))
    np.testing.assert_allclose(
        found.interpolated(corners)[::-1], np.add(np.divmod(found.pixels, 20), 0.5), atol=1e-3
    )


def test_layers_are_laid_over_each_other_from_the_front():
    depths, alphas = np.array([[3, 1, 2, 4, 3, 1], [1, 0.5, 0.2, 0.5, 1, 0.25]], np.float32)
    shares = visible_shares(np.array([0, 0, 0, 0, 0, 1]), depths, alphas, 2)
    np.testing.assert_allclose(shares[[1, 2, 3, 5]], [0.5, 0.1, 0, 0.25], atol=1e-6)
    assert shares[0] + shares[4] == pytest.approx(0.4)


def test_a_shadow_falls_down_and_to_the_right_and_a_wall_does_not_shade_itself():
    white = Material("White", (1, 1, 1))
    assert np.ptp(drawn(square(0, 40, 15, white))) < 1e-3
    canvas = drawn(square(0, 40, 15, white), square(15, 25, 0, white))[..., 0]
    assert canvas[10, 29] < 0.6 * canvas[29, 10] and canvas[20, 20] == pytest.approx(canvas[29, 10])


def test_a_texture_lies_as_its_uvs_say_and_its_holes_show_what_is_behind():
    pixels = np.array(
        [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 255, 0)]], np.uint8
    )
    picture = Picture("Flag", pixels.repeat(4, axis=0).repeat(4, axis=1))
    canvas = drawn(square(0, 40, 0, Material("Flag", picture=picture, cutout=True), picture))
    assert (canvas[10::20, 10::20] > 0.1).tolist() == (pixels[..., :3] & pixels[..., 3:] > 0).tolist()


def test_some_texels_of_a_look_have_the_colours_of_its_whole_image():
    random = np.random.default_rng(1)
    own, other, layer = (random.integers(0, 256, (side, side, 4), np.uint8) for side in (8, 4, 8))
    layer[:3] = 0
    material = Material("Skin", picture=Picture("Own", own), layers={"skin": Layer.of(layer)})
    tint = TintBinding(gene="tone", material="Skin", reference=(0.5, 0.4, 0.3), region="skin")
    mix = (
        MixBinding(gene="like", material="Skin", other="Other"),
        Material("Other", picture=Picture("", other)),
    )
    look, chosen = (
        Look(material, ((tint, (0.2, 0.1, 0.1)),), mixes=((*mix, 0.3),)),
        random.random((8, 8)) < 0.5,
    )
    np.testing.assert_array_equal(look.at_texels(chosen).base_colour()[0], look.base_colour()[chosen])
