"""Makes genes that take a hybrid's coat towards either parent's, from the spare coats that it carries."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...genetics.genes import Gene
from ..appearance.coats import COAT, CUTOUT_COAT, SPARE_COATS, spare_name
from ..bindings import InputBinding, MixBinding
from .draft import Draft

_NOTICEABLE = 0.05
"""The least difference in roughness, or in metal, that is worth a gene."""


def map_coats(draft: Draft) -> None:
    for part in draft.template.parts.values():
        # A second hybrid in one file has a number after each material's name.
        named = {re.sub(r"\.\d+$", "", name): name for name in part.materials}
        coats = [named[name] for name in (COAT, CUTOUT_COAT) if name in named]
        spares = {
            (t, p): named[name] for t in SPARE_COATS for p in "ab" if (name := spare_name(t, p)) in named
        }
        if not (coats and spares):
            continue
        for (trait, parent), spare in spares.items():
            name, labels = f"coat_{trait}_{parent}", ("as made", f"as parent {parent.upper()}")
            # They are one exclusive set, since mixes that add up to more than 1 give colours of neither.
            gene = Gene(name, "coat", range=(0.0, 1.0), labels=labels, spread=0.35, exclusive="coat")
            draft.add(gene, *(MixBinding(name, coat, spare) for coat in coats))
        _map_finish(draft, coats, *(spares.get(("palette", parent), coats[0]) for parent in "ab"))


def _map_finish(draft: Draft, coats: Sequence[str], a: str, b: str) -> None:
    """Bind roughness and metal to a gene that runs from material `a`'s to material `b`'s."""
    gene = Gene("coat_finish", "finish", labels=("as parent A", "as parent B"))
    for field in ("roughness", "metallic"):
        first, made, last = (round(getattr(draft.template.materials[n], field), 3) for n in (a, coats[0], b))
        if abs(first - last) > _NOTICEABLE:
            curve = (-1.0, first), (0.0, made), (1.0, last)
            draft.add(gene, *(InputBinding(gene.name, coat, field.title(), curve=curve) for coat in coats))
