"""A crowd's levels of detail: each has a budget of triangles, which the parts of an outfit share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...body.develop.compiled_species import CompiledSpecies
from ...body.mesh.lods import Decimate, adult_shapes, between_sexes, lods_by_part
from ...body.mesh.proxies import make_proxies, shown_triangles
from ...body.mesh.proxy_layers import ProxiedPart, layered, probes_of
from ...body.mesh.submesh import SubMesh, Worn
from ...body.mesh.surface import Nearest, Rays
from ...body.pausing import Work
from ...body.wardrobe.roles import part_role
from ...math3d.arrays import Floats
from .outfits import Outfits

_DECIMATED, _PROXIES = (10_000, 3_500), (900, 300)
"""The triangles of a whole character at each further level, unless the user gives shares."""
_WORTHWHILE = 0.7
"""A level is made only if it keeps less than this share of the triangles."""
_BY_AREA = 0.5, 0.85
"""How far a part's share follows its area, when decimated and as a proxy. The rest follows its triangles."""
_FEWEST = 24
"""No part that is shown has fewer triangles."""
_SMALL = 0.01
"""A part with less than this share of the character's surface has no proxy."""
_DETAIL = 340.0
"""A level of n triangles begins at this many sizes of the character, divided by the square root of n."""


@dataclass(frozen=True, eq=False)
class Levels:
    """The levels of detail, with the full one first."""

    cuts: Mapping[Worn, Sequence[SubMesh | None]]
    """None where a mesh is left out."""
    distances: Sequence[float]
    """Where each begins, in the template's units."""
    first_proxy: int


def make_levels(
    compiled: CompiledSpecies,
    outfits: Outfits,
    given: Sequence[float],
    decimate: Decimate,
    nearest: Nearest,
    rays: Rays,
) -> Work[Levels]:
    """Make the usual levels, or else one for each of the `given` shares of the triangles."""
    areas = np.array([_area(compiled, name, cut) for (name, _), cut in outfits.meshes.items()])

    def counts(budgets: Sequence[int], by_area: float) -> Floats:
        weights = areas**by_area * outfits.triangles ** (1 - by_area)
        most = _WORTHWHILE * (outfits.wears @ outfits.triangles).max()
        return np.outer(weights / _outfit_sums(outfits, weights), [one for one in budgets if one < most])

    decimated = np.outer(outfits.triangles, given) if given else counts(_DECIMATED, _BY_AREA[0])
    proxies = counts(() if given else _PROXIES, _BY_AREA[1])
    shares = dict(zip(outfits.meshes, (decimated / outfits.triangles[:, None]).tolist(), strict=True))
    coarse = yield from lods_by_part(compiled, shares, _FEWEST, decimate, nearest, rays)
    shapes = {name: own for body in compiled.each_body for name, own in adult_shapes(body).items()}
    is_large, template, cuts = areas > _SMALL * _outfit_sums(outfits, areas), compiled.template, {}
    proxied: list[dict[Worn, ProxiedPart]] = [{} for _ in proxies.T]
    for (worn, full), wanted, large in zip(outfits.meshes.items(), proxies, is_large, strict=True):
        yield
        part, far = between_sexes(shapes[worn[0]]), list[SubMesh | None]([None] * len(wanted))
        if len(wanted) and large and part_role(part) not in ("eyes", "teeth"):
            least = np.maximum(wanted, _FEWEST).astype(int).tolist()
            far = make_proxies(part, full, least, template.materials, template.size, decimate, nearest)
            shown = shown_triangles(part, full, template.materials, template.size)
            for level, proxy in zip(proxied, far, strict=True):
                level |= {worn: ProxiedPart(part, shown, proxy)} if proxy else {}
        cuts[worn] = [full, *coarse[worn], *far]
    for number, level in enumerate(proxied, 1 + decimated.shape[1]):
        for worn, proxy in _in_layers(level, outfits, template.size, nearest, rays):
            cuts[worn][number] = proxy
            yield
    triangles = (outfits.wears @ np.hstack([decimated, proxies])).mean(axis=0)
    distances = _DETAIL * template.size / np.sqrt(np.maximum(triangles, 1))
    return Levels(cuts, [0.0, *distances.tolist()], 1 + decimated.shape[1])


def _in_layers(
    level: Mapping[Worn, ProxiedPart], outfits: Outfits, size: float, nearest: Nearest, rays: Rays
) -> Iterator[tuple[Worn, SubMesh]]:
    """Yield each proxy, fitted to the parts that are worn with it, each in the way that is commonest."""
    meshes, probes = list(outfits.meshes), {worn: probes_of(own, nearest) for worn, own in level.items()}
    together = (outfits.wears.T * np.bincount(outfits.chosen)) @ outfits.wears
    for worn, own in level.items():
        times = together[meshes.index(worn)]
        others = [meshes[number] for number in np.argsort(times, kind="stable") if times[number]]
        if not part_role(own.part):  # It may be the skin, which must not swell where it overhangs a collar.
            others = [other for other in others if other in level and not part_role(level[other].part)]
        by_part = {other[0]: probes[other] for other in others if other in level and other != worn}
        yield worn, layered(own, list(by_part.values()), size, nearest, rays)


def _outfit_sums(outfits: Outfits, amounts: Floats) -> Floats:
    """Return (meshes,): the sum of (meshes,) amounts over an outfit, averaged over those that have each."""
    return np.maximum((outfits.wears @ amounts) @ outfits.wears / outfits.wears.sum(axis=0), 1e-30)


def _area(compiled: CompiledSpecies, name: str, cut: SubMesh) -> float:
    """Return the area of a mesh, but no more than that of its box: locks of hair hide each other."""
    part = compiled.parts[name].part
    kept = np.isin(part.corner_faces[part.triangles[:, 0]], cut.faces(part))
    sides = np.ptp(cut.positions(part.positions), axis=0)
    return min(float(part.triangle_areas[kept].sum()), float(2 * sides @ np.roll(sides, 1)))
