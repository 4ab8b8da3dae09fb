"""Playing one clip on every body of a species: prepare it once, then adapt it to each character."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.develop.character import Character
from ..body.rig.skeleton import Skeleton
from ..body.template import Template
from ..diagnostics import GeneticError
from ..math3d.vectors import UP, norms
from .acceleration_filter import acceleration_filtered
from .clapping import with_palms_meeting
from .clip import Clip, at_rate, sampled, subdivided, travelling, with_translations
from .contacts import planted_frames
from .feet import Point, find_feet, ground_level, leg_length, measured_soles
from .gait import Gait, stride_scale, with_gait_pose, with_pace
from .retargeting.arm_spacing import with_arms_clear
from .retargeting.bone_map import is_same_rig
from .retargeting.retarget import along_path, carried_path, retarget
from .sitting import is_seated, on_seat
from .solver.constraints import TOLERANCE, Pin, Solution, Unmet, check_pin, solve
from .solver.hull import Hull, hull_of
from .solver.rolling import is_footless
from .solver.skin_checks import has_still_legs, hovering_skin, sunk_skin

_NEUTRAL = Gait()
_RETARGET_SLACK, _FINER_SLACK, _SOLVED_SLACK = 1.25, 1.15, 1.2
"""How much each step may add to the peak acceleration. No clip takes both of the last two."""


@dataclass(frozen=True, eq=False)
class PreparedClip:
    """A clip with all that adapting it needs. It holds only arrays, so it can be sent to a worker."""

    clip: Clip
    """The clip on the template's skeleton."""
    soles: tuple[Point, ...] | None = None
    pins: tuple[Pin, ...] = ()
    keys_a_frame: int = 1
    """2 where the motion is too quick for its frame rate, and `clip` has twice that rate."""
    hull: Hull | None = None


def retargeted(clip: Clip, template: Template, corrections: Mapping[str, str] | None = None) -> Clip:
    """Retargets a clip, moves its arms clear of the body, and eases any jolt that this sharpened."""
    skeleton, anatomy = template.skeleton, template.anatomy
    if len(skeleton) == 1:
        raise GeneticError(
            f"'{template.name}' has no rig, so it cannot play '{clip.name}'. "
            "Rig it, or leave the clip out for a crowd that stands still."
        )
    result = retarget(clip, skeleton, anatomy, corrections)
    if not is_same_rig(clip.skeleton, skeleton):
        result = with_arms_clear(result, template)
    tops = (skeleton.names[leg.joints[0]] for leg in anatomy.limbs_of("leg"))
    meant = any((corrections or {}).get(name) == "" for name in tops)
    lost = not meant and has_still_legs(clip, result, hull_of(template))
    return replace(acceleration_filtered(result, clip, _RETARGET_SLACK), lost_steps=lost)


def prepare_clip(clip: Clip, template: Template, pins: Sequence[Pin] = ()) -> PreparedClip:
    """Retargets an analysed clip if it is not yet on the template's rig, and removes its own foot sliding.

    What is left for each character is then small and smooth, and takes one or two steps to solve.
    """
    skeleton, anatomy = template.skeleton, template.anatomy
    clip = clip if clip.skeleton is skeleton else retargeted(clip, template)
    parts = template.visible_parts
    vertices = np.concatenate([part.positions for part in parts]).astype(np.float64)
    owners = np.concatenate([p.joints[np.arange(len(p.joints)), p.weights.argmax(axis=1)] for p in parts])
    soles = measured_soles(skeleton, anatomy, vertices, owners) or None
    for pin in pins:
        check_pin(clip, pin)
    standing = soles and _resized(soles, clip, skeleton)
    hull = hull_of(template)
    shown = hull.worn({part.name: part.positions for part in parts})
    solved = solve(clip, soles=standing, hull=shown).clip
    if slip_between_keys(solved) < TOLERANCE / 2:
        # Planting a heel sharpens its landing.
        return PreparedClip(acceleration_filtered(solved, clip, _SOLVED_SLACK), soles, tuple(pins), 1, hull)
    finer = acceleration_filtered(subdivided(clip), clip, _FINER_SLACK)
    solved = solve(finer, soles=standing, hull=shown).clip
    return PreparedClip(solved, soles, tuple(_retimed_pin(pin, 2) for pin in pins), 2, hull)


def slip_between_keys(clip: Clip) -> float:
    """How far a planted foot slips, in leg lengths, when an engine joins the keys with straight lines."""
    moving = travelling(clip)
    halfway, planted = sampled(moving, np.arange(len(clip) - 1) + 0.5), planted_frames(clip)
    slip = 0.0
    for foot in find_feet(clip.skeleton, clip.anatomy):
        for part, point in foot.parts.items():
            track, down = point.track(moving), planted[foot.name, part]
            misses = norms(point.track(halfway) - (track[1:] + track[:-1]) / 2)
            slip = max(slip, misses.max(initial=0, where=down[1:] & down[:-1]))
    return slip / leg_length(clip.skeleton, clip.anatomy)


def adapt(
    prepared: PreparedClip, body: Character | Skeleton, gait: Gait = _NEUTRAL, seat: float = 0.0
) -> Solution:
    """Adapts the clip to one character's body and gait. For a bare skeleton, the skin is estimated.

    A seated clip is fitted to a `seat` of that height, if one is given.
    """
    skeleton, hull = body.skeleton if isinstance(body, Character) else body, _hull_on(body, prepared)
    soles = None if prepared.soles is None else _resized(prepared.soles, prepared.clip, skeleton)
    anatomy, each = prepared.clip.anatomy, prepared.keys_a_frame
    if hull and any(is_footless(leg, anatomy) for leg in anatomy.limbs_of("leg")):
        soles = measured_soles(skeleton, anatomy, hull.points, hull.owners)  # No joint tells the foot's size.
    paced = at_rate(with_pace(prepared.clip, gait, each), prepared.clip.rate)
    pins = [_retimed_pin(pin, (len(paced) - 1) / (len(prepared.clip) - 1)) for pin in prepared.pins]
    scaled = scaled_to(paced, skeleton, gait)
    scaled = with_palms_meeting(scaled, hull) if scaled.claps else scaled
    solution = solve(scaled, pins, soles, quick=True, hull=hull)
    unmet = list(solution.unmet)
    if hull and not any(miss.kind == "ground" for miss in unmet):
        unmet += sunk_skin(solution.clip, hull)
    # Short legs may dangle from a seat.
    if hull and (hovering := list(hovering_skin(solution.clip, hull))) and not is_seated(scaled):
        unmet = hovering + [miss for miss in unmet if miss.kind != "ground"]
    if paced.lost_steps:
        unmet.append(Unmet("still", "", 0, len(paced) - 1, 0.0))
    in_frames = tuple(replace(miss, first=miss.first // each, last=miss.last // each) for miss in unmet)
    return Solution(on_seat(solution.clip, hull, seat) if seat else solution.clip, in_frames)


def _hull_on(body: Character | Skeleton, prepared: PreparedClip) -> Hull | None:
    hull, old, anatomy = prepared.hull, prepared.clip.skeleton, prepared.clip.anatomy
    if isinstance(body, Character):
        return hull and hull.worn(body.shapes)
    return hull and hull.carried(old, body, leg_length(body, anatomy) / leg_length(old, anatomy))


def _retimed_pin(pin: Pin, stretch: float) -> Pin:
    """The pin in a clip that has `stretch` times as many frames."""
    first, last = round(pin.first * stretch), round(pin.last * stretch)
    places = np.broadcast_to(pin.target, (pin.last - pin.first + 1, 3))
    old, new = np.arange(len(places)), np.linspace(0, len(places) - 1, last - first + 1)
    return Pin(pin.bone, first, last, np.column_stack([np.interp(new, old, axis) for axis in places.T]))


def scaled_to(clip: Clip, skeleton: Skeleton, gait: Gait = _NEUTRAL) -> Clip:
    """The clip's rotations on another body, with its travel in proportion and no foot corrected."""
    anatomy, stride = clip.anatomy, stride_scale(clip, gait)
    scale = leg_length(skeleton, anatomy) / leg_length(clip.skeleton, anatomy)
    path = carried_path(clip, skeleton, anatomy)
    extra = (stride - 1) * np.linspace(0, 1, len(clip))[:, None] * (path[-1] - path[0]) * (1, 1, 0)
    translations = clip.translations * scale
    translations[:, 0] += extra
    posed, treadmill = with_gait_pose(clip, gait), clip.treadmill * scale * stride
    result = with_translations(posed, translations, skeleton=skeleton, treadmill=treadmill)
    return along_path(result, path + extra)


def _resized(soles: Sequence[Point], clip: Clip, skeleton: Skeleton) -> tuple[Point, ...]:
    """The template's soles on another body, which stands on the ground."""
    old, anatomy, resized = clip.skeleton, clip.anatomy, []
    legs = leg_length(skeleton, anatomy) / leg_length(old, anatomy)
    ground = ground_level(skeleton, anatomy)
    for before, after in zip(find_feet(old, anatomy), find_feet(skeleton, anatomy), strict=True):
        scale = after.span(skeleton) / before.span(old) if before.span(old) > 0 else legs
        own = [point for point in soles if point.joint in before.leg.members]
        lowest = min((point.rest(old)[2] for point in own), default=0.0)
        for point in own:
            drop = ground + (point.rest(old)[2] - lowest) * scale - skeleton.heads[point.joint, 2]
            resized.append(Point(point.joint, point.offset * (scale, scale, 0) + drop * UP))
    return tuple(resized)
