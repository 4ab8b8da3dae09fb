"""Proxies for the far distance."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from genetic_addon.blender.decimate import decimate
from genetic_addon.blender.geometry import cast_rays, nearest_on_surface
from genetic_addon.body.appearance.materials import Picture
from genetic_addon.body.mesh.lods import _decimated
from genetic_addon.body.mesh.proxies import make_proxies, shown_triangles, vertex_normals
from genetic_addon.body.mesh.proxy_layers import ProxiedPart, layered, probes_of
from genetic_addon.body.mesh.submesh import SubMesh
from support.toy import make_toy, species_of_scene


def test_a_proxy_of_many_loose_pieces_is_closed_and_keeps_the_limbs_and_their_bones(scene):
    make_toy(keys=False, wardrobe=False)
    template = species_of_scene().template
    part = template.body
    full = SubMesh.of(part, frozenset())
    (proxy,) = make_proxies(
        part, full, [300], template.materials, template.size, decimate, nearest_on_surface
    )
    points, triangles = proxy.positions(part.positions), proxy.corners[proxy.triangles]
    assert 250 < len(triangles) <= 300
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2))
    assert (np.unique(edges, axis=0, return_counts=True)[1] % 2 == 0).all()
    gaps = np.linalg.norm(nearest_on_surface(points, triangles, part.positions)[1] - part.positions, axis=1)
    assert np.percentile(gaps, 90) < 0.04
    followed = {template.skeleton.names[joint] for joint in part.joints[proxy.vertices, 0]}
    assert {"Head", "Hand.L", "Hand.R", "Foot.L", "Foot.R"} <= followed


@pytest.fixture(scope="module")
def ball():
    """A part that is a ball 30 cm across, with UVs that lie as it is seen from the front; and materials."""
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy(keys=False, wardrobe=False)
    rig = next(one for one in bpy.data.objects if one.type == "ARMATURE")
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5, radius=0.15, location=(0, 0, 1.6))
    item = bpy.context.object
    item.name, item.parent = "Ball", rig
    item.data.shade_smooth()
    item.vertex_groups.new(name="Head").add(range(len(item.data.vertices)), 1, "REPLACE")
    item.modifiers.new("Rig", "ARMATURE").object = rig
    for loop, uv in zip(item.data.loops, item.data.uv_layers[0].data, strict=True):
        uv.uv = np.array(item.data.vertices[loop.vertex_index].co.xz) / 0.31 + 0.5
    template = species_of_scene().template
    return template.parts["Ball"], template.materials


def proxied(part, full, count, materials):
    (proxy,) = make_proxies(part, full, [count], materials, 1.7, decimate, nearest_on_surface)
    return ProxiedPart(part, shown_triangles(part, full, materials, 1.7), proxy)


def test_a_cap_that_has_no_role_stays_over_the_head_and_leaves_the_rest_bare(ball):
    part, materials = ball
    whole, middle = SubMesh.of(part, frozenset()), part.positions.mean(axis=0)
    upper = whole.only(part.positions[part.corners[::3], 2] > middle[2])
    head = proxied(part, whole, 60, materials)
    cap = proxied(replace(part, positions=middle + 1.03 * (part.positions - middle)), upper, 40, materials)
    fitted = layered(cap, [probes_of(head, nearest_on_surface)], 1.7, nearest_on_surface, cast_rays)
    ways = (part.positions - middle) / 0.15
    rays = np.stack([middle + ways, -ways], axis=1)

    def depths(own):
        return cast_rays(own.points, own.faces, np.zeros(len(own.faces)), rays, np.ones(len(rays)), 1.0)

    before, after = (depths(own) < depths(head) for own in (cap, replace(cap, proxy=fitted)))
    crown, chin = ways[:, 2] > 0.4, ways[:, 2] < -0.4
    assert before[crown].mean() < 0.9 and after[crown].mean() > 0.99 and not after[chin].any()


def test_a_stripe_that_is_only_painted_stays_on_a_proxy(ball):
    part, materials = ball
    pixels = np.full((31, 31, 4), (30, 30, 30, 255), np.uint8)
    pixels[:, 12:19] = 255
    painted = replace(materials[part.materials[0]], picture=Picture("stripe", pixels))
    own = proxied(part, SubMesh.of(part, frozenset()), 100, {part.materials[0]: painted})
    shown = painted.colours_at(part.shown_uvs[own.proxy.sources])[own.proxy.triangles, 0].mean(axis=1)
    seen, across = shown[nearest_on_surface(own.points, own.faces, part.positions)[0]], part.positions[:, 0]
    assert seen[np.abs(across) < 0.02].mean() > 0.9 and seen[np.abs(across) > 0.06].mean() < 0.05


def test_the_side_of_a_button_does_not_shade_the_coarse_cloth_around_it(ball):
    part = ball[0]
    ways = (part.positions - part.positions.mean(axis=0)) / 0.15
    positions = part.positions + 0.012 * ways * (np.arange(len(ways)) < 12)[:, None]
    normals = vertex_normals(positions, part.corners[part.triangles])[part.corners]
    part = replace(part, positions=positions, normals=normals)
    cut = _decimated(part, SubMesh.of(part, frozenset()), 1.7, np.zeros(len(ways), bool), 0.04, decimate)
    around = vertex_normals(cut.positions(positions), cut.corners[cut.triangles])[cut.corners]
    assert (normals[cut.shading] * around).sum(axis=1).min() > 0.92
