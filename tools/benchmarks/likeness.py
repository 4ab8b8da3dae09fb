"""How near a mother's mesh comes to a father's surface when she is given his nose, mouth or jaw.

python tools/benchmarks/likeness.py [DATA]

Nothing here uses the add-on's own match. The father is first given the mother's sex, by his own key, and laid
over her by landmarks. Distances then run from her visible skin to the nearest place on his. "Form" slides the
feature to where it fits best, before and after. "In place" leaves it where the whole face puts it.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

import bpy  # noqa: F401 (It provides mathutils.)
import numpy as np

from genetic_addon.blender.geometry import cast_rays, nearest_on_surface
from genetic_addon.body.develop.character import develop
from genetic_addon.body.face.likeness.allowances import sex_allowance
from genetic_addon.body.face.likeness.heads import Head
from genetic_addon.body.face.likeness.sampling import is_hair
from genetic_addon.body.face.shaping.keys import MALE_KEY
from genetic_addon.body.mesh.surface import area_normals, face_normals
from genetic_addon.body.parents.genes import is_likeness, likeness_gene
from genetic_addon.body.template import Template
from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics.genes import BODY
from genetic_addon.jobs.loaded_species import LoadedSpecies, load_species
from genetic_addon.jobs.source import sample_file
from genetic_addon.math3d.arrays import Floats, Ints
from genetic_addon.math3d.vectors import norms

SETS = {
    "VALID": ("people/valid/*[li].glb",),
    "Rocketbox": ("people/rocketbox/*.fbx",),
    "Quaternius, modular": ("people/quaternius_modular/*.glb",),
    "VRM": ("people/vrm/*.vrm",),
    "KayKit": ("characters/kaykit_*.glb",),
    "Quaternius": ("characters/quaternius_*.fbx",),
    "VALID x Rocketbox": ("people/valid/Black_F*", "people/rocketbox/Male*"),
    "Rocketbox x VALID": ("people/rocketbox/Female*", "people/valid/Black_M*"),
    "MakeHuman x VALID": ("makehuman/base.blend", "people/valid/Asian_F*", "people/valid/White_M*"),
    "sample x cartoon": ("", "people/vrm/Crimsom.vrm"),
}
"""Patterns in the folder of real characters. The empty one stands for the sample."""
FEATURES = {
    "nose": (("nose_tip", 0.2), ("nostril_l", 0.08), ("nostril_r", 0.08)),
    "mouth": (
        ("lip_upper", 0.09),
        ("lip_seam", 0.16),
        ("mouth_l", 0.1),
        ("mouth_r", 0.1),
        ("lip_lower", 0.09),
    ),
    "jaw": (("chin", 0.15), ("chin_bottom", 0.15), ("jaw_l", 0.15), ("jaw_r", 0.15)),
}
"""Each is the skin within these distances, in eye spans, of these landmarks."""
_UNALIGNED = ("crown", "skull_back", "throat", "forehead", "ear")
_SAME = 0.003
"""Features that are nearer than this in eye spans, a quarter of a millimetre, have no distance to close."""


def files_of(data: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [file for each in patterns for file in (sorted(data.glob(each)) if each else [sample_file()])]


def load(files: list[Path]) -> LoadedSpecies:
    return load_species(Recipe(source=files[0], other_sources=tuple(files[1:])))


def skin_of(body: Template, shapes: Mapping[str, Floats]) -> Floats:
    """Return the (n, 3, 3) triangles of the head's skin."""
    found = []
    for name, skin in body.face.skin.items():
        corners = body.parts[name].corners[body.parts[name].triangles]
        found.append(shapes[name][corners[skin[corners].all(axis=1)]])
    return np.concatenate(found).astype(float)


def _mesh(triangles: Floats) -> tuple[Floats, Ints]:
    return triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3)


def laid_over(father: Template, mother: Template, allowance: float) -> Floats:
    """Return the father's skin, with so much of his sex key, turned and scaled onto her landmarks."""
    names = [name for name in mother.face.landmarks if not name.startswith(_UNALIGNED)]
    hers, his = (np.array([body.face.landmarks[name] for name in names]) for body in (mother, father))
    made = skin_of(father, {name: part.positions for name, part in father.parts.items()})
    skin = skin_of(father, {name: part.shaped({MALE_KEY: allowance}) for name, part in father.parts.items()})
    his = his + (skin - made).mean(axis=1)[nearest_on_surface(*_mesh(made), his)[0]]
    arms, targets = his - his.mean(axis=0), hers - hers.mean(axis=0)
    left, _, right = np.linalg.svd(arms.T @ targets)
    scale = np.linalg.norm(targets) / np.linalg.norm(arms)
    return (skin - his.mean(axis=0)) @ left @ right * scale + hers.mean(axis=0)


def samples(mother: Template, skin: Floats, feature: str) -> tuple[Ints, Floats]:
    """Return the triangles (n,) and barycentric coordinates (n, 3) of random visible places on a feature."""
    random, span = np.random.default_rng(0), mother.face.eye_span
    head = Head.of(mother, mother.face)
    areas = norms(area_normals(skin)) * ~np.concatenate(
        [is_hair(head, mother.parts[n]) for n in head.face.skin]
    )
    found = random.choice(len(skin), 100_000, p=areas / areas.sum())
    shares = random.dirichlet((1, 1, 1), len(found))
    points = np.einsum("nc,nca->na", shares, skin[found])
    near = [norms(points - mother.face.landmarks[name]) < reach * span for name, reach in FEATURES[feature]]
    chosen = np.flatnonzero(np.any(near, axis=0))[:600]
    rays = np.stack([points[chosen], face_normals(skin[found[chosen]])], axis=1)
    seen = np.isinf(
        cast_rays(*_mesh(skin), np.zeros(len(skin), int), rays, np.ones(len(rays), int), 3 * span)
    )
    return found[chosen[seen]], shares[chosen[seen]]


def distances(points: Floats, skin: Floats) -> tuple[float, float]:
    """Return the points' mean distance to a skin where they fit best, and where they are."""
    reach = np.ptp(points, axis=0).max()
    skin = skin[
        (norms(skin - points.mean(axis=0)) < 2 * reach + norms(np.ptp(skin, axis=1))[:, None]).any(axis=1)
    ]
    means = []
    for _ in range(8):
        found, places = nearest_on_surface(*_mesh(skin), points)
        means.append(float(norms(places - points).mean()))
        normals = face_normals(skin[found])
        heights = ((places - points) * normals).sum(axis=1)
        points = points + np.linalg.solve(
            normals.T @ normals + 0.01 * len(points) * np.eye(3), normals.T @ heights
        )
    return min(means), means[0]


def flipped(body: Template, before: Mapping[str, Floats], after: Mapping[str, Floats]) -> int:
    """Count the triangles, of all parts, that have turned by more than a right angle."""
    count = 0
    for name in before:
        corners = body.parts[name].corners[body.parts[name].triangles]
        old, new = (area_normals(shapes[name][corners].astype(float)) for shapes in (before, after))
        count += int((((old * new).sum(axis=1) < 0) & (norms(old) > (2e-4 * body.face.eye_span) ** 2)).sum())
    return count


def measured(loaded: LoadedSpecies) -> Iterator[tuple[str, str, Floats, int]]:
    """Yield the couple, the feature, the (before and after, form and place) distances, and flipped faces."""
    founders = loaded.population.individuals(loaded.population.founders)
    women = [person for person in founders if person.sex == "female"]
    # The sample's own parents share one body, which is nobody's exact form.
    whole = [person for person in founders if person.genes[BODY] == person.name]
    men = [person for person in whole if person.sex == "male"]
    for person, partner in product(women or men[:1], men or whole):
        mother, father = (loaded.compiled.body(one.genes[BODY]).template for one in (person, partner))
        if mother is father or not (mother.face and father.face):
            continue
        own = develop(loaded.compiled, person.genes, person.sex, person.age)
        # Her landmarks are on the body as made, which a parent of the sample does not wear unchanged.
        before = {name: mother.parts[name].positions for name in own.shapes}
        target, skin = laid_over(father, mother, sex_allowance(mother, father)), skin_of(mother, before)
        for feature, places in FEATURES.items():
            if places[0][0] in mother.face.guessed | father.face.guessed:
                continue
            whose = [gene.name for gene in loaded.species.genes.named(feature) if is_likeness(gene)]
            given = dict.fromkeys(whose, 0.0) | {likeness_gene(father.name, feature): 1.0}
            child = develop(loaded.compiled, {**person.genes, **given}, person.sex, person.age)
            after = {name: before[name] + child.shapes[name] - own.shapes[name] for name in before}
            found, shares = samples(mother, skin, feature)
            points = [np.einsum("nc,nca->na", shares, each[found]) for each in (skin, skin_of(mother, after))]
            gaps = np.array([distances(each, target) for each in points]) / mother.face.eye_span
            yield f"{person.name} + {partner.name}", feature, gaps, flipped(mother, before, after)


def report(title: str, loaded: LoadedSpecies) -> None:
    """Print a line for each feature: the mean share that is closed, and in brackets the worst couple's."""
    rows = list(measured(loaded))
    for feature in FEATURES:
        own = [(gaps, flips) for _, name, gaps, flips in rows if name == feature]
        gaps = np.array([gaps for gaps, _ in own if gaps[0, 0] > _SAME]).reshape(-1, 2, 2)
        line = "the same on both" if own else "not on both"
        if len(gaps):
            form, place = (1 - gaps[:, 1] / gaps[:, 0]).T
            line = (
                f"{len(gaps)} couples  form {form.mean():4.0%} ({form.min():4.0%})  "
                f"in place {place.mean():4.0%} ({place.min():4.0%})  "
                f"left {gaps[:, 1, 0].mean():.3f} eye spans"
            )
        print(f"{title:20} {feature:6} {line}  flipped {sum(flips for _, flips in own)}", flush=True)


def main() -> None:
    data = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).resolve().parents[3] / "shared/data")
    for title, patterns in SETS.items():
        report(title, load(files_of(data, patterns)))


if __name__ == "__main__":
    main()
    os._exit(0)
