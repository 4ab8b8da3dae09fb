"""Opens a rump wide enough for a fleshy tail, so that the trunk tapers into it as a lizard's does."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Bools, Floats
from ...math3d.vectors import length, norms, unit
from ..skeleton.crossover import Cross
from .joins import RimJoin
from .mesh import GraftMesh, cut, without_scraps
from .paint import Palette
from .pieces import SkinPiece
from .rims import Rim, find_rims

_FLESHY = 0.3
"""A tail is flesh if its root is this share of its own trunk's girth. A thinner one is hair."""
_TAPER = 1.5
"""The rump's opening should be so many times as wide as the tail's root."""
_WIDTHS = (0.55, 0.8)
"""The least and the most that it should be, as shares of the trunk's girth."""
_DEPTHS = (0.8, 1.4, 2.0)
"""The cuts that are tried on the tail, in radii of its root."""
_ROUND = 1.3
_HOST_SHARE = 0.2
_STEEP = 0.22
"""A bridge that narrows faster than this, for its length, is rounded off."""
_REACHES = (0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 2.7, 3.5)
"""The cuts that are tried, by their distance from the old tail's root, in girths of the trunk."""


def is_fleshy_tail(cross: Cross, piece: SkinPiece) -> bool:
    item = cross.placed[piece.first.name]
    if (
        piece.first.kind != "tail"
        or not item.grafted
        or cross.plans[cross.design.host].template.anatomy.upright
    ):
        return False
    return bool(item.piece.socket.radius > _FLESHY * cross.plans[item.owner].reach[::2].mean())


def tail_join(
    mesh: GraftMesh, cross: Cross, piece: SkinPiece, root: Rim, limbs: Bools, palette: Palette
) -> tuple[GraftMesh, RimJoin] | None:
    """Cut the host back from a tail's root rim, and the tail back from the host, to leave room for a bridge.

    `limbs` are the (joints,) whose skin is spared. Returns None if no cut leaves one clean opening.
    """
    trunk = cross.placed["lower_spine"]
    plan, host = cross.plans[trunk.owner], piece.host or 0
    girth = float(norms(plan.axes[::2] * plan.reach[::2, None] @ trunk.matrix[:, :3].T).mean())
    ahead = unit(unit(root.opening) + plan.axes[1])
    wanted = np.clip(_TAPER * root.radius, *np.multiply(_WIDTHS, girth))
    gaps = norms(mesh.positions - root.centre) + 2 * girth * np.maximum(mesh.weights @ limbs - 0.6, 0)
    best, stump = mesh, None
    for reach in _REACHES:
        trial = _without(mesh, host, gaps - reach * girth, piece.joints[0])
        rims = [rim for rim in find_rims(trial, palette) if rim.piece == host and rim.beyond in piece.joints]
        if (
            len(rims) == 1
            and rims[0].closed
            and _is_round(rims[0], ahead)
            and (not stump or rims[0].radius > stump.radius)
        ):
            best, stump = trial, rims[0]
            if stump.radius >= wanted:
                break
    if not stump:
        return None
    best, root = _shortened(best, root, palette)
    steep = stump.radius - root.radius > _STEEP * length(stump.centre - root.centre)
    return best, RimJoin(stump, root, _HOST_SHARE, straight=not steep)


def _shortened(mesh: GraftMesh, root: Rim, palette: Palette) -> tuple[GraftMesh, Rim]:
    """Cut a little off a tail's root, where that leaves the roundest rim and so passes through no fin."""
    arms, options = (root.centre - mesh.positions) / root.radius, []
    for depth in _DEPTHS:
        field = np.maximum(arms @ unit(root.opening) - depth, norms(arms) - depth - 2)
        trial = _without(mesh, root.piece, field, root.beyond)
        rims = [rim for rim in find_rims(trial, palette) if rim.piece == root.piece]
        if len(rims) == 1 and rims[0].closed:
            options.append((trial, rims[0]))
            if _lumpiness(rims[0]) < _ROUND:
                break
    return min(options, key=lambda option: _lumpiness(option[1]), default=(mesh, root))


def _lumpiness(rim: Rim) -> float:
    return float(norms(rim.positions - rim.centre).max()) / rim.radius


def _without(mesh: GraftMesh, piece: int, field: Floats, beyond: int) -> GraftMesh:
    """Cut away one piece's skin where a field is negative."""
    own = np.zeros(len(field), bool)
    own[mesh.triangles[mesh.pieces == piece]] = True
    return without_scraps(cut(mesh, np.where(own, field, 1.0), np.full(len(field), beyond)), piece)


def _is_round(rim: Rim, ahead: Floats) -> bool:
    """Whether a rim is a plain ring that opens to the rear, and has not run down between the legs."""
    return bool(rim.girth > 0.62 * rim.radius and unit(rim.opening) @ ahead < -0.5)
