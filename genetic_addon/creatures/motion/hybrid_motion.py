"""The paper's survival step: blends the parents' motion on the hybrid (equation 3), then solves it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math3d.arrays import Bools, Floats
from ...math3d.rotations import IDENTITY, between, inverse, mean_rotation, rotate, swing, to_vectors
from ...math3d.vectors import UP
from ...motion.clip import Clip, local_rotations, travelling
from ...motion.contacts import contacts_from
from ...motion.feet import find_feet, ground_level, leg_length
from ...motion.retargeting.retarget import along_path, hip_joints
from ...motion.solver.constraints import Unmet
from ..skeleton.crossover import Cross, matching_places
from ..skeleton.design import other
from ..skeleton.placing import PlacedPiece
from ..skeleton.selection import BodyPlan, SkeletonPiece
from .actions import ParentAction
from .footing import planted
from .relaxed import airborne, following_the_gait, relaxed_pose
from .timing import Timing, can_move, common_cycle, walks, waving_parent
from .undulation import undulating, wave_of

_FALLEN = np.sin(np.radians(30))
"""The sine of the roll beyond which a body is falling."""


@dataclass(frozen=True, eq=False)
class HybridMotion:
    clip: Clip
    """The blended take, on the hybrid's skeleton."""
    timing: Timing
    delays: Mapping[str, Mapping[str, int]]
    """For each segment, the frames by which each parent's motion is delayed."""
    shares: Mapping[str, Mapping[str, float]]
    """For each segment, each parent's share in its motion."""
    unmet: tuple[Unmet, ...]


@dataclass(frozen=True, eq=False)
class _Swings:
    """A parent's action, as a mean pose and swings about it. Swings carry over to any anatomy."""

    plan: BodyPlan
    clip: Clip
    solo: bool

    @cached_property
    def pose(self) -> Floats:
        """(joints, 3, 3): each joint's mean world rotation; or its first, as a fall has no useful mean."""
        return self.clip.world_rotations[0] if self.solo else mean_rotation(self.clip.world_rotations[:-1])

    @cached_property
    def swings(self) -> Floats:
        """(frames, joints, 3, 3): the world rotations relative to `pose`."""
        return self.clip.world_rotations @ inverse(self.pose)

    @cached_property
    def body(self) -> Floats:
        """(frames, 3, 3): the swing of the trunk as a whole."""
        spine = [j for piece in self.plan.pieces.values() if piece.kind == "spine" for j in piece.chain]
        if self.plan.form == "many_legged":  # Its abdomen nods on its own, and is not what the legs carry.
            carriers = self.clip.skeleton.lineage[[leg.chain[0] for leg in self.clip.anatomy.limbs_of("leg")]]
            spine = [joint for joint in spine if carriers[:, joint].any()] or spine
        return mean_rotation(self.swings[:, spine].swapaxes(0, 1))

    def along(self, piece: SkeletonPiece, places: Floats) -> Floats:
        """(frames, places, 3, 3): swings along a chain; in the world for a leg, else on the trunk."""
        chain, before = np.array(piece.chain), places.astype(int)
        after = np.minimum(before + 1, len(chain) - 1)
        swings = between(self.swings[:, chain[before]], self.swings[:, chain[after]], places - before)
        return swings if piece.kind == "leg" else inverse(self.body)[:, None] @ swings

    def stride(self, piece: SkeletonPiece) -> Floats:
        """(frames, 3): where a foot is from its hip."""
        return self.clip.positions[:, piece.chain[-1]] - self.clip.positions[:, piece.chain[0]]


def blend_motion(cross: Cross, actions: Mapping[str, ParentAction], x: float, name: str) -> HybridMotion:
    """Make one take from an action of one parent or both. `x` is b's share in all that both can move."""
    serpent = waving_parent(cross)
    wave = wave_of(actions.get(serpent)) if cross.design.owners.get("tail") == serpent else None
    if serpent and len(actions) == 2 and actions[serpent].clip.loops:
        actions = {other(serpent): actions[other(serpent)]}
    timing = common_cycle(cross, actions, x)
    lead = actions[timing.lead]
    sources = {p: _Swings(cross.plans[p], clip, actions[p].solo) for p, clip in timing.clips.items()}
    delays = _delays(cross, timing, sources)
    shares = {key: _shares(cross, item, timing, x) for key, item in cross.placed.items()}
    blend = _Blend(cross, timing, sources, delays, shares)
    clip, idle = blend.posed(name), [key for key, share in shares.items() if not share]
    if not cross.is_parent:
        idle = [key for key in idle if not (wave and key == "tail")]
        clip = following_the_gait(
            clip, cross, idle, timing.cycles[timing.lead], lead.steps or not lead.stands
        )
    if wave:
        clip = undulating(
            clip, cross, wave, 0.3 if lead.solo else 0.6 if lead.stands and not lead.steps else 1.0
        )
    clip = blend.with_root_motion(clip, actions)
    if walks(cross) and lead.stands:
        # A body that has fallen over stands on nothing, however still its feet lie.
        standing = (np.abs(clip.world_rotations[:, clip.base, 2, 0]) < _FALLEN) | (not lead.solo)
        clip = replace(clip, contacts=contacts_from({k: d & standing for k, d in blend.footfalls().items()}))
    elif walks(cross) and clip.loops and cross.design.owners["hind_legs"] not in actions:
        clip = airborne(clip)
    # An unchanged parent is not solved, since the animator's own foot slips are part of the creature.
    untouched = cross.is_parent and all(_same(action.clip, lead.clip) for action in actions.values())
    clip, unmet = (clip, ()) if untouched else planted(clip, cross)
    return HybridMotion(travelling(clip) if lead.travels else clip, timing, delays, shares, unmet)


def _same(first: Clip, second: Clip) -> bool:
    return first.rotations.shape == second.rotations.shape and np.allclose(first.rotations, second.rotations)


def _shares(cross: Cross, item: PlacedPiece, timing: Timing, x: float) -> dict[str, float]:
    """Each parent's share in one segment's motion. Legs do not mix a gait with a flight or a swim."""
    movers = [parent for parent in timing.clips if can_move(cross, parent, item)]
    if len(movers) < 2:
        return dict.fromkeys(movers, 1.0)
    return dict(timing.legs) if item.piece.kind in ("leg", "root") else {"a": 1 - x, "b": x}


def _delays(cross: Cross, timing: Timing, sources: Mapping[str, _Swings]) -> dict[str, dict[str, int]]:
    """Each segment's delay by parent, which puts the second action, and each leg, in step with the lead."""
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


def _lying_level(body: Floats) -> Floats:
    """A trunk's (frames, 3, 3) swing, levelled as it rolls over, since another's may lie propped up."""
    ahead = body[:, :, 1]
    return between(body, swing(ahead, ahead * (1, 1, 0)) @ body, np.clip(1 - 1.5 * body[:, 2, 2], 0, 1))


def _slide(clip: Clip, joint: int, reference: int) -> Floats:
    """(frames, 3): how far a joint is from its rest place on another."""
    if reference < 0:
        return clip.translations[:, joint]
    offset = clip.positions[:, joint] - clip.positions[:, reference]
    step = rotate(inverse(clip.world_rotations[:, reference]), offset)
    return step - (clip.skeleton.heads[joint] - clip.skeleton.heads[reference])


@dataclass(frozen=True, eq=False)
class _Blend:
    """The steps that turn the parents' timed actions into one clip on the hybrid."""

    cross: Cross
    timing: Timing
    sources: Mapping[str, _Swings]
    delays: Mapping[str, Mapping[str, int]]
    shares: Mapping[str, Mapping[str, float]]

    def _chain_swings(self, item: PlacedPiece) -> Floats:
        """(frames, chain, 3, 3): the blend of bones that are equally far along both parents' chains."""
        swings = {}
        for parent in self.shares[item.name]:
            source = self.sources[parent]
            match = source.plan.pieces[item.piece.name]
            places = matching_places(self.cross.plans[item.owner], item.piece, source.plan, match)
            turn = item.turn if parent == item.owner else IDENTITY
            turned = turn @ source.along(match, places) @ turn.T
            swings[parent] = self.timing.delayed(turned, self.delays[item.name][parent])
        return _mixed(swings, self.shares[item.name])

    def posed(self, name: str) -> Clip:
        """Every joint's rotation. A segment keeps its owner's mean pose, and swings as both parents do."""
        cross, timing, sources, shares = self.cross, self.timing, self.sources, self.shares
        skeleton, frames = cross.skeleton, timing.frames
        bodies = {p: timing.delayed(source.body, self.delays["root"][p]) for p, source in sources.items()}
        body = _mixed(bodies, timing.legs)
        if sources[timing.lead].solo and timing.lead != cross.design.host:
            body = _lying_level(body)
        blends = {k: self._chain_swings(it) for k, it in cross.placed.items() if shares[k] and k != "root"}
        at_ease = {parent: relaxed_pose(plan) for parent, plan in cross.plans.items()}
        world = np.tile(IDENTITY, (frames, len(skeleton), 1, 1))
        poses, translations = np.tile(IDENTITY, (len(skeleton), 1, 1)), np.zeros((frames, len(skeleton), 3))
        for joint, (bone, parent) in enumerate(zip(cross.bones, skeleton.parents.tolist(), strict=True)):
            item = cross.placed[bone.segment]
            own: Floats = np.tile(IDENTITY, (frames, 1, 1))
            source, is_leg = sources.get(item.owner), item.piece.kind == "leg"
            # Legs that are tucked up for flight must come down to walk.
            walks_as_other = item.owner != timing.lead and is_leg and not timing.legs[item.owner]
            pose: Floats = IDENTITY
            if bone.source in item.piece.chain and not can_move(cross, item.owner, item):
                source = None
            if not source:
                own = own @ (pose := item.turn @ at_ease[item.owner][bone.source] @ item.turn.T)
            elif not (walks_as_other and timing.lead in shares[bone.segment]):
                theirs, turn = source.clip.world_rotations, item.turn
                above = theirs[:, bone.reference] if bone.reference >= 0 else IDENTITY
                delay = self.delays[bone.segment][item.owner]
                own = timing.delayed(turn @ inverse(above) @ theirs[:, bone.source] @ turn.T, delay)
                pose = source.pose[bone.source]
                pose = pose if is_leg or parent < 0 else source.pose[bone.reference].T @ pose
                pose = turn @ pose @ turn.T
                if not bone.grafted:
                    slide = timing.delayed(_slide(source.clip, bone.source, bone.reference), delay)
                    translations[:, joint] = slide @ item.matrix[:, :3].T
            poses[joint] = pose if is_leg or parent < 0 else poses[parent] @ pose
            if bone.segment in blends and bone.source in item.piece.chain:
                blended = blends[bone.segment][:, item.piece.chain.index(bone.source)]
                world[:, joint] = (blended if is_leg else body @ blended) @ poses[joint]
            else:
                world[:, joint] = own if parent < 0 else world[:, parent] @ own
        rotations = local_rotations(world, skeleton)
        return Clip(name, skeleton, cross.anatomy, timing.rate, rotations, translations, timing.loops)

    def with_root_motion(self, clip: Clip, actions: Mapping[str, ParentAction]) -> Clip:
        """Add the body's rise, sway and speed, scaled to the legs or, without any, to the trunk."""
        cross, timing, skeleton, anatomy = self.cross, self.timing, clip.skeleton, clip.anatomy
        path = skeleton.heads[hip_joints(anatomy)].mean(axis=0) + np.zeros((timing.frames, 3))
        travel = np.zeros(3)
        for parent, source in self.sources.items():
            own, tops = source.clip, hip_joints(source.clip.anatomy)
            scale = cross.placed["root"].scale * cross.plans[cross.design.host].size / source.plan.size
            if walks(cross) and actions[parent].stands:
                scale = leg_length(skeleton, anatomy) / leg_length(own.skeleton, own.anatomy)
            offset = (own.positions[:, tops] - own.skeleton.heads[tops]).mean(axis=1)
            offset += ground_level(own.skeleton, own.anatomy) * UP
            if not actions[parent].stands:  # How high another's action flies says nothing about this body.
                hover = offset.mean(axis=0)
                path += scale * hover * (parent == timing.lead)
                offset -= hover
            path += timing.legs[parent] * scale * timing.delayed(offset, self.delays["root"][parent])
            travel += timing.legs[parent] * scale * own.treadmill * timing.seconds[parent]
        if walks(cross) and actions[timing.lead].stands:
            path -= ground_level(skeleton, anatomy) * UP
        return replace(along_path(clip, path), treadmill=travel / clip.duration)

    def footfalls(self) -> dict[tuple[str, str], Bools]:
        """When each foot is down. A heel is held only where its owner's is, since it alone has that heel."""
        cross, timing = self.cross, self.timing
        down: dict[tuple[str, str], Bools] = {}
        for foot in find_feet(cross.skeleton, cross.anatomy):
            name = cross.bones[foot.leg.chain[-1]].segment
            item, tip = cross.placed[name], list(foot.parts)[-1]
            margins = {part: np.zeros(timing.frames) for part in foot.parts}
            for parent, share in self.shares[name].items():
                plan, delay = cross.plans[parent], self.delays[name][parent]
                bone = plan.template.skeleton.names[plan.pieces[item.piece.name].chain[-1]]
                theirs = {part: m for (f, part), m in timing.margins[parent].items() if f == bone}
                margins[tip] += share * timing.delayed(np.max(list(theirs.values()), axis=0), delay)
                if parent == item.owner and tip != "heel" and share == 1:
                    margins["heel"] += timing.delayed(theirs["heel"], delay)
            down |= {(foot.name, part): margin > 0 for part, margin in margins.items()}
        return down
