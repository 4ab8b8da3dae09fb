"""Binds the generated face keys: genes for each feature that has no keys of its own, and the face's ages."""

from __future__ import annotations

from ...genetics.genes import Gene
from ..bindings import AGE, Curve, KeyBinding
from ..face.shaping import life
from ..face.shaping.genes import FaceGene
from ..face.shaping.keys import CHILD_KEY, FACE_GENES, INFANT_KEY, MALE_KEY, OLD_KEY, key_name
from ..face.shaping.norms import strengths
from ..parents.sex import stated_sex
from .bones import sculpted_genes
from .draft import Draft

_SPREAD = 0.22
_FARTHEST = 1.5
"""The keys follow the genes this far beyond their range, in case the artist widens it."""
_INFANCY: Curve = ((0, 1.3), (3, 1.0), (6, 0.5), (8, 0.15), (11, 0.0))
_CHILDHOOD: Curve = ((8, 1.0), (11, 0.9), (14, 0.5), (17, 0.15), (20, 0.0))
_BOYHOOD: Curve = ((10, -0.7), (14, -0.45), (18, -0.1), (20, 0.0))
"""A boy has yet to grow what makes his face a man's."""
_OLD_AGE: Curve = ((40, 0.0), (50, 0.2), (65, 0.62), (80, 1.0), (90, 1.15))


def map_face(draft: Draft) -> None:
    """Call it after `map_keys`, whose genes and ages come first."""
    face, keys = draft.template.face, draft.template.keys
    if face is None or CHILD_KEY not in keys:
        return
    covered = {gene.feature for gene in sculpted_genes(draft)}
    sex = stated_sex(draft.template)
    ends = strengths(face, sex)
    for gene in FACE_GENES:
        if gene.feature not in covered and gene.needs not in face.guessed and gene.name not in draft.genes:
            less, more = ends.get(gene.name, (1.0, 1.0))
            low, high = round(_FARTHEST * gene.least * less, 2), round(_FARTHEST * more, 2)
            curve = ((-_FARTHEST, low), (0.0, 0.0), (_FARTHEST, high))
            draft.add(_gene(gene), KeyBinding(gene.name, (key_name(gene.name),), curve))
    own = [
        binding.curve
        for binding in draft.bindings
        if isinstance(binding, KeyBinding) and binding.gene == AGE and not keys[binding.keys[0]].generated
    ]
    if not any(curve[0][1] for curve in own):
        draft.bindings += [
            KeyBinding(AGE, (INFANT_KEY,), _INFANCY),
            KeyBinding(AGE, (CHILD_KEY,), _CHILDHOOD),
        ]
        if sex == "male":
            draft.bindings.append(KeyBinding(AGE, (MALE_KEY,), _BOYHOOD))
    if not any(curve[-1][1] for curve in own):
        draft.bindings.append(KeyBinding(AGE, (OLD_KEY,), _OLD_AGE))


def _gene(gene: FaceGene) -> Gene:
    # Where childhood has changed a measurement much already, a child has less room to vary it.
    changed = abs(life.CHILD.genes.get(gene.name, 0) + life.INFANT.genes.get(gene.name, 0))
    young = round(max(0.75 - 0.5 * changed, 0.35), 2)
    return Gene(
        gene.name,
        gene.feature,
        child_range=(-young, young),
        labels=gene.labels,
        spread=_SPREAD,
        build=gene.build,
        factors=gene.factors,
    )
