"""motion.svg: joints' angles over time, for both parents and their child."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ...creatures.evolution import swing_of
from ...creatures.motion.hybrid_motion import HybridMotion
from ...creatures.skeleton.crossover import Cross, matching_places
from ...math3d.arrays import Floats
from .svg import document, label

_LONGEST_TITLE = 52
_WIDTH, _HEIGHT, _TOP = 420, 190, 50
_LEFT, _RIGHT, _ABOVE, _BELOW = 56, 20, 30, 36
_COLOURS = {"a": "#0072b2", "b": "#009e73", "hybrid": "#d55e00"}
_DASHES = {"a": "6 3", "b": "2 3", "hybrid": "none"}


def usual_joints(cross: Cross) -> list[int]:
    """Return the joints that are plotted by default: the middle one of each segment, on one side only."""
    joints = []
    for segment in cross.segments[1:]:
        piece = cross.placed[segment.name].piece
        if segment.side != "right":
            joints.append(segment.joints[piece.members.index(piece.chain[(len(piece.chain) - 1) // 2])])
    return joints


def angles(cross: Cross, take: HybridMotion, joint: int) -> dict[str, Floats]:
    """Return curves in degrees from the mean pose, about the main axis of the child's joint."""
    bone = cross.bones[joint]
    item, child = cross.placed[bone.segment], swing_of(take.clip, [joint])[:, 0]
    axis = np.linalg.svd(child, full_matrices=False)[2][0]
    axis *= np.sign(axis[np.abs(axis).argmax()])
    curves = {}
    for parent, clip in sorted(take.timing.clips.items()):
        plan = cross.plans[parent]
        if parent == item.owner:
            swing: Floats = swing_of(clip, [bone.source])[:, 0] @ item.turn.T
        elif (match := plan.pieces.get(item.piece.name)) and bone.source in item.piece.chain:
            places = matching_places(cross.plans[item.owner], item.piece, plan, match)
            swing = swing_of(clip, [match.chain[round(places[item.piece.chain.index(bone.source)])]])[:, 0]
        else:
            continue
        curves[parent] = np.degrees(take.timing.delayed(swing, take.delays[bone.segment][parent]) @ axis)
    return curves | {"hybrid": np.degrees(child @ axis)}


def motion_chart(cross: Cross, takes: Sequence[HybridMotion], joints: Sequence[int]) -> str:
    """Draw one plot for each joint in each take. The parents' curves are timed to the common cycle."""
    plots = [(take, joint) for take in takes for joint in joints]
    width, height = 2 * _WIDTH, _TOP + max((len(plots) + 1) // 2, 1) * _HEIGHT
    lines = [f'<rect width="{width}" height="{height}" fill="white"/>']
    names = {parent: f"{parent}: {plan.template.name}" for parent, plan in cross.plans.items()}
    for at, (key, name) in enumerate((names | {"hybrid": "hybrid"}).items()):
        left = _LEFT + 250 * at
        lines += [_curve(key, np.array([[left, 24], [left + 36, 24]])), label(left + 44, 28, name)]
    for at, (take, joint) in enumerate(plots):
        title = f"{cross.skeleton.names[joint]} ({cross.bones[joint].segment}): {take.clip.name}"
        title = title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 1]}…"
        lines.append(f'<g transform="translate({at % 2 * _WIDTH} {_TOP + at // 2 * _HEIGHT})">')
        lines += [*_plot(title, angles(cross, take, joint), take.clip.duration), "</g>"]
    if not plots:
        lines.append(label(_LEFT, _TOP + _ABOVE, "Neither parent has an action, so there is no motion."))
    return document(width, height, lines)


def _plot(title: str, curves: dict[str, Floats], seconds: float) -> Iterator[str]:
    wide, high = _WIDTH - _LEFT - _RIGHT, _HEIGHT - _ABOVE - _BELOW
    most = 5 * max(np.ceil(max(np.abs(curve).max() for curve in curves.values()) / 5), 1)
    yield label(_LEFT, _ABOVE - 8, title)
    frame = f"M{_LEFT} {_ABOVE}h{wide}v{high}h-{wide}zm0 {high / 2}h{wide}"
    yield f'<path d="{frame}" fill="none" stroke="#ccc"/>'
    for share in (0, 0.5, 1):
        yield label(_LEFT - 6, _ABOVE + share * high + 4, f"{most * (1 - 2 * share):.0f}°", "end")
        yield label(_LEFT + share * wide, _ABOVE + high + 18, f"{share * seconds:.2f} s", "middle")
    for key, curve in curves.items():
        across = np.linspace(_LEFT, _LEFT + wide, len(curve))
        yield _curve(key, np.column_stack([across, _ABOVE + high / 2 * (1 - curve / most)]))


def _curve(key: str, points: Floats) -> str:
    places = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'fill="none" stroke="{_COLOURS[key]}" stroke-width="2" stroke-dasharray="{_DASHES[key]}"'
    return f'<polyline class="{key}" points="{places}" {style}/>'
