"""Makes genes that take a hybrid's coat towards either parent's, from the spare coats that it carries."""

from __future__ import annotations

import re

from ...genetics.genes import Gene
from ..appearance.coats import COAT, SPARE_COATS, spare_name
from ..bindings import InputBinding, MixBinding
from .draft import Draft

_NOTICEABLE = 0.05
"""The least difference in roughness, or in metal, that is worth a gene."""


def map_coats(draft: Draft) -> None:
    materials = draft.template.materials
    for part in draft.template.parts.values():
        # A second hybrid in one file has a number after each material's name.
        named = {re.sub(r"\.\d+$", "", name): name for name in part.materials}
        coats = [named[name] for name in (COAT, f"{COAT}_Cutout") if name in named]
        for trait in SPARE_COATS if coats else ():
            spares = {p: named[spare_name(trait, p)] for p in "ab" if spare_name(trait, p) in named}
            for parent, spare in spares.items():
                name, labels = f"coat_{trait}_{parent}", ("as made", f"as parent {parent.upper()}")
                gene = Gene(
                    name, "coat", range=(0.0, 1.0), labels=labels, spread=0.5, exclusive=f"coat_{trait}"
                )
                draft.add(gene, *(MixBinding(name, coat, spare) for coat in coats))
        ends = [materials[named.get(spare_name("palette", p), coats[0])] for p in "ab"] if coats else []
        for field in ("roughness", "metallic") if ends else ():
            first, made, last = (
                round(getattr(one, field), 3) for one in (ends[0], materials[coats[0]], ends[1])
            )
            if abs(first - last) > _NOTICEABLE:
                gene = Gene("coat_finish", "coat", labels=("as parent A", "as parent B"))
                curve = (-1.0, first), (0.0, made), (1.0, last)
                draft.add(
                    gene, *(InputBinding(gene.name, coat, field.title(), curve=curve) for coat in coats)
                )
