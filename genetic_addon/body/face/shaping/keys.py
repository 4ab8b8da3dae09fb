"""Generates the shape keys of a face's genes, ages and sexes."""

from __future__ import annotations

from dataclasses import replace

from ...mesh.surface import Nearest
from ...template import Template
from . import eyes, jaw, life, lips, nose, skull
from .cloud import Cloud

FACE_GENES = (*skull.GENES, *eyes.GENES, *nose.GENES, *lips.GENES, *jaw.GENES)
INFANT_KEY, CHILD_KEY = "generated: infant's face", "generated: child's face"
OLD_KEY, MALE_KEY = "generated: old face", "generated: man's face"
_STAGES = {INFANT_KEY: life.INFANT, CHILD_KEY: life.CHILD, OLD_KEY: life.OLD, MALE_KEY: life.MALE}


def key_name(gene: str) -> str:
    return f"generated: {gene}"


def with_face_keys(template: Template, nearest: Nearest) -> Template:
    """Return the template with a key for every face gene, for childhood, for old age and for sex."""
    if template.face is None:
        return template
    cloud = Cloud(template, template.face, nearest)
    head = cloud.head
    fields = {gene.name: cloud.settled(gene.field(head), gene.layer) for gene in FACE_GENES}
    for gene in FACE_GENES:
        fields[gene.name] *= 1 + (gene.cartoon - 1) * head.stylised
    keyed = {key_name(name): field for name, field in fields.items()}
    for name, stage in _STAGES.items():
        mix = [value * fields[gene] for gene, value in stage.values(head.stylised).items()]
        own = [cloud.settled(field(head), layer) for field, layer in stage.fields]
        keyed[name] = sum([*mix[1:], *own], mix[0])

    keys = {name: dict(part.keys) for name, part in template.parts.items()}
    joint_keys = dict(template.joint_keys)
    for name, field in keyed.items():
        by_part, joint_keys[name] = cloud.as_keys(field)
        for part, key in by_part.items():
            keys[part][name] = key
    parts = {name: replace(part, keys=keys[name]) for name, part in template.parts.items()}
    return replace(template, parts=parts, joint_keys=joint_keys)
