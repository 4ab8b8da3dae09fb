"""The horse's gallop and walk."""

from mathutils import Vector

from .posing import Cycle, Gait, Pose, hump, rotation, wave

_GALLOP = Gait(stride=3.6, duty=0.27, lift=0.1, push=55)
_WALK = Gait(stride=1.45, duty=0.62, lift=0.035, push=40)


def _plant(pose: Pose, gait: Gait, phase: float, end: str, side: str, ahead: float) -> None:
    """Solve a leg whose hoof passes `ahead` metres in front of its rest in mid-stance."""
    pastern, hoof = f"{end}Pastern.{side}", f"{end}Hoof.{side}"
    offset = Vector((0, -ahead, 0))
    toe = Vector(pose.bones[hoof].tail) + offset
    target, pitch = gait.foot(phase, Vector(pose.bones[pastern].head) + offset, toe, toe)
    if end == "Front":
        top, bends, slack = "Shoulder", {f"UpperArm.{side}": 1, f"Forearm.{side}": -0.7}, 42
    else:
        top, bends, slack = "Thigh", {f"Shin.{side}": 1, f"HindCannon.{side}": -0.9}, 36
    pose.reach(f"{top}.{side}", bends, slack, pastern, target, gait.swing(phase))
    pose.orient(pastern, rotation(pitch))


def _legs(
    pose: Pose, gait: Gait, phase: float, footfalls: dict[str, tuple[float, float]], fold: float
) -> None:
    """`footfalls` gives each side's hind and fore landing; `fold` is how tightly a lifted leg tucks."""
    for side, (hind, fore) in footfalls.items():
        _plant(pose, gait, phase - fore, "Front", side, -0.04)
        swing = gait.swing(phase - fore)
        pose.turn(f"UpperArm.{side}", -14 * fold * hump(swing, 0.7))
        pose.turn(f"Forearm.{side}", -42 * fold * hump(swing, 0.6))
        pose.turn(f"FrontCannon.{side}", 100 * fold * hump(swing, 0.48))
        pose.turn(f"FrontHoof.{side}", 25 * fold * hump(swing, 0.35))
        _plant(pose, gait, phase - hind, "Hind", side, 0.06)
        swing = gait.swing(phase - hind)
        pose.turn(f"Thigh.{side}", fold * (22 * hump(1.5 * swing, 0.35) - 14 * hump(swing, 0.65)))
        pose.turn(f"Shin.{side}", 26 * fold * hump(swing, 0.55))
        pose.turn(f"HindCannon.{side}", -42 * fold * hump(swing, 0.6))
        pose.turn(f"HindPastern.{side}", 35 * fold * hump(swing))
        pose.turn(f"HindHoof.{side}", 20 * fold * hump(swing, 0.35))


def _gallop(pose: Pose, phase: float) -> None:
    """A transverse gallop on the left lead: four beats, then a moment in the air with the legs gathered."""
    gather = wave(phase, 0.9)
    pose.shift = Vector((0, 0.03 * wave(phase, 0.1), -0.06 + 0.06 * wave(phase, 0.8)))
    pose.turn("Hips", -6 * gather + 4.5 * wave(phase, 0.56), roll=1.5 * wave(phase, 0.3))
    pose.turn("Spine1 Spine2", 3.5 * gather)
    pose.turn("Spine3", 1.5 * gather)
    pose.turn("Neck1", 13 + 6 * wave(phase, 0.55))
    pose.turn("Neck2 Neck3", 3 + 2 * wave(phase, 0.6))
    pose.turn("Neck4", -7)
    pose.turn("Head", -16 - 6 * wave(phase, 0.62))
    pose.turn("Jaw", 2 + 2 * wave(phase, 0.6))
    pose.turn("Forelock", -4 + 8 * wave(phase, 0.2))
    pose.turn_both("Ear1", -16 + 6 * wave(phase, 0.1))
    pose.turn_both("Ear2", 6 * wave(phase, 0.2))
    for index in (1, 2, 3):
        pose.turn(f"Mane{index}", 16 * wave(phase, 0.4 - 0.15 * index), yaw=10 * wave(phase, -0.2 * index))
    for index, raised in enumerate((10, 22, 22, 10, 0, -4)):
        lag = 0.14 * index
        pose.turn(f"Tail{index + 1}", raised + 12 * wave(phase, 0.85 + lag), yaw=3 * wave(phase, lag))
    _legs(pose, _GALLOP, phase, {"R": (0, 0.3), "L": (0.12, 0.44)}, fold=1)


def _walk(pose: Pose, phase: float) -> None:
    """Four even beats, with a nod for each foreleg."""
    pose.shift = Vector((0.012 * wave(phase, 0.3), 0, -0.03 + 0.016 * wave(2 * phase, 0.62)))
    pose.turn("Hips", 1.3 * wave(2 * phase, 0.62), roll=-2 * wave(phase, 0.25), yaw=-2.5 * wave(phase))
    pose.turn("Spine1 Spine2", roll=wave(phase, 0.25), yaw=1.5 * wave(phase))
    pose.turn("Neck1", 9 + 3 * wave(2 * phase, 0.85))
    pose.turn("Neck2 Neck3", 2 + wave(2 * phase, 0.95))
    pose.turn("Head", -7 - 2 * wave(2 * phase))
    pose.turn("Forelock Mane1 Mane2 Mane3", 4 * wave(2 * phase, 0.1))
    pose.turn_both("Ear1", 5 * wave(phase), yaw=8 * wave(phase, 0.2))
    for index in range(6):
        pose.turn(f"Tail{index + 1}", roll=4 * wave(phase, 0.1 * index), yaw=3 * wave(phase, 0.1 * index))
    _legs(pose, _WALK, phase, {"L": (0, 0.25), "R": (0.5, 0.75)}, fold=0.45)


CYCLES = (Cycle("Gallop", 151, 5, _GALLOP.stride, _gallop), Cycle("Walk", 151, 2, _WALK.stride, _walk))
