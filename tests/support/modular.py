"""Modular people: a head, a top, legs and feet, with no body under them."""

import numpy as np

from support.toy import BONES, Toy, add_key, bump, flat, make_rig, tubes


def both(*bones):
    return [f"{bone}.{side}" for bone in bones for side in "LR"]


def make_modular(name, *, sex="female", boots=False, sides=8, head_sides=None, extras=()):
    """With `boots`, its trousers end at the knee, and its feet go on from there."""
    rig = make_rig(name)
    rig["sex"] = sex
    trunk = [bone for bone in BONES if "." not in bone and bone not in ("Root", "Neck", "Head")]
    sections = {
        "Body": trunk + both("UpperArm", "LowerArm", "Hand"),
        "Legs": both("UpperLeg", *["LowerLeg"] * (not boots)),
        "Feet": both("Foot", *["LowerLeg"] * boots),
    }
    head = tubes(
        f"{name}_Head", rig, ["Neck", "Head"], flat("Skin", (0.6, 0.35, 0.22)), sides=head_sides or sides
    )
    for number in range(12):  # As on a real avatar, the expressions make the head the main mesh.
        add_key(head, f"expression_{number}", bump((0, -0.09, 1.55), 0.06, (0, 0, 0.001 * number)))
    parts = {
        part: tubes(
            f"{name}_{part}", rig, bones, flat(f"{name} {part}", (0.1, 0.02 * sides, 0.4)), sides=sides
        )
        for part, bones in sections.items()
    }
    for part, bone in extras:
        parts[part] = tubes(f"{name}_{part}", rig, [bone], flat("Felt", (0.3, 0.1, 0.1)), 0.02, sides=sides)
    return Toy(rig, head, parts)


def bones_covered(template, character):
    """The bones that carry some of what the character wears."""
    joints = np.concatenate([template.parts[name].joints[:, 0] for name in character.shapes])
    return {template.skeleton.names[joint] for joint in joints}
