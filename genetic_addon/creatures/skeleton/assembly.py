"""Joins the placed pieces into one skeleton, and works out its anatomy."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.anatomy.limbs import Limb
from ...body.anatomy.model import Anatomy
from ...body.rig.bone_geometry import ancestors
from ...body.rig.skeleton import Skeleton
from ...math3d.rotations import swing
from ...math3d.vectors import UP
from .placing import PlacedPiece, Placement
from .selection import TRUNK, Plans, opposite

_Key = tuple[str, int]
"""A segment's name, and a joint of its owner."""
_SUFFIXES = {"left": ".L", "right": ".R", "centre": ""}


@dataclass(frozen=True)
class Bone:
    """Where one joint of a hybrid came from."""

    segment: str
    source: int
    """The joint that it was in the parent that gives the segment."""
    reference: int
    """The joint of that parent which stands for this bone's parent bone, or -1."""
    grafted: bool
    """Whether it hangs from a bone that it did not grow on."""


def assemble(plans: Plans, placed: Placement) -> tuple[Skeleton, tuple[Bone, ...]]:
    """Build the skeleton. The parent that gives the root keeps its bones' names and, if it can, order."""
    host = placed["root"].owner
    keys = [(name, joint) for name, item in placed.items() for joint in item.piece.members]
    links = {key: _link(plans, placed, *key) for key in keys}
    order: dict[_Key, int] = {}

    def add(key: _Key) -> None:
        above = links[key][0]
        if above is not None and above not in order:
            add(above)
        order.setdefault(key, len(order))

    places = {name: at for at, name in enumerate(placed)}
    for key in sorted(links, key=lambda k: (places[k[0]] * _is_foreign(placed[k[0]], host), k[1])):
        add(key)

    rows = []
    for name, joint in order:
        item, source = placed[name], plans[placed[name].owner].template.skeleton
        head, tail = item.carried(source.heads[joint]), item.carried(source.tails[joint])
        axes = item.turn @ source.rotations[joint]
        axes = swing(axes[:, 1], item.matrix[:, :3] @ source.rotations[joint, :, 1]) @ axes
        rows.append((head, tail, axes, source.deforms[joint]))
    heads, tails, rotations, deforms = (np.array(column) for column in zip(*rows, strict=True))
    own = plans[host].template.skeleton
    if not deforms[0]:  # A root that only carries the rest stays on the ground.
        heads[0], tails[0], rotations[0] = own.heads[0], own.tails[0], own.rotations[0]
    parents = np.array([-1 if (above := links[key][0]) is None else order[above] for key in order])
    skeleton = Skeleton(_names(plans, placed, list(order)), parents, heads, tails, rotations, deforms)
    return skeleton, tuple(Bone(*key, *links[key][1:]) for key in order)


def _is_foreign(item: PlacedPiece, host: str) -> bool:
    return item.owner != host or item.name != item.piece.name


def _link(plans: Plans, placed: Placement, name: str, joint: int) -> tuple[_Key | None, int, bool]:
    """A joint's parent in the hybrid, its `reference`, and whether it is `grafted`."""
    item = placed[name]
    line = ancestors(plans[item.owner].template.skeleton, joint)[1:]
    if item.parent is None and not line:
        return None, -1, False
    if line[0] in item.piece.members:
        return (name, line[0]), line[0], False
    # Where pieces of one parent meet as they grew, they keep that parent's own hierarchy.
    if not item.grafted:
        kin = {j: n for n, p in placed.items() if not _is_foreign(p, item.owner) for j in p.piece.members}
        kept = next((above for above in line if above in kin), None)
        if kept == line[0] or (kept is not None and name in TRUNK):
            return (kin[kept], kept), kept, False
    above = placed[item.parent or "root"]
    if item.piece.limb:  # The first bones of a wing may have stayed behind, but their beat comes along.
        line = [joint for joint in line if joint not in item.piece.limb.chain]
    if name in TRUNK or (item.piece.kind in ("neck", "head") and above.name not in TRUNK):
        return (above.name, above.piece.chain[-1]), line[0], True
    bearers = [placed[n] for n in TRUNK[1:] if n in placed] if above.name in TRUNK else [above]
    among = {j: p.name for p in bearers if p.owner == above.owner for j in p.piece.chain}
    socket = np.linalg.solve(above.matrix[:, :3], item.carried(item.piece.socket.centre) - above.matrix[:, 3])
    socket[0] = plans[above.owner].middle[0]  # So that both of a pair choose the same bone.
    anchor = plans[above.owner].surface.joint_at(socket, among)
    anchor = above.piece.chain[-1] if anchor is None else anchor
    return (among[anchor], anchor), line[0], True


def _names(plans: Plans, placed: Placement, keys: Sequence[_Key]) -> tuple[str, ...]:
    """The bones' names. Grafted bones are named for what they are, so the anatomy can be found again."""
    host, names = placed["root"].owner, {}
    taken: set[str] = set()
    for name, joint in sorted(keys, key=lambda key: _is_foreign(placed[key[0]], host)):
        item, piece = placed[name], placed[name].piece
        stem, suffix, number = plans[item.owner].template.skeleton.names[joint], "", 1
        if _is_foreign(item, host) and joint in piece.chain:
            stem, suffix = name.replace(f"{piece.side}_", ""), _SUFFIXES[piece.side]
            stem += f"_{piece.chain.index(joint) + 1}" if len(piece.chain) > 1 else ""
        wanted = stem + suffix
        while wanted.casefold() in taken:
            wanted, number = f"{item.owner}{number if number > 1 else ''}_{stem[-55:]}{suffix}", number + 1
        taken.add(wanted.casefold())
        names[name, joint] = wanted
    return tuple(names[key] for key in keys)


def joined_anatomy(plans: Plans, placed: Placement, bones: Sequence[Bone]) -> Anatomy:
    index = {(bone.segment, bone.source): joint for joint, bone in enumerate(bones)}

    def chain(*names: str) -> tuple[int, ...]:
        return tuple(index[name, j] for name in names if name in placed for j in placed[name].piece.chain)

    def carried(name: str, limb: Limb) -> Limb:
        def all_of(joints: Iterable[int | None]) -> tuple[int, ...]:
            return tuple(index[name, j] for j in joints if j is not None and (name, j) in index)

        lists = {key: all_of(getattr(limb, key)) for key in ("girdle", "joints", "digits", "extras")}
        end, bend = (next(iter(all_of([joint])), None) for joint in (limb.end, limb.bend))
        return Limb(limb.kind, limb.side, end=end, bend=bend, **lists)

    mirror = np.arange(len(bones))
    for (name, source), joint in index.items():
        twin = int(plans[placed[name].owner].template.anatomy.mirror[source])
        mirror[joint] = index.get((opposite(name), twin), joint)
    host = plans[placed["root"].owner]

    def front_first(item: PlacedPiece) -> tuple[float, str]:
        pair = plans[item.owner].groups[item.piece.group]
        along = np.mean([piece.socket.centre for piece in pair], axis=0) * (0, 1, 1)
        return -round(float(item.carried(along) @ host.axes[1]) / host.size, 2), item.piece.side

    ordered = sorted(placed.values(), key=front_first)
    limbs = tuple(carried(item.name, item.piece.limb) for item in ordered if item.piece.limb)
    return replace(
        host.template.anatomy,
        up=UP.copy(),
        spine=chain("lower_spine", "upper_spine"),
        neck=chain("lower_neck", "upper_neck"),
        head=next(iter(chain("head")), None),
        tail=chain("tail"),
        limbs=limbs,
        mirror=mirror,
        upright=host.template.anatomy.upright and sum(limb.kind == "leg" for limb in limbs) == 2,
    )
