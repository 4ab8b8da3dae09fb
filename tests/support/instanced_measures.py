"""How far what Godot's shader draws of an instanced crowd is from the same characters' own files."""

from dataclasses import dataclass

import numpy as np
from mathutils.kdtree import KDTree

from genetic_addon.formats.instanced.binary import Y_UP
from genetic_addon.motion.feet import find_feet, leg_length
from support.instanced import read_back, run_scenario, skinned

MOMENTS = (1 / 3, 5 / 6)
"""Seconds into a clip. Godot samples an FBX 30 times a second, and these are keys at 24 and at 30."""
_STEPS, _STEP = 30, 0.045


@dataclass(frozen=True)
class Misses:
    metres: np.ndarray
    """For each vertex of each character at each moment."""
    degrees: np.ndarray
    """The same for its normal."""


def posed_misses(project, renderer, instanced, files, numbers, characters, unit=1.0):
    """Compare characters of the scene `instanced`, by number, with the children of the scene `files`.

    Both play their first clip. How the body travels over the ground is left to `foot_drifts`.
    """
    run_scenario(
        project,
        """
        await open(FILES)
        var models = current_scene.get_children().filter(func(node): return node.owner)
        for n in models.size():
            models[n].set_process(false)
            models[n].travels = false
            models[n].transform = Transform3D.IDENTITY
            for m in MOMENTS.size():
                models[n].player.seek(MOMENTS[m] - 0.25, true)
                for frame in 15:
                    models[n]._advance(1.0 / 60.0)
                save_skinned(models[n], "file_%d_%d" % [n, m])
        """,
        FILES=files,
        MOMENTS=MOMENTS,
    )
    seen = run_scenario(
        project,
        """
        await open(INSTANCED)
        camera.position.y = -1e5  # With nobody in view, no other shader is compiled.
        for n in NUMBERS.size():
            seen[n] = stage_vertices(NUMBERS[n])
            people.set_character_transform(NUMBERS[n], Transform3D.IDENTITY)
            for m in MOMENTS.size():
                var phase = MOMENTS[m] / people._data.index.clips[0].seconds
                people._states.play(NUMBERS[n], 0, phase, 0, 0, false)
                await read_back("drawn_%d_%d" % [n, m])
            unstage()
        """,
        renderer,
        INSTANCED=instanced,
        NUMBERS=list(numbers),
        MOMENTS=MOMENTS,
    )
    metres, degrees = [], []
    for n, character in enumerate(characters):
        rest = np.concatenate([character.shapes[one["part"]][one["vertices"]] for one in seen[str(n)]])
        twins = coinciding(rest @ Y_UP.T * unit, skinned(project, f"file_{n}_0")[0])
        for m in range(len(MOMENTS)):
            drawn, normals = read_back(project, f"drawn_{n}_{m}", len(rest))
            _, posed, their_normals = skinned(project, f"file_{n}_{m}")
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
            cosines = np.einsum("na,nka->nk", normals, their_normals[twins])
            gaps = drawn - posed[twins[np.arange(len(rest)), cosines.argmax(axis=1)]]
            metres.append(np.linalg.norm(gaps - gaps.mean(axis=0) * (1, 0, 1), axis=1))
            degrees.append(np.degrees(np.arccos(cosines.max(axis=1).clip(-1, 1))))
    return Misses(np.concatenate(metres), np.concatenate(degrees))


def coinciding(points, among, most=8):
    """(points, most): the vertices at each point's place, of which a seam or a sharp edge has several."""
    tree = KDTree(len(among))
    for number, point in enumerate(among.tolist()):
        tree.insert(point, number)
    tree.balance()
    found = np.array([[hit[1:] for hit in tree.find_n(point, most)] for point in points.tolist()])
    assert found[:, 0, 1].max() < 1e-4, "A file lacks a vertex that the instance has."
    return np.where(found[..., 1] < found[:, :1, 1] + 1e-6, found[..., 0], found[:, :1, 0]).astype(int)


def foot_drifts(project, renderer, scene, numbers, characters, clip, unit=1.0):
    """(characters, 2): how far the shader moves a planted heel or toe over the ground, and up or down.

    Both are in leg lengths.
    """
    feet = {foot.name: foot for foot in find_feet(clip.skeleton, clip.anatomy)}
    contacts = [one for one in clip.contacts if not feet[one.foot].parts[one.part].offset.any()]
    joints = [feet[one.foot].parts[one.part].joint for one in contacts]
    seen = run_scenario(
        project,
        """
        await open(SCENE)
        camera.position.y = -1e5
        for number in NUMBERS:
            people.set_character_transform(number, Transform3D(Basis(Vector3.UP, number), Vector3.ZERO))
            stage_joints(number, JOINTS)
        seen.phases = []
        for step in STEPS:
            people.time = step * STEP
            seen.phases.append(NUMBERS.map(func(number): return people._states.playing(number).y))
            await read_back("feet_%d" % step)
        """,
        renderer,
        SCENE=scene,
        NUMBERS=list(numbers),
        JOINTS=joints,
        STEPS=_STEPS,
        STEP=_STEP,
    )
    count = len(numbers) * len(joints)
    tracks = np.array([read_back(project, f"feet_{step}", count)[0] for step in range(_STEPS)])
    tracks, frames = tracks.reshape(_STEPS, len(numbers), -1, 3), np.array(seen["phases"]) * (len(clip) - 1)
    drifts = np.zeros((len(numbers), 2))
    for n, character in enumerate(characters):
        for column, contact in enumerate(contacts):
            down = np.flatnonzero((frames[:, n] >= contact.first) & (frames[:, n] <= contact.last))
            for run in np.split(down, np.flatnonzero(np.diff(down) > 1) + 1) if len(down) else ():
                x, y, z = (tracks[run, n, column] - tracks[run[0], n, column]).T
                drifts[n] = np.maximum(drifts[n], (np.hypot(x, z).max(), np.abs(y).max()))
        drifts[n] /= leg_length(character.skeleton, clip.anatomy) * unit
    return drifts
