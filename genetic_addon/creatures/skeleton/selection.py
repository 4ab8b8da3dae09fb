"""The selection step of Chen, Mu and Lu: matches a creature to the body plan that all vertebrates share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ...body.anatomy.limbs import Limb, longest_chain
from ...body.rig.bone_geometry import ancestors, chain_points, step_lengths
from ...body.rig.bone_names import Side
from ...body.template import Template
from ...diagnostics import GeneticError
from ...math3d.arrays import Floats
from ...math3d.vectors import extent, length, norms
from ..traits.legs import MANY_LEGS, with_stout_legs
from ..traits.ornaments import ORNAMENTS, Ornaments, adorned
from ..traits.rerigging import Rerig
from ..traits.serpents import laid_out
from .surface import Ring, SkinSurface, surface_of

TRUNK = ("root", "lower_spine", "upper_spine")
AXIS = (*TRUNK, "lower_neck", "upper_neck", "head")
"""The segments of the paper's hierarchy. Each hangs from the one before."""

_LYING = np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, 1]])
_UPRIGHT = np.array([[1.0, 0, 0], [0, 0, 1], [0, 1, 0]])
_INSIDE = 1.25
"""Skin within this many of the trunk's radii from its core is the trunk's."""
_TAIL_GIRTH = 0.75
"""A tail starts where the body has narrowed to this share of the trunk."""


@dataclass(frozen=True, eq=False)
class SkeletonPiece:
    """One segment of one parent."""

    name: str
    group: str
    """The name of what is kept or dropped together: `wings` for `left_wing`, and `head` for `head`."""
    kind: str
    """One of root, spine, neck, head, tail, horn, ear and crest, or a limb's kind."""
    side: Side
    chain: tuple[int, ...]
    """Its main joints, from the hips outwards."""
    members: tuple[int, ...]
    """The chain and all the joints that hang beside it, parents first."""
    socket: Ring
    tip: Floats
    """(3,): where it ends."""
    limb: Limb | None = None

    @property
    def length(self) -> float:
        return max(length(self.tip - self.socket.centre), 1e-9)


@dataclass(frozen=True, eq=False)
class BodyPlan:
    """A creature divided into the pieces of the common body plan."""

    template: Template
    surface: SkinSurface
    pieces: Mapping[str, SkeletonPiece]
    middle: Floats
    """(3,): the centre of the trunk."""
    axes: Floats
    """(3, 3): rows that point to the trunk's left, towards its head, and out of its back."""
    reach: Floats
    """(3,): half the trunk's size along `axes`."""
    is_rider: bool
    shows_traits: bool = False
    """Whether its form and its ornaments were looked for."""
    form: Literal["", "serpent", "many_legged"] = ""
    rerigs: tuple[Rerig, ...] = ()
    """The steps that made `template` from the creature as it was read."""

    @property
    def size(self) -> float:
        return float(np.cbrt(self.reach.prod()))

    @cached_property
    def groups(self) -> dict[str, tuple[SkeletonPiece, ...]]:
        groups: dict[str, tuple[SkeletonPiece, ...]] = {}
        for piece in self.pieces.values():
            groups[piece.group] = (*groups.get(piece.group, ()), piece)
        return groups

    @property
    def legs(self) -> int:
        return sum(piece.kind == "leg" for piece in self.pieces.values())

    def progress(self, piece: SkeletonPiece) -> Floats:
        """(bones + 1,): from 0 to 1, how far along the piece each bone of its chain starts."""
        points = chain_points(self.template.skeleton, list(piece.chain))
        steps = step_lengths(points) if piece.kind != "spine" else np.ones(len(piece.chain))
        along = np.cumsum([0, *(steps + 1e-9)])
        return along / along[-1]


Plans = Mapping[str, BodyPlan]
"""The body plans of the parents "a" and "b"."""


def opposite(name: str) -> str:
    """The name of the segment on the other side."""
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


def select(template: Template, as_rider: bool = False, traits: bool = False) -> BodyPlan:
    """Divide a creature into pieces. `as_rider` takes an upright back for a neck, to make a centaur.

    With `traits`, a serpent is first laid out straight, and horns, ears and a crest become pieces.
    """
    surface, rerigs = surface_of(template), []
    if not traits:
        return _divided(template, surface, as_rider, {}, False)
    if many := len(template.anatomy.limbs_of("leg")) >= MANY_LEGS:
        surface = surface_of(template := with_stout_legs(template))
    rerigs += laid_out(template, surface)
    if is_serpent := bool(rerigs):
        template, surface = rerigs[-1].template, surface_of(rerigs[-1].template)
    rerig, ornaments = adorned(template, surface) or (None, {})
    if rerig:
        rerigs.append(rerig)
        template, surface = rerig.template, surface_of(rerig.template)
    plan = _divided(template, surface, as_rider and not is_serpent, ornaments, is_serpent)
    plan = replace(plan, shows_traits=True, rerigs=tuple(rerigs))
    return replace(plan, form="serpent" if is_serpent else "many_legged" if many else "")


def _divided(
    template: Template, surface: SkinSurface, as_rider: bool, ornaments: Ornaments, is_serpent: bool
) -> BodyPlan:
    skeleton, anatomy = template.skeleton, template.anatomy
    if not [joint for joint in anatomy.spine if joint] or len(skeleton) < 3:
        busiest = max(range(len(skeleton)), key=lambda joint: (len(skeleton.children[joint]), joint))
        raise GeneticError(
            f"No spine can be found in '{template.name}'. It needs a chain of bones from hips to head: mark "
            f"the hips bone, perhaps '{skeleton.names[busiest]}', as hips in its anatomy."
        )
    axes = _UPRIGHT if anatomy.upright else _LYING
    # A torso that is one rigid piece on the hips would leave the head and arms with nothing under them.
    as_rider = as_rider and len(surface.points(anatomy.spine[1:])) > 0
    chains = _axis_chains(template, surface, axes, as_rider, is_serpent)
    girdles = [joint for leg in anatomy.limbs_of("leg") for joint in leg.girdle]
    limbs = _named_limbs(template, axes)
    plumes = _plumes(template, surface, chains)
    members = _members(template, chains, {name: limb.chain for name, (_, limb) in limbs.items()}, plumes)
    spine = [*chains["lower_spine"], *chains.get("upper_spine", ())]
    trunk = [joint for name in TRUNK for joint in members.get(name, ())]
    middle, reach = _tube(template, surface, [*trunk, *girdles, *(anatomy.spine if as_rider else ())], axes)
    middle[0] = np.median(skeleton.heads[spine, 0])
    outside = {name: _outside(surface, limb, middle, axes, reach) for name, (_, limb) in limbs.items()}
    worn = {
        f"{side}_{kind}".removeprefix("centre_"): skeleton.subtree(j) for (kind, side), j in ornaments.items()
    }
    members = _members(template, chains, {**outside, **worn}, plumes)

    pieces = {}
    for name, chain in chains.items():
        beyond = AXIS[AXIS.index(name) :] if name in AXIS else (name,)
        outer = {joint for other in beyond for joint in members.get(other, ())}
        outer |= {
            j for _, limb in limbs.values() if skeleton.parents[limb.chain[0]] in outer for j in limb.members
        }
        outer |= {j for own in worn.values() if skeleton.parents[own[0]] in outer for j in own}
        socket = _socket(template, surface, chain, outer, reach)
        socket.centre[0] = middle[0]
        kind = name.rpartition("_")[2]
        tip = _tip(template, surface, chain, members[name], socket) * (0, 1, 1) + (middle[0], 0, 0)
        pieces[name] = SkeletonPiece(name, name, kind, "centre", chain, members[name], socket, tip)
    for name, (group, limb) in limbs.items():
        chain, joints = outside[name], members[name]
        socket = _socket(template, surface, chain, set(joints), reach)
        tip = _tip(template, surface, chain, joints, socket)
        pieces[name] = SkeletonPiece(name, group, limb.kind, limb.side, chain, joints, socket, tip, limb)
    for (kind, side), name in zip(ornaments, worn, strict=True):
        chain = tuple(longest_chain(skeleton, worn[name][0]))
        points = np.vstack([surface.points(worn[name]), skeleton.heads[chain[0]]])
        socket = surface.ring(worn[name]) or Ring(skeleton.heads[chain[0]].copy(), 0.1 * extent(points))
        tip = points[norms(points - socket.centre).argmax()]
        pieces[name] = SkeletonPiece(name, ORNAMENTS[kind], kind, side, chain, members[name], socket, tip)
    return BodyPlan(template, surface, pieces, middle, axes, reach, as_rider)


def _axis_chains(
    template: Template, surface: SkinSurface, axes: Floats, as_rider: bool, is_serpent: bool
) -> dict[str, tuple[int, ...]]:
    skeleton, anatomy = template.skeleton, template.anatomy
    spine, neck, tail = ([j for j in joints if j] for joints in (anatomy.spine, anatomy.neck, anatomy.tail))
    # What carries a limb is trunk, whatever it is called.
    carrying = {j for limb in anatomy.limbs for j in ancestors(skeleton, limb.chain[0])}
    while carrying.intersection(neck):
        spine.append(neck.pop(0))
    while carrying.intersection(tail):
        spine.insert(0, tail.pop(0))

    reach = _tube(template, surface, spine, axes)[1]

    def is_slim(joints: Sequence[int]) -> bool:
        ring = surface.ring({below for joint in joints for below in skeleton.subtree(joint)})
        return ring is None or ring.radius < _TAIL_GIRTH * (reach[0] + reach[2]) / 2

    while len(tail) > 2 and not (is_serpent or is_slim(tail)):
        spine.insert(0, tail.pop(0))
    # A swimmer's rig often calls only the flukes a tail.
    swims = not (is_serpent or anatomy.limbs_of("leg"))
    while swims and len(spine) > 2 and spine[0] not in carrying and is_slim(spine[:1]):
        tail.insert(0, spine.pop(0))

    half, bend = (len(spine) + 1) // 2, (len(neck) + 1) // 2
    parts = [spine[:half], spine[half:], neck[:bend], neck[bend:]]
    if as_rider:
        parts = [spine[:1], [], spine[1:], neck]
    chains = [[0], *parts, [anatomy.head] if anatomy.head else [], tail]
    return {name: tuple(chain) for name, chain in zip((*AXIS, "tail"), chains, strict=True) if chain}


def _named_limbs(template: Template, axes: Floats) -> dict[str, tuple[str, Limb]]:
    """Each limb by its name, with its group. Limbs come from front to back."""
    limbs = template.anatomy.limbs
    totals, seen = Counter((limb.kind, limb.side) for limb in limbs), Counter[tuple[str, str]]()
    named = {}
    for limb in limbs:
        key = limb.kind, limb.side
        seen[key] += 1
        stem: str = limb.kind
        number = seen[key]
        if limb.kind == "leg":
            stem = "hind_leg" if number == totals[key] else "front_leg" if number == 1 else "middle_leg"
            number = number - 1 if stem == "middle_leg" else 1
        suffix = f"_{number}" if number > 1 else ""
        group = f"centre_{stem}{suffix}" if limb.side == "centre" else f"{stem}s{suffix}"
        named[f"{limb.side}_{stem}{suffix}"] = group, limb
    return named


def _outside(
    surface: SkinSurface, limb: Limb, middle: Floats, axes: Floats, reach: Floats
) -> tuple[int, ...]:
    """A wing's or fin's chain without its first bones, where those carry a side of the trunk."""
    chain = limb.chain
    while limb.kind in ("wing", "fin") and len(chain) > 2 and (spread := surface.spread(chain[:1])):
        across, _, above = axes @ (spread[0] - middle) / reach
        if np.hypot(across, above) > _INSIDE:
            break
        chain = chain[1:]
    return chain


def _plumes(template: Template, surface: SkinSurface, chains: Mapping[str, Sequence[int]]) -> list[int]:
    """The first joints of the feathers that hang from the hips beside the tail, and trail with it."""
    if "tail" not in chains or template.anatomy.upright:
        return []
    skeleton, base = template.skeleton, chains["tail"][0]
    taken = {
        j for chain in (*chains.values(), *(limb.chain for limb in template.anatomy.limbs)) for j in chain
    }
    beside = {
        joint: skeleton.subtree(joint) for hips in chains["lower_spine"] for joint in skeleton.children[hips]
    }
    spreads = {joint: surface.spread(below) for joint, below in beside.items() if taken.isdisjoint(below)}
    return [joint for joint, spread in spreads.items() if spread and spread[0][1] > skeleton.heads[base, 1]]


def _members(
    template: Template,
    chains: Mapping[str, Sequence[int]],
    limbs: Mapping[str, Sequence[int]],
    plumes: Sequence[int],
) -> dict[str, tuple[int, ...]]:
    """The joints of each segment. Every joint goes with the nearest chain above it."""
    owners = dict.fromkeys(plumes, "tail") | {joint: name for name, chain in limbs.items() for joint in chain}
    owners |= {joint: name for name, chain in chains.items() for joint in chain}
    parents = template.skeleton.parents.tolist()
    nape = parents[chains["head"][0]] if "head" in chains else -1
    for joint, parent in enumerate(parents):
        # A jaw or a horn is often rigged beside the head rather than under it.
        beside_head = parent == nape and owners.get(parent, "").endswith("neck")
        owners.setdefault(joint, "head" if beside_head else owners.get(parent, "root"))
    return {name: tuple(j for j in sorted(owners) if owners[j] == name) for name in (*chains, *limbs)}


def _tube(
    template: Template, surface: SkinSurface, joints: Sequence[int], axes: Floats
) -> tuple[Floats, Floats]:
    """The middle and half sizes of the tube that has the same spread as these joints' skin."""
    heads = template.skeleton.heads
    without_skin = heads[list(joints)].mean(axis=0), np.full(3, extent(heads) / 10)
    middle, spread = surface.spread(joints) or without_skin
    reach = np.abs(axes) @ spread * np.sqrt([2, 3, 2])
    return middle, np.maximum(reach, 0.05 * reach.max())


def _socket(
    template: Template, surface: SkinSurface, chain: Sequence[int], outer: set[int], reach: Floats
) -> Ring:
    return surface.ring(outer) or Ring(template.skeleton.heads[chain[0]].copy(), 0.4 * float(reach.min()))


def _tip(
    template: Template, surface: SkinSurface, chain: Sequence[int], members: Sequence[int], socket: Ring
) -> Floats:
    """The end of the piece's skin, on the line from its socket through its middle."""
    points = surface.points(members)
    if not len(points):
        return template.skeleton.tails[chain[-1]]
    way = (surface.spread(members) or (points[0],))[0] - socket.centre
    return socket.centre + way * np.abs((points - socket.centre) @ way).max() / max(way @ way, 1e-18)
