"""Survival: the parents' motion on the hybrid, blended by x (equation 3) and then solved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math3d.arrays import Bools, Floats
from ...math3d.rotations import IDENTITY, between, inverse, mean_rotation, rotate, to_vectors
from ...math3d.vectors import UP
from ...motion.clip import Clip, local_rotations, travelling
from ...motion.contacts import contacts_from
from ...motion.feet import find_feet, ground_level, leg_length
from ...motion.retargeting.retarget import along_path, carriers
from ...motion.solver.constraints import Unmet
from ..skeleton.crossover import Cross, matching_places
from ..skeleton.design import other
from ..skeleton.placing import Placed
from ..skeleton.selection import Piece, Plan
from .actions import Performance
from .footing import planted
from .timing import Timing, common_cycle, walks


@dataclass(frozen=True, eq=False)
class HybridMotion:
    clip: Clip
    """On the hybrid."""
    timing: Timing
    delays: Mapping[str, Mapping[str, int]]
    """For each segment, the frames by which each parent's motion is delayed."""
    shares: Mapping[str, Mapping[str, float]]
    """For each segment, each parent's share in its motion."""
    unmet: tuple[Unmet, ...]


@dataclass(frozen=True, eq=False)
class _Source:
    """A parent's action, as a mean pose and swings about it. Swings carry over to any anatomy."""

    plan: Plan
    clip: Clip

    @cached_property
    def pose(self) -> Floats:
        """(joints, 3, 3), in the world."""
        return mean_rotation(self.clip.world_rotations[:-1])

    @cached_property
    def swings(self) -> Floats:
        """(frames, joints, 3, 3), in the world."""
        return self.clip.world_rotations @ inverse(self.pose)

    @cached_property
    def body(self) -> Floats:
        """(frames, 3, 3): the swing of the trunk as a whole."""
        spine = [j for piece in self.plan.pieces.values() if piece.kind == "spine" for j in piece.chain]
        return mean_rotation(self.swings[:, spine].swapaxes(0, 1))

    def along(self, piece: Piece, places: Floats) -> Floats:
        """(frames, places, 3, 3): swings at fractional places in a chain; but for a leg's, on the trunk."""
        chain, before = np.array(piece.chain), places.astype(int)
        after = np.minimum(before + 1, len(chain) - 1)
        swings = between(self.swings[:, chain[before]], self.swings[:, chain[after]], places - before)
        return swings if piece.kind == "leg" else inverse(self.body)[:, None] @ swings

    def stride(self, piece: Piece) -> Floats:
        """(frames, 3): where a foot is from its hip."""
        return self.clip.positions[:, piece.chain[-1]] - self.clip.positions[:, piece.chain[0]]


def survive(cross: Cross, acts: Mapping[str, Performance], x: float, name: str) -> HybridMotion:
    """`acts` has an action for one parent or both. `x` is b's share in all that both can move."""
    timing = common_cycle(cross, acts, x)
    lead = acts[timing.lead]
    sources = {parent: _Source(cross.plans[parent], clip) for parent, clip in timing.clips.items()}
    delays = _delays(cross, timing, sources)
    shares = {key: _shares(item, timing, sources, x) for key, item in cross.placed.items()}
    clip = _posed(cross, timing, sources, delays, shares, name)
    clip = _carried(clip, cross, timing, sources, acts, delays["root"])
    if walks(cross) and lead.stands:
        clip = replace(clip, contacts=contacts_from(_footfalls(cross, timing, delays, shares)))
    # Where nothing was changed there is nothing to mend: the animator's own slips are part of the creature.
    untouched = cross.is_parent and all(_same(act.clip, lead.clip) for act in acts.values())
    clip, unmet = (clip, ()) if untouched else planted(clip, cross)
    return HybridMotion(travelling(clip) if lead.travels else clip, timing, delays, shares, unmet)


def _same(first: Clip, second: Clip) -> bool:
    return first.rotations.shape == second.rotations.shape and np.allclose(first.rotations, second.rotations)


def _shares(item: Placed, timing: Timing, sources: Mapping[str, _Source], x: float) -> dict[str, float]:
    """Each parent's share in one segment's motion. Legs do not mix a gait with a flight or a swim."""
    movers = [parent for parent, source in sources.items() if item.piece.name in source.plan.pieces]
    if len(movers) < 2:
        return dict.fromkeys(movers, 1.0)
    return dict(timing.legs) if item.piece.kind in ("leg", "root") else {"a": 1 - x, "b": x}


def _delays(cross: Cross, timing: Timing, sources: Mapping[str, _Source]) -> dict[str, dict[str, int]]:
    """The second action is turned in its cycle to agree with the first, and each leg to keep in step."""
    lead, second = timing.lead, other(timing.lead)
    delays = {name: dict.fromkeys(sources, 0) for name in cross.placed}
    if second in sources:
        ours, theirs = sources[lead], sources[second]
        shared = [name for name in ours.plan.pieces if name in theirs.plan.pieces]
        ends = [
            np.hstack([to_vectors(s.swings[:, s.plan.pieces[name].chain[-1]]) for name in shared])
            for s in (ours, theirs)
        ]
        whole = timing.best_delay(*ends)
        for name, item in cross.placed.items():
            delays[name][second] = whole
            if item.piece.kind == "leg" and item.piece.name in shared:
                strides = (s.stride(s.plan.pieces[item.piece.name]) for s in (ours, theirs))
                delays[name][second] = timing.best_delay(*strides)
    for name, item in cross.placed.items():
        if name != item.piece.name:  # A repeated leg steps between the others, and a second wing follows.
            lag = (timing.frames - 1) * (0.5 if item.piece.kind == "leg" else 0.1)
            delays[name] = {p: delay + round(lag / timing.cycles[p]) for p, delay in delays[name].items()}
    return delays


def _mixed(values: Mapping[str, Floats], shares: Mapping[str, float]) -> Floats:
    return between(values["a"], values["b"], shares["b"]) if len(values) == 2 else next(iter(values.values()))


def _chain_swings(
    cross: Cross,
    item: Placed,
    timing: Timing,
    sources: Mapping[str, _Source],
    delays: Mapping[str, int],
    shares: Mapping[str, float],
) -> Floats:
    """(frames, chain, 3, 3): the blend, bone for bone at the same distance along both parents' chains."""
    swings = {}
    for parent in shares:
        source = sources[parent]
        match = source.plan.pieces[item.piece.name]
        places = matching_places(cross.plans[item.owner], item.piece, source.plan, match)
        turn = item.turn if parent == item.owner else IDENTITY
        swings[parent] = timing.delayed(turn @ source.along(match, places) @ turn.T, delays[parent])
    return _mixed(swings, shares)


def _posed(
    cross: Cross,
    timing: Timing,
    sources: Mapping[str, _Source],
    delays: Mapping[str, Mapping[str, int]],
    shares: Mapping[str, Mapping[str, float]],
    name: str,
) -> Clip:
    """Every joint's turn. A segment keeps its owner's mean pose, and swings about it as both parents do."""
    skeleton, frames = cross.skeleton, timing.frames
    body = _mixed({p: timing.delayed(s.body, delays["root"][p]) for p, s in sources.items()}, timing.legs)
    blends = {
        key: _chain_swings(cross, item, timing, sources, delays[key], shares[key])
        for key, item in cross.placed.items()
        if shares[key] and key != "root"
    }
    turns, poses = np.tile(IDENTITY, (frames, len(skeleton), 1, 1)), np.tile(IDENTITY, (len(skeleton), 1, 1))
    translations = np.zeros((frames, len(skeleton), 3))
    for joint, (bone, parent) in enumerate(zip(cross.bones, skeleton.parents.tolist(), strict=True)):
        item = cross.placed[bone.segment]
        own: Floats = np.tile(IDENTITY, (frames, 1, 1))
        source, is_leg = sources.get(item.owner), item.piece.kind == "leg"
        # Legs that are tucked up for flight must come down to walk.
        walks_as_other = item.owner != timing.lead and is_leg and not timing.legs[item.owner]
        source = None if walks_as_other and timing.lead in shares[bone.segment] else source
        pose: Floats = IDENTITY
        if source:
            above = source.clip.world_rotations[:, bone.reference] if bone.reference >= 0 else IDENTITY
            delay = delays[bone.segment][item.owner]
            own = timing.delayed(
                item.turn @ inverse(above) @ source.clip.world_rotations[:, bone.source] @ item.turn.T, delay
            )
            pose = source.pose[bone.source]
            pose = (
                item.turn
                @ (pose if is_leg or parent < 0 else source.pose[bone.reference].T @ pose)
                @ item.turn.T
            )
            if not bone.grafted:
                slide = timing.delayed(_slide(source.clip, bone.source, bone.reference), delay)
                translations[:, joint] = slide @ item.matrix[:, :3].T
        poses[joint] = pose if is_leg or parent < 0 else poses[parent] @ pose
        if bone.segment in blends and bone.source in item.piece.chain:
            swing = blends[bone.segment][:, item.piece.chain.index(bone.source)]
            turns[:, joint] = (swing if is_leg else body @ swing) @ poses[joint]
        else:
            turns[:, joint] = own if parent < 0 else turns[:, parent] @ own
    return Clip(
        name,
        skeleton,
        cross.anatomy,
        timing.rate,
        local_rotations(turns, skeleton),
        translations,
        timing.loops,
    )


def _slide(clip: Clip, joint: int, reference: int) -> Floats:
    """(frames, 3): how far a joint is from its rest place on another."""
    if reference < 0:
        return clip.translations[:, joint]
    step = rotate(
        inverse(clip.world_rotations[:, reference]), clip.positions[:, joint] - clip.positions[:, reference]
    )
    return step - (clip.skeleton.heads[joint] - clip.skeleton.heads[reference])


def _carried(
    clip: Clip,
    cross: Cross,
    timing: Timing,
    sources: Mapping[str, _Source],
    acts: Mapping[str, Performance],
    delays: Mapping[str, int],
) -> Clip:
    """With the body's rise, sway and speed, each in proportion to the legs or, without any, to the trunk."""
    skeleton, anatomy = cross.skeleton, cross.anatomy
    path, travel = skeleton.heads[carriers(anatomy)].mean(axis=0) + np.zeros((timing.frames, 3)), np.zeros(3)
    for parent, source in sources.items():
        own, tops = source.clip, carriers(source.clip.anatomy)
        scale = cross.placed["root"].scale * cross.plans[cross.design.host].size / source.plan.size
        if walks(cross) and acts[parent].stands:
            scale = leg_length(skeleton, anatomy) / leg_length(own.skeleton, own.anatomy)
        offset = (own.positions[:, tops] - own.skeleton.heads[tops]).mean(axis=1)
        offset += ground_level(own.skeleton, own.anatomy) * UP
        if not acts[parent].stands:  # How high another's action flies says nothing about this body.
            hover = offset.mean(axis=0)
            path += scale * hover * (parent == timing.lead)
            offset -= hover
        path += timing.legs[parent] * scale * timing.delayed(offset, delays[parent])
        travel += timing.legs[parent] * scale * own.treadmill * timing.seconds[parent]
    if walks(cross) and acts[timing.lead].stands:
        path -= ground_level(skeleton, anatomy) * UP
    return replace(along_path(clip, path), treadmill=travel / clip.duration)


def _footfalls(
    cross: Cross,
    timing: Timing,
    delays: Mapping[str, Mapping[str, int]],
    shares: Mapping[str, Mapping[str, float]],
) -> dict[tuple[str, str], Bools]:
    """When each foot is down. A heel is held only where its owner's is, since it alone has that heel."""
    down: dict[tuple[str, str], Bools] = {}
    for foot in find_feet(cross.skeleton, cross.anatomy):
        name = cross.bones[foot.leg.chain[-1]].segment
        item, tip = cross.placed[name], list(foot.parts)[-1]
        margins = {part: np.zeros(timing.frames) for part in foot.parts}
        for parent, share in shares[name].items():
            plan = cross.plans[parent]
            bone = plan.template.skeleton.names[plan.pieces[item.piece.name].chain[-1]]
            theirs = {part: m for (f, part), m in timing.margins[parent].items() if f == bone}
            margins[tip] += share * timing.delayed(
                np.max(list(theirs.values()), axis=0), delays[name][parent]
            )
            if parent == item.owner and tip != "heel" and share == 1:
                margins["heel"] += timing.delayed(theirs["heel"], delays[name][parent])
        down |= {(foot.name, part): margin > 0 for part, margin in margins.items()}
    return down
