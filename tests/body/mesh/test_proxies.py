"""Proxies for the far distance."""

import numpy as np

from genetic_addon.blender.decimate import decimate
from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.body.mesh.proxies import make_proxies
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
